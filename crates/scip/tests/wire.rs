//! The bytes themselves, against the specification and a real scanner.

use swarm_scip::{Device, Framer, Specs, wire};

fn ready() -> Device {
    let mut device = Device::new(0.0);
    assert_eq!(device.receive(0.0, b"QT\nSCIP2.0\n"), b"QT\nE\n\nSCIP2.0\n0\n\n");
    device
}

#[test]
fn numbers_and_checksums_match_worked_examples() {
    for (value, text) in [(1500, "GL"), (1500, "0GL"), (5600, "1GP"), (1_000_000, "3d90")] {
        assert_eq!(wire::encode(value, text.len()).collect::<Vec<_>>(), text.as_bytes());
        assert_eq!(wire::decode(text.as_bytes()), Ok(value));
    }
    for line in ["00P", "99b", "02R", "0Ee", "3d900", "DMIN:204"] {
        assert!(wire::verify(line.as_bytes()).is_ok(), "{line}");
    }
}

#[test]
fn a_checksum_may_be_a_semicolon() {
    let replies = Framer::default().push(b"PP\n00P\nDMIN:27;;\nDMAX:20;o\n\n");
    assert_eq!((replies[0].field("DMIN"), replies[0].field("DMAX")), (Some("27"), None));
}

#[test]
fn the_device_gives_the_specified_statuses() {
    let mut device = ready();
    let dialogue = "GD0044072501=10 BM=00 BM;tag=02 GDx044072501=01 GD0044x72501=02 GD00440725x1=03 GD0044076901=04 \
                    GD0725004401=05 MD0044072501x00=06 MD00440725010x0=07 GD00=0C XX=0E VV;seventeen-letters=0G \
                    SS019200=03 SS000300=02 SSabcdef=01 SS115200=00 TM1=04 TM2=03 TM7=01 TM0=00 TM0=02 QT=0E TM1=00 TM2=00";
    for (command, status) in dialogue.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        let reply = Framer::default().push(&device.receive(0.0, format!("{command}\r\n").as_bytes())).remove(0);
        assert_eq!((reply.echo(), reply.status()), (command.as_bytes(), Ok(status)));
    }
}

#[test]
fn a_counted_stream_counts_down_and_puts_the_laser_out() {
    let mut device = ready();
    assert_eq!(device.receive(0.0, b"MS0044004501002\n"), b"MS0044004501002\n00P\n\n");
    let replies = Framer::default().push(&[1.0, 1.1, 1.2].map(|now| device.sweep(now, &[1.5, 5.0])).concat());
    assert_eq!(replies.iter().map(|reply| reply.echo()).collect::<Vec<_>>(), [b"MS0044004501001", b"MS0044004501000"]);
    assert_eq!(replies[0].measurement().unwrap().values, [1500, 4095]);
    assert!(!device.is_laser_on());
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_capture_decodes_and_the_device_says_the_same() {
    let read =
        |name| std::fs::read(format!("{}/../../../shared/data/urg04lx/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let real = Framer::default().push(&read("sensor_to_host.scip"));
    assert_eq!(real.len(), 10);
    assert_eq!(real[0].field("SERI"), Some("H0706400"));
    assert_eq!(Specs::parse(&real[2]), Ok(Specs::URG_04LX));
    let scan = real[9].measurement().unwrap();
    // The capture's last II reply, just before, has the timer at 6A55F8.
    assert_eq!((scan.values.len(), scan.values[0], scan.values[681], scan.timestamp), (682, 392, 437, 0x6A55FE));

    let mut device = ready();
    device.receive(0.0, b"BM\n");
    let now = f64::from(scan.timestamp) / 1000.0 + 725.0 * Specs::URG_04LX.step_time();
    device.sweep(now, &scan.values.iter().map(|&value| value as f32 / 1000.0).collect::<Vec<_>>());
    let emulated = Framer::default().push(&device.receive(now, &read("host_to_sensor.scip")));
    assert!(emulated.iter().map(|reply| reply.status()).eq(real.iter().map(|reply| reply.status())));
    assert_eq!([&emulated[2], &emulated[9]], [&real[2], &real[9]], "PP and GD, byte for byte");
}
