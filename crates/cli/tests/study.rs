//! The commands for study, as a user types them.

use std::collections::HashMap;
use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_swarm"));
        command.args(line.split(' ')).current_dir(&self.0);
        command
    }

    /// Runs `swarm`, expects the exit `code`, and gives all that it printed.
    fn run(&self, code: i32, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "swarm {line}: {printed}");
        printed
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn rows(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(self.text(name).as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

#[test]
fn rvo_oscillates_less_than_vo_and_hrvo_dances_less_than_rvo() {
    let desk = Desk::new();
    desk.run(0, "sweep paper-2 paper-4 paper-12 paper-dance --set avoidance=vo,rvo,hrvo --seeds 10");
    let rows = desk.rows("sweep/runs.csv");
    let total = |scenario: &str, method: &str, figure: &str| -> f64 {
        let runs = rows.iter().filter(|row| row["scenario"] == scenario && row["avoidance"] == method);
        runs.map(|row| row[figure].parse::<f64>().unwrap()).sum()
    };
    for scenario in ["paper-2", "paper-4", "paper-12"] {
        assert!(total(scenario, "rvo", "oscillation") < total(scenario, "vo", "oscillation"), "{scenario}");
    }
    for scenario in ["paper-dance", "paper-12"] {
        assert!(total(scenario, "hrvo", "dances") < total(scenario, "rvo", "dances"), "{scenario}");
    }
}

#[test]
fn a_lone_agent_neither_oscillates_nor_dances() {
    let desk = Desk::new();
    desk.run(0, "sweep paper-2 --set formations.0.circle.count=1 --set ideal=true,false --seeds 1");
    for row in desk.rows("sweep/runs.csv") {
        assert!(
            row["oscillation"].parse::<f64>().unwrap() < 0.2 && row["dances"] == "0" && row["clean"] == "1",
            "{row:?}"
        );
    }
}

#[test]
fn an_interrupted_sweep_resumes_to_the_same_results() {
    let desk = Desk::new();
    let sweep = "sweep paper-12 --set avoidance=vo,orca --seeds 20 --out";
    let mut first = desk.command(&format!("{sweep} cut")).stdout(Stdio::null()).spawn().unwrap();
    while desk.text("cut/sweep.journal").lines().count() < 3 {
        assert!(first.try_wait().unwrap().is_none(), "it ended before it could be interrupted");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    desk.write("cut/sweep.journal", &(desk.text("cut/sweep.journal") + "\n[[12,"));
    assert!(desk.run(0, &format!("{sweep} cut")).contains("Resuming"));
    assert!(!desk.run(0, &format!("{sweep} whole")).contains("Resuming"));
    assert_eq!(desk.rows("cut/runs.csv").len(), 40);
    for file in ["runs.csv", "comparison.md", "comparison.svg"] {
        assert_eq!(desk.text(&format!("cut/{file}")), desk.text(&format!("whole/{file}")));
    }
    assert_eq!(fs::read_dir(desk.0.path().join("cut")).unwrap().count(), 3);
}

#[test]
fn a_setting_gives_the_run_that_an_edited_file_would() {
    let desk = Desk::new();
    desk.write(
        "a.yaml",
        "\u{feff}guard: yes\r\nrobots: [{name: n, start: [0, 0], goal: [1, 0]}, {name: y, start: [0, 2]}]",
    );
    let model = "{radius: 0.178, max_speed: 0.1, max_turn_rate: 2.5, max_accel: 0.5, max_turn_accel: 3.5}";
    let robots = format!("[{{name: n, start: [0, 0], goal: [1, -1], model: {model}}}, {{name: y, start: [0, 3]}}]");
    desk.write("b.yaml", &format!("{{model: kobuki, network: {{loss: 0.1}}, robots: {robots}}}"));
    let settings = [
        "model=kobuki",
        "robots.n.goal=[1,-1]",
        "robots.0.model.max_speed=0.1",
        "robots.y.start.1=3",
        "network.loss=0.1",
    ];
    desk.run(0, &format!("sim a.yaml --out a --no-report --set {}", settings.join(" --set ")));
    desk.run(0, "sim b.yaml --out b");
    assert_eq!(desk.text("a/trajectories.csv"), desk.text("b/trajectories.csv"));
    assert!(desk.text("a/report.html").is_empty() && !desk.text("b/report.html").is_empty());
}

#[test]
fn mistakes_are_named() {
    let desk = Desk::new();
    desk.write("bad.yaml", "robots:\n  - {name: a, start: [0, 0], gaol: [1, 1]}");
    desk.write("list.yaml", "[1, 2]");
    desk.write("text.mcap", "not a recording");
    for (line, cause) in [
        ("sim circle --set avoidance=best", "with avoidance=best: unknown variant"),
        ("sim circle --set speed=1", "unknown field `speed`"),
        ("sim circle --set robots.r77.goal=[0,0]", "has no `r77`"),
        ("sim circle --set time_limit", "KEY=VALUE"),
        ("sim bad.yaml --set time_limit=5", "line 2"),
        ("sim list.yaml --set time_limit=5", "list.yaml"),
        ("sim paper-2 --set network.loss=0.5", "`ideal` agents can have no `network`"),
        ("sim paper-2 --set formations.0.circle.count=60000", "1 to 5000"),
        ("sim paper-2 --set formations.0.circle.count=99", "r1 starts on top of r0"),
        ("sweep circle --set avoidance=vo,best", "best"),
        ("render circle -o picture.jpg", ".svg or .png or .gif"),
        ("render . -o picture.png", "report.html"),
        ("replay text.mcap", "no MCAP file"),
    ] {
        let printed = desk.run(2, line);
        assert!(printed.contains(cause), "swarm {line}: {printed}");
    }
}

#[test]
fn a_run_is_drawn_the_same_from_its_folder_and_from_its_scenario() {
    let desk = Desk::new();
    desk.run(0, "sim paper-4 --set title=<b>&\u{1}</b> --out run");
    desk.run(0, "render run --at 5 -o folder.svg");
    desk.run(0, r#"render paper-4 --set title="<b>&\x01</b>" --at 5 -o scenario.svg"#);
    assert_eq!(desk.text("folder.svg"), desk.text("scenario.svg"));
    assert!(desk.text("folder.svg").contains(">&lt;b&gt;&amp; &lt;/b&gt;, at 5.0 s</text>"));

    desk.run(0, "render run paper-2 --width 300 --frames 5 -o moving.gif");
    let mut decoder =
        gif::DecodeOptions::new().read_info(fs::File::open(desk.0.path().join("moving.gif")).unwrap()).unwrap();
    let frames: Vec<_> = std::iter::from_fn(|| decoder.read_next_frame().unwrap().cloned()).collect();
    assert_eq!((frames.len(), frames[0].width), (5, 300));
    assert!(frames[2].buffer.iter().any(|&index| Some(index) != frames[2].transparent));
}

#[test]
fn only_files_of_our_own_are_replaced() {
    let desk = Desk::new();
    for (file, line) in [
        ("map.png", "plan door -o map.png"),
        ("run.gif", "render paper-2 --width 200 --frames 2 -o run.gif"),
        ("report.html", "sim paper-2 --out ."),
        ("run.mcap", "sim paper-2 --out . --record"),
        ("scan.ply", "scan run.mcap -o scan.ply"),
        ("runs.csv", "sweep paper-2 --seeds 1 --out ."),
    ] {
        desk.write(file, "mine");
        assert!(desk.run(2, line).contains("in the way"));
        assert_eq!(desk.text(file), "mine");
        fs::remove_file(desk.0.path().join(file)).unwrap();
        desk.run(0, line);
        desk.run(0, line);
    }
}

#[test]
fn a_route_is_drawn_or_its_failure_is_named() {
    let desk = Desk::new();
    assert!(desk.run(0, "plan door --from -2,0 --to 2,0 -o route.svg").contains("a route of 4.00 m"));
    assert!(desk.run(1, "plan door --radius 0.4 -o route.svg").contains("the gap at (0.0, 0.0) is 0.50 m"));
    desk.write("room.map", "type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n");
    assert!(desk.run(2, "plan room.map -o route.png").contains("--from"));
    desk.run(0, "plan room.map --from 0.5,0.5 --to 2.5,0.5 -o route.png");
}

#[test]
fn a_recorded_scan_becomes_a_mesh() {
    let desk = Desk::new();
    desk.run(0, "sim door --out . --record");
    desk.run(0, "scan run.mcap --topic /r1/scan -o scan.ply");
    let ply = desk.text("scan.ply");
    let vertices = ply.lines().map(|line| line.split(' ').flat_map(str::parse).collect::<Vec<f64>>());
    let vertices: Vec<_> = vertices.filter(|numbers| numbers.len() == 9).collect();
    assert!(ply.contains(&format!("element vertex {}\n", vertices.len())));
    // The wall with the door is 1.95 m ahead of r1.
    assert!(vertices.iter().filter(|vertex| (vertex[0] - 1.95).abs() < 0.03).count() > 500);
    assert!(desk.run(2, "scan run.mcap --topic /nobody/scan -o scan.png").contains("/r5/scan"));

    let echo = "angle_min: 0\nangle_max: 1\nangle_increment: 0.01\nrange_min: 0.02\nrange_max: 5.6\nranges:\n- 1\n- 1\n- .inf\n- .nan\n---\n";
    desk.write("echo.yaml", &echo.repeat(2));
    assert!(desk.run(0, "scan echo.yaml -o scan.png").contains("4 beams make 1 rectangles"));
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_capture_becomes_a_mesh() {
    let desk = Desk::new();
    let capture = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/urg04lx/sensor_to_host.scip");
    fs::copy(capture, desk.0.path().join("urg.scip")).unwrap();
    let printed = desk.run(0, "scan urg.scip -o scan.png");
    assert!(printed.starts_with("682 beams make ") && !printed.contains(" 0 rectangles"));
}

#[test]
fn moving_ai_queries_are_a_scenario() {
    let desk = Desk::new();
    desk.write("my room.map", "type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n");
    let queries = ["0\t1\t2\t1\t4", "0\t1\t0\t0\t1", "2\t0\t1\t0\t1"]
        .map(|query| format!("0\tmaps/my room.map\t3\t2\t{query}\r\n"));
    desk.write("room.scen", &format!("\u{feff}version 1\r\n{}", queries.concat()));
    assert!(desk.run(0, "sim room.scen --set cell_size=2 --out .").contains("2 of 2 robots arrived"));
    let starts: Vec<_> =
        desk.rows("trajectories.csv")[..2].iter().map(|row| format!("{} {}", row["x"], row["y"])).collect();
    assert_eq!(starts, ["1.000000 1.000000", "5.000000 3.000000"]);
    assert!(desk.run(0, "check room.scen").contains("robots: 2"));
    assert!(desk.run(2, "sim room.scen --set formations.0.queries.count=3").contains("only 2 queries"));
    desk.write("room.scen", "version 1\n0\tmy room.map\t3\t2\t0\t1\n");
    assert!(desk.run(2, "sim room.scen").contains("room.scen: line 2: expected bucket"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_public_scen_file_is_a_scenario() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/movingai")).unwrap();
    let files =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "scen"));
    let scenarios: Vec<_> = files.map(|path| swarm_sim::Scenario::load(path).unwrap()).collect();
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        assert_eq!(scenario.robots.len(), 20);
        assert!(scenario.robots.iter().all(|robot| scenario.floor.is_free(robot.goals[0].position)));
    }
}
