//! Whole fleets in the situations that labs meet.

mod explanations;
mod found_at_random;
mod safety;
mod shapes;
mod traffic;

use std::path::Path;

use swarm_protocol::{RobotId, Status};
use swarm_sim::{Scenario, Simulation, Summary};

const POOR: &str = "network: {delay: 0.2, jitter: 0.1, loss: 0.2}\npose_error: 0.03\n";

fn scenario(parts: &[&str]) -> Scenario {
    Scenario::parse(&parts.concat(), Path::new("test.yaml")).unwrap()
}

fn rectangle(left: f64, bottom: f64, right: f64, top: f64) -> String {
    format!("  - [[{left}, {bottom}], [{right}, {bottom}], [{right}, {top}], [{left}, {top}]]\n")
}

/// Two rooms of 3 m by 4 m, left and right of the origin, joined by a gap `width` wide and `length` long.
fn two_rooms(length: f64, width: f64) -> String {
    let (x, end) = (length / 2.0, length / 2.0 + 3.0);
    let walls = [
        rectangle(-end, 2.0, end, 2.1),
        rectangle(-end, -2.1, end, -2.0),
        rectangle(-end - 0.1, -2.1, -end, 2.1),
        rectangle(end, -2.1, end + 0.1, 2.1),
        rectangle(-x, width / 2.0, x, 2.0),
        rectangle(-x, -2.0, x, -width / 2.0),
    ];
    format!("obstacles:\n{}", walls.concat())
}

/// Robots `r0`, `r1`, … that face along x, each from a start to a goal.
fn trips(trips: impl IntoIterator<Item = ([f64; 2], [f64; 2])>) -> String {
    let line = |(index, (start, goal))| format!("  - {{name: r{index}, start: {start:?}, goal: {goal:?}}}\n");
    format!("robots:\n{}", trips.into_iter().enumerate().map(line).collect::<String>())
}

/// So many robots on each side of the origin, bound for the other side.
fn swapping(each_side: usize, x: f64) -> String {
    let rows = (0..each_side).map(|row| 0.7 * (row as f64 - (each_side - 1) as f64 / 2.0));
    trips(rows.flat_map(|y| [([-x, y], [x, y]), ([x, y], [-x, y])]))
}

/// Runs to the end, and shows `watch` every step.
fn run_watching(scenario: &Scenario, mut watch: impl FnMut(&mut Simulation)) -> Summary {
    let mut simulation = Simulation::new(scenario, 1);
    while !simulation.is_over() {
        simulation.step();
        watch(&mut simulation);
    }
    simulation.summary()
}

fn run(scenario: &Scenario) -> Summary {
    run_watching(scenario, |_| {})
}

#[track_caller]
fn assert_clean(summary: &Summary) {
    assert!(summary.clean, "{summary}");
}

fn status(simulation: &Simulation, robot: RobotId) -> Status {
    simulation.state(robot).unwrap().status
}
