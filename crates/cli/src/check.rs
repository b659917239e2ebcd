use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::de::IgnoredAny;
use swarm_sim::Scenario;
use swarm_sim::scenario::Fleet;
use swarm_world::{Cell, Grid, load_map, yaml};

/// Validate a scenario, fleet or map file, and say what it holds
#[derive(clap::Args)]
pub struct Check {
    /// The file, or the name of a shipped scenario
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let file = &self.file;
        if is_map(file)? {
            println!("{}: a map of {}", file.display(), describe_grid(&load_map(file, 1.0)?));
        } else if has_key(file, "fleet")? {
            println!("{}: {}", file.display(), describe_fleet(&Fleet::load(file)?));
        } else {
            println!("{}: {}", file.display(), describe_scenario(&Scenario::load(file)?));
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn is_map(file: &Path) -> anyhow::Result<bool> {
    let has_ending = |ending: &str| file.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
    Ok(["map", "pgm", "png"].into_iter().any(has_ending) || has_key(file, "image")?)
}

/// A scenario, or a fleet as a scenario of idle robots.
pub fn load_scenario_or_fleet(file: &Path) -> anyhow::Result<Scenario> {
    Ok(if has_key(file, "fleet")? { Fleet::load(file)?.scenario } else { Scenario::load(file)? })
}

fn has_key(file: &Path, key: &str) -> anyhow::Result<bool> {
    let is_yaml = file.is_file() && !file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scen"));
    Ok(is_yaml && yaml::read::<BTreeMap<String, IgnoredAny>>(file)?.contains_key(key))
}

fn describe_grid(grid: &Grid) -> String {
    let count = |kind: Cell| grid.cells.iter().filter(|&&cell| cell == kind).count();
    let (free, unknown) = (count(Cell::FREE), count(Cell::UNKNOWN));
    let Grid { width, height, resolution, .. } = grid;
    let occupied = grid.cells.len() - free - unknown;
    format!("{width} by {height} cells of {resolution} m: {free} free, {occupied} occupied, {unknown} unknown")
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
