//! The command centre and its workers, on top of real agents and the simulated network.

use std::collections::BTreeMap;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_agent::Input;
use swarm_mission::rescue::Role;
use swarm_mission::{Job, Request, State};
use swarm_sim::{Scenario, Simulation};
use swarm_world::{Goal, Vec2};

const THREE: &str = "robots: [{name: a, start: [0, 0]}, {name: b, start: [0, 2]}, {name: c, start: [0, 5]}]";

fn parse(text: &str) -> Result<Scenario, String> {
    let beside_shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config/scenarios/test.yaml");
    Scenario::parse(text, &beside_shipped).map_err(|error| error.cause)
}

fn three(keys: &str) -> Simulation {
    Simulation::new(&parse(&format!("{THREE}\n{keys}")).unwrap(), 1)
}

fn run_until(simulation: &mut Simulation, time: f64) {
    while simulation.world().time() < time {
        simulation.step();
    }
}

fn states(simulation: &Simulation) -> Vec<String> {
    simulation.crew().ledger().unwrap().entries().iter().map(|entry| entry.state.to_string()).collect()
}

/// Runs to the end. Gives the tasks' states, and every position of the first robot.
fn finish(mut simulation: Simulation) -> (Vec<String>, Vec<Vec2>) {
    let mut track = Vec::new();
    while !simulation.is_over() {
        simulation.step();
        track.push(simulation.world().pose(0).position);
    }
    assert!(simulation.summary().contacts.is_empty());
    (states(&simulation), track)
}

/// `SWARM_TASK_RUNS=20 cargo test --release -p swarm-sim --test missions two_hundred -- --nocapture` runs more.
#[test]
fn two_hundred_tasks_each_end_once_through_a_death_and_a_restart() {
    for seed in 0..std::env::var("SWARM_TASK_RUNS").map_or(2, |count| count.parse().unwrap()) {
        let (floor, mut random) = (Scenario::shipped("office").unwrap().floor, Pcg64Mcg::seed_from_u64(seed));
        let places =
            std::iter::repeat_with(|| Vec2::new(random.random_range(0.0..14.0), random.random_range(0.0..9.0)));
        let places: Vec<Vec2> = places.filter(|&place| floor.clearance(place, 1.0) > 0.3).take(200).collect();
        let robots: Vec<String> =
            (0..12).map(|robot| format!("{{name: r{robot}, start: [{}, 4.5]}}", robot + 1)).collect();
        let tasks: Vec<String> = places.iter().map(|place| format!("{{go: [{}, {}]}}", place.x, place.y)).collect();
        let text = format!(
            "map: ../maps/office.map\ncell_size: 0.25\ntime_limit: 3000\nrobots: [{}]\nmission: {{tasks: [{}]}}\n\
             network: {{delay: 0.2, jitter: 0.1, loss: 0.2, repeat: 0.05}}\npose_error: 0.03\n\
             faults: [{{kind: dead, at: 60, robot: r{}}}, {{kind: centre_down, at: 100, duration: 40}}]",
            robots.join(", "),
            tasks.join(", "),
            seed % 12,
        );
        let mut simulation = Simulation::new(&parse(&text).unwrap(), seed);
        let (mut ends, mut visited) = (BTreeMap::new(), [[false; 12]; 200]);
        while !simulation.is_over() {
            simulation.step();
            for (entry, visited) in simulation.crew().ledger().unwrap().entries().iter().zip(&mut visited) {
                if entry.state.is_open() {
                    assert!(!ends.contains_key(&entry.id), "{entry} had ended");
                    for (robot, visited) in visited.iter_mut().enumerate() {
                        *visited |=
                            simulation.world().pose(robot).position.distance(places[entry.id as usize - 1]) <= 0.15;
                    }
                } else {
                    assert_eq!(*ends.entry(entry.id).or_insert_with(|| entry.state.clone()), entry.state);
                }
            }
        }
        println!("{seed}: {}", simulation.summary());
        assert!(simulation.summary().contacts.is_empty());
        assert_eq!(ends.len(), 200);
        for (end, visited) in ends.values().zip(visited) {
            match end {
                State::Done(robot) => assert!(visited[robot[1..].parse::<usize>().unwrap()]),
                other => assert!(matches!(other, State::Failed(reason) if !reason.is_empty())),
            }
        }
    }
}

