//! `swarm sim` and `swarm check`, as a shell runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The exit code, and all that was printed.
fn swarm(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_swarm")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

const PAIR: &str =
    "robots:\n  - {name: a, start: [0, 0, 0], goal: [2, 0]}\n  - {name: b, start: [2, 0, 3], goal: [0, 0]}\n";

#[test]
fn one_seed_gives_the_same_bytes_and_another_does_not() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pair.yaml"), format!("{PAIR}network: {{delay: 0.2, loss: 0.2}}\npose_error: 0.03\n"))
        .unwrap();
    let trajectories = |seed| {
        assert_eq!(swarm(folder.path(), &["sim", "pair.yaml", "--seed", seed, "--out", "runs/pair"]).0, 0);
        fs::read_to_string(folder.path().join("runs/pair/trajectories.csv")).unwrap()
    };
    let first = trajectories("5");
    assert!(first.starts_with("t,robot,x,y,yaw") && first.contains("\n0,b,2.000000,0.000000,3.000000,"));
    assert_eq!(first, trajectories("5"));
    assert_ne!(first, trajectories("6"));
}

#[test]
fn a_run_that_does_not_finish_exits_1_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("short.yaml"), format!("{PAIR}time_limit: 2\n")).unwrap();
    let (code, printed) = swarm(folder.path(), &["sim", "short.yaml", "--out", "."]);
    assert_eq!(code, 1);
    assert!(["0 of 2 robots arrived", "time limit", "a: drives"].iter().all(|it| printed.contains(it)), "{printed}");
    let summary: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("summary.json")).unwrap()).unwrap();
    assert_eq!((&summary["clean"], &summary["robots"][1]["status"]), (&false.into(), &"drives".into()));
}

#[test]
fn a_run_never_replaces_a_file_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("summary.json"), "my notes").unwrap();
    assert_eq!(swarm(folder.path(), &["sim", "circle", "--out", "."]).0, 2);
    assert_eq!(fs::read_to_string(folder.path().join("summary.json")).unwrap(), "my notes");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn mistakes_exit_2_with_file_line_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let mistakes = [
        ("time_limt: 5", "time_limt"),
        ("pose_error: .nan", "NaN"),
        ("model: {radius: -1, max_speed: 1, max_turn_rate: 1, max_accel: 1, max_turn_accel: 1}", "found -1"),
        ("model: burgr", "the presets are burger"),
        ("map: absent.yaml", "absent.yaml"),
        ("obstacles: [[[0, 5], [1, 5]]]", "three or more points"),
        ("faults: [{kind: dead, at: 1, robot: c}]", "no robot `c`"),
        ("time_limit: 5 s", "with no unit"),
        ("unmapped: 5", "expected a list"),
        ("obstacles: [[[0, 5], [1, 5], [1, 6, 0]]]", "invalid length 3"),
        ("  - {name: c, start: [5, 5], goals: [1, 2]}", "take a list of them"),
        ("  - {name: c, start: [5, 5], goal: [[1, 2]]}", "a single value"),
        ("  - {name: c, start: [5, 5, 90]}", "radians"),
        ("  - {name: c, start: [5]}", "1 numbers"),
        ("  - {name: a, start: [5, 5]}", "two robots are named a"),
        ("  - {name: my robot, start: [5, 5]}", "\"my robot\" must be"),
        ("  - {name: c, start: [0.1, 0]}", "c starts on top of a"),
        ("  - {name: c, start: [5, 5]}\nobstacles: [[[4, 4], [7, 4], [4, 7]]]", "c starts in a wall"),
    ];
    for (line, cause) in mistakes {
        fs::write(folder.path().join("bad.yaml"), format!("{PAIR}{line}\n")).unwrap();
        for verb in ["check", "sim"] {
            let (code, printed) = swarm(folder.path(), &[verb, "bad.yaml"]);
            assert!(code == 2 && ["bad.yaml", "line 4", cause].iter().all(|part| printed.contains(part)), "{printed}");
        }
    }
}

