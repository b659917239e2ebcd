//! A host and a scanner, joined in virtual time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_scip::{Device, Error, Event, Host, Settings, Sweep};

const SERIAL: Settings =
    Settings { bit_rate: Some(115_200), angle_min: -3.2, angle_max: 3.2, cluster: 1, skip: 0, error_limit: 4 };

struct Link {
    now: f64,
    host: Host,
    device: Device,
    /// The host's rate on RS-232, where bytes at the wrong rate are noise; `None` on USB.
    line_rate: Option<u32>,
    ranges: Vec<f32>,
    /// What happens to bytes on their way to the host.
    damage: fn(&mut Vec<u8>),
    events: Vec<Event>,
}

impl Link {
    /// The scanner has heard `history` from an earlier program.
    fn new(settings: Settings, history: &[u8]) -> Self {
        let mut device = Device::new(0.0);
        device.receive(0.0, history);
        let ranges = (0..682).map(|beam| 1.0 + beam as f32 / 1000.0).collect();
        Self {
            now: 0.0,
            host: Host::new(settings, 0.0),
            device,
            line_rate: None,
            ranges,
            damage: |_| (),
            events: vec![],
        }
    }

    fn is_in_tune(&self) -> bool {
        self.line_rate.is_none_or(|rate| rate == self.device.bit_rate())
    }

    fn deliver(&mut self, mut bytes: Vec<u8>, delay: f64) {
        (self.damage)(&mut bytes);
        // In pieces that end anywhere in a line, and then the time alone.
        bytes.chunks(61).chain([&[][..]]).for_each(|piece| self.host.advance(self.now + delay, piece));
    }

    fn turn(&mut self, delay: f64) {
        self.now += 0.1;
        let mut bytes = self.device.sweep(self.now, &self.ranges);
        if !self.is_in_tune() {
            bytes.fill(0xF8);
        }
        self.deliver(bytes, delay);
        while let Some(event) = self.host.poll() {
            match event {
                Event::Send(bytes) if self.is_in_tune() => {
                    let reply = self.device.receive(self.now, &bytes);
                    self.deliver(reply, 0.0);
                }
                Event::Send(_) => {}
                Event::SetBitRate(rate) => self.line_rate = self.line_rate.and(Some(rate)),
                event => self.events.push(event),
            }
        }
    }

    fn run(&mut self, turns: usize) -> Vec<Sweep> {
        self.events.clear();
        (0..turns).for_each(|_| self.turn(0.0));
        self.sweeps()
    }

    fn sweeps(&self) -> Vec<Sweep> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Sweep(sweep) = event { Some(sweep.clone()) } else { None })
            .collect()
    }

    fn streaming() -> Self {
        let mut link = Self::new(SERIAL, b"");
        assert_eq!(link.run(3).len(), 2);
        link
    }

    fn failure(&self) -> Option<Error> {
        self.events.iter().find_map(|event| if let Event::Failed(error) = event { Some(error.clone()) } else { None })
    }
}

fn replace(bytes: &mut Vec<u8>, old: &str, new: &str) {
    *bytes = str::from_utf8(bytes).unwrap().replacen(old, new, 1).into_bytes();
}

#[test]
fn scans_come_from_every_starting_state() {
    for history in ["", "SCIP2.0\n", "SCIP2.0\nTM0\n", "SCIP2.0\nMD0044072501000\n", "SCIP2.0\nMS0100020003100\nMD00"] {
        let mut link = Link::new(SERIAL, history.as_bytes());
        let sweeps = link.run(30);
        assert!(sweeps.len() > 15 && link.failure().is_none(), "after {history:?}: {:?}", link.failure());
        assert!(sweeps[0].ranges.iter().zip(&link.ranges).all(|(got, sent)| (got - sent).abs() < 1e-6));
    }
}

