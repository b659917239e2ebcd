//! The rules of the protocol, one transmission at a time. The simulator's tests run whole missions.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use swarm_mission::rescue::{Disaster, Policy, Rescue, Role, Town, Victim};
use swarm_mission::{
    Body, Centre, DEFAULT_CENTRE, Information, Job, Ledger, Request, Sender, Setting, Task, TaskId, Transmission,
    Worker,
};
use swarm_protocol::{Member, Status};
use swarm_world::{Floor, Goal, RobotModel, Vec2};

const IDLE: Body = Body { position: Vec2::ZERO, goal: None, has_arrived: false, status: Status::Idle, incarnation: 1 };

fn setting() -> Arc<Setting> {
    let model = RobotModel {
        radius: 0.1,
        footprint: None,
        max_speed: 0.2,
        max_turn_rate: 2.0,
        max_accel: 0.5,
        max_turn_accel: 3.0,
    };
    let roles = Arc::new(BTreeMap::from([(0, Role::Ambulance), (1, Role::Police), (2, Role::Brigade)]));
    Arc::new(Setting {
        roster: ["a", "b", "c"].map(|name| Member { name: name.into(), model: model.clone() }).into(),
        floor: Arc::new(Floor::open()),
        pose_error: 0.0,
        own_centres: BTreeMap::new(),
        rescue: Some(Rescue { town: Arc::new(Town::generate(1, [4, 4])), roles }),
    })
}

fn centre(name: &str) -> Sender {
    Sender::Centre(name.into())
}

fn silence(sender: Sender, sequence: u64) -> Transmission {
    let (information, tasks, reports) = Default::default();
    Transmission { sender, incarnation: 1, sequence, available: true, hears_centre: true, information, tasks, reports }
}

fn order(sender: Sender, sequence: u64, robot: usize, job: Job) -> Arc<Transmission> {
    let task = Task { id: TaskId { issuer: format!("{sender:?}").into(), number: 1 }, robot: Some(robot), job };
    Arc::new(Transmission { tasks: vec![task], ..silence(sender, sequence) })
}

fn go(x: f64) -> Job {
    Job::Go(Goal::at(x, 0.0))
}

fn job_after(worker: &mut Worker, heard: Arc<Transmission>) -> Option<Job> {
    worker.hear(0.0, &heard);
    worker.step(0.0, &IDLE);
    worker.task().map(|task| task.job.clone())
}

#[test]
fn its_own_centre_outranks_another_and_any_centre_a_peer() {
    let mut worker = Worker::new(0.0, 0, setting(), 1);
    let mut after = |heard| job_after(&mut worker, heard);
    assert_eq!(after(order(Sender::Robot(1), 1, 0, go(1.0))), Some(go(1.0)));
    assert_eq!(after(order(centre("another"), 1, 0, go(2.0))), Some(go(2.0)));
    assert_eq!(after(order(centre(DEFAULT_CENTRE), 1, 0, go(3.0))), Some(go(3.0)));
    assert_eq!(after(order(centre("another"), 2, 0, go(2.0))), Some(go(3.0)));
    assert_eq!(after(silence(centre(DEFAULT_CENTRE), 2).into()), Some(go(2.0)));
    assert_eq!(after(silence(centre("another"), 3).into()), Some(go(1.0)));
}

#[test]
fn a_late_copy_does_not_bring_back_a_withdrawn_order() {
    let mut worker = Worker::new(0.0, 0, setting(), 1);
    assert_eq!(job_after(&mut worker, silence(centre("x"), 2).into()), None);
    assert_eq!(job_after(&mut worker, order(centre("x"), 1, 0, go(1.0))), None);
}

#[test]
fn a_repeated_order_is_done_once_and_reported_each_time() {
    let (mut worker, mut body, mut drives) = (Worker::new(0.0, 0, setting(), 1), IDLE, 0);
    for second in 0..100 {
        worker.hear(second as f64, &order(centre("x"), second, 0, go(1.0)));
        let output = worker.step(second as f64, &body);
        if let Some(goals) = output.goals {
            drives += goals.len();
            body = Body {
                goal: goals.first().map(|goal| goal.position),
                has_arrived: true,
                status: Status::Arrived,
                ..body
            };
        }
        assert!(second == 0 || output.transmission.unwrap().reports[0].outcome.is_ok());
    }
    assert_eq!(drives, 1);
}

