//! The driver and the emulator, through pseudo-terminals and sockets.

use std::path::Path;
use std::time::Duration;

use swarm_scip::Device;
use swarm_urg::{Address, Emulator, Report, Settings, drive};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{interval, timeout};

const PATIENCE: Duration = Duration::from_secs(60);

struct Reports(UnboundedReceiver<Report>);

impl Reports {
    async fn until(&mut self, is_wanted: impl Fn(&Report) -> bool) {
        let search = async { while !is_wanted(&self.0.recv().await.unwrap()) {} };
        timeout(PATIENCE, search).await.expect("the report never came");
    }

    async fn scan_of(&mut self, range: f32) {
        self.until(|report| matches!(report, Report::Sweep(sweep, _) if sweep.ranges == [range; 682])).await;
    }

    async fn complaint(&mut self, words: &str) {
        self.until(|report| matches!(report, Report::Disconnected(text) if text.contains(words))).await;
    }
}

/// Runs a driver for as long as `test` takes.
async fn with_driver(address: Address, test: impl AsyncFnOnce(Reports)) {
    let (sender, receiver) = mpsc::unbounded_channel();
    drive(&address, Settings::default(), test(Reports(receiver)), |report| drop(sender.send(report))).await;
}

/// Feeds `emulator` a round room for as long as `test` takes.
async fn with_room(emulator: &mut Emulator, range: f32, test: impl Future) {
    let (sender, receiver) = mpsc::channel(1);
    let spin = async {
        let mut turns = interval(Duration::from_millis(100));
        loop {
            turns.tick().await;
            sender.send(vec![range; 682]).await.unwrap();
        }
    };
    tokio::select! {
        result = emulator.serve(receiver) => panic!("the emulator ended: {result:?}"),
        _ = spin => {}
        _ = test => {}
    }
}

fn serial(path: &Path) -> Address {
    Address::Serial { path: path.to_str().unwrap().into(), bit_rate: 115_200 }
}

#[tokio::test]
async fn drivers_take_turns_and_leave_the_laser_off() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("urg");
    let mut emulator = Emulator::plug_in(&link).unwrap();
    for range in [1.5, 2.5] {
        let driver = with_driver(serial(&link), async |mut reports| reports.scan_of(range).await);
        with_room(&mut emulator, range, driver).await;
        assert!(!emulator.is_laser_on());
    }
}

#[tokio::test]
async fn a_scanner_may_come_late_fall_silent_vanish_and_return() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("urg");
    with_driver(serial(&link), async |mut reports| {
        reports.complaint("plug the scanner in").await;
        let mut emulator = Emulator::plug_in(&link).unwrap();
        with_room(&mut emulator, 1.0, reports.scan_of(1.0)).await;
        reports.complaint("stopped sending").await;
        with_room(&mut emulator, 2.0, reports.scan_of(2.0)).await;
        drop(emulator);
        reports.complaint("plug the scanner in").await;
        with_room(&mut Emulator::plug_in(&link).unwrap(), 3.0, reports.scan_of(3.0)).await;
    })
    .await;
}

#[tokio::test]
async fn scans_come_over_tcp_and_again_after_a_break_in_mid_frame() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Address::Tcp { host: "127.0.0.1".into(), port: listener.local_addr().unwrap().port() };
    with_driver(address, async |mut reports| {
        for range in [1.0, 2.0] {
            let (mut socket, _) = listener.accept().await.unwrap();
            let (mut device, mut buffer) = (Device::new(0.0), [0; 64]);
            while !device.is_laser_on() {
                let count = socket.read(&mut buffer).await.unwrap();
                socket.write_all(&device.receive(0.0, &buffer[..count])).await.unwrap();
            }
            let scan = device.sweep(0.1, &[range; 682]);
            socket.write_all(&[&scan[..], &scan[..900]].concat()).await.unwrap();
            reports.scan_of(range).await;
            drop(socket);
            reports.complaint("the connection broke").await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_file_that_is_no_port_is_left_as_it_is() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "notes").unwrap();
    assert!(Emulator::plug_in(file.path()).is_err());
    with_driver(serial(file.path()), async |mut reports| reports.complaint("is the scanner's device").await).await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "notes");
}

#[tokio::test]
#[ignore = "needs rawlog-grabber, from Debian's mrpt-apps"]
async fn an_independent_client_reads_the_emulator() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("urg");
    let settings = format!(
        "[global]\nrawlog_prefix=./log\ntime_between_launches=0\nuse_sensoryframes=0\nGRABBER_PERIOD_MS=200\n\
         rawlog_GZ_compress_level=0\n\
         [LASER]\ndriver=CHokuyoURG\nprocess_rate=90\nsensorLabel=URG\nCOM_port_LIN={}\n",
        link.display()
    );
    std::fs::write(folder.path().join("urg.ini"), settings).unwrap();
    let file_ending = |ending: &str| {
        let mut paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.find(|path| path.to_string_lossy().ends_with(ending))
    };

    let mut emulator = Emulator::plug_in(&link).unwrap();
    let grab = async {
        let mut grabber = Command::new("rawlog-grabber");
        grabber.arg("urg.ini").current_dir(&folder).stdin(std::process::Stdio::piped()).kill_on_drop(true);
        let mut grabber = grabber.stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut looks = interval(Duration::from_millis(200));
        while file_ending(".rawlog").is_none_or(|log| log.metadata().unwrap().len() < 80_000) {
            looks.tick().await;
        }
        // Any key ends it.
        grabber.stdin.take().unwrap().write_all(b"\n").await.unwrap();
        grabber.wait().await.unwrap();
    };
    timeout(PATIENCE, with_room(&mut emulator, 1.234, grab)).await.unwrap();

    // Given a whole path, it writes beside the folder.
    let log = Path::new(".").join(file_ending(".rawlog").unwrap().file_name().unwrap());
    let mut export = Command::new("rawlog-edit");
    export.args(["--export-2d-scans-txt", "-i"]).arg(log).current_dir(&folder);
    assert!(export.output().await.unwrap().status.success());
    let text = std::fs::read_to_string(file_ending("_URG.txt").unwrap()).unwrap();
    let scans: Vec<&str> = text.lines().filter(|line| !line.starts_with('%')).collect();
    assert!(scans.len() >= 10, "{text}");
    for scan in scans {
        assert_eq!(scan.split_whitespace().filter(|word| word.parse() == Ok(1.234)).count(), 682, "{scan}");
    }
}
