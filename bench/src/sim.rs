//! The `sim` row: the whole loop against ir-sim, and the scenarios that it and the `scale-*` rows run.

use std::f64::consts::PI;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};
use swarm_sim::{Scenario, Simulation, Summary};
use swarm_world::{Bounds, Floor, Vec2};

use crate::Options;
use crate::measure::{numbers_from, timed};
use crate::results::{Case, Row};
use crate::spread::Spread;

/// Square metres of a hall for each robot.
const FLOOR_FOR_EACH: f64 = 8.0;
const PILLAR_SPACING: f64 = 4.0;
/// Starts keep this far from walls and twice as far from each other, as do goals.
const ROOM: f64 = 0.35;
/// Most robots are still driving after this many seconds in a hall.
pub const HALL_SECONDS: f64 = 30.0;
const PEER_STEPS: usize = 3;
pub const BURGER_RADIUS: f64 = 0.125;

pub fn row(options: &Options) -> Result<Vec<Row>> {
    let (robots, scenario) = (50, hall(50));
    let mut peer = Command::new(options.folder.join("venv/bin/python"));
    peer.args([concat!(env!("CARGO_MANIFEST_DIR"), "/peers/irsim_loop.py"), &PEER_STEPS.to_string()])
        .envs([("OPENBLAS_NUM_THREADS", "1"), ("MPLBACKEND", "Agg")]);
    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..options.repeats {
        let (summary, seconds) = run(&scenario, HALL_SECONDS)?;
        ours = ours.min(seconds * swarm_protocol::PERIOD / summary.duration);
        theirs = numbers_from(&mut peer, &scenario.to_string())?.into_iter().fold(theirs, f64::min);
    }
    let scale = 1e6 / f64::from(robots);
    let case = Case::new("50 robots, 682 beams", ours * scale, theirs * scale, String::new());
    Ok(vec![Row::worst_of("sim", "ir-sim", "µs/robot-step", 300.0, vec![case])])
}

/// The summary and the CPU seconds of a run, with reading the map and planning. It ends after `seconds` of simulated
/// time at the latest, and is cut short once it has taken as long in CPU time.
pub fn run(scenario: &Value, seconds: f64) -> Result<(Summary, f64)> {
    let load = || Scenario::parse(&scenario.to_string(), Path::new("bench.yaml"));
    let (simulation, mut taken) =
        timed(|| load().map(|scenario| Simulation::new(&Scenario { time_limit: seconds, ..scenario }, 1)));
    let mut simulation = simulation?;
    while !simulation.is_over() && taken < seconds {
        taken += timed(|| simulation.step()).1;
    }
    let summary = simulation.summary();
    ensure!(summary.contacts.is_empty(), "robots touched: {:?}", summary.contacts);
    Ok((summary, taken))
}

/// Burgers in a square hall with pillars, whose area follows their number. Each drives 5 to 12 m.
pub fn hall(robots: usize) -> Value {
    let side = (robots as f64 * FLOOR_FOR_EACH).sqrt();
    let across = (side / PILLAR_SPACING) as usize;
    let pillar = |index: usize| {
        let centre = (Vec2::new((index % across) as f64, (index / across) as f64) + 0.5) * PILLAR_SPACING;
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|corner| centre + 0.5 * corner).to_vec()
    };
    let pillars: Vec<_> = (0..across * across).map(pillar).collect();
    let area = Bounds { min: Vec2::ZERO, max: Vec2::splat(side) };
    json!({
        "model": {"radius": BURGER_RADIUS, "max_speed": 0.21, "max_turn_rate": 2.6, "max_accel": 0.5, "max_turn_accel": 3.2},
        "robots": trips(&Floor::new(None, pillars.clone()), area, robots, 5.0..12.0),
        "obstacles": pillars,
    })
}

/// Robots with random starts and goals on the free floor in `area`, a `distance` apart.
pub fn trips(floor: &Floor, area: Bounds, count: usize, distance: std::ops::Range<f64>) -> Vec<Value> {
    let mut random = Pcg64Mcg::seed_from_u64(count as u64);
    let (mut starts, mut goals, mut robots) = (Spread::new(2.0 * ROOM), Spread::new(2.0 * ROOM), Vec::new());
    while robots.len() < count {
        let [start, goal] = [(); 2].map(|()| area.min + Vec2::new(random.random(), random.random()) * area.size());
        let fits = distance.contains(&start.distance(goal))
            && [start, goal].iter().all(|place| floor.clearance(*place, ROOM) >= ROOM);
        if fits && starts.try_add(start, ROOM) && goals.try_add(goal, ROOM) {
            let start = [start.x, start.y, random.random_range(-PI..PI)];
            robots.push(json!({"name": format!("r{}", robots.len()), "start": start, "goal": goal}));
        }
    }
    robots
}