#[test]
fn check_says_what_a_file_holds() {
    let root = root();
    assert!(swarm(&root, &["check", "office"]).1.contains("robots: 8"));
    assert!(swarm(&root, &["check", "config/maps/office.map"]).1.contains("56 by 36 cells"));
    assert!(swarm(&root, &["check", "ofice"]).1.contains("circle, "));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_run() {
    let folder = tempfile::Builder::new().prefix("salle d'été ").tempdir().unwrap();
    let run = |scenario: &str, map: &str| {
        fs::write(folder.path().join("le plan é.map"), map).unwrap();
        fs::write(folder.path().join("à deux.yaml"), scenario).unwrap();
        let (code, printed) = swarm(folder.path(), &["sim", "à deux.yaml", "--no-report", "--out", "."]);
        assert_eq!(code, 0, "{printed}");
        fs::read(folder.path().join("trajectories.csv")).unwrap()
    };
    let clean = "map: le plan é.map\ncell_size: 1.0\nrobots:\n  - {name: a, start: [1.0, 1.0], goal: [2.0, 1.0]}\n";
    let map = "type octile\nheight 2\nwidth 3\nmap\n...\n...\n";
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let expected = run(clean, map);
    assert_eq!(run(&windows(clean), &windows(map)), expected);
    assert_eq!(run(&clean.replace(".0", ""), map), expected);
    assert_eq!(run(&clean.replace("1.0", "\"1.0\""), map), expected);
}

#[test]
fn a_whole_fleet_may_share_one_model_by_an_alias() {
    let folder = tempfile::tempdir().unwrap();
    let robots: String = (0..300).map(|x| format!("  - {{name: r{x}, start: [{x}, 0], model: *usual}}\n")).collect();
    fs::write(folder.path().join("many.yaml"), format!("model: &usual waffle\nrobots:\n{robots}")).unwrap();
    assert!(swarm(folder.path(), &["check", "many.yaml"]).1.contains("robots: 300"));
}

#[test]
fn a_file_of_another_kind_is_called_by_its_name() {
    let (code, printed) = swarm(&root(), &["sim", "config/fleets/example.yaml"]);
    assert!(code == 2 && printed.contains("this is a fleet file"), "{printed}");
    let (code, printed) = swarm(&root(), &["sim", "config/maps/office.map"]);
    assert!(code == 2 && printed.contains("this is a map"), "{printed}");
}

#[test]
fn check_warns_of_goals_that_no_run_can_meet() {
    let folder = tempfile::tempdir().unwrap();
    // The third column is a wall with a gap of 0.5 m, and the lower right cell is walled in.
    fs::write(
        folder.path().join("rooms.map"),
        "height 5\nwidth 8\nmap\n..@.....\n........\n..@.....\n..@...@@\n..@...@.\n",
    )
    .unwrap();
    let limits = "max_speed: 1, max_turn_rate: 1, max_accel: 1, max_turn_accel: 1";
    let cart = format!("model: {{footprint: [[0.4, 0.1], [-0.4, 0.1], [-0.4, -0.1], [0.4, -0.1]], {limits}}}");
    let cases = [
        ("goal: [1.25, 0.5]".into(), Some("a cannot reach (1.3, 0.5): goal blocked")),
        ("goals: [[2, 1], [3.75, 0.25]]".into(), Some("walls close off the goal")),
        ("goal: [9, 1]".into(), Some("goal outside the map")),
        (format!("goal: [2, 1], model: {{radius: 0.3, {limits}}}"), Some("is 0.50 m")),
        ("goal: [3, 2.1]".into(), Some("a and b both end at (3.0, 2.0)")),
        ("goals: [[3, 2], [1.6, 0.5]]".into(), None),
        ("goal: [3.22, 2]".into(), None),
        (format!("goal: [2, 1], {cart}"), None),
    ];
    for (keys, warning) in cases {
        let robots = format!("[{{name: a, start: [0.5, 1], {keys}}}, {{name: b, start: [2.5, 2], goal: [3, 2]}}]");
        fs::write(folder.path().join("goals.yaml"), format!("map: rooms.map\ncell_size: 0.5\nrobots: {robots}"))
            .unwrap();
        let (code, printed) = swarm(folder.path(), &["check", "goals.yaml"]);
        assert_eq!((code, printed.matches("warning").count()), (0, usize::from(warning.is_some())), "{printed}");
        assert!(printed.contains(warning.unwrap_or_default()), "{printed}");
    }
    let tasks = "[{go: [2, 1]}, {go: [1.25, 0.5]}, {patrol: [[2, 1], [9, 9]], robot: a}]";
    let text =
        format!("map: rooms.map\ncell_size: 0.5\nrobots: [{{name: a, start: [0.5, 1]}}]\nmission: {{tasks: {tasks}}}");
    fs::write(folder.path().join("tasks.yaml"), text).unwrap();
    let (code, printed) = swarm(folder.path(), &["check", "tasks.yaml"]);
    assert_eq!(
        (code, [1, 2, 3].map(|task| printed.contains(&format!("task {task} cannot")))),
        (0, [false, true, true])
    );
    for name in swarm_sim::scenario::shipped_names() {
        let (code, printed) = swarm(folder.path(), &["check", name]);
        assert!(code == 0 && !printed.contains("warning"), "{printed}");
    }
}

#[test]
fn check_warns_of_a_robot_that_could_not_work() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("room.map"), "height 2\nwidth 2\nmap\n..\n..\n").unwrap();
    let cases = [
        ("hokuyo: {serial_port: x, serial_baud: 250000, angle_min: -2}", None),
        ("hokuyo: {serial_port: x, serial_baud: 9600}", Some("serial_baud")),
        ("hokuyo: {ip_address: x, ip_port: 0}", Some("ip_port")),
        ("hokuyo: {serial_port: x, angle_min: 2, angle_max: -2}", Some("angle_min")),
        ("pose_source: tf, pose_error: 0.15", Some("goal_tolerance")),
    ];
    for (keys, warning) in cases {
        let robot = format!("{{name: a, base: burger, start: [1, 1, 0], scanner_mount: [0, 0, 0], {keys}}}");
        fs::write(folder.path().join("fleet.yaml"), format!("map: room.map\nfleet: [{robot}]")).unwrap();
        let (code, printed) = swarm(folder.path(), &["check", "fleet.yaml"]);
        assert_eq!((code, printed.contains("warning")), (0, warning.is_some()), "{printed}");
        assert!(printed.contains(warning.unwrap_or_default()), "{printed}");
    }
}

