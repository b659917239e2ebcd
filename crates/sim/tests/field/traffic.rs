//! The fleet always finishes.

use swarm_agent::Input;
use swarm_world::{Goal, Vec2};

use super::*;

#[test]
fn shipped_trips_finish_on_a_poor_network() {
    for name in ["circle", "door", "office"] {
        let mut shipped = Scenario::load(name).unwrap();
        assert_clean(&run(&shipped));
        let poor = scenario(&[POOR, &swapping(1, 1.0)]);
        (shipped.network, shipped.pose_error) = (poor.network, poor.pose_error);
        assert_clean(&run(&shipped));
    }
}

#[test]
fn open_floor_needs_no_turn_taking() {
    let summary = run_watching(&Scenario::load("circle").unwrap(), |simulation| {
        for robot in 0..12 {
            assert!(!matches!(status(simulation, robot), Status::AwaitingTurn(..) | Status::MakingWay));
            let plan = simulation.planner().unwrap().plan(robot);
            let straight = plan[0].distance(plan[plan.len() - 1]);
            assert!(swarm_roadmap::path_length(&plan) < straight + 1e-6, "the planner sent r{robot} round");
        }
    });
    assert_clean(&summary);
}

#[test]
fn eight_robots_funnel_into_a_door() {
    let places = (0..8).map(|robot| (1.2 + 0.8 * f64::from(robot / 4), 0.7 * f64::from(robot % 4) - 1.05));
    let robots = trips(places.map(|(x, y)| ([-x, y], [x, -y])));
    assert_clean(&run(&scenario(&[&two_rooms(0.1, 0.7), "model: turtlebot4\n", POOR, &robots])));
}

#[test]
fn a_stand_off_in_a_lane_ends_without_reversing() {
    let robots = "robots:\n  - {name: a, start: [-0.3, 0, 0], goal: [4, 0]}\n  - {name: b, start: [0.3, 0, 3.14], goal: [-4, 0]}\n";
    let summary = run_watching(&scenario(&[&two_rooms(4.0, 0.5), "model: turtlebot4\n", robots]), |simulation| {
        assert!((0..2).all(|robot| simulation.world().twist(robot).linear >= 0.0));
    });
    assert_clean(&summary);
}

#[test]
fn robots_reverse_their_order_inside_a_lane() {
    let robots = trips([([-1.2, 0.0], [1.2, 0.0]), ([0.0, 0.0], [0.1, 0.0]), ([1.2, 0.0], [-1.2, 0.0])]);
    assert_clean(&run(&scenario(&[&two_rooms(4.0, 0.4), &robots])));
}

#[test]
fn robots_reverse_their_order_in_a_dead_end() {
    let robots = trips([([-0.5, 0.0], [1.5, 0.0]), ([0.5, 0.0], [0.6, 0.0]), ([1.5, 0.0], [-0.5, 0.0])]);
    assert_clean(&run(&scenario(&[&two_rooms(4.0, 0.4), &rectangle(1.9, -1.0, 2.0, 1.0), &robots])));
}

#[test]
fn two_robots_pass_at_a_junction_of_lanes() {
    let walls = [rectangle(-3.0, -1.0, 3.0, -0.2), rectangle(-3.0, 0.2, 1.0, 1.5), rectangle(1.4, 0.2, 3.0, 1.5)];
    let ends = [rectangle(-3.1, -1.0, -3.0, 1.5), rectangle(3.0, -1.0, 3.1, 1.5), rectangle(-3.0, 1.5, 3.0, 1.6)];
    let robots = trips([([-2.0, 0.0], [-1.0, 0.0]), ([-1.0, 0.0], [-2.5, 0.0])]);
    assert_clean(&run(&scenario(&["obstacles:\n", &walls.concat(), &ends.concat(), &robots])));
}

#[test]
fn an_arrived_robot_steps_out_of_a_door_and_returns() {
    let robots = "robots:\n  - {name: a, start: [-0.5, 0], goal: [0, 0]}\n  - {name: b, start: [-1, 1.5], goals: [[-2.5, 0], [2, 0]]}\n";
    let mut made_way = false;
    let summary = run_watching(&scenario(&[&two_rooms(0.1, 0.45), robots]), |simulation| {
        made_way |= status(simulation, 0) == Status::MakingWay;
    });
    assert_clean(&summary);
    assert!(made_way);
}

#[test]
fn robots_that_are_parked_all_but_touching_get_away() {
    for gap in [0.003, 0.01] {
        for turn in 0..6 {
            let along = Vec2::from_angle(0.5 * f64::from(turn));
            let start = |index: i32| (along * (0.25 + gap) * f64::from(index)).to_array();
            let goal = |index: i32| (2.5 * Vec2::from_angle(2.5 * f64::from(index))).to_array();
            assert_clean(&run(&scenario(&[&trips((0..5).map(|index| (start(index), goal(index))))])));
        }
    }
}

#[test]
fn a_robot_whose_goal_is_in_a_busy_door_arrives_though_it_gets_no_rest() {
    let patrol = |index: usize| {
        let (x, y) = (if index.is_multiple_of(2) { 1.0 } else { -1.0 }, 0.5 * index as f64 - 1.5);
        format!("  - {{name: p{index}, start: [{x}, {y}], goals: {:?}}}\n", [[-x, y], [x, y]].repeat(30))
    };
    let robots =
        format!("robots:\n  - {{name: a, start: [-2, 0], goal: [0, 0]}}\n{}", (0..7).map(patrol).collect::<String>());
    let (mut visits, mut was_there, mut has_arrived) = (0, false, false);
    run_watching(&scenario(&["time_limit: 400\n", &two_rooms(0.1, 0.45), &robots]), |simulation| {
        let state = simulation.state(0).unwrap();
        let is_there = state.pose.position.length() < 0.1;
        visits += usize::from(is_there && !was_there && !has_arrived);
        (was_there, has_arrived) = (is_there, has_arrived || state.has_arrived());
    });
    assert!(has_arrived && visits <= 2, "{visits} visits");
}

