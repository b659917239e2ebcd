//! Writes a random scenario file.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};
use swarm_world::{Floor, Vec2};

use crate::floor_plan::{self, FloorPlan};

/// The scenario of a seed, and whether it is built to be solvable: all are, unless a robot dies.
/// `with_footprints`, most robots are no discs, and doors may be too narrow for their circles.
pub fn scenario(seed: u64, with_footprints: bool) -> (String, bool) {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    // Small fleets are as likely to find a fault as large ones, and cost less, so sizes are even on a log scale.
    let count = (2.0 * f64::powf(if with_footprints { 4.5 } else { 20.5 }, random.random())) as usize;
    let pose_error = *[0.0, 0.01, 0.03, 0.05].choose(random).unwrap();
    let kinds = random.random_range(1..=3);
    let kind = |index| {
        let has_footprint = with_footprints && (index == 0 || random.random_bool(0.5));
        model(random, has_footprint)
    };
    let kinds: Vec<Kind> = (0..kinds).map(kind).collect();
    let models: Vec<&Kind> = (0..count).map(|_| kinds.choose(random).unwrap()).collect();
    let radii: Vec<f64> = models.iter().map(|model| model.radius + pose_error).collect();
    let widest = radii.iter().copied().fold(0.0, f64::max);
    let through_doors = models.iter().map(|model| model.half_width + pose_error).fold(0.0, f64::max);
    let area = radii.iter().map(|radius| (2.0 * radius + 0.15).powi(2)).sum::<f64>() * random.random_range(4.0..10.0);
    let plan = floor_plan::generate(random, widest, through_doors, area);

    let [starts, stops, ends] = [(); 3].map(|()| places(random, &plan, &radii));
    let robots = (0..count).map(|robot| {
        let with_yaw = |place: Vec2, random: &mut Pcg64Mcg| json!([place.x, place.y, random.random_range(-3.0..3.0)]);
        let goals = match random.random_range(0..10) {
            0 if robot > 0 => json!([]),
            1 => json!([stops[robot], ends[robot]]),
            2 => json!([with_yaw(ends[robot], random)]),
            _ => json!([ends[robot]]),
        };
        let clock_offset = [0.0, 2.0, -2.0, 3.2e7].choose(random).unwrap();
        json!({"name": format!("r{robot}"), "start": with_yaw(starts[robot], random), "goals": goals, "model": models[robot].keys, "clock_offset": clock_offset})
    });
    let robots: Vec<Value> = robots.collect();

    let badness = if random.random_bool(0.2) { 0.0 } else { 1.0 };
    let latency = badness * 2.0 * random.random::<f64>().powi(2);
    let jitter = latency * random.random_range(0.0..0.6);
    let network = json!({"delay": latency - jitter, "jitter": jitter, "loss": badness * random.random_range(0.0..0.6), "repeat": badness * 0.05});
    let faults: Vec<Value> = (0..random.random_range(0..=3)).map(|_| fault(random, count)).collect();
    let is_solvable = faults.iter().all(|fault| fault["kind"] != "dead");
    let time_limit = if is_solvable { (400.0 + 40.0 * count as f64) * (1.0 + latency) } else { 150.0 };
    let keys = json!({
        "obstacles": plan.solids, "unmapped": plan.unmapped, "robots": robots, "network": network, "faults": faults,
        "pose_error": pose_error, "time_limit": time_limit, "scanners_see_robots": random.random_bool(0.5),
    });
    (as_yaml(&keys), is_solvable)
}

/// One line for each key and each list entry, so that a failure is easy to cut down.
fn as_yaml(keys: &Value) -> String {
    let lines = keys.as_object().unwrap().iter().map(|(key, value)| match value.as_array() {
        Some(list) if !list.is_empty() => {
            format!("{key}:\n") + &list.iter().map(|entry| format!("  - {entry}\n")).collect::<String>()
        }
        _ => format!("{key}: {value}\n"),
    });
    lines.collect()
}

struct Kind {
    keys: Value,
    radius: f64,
    /// With the room to steer that a footprint needs in a door.
    half_width: f64,
}

fn model(random: &mut Pcg64Mcg, has_footprint: bool) -> Kind {
    let mut between = |least: f64, most: f64| (random.random_range(least..most) * 1000.0).round() / 1000.0;
    let radius = between(0.1, 0.3);
    let mut keys = json!({
        "max_speed": between(0.18, 0.7), "max_turn_rate": between(1.0, 3.0),
        "max_accel": between(0.3, 1.5), "max_turn_accel": between(1.5, 8.0),
    });
    if !has_footprint {
        keys["radius"] = json!(radius);
        return Kind { keys, radius, half_width: radius };
    }
    let (front, back, left, right) = (between(0.2, 0.55), -between(0.1, 0.5), radius, -between(0.1, 0.25));
    let mut corners = vec![[back, left], [back, right], [front, right]];
    corners.extend(match between(0.0, 4.0) as u32 {
        0 => vec![[front, 0.03], [0.05, 0.03], [0.05, left]],
        1 => vec![[front / 2.0, left]],
        _ => vec![[front, left]],
    });
    keys["footprint"] = json!(corners);
    let radius = corners.iter().map(|corner| Vec2::from(*corner).length()).fold(0.0, f64::max);
    Kind { keys, radius, half_width: (left - right) / 2.0 + 0.02 }
}

/// A place for each robot, anywhere that it fits: in rooms, doors, corridors and bays alike.
fn places(random: &mut Pcg64Mcg, plan: &FloorPlan, radii: &[f64]) -> Vec<Vec2> {
    let (floor, unmapped) = (Floor::new(None, plan.solids.clone()), Floor::new(None, plan.unmapped.clone()));
    let mut places: Vec<Vec2> = Vec::new();
    while let Some(&radius) = radii.get(places.len()) {
        let place =
            (plan.frame.to_parent(plan.size * Vec2::new(random.random(), random.random())) * 1000.0).round() / 1000.0;
        if floor.clearance(place, 1.0) > radius + 0.04
            && unmapped.clearance(place, 1.0) > radius + 0.15
            && places.iter().zip(radii).all(|(other, others)| other.distance(place) > radius + others + 0.1)
        {
            places.push(place);
        }
    }
    places
}

fn fault(random: &mut Pcg64Mcg, robots: usize) -> Value {
    let (at, duration) = (random.random_range(0..60), random.random_range(1..40));
    let names: Vec<String> = (0..robots).map(|robot| format!("r{robot}")).collect();
    let robot = names.choose(random).unwrap();
    match random.random_range(0..16) {
        0 => json!({"kind": "dead", "at": at, "robot": robot}),
        1..4 => json!({"kind": "radio_off", "at": at, "duration": duration, "robot": robot}),
        4..7 => json!({"kind": "stall", "at": at, "duration": duration, "robot": robot}),
        7..10 => json!({"kind": "planner_down", "at": at, "duration": duration}),
        10..12 => json!({"kind": "agent_down", "at": at, "duration": duration, "robot": robot}),
        12 => json!({"kind": "one_way", "at": at, "duration": duration, "from": robot, "to": "planner"}),
        13 => json!({"kind": "one_way", "at": at, "duration": duration, "from": "planner", "to": robot}),
        14 => json!({"kind": "one_way", "at": at, "duration": duration, "from": robot, "to": names.choose(random)}),
        _ => json!({"kind": "partition", "at": at, "duration": duration, "robots": names[..robots / 2]}),
    }
}