#[test]
fn a_robot_may_take_a_task_after_its_own_goal() {
    let folder = tempfile::tempdir().unwrap();
    let text = "robots: [{name: a, start: [0, 0], goal: [1, 0]}]\nmission: {tasks: [{go: [2, 0]}]}";
    fs::write(folder.path().join("both.yaml"), text).unwrap();
    let (code, printed) = swarm(folder.path(), &["sim", "both.yaml"]);
    assert!(code == 0 && printed.contains("1 of 1 robots") && printed.contains("1 done"), "{printed}");
}

#[test]
fn a_heading_in_degrees_is_refused() {
    let (code, printed) = swarm(&root(), &["task", "go", "-1,-0.5,90"]);
    assert!(code == 2 && printed.contains("radians"), "{printed}");
}

#[test]
fn another_encoding_and_a_misnamed_fleet_key_are_explained() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(&[u8], _); 2] = [
        (b"robots: []\ntitle: \xe9t\xe9", "line 2: this is not UTF-8"),
        (b"map: m.yaml\nrobots: [{name: a, base: burger, start: [0, 0, 0]}]", "under the key `fleet`"),
    ];
    for (text, cause) in cases {
        fs::write(folder.path().join("lab.yaml"), text).unwrap();
        let (code, printed) = swarm(folder.path(), &["check", "lab.yaml"]);
        assert!(code == 2 && printed.contains(cause), "{printed}");
    }
}

