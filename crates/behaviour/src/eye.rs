use std::f64::consts::TAU;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_world::Pose;
use swarm_world::yaml::{Positive, Real};

use crate::{Colour, Light, Synapse};

/// An eye on the body, and its connections to the wheels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Eye {
    /// Where it sits, in the body's frame.
    pub at: [Real; 2],
    /// Where it looks, in the body's frame, rad.
    pub facing: Real,
    /// The one colour that it sees; all, if none is given.
    pub colour: Option<Colour>,
    /// If given, it is a receptor this wide, rad. If not, it takes cosine over distance squared.
    pub field: Option<Positive>,
    /// To the left wheel.
    pub left: Option<Synapse>,
    /// To the right wheel.
    pub right: Option<Synapse>,
}

impl Eye {
    /// The light level in this eye, on a body at `body`.
    pub fn level(&self, body: Pose, lights: &[Light]) -> f64 {
        let eye = body.compose(Pose::new(self.at[0].0, self.at[1].0, self.facing.0));
        let into_eye_frame = eye.heading().with_y(-eye.heading().y);
        let level = |light: &Light| {
            let (seen, radius) = (into_eye_frame.rotate(light.position() - eye.position), light.diameter.0 / 2.0);
            // Inside a lamp it gets no brighter.
            let distance = seen.length().max(radius);
            let caught = match self.field {
                None => seen.x.max(0.0) / distance.powi(3),
                Some(Positive(field)) => {
                    let (half_field, half_width) = (field.min(TAU) / 2.0, (radius / distance).asin());
                    let bearing = seen.to_angle();
                    // An object astern lies at both ends of the range of angles.
                    let images = [bearing, bearing - TAU.copysign(bearing)];
                    images.iter().map(|at| overlap(-half_field..half_field, at - half_width..at + half_width)).sum()
                }
            };
            caught * light.brightness_towards(eye.position)
        };
        lights.iter().filter(|light| self.colour.is_none_or(|colour| colour == light.colour)).map(level).sum()
    }
}

/// The angle that a receptor shares with an object, whether it is over either edge, inside, or spills over both.
pub fn overlap(receptor: Range<f64>, object: Range<f64>) -> f64 {
    (receptor.end.min(object.end) - receptor.start.max(object.start)).max(0.0)
}