#[test]
fn the_bit_rate_is_found_and_raised() {
    for history in ["", "SCIP2.0\nSS750000\nMD0044072501000\n"] {
        let mut link = Link { line_rate: SERIAL.bit_rate, ..Link::new(SERIAL, history.as_bytes()) };
        assert!(link.run(150).len() > 10);
        assert_eq!(link.device.bit_rate(), 115_200);
    }
}

#[test]
fn the_geometry_is_that_of_a_urg_04lx() {
    let sweep = Link::streaming().run(1).remove(0);
    assert_eq!((sweep.ranges.len(), sweep.range_min, sweep.range_max, sweep.scan_time), (682, 0.02, 5.6, 0.1));
    assert!((sweep.angle_min + 2.08621).abs() < 1e-5);
    assert!((sweep.angle_min + 681.0 * sweep.angle_increment - 2.09235).abs() < 1e-5);
    assert!((sweep.time_increment - 97.66e-6).abs() < 1e-8);
}

#[test]
fn a_window_clusters_and_skips_are_obeyed() {
    let mut link = Link::new(Settings { angle_min: 0.0, angle_max: 0.5, cluster: 3, skip: 1, ..SERIAL }, b"");
    link.ranges[340] = f32::NAN;
    let sweeps = link.run(11);
    assert_eq!((sweeps.len(), sweeps[0].ranges.len(), sweeps[0].scan_time), (5, 28, 0.2));
    assert_eq!(sweeps[0].ranges[..2], [1.341, 1.343]);
    assert!((sweeps[0].angle_min - sweeps[0].angle_increment / 3.0).abs() < 1e-6);

    let mut link = Link::new(Settings { angle_min: 2.5, ..SERIAL }, b"");
    link.run(1);
    assert_eq!(link.failure(), Some(Error::NoBeams));
}

#[test]
fn error_codes_follow_rep_117() {
    let mut link = Link::streaming();
    link.ranges = (0..=20).map(|code| code as f32 / 1000.0).chain([5.6, 5.7, f32::NAN, f32::NEG_INFINITY]).collect();
    let ranges = link.run(1).remove(0).ranges;
    let infinite: Vec<usize> = (0..682).filter(|&beam| ranges[beam] == f32::INFINITY).collect();
    assert_eq!(infinite, [0, 6, 22]);
    assert_eq!(ranges[20..22], [0.02, 5.6]);
    assert_eq!(ranges.iter().filter(|range| range.is_nan()).count(), 682 - 5);
}

#[test]
fn stamps_keep_their_spacing_through_jitter_and_the_timer_wrap() {
    let mut link = Link::new(SERIAL, b"");
    link.device = Device::new(-16_777.216 + 3.0);
    link.run(2);
    (0..60).for_each(|turn| link.turn(f64::from(turn % 7) * 0.012));
    let sweeps = link.sweeps();
    assert_eq!(sweeps.len(), 61);
    assert!(sweeps.windows(2).all(|pair| (pair[1].time - pair[0].time - 0.1).abs() < 0.002));
    assert!((link.now - sweeps[60].time - 681.0 * 97.66e-6).abs() < 0.002);
}

#[test]
fn a_damaged_version_reply_is_forgiven_but_a_damaged_scan_is_not() {
    let mut link = Link::new(SERIAL, b"");
    link.damage = |bytes| {
        replace(bytes, "PROT:SCIP", "\nPROT:SC\nIP");
        replace(bytes, "FIRM:3", "FIRM:4");
    };
    assert_eq!(link.run(3).len(), 2);
    assert!(
        matches!(&link.events[0], Event::Started(it) if it.product.ends_with("URG-04LX") && it.firmware.is_empty())
    );

    link.damage = |bytes| bytes[500] ^= 1;
    link.run(4);
    assert_eq!(link.events, vec![Event::Dropped(Error::Checksum); 4]);
    link.run(1);
    assert_eq!(link.failure(), Some(Error::TooManyErrors));
}

