use schemars::JsonSchema;
use serde::Deserialize;
use swarm_world::Pose;
use swarm_world::yaml::{Positive, Real};

use crate::{Dynamics, Eye, Light};

/// How a light level drives a wheel.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Synapse {
    /// `level * gain`.
    Excite(Real),
    /// `first / (level + second) - third`.
    Inhibit(Real, Positive, Real),
}

impl Synapse {
    fn drive(self, level: f64) -> f64 {
        match self {
            Self::Excite(gain) => level * gain.0,
            Self::Inhibit(gain, softness, offset) => gain.0 / (level + softness.0) - offset.0,
        }
    }
}

/// A vehicle's wiring and body.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Brain {
    /// Each with its synapses.
    pub eyes: Vec<Eye>,
    /// Added to the drive of the left and of the right wheel.
    pub bias: [Real; 2],
    /// What the drive does.
    pub dynamics: Dynamics,
    /// The lamps that belong to this kind of vehicle, in its body's frame.
    pub lights: Vec<Light>,
}

impl Brain {
    /// The drive of the left and of the right wheel, for a body at `pose`.
    pub fn drive(&self, pose: Pose, lights: &[Light]) -> [f64; 2] {
        self.eyes.iter().fold(self.bias.map(|bias| bias.0), |[left, right], eye| {
            let level = eye.level(pose, lights);
            let through = |synapse: Option<Synapse>| synapse.map_or(0.0, |synapse| synapse.drive(level));
            [left + through(eye.left), right + through(eye.right)]
        })
    }
}
