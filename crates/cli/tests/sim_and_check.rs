//! `swarm sim` and `swarm check`, as a shell runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit code, and all that was printed.
fn swarm(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_swarm")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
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
    assert!(printed.contains("0 of 2 robots arrived") && printed.contains("a: drives"), "{printed}");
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
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    assert!(swarm(&root, &["check", "office"]).1.contains("robots: 8"));
    assert!(swarm(&root, &["check", "config/maps/office.map"]).1.contains("56 by 36 cells"));
    assert!(swarm(&root, &["check", "ofice"]).1.contains("circle, "));
}
