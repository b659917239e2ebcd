use std::f64::consts::FRAC_PI_4;

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_world::yaml::{Positive, Real};
use swarm_world::{Mark, Pose, Shape, Vec2};

/// The colours that eyes tell apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Colour {
    Red,
    Green,
    Blue,
    #[default]
    Yellow,
    Cyan,
    Magenta,
}

impl Colour {
    /// For drawing.
    pub(crate) fn rgb(self) -> [u8; 3] {
        match self {
            Self::Red => [230, 57, 53],
            Self::Green => [46, 174, 82],
            Self::Blue => [47, 111, 237],
            Self::Yellow => [245, 190, 20],
            Self::Cyan => [20, 190, 210],
            Self::Magenta => [205, 60, 200],
        }
    }
}

/// A round lamp, in the map's frame or in that of the robot that carries it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Light {
    /// Its centre.
    pub at: [Real; 2],
    /// Its colour.
    pub colour: Colour,
    /// m.
    pub diameter: Positive,
    /// Scales what every eye gets from it.
    pub brightness: Positive,
    /// If given, it shines only this way, and dims with the cosine of the angle off it.
    pub facing: Option<Real>,
}

impl Default for Light {
    fn default() -> Self {
        let (diameter, brightness) = (Positive(0.2), Positive(1.0));
        Self { at: Default::default(), colour: Colour::default(), diameter, brightness, facing: None }
    }
}

impl Light {
    /// Its centre.
    pub fn position(&self) -> Vec2 {
        Vec2::new(self.at[0].0, self.at[1].0)
    }

    /// The same lamp in the map frame, on a robot at `pose`.
    pub fn carried_at(self, pose: Pose) -> Self {
        let at = pose.to_parent(self.position()).to_array().map(Real);
        Self { at, facing: self.facing.map(|facing| Real(facing.0 + pose.yaw)), ..self }
    }

    /// A disc, or a wedge on the side that shines.
    pub(crate) fn mark(self) -> Mark {
        let (centre, radius, [red, green, blue]) = (self.position(), self.diameter.0 / 2.0, self.colour.rgb());
        let shape = match self.facing {
            None => Shape::Disc { centre, radius },
            Some(Real(facing)) => {
                let rim = [-FRAC_PI_4, FRAC_PI_4].map(|angle| centre + Vec2::from_angle(facing + angle) * radius);
                Shape::Polygon { points: vec![centre, rim[0], rim[1]] }
            }
        };
        Mark { shape, color: [red, green, blue, 230] }
    }

    pub(crate) fn brightness_towards(&self, viewer: Vec2) -> f64 {
        let lobe = |facing: Real| Vec2::from_angle(facing.0).dot((viewer - self.position()).normalize_or_zero());
        self.brightness.0 * self.facing.map_or(1.0, lobe).max(0.0)
    }
}
