//! A node's time: simulated under `use_sim_time`, else the machine's.

use std::time::Duration;

use builtin_interfaces::msg::Time;
use rclrs::{ClockType, IntoTimerOptions, Node, TimerOptions};
use std_msgs::msg::Header;

use crate::convert;

/// Gives stamps for messages, and a time for the logic that a step of the system clock does not disturb.
#[derive(Clone)]
pub struct Clock {
    stamps: rclrs::Clock,
    steady: rclrs::Clock,
}

impl Clock {
    /// The clock of `node`.
    pub fn of(node: &Node) -> Self {
        let stamps = node.get_clock();
        let is_simulated = matches!(stamps.clock_type(), ClockType::RosTime);
        Self { steady: if is_simulated { stamps.clone() } else { rclrs::Clock::steady() }, stamps }
    }

    /// Whether it follows `/clock`.
    pub fn is_simulated(&self) -> bool {
        matches!(self.steady.clock_type(), ClockType::RosTime)
    }

    /// Seconds since some moment, which is the same for every process on this machine.
    pub fn now(&self) -> f64 {
        self.steady.now().nsec as f64 * 1e-9
    }

    /// The ROS time.
    pub fn stamp(&self) -> Time {
        convert::time_message(self.stamps.now().nsec)
    }

    /// A header with the ROS time.
    pub fn header(&self, frame: &str) -> Header {
        Header { stamp: self.stamp(), frame_id: frame.into() }
    }

    /// The options of a timer that fires each `period` seconds of [`Clock::now`].
    pub fn every(&self, period: f64) -> TimerOptions<'_> {
        Duration::from_secs_f64(period).clock(&self.steady)
    }
}
