//! Starts and goals.

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use swarm_world::Goal;
use swarm_world::yaml::{Angle, Real};

/// [x, y], or [x, y, yaw].
#[derive(Clone, Copy, schemars::JsonSchema)]
pub(super) struct Place(#[schemars(with = "Vec<Real>", length(min = 2, max = 3))] pub Goal);

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Numbers).map(Self)
    }
}

struct Numbers;

impl<'de> Visitor<'de> for Numbers {
    type Value = Goal;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .write_str("a place, [x, y] or [x, y, yaw]; `goals` and `patrol` take a list of them, [[x, y], [x, y]]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Goal, A::Error> {
        let numbers: Vec<Real> = std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>()?;
        match *numbers {
            [x, y] => Ok(Goal::at(x.0, y.0)),
            [_, _, yaw] if yaw.0.abs() > Angle::MOST => {
                Err(format!("this has the yaw {}, but angles are in radians", yaw.0))
            }
            [x, y, yaw] => Ok(Goal { yaw: Some(yaw.0), ..Goal::at(x.0, y.0) }),
            _ => Err(format!("a place is [x, y] or [x, y, yaw], but this has {} numbers", numbers.len())),
        }
        .map_err(A::Error::custom)
    }
}
