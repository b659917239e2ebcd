use anyhow::{Result, ensure};
use diagnostic_msgs::msg::DiagnosticStatus;
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use std_msgs::msg::Bool;
use swarm_watchdog::{BaseLimits, Relay};
use swarm_world::Twist;

use crate::diagnostics::{self, Level};
use crate::parameters::Parameters;
use crate::wheels::Wheels;
use crate::{host, qos};

/// A fault in the graph is named once so many reports in a row have seen it, since discovery takes a moment.
const PATIENT_REPORTS: u32 = 3;

/// The way to one robot's base.
pub struct Base {
    pub robot: String,
    node: Node,
    relay: Relay,
    wheels: Wheels,
    stopped: Publisher<Bool>,
    announced: Option<bool>,
    reports: u32,
    faulty_reports: u32,
    logged: Option<String>,
}

impl Base {
    /// The default limits are a Burger's, the slowest of the TurtleBots.
    pub fn new(node: &Node) -> Result<Self> {
        let max_speed = node.positive("max_speed", 0.22, "The fastest command, m/s")?;
        let limits = BaseLimits {
            max_speed,
            max_reverse_speed: node.parameter("max_reverse_speed", max_speed, "The fastest command backwards, m/s")?,
            max_turn_rate: node.positive("max_turn_rate", 2.84, "The fastest turn, rad/s")?,
            command_step: node.parameter(
                "command_step",
                0.0,
                "Round to multiples of this, for a base that truncates",
            )?,
        };
        ensure!(limits.max_reverse_speed >= 0.0, "parameter max_reverse_speed must not be negative");
        ensure!(limits.command_step >= 0.0, "parameter command_step must not be negative");
        let timeout =
            node.positive("timeout", Relay::DEFAULT_TIMEOUT, "Stop the base so many seconds after a command")?;
        Ok(Self {
            robot: host::robot_name(node),
            node: node.clone(),
            relay: Relay::new(limits, timeout),
            wheels: Wheels::new(node)?,
            stopped: node.create_publisher("stopped".qos(qos::latched(1)))?,
            announced: None,
            reports: 0,
            faulty_reports: 0,
            logged: None,
        })
    }

    pub fn command(&mut self, now: f64, command: Twist, held: bool) {
        let twist = self.relay.command(now, command, held);
        self.send(twist, held);
    }

    pub fn poll(&mut self, now: f64, held: bool) {
        let zero = self.relay.poll(now, held);
        self.send(zero, held);
    }

    pub fn halt(&self) {
        self.wheels.send(Twist::ZERO);
    }

    /// The agent must know of a hold, or it would take it for stalled wheels. Told again with each command, it also
    /// knows that the watchdog lives.
    fn send(&mut self, twist: Option<Twist>, held: bool) {
        twist.into_iter().for_each(|twist| self.wheels.send(twist));
        if self.announced.replace(held) != Some(held) || twist.is_some() {
            host::send(&self.stopped, Bool { data: held });
        }
    }

    /// The state of things, which is also logged when it changes.
    pub fn report(&mut self, hold: Option<&str>) -> DiagnosticStatus {
        let fault = self.fault().unwrap_or_else(|error| Some(error.to_string()));
        self.faulty_reports = if fault.is_some() { self.faulty_reports.saturating_add(1) } else { 0 };
        let (level, message) = match (fault.filter(|_| self.faulty_reports >= PATIENT_REPORTS), hold) {
            (Some(fault), _) => (Level::Error, fault),
            (None, Some(hold)) => (Level::Warn, hold.into()),
            (None, None) => (Level::Ok, "passes commands on".into()),
        };
        self.reports = self.reports.saturating_add(1);
        let trouble = (level != Level::Ok && self.reports >= PATIENT_REPORTS).then(|| message.clone());
        if trouble != self.logged && trouble.is_some() {
            tracing::warn!("{}: {message}", self.node.fully_qualified_name());
        }
        self.logged = trouble;
        diagnostics::report(&self.robot, "watchdog", level, message, &[])
    }

    /// Why commands do not reach the base, as far as the graph shows.
    fn fault(&self) -> Result<Option<String>> {
        let (topic, matched, is_stamped) = match &self.wheels {
            Wheels::Stamped(publisher, _) => (publisher.topic_name(), publisher.get_subscription_count()?, true),
            Wheels::Plain(publisher) => (publisher.topic_name(), publisher.get_subscription_count()?, false),
        };
        let (sent, other) = if is_stamped { ("TwistStamped", "Twist") } else { ("Twist", "TwistStamped") };
        let listeners = self.node.get_subscriptions_info_by_topic(&topic)?;
        let takes =
            |kind: &str| listeners.iter().find(|listener| listener.topic_type == format!("geometry_msgs/msg/{kind}"));
        Ok(match (takes(other), takes(sent)) {
            (Some(base), _) if matched < listeners.len() => Some(format!(
                "{} takes {other} on {topic}, but the watchdog sends {sent}: set `stamped: {}`",
                base.node_name, !is_stamped
            )),
            (_, Some(base)) if matched == 0 => Some(format!(
                "QoS mismatch: {} asks more of {topic} than reliable and volatile, so no command reaches it",
                base.node_name
            )),
            _ if matched == 0 => Some(format!("no base listens on {topic}: start its driver, or set `command_topic`")),
            _ => None,
        })
    }
}