#[test]
fn assignment_goes_by_the_route_and_not_the_straight_line() {
    let wall = "obstacles: [[[-6, 0.5], [6, 0.5], [6, 0.6], [-6, 0.6]]]";
    assert_eq!(finish(three(&format!("{wall}\nmission: {{tasks: [{{go: [0, 0.9]}}]}}"))).0, ["done by b"]);
}

#[test]
fn a_patrol_visits_its_places_on_each_lap() {
    let (states, track) = finish(three("mission: {tasks: [{patrol: [[2, 0], [0, -1]], laps: 3, robot: a}]}"));
    let is_there: Vec<bool> = track.iter().map(|place| place.distance(Vec2::new(2.0, 0.0)) < 0.15).collect();
    assert_eq!(is_there.windows(2).filter(|pair| pair == &[false, true]).count(), 3);
    assert_eq!(states, ["done by a"]);
}

#[test]
fn a_search_passes_near_all_of_its_polygon_and_skips_what_is_walled_in() {
    let pillar = "obstacles: [[[2.1, -2.9], [2.9, -2.9], [2.9, -2.1], [2.1, -2.1]]]";
    let (states, track) =
        finish(three(&format!("{pillar}\nmission: {{tasks: [{{search: [[1, 0], [1, -4], [5, -4]]}}]}}")));
    let distance = |x, y| track.iter().map(|place| place.distance(Vec2::new(x, y))).fold(f64::MAX, f64::min);
    assert!([(1.2, -0.6), (1.2, -3.8), (4.3, -3.8), (3.1, -2.6)].iter().all(|&(x, y)| distance(x, y) < 0.9));
    assert!(distance(4.5, -0.5) > 1.5);
    assert_eq!(states, ["done by a"]);
}

#[test]
fn an_impossible_task_fails_with_the_reason() {
    let block = "obstacles: [[[2, 0], [4, 0], [4, 2], [2, 2]]]";
    let simulation = three(&format!("{block}\nmission: {{tasks: [{{go: [3, 1]}}, {{go: [3, 1], robot: c}}]}}"));
    let summary = simulation.run();
    assert!(!summary.clean);
    assert_eq!(summary.to_string().matches("goal blocked").count(), 2, "{summary}");
}

#[test]
fn the_task_of_a_dead_or_stalled_robot_goes_to_another() {
    for fault in ["dead", "stall"] {
        let keys = format!("faults: [{{kind: {fault}, at: 6, robot: a}}]\nmission: {{tasks: [{{go: [3, 0]}}]}}");
        assert_eq!(finish(three(&keys)).0, ["done by b"]);
    }
}

#[test]
fn a_task_for_one_robot_outlives_its_restart_but_not_its_death() {
    let with = |fault| finish(three(&format!("faults: [{fault}]\nmission: {{tasks: [{{go: [3, 0], robot: a}}]}}"))).0;
    assert_eq!(with("{kind: agent_down, at: 6, duration: 20, robot: a}"), ["done by a"]);
    assert_eq!(with("{kind: dead, at: 6, robot: a}"), ["failed: a has been out of touch for 120 s"]);
}

#[test]
fn a_cancelled_task_stops_its_robot() {
    let mut simulation = three("mission: {}");
    run_until(&mut simulation, 1.0);
    let request = Request { job: Job::Go(Goal::at(9.0, 0.0)), robot: None, key: None };
    let id = simulation.crew_mut().centre_mut().unwrap().submit(request).unwrap();
    run_until(&mut simulation, 10.0);
    assert!(simulation.world().twist(0).linear > 0.1);
    simulation.crew_mut().centre_mut().unwrap().cancel(id).unwrap();
    run_until(&mut simulation, 12.0);
    assert_eq!(simulation.world().twist(0).linear, 0.0);
    assert_eq!(states(&simulation), ["cancelled"]);
}

#[test]
fn an_operators_own_goal_wins_over_a_task() {
    let mut simulation = three("mission: {tasks: [{go: [4, 0]}]}");
    run_until(&mut simulation, 8.0);
    simulation.tell(0, Input::Goals(vec![Goal::at(0.0, -2.0)]));
    let (states, track) = finish(simulation);
    assert_eq!(states, ["done by b"]);
    assert!(track[track.len() - 1].distance(Vec2::new(0.0, -2.0)) < 0.15);
}

