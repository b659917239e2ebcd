//! Pages and recordings, read back.

use std::convert::Infallible;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_agent::Input;
use swarm_planner::{Planner, PlannerConfig};
use swarm_protocol::{PERIOD, RobotId, Status};
use swarm_report::recording::{TapedAgent, find_scan, replay};
use swarm_report::{Extras, Recorder, Run, RunFolder, Series, page};
use swarm_roadmap::Roadmap;
use swarm_sim::{Scenario, Score, View, World};
use swarm_world::{Mark, Shape, Twist, Vec2};

fn scenario(text: &str) -> Scenario {
    Scenario::parse(text, Path::new("test.yaml")).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_series_gives_back_its_numbers(numbers in prop::collection::vec(prop_oneof![-40..40_i64, any::<i64>()], 0..50)) {
        prop_assert_eq!(Series::from_iter(numbers.clone()).values().collect::<Vec<_>>(), numbers);
    }
}

#[test]
fn a_page_holds_the_true_poses_and_what_each_robot_did() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = swarm_sim::start(&Scenario::load("office").unwrap(), 1);
    let mut files = RunFolder::create(folder.path(), host.world(), Extras { page: true, recording: false }).unwrap();
    let mut truth = Vec::new();
    let summary = host.play(|view| {
        truth.push(view.world().pose(3).position);
        files.sample(view)
    });
    let run = page::read(&files.finish(&*host, &summary.unwrap()).unwrap().unwrap()).unwrap();

    let (track, positions) = (&run.tracks[3], run.tracks[3].positions.to_vec());
    assert_eq!(positions.len(), truth.len());
    assert!(positions.iter().zip(truth).all(|(shown, truth)| shown.distance(truth) < 1e-3));
    assert!(track.statuses.values().any(|status| run.statuses[status as usize] == "drives"));
    assert!(track.clearances.thousandths().all(|gap| (0.0..=1.0).contains(&gap)));
    assert!(run.scenery.roadmap[0].to_vec().len() > 100);

    // The loops of the map enclose as much floor as its free cells do.
    let grid = host.world().scenario().floor.grid().unwrap();
    let free = grid.cells.iter().filter(|cell| cell.0 == 0).count() as f64 * grid.resolution.powi(2);
    let area = |corners: Vec<Vec2>| {
        (0..corners.len()).map(|at| corners[at].perp_dot(corners[(at + 1) % corners.len()]) / 2.0).sum::<f64>()
    };
    assert!((run.scenery.free.unwrap().iter().map(|border| area(border.to_vec())).sum::<f64>() - free).abs() < 1e-6);
}

#[test]
fn a_contact_is_marked_and_shows_as_negative_clearance() {
    let robots = "ideal: true\ntime_limit: 3\nrobots: [{name: a, start: [0, 0], goal: [9, 0]}]";
    let runaway = scenario(&format!("{robots}\npeople: [{{path: [[2, 0], [-2, 0]], speed: 3, radius: 1}}]"));
    let mut host = swarm_sim::start(&runaway, 1);
    let mut recorder = Recorder::new(host.world());
    let Ok(summary) = host.play(|view| {
        recorder.observe(view);
        Ok::<_, Infallible>(())
    });
    let run = recorder.finish(&*host, &summary);
    assert_eq!((run.marks.len(), run.marks[0].from), (1, summary.contacts[0].time));
    assert!(run.tracks[0].clearances.thousandths().fold(1.0, f64::min) < -0.5);
    assert_eq!(run.tracks[1].name, "person 1");
}

#[test]
fn a_footprint_is_drawn_and_measured_as_it_is() {
    let model = "{footprint: [[1, 0.2], [-1, 0.2], [0, -0.2]], max_speed: 1, max_turn_rate: 1, max_accel: 1, max_turn_accel: 1}";
    let robots = format!("robots: [{{name: a, start: [0, 0], model: {model}}}]");
    let host = swarm_sim::start(&scenario(&format!("{robots}\nobstacles: [[[-5, 1.1], [5, 1.1], [0, 3]]]")), 1);
    let track = &Recorder::new(host.world()).finish(&*host, &host.summary()).tracks[0];
    assert_eq!(track.outline.to_vec()[2], Vec2::new(0.0, -0.2));
    assert_eq!(track.clearances.values().collect::<Vec<_>>(), [900]);

    let pair = format!("model: {model}\nrobots: [{{name: a, start: [0, 0]}}, {{name: b, start: [0, 0.7]}}]");
    let host = swarm_sim::start(&scenario(&pair), 1);
    let run = Recorder::new(host.world()).finish(&*host, &host.summary());
    assert!(run.tracks.iter().all(|track| track.clearances.values().eq([300])));
}

/// A standing robot, a lamp that goes out at 2 s, and `sparks` marks that move all the time.
struct Fireworks {
    world: World,
    sparks: u32,
}

impl View for Fireworks {
    fn world(&self) -> &World {
        &self.world
    }

    fn status(&self, _: RobotId) -> Status {
        Status::Idle
    }

