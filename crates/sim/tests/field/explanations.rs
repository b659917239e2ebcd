//! A robot that does not arrive says why.

use std::io::Write;

use swarm_agent::Input;
use swarm_world::Twist;

use super::*;

fn last_word(parts: &[&str]) -> String {
    let summary = run(&scenario(parts));
    assert!(!summary.clean && summary.contacts.is_empty(), "{summary}");
    assert!(summary.duration < 290.0, "it hangs rather than fails: {summary}");
    summary.robots[0].status.clone()
}

#[test]
fn a_door_too_narrow_for_the_pose_error_is_named_with_its_width() {
    let scene = [two_rooms(0.1, 0.31), trips([([-2.0, 1.0], [2.0, 1.0])])].concat();
    assert_clean(&run(&scenario(&[&scene])));
    let status = last_word(&[&scene, "pose_error: 0.03\n"]);
    assert!(
        status.starts_with("no route: the gap at (0.") || status.starts_with("no route: the gap at (-0.1"),
        "{status}"
    );
    assert!(status.ends_with(", 0.0) is 0.31 m"), "{status}");
}

#[test]
fn impossible_goals_fail_by_name() {
    let to = |goal| trips([([-2.0, 0.0], goal)]);
    assert!(last_word(&[&two_rooms(1.0, 0.5), &to([0.0, 1.0])]).starts_with("goal blocked"));
    assert_eq!(last_word(&[&two_rooms(1.0, 0.5), &to([9.0, 0.0])]), "no route: walls close off the goal");
    assert_eq!(last_word(&[&to([9e4, 0.0])]), "goal outside the map");
}

#[test]
fn the_second_robot_with_one_goal_waits_beside_it() {
    let robots = trips([([-3.0, 0.0], [0.0, 0.0]), ([2.0, 0.0], [0.0, 0.0])]);
    let mut gap = 0.0;
    let summary = run_watching(&scenario(&[&robots, "time_limit: 60\n"]), |simulation| {
        gap = simulation.world().pose(0).position.distance(simulation.world().pose(1).position);
    });
    assert_eq!(summary.robots[1].status, "waits beside its goal, which r0 has taken");
    assert!(summary.contacts.is_empty() && summary.arrived == 1 && gap < 1.0, "{summary}");
}

#[test]
fn a_robot_names_the_one_that_it_waits_for() {
    let scenario = scenario(&[&two_rooms(3.0, 0.4), &swapping(1, 2.0)]);
    let mut said = Vec::new();
    run_watching(&scenario, |simulation| {
        said.extend((0..2).map(|robot| status(simulation, robot).describe(&scenario.roster())))
    });
    assert!(said.iter().any(|words| words.starts_with("waits for r") && words.contains(" at (")));
}

#[test]
fn a_person_in_the_way_is_gone_round_waited_for_or_reported() {
    let trip = trips([([-2.0, 0.0], [2.0, 0.0])]);
    assert_clean(&run(&scenario(&[&trip, "people: [{path: [[0, 0]]}]\n"])));

    let door = [two_rooms(0.1, 0.6), trip].concat();
    let mut reported = false;
    let summary =
        run_watching(&scenario(&[&door, "people: [{path: [[0, 0], [1, 0], [1, 1.5]], at: 60}]\n"]), |simulation| {
            reported |= matches!(status(simulation, 0), Status::BlockedByObstacle(_));
        });
    assert_clean(&summary);
    assert!(reported);
    assert!(last_word(&[&door, "people: [{path: [[0, 0]]}]\n"]).starts_with("no route: the way stays blocked at (-0."));
}

#[test]
fn a_stalled_robot_says_so_and_goes_on() {
    let faults = "faults: [{kind: stall, at: 3, duration: 20, robot: r0}]\n";
    let summary = run_watching(&scenario(&[&trips([([0.0, 0.0], [2.0, 0.0])]), faults]), |simulation| {
        if (7.0..22.0).contains(&simulation.world().time()) {
            assert_eq!(status(simulation, 0), Status::Stalled);
        }
    });
    assert_clean(&summary);
}

#[test]
fn a_cancelled_robot_stops_and_stays() {
    let mut simulation = Simulation::new(&scenario(&[&trips([([0.0, 0.0], [4.0, 0.0])]), POOR]), 1);
    (0..50).for_each(|_| simulation.step());
    simulation.tell(0, Input::Goals(Vec::new()));
    (0..6).for_each(|_| simulation.step());
    for _ in 0..100 {
        simulation.step();
        assert_eq!((status(&simulation, 0), simulation.world().twist(0)), (Status::Idle, Twist::ZERO));
    }
}

#[test]
fn no_route_crosses_unknown_grey_and_the_origin_turns_the_walls() {
    let folder = tempfile::tempdir().unwrap();
    // A strip of 4 m by 1 m, with unexplored cells across it at 2 m.
    let mut image = std::fs::File::create(folder.path().join("strip.pgm")).unwrap();
    let row: Vec<u8> = (0..40)
        .map(|column| [(0, 0), (20, 205)].iter().find(|cell| cell.0 == column).map_or(254, |cell| cell.1))
        .collect();
    image.write_all(&[b"P5 40 10 255\n".as_slice(), &row.repeat(10)].concat()).unwrap();
    let map = "image: strip.pgm\nresolution: 0.1\norigin: [0, 0, 1.56]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n";
    std::fs::write(folder.path().join("strip.yaml"), map).unwrap();

    let outcome = |goal| {
        let text = format!("map: strip.yaml\n{}", trips([([-0.5, 0.5], goal)]));
        run(&Scenario::parse(&text, &folder.path().join("test.yaml")).unwrap()).robots[0].status.clone()
    };
    assert_eq!(outcome([-0.5, 1.6]), "arrived");
    assert_eq!(outcome([-0.5, 3.0]), "no route: walls close off the goal");
    assert_eq!(outcome([1.6, 0.5]), "goal outside the map");
}