const SIX_TASKS: &str =
    "mission: {tasks: [{go: [2, 0]}, {go: [2, 2]}, {go: [2, 5]}, {go: [4, 1]}, {go: [4, 3]}, {go: [4, 5]}]}";

#[test]
fn without_their_centre_robots_share_out_what_waits_and_report_it_later() {
    let mut simulation = three(&format!("faults: [{{kind: centre_down, at: 5, duration: 55}}]\n{SIX_TASKS}"));
    run_until(&mut simulation, 59.0);
    assert!(states(&simulation).iter().all(|state| !state.starts_with("done")));
    assert!((0..3).all(|robot| simulation.world().pose(robot).position.x > 3.8));
    run_until(&mut simulation, 62.0);
    assert!(states(&simulation).iter().all(|state| state.starts_with("done")));
}

#[test]
fn a_robot_that_cannot_hear_its_centre_takes_no_task_and_holds_none_up() {
    let mut simulation = three(&format!("faults: [{{kind: one_way, at: 13, from: planner, to: a}}]\n{SIX_TASKS}"));
    run_until(&mut simulation, 13.0);
    let held = simulation.crew().worker(0).unwrap().task().cloned();
    while simulation.world().time() < 60.0 {
        simulation.step();
        assert!(simulation.crew().worker(0).unwrap().task().is_none_or(|task| Some(task) == held.as_ref()));
    }
    assert!(finish(simulation).0.iter().all(|state| state.starts_with("done")));
}

#[test]
fn the_shipped_deliveries_are_all_done() {
    let summary = Simulation::new(&Scenario::shipped("deliveries").unwrap(), 1).run();
    assert!(summary.clean && summary.mission.unwrap().tasks.done == 16);
}

#[test]
fn each_rescue_team_does_its_work_with_or_without_a_centre() {
    for has_centre in [true, false] {
        let mut scenario = Scenario::shipped("rescue").unwrap();
        scenario.mission.as_mut().unwrap().has_centre = has_centre;
        let mut simulation = Simulation::new(&scenario, 1);
        let mut untouched = simulation.crew().disaster().unwrap().clone();
        let mut seconds_in_rubble = 0.0;
        while !simulation.is_over() {
            simulation.step();
            let disaster = simulation.crew().disaster().unwrap();
            for (&robot, _) in disaster.roles().iter().filter(|(_, role)| **role != Role::Police) {
                let (town, position) = (disaster.town(), simulation.world().pose(robot).position);
                let is_in = |road| disaster.is_blocked(road) && town.areas[road].bounds.grown(-0.25).contains(position);
                seconds_in_rubble += if town.roads.clone().any(is_in) { 0.1 } else { 0.0 };
            }
        }
        (0..600).for_each(|_| untouched.step([]));
        let fought = simulation.crew().disaster().unwrap();
        assert!(simulation.summary().clean && seconds_in_rubble < 10.0, "{seconds_in_rubble}");
        assert!(fought.outcome().alive >= untouched.outcome().alive + 4);
        assert!(fought.outcome().intact > untouched.outcome().intact + 0.05);
        assert!(
            fought.town().roads.clone().filter(|&road| untouched.is_blocked(road) && !fought.is_blocked(road)).count()
                > 5
        );
    }
}

#[test]
fn mistakes_in_the_file_are_named() {
    let mistakes = [
        ("tasks: [{go: [1, 1], search: [[0, 0], [1, 1]]}]", "line 2: a task takes one of"),
        ("tasks: [{go: [1, 1], robot: d}]", "no robot `d`"),
        ("tasks: [{patrol: [[1, 1]]}]", "2 to 1000 places, not 1"),
        ("tasks: [{search: [[0, 0], [999, 1]]}]", "200 m across"),
        ("centre: false, tasks: [{go: [1, 1]}]", "need a centre"),
        ("rescue: {town: 1, streets: [2, 50]}", "3 to 12 `streets`"),
        ("rescue: {town: 1, police: [a], brigades: [a]}", "a is in two teams"),
        ("rescue: {town: 1, priorities: gone.json}", "gone.json"),
    ];
    for (keys, cause) in mistakes {
        let error = parse(&format!("{THREE}\nmission: {{{keys}}}")).unwrap_err();
        assert!(error.contains(cause), "{keys}: {error}");
    }
}
