//! `/swarm/radio`, on which every centre and worker speaks and listens.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rclrs::{IntoPrimitiveOptions, Node, Publisher, Worker, WorkerSubscription};
use swarm_mission::{Report, Sender, Task, TaskId, Transmission};
use swarm_nav_msgs::msg;
use swarm_sim::Machine;

use super::{information, tasks};
use crate::playback::Radio;
use crate::site::Site;
use crate::wire::Wire;
use crate::{host, qos};

const TOPIC: &str = "/swarm/radio";
/// Of a name, and of an exception's reason.
const MOST_LETTERS: usize = 256;

pub struct Transmitter(Publisher<msg::Transmission>);

impl Transmitter {
    pub fn new(node: &Node) -> Result<Self> {
        Ok(Self(node.create_publisher(TOPIC.qos(qos::best_effort(10)))?))
    }

    pub fn send(&self, wire: &Wire, transmission: &Transmission) {
        host::send(&self.0, message(wire, transmission));
    }
}

/// Calls `hear` with each transmission that comes from a centre or from a robot of the fleet.
pub fn listen<State: Send + Sync + 'static>(
    worker: &Worker<State>,
    site: Arc<Site>,
    hear: fn(&mut State, Arc<Transmission>),
) -> Result<WorkerSubscription<msg::Transmission, State>> {
    let (topic, mut has_warned) = (TOPIC.qos(qos::states(site.wire.roster().len())), false);
    Ok(worker.create_subscription(topic, move |state: &mut State, message: msg::Transmission| {
        match transmission(&site.wire, &message) {
            Ok(transmission) => hear(state, Arc::new(transmission)),
            Err(error) if !std::mem::replace(&mut has_warned, true) => tracing::warn!("{TOPIC}: {error}"),
            Err(_) => {}
        }
    })?)
}

/// Puts a transmission through a simulation's network; see [`Radio::receive`].
pub fn receive(
    radio: &mut Radio<Arc<Transmission>>,
    site: &Site,
    now: f64,
    heard: Arc<Transmission>,
) -> Option<Arc<Transmission>> {
    let from = match heard.sender {
        Sender::Centre(_) => Machine::Planner,
        Sender::Robot(robot) => Machine::Robot(robot),
    };
    radio.receive(site.playback.as_ref(), now, (from, !heard.sequence), heard)
}

fn message(wire: &Wire, transmission: &Transmission) -> msg::Transmission {
    let name = |robot: usize| wire.roster()[robot].name.clone();
    let task = |Task { id, robot, job }: &Task| msg::Task {
        issuer: id.issuer.to_string(),
        number: id.number,
        robot: robot.map(name).unwrap_or_default(),
        job: tasks::job_message(job),
    };
    let report = |Report { task, outcome }: &Report| msg::Report {
        issuer: task.issuer.to_string(),
        number: task.number,
        outcome: if outcome.is_ok() { msg::Report::DONE } else { msg::Report::EXCEPTION },
        reason: outcome.clone().err().unwrap_or_default(),
    };
    let (sender, is_centre) = match &transmission.sender {
        Sender::Centre(centre) => (centre.to_string(), true),
        Sender::Robot(robot) => (name(*robot), false),
    };
    msg::Transmission {
        sender,
        is_centre,
        incarnation: transmission.incarnation,
        sequence: transmission.sequence,
        available: transmission.available,
        hears_centre: transmission.hears_centre,
        information: information::message(wire, &transmission.information),
        tasks: transmission.tasks.iter().map(task).collect(),
        reports: transmission.reports.iter().map(report).collect(),
    }
}

fn transmission(wire: &Wire, message: &msg::Transmission) -> Result<Transmission> {
    let name = message.sender.as_str();
    ensure!((1..=MOST_LETTERS).contains(&name.len()), "a sender's name must have 1 to {MOST_LETTERS} bytes");
    let id = |issuer: &str, number| TaskId { issuer: if issuer.is_empty() { name } else { issuer }.into(), number };
    // A centre may command other fleets too.
    let task = |task: &msg::Task| {
        let robot = if task.robot.is_empty() { None } else { Some(wire.id(&task.robot).ok()?) };
        Some(Task { id: id(&task.issuer, task.number), robot, job: tasks::job(&task.job) })
    };
    let report = |report: &msg::Report| Report {
        task: id(&report.issuer, report.number),
        outcome: if report.outcome == msg::Report::DONE {
            Ok(())
        } else {
            Err(report.reason.chars().take(MOST_LETTERS).collect())
        },
    };
    Ok(Transmission {
        sender: if message.is_centre { Sender::Centre(name.into()) } else { Sender::Robot(wire.id(name)?) },
        incarnation: message.incarnation,
        sequence: message.sequence,
        available: message.available,
        hears_centre: message.hears_centre,
        information: information::information(wire, &message.information),
        tasks: message.tasks.iter().filter_map(task).collect(),
        reports: message.reports.iter().map(report).collect(),
    })
}
