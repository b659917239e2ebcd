//! Robots that are no discs.

use swarm_protocol::Failure;
use swarm_sim::scenario::Radio;
use swarm_world::Segment;

use super::*;

/// A closed corridor along x.
fn corridor(width: f64) -> String {
    let half = width / 2.0;
    let sides = [rectangle(-4.6, half, 4.6, half + 0.1), rectangle(-4.6, -half - 0.1, 4.6, -half)];
    format!("obstacles:\n{}{}{}", sides.concat(), rectangle(-4.6, -half, -4.5, half), rectangle(4.5, -half, 4.6, half))
}

#[test]
fn the_shipped_scenes_finish_on_both_networks() {
    for name in ["cart-door", "l-corner", "carts-pass", "carts-and-burgers"] {
        let perfect = Scenario::shipped(name).unwrap();
        let poor = Scenario {
            network: Radio { delay: 0.2, jitter: 0.1, loss: 0.2, repeat: 0.0 },
            pose_error: 0.03,
            ..perfect.clone()
        };
        for seed in 1..=3 {
            assert_clean(&Simulation::new(&perfect, seed).run());
            assert_clean(&Simulation::new(&poor, seed).run());
        }
    }
}

#[test]
fn the_circle_around_the_cart_gets_no_route_through_its_door() {
    let mut scenario = Scenario::shipped("cart-door").unwrap();
    scenario.robots[0].model.footprint = None;
    assert!(run(&scenario).robots[0].status.contains("the gap at (0.0, 0.0) is 0.60 m"));
}

#[test]
fn carts_pass_nearer_than_their_circles_would_let_them() {
    let (scenario, mut nearest) = (Scenario::shipped("carts-pass").unwrap(), f64::INFINITY);
    assert_clean(&run_watching(&scenario, |simulation| {
        nearest = nearest.min(simulation.world().pose(0).position.distance(simulation.world().pose(1).position));
    }));
    assert!(nearest < 1.6 * scenario.robots[0].model.radius, "{nearest}");
}

#[test]
fn a_cart_never_reverses_and_says_so_where_it_would_have_to() {
    let robots = "model: cart\nrobots: [{name: cart, start: [0, 0, 0], goals: [[2, 0], [-2, 0]]}]\n";
    let mut last = Status::Idle;
    let summary = run_watching(&scenario(&[&corridor(0.7), robots]), |simulation| {
        assert!(simulation.world().twist(0).linear >= 0.0);
        last = status(simulation, 0);
    });
    assert!(matches!(last, Status::Failed(Failure::NoRoomToTurn(_))), "{summary}");
    assert!(summary.contacts.is_empty() && summary.robots[0].goals_reached == 1);
}

#[test]
fn an_idle_cart_pulls_over_for_a_burger_and_for_a_cart() {
    for (model, width) in [("burger", 1.1), ("cart", 1.3)] {
        let robots = format!(
            "robots:\n  - {{name: idle, start: [0, 0, 0], model: cart}}\n  - {{name: b, start: [-3.5, 0], goal: [3.8, 0], model: {model}}}\n"
        );
        assert_clean(&run(&scenario(&[&corridor(width), &robots, POOR])));
    }
}

#[test]
fn carts_park_side_by_side() {
    let cart = |index: i32| {
        format!("  - {{name: r{index}, start: [-3, {}], goal: [0, {}, 0]}}\n", 2 * index - 1, 0.6 * f64::from(index))
    };
    assert_clean(&run(&scenario(&["model: cart\nrobots:\n", &(0..3).map(cart).collect::<String>()])));
}

#[test]
fn carts_cross_open_floor_without_taking_turns_by_every_method() {
    for method in ["orca", "hrvo", "rvo", "vo"] {
        let keys = format!("model: cart\navoidance: {method}\nformations: [{{circle: {{count: 4, radius: 4}}}}]\n");
        let summary = run_watching(&scenario(&[&keys]), |simulation| {
            let is_waiting = |robot| matches!(status(simulation, robot), Status::AwaitingTurn(..));
            assert!(method != "orca" || !(0..4).any(is_waiting));
        });
        assert_clean(&summary);
    }
}

