use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, println};
use swarm_scip::{BIT_RATES, Settings};
use swarm_sim::Scenario;
use swarm_sim::scenario::{FileKind, Fleet};
use swarm_world::{Bounds, Cell, Grid, Place, Vec2, load_map};

/// Validate a scenario, fleet or map file, and say what it holds
///
/// Exits 2 on a mistake. A goal or task that no run can meet gets a warning.
#[derive(clap::Args)]
pub struct Check {
    /// The file, or the name of a shipped scenario
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (file, name) = (&self.file, self.file.display());
        let warn = |findings: Vec<String>| findings.iter().for_each(|finding| eprintln!("warning: {name}: {finding}"));
        match FileKind::of(file)? {
            FileKind::Map => println!("{name}: a map of {}", describe_grid(&load_map(file, 1.0)?)),
            FileKind::Fleet => {
                let fleet = Fleet::load(file)?;
                println!("{name}: {}", describe_fleet(&fleet));
                warn(fleet.scenario.hopeless_goals());
                warn(hopeless_wiring(&fleet));
            }
            FileKind::Scenario => {
                let scenario = Scenario::load(file)?;
                println!("{name}: {}", describe_scenario(&scenario));
                warn(scenario.hopeless_goals());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// What would keep one robot from its work, though the rest of the fleet can run.
fn hopeless_wiring(Fleet { scenario, wiring }: &Fleet) -> Vec<String> {
    let mut findings = Vec::new();
    for (robot, wiring) in scenario.robots.iter().zip(wiring) {
        let mut find =
            |is_wrong: bool, text: &str| findings.extend(is_wrong.then(|| format!("{}: {text}", robot.name)));
        find(
            wiring.pose_error.is_some_and(|error| error >= scenario.goal_tolerance),
            "its `pose_error` is no less than `goal_tolerance`, so it may miss a goal or never settle at it",
        );
        let Some(hokuyo) = &wiring.hokuyo else { continue };
        find(
            hokuyo.serial_baud.is_some_and(|rate| !BIT_RATES.contains(&rate)),
            &format!("its driver will not start: `serial_baud` must be one of {BIT_RATES:?}"),
        );
        find(hokuyo.ip_port == Some(0), "its driver will not start: `ip_port` must not be 0");
        let usual = Settings::default();
        find(
            hokuyo.angle_min.map_or(usual.angle_min, |it| it.0) >= hokuyo.angle_max.map_or(usual.angle_max, |it| it.0),
            "its driver will not start: `angle_min` must be less than `angle_max`",
        );
    }
    findings
}

fn describe_grid(grid: &Grid) -> String {
    let count = |kind: Cell| grid.cells.iter().filter(|&&cell| cell == kind).count();
    let (free, unknown) = (count(Cell::FREE), count(Cell::UNKNOWN));
    let Grid { width, height, resolution, .. } = grid;
    let occupied = grid.cells.len() - free - unknown;
    let span =
        free_span(grid).map_or(String::new(), |span| format!("; free from {} to {}", Place(span.min), Place(span.max)));
    format!("{width} by {height} cells of {resolution} m: {free} free, {occupied} occupied, {unknown} unknown{span}")
}

/// The box around the free cells, in the frame `map`.
fn free_span(grid: &Grid) -> Option<Bounds> {
    let is_free = |cell: &Cell| *cell == Cell::FREE;
    let ends = grid.cells.chunks(grid.width).enumerate().filter_map(|(y, row)| {
        let columns = [row.iter().position(is_free)?, row.iter().rposition(is_free)?];
        Some(columns.map(|x| grid.origin.to_parent((Vec2::new(x as f64, y as f64) + 0.5) * grid.resolution)))
    });
    Bounds::of(ends.flatten())
}

fn describe_scenario(scenario: &Scenario) -> String {
    let counts = [
        ("robots", scenario.robots.len()),
        ("goals", scenario.robots.iter().map(|robot| robot.goals.len()).sum()),
        ("obstacles", scenario.floor.polygons().len()),
        ("unmapped obstacles", scenario.unmapped.len()),
        ("people", scenario.people.len()),
        ("lights", scenario.habitat.lights.len()),
        ("vehicles", scenario.habitat.brains.len()),
        ("tasks", scenario.mission.as_ref().map_or(0, |mission| mission.tasks.len())),
        ("faults", scenario.faults.len()),
    ];
    let counts = counts.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("\n  {what}: {count}"));
    let map = scenario.floor.grid().map_or("none".into(), describe_grid);
    format!("the scenario {:?}\n  map: {map}{}", scenario.title, counts.collect::<String>())
}

fn describe_fleet(Fleet { scenario, wiring }: &Fleet) -> String {
    let robots = scenario.robots.iter().zip(wiring).map(|(robot, wiring)| {
        let port = wiring.hokuyo.as_ref().and_then(|hokuyo| hokuyo.serial_port.as_ref().or(hokuyo.ip_address.as_ref()));
        format!(
            "\n  {}: radius {} m, {} on {}, scans from {}",
            robot.name,
            robot.model.radius,
            if wiring.base.stamped { "TwistStamped" } else { "Twist" },
            wiring.base.command_topic,
            port.unwrap_or(&wiring.scan_topic),
        )
    });
    let map = scenario.floor.grid().map_or("none".into(), describe_grid);
    format!("a fleet\n  map: {map}{}", robots.collect::<String>())
}
