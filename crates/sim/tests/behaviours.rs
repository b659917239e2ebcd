//! Braitenberg vehicles on top of real agents.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_sim::scenario::Radio;
use swarm_sim::{Scenario, Simulation, World};
use swarm_world::{Pose, Vec2};

/// Calls `watch` after each period, and fails on any contact.
fn run(scenario: &Scenario, mut watch: impl FnMut(&World)) {
    let mut simulation = Simulation::new(scenario, 1);
    while !simulation.is_over() {
        simulation.step();
        watch(simulation.world());
    }
    assert!(simulation.summary().clean, "{}", simulation.summary());
}

/// The poses and speeds of a vehicle that starts with a light at the origin 2 m ahead, a little to its left.
fn track(preset: &str, keys: &str) -> Vec<(Pose, f64)> {
    let text = format!(
        "time_limit: 50\nlights: [{{at: [0, 0]}}]\nrobots: [{{name: a, start: [-2, 0, -0.4]}}]\n\
         vehicles: [{{robots: [a], preset: {preset}}}]\n{keys}"
    );
    let mut track = Vec::new();
    run(&Scenario::parse(&text, Path::new("test")).unwrap(), |world| {
        track.push((world.pose(0), world.twist(0).linear))
    });
    track
}

/// The distance and the speed where it is nearest to the light.
fn nearest(track: &[(Pose, f64)]) -> (f64, f64) {
    track.iter().map(|(pose, speed)| (pose.position.length(), *speed)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn bearing_of_light(pose: Pose) -> f64 {
    pose.to_local(Vec2::ZERO).to_angle().abs()
}

#[test]
fn fear_turns_from_the_light_and_slows_down_in_the_dark() {
    let track = track("fear", "");
    let (end, speed) = track[track.len() - 1];
    assert!(nearest(&track).0 > 1.5);
    assert!(bearing_of_light(end) > 2.5 && end.position.length() > 3.0);
    assert!(speed < 0.7 * track[15].1);
}

#[test]
fn aggression_speeds_up_and_runs_the_light_over() {
    let track = track("aggression", "");
    assert!(nearest(&track).0 < 0.2);
    assert!(track[15].1 < 0.15 && track.iter().any(|(pose, speed)| pose.position.length() < 0.5 && *speed > 0.2));
}

#[test]
fn love_comes_to_rest_facing_the_light() {
    let track = track("love", "");
    let (end, speed) = track[track.len() - 1];
    assert!((0.3..0.8).contains(&end.position.length()) && bearing_of_light(end) < 0.1 && speed < 0.005);
}

#[test]
fn the_explorer_lingers_near_the_light_and_moves_on() {
    let track = track("explorer", "");
    let (end, speed) = track[track.len() - 1];
    assert!(track[20..].iter().any(|(_, slowest)| *slowest < 0.9 * speed));
    assert!(nearest(&track).0 > 1.0 && end.position.length() > 5.0);
}

#[test]
fn speculatrix_spins_until_it_sees_the_light_and_then_drives_to_it() {
    let track = track("speculatrix", "");
    assert!(track[3].1 < 0.05 && track[3].0.yaw > -0.4);
    assert!(nearest(&track).0 < 0.15);
}

#[test]
fn a_wall_hides_a_light() {
    let track = track("speculatrix", "obstacles: [[[-1, -2], [-0.9, -2], [-0.9, 2], [-1, 2]]]");
    assert!(track.iter().all(|(pose, _)| pose.position.distance(Vec2::new(-2.0, 0.0)) < 0.1));
}

#[test]
fn a_vehicle_that_charges_at_a_robot_never_touches_it() {
    let text = "time_limit: 40\nrobots: [{name: a, start: [-2, 0, 0]}, {name: b, start: [0, 0, 0]}]\n\
                vehicles: [{robots: [a], preset: aggression, sees: red}, {robots: [b], lights: [{colour: red}]}]";
    let mut least: f64 = 2.0;
    run(&Scenario::parse(text, Path::new("test")).unwrap(), |world| least = least.min(world.pose(0).position.length()));
    assert!(least < 0.5);
}

#[test]
fn predators_head_for_prey_and_prey_runs_from_them() {
    let (mut chasing, mut fleeing) = (Vec::new(), Vec::new());
    run(&Scenario::shipped("predator-prey").unwrap(), |world| {
        for (fox, hare) in (0..2).flat_map(|fox| (2..7).map(move |hare| (world.pose(fox), world.pose(hare)))) {
            if let Some(away) = Some(hare.position - fox.position).filter(|away| away.length() < 1.0) {
                chasing.push(fox.heading().dot(away.normalize()));
                fleeing.push(hare.heading().dot(away.normalize()));
            }
        }
    });
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    assert!(
        chasing.len() > 200 && mean(&chasing) > 0.4 && mean(&fleeing) > 0.4,
        "{} {}",
        mean(&chasing),
        mean(&fleeing)
    );
}

#[test]
fn the_shipped_vehicles_run_to_the_time_limit() {
    let mut end = 0.0;
    run(&Scenario::shipped("braitenberg").unwrap(), |world| end = world.time());
    assert_eq!(end, 60.0);
}

/// `SWARM_FLOCKS=20 cargo test --release -p swarm-sim --test behaviours flock -- --nocapture` runs more.
#[test]
fn a_flock_of_thirty_aligns_and_stays_together() {
    for seed in 0..std::env::var("SWARM_FLOCKS").map_or(2, |count| count.parse().unwrap()) {
        let (mut scenario, mut random) = (Scenario::shipped("flock").unwrap(), Pcg64Mcg::seed_from_u64(seed));
        scenario.robots.iter_mut().for_each(|robot| robot.start.yaw = random.random_range(-3.2..3.2));
        scenario.time_limit = 90.0;
        if seed % 2 == 1 {
            (scenario.network, scenario.pose_error) = (Radio { delay: 0.2, jitter: 0.1, loss: 0.2, repeat: 0.0 }, 0.03);
        }
        let (mut aligned_since, mut spread, mut centre, mut alignment) = (0.0, 0.0_f64, Vec2::ZERO, 0.0);
        run(&scenario, |world| {
            let poses = || (0..30).map(|robot| world.pose(robot));
            alignment = poses().map(|pose| pose.heading()).sum::<Vec2>().length() / 30.0;
            centre = poses().map(|pose| pose.position).sum::<Vec2>() / 30.0;
            spread = poses().map(|pose| pose.position.distance(centre)).fold(spread, f64::max);
            aligned_since = if alignment > 0.9 { aligned_since } else { world.time() };
        });
        let travel = centre.length();
        println!(
            "{seed}: above 0.9 from {aligned_since} s, ends at {alignment:.3}, within {spread:.2} m, went {travel:.1} m"
        );
        assert!(aligned_since < 60.0 && spread < 4.0 && travel > 4.0);
    }
}

#[test]
fn mistakes_in_the_file_are_named() {
    let mistakes = [
        ("{robots: [a], preset: hate}", "the presets are aggression,"),
        ("{robots: [c], preset: fear}", "no robot `c`"),
        ("{robots: [a, a], preset: fear}", "two behaviours"),
        ("{robots: [b], preset: fear}", "both a goal and a behaviour"),
        ("{robots: [a]}", "needs `preset`"),
        ("{robots: [a], preset: fear, sees: pink}", "pink"),
        ("{robots: [a], brain: {eyes: [{left: {inhibit: [1, 0, 0]}}]}}", "above zero"),
    ];
    for (entry, cause) in mistakes {
        let robots = "robots: [{name: a, start: [0, 0]}, {name: b, start: [1, 0], goal: [2, 0]}]";
        let error = Scenario::parse(&format!("{robots}\nvehicles: [{entry}]"), Path::new("test")).unwrap_err();
        assert!(error.cause.contains(cause) && error.cause.contains("line 2"), "{entry}: {error}");
    }
}
