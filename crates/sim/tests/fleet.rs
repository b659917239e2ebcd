//! Fleet files.

use std::path::Path;

use swarm_sim::scenario::{Fleet, PoseSource};

fn load(robots: &[&str]) -> Result<Fleet, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("room.map"), "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n").unwrap();
    let entries: String = robots.iter().map(|robot| format!("  - {{{robot}}}\n")).collect();
    std::fs::write(folder.path().join("fleet.yaml"), format!("map: room.map\nfleet:\n{entries}")).unwrap();
    Fleet::load(&folder.path().join("fleet.yaml")).map_err(|error| error.to_string())
}

#[test]
fn the_shipped_fleet_has_every_preset() {
    let Fleet { scenario, wiring } =
        Fleet::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config/fleets/example.yaml")).unwrap();
    let summary: Vec<_> = (scenario.robots.iter().zip(&wiring))
        .map(|(robot, it)| {
            (robot.model.radius, it.base.stamped, it.base.command_step, it.base.reverses, it.pose_source)
        })
        .collect();
    let expected = [
        (0.125, true, 0.01, true, PoseSource::Scan),
        (0.24, true, 0.01, true, PoseSource::Scan),
        (0.175, true, 0.0, false, PoseSource::Tf),
        (0.178, false, 0.0, true, PoseSource::Topic),
    ];
    assert_eq!(summary, expected);
    assert_eq!(wiring[3].base.command_topic, "commands/velocity");
}

#[test]
fn a_preset_can_be_overridden() {
    let fleet =
        load(&["name: a, base: kobuki, start: [1, 1, 0], model: waffle, stamped: true, command_topic: /go"]).unwrap();
    assert_eq!(fleet.scenario.robots[0].model.radius, 0.24);
    assert_eq!((fleet.wiring[0].base.stamped, fleet.wiring[0].base.command_topic.as_str()), (true, "/go"));
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let first = "name: a, base: burger, start: [0.5, 0.5, 0], odom_topic: /odom";
    let mistakes = [
        ("name: a, base: burger, start: [1, 1, 0]", "two robots are named a"),
        ("name: b, base: burger, start: [2.5, 1.5, 0]", "starts in a wall"),
        ("name: b, base: roomba, start: [1, 1, 0]", "the presets are burger"),
        ("name: b, base: burger, start: [1, 1]", "needs its heading"),
        ("name: b, start: [1, 1, 0]", "base"),
    ];
    let wrong_keys = [
        ("stamp: true", "stamp"),
        ("odom_topic: /odom", "two robots share the topic /odom"),
        ("command_topic: /a/scan", "two robots share the topic /a/scan"),
        ("command_topic: cmd_vel_raw", "two uses for the topic /b/cmd_vel_raw"),
        ("odom_topic: /b/scan", "two uses for the topic /b/scan"),
        ("scan_topic: 'a:=b'", "cannot be a topic"),
        ("hokuyo: {serial_port: /dev/hokuyo}", "needs `scanner_mount`"),
        ("hokuyo: {}, scanner_mount: [0, 0, 0]", "either `serial_port` or `ip_address`"),
        ("scanner_mount: [35, 0, 0]", "in metres"),
        ("pose_topic: /mocap/b", "pose_source: topic"),
        ("pose_error: 0.1", "its own bound"),
    ];
    let wrong_keys =
        wrong_keys.map(|(keys, cause)| (format!("name: b, base: burger, start: [1, 1, 0], {keys}"), cause));
    for (second, cause) in mistakes.map(|(entry, cause)| (entry.to_owned(), cause)).into_iter().chain(wrong_keys) {
        let error = load(&[first, &second]).unwrap_err();
        assert!(error.contains(cause) && error.contains("line 4"), "{second}: {error}");
    }
}
