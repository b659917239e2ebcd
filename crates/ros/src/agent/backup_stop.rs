//! Stops the base when its watchdog dies, since a TurtleBot3 would keep its last command until the next is up.

use anyhow::Result;
use rclrs::Node;
use swarm_protocol::PERIOD;
use swarm_world::Twist;

use crate::parameters::Parameters;
use crate::wheels::Wheels;

/// A watchdog answers each command, so one has gone unanswered after this long. The zero then follows the last command
/// by two periods, which the guard allows for.
const SILENCE: f64 = 1.5 * PERIOD;

pub struct BackupStop {
    wheels: Wheels,
    watchdog_heard: Option<f64>,
}

impl BackupStop {
    /// `None` unless the parameters ask for it, since it must be told the base's topic and type.
    pub fn new(node: &Node) -> Result<Option<Self>> {
        let is_wanted = node.parameter("backup_stop", false, "Send zeros on cmd_vel while the watchdog is silent")?;
        is_wanted.then(|| Ok(Self { wheels: Wheels::new(node)?, watchdog_heard: None })).transpose()
    }

    pub fn hear_watchdog(&mut self, now: f64) {
        self.watchdog_heard = Some(now);
    }

    /// To be called before each command, so that a watchdog that was only late has the last word.
    pub fn poll(&self, now: f64) {
        if self.watchdog_heard.is_some_and(|heard| now - heard > SILENCE) {
            self.wheels.send(Twist::ZERO);
        }
    }
}