#[test]
fn a_scan_that_lost_whole_lines_is_dropped() {
    let mut link = Link::streaming();
    link.damage = |bytes| _ = bytes.drain(26..26 + 3 * 66);
    link.run(1);
    assert_eq!(link.events, [Event::Dropped(Error::Malformed("the wrong number of readings"))]);
}

#[test]
fn each_failure_has_its_name() {
    let failure = |mut link: Link, damage| {
        link.damage = damage;
        link.run(120);
        link.failure()
    };
    let fresh = || Link::new(SERIAL, b"");
    assert_eq!(failure(fresh(), Vec::clear), Some(Error::Mute));
    assert_eq!(failure(fresh(), |bytes| replace(bytes, "QT\n00P", "QT\nE")), Some(Error::OldFirmware));
    assert_eq!(failure(fresh(), |bytes| replace(bytes, "ARES:1", "ARES:2")), Some(Error::Parameter("ARES")));
    assert_eq!(failure(Link::streaming(), |bytes| bytes.truncate(700)), Some(Error::Silent));
    assert_eq!(failure(Link::streaming(), |bytes| replace(bytes, "99b", "50U")), Some(Error::Hardware("50".into())));
}

#[test]
fn a_self_check_is_waited_out() {
    let mut link = Link::streaming();
    link.deliver(b"MD0044072501000\n21S\n\n".to_vec(), 0.0);
    link.damage = Vec::clear;
    link.run(100);
    assert_eq!(link.events, [Event::SelfCheck]);
    link.damage = |_| ();
    link.deliver(b"MD0044072501000\n98a\n\n".to_vec(), 0.0);
    assert_eq!(link.run(2).len(), 2);
}

/// Pieces of real traffic and noise, so that fuzzing gets past the first check.
fn chatter() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "\n",
        "\n\n",
        ";",
        "QT",
        "SCIP2.0",
        "TM0",
        "TM1",
        "TM2",
        "VV",
        "PP",
        "II",
        "BM",
        "RS",
        "SS",
        "115200",
        "GD",
        "GS",
        "MD",
        "MS",
        "0044",
        "0725",
        "0768",
        "9999",
        "01",
        "0",
        "00",
        "00P",
        "99b",
        "0Ee",
        "MD0044072501000",
        "3d900",
    ];
    let word = proptest::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec());
    let piece = prop_oneof![8 => word, 1 => proptest::collection::vec(any::<u8>(), 0..6)];
    proptest::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn no_history_keeps_a_scanner_from_streaming(history in chatter()) {
        let mut link = Link::new(SERIAL, &[b"SCIP2.0\n", &history[..]].concat());
        prop_assert!(!link.run(20).is_empty(), "{:?}", link.events);
    }

    #[test]
    fn noise_makes_no_scan_and_a_stream_outlives_it(noise in chatter(), started: bool) {
        let mut link = if started { Link::streaming() } else { Link::new(SERIAL, b"") };
        link.deliver(noise, 0.0);
        let sweeps = link.run(4);
        prop_assert!(sweeps.len() <= 4 && sweeps.iter().all(|sweep| sweep.ranges[681] == 1.681));
        prop_assert!(!started || sweeps.len() >= 3 || link.failure().is_some());
    }

    #[test]
    fn one_damaged_byte_never_changes_a_reading(place in 0..2137usize, byte: u8, kind in 0..3) {
        let mut link = Link::streaming();
        let good = link.run(1).remove(0);
        let mut bytes = link.device.sweep(link.now, &link.ranges);
        match kind {
            0 => bytes[place] = byte,
            1 => bytes.insert(place, byte),
            _ => _ = bytes.remove(place),
        }
        link.deliver(bytes, 0.0);
        let sweeps = link.run(2);
        prop_assert!(!sweeps.is_empty() && sweeps.iter().all(|sweep| sweep.ranges == good.ranges));
    }
}
