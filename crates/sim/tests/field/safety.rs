//! Nothing touches, whatever goes wrong.

use std::sync::Arc;

use swarm_agent::{Input, MOVER_SPEED};
use swarm_protocol::Space;
use swarm_world::{Scan, Twist, Vec2};

use super::*;

/// The two facts that safety rests on: each body is inside its space, and no two spaces meet.
fn assert_spaces_hold(simulation: &mut Simulation) {
    let (world, Some(planner)) = (simulation.world(), simulation.planner()) else { return };
    let robots = &world.scenario().robots;
    let spaces: Vec<(RobotId, Space)> =
        (0..robots.len()).filter_map(|robot| Some((robot, planner.space(robot)?))).collect();
    for (index, (robot, space)) in spaces.iter().enumerate() {
        assert!(
            space.contains(world.pose(*robot).position, -robots[*robot].model.radius),
            "r{robot} left its space at {}",
            world.time()
        );
        assert!(spaces[..index].iter().all(|(_, other)| space.gap(other) > -1e-6), "spaces meet at {}", world.time());
    }
}

#[test]
fn spaces_hold_through_every_kind_of_fault() {
    let faults = [
        "{kind: radio_off, at: 4, duration: 30, robot: r1}",
        "{kind: stall, at: 6, duration: 20, robot: r0}",
        "{kind: agent_down, at: 6, duration: 5, robot: r2}",
        "{kind: planner_down, at: 14, duration: 0.2}",
        "{kind: one_way, at: 5, duration: 20, from: r0, to: planner}",
        "{kind: one_way, at: 5, duration: 20, from: planner, to: r0}",
        "{kind: one_way, at: 0, from: r0, to: r1}",
        "{kind: partition, at: 5, duration: 20, robots: [r0, r2]}",
        "{kind: radio_off, at: 9, duration: 20, robot: r1}, {kind: planner_down, at: 10, duration: 3}",
        "{kind: partition, at: 3, duration: 15, robots: [r0, r1]}, {kind: planner_down, at: 17, duration: 2}, \
         {kind: partition, at: 18, duration: 15, robots: [r2, r3]}",
    ];
    for network in [POOR, "network: {delay: 0.5, jitter: 1.5, loss: 0.6, repeat: 0.3}\npose_error: 0.03\n"] {
        for faults in faults {
            let rest = format!("faults: [{faults}]\ntime_limit: 900\nscanners_see_robots: false\n");
            let scenario = scenario(&[&two_rooms(2.0, 0.5), &swapping(2, 2.0), network, &rest]);
            assert_clean(&run_watching(&scenario, assert_spaces_hold));
        }
    }
}

#[test]
fn without_the_guard_late_or_lost_messages_cause_contacts() {
    let head_on = "model: {radius: 0.2, max_speed: 1, max_turn_rate: 2, max_accel: 1, max_turn_accel: 4}\n\
                   scanners_see_robots: false\nrobots:\n  - {name: a, start: [-4, 0, 0], goal: [4, 0]}\n  \
                   - {name: b, start: [4, 0, 3.1416], goal: [-4, 0]}\n";
    let unheard = "faults: [{kind: one_way, at: 0, from: a, to: b}, {kind: one_way, at: 0, from: b, to: a}]\n";
    for trouble in ["network: {delay: 2}\n", unheard] {
        assert_clean(&run(&scenario(&[head_on, trouble])));
        assert!(
            !run(&scenario(&[head_on, trouble, "guard: false\ntraffic: false\n"])).contacts.is_empty(),
            "{trouble}"
        );
    }
}

#[test]
fn clocks_that_disagree_change_nothing() {
    let mut scenario = scenario(&[&two_rooms(0.1, 0.5), &swapping(2, 2.0), POOR]);
    let agreed = run(&scenario);
    for (robot, offset) in scenario.robots.iter_mut().zip([2.0, -2.0, 3.2e7]) {
        robot.clock_offset = offset;
    }
    let skewed = run(&scenario);
    assert_clean(&skewed);
    assert!((skewed.duration - agreed.duration).abs() < 0.2 * agreed.duration);
}

#[test]
fn a_silent_robot_stops_is_avoided_and_rejoins() {
    let faults = "faults: [{kind: radio_off, at: 5, duration: 30, robot: r0}]\nscanners_see_robots: false\n";
    let summary = run_watching(&scenario(&[&swapping(1, 2.0), faults]), |simulation| {
        if (33.0..35.0).contains(&simulation.world().time()) {
            assert_eq!(simulation.world().twist(0).linear, 0.0);
            assert_eq!([status(simulation, 0), status(simulation, 1)], [Status::AwaitingPlanner, Status::Arrived]);
        }
    });
    assert_clean(&summary);
}

