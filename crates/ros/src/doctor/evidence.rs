//! What the doctor hears.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use builtin_interfaces::msg::Time;
use diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus};
use nav_msgs::msg::Odometry;
use rclrs::{IntoPrimitiveOptions, Node, QoSProfile};
use rosidl_runtime_rs::Message;
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Header;
use swarm_nav_msgs::msg::{AgentState, StopState};
use swarm_sim::scenario::check_name;
use tf2_msgs::msg::TFMessage;

use crate::diagnostics::Skew;
use crate::host::{Host, Locked};
use crate::tf::Frames;
use crate::watchdog::STOP_TOPIC;
use crate::wire::STATES_TOPIC;
use crate::{convert, qos};

pub const ODOMETRY: &str = "nav_msgs/msg/Odometry";
pub const SCAN: &str = "sensor_msgs/msg/LaserScan";

#[derive(Default)]
pub struct Evidence {
    pub robots: BTreeMap<String, Robot>,
    /// From the shared `/tf` and `/tf_static`.
    pub frames: Frames,
    /// The newest of each name.
    pub reports: BTreeMap<String, DiagnosticStatus>,
    pub subscriptions: Vec<Box<dyn Any + Send>>,
}

#[derive(Default)]
pub struct Robot {
    pub odometry: Sensor,
    pub scan: Sensor,
    pub base_frame: String,
    /// From the `tf` and `tf_static` of its namespace.
    pub frames: Frames,
    pub skew: Skew,
    /// Every agent that has spoken in its name, in order.
    pub incarnations: Vec<u64>,
    /// Whether an earlier one spoke again, which no restart explains.
    pub has_twin: bool,
    is_followed: bool,
}

/// A topic that a robot's agent listens to.
#[derive(Default)]
pub struct Sensor {
    pub topic: Option<String>,
    /// Of the newest message.
    pub frame: Option<String>,
    pub skew: Skew,
}

impl Sensor {
    fn hear(&mut self, header: Header) {
        self.skew.note(ahead(&header.stamp));
        self.frame = Some(header.frame_id);
    }
}

impl Evidence {
    pub fn new(expected: impl Iterator<Item = String>) -> Self {
        Self { robots: expected.map(|name| (name, Robot::default())).collect(), ..Self::default() }
    }

    /// `None` if `name` cannot be a robot's.
    fn robot(&mut self, name: &str) -> Option<&mut Robot> {
        check_name(name).ok().map(|()| self.robots.entry(name.into()).or_default())
    }
}

fn ahead(stamp: &Time) -> f64 {
    convert::seconds(stamp) - rclrs::Clock::system().now().nsec as f64 * 1e-9
}

fn subscribe<T: Message>(
    node: &Node,
    evidence: &Locked<Evidence>,
    (topic, qos): (&str, QoSProfile),
    hear: impl Fn(&mut Evidence, T) + Send + Sync + 'static,
) -> Result<()> {
    let shared = evidence.clone();
    let subscription = node.create_subscription(topic.qos(qos), move |message: T| hear(&mut shared.lock(), message))?;
    evidence.lock().subscriptions.push(Box::new(subscription));
    Ok(())
}

fn follow_tf(
    node: &Node,
    evidence: &Locked<Evidence>,
    prefix: &str,
    hear: impl Fn(&mut Evidence, TFMessage) + Clone + Send + Sync + 'static,
) -> Result<()> {
    subscribe(node, evidence, (&format!("{prefix}/tf"), qos::best_effort(100)), hear.clone())?;
    subscribe(node, evidence, (&format!("{prefix}/tf_static"), qos::latched(100)), hear)
}

/// Subscribes to the topics that the whole fleet shares.
pub fn listen(Host { node, .. }: &Host, evidence: &Locked<Evidence>) -> Result<()> {
    let any = qos::best_effort(100);
    follow_tf(node, evidence, "", |evidence, message| evidence.frames.update(&message))?;
    subscribe(node, evidence, ("/diagnostics", any), |evidence, message: DiagnosticArray| {
        evidence.reports.extend(message.status.into_iter().map(|report| (report.name.clone(), report)));
    })?;
    subscribe(node, evidence, (STOP_TOPIC, any), |evidence, copy: StopState| {
        copy.robots.iter().chain(&copy.fleet).for_each(|name| _ = evidence.robot(name));
    })?;
    subscribe(node, evidence, (STATES_TOPIC, any), |evidence, state: AgentState| {
        let Some(robot) = evidence.robot(&state.name) else { return };
        robot.skew.note(ahead(&state.header.stamp));
        match robot.incarnations.iter().position(|&known| known == state.incarnation) {
            Some(index) => robot.has_twin |= index + 1 < robot.incarnations.len(),
            None => robot.incarnations.push(state.incarnation),
        }
    })
}

/// Finds robots, and subscribes to what their agents do, under whatever names those have been given.
pub fn survey(node: &Node, evidence: &Locked<Evidence>) -> Result<()> {
    let agents = node.get_node_names()?.into_iter().filter(|found| found.name == "agent");
    for namespace in agents.map(|agent| agent.namespace).collect::<BTreeSet<_>>() {
        let name = namespace.trim_start_matches('/').to_owned();
        // The node may have gone in the meantime.
        let inputs = node.get_subscription_names_and_types_by_node("agent", &namespace).unwrap_or_default();
        let topic_of = |kind: &str| {
            inputs.iter().find(|(_, kinds)| kinds.iter().any(|it| it == kind)).map(|(topic, _)| topic.clone())
        };
        let (Some(odometry), Some(scan)) = (topic_of(ODOMETRY), topic_of(SCAN)) else { continue };
        match evidence.lock().robot(&name).filter(|robot| !robot.is_followed) {
            Some(robot) => {
                (robot.is_followed, robot.odometry.topic, robot.scan.topic) =
                    (true, Some(odometry.clone()), Some(scan.clone()))
            }
            None => continue,
        }

        let [for_odometry, for_scan, for_tf] = [(); 3].map(|()| name.clone());
        subscribe(node, evidence, (&odometry, qos::best_effort(1)), move |evidence, message: Odometry| {
            let Some(robot) = evidence.robot(&for_odometry) else { return };
            robot.odometry.hear(message.header);
            robot.base_frame = message.child_frame_id;
        })?;
        subscribe(node, evidence, (&scan, qos::best_effort(1)), move |evidence, message: LaserScan| {
            evidence.robot(&for_scan).into_iter().for_each(|robot| robot.scan.hear(message.header.clone()));
        })?;
        follow_tf(node, evidence, &namespace, move |evidence, message| {
            evidence.robot(&for_tf).into_iter().for_each(|robot| robot.frames.update(&message));
        })?;
    }
    Ok(())
}
