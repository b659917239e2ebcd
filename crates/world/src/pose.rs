use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use crate::Vec2;

/// The same angle, between -π and π.
#[inline]
pub fn wrap_angle(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// A position and a heading; also the transform from a body's frame to its parent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres.
    pub position: Vec2,
    /// Radians from the x axis.
    pub yaw: f64,
}

impl Pose {
    /// Whether a pose from outside can be computed with; see [`crate::is_place`].
    pub fn is_valid(&self) -> bool {
        crate::is_place(self.position) && self.yaw.is_finite()
    }

    /// The pose at `(x, y)`, facing `yaw`.
    pub const fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { position: Vec2::new(x, y), yaw }
    }

    /// The unit vector that points forward.
    #[inline]
    pub fn heading(&self) -> Vec2 {
        Vec2::from_angle(self.yaw)
    }

    /// A point of this body's frame, in the parent frame.
    #[inline]
    pub fn to_parent(&self, point: Vec2) -> Vec2 {
        self.position + self.heading().rotate(point)
    }

    /// A point of the parent frame, in this body's frame.
    #[inline]
    pub fn to_local(&self, point: Vec2) -> Vec2 {
        Vec2::from_angle(-self.yaw).rotate(point - self.position)
    }

    /// A pose of this body's frame, in the parent frame.
    pub fn compose(&self, local: Pose) -> Pose {
        Pose { position: self.to_parent(local.position), yaw: wrap_angle(self.yaw + local.yaw) }
    }

    /// The parent frame's pose in this body's frame.
    pub fn inverse(&self) -> Pose {
        Pose { position: self.to_local(Vec2::ZERO), yaw: -self.yaw }
    }

    /// Where the body is after it has kept `twist` for `duration`: along the arc, exactly.
    #[inline]
    pub fn advance(&self, twist: Twist, duration: f64) -> Pose {
        let half_turn = twist.angular * duration / 2.0;
        let chord_per_arc = if half_turn.abs() < 1e-6 { 1.0 } else { half_turn.sin() / half_turn };
        let chord = Vec2::from_angle(self.yaw + half_turn) * (twist.linear * duration * chord_per_arc);
        Pose { position: self.position + chord, yaw: wrap_angle(self.yaw + 2.0 * half_turn) }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.yaw.is_finite()
    }
}

/// The velocity of a differential-drive base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Forward speed, m/s.
    pub linear: f64,
    /// Turn rate, rad/s.
    pub angular: f64,
}

impl Twist {
    /// Standing still.
    pub const ZERO: Twist = Twist { linear: 0.0, angular: 0.0 };

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.linear.is_finite() && self.angular.is_finite()
    }
}

/// A place to reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Where, in the map frame.
    pub position: Vec2,
    /// The heading to end with, if it matters.
    pub yaw: Option<f64>,
}

impl Goal {
    /// How far a heading may be from a goal's, in radians.
    pub const YAW_TOLERANCE: f64 = 0.15;
    /// How far a robot lets it be before it turns again.
    pub const YAW_PRECISION: f64 = 0.7 * Self::YAW_TOLERANCE;

    /// The goal at `(x, y)`, with any heading.
    pub const fn at(x: f64, y: f64) -> Self {
        Self { position: Vec2::new(x, y), yaw: None }
    }

    /// Whether `pose` is within `tolerance` metres, and faces the right way.
    pub fn is_met_by(&self, pose: Pose, tolerance: f64) -> bool {
        self.position.distance(pose.position) <= tolerance
            && self.yaw.is_none_or(|yaw| wrap_angle(yaw - pose.yaw).abs() <= Self::YAW_TOLERANCE)
    }
}