#[test]
fn a_cart_goes_round_what_only_its_corner_would_hit() {
    let post = format!("unmapped:\n{}", rectangle(0.0, -0.16, 0.1, -0.06));
    let scenario = scenario(&[&corridor(1.6), &post, "model: cart\n", &trips([([-3.5, 0.0], [3.5, 0.0])])]);
    let post = Segment::new(scenario.unmapped[0][0], scenario.unmapped[0][2]);
    assert_clean(&run_watching(&scenario, |simulation| {
        assert!(scenario.robots[0].model.gap(simulation.world().pose(0), &post) > 0.02);
    }));
}

#[test]
fn a_burger_gets_past_a_dead_cart_within_its_circle() {
    let robots = "robots:\n  - {name: cart, start: [0, -0.3, 0], model: cart}\n  - {name: b, start: [-3.5, 0], goal: [3.5, 0]}\n";
    assert_clean(&run(&scenario(&[&corridor(1.1), robots, "faults: [{kind: dead, at: 1, robot: cart}]\n"])));
}

#[test]
fn carts_go_on_after_a_restart_of_the_planner_at_any_moment() {
    for at in [4, 8, 10, 12, 16] {
        let fault = format!("faults: [{{kind: planner_down, at: {at}, duration: 3}}]\n");
        let robots = "model: cart\nrobots:\n  - {name: a, start: [-3.5, 0], goal: [3.5, 0]}\n  - {name: b, start: [3.5, 0, 3.14], goal: [-3.5, 0]}\n";
        assert_clean(&run(&scenario(&[&corridor(1.3), robots, &fault, POOR])));
    }
}

#[test]
fn a_cart_does_not_swing_its_tail_into_a_box_that_it_has_passed() {
    let passed = format!("unmapped:\n{}", rectangle(1.65, -0.4, 1.8, -0.27));
    let robots = "model: cart\nrobots: [{name: cart, start: [-2, 0, 0], goals: [[2, 0, 0], [2, 1.3]]}]\n";
    for seed in 1..=3 {
        assert_clean(&Simulation::new(&scenario(&[&corridor(4.0), &passed, robots]), seed).run());
    }
}

#[test]
fn carts_leave_and_enter_a_row_with_ten_centimetres_between_them() {
    let cart =
        |index: i32| format!("  - {{name: r{index}, start: [0, {0}, 0], goal: [4, {0}, 0]}}\n", 0.5 * f64::from(index));
    assert_clean(&run(&scenario(&["model: cart\nrobots:\n", &(0..4).map(cart).collect::<String>()])));
}

#[test]
fn a_cart_leaves_a_wall_that_it_stands_along() {
    assert_clean(&run(&scenario(&[&corridor(4.0), "model: cart\n", &trips([([-3.0, 1.78], [0.0, 0.0])])])));
}

#[test]
fn a_cart_lines_up_with_a_gap_that_is_not_on_the_map() {
    let wall = format!("unmapped:\n{}{}", rectangle(-0.05, -2.0, 0.05, -0.35), rectangle(-0.05, 0.35, 0.05, 2.0));
    assert_clean(&run(&scenario(&[&corridor(4.0), &wall, "model: cart\n", &trips([([-2.0, -1.0], [2.0, -1.0])])])));
}

#[test]
fn no_cart_is_sent_into_a_dead_end_to_make_way() {
    let corners = [(0.4, 0.4, 4.0, 4.0), (-4.0, 0.4, -0.4, 4.0), (-4.0, -4.0, -0.4, -0.4), (0.4, -4.0, 4.0, -0.4)];
    let ends = [(-0.4, 4.0, 0.4, 4.1), (-0.4, -4.1, 0.4, -4.0), (-4.1, -0.4, -4.0, 0.4), (4.0, -0.4, 4.1, 0.4)];
    let walls: String =
        corners.into_iter().chain(ends).map(|(left, bottom, right, top)| rectangle(left, bottom, right, top)).collect();
    let robots =
        "robots:\n  - {name: a, start: [-3, 0, 0], goal: [3, 0]}\n  - {name: b, start: [3, 0, 3.14], goal: [-3, 0]}\n";
    let summary =
        run_watching(&scenario(&["model: cart\ntime_limit: 10\nobstacles:\n", &walls, robots]), |simulation| {
            assert!((0..2).all(|robot| simulation.world().pose(robot).position.y.abs() < 0.4));
        });
    assert!(summary.robots.iter().all(|robot| robot.status.starts_with("hemmed in")), "{summary}");
}
