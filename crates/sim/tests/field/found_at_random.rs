//! Failures that random runs found, each cut down to what mattered.

use super::*;

#[test]
fn a_robot_calls_at_a_place_where_another_stays() {
    let robots = "robots:\n  - {name: stays, start: [0.5, 0], goal: [0, 0]}\n  - {name: calls, start: [-2, 0], goals: [[0, 0], [2, 1]]}\n";
    assert_clean(&run(&scenario(&[robots])));
}

#[test]
fn an_obstacle_inside_a_robots_own_long_claim_is_routed_round() {
    let pillar = format!("unmapped:\n{}", rectangle(0.6, -0.5, 1.4, 0.5));
    let rest = "model: kobuki\nnetwork: {delay: 1.6, loss: 0.3}\n";
    assert_clean(&run(&scenario(&[&trips([([0.0, 0.0], [3.0, 0.0])]), &pillar, rest])));
}

#[test]
fn a_robot_crosses_rooms_too_full_to_clear_at_once() {
    let places = (0..18).map(|robot| {
        [(0.55 + 0.95 * f64::from(robot / 6)) * f64::from(robot % 2 * 2 - 1), 1.15 * f64::from(robot / 2 % 3 - 1)]
    });
    let robots = trips(places.enumerate().map(|(robot, place)| (place, if robot == 16 { [3.0, 0.6] } else { place })));
    let walls = [
        rectangle(-3.5, 1.6, 3.5, 1.7),
        rectangle(-3.5, -1.7, 3.5, -1.6),
        rectangle(-3.6, -1.7, -3.5, 1.7),
        rectangle(3.5, -1.7, 3.6, 1.7),
    ];
    assert_clean(&run(&scenario(&["model: waffle\nobstacles:\n", &walls.concat(), &robots])));
}

#[test]
fn robots_that_cannot_change_order_on_a_ring_give_up_rather_than_circle() {
    let walls = [(-1.3, 1.2, 1.3, 1.3), (-1.3, -1.3, 1.3, -1.2), (-1.3, -1.3, -1.2, 1.3), (1.2, -1.3, 1.3, 1.3)];
    let walls = walls.map(|(left, bottom, right, top)| rectangle(left, bottom, right, top)).concat();
    let post = format!("unmapped:\n{}", rectangle(-0.1, -0.1, 0.1, 0.1));
    let robots = trips([([-0.8, -0.8], [0.3, 0.7]), ([-0.05, 0.6], [-0.8, 0.0]), ([0.15, -0.75], [0.87, 0.0])]);
    let model = "model: {radius: 0.27, max_speed: 0.66, max_turn_rate: 1.2, max_accel: 0.75, max_turn_accel: 6}\n";
    let summary =
        run(&scenario(&["obstacles:\n", &walls, &post, &robots, model, "pose_error: 0.01\ntime_limit: 900\n"]));
    assert!(summary.contacts.is_empty() && summary.duration < 900.0, "{summary}");
}

#[test]
fn a_robot_gets_round_one_that_it_all_but_touches() {
    for degrees in (0..90).step_by(5) {
        let beside = swarm_world::Vec2::from_angle(f64::from(degrees).to_radians()) * 0.5;
        let past = beside * 2.2 + beside.perp() * 0.2;
        let robots = format!(
            "model: waffle\ntime_limit: 30\nrobots:\n  - {{name: a, start: [0, 0], goal: {:?}}}\n  - {{name: b, start: {1:?}, goal: {1:?}}}\n",
            past.to_array(),
            beside.to_array()
        );
        assert_clean(&run(&scenario(&[&robots])));
    }
}

#[test]
fn a_row_of_packed_rooms_is_reversed() {
    let mut walls =
        [(-0.1, -0.1, 7.2, 0.0), (-0.1, 2.3, 7.2, 2.4), (-0.1, 0.0, 0.0, 2.3), (7.1, 0.0, 7.2, 2.3)].to_vec();
    walls.extend([2.3, 4.7].into_iter().flat_map(|x| [(x, 0.0, x + 0.1, 0.8), (x, 1.5, x + 0.1, 2.3)]));
    let walls: String =
        walls.into_iter().map(|(left, bottom, right, top)| rectangle(left, bottom, right, top)).collect();
    let place = |robot: usize| {
        let [x, y] = [[0.6, 0.6], [1.7, 1.7], [0.6, 1.7], [1.7, 0.6]][robot % 4];
        [2.4 * (robot / 4) as f64 + x, y]
    };
    let robots = trips((0..12).map(|robot| (place(robot), place(11 - robot))));
    let model = "model: {radius: 0.24, max_speed: 0.6, max_turn_rate: 2.5, max_accel: 1, max_turn_accel: 6}\n";
    assert_clean(&run(&scenario(&["obstacles:\n", &walls, &robots, model, "pose_error: 0.03\ntime_limit: 900\n"])));
}

/// Five robots fill each room, by the gaps that plans leave, and the planner finds no way.
#[test]
fn a_swap_between_two_full_rooms_ends_in_arrival_or_a_reason() {
    let fence = [(-0.1, -0.1, 6.9, 0.0), (-0.1, 2.4, 6.9, 2.5), (-0.1, 0.0, 0.0, 2.4), (6.8, 0.0, 6.9, 2.4)];
    let walls = fence.into_iter().chain([(2.4, 0.0, 4.4, 0.85), (2.4, 1.55, 4.4, 2.4)]);
    let walls: String = walls.map(|(left, bottom, right, top)| rectangle(left, bottom, right, top)).collect();
    let places = [[0.5, 0.5], [1.9, 1.9], [0.5, 1.9], [1.9, 0.5], [1.2, 1.2]].map(|[x, y]| [[x, y], [6.8 - x, y]]);
    let staying = places[1..].iter().flatten().map(|&place| (place, place));
    let robots = trips([(places[0][0], places[0][1]), (places[0][1], places[0][0])].into_iter().chain(staying));
    let model = "model: {radius: 0.267, max_speed: 0.33, max_turn_rate: 3, max_accel: 1.5, max_turn_accel: 6}\n";
    let summary = run(&scenario(&["obstacles:\n", &walls, &robots, model, "pose_error: 0.03\ntime_limit: 900\n"]));
    assert!(summary.contacts.is_empty() && summary.duration < 900.0, "{summary}");
    assert!(summary.robots.iter().all(|robot| robot.arrived_at.is_some() || robot.status.contains("stays blocked")));
}