#[test]
fn a_reader_that_has_gone_changes_no_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    let commands = [
        ("check office", 0),
        ("check nothing", 2),
        ("sim door --set time_limit=1", 1),
        ("plan office -o route.svg", 0),
        ("sweep paper-2 --seeds 1 --out sweep", 0),
        ("completions bash", 0),
        ("schema fleet", 0),
    ];
    for (words, code) in commands {
        let (_, pipe) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_swarm"));
        command.current_dir(&folder).args(words.split(' ')).stdout(pipe.try_clone().unwrap()).stderr(pipe);
        assert_eq!(command.status().unwrap().code(), Some(code), "{words}");
    }
}

#[test]
fn the_shipped_schemas_are_those_of_the_types() {
    for kind in ["scenario", "fleet"] {
        let file = format!("config/schemas/{kind}.json");
        let is_current = fs::read_to_string(root().join(&file)).unwrap() == swarm(&root(), &["schema", kind]).1;
        assert!(is_current, "run `cargo run --bin swarm -- schema {kind} > {file}`");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_within_a_gigabyte() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("vast.pgm", "P5 8001 8000 255\n");
    write(
        "vast.yaml",
        "{image: vast.pgm, resolution: 1, origin: [0, 0, 0], negate: 0, occupied_thresh: 1, free_thresh: 0}",
    );
    write("vast.map", "height 8001\nwidth 8000\nmap\n");
    let list = |item: &str, count: usize| format!("[{}]", vec![item; count].join(","));
    let laughs = (1..12).map(|level| format!("  - &{level} {}\n", list(&format!("*{} ", level - 1), 10)));
    // Only a map may have keys that take any value.
    write("laughs.yaml", &format!("laughs:\n  - &0 ha\n{}", laughs.collect::<String>()));
    write("deep.yaml", &format!("deep: {}{}", "[".repeat(33), "]".repeat(33)));
    let inputs = [
        (format!("{PAIR}#{}", " ".repeat(16 << 20)), "limit of 16 MB"),
        (format!("{PAIR}unmapped: {}", list("[[0,0]]", 250_001)), "over 1000000 values"),
        (format!("{PAIR}map: deep.yaml"), "nested over 32"),
        (format!("{PAIR}map: laughs.yaml"), "too large or too complex"),
        (format!("robots: {}", list("{name: a, start: [0, 0]}", 5001)), "1 to 5000"),
        (format!("map: vast.map\nfleet: {}", list("{name: a, base: burger, start: [0, 0, 0]}", 5001)), "1 to 5000"),
        (
            "formations: [block: {rows: 60000, columns: 60000, spacing: 1, start: [0, 0], goal: [0, 0]}]".into(),
            "1 to 5000",
        ),
        (format!("{PAIR}obstacles: [{}]", list("[9,9]", 100_001)), "over 100000 points"),
        (format!("{PAIR}obstacles: {}", list("[[-9e4,9],[9e4,9],[0,10]]", 10)), "m of wall"),
        (format!("{PAIR}map: vast.yaml"), "a map has 1 to 64000000"),
        (format!("{PAIR}map: vast.map"), "a map has 1 to 64000000"),
        (format!("{PAIR}map: /dev/zero"), "limit of 16 MB"),
    ];
    for (text, cause) in inputs {
        write("large.yaml", &text);
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 1000000 && exec \"$0\" check large.yaml", env!("CARGO_BIN_EXE_swarm")]);
        let output = capped.current_dir(&folder).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && printed.contains(cause), "{cause}: {printed}");
    }
}
