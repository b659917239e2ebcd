//! What an agent says of itself on `/diagnostics` and in its log.

use std::time::Duration;

use diagnostic_msgs::msg::DiagnosticStatus;
use swarm_protocol::{Roster, Status};

use crate::diagnostics::{self, Complaints, Level, Skew};

const SLOW_STEP: Duration = Duration::from_millis(1);
/// A robot that starts is lost and blind for a moment, which is not worth logging.
const QUIET_REPORTS: u64 = 5;

pub struct Health {
    pub complaints: Complaints,
    robot: String,
    status: Status,
    base_skew: Skew,
    steps: u64,
    slow_steps: u64,
    reports: u64,
    logged: String,
}

impl Health {
    pub fn new(robot: &str) -> Self {
        Self {
            complaints: Complaints::new(robot),
            robot: robot.into(),
            status: Status::Lost,
            base_skew: Skew::default(),
            steps: 0,
            slow_steps: 0,
            reports: 0,
            logged: String::new(),
        }
    }

    pub fn note_status(&mut self, status: Status) {
        self.status = status;
    }

    /// `duration` runs until the command is ready. Sending wakes other processes, which may run first.
    pub fn note_step(&mut self, duration: Duration) {
        self.steps += 1;
        self.slow_steps += u64::from(duration >= SLOW_STEP);
    }

    pub fn note_base_stamp(&mut self, ahead: f64) {
        self.base_skew.note(ahead);
    }

    /// `trouble` is what the senses have to say.
    pub fn reports(&mut self, now: f64, roster: &Roster, trouble: Option<String>) -> Vec<DiagnosticStatus> {
        let text = match (self.status, trouble) {
            (Status::Lost, Some(why)) => format!("lost: {why}"),
            (Status::Blind, Some(why)) => format!("blind: {why}"),
            _ => self.status.describe(roster),
        };
        let level = diagnostics::level_of(self.status);
        self.reports += 1;
        if level == Level::Ok {
            self.logged.clear();
        } else if level == Level::Error && text != self.logged && self.reports > QUIET_REPORTS {
            tracing::warn!("{}: {text}", self.robot);
            self.logged.clone_from(&text);
        }
        let values = [("steps", self.steps.to_string()), ("steps over 1 ms", self.slow_steps.to_string())];
        let skew = self.base_skew.take().map(|skew| {
            let text = format!("the base of {} stamps its odometry {skew} the agent's clock", self.robot);
            diagnostics::report(&self.robot, "base clock", Level::Warn, text, &[])
        });
        let status = diagnostics::report(&self.robot, "agent", level, text, &values);
        [Some(status), self.complaints.report(now, "agent input"), skew].into_iter().flatten().collect()
    }
}
