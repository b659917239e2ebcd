//! Notices wheels that do not follow their commands.

use swarm_world::Twist;

const PATIENCE: f64 = 2.0;

#[derive(Debug, Default)]
pub(crate) struct StallDetector {
    ignored_since: Option<f64>,
    stalled: bool,
}

impl StallDetector {
    /// Whether the base is stalled. Only movement ends a stall.
    pub fn observe(&mut self, now: f64, command: Twist, measured: Twist) -> bool {
        let exceeds =
            |twist: Twist, scale: f64| twist.linear.abs() > 0.01 * scale || twist.angular.abs() > 0.04 * scale;
        if exceeds(measured, 1.0) {
            *self = Self::default();
        } else if exceeds(command, 3.0) {
            self.stalled |= now - *self.ignored_since.get_or_insert(now) > PATIENCE;
        } else {
            self.ignored_since = None;
        }
        self.stalled
    }

    /// A slow turn to and fro, which takes no new space, to find out when the wheels are free again.
    pub fn probe(&self, now: f64) -> Option<f64> {
        self.stalled.then(|| 0.25_f64.copysign(now.rem_euclid(2.0) - 1.0))
    }
}
