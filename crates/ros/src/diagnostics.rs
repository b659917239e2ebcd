//! Reports on `/diagnostics`.

use std::collections::BTreeMap;

use anyhow::Result;
use diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use swarm_protocol::Status;

use crate::clock::Clock;
use crate::{host, qos};

/// How often a node reports, s.
pub const PERIOD: f64 = 1.0;

/// How bad a thing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// All is well.
    Ok = 0,
    /// It works, but someone should look.
    Warn = 1,
    /// It does not work.
    Error = 2,
}

/// The state of one `part` of a robot or of the station.
pub fn report(robot: &str, part: &str, level: Level, message: String, values: &[(&str, String)]) -> DiagnosticStatus {
    DiagnosticStatus {
        level: level as u8,
        name: format!("{robot}: {part}"),
        message,
        hardware_id: robot.into(),
        values: values.iter().map(|(key, value)| KeyValue { key: (*key).into(), value: value.clone() }).collect(),
    }
}

/// Publishes reports. One serves a whole process.
#[derive(Clone)]
pub struct Diagnostics {
    publisher: Publisher<DiagnosticArray>,
    clock: Clock,
}

impl Diagnostics {
    /// Advertises `/diagnostics`.
    pub fn new(node: &Node) -> Result<Self> {
        Ok(Self { publisher: node.create_publisher("/diagnostics".qos(qos::reliable(100)))?, clock: Clock::of(node) })
    }

    /// Sends `reports` in one message.
    pub fn publish(&self, reports: Vec<DiagnosticStatus>) {
        host::send(&self.publisher, DiagnosticArray { header: self.clock.header(""), status: reports });
    }
}

/// How bad it is that a robot has this status.
pub fn level_of(status: Status) -> Level {
    match status {
        Status::Idle | Status::Driving | Status::Arrived | Status::MakingWay | Status::Piloted => Level::Ok,
        Status::AwaitingTurn(..) => Level::Ok,
        Status::Stalled | Status::Blind | Status::Lost | Status::Failed(_) => Level::Error,
        _ => Level::Warn,
    }
}

/// The messages that a node has refused lately, by topic.
pub struct Complaints {
    owner: String,
    /// When each began to be shown, and its text.
    latest: BTreeMap<&'static str, (f64, String)>,
}

impl Complaints {
    /// How long a complaint is shown, and hides newer ones about its topic, s.
    const SHOWN_FOR: f64 = 10.0;

    /// For a robot, or the station.
    pub fn new(owner: &str) -> Self {
        Self { owner: owner.into(), latest: BTreeMap::new() }
    }

    /// Notes and logs that a message on `topic` was refused.
    pub fn add(&mut self, now: f64, topic: &'static str, error: &anyhow::Error) {
        if self.latest.get(topic).is_none_or(|(since, _)| now - since > Self::SHOWN_FOR) {
            let text = format!("a message on {topic} is ignored: {error}");
            tracing::warn!("{}: {text}", self.owner);
            self.latest.insert(topic, (now, text));
        }
    }

    /// The report, if there is anything to say.
    pub fn report(&self, now: f64, part: &str) -> Option<DiagnosticStatus> {
        let shown = self.latest.values().filter(|(since, _)| now - since <= Self::SHOWN_FOR);
        let texts: Vec<&str> = shown.map(|(_, text)| text.as_str()).collect();
        (!texts.is_empty()).then(|| report(&self.owner, part, Level::Warn, texts.join("; "), &[]))
    }
}

/// How far another clock is from this node's, judged by the stamps that arrive.
#[derive(Clone, Default)]
pub struct Skew {
    /// Of the stamp that was least delayed.
    ahead: Option<f64>,
}

impl Skew {
    /// Less than this may be the network, s.
    const TOLERATED: f64 = 1.0;

    /// Notes a stamp that was `ahead` of this node's time when it arrived.
    pub fn note(&mut self, ahead: f64) {
        self.ahead = Some(self.ahead.map_or(ahead, |known| known.max(ahead)));
    }

    /// The skew since the last call, such as "2.0 s ahead of", if it is worth telling.
    pub fn take(&mut self) -> Option<String> {
        let ahead = self.ahead.take().filter(|ahead| ahead.abs() > Self::TOLERATED)?;
        Some(format!("{:.1} s {}", ahead.abs(), if ahead > 0.0 { "ahead of" } else { "behind" }))
    }
}
