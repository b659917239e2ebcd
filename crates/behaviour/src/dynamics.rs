use schemars::JsonSchema;
use serde::Deserialize;
use swarm_world::Twist;
use swarm_world::yaml::{NonNegative, Positive};

/// How the wheels' drive moves the body.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Dynamics {
    /// The drive is each wheel's speed over the ground, m/s.
    Simple {
        /// Between the wheels, m.
        track: Positive,
    },
    /// The drive is each wheel's torque, N·m.
    Full {
        /// kg.
        mass: Positive,
        /// About the vertical, kg·m².
        inertia: Positive,
        /// m.
        wheel_radius: Positive,
        /// Between the wheels, m.
        track: Positive,
        /// Viscous, N for each m/s.
        friction: NonNegative,
        /// Viscous, N·m for each rad/s.
        turn_friction: NonNegative,
    },
}

impl Default for Dynamics {
    /// About a TurtleBot3 Burger. 0.01 N·m on each wheel settles at 0.2 m/s, and as a difference at 1 rad/s.
    fn default() -> Self {
        Self::Full {
            mass: Positive(1.0),
            inertia: Positive(0.005),
            wheel_radius: Positive(0.04),
            track: Positive(0.16),
            friction: NonNegative(2.5),
            turn_friction: NonNegative(0.02),
        }
    }
}

impl Dynamics {
    /// The velocity after the left and right wheels have had this drive for `duration`.
    pub fn advance(&self, twist: Twist, [left, right]: [f64; 2], duration: f64) -> Twist {
        match *self {
            Self::Simple { track } => Twist { linear: left.midpoint(right), angular: (right - left) / track.0 },
            Self::Full { mass, inertia, wheel_radius, track, friction, turn_friction } => {
                // Exact for a constant push, and so stable however light the body is.
                let relax = |speed: f64, push: f64, inertia: f64, friction: f64| {
                    let decay = friction * duration / inertia;
                    let share = if decay > 0.0 { -(-decay).exp_m1() / decay } else { 1.0 };
                    speed + (push - friction * speed) / inertia * duration * share
                };
                let (force, torque) =
                    ((left + right) / wheel_radius.0, (right - left) * track.0 / 2.0 / wheel_radius.0);
                Twist {
                    linear: relax(twist.linear, force, mass.0, friction.0),
                    angular: relax(twist.angular, torque, inertia.0, turn_friction.0),
                }
            }
        }
    }
}
