//! Reports on `/diagnostics`.

use anyhow::Result;
use diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};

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