    fn plan(&self, _: RobotId) -> Vec<Vec2> {
        Vec::new()
    }

    fn roadmap(&self) -> Option<Arc<Roadmap>> {
        None
    }

    fn marks(&self) -> Vec<Mark> {
        let time = self.world.time();
        let disc = |x: f64, y: f64| Mark { shape: Shape::Disc { centre: Vec2::new(x, y), radius: 0.1 }, color: [9; 4] };
        (0..self.sparks)
            .map(|spark| disc(spark.into(), time + 1.0))
            .chain((time < 2.0).then(|| disc(0.0, 0.0)))
            .collect()
    }
}

fn watch_fireworks(sparks: u32, steps: u32, step: f64) -> Run {
    let mut view = Fireworks { world: World::new(&scenario("robots: [{name: a, start: [0, 0]}]"), 1), sparks };
    let mut recorder = Recorder::new(&view.world);
    for _ in 0..steps {
        recorder.observe(&view);
        view.world.advance(step);
    }
    recorder.finish(&view, &Score::new(&view.world, 1).summary(&view.world))
}

#[test]
fn a_mark_is_stored_once_and_frames_are_a_period_apart_whatever_the_step() {
    let run = watch_fireworks(0, 100, PERIOD / 2.0);
    assert_eq!(run.times.values().collect::<Vec<_>>(), Vec::from_iter((0..=5000).step_by(100)));
    assert_eq!(run.marks.iter().map(|span| (span.from, span.until)).collect::<Vec<_>>(), [(0.0, Some(2.0))]);
}

#[test]
fn a_long_run_is_thinned_evenly_and_each_frame_keeps_its_marks() {
    let run = watch_fireworks(20, 16_000, PERIOD);
    let times: Vec<_> = run.times.thousandths().collect();
    assert!(run.marks.len() < 61_000 && times.len() > 1000);
    assert!(times.windows(2).all(|pair| (pair[1] - pair[0] - times[1]).abs() < 1e-6));
    assert_eq!(times.last(), Some(&1600.0));
    for &time in times.iter().skip(10).step_by(97) {
        assert_eq!(run.marks.iter().filter(|span| span.covers(time)).count(), 20);
    }
}

/// Drives the first robot of the office for 20 s with a planner, and gives its commands.
fn drive(path: &Path, finish: bool) -> Vec<Twist> {
    let mut scenario = Scenario::load("office").unwrap();
    scenario.robots.truncate(1);
    let (mut world, floor) = (World::new(&scenario, 1), scenario.floor.clone());
    let mut agent = TapedAgent::new(scenario.agent_config(0, u64::MAX), floor.clone(), Some(path)).unwrap();
    let mut planner = Planner::new(PlannerConfig { incarnation: 1, seed: 1, traffic: true }, floor, &scenario.roster());
    agent.handle(1e9, Input::Goals(scenario.robots[0].goals.clone()));
    let step = |_| {
        let (now, pose) = (1e9 + world.time(), world.pose(0));
        agent.handle(now, Input::Odometry(world.twist(0)));
        agent.handle(now, Input::Pose { pose, error: 0.01 });
        agent.handle(now, Input::Scan { scan: world.scan(0).into(), from: pose });
        let output = agent.step(now);
        planner.hear(now, output.state.unwrap().into());
        agent.handle(now, Input::Orders(planner.step(now).remove(0).into()));
        world.command(0, output.command);
        world.advance(PERIOD);
        output.command
    };
    let commands = (0..200).map(step).collect();
    if finish {
        agent.finish();
    }
    // As after a crash, nothing is flushed.
    std::mem::forget(agent);
    commands
}

#[test]
fn an_agent_replays_to_the_same_commands() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/r0.mcap");
    let commands = drive(&path, true);
    assert!(commands.iter().any(|command| command.linear > 0.1 && command.angular != 0.0));
    assert_eq!(replay(&path).unwrap().iter().map(|step| step.replayed).collect::<Vec<_>>(), commands);

    let scenario = Scenario::load("circle").unwrap();
    assert!(TapedAgent::new(scenario.agent_config(0, 1), scenario.floor.clone(), Some(&path)).is_err());
    assert_eq!(replay(&path).unwrap().len(), commands.len(), "a recording is never replaced");
    assert!(find_scan(&path, None, 0.0).unwrap_err().cause.contains("no sensor_msgs/LaserScan"));
}

#[test]
fn a_recording_replays_up_to_wherever_it_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("r0.mcap");
    let commands = drive(&path, false);
    let bytes = fs::read(&path).unwrap();
    assert!(replay(&path).unwrap().len() >= commands.len() - 11, "a crash loses a second at most");
    for tenth in 2..10 {
        fs::write(&path, &bytes[..bytes.len() * tenth / 10]).unwrap();
        let replayed: Vec<_> = replay(&path).unwrap().iter().map(|step| step.replayed).collect();
        assert!(replayed.len() + 20 >= commands.len() * tenth / 10 && commands.starts_with(&replayed));
    }
}