#[test]
fn a_new_planner_grants_nothing_while_a_robot_is_unaccounted_for() {
    let faults = "faults: [{kind: planner_down, at: 3, duration: 3}, {kind: dead, at: 3, robot: r1}, {kind: carried_off, at: 20, robot: r1}]\n";
    let summary = run_watching(&scenario(&[&swapping(1, 2.0), faults]), |simulation| {
        if (8.0..20.0).contains(&simulation.world().time()) {
            assert_eq!(
                (status(simulation, 0), simulation.world().twist(0)),
                (Status::AwaitingRollCall(1), Twist::ZERO)
            );
        }
    });
    assert_clean(&summary);
}

#[test]
fn a_pilot_cannot_drive_into_a_wall_a_box_or_a_robot() {
    let unmapped = format!("unmapped:\n{}", rectangle(-1.5, 0.8, -1.2, 1.6));
    let robots = "model: kobuki\nscanners_see_robots: false\nrobots:\n  - {name: a, start: [-2.5, 1.2]}\n  - {name: b, start: [-2.5, -1.2]}\n  \
                  - {name: c, start: [-2, 0]}\n  - {name: d, start: [2, 0, 3.14]}\n";
    let mut simulation = Simulation::new(&scenario(&[&two_rooms(0.1, 0.6), &unmapped, robots, POOR]), 1);
    for step in 0..900 {
        let angular = if step < 300 { 0.0 } else { (f64::from(step) / 17.0).sin() };
        (0..4).for_each(|robot| simulation.tell(robot, Input::Pilot(Twist { linear: 5.0, angular })));
        simulation.step();
        assert_spaces_hold(&mut simulation);
    }
    let summary = simulation.summary();
    assert!(summary.contacts.is_empty() && summary.robots.iter().all(|robot| robot.distance > 1.0), "{summary:?}");
}

#[test]
fn a_cart_that_turns_beside_a_post_stops_before_its_corner_hits() {
    let cart = "model: {footprint: [[0.45, 0.2], [-0.45, 0.2], [-0.45, -0.2], [0.45, -0.2]], max_speed: 0.3, max_turn_rate: 1.5, \
                max_accel: 0.5, max_turn_accel: 3}\nrobots: [{name: cart, start: [0, 0]}]\n";
    for (key, guard) in [("obstacles", true), ("unmapped", true), ("obstacles", false)] {
        let post = format!("guard: {guard}\n{key}:\n{}", rectangle(0.1, 0.4, 0.16, 0.46));
        let mut simulation = Simulation::new(&scenario(&[cart, &post]), 1);
        for _ in 0..50 {
            simulation.tell(0, Input::Pilot(Twist { linear: 0.0, angular: 1.5 }));
            simulation.step();
        }
        assert_eq!(simulation.world().contacts().is_empty(), guard);
        assert!(simulation.world().pose(0).yaw.abs() > 0.3, "it turns as far as it can");
    }
}

#[test]
fn a_person_in_view_meets_a_robot_that_has_stopped() {
    for speed in [0.2, 0.6, MOVER_SPEED] {
        for bearing in [0.0, 0.6, -1.2, 1.57] {
            for lateness in [-0.5, 0.0, 0.5] {
                // Timed to reach x = 3 about when an undisturbed robot would.
                let (meeting, away) = (Vec2::new(3.0, 0.0), Vec2::from_angle(bearing) * speed * (6.6 + lateness));
                let path = [meeting + away, meeting - away].map(|point| point.to_array());
                let people = format!("people: [{{path: {path:?}, speed: {speed}}}]\nmodel: kobuki\n");
                let summary = run(&scenario(&[&trips([([0.0, 0.0], [6.0, 0.0])]), &people]));
                assert!(summary.clean, "{people}{summary}");
            }
        }
    }
}

#[test]
fn a_centre_that_projects_onto_the_end_of_a_wall_gets_a_finite_command() {
    let robots = trips([([1.0, 0.2], [2.0, -0.5])]);
    assert_clean(&run(&scenario(&["obstacles:\n", &rectangle(-1.0, -1.0, 1.0, 0.0), &robots])));
}

#[test]
fn malformed_inputs_change_nothing() {
    let scenario = scenario(&[&swapping(1, 1.5)]);
    let disturbed = run_watching(&scenario, |simulation| {
        let mut peer = (**simulation.state(1).unwrap()).clone();
        (peer.sequence, peer.twist.linear) = (u64::MAX, f64::NAN);
        let from = simulation.world().pose(0);
        let scans = [
            Scan::default(),
            Scan { ranges: vec![0.1; 200_000], ..Scan::urg_04lx() },
            Scan { angle_min: f32::NAN, ..Scan::urg_04lx() },
        ];
        let nonsense = [
            Input::Peer(Arc::new(peer)),
            Input::Pose { pose: swarm_world::Pose::new(f64::NAN, 0.0, 0.0), error: 0.0 },
            Input::Odometry(Twist { linear: f64::INFINITY, angular: 0.0 }),
            Input::Pilot(Twist { linear: f64::NAN, angular: 0.0 }),
        ];
        for input in nonsense.into_iter().chain(scans.map(|scan| Input::Scan { scan: Arc::new(scan), from })) {
            simulation.tell(0, input);
        }
    });
    assert_eq!(disturbed, run(&scenario));
}
