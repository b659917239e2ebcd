//! The `urg_driver` node, and `urg_emulator`, which gives it a simulated scanner to talk to.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Header;
use swarm_urg::{Address, Emulator, Identity, Report, Settings, Sweep};
use swarm_world::Scan;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

use crate::diagnostics::{self, Diagnostics, Level};
use crate::host::{self, Host};
use crate::parameters::Parameters;
use crate::{convert, qos};

/// A task on a thread of its own. Dropping this tells it to end, and waits until it has.
pub struct Background(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Background {
    fn start<Task: Future<Output = ()> + Send + 'static>(
        runtime: Runtime,
        task: impl FnOnce(oneshot::Receiver<()>) -> Task,
    ) -> Self {
        let (stop, stopped) = oneshot::channel();
        let task = task(stopped);
        Self(Some((stop, std::thread::spawn(move || runtime.block_on(task)))))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

fn runtime() -> Result<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}

/// Starts the driver. Dropping the result puts the laser out.
pub fn start_driver(host: &mut Host) -> Result<Background> {
    let node = host.node.clone();
    let (address, settings) = read_settings(&node)?;
    let latency = node.parameter("default_user_latency", 0.0, "Added to each time stamp, s")?;
    ensure!(latency.abs() <= 10.0, "parameter default_user_latency must be from -10 to 10 s, not {latency}");
    let output = Output {
        scans: node.create_publisher("scan".qos(qos::reliable(5)))?,
        frame: node.parameter("laser_frame_id", "laser".to_owned(), "The scans' frame")?,
        latency,
        clock: node.get_clock(),
    };
    let worker = node.create_worker(Health::new(&node, &address)?);
    host.keep(worker.create_timer_repeating(Duration::from_secs_f64(diagnostics::PERIOD), |health: &mut Health| {
        health.publish()
    })?);
    Ok(Background::start(runtime()?, |stop| async move {
        let report = |report: Report| {
            if let Report::Sweep(sweep, age) = &report {
                output.publish(sweep, *age);
            }
            drop(worker.run(move |health| health.note(report)));
        };
        swarm_urg::drive(&address, settings, stop, report).await;
    }))
}

fn read_settings(node: &Node) -> Result<(Address, Settings)> {
    for name in ["calibrate_time", "publish_intensity", "publish_multiecho", "get_detailed_status"] {
        if node.parameter(name, false, "Of urg_node; not supported")? {
            tracing::warn!("parameter {name} of urg_node is not supported, and is ignored");
        }
    }
    for name in ["diagnostics_tolerance", "diagnostics_window_time"] {
        if node.optional::<f64>(name, "Of urg_node; not supported")?.is_some() {
            tracing::warn!("parameter {name} of urg_node is not supported, and is ignored");
        }
    }
    let whole = |name: &str, default: u32, range: std::ops::RangeInclusive<u32>, description: &str| {
        let value = node.parameter(name, i64::from(default), description)?;
        (u32::try_from(value).ok().filter(|value| range.contains(value)))
            .with_context(|| format!("parameter {name} must be from {} to {}, not {value}", range.start(), range.end()))
    };
    let usual = Settings::default();
    let settings = Settings {
        angle_min: node.parameter("angle_min", usual.angle_min, "Leave out beams before this angle, rad")?,
        angle_max: node.parameter("angle_max", usual.angle_max, "Leave out beams after this angle, rad")?,
        cluster: whole("cluster", usual.cluster, 1..=99, "Steps that make one reading")?,
        skip: whole("skip", usual.skip, 0..=9, "Turns left out after each scan")?,
        error_limit: whole("error_limit", usual.error_limit, 0..=1000, "Reconnect after more damaged scans in a row")?,
        ..usual
    };
    ensure!(settings.angle_min < settings.angle_max, "parameter angle_min must be less than angle_max");

    // Not urg_node's /dev/ttyACM0, which on a TurtleBot3 is the motor board.
    let path = node.parameter("serial_port", "/dev/hokuyo".to_owned(), "The scanner's device file")?;
    let bit_rate = whole("serial_baud", 115_200, 19_200..=750_000, "On RS-232, bit/s")?;
    ensure!(
        swarm_urg::BIT_RATES.contains(&bit_rate),
        "parameter serial_baud must be one of {:?}",
        swarm_urg::BIT_RATES
    );
    let host = node.parameter("ip_address", String::new(), "Of a scanner on Ethernet; overrides serial_port")?;
    let port = whole("ip_port", 10_940, 1..=65_535, "Of a scanner on Ethernet")? as u16;
    Ok((if host.is_empty() { Address::Serial { path, bit_rate } } else { Address::Tcp { host, port } }, settings))
}

struct Output {
    scans: Publisher<LaserScan>,
    frame: String,
    latency: f64,
    clock: rclrs::Clock,
}

impl Output {
    fn publish(&self, sweep: &Sweep, age: Duration) {
        let stamp = self.clock.now().nsec + ((self.latency - age.as_secs_f64()) * 1e9) as i64;
        let header = Header { stamp: convert::time_message(stamp.max(0)), frame_id: self.frame.clone() };
        let Sweep { angle_min, angle_increment, range_min, range_max, time_increment, scan_time, .. } = *sweep;
        let scan = Scan { angle_min, angle_increment, range_min, range_max, ranges: sweep.ranges.clone() };
        host::send(&self.scans, LaserScan { time_increment, ..convert::scan_message(header, scan, scan_time) });
    }
}

/// What goes to the log and to `/diagnostics`.
struct Health {
    diagnostics: Diagnostics,
    robot: String,
    address: String,
    /// The scanner, or why there is none.
    link: Result<Identity, String>,
    /// Since the last report.
    warning: Option<String>,
    scans: u32,
    reported: Instant,
}

impl Health {
    fn new(node: &Node, address: &Address) -> Result<Self> {
        Ok(Self {
            diagnostics: Diagnostics::new(node)?,
            robot: host::robot_name(node),
            address: address.to_string(),
            link: Err(format!("connecting to {address}")),
            warning: None,
            scans: 0,
            reported: Instant::now(),
        })
    }

    fn note(&mut self, report: Report) {
        match report {
            Report::Sweep(..) => self.scans += 1,
            Report::Warning(warning) => self.warning = Some(warning),
            Report::Connected(scanner) => {
                tracing::info!("{}: streaming from {} {}", self.address, scanner.product, scanner.serial);
                self.link = Ok(scanner);
            }
            Report::Disconnected(failure) => {
                if self.link.as_ref().err() != Some(&failure) {
                    tracing::error!("{failure}");
                }
                self.link = Err(failure);
            }
        }
    }

    fn publish(&mut self) {
        let elapsed = std::mem::replace(&mut self.reported, Instant::now()).elapsed();
        let rate = f64::from(std::mem::take(&mut self.scans)) / elapsed.as_secs_f64();
        let warning = self.warning.take().inspect(|warning| tracing::warn!("{}: {warning}", self.address));
        let (level, message) = match (&self.link, warning) {
            (Err(failure), _) => (Level::Error, failure.clone()),
            (Ok(_), Some(warning)) => (Level::Warn, warning),
            (Ok(_), None) => (Level::Ok, "streaming".into()),
        };
        let Identity { product, firmware, serial } = self.link.clone().unwrap_or_default();
        let values = [
            ("address", self.address.clone()),
            ("product", product),
            ("firmware", firmware),
            ("serial number", serial),
            ("scans per second", format!("{rate:.1}")),
        ];
        self.diagnostics.publish(vec![diagnostics::report(&self.robot, "scanner", level, message, &values)]);
    }
}

/// Starts the emulator: a URG-04LX at `serial_port` that measures what arrives on `simulated_scan`.
pub fn start_emulator(host: &mut Host) -> Result<Background> {
    let link = host.node.optional::<String>("serial_port", "Where the emulated scanner appears")?;
    let link = link.context("set the parameter serial_port to the path where the scanner should appear")?;
    let runtime = runtime()?;
    let mut emulator = runtime
        .block_on(async { Emulator::plug_in(link.as_ref()) })
        .with_context(|| format!("cannot create {link}"))?;
    let (sweeps, received) = mpsc::channel(2);
    let measure = move |scan: LaserScan| drop(sweeps.try_send(scan.ranges));
    host.keep(host.node.create_subscription("simulated_scan".qos(qos::best_effort(2)), measure)?);
    let exit = host.exit.clone();
    Ok(Background::start(runtime, |stop| async move {
        tokio::select! {
            _ = stop => {}
            Err(error) = emulator.serve(received) => tracing::error!("{link}: {error}"),
        }
        exit.request();
    }))
}