#[test]
fn two_robots_swap_two_spots_500_times() {
    let goals = |first: f64| (0..500).map(|swap| [if swap % 2 == 0 { first } else { -first }, 0.0]).collect::<Vec<_>>();
    let robot = |name: &str, x: f64| format!("  - {{name: {name}, start: [{x}, 0], goals: {:?}}}\n", goals(-x));
    let scenario = scenario(&["time_limit: 9000\nrobots:\n", &robot("a", -0.6), &robot("b", 0.6)]);
    let summary = run_watching(&scenario, |simulation| {
        assert!((0..2).all(|robot| simulation.planner().unwrap().plan(robot).len() < 40), "a plan keeps growing");
    });
    assert_clean(&summary);
    assert!(summary.robots.iter().all(|robot| robot.goals_reached == 500));
}

#[test]
fn a_robot_gets_through_a_door_that_others_use_without_end() {
    let shuttle = |name: &str, x: f64, y: f64| {
        format!("  - {{name: {name}, start: [{x}, {y}], goals: {:?}}}\n", [[-x, y], [x, y]].repeat(50))
    };
    let others = [shuttle("a", -1.0, 0.6), shuttle("b", 1.0, -0.6), shuttle("c", -1.0, 0.0), shuttle("d", 1.0, 1.2)];
    let scenario = scenario(&[
        &two_rooms(0.1, 0.45),
        "time_limit: 130\nrobots:\n  - {name: late, start: [-2.5, -1.5]}\n",
        &others.concat(),
    ]);
    let mut simulation = Simulation::new(&scenario, 1);
    (0..400).for_each(|_| simulation.step());
    simulation.tell(0, Input::Goals(vec![Goal::at(2.5, -1.5)]));
    (0..800).for_each(|_| simulation.step());
    assert_eq!(status(&simulation, 0), Status::Arrived);
}

#[test]
fn a_dead_robot_in_one_door_is_routed_round_even_by_a_new_planner() {
    let wall = [(-2.0, -0.25), (0.25, 1.2), (1.7, 2.0)].map(|(bottom, top)| rectangle(-0.05, bottom, 0.05, top));
    let robots = "robots:\n  - {name: a, start: [-2.5, 0], goal: [2, 0]}\n  - {name: b, start: [0, 0]}\n";
    let faults = "faults: [{kind: dead, at: 0, robot: b}, {kind: planner_down, at: 4, duration: 5}]\n";
    assert_clean(&run(&scenario(&[&two_rooms(0.1, 4.0), &wall.concat(), robots, faults, POOR])));
}

#[test]
fn retiring_a_robot_frees_the_only_door() {
    let robots = "robots:\n  - {name: a, start: [-2, 0], goal: [2, 0]}\n  - {name: b, start: [0, 0]}\n";
    let faults = "faults: [{kind: dead, at: 0, robot: b}, {kind: carried_off, at: 40, robot: b}]\n";
    let summary = run_watching(&scenario(&[&two_rooms(0.1, 0.45), robots, faults]), |simulation| {
        if (30.0..40.0).contains(&simulation.world().time()) {
            assert_eq!(status(simulation, 0), Status::BlockedByRobot(1));
        }
    });
    assert_clean(&summary);
}

#[test]
fn a_goal_with_a_heading_is_met() {
    let robots = "robots:\n  - {name: a, start: [0, 0], goals: [[1, 0, -2], [1, 1, 3.1]]}\n";
    assert_clean(&run(&scenario(&[robots, POOR])));
}

#[test]
fn without_traffic_order_a_lane_jams() {
    let lane = [two_rooms(3.0, 0.4), swapping(2, 2.5), "time_limit: 150\n".into()].concat();
    assert_clean(&run(&scenario(&[&lane])));
    assert!(run(&scenario(&[&lane, "traffic: false\n"])).makespan.is_none());
}

#[test]
fn a_stall_in_a_large_fleet_tears_up_only_the_plans_near_it() {
    let place = |index: i32, ahead: i32| {
        [1.5 * f64::from((index % 13 + ahead) % 13), 1.5 * f64::from((index / 13 + ahead) % 13)]
    };
    let post = |index: i32| place(index, 0).map(|along| along + 0.7);
    let posts: String = (0..169).map(post).map(|[x, y]| rectangle(x, y, x + 0.1, y + 0.1)).collect();
    let robots = trips((0..169).map(|robot| (place(robot, 0), place(robot, 3))));
    let stall = "faults: [{kind: stall, at: 6, robot: r84, duration: 10}]\n";
    let (mut revisions, mut most_changed) = (vec![0; 169], 0);
    assert_clean(&run_watching(&scenario(&["obstacles:\n", &posts, &robots, stall]), |simulation| {
        let latest: Vec<u64> = (0..169).map(|robot| simulation.planner().unwrap().plan_revision(robot)).collect();
        if simulation.world().time() > 6.0 {
            most_changed = most_changed.max(latest.iter().zip(&revisions).filter(|(new, old)| new != old).count());
        }
        revisions = latest;
    }));
    assert!((1..100).contains(&most_changed), "{most_changed}");
}
