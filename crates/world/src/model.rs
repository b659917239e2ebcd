use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Footprint, Pose, Segment, Twist};

/// A robot's size and what its base can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobotModel {
    /// Of the circle about the turning point that covers the whole body, m.
    pub radius: f64,
    /// The body in its own frame, if it is no disc.
    pub footprint: Option<Arc<Footprint>>,
    /// m/s.
    pub max_speed: f64,
    /// rad/s.
    pub max_turn_rate: f64,
    /// m/s², speeding up and braking alike.
    pub max_accel: f64,
    /// rad/s².
    pub max_turn_accel: f64,
}

impl RobotModel {
    /// A robot with a footprint steers through a turn smaller than this, and stops for a larger one, rad.
    pub const SLIGHT_TURN: f64 = 0.06;

    /// The gap between the body at `pose` and `thing`; not above zero if they touch.
    #[inline]
    pub fn gap(&self, pose: Pose, thing: &Segment) -> f64 {
        let Some(footprint) = &self.footprint else {
            return thing.distance_squared(pose.position).sqrt() - self.radius;
        };
        footprint.gap(&Segment::new(pose.to_local(thing.from), pose.to_local(thing.to)), f64::INFINITY)
    }

    /// The gap between the body at `pose` and another robot's, at most `limit`; not above zero if they touch.
    pub fn gap_between(&self, pose: Pose, other: &RobotModel, other_pose: Pose, limit: f64) -> f64 {
        let of_circles = pose.position.distance(other_pose.position) - (self.radius + other.radius);
        let centre = |pose: Pose| Segment::new(pose.position, pose.position);
        let gap = match (&self.footprint, &other.footprint) {
            _ if of_circles >= limit => limit,
            (None, None) => of_circles,
            (Some(_), None) => self.gap(pose, &centre(other_pose)) - other.radius,
            (None, Some(_)) => other.gap(other_pose, &centre(pose)) - self.radius,
            (Some(ours), Some(theirs)) => ours.gap_between(theirs, pose.inverse().compose(other_pose), limit),
        };
        gap.min(limit)
    }

    /// Of the largest disc inside the body: no gap is of use that this disc cannot pass.
    pub fn core_radius(&self) -> f64 {
        self.footprint.as_ref().map_or(self.radius, |footprint| footprint.core().1)
    }

    /// The nearest twist within the speed limits.
    pub fn clamp(&self, twist: Twist) -> Twist {
        Twist {
            linear: twist.linear.clamp(-self.max_speed, self.max_speed),
            angular: twist.angular.clamp(-self.max_turn_rate, self.max_turn_rate),
        }
    }

    /// The twist nearest to `target` that the base can reach from `current` within `duration`.
    #[inline]
    pub fn approach(&self, current: Twist, target: Twist, duration: f64) -> Twist {
        let target = self.clamp(target);
        let (linear, angular) = (self.max_accel * duration, self.max_turn_accel * duration);
        Twist {
            linear: target.linear.clamp(current.linear - linear, current.linear + linear),
            angular: target.angular.clamp(current.angular - angular, current.angular + angular),
        }
    }
}