#[test]
fn a_senseless_order_gets_an_exception_with_the_reason() {
    let jobs = [
        (go(f64::NAN), "coordinate"),
        (Job::RescueArea(vec![9999]), "no area 9999"),
        (Job::ClearRoute(0, 1), "another team"),
    ];
    for (job, reason) in jobs {
        let mut worker = Worker::new(0.0, 0, setting(), 1);
        worker.hear(0.0, &order(centre("x"), 1, 0, job));
        let output = worker.step(0.0, &IDLE);
        assert!(output.goals.is_none());
        assert!(output.transmission.unwrap().reports[0].outcome.as_ref().unwrap_err().contains(reason));
    }
}

#[test]
fn the_centre_sends_back_the_latest_of_what_robots_saw() {
    let area = setting().rescue.as_ref().unwrap().town.buildings.start;
    let look = |seen, hp| Information::Victim { area, seen, victim: Victim { hp, ..Victim::default() } };
    let mut centre = Centre::new(0.0, "x", setting(), Ledger::new(0), Policy::Nearest, 1);
    for (robot, information) in [(0, look(9, 500.0)), (1, look(4, 900.0))] {
        centre
            .hear(3.0, &Arc::new(Transmission { information: vec![information], ..silence(Sender::Robot(robot), 1) }));
    }
    assert_eq!(centre.step(4.0).unwrap().information, [look(9, 500.0)]);
}

#[test]
fn victims_and_rubble_are_seen_only_from_close_by() {
    let rescue = setting().rescue.clone().unwrap();
    let (town, sight) = (rescue.town.clone(), Disaster::new(rescue, 1).look(0, Vec2::ZERO));
    let close = sight.information.iter().filter_map(|information| match *information {
        Information::Victim { area, .. } | Information::Blockage { road: area, .. } => Some(area),
        _ => None,
    });
    assert!(close.clone().count() >= 4 && close.into_iter().all(|area| town.areas[area].position.length() < 1.8));
}

#[test]
fn a_key_makes_a_repeated_request_harmless() {
    let (mut ledger, request) = (Ledger::new(0), |x| Request { job: go(x), robot: None, key: Some("k".into()) });
    assert_eq!([ledger.add(request(1.0)), ledger.add(request(1.0))], [Ok(1), Ok(1)]);
    assert!(ledger.add(request(2.0)).unwrap_err().contains("belongs to task 1"));
    assert!(ledger.cancel(2).unwrap_err().contains("no task 2"));
}

fn any_job() -> impl Strategy<Value = Job> {
    let (areas, number) = (|| prop::collection::vec(0..90_usize, 0..4), || prop_oneof![-9.0..9.0, any::<f64>()]);
    let points = || prop::collection::vec((number(), number()).prop_map(Vec2::from), 0..5);
    prop_oneof![
        (points(), any::<u32>()).prop_map(|(points, laps)| Job::Patrol {
            places: points.iter().map(|point| Goal::at(point.x, point.y)).collect(),
            laps
        }),
        points().prop_map(Job::Search),
        (0..90_usize, 0..90_usize).prop_map(|(from, to)| Job::ClearRoute(from, to)),
        areas().prop_map(Job::RescueArea),
        areas().prop_map(Job::ExtinguishArea),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_order_is_taken_up_or_answered(job in any_job(), robot in 0..3_usize, road in 0..90_usize, cost: f64) {
        let mut worker = Worker::new(0.0, robot, setting(), 1);
        let information = vec![Information::Blockage { road, seen: u32::MAX, repair_cost: cost }];
        worker.hear(0.0, &Arc::new(Transmission { information, ..(*order(centre("x"), 1, robot, job)).clone() }));
        let output = worker.step(0.0, &IDLE);
        prop_assert!(output.goals.iter().flatten().all(|goal| goal.position.is_finite()));
        prop_assert_eq!(output.transmission.map(|sent| sent.tasks.len() + sent.reports.len()), Some(1));
    }
}
