//! The `model` key: a preset's name, or the figures written out.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use swarm_world::yaml::{Positive, Real};
use swarm_world::{Footprint, RobotModel, Vec2};

use super::shipped::{self, MODELS};

/// A robot model as a file gives it.
#[derive(Clone, Debug)]
pub struct ModelEntry(pub RobotModel);

/// The shipped model of this name.
pub fn preset(name: &str) -> Result<RobotModel, String> {
    shipped::preset::<Figures>(&MODELS, "model", name)?.check()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Figures {
    radius: Option<Positive>,
    footprint: Option<Vec<[Real; 2]>>,
    max_speed: Positive,
    max_turn_rate: Positive,
    max_accel: Positive,
    max_turn_accel: Positive,
}

impl Figures {
    fn check(self) -> Result<RobotModel, String> {
        let corners = self.footprint.map(|corners| corners.iter().map(|[x, y]| Vec2::new(x.0, y.0)).collect());
        let footprint = corners.map(Footprint::new).transpose().map_err(|error| error.to_string())?.map(Arc::new);
        let radius = match (self.radius, &footprint) {
            (Some(radius), None) => radius.0,
            (None, Some(footprint)) if (0.01..=5.0).contains(&footprint.radius()) => footprint.radius(),
            (None, Some(footprint)) => {
                let reach = footprint.radius();
                return Err(format!("the `footprint` reaches {reach:.3} m from (0, 0), but must reach 0.01 to 5 m"));
            }
            _ => return Err("a model needs either `radius` or a `footprint`, and not both".into()),
        };
        let within = |key: &str, value: f64, least: f64, most: f64| {
            (least..=most)
                .contains(&value)
                .then_some(value)
                .ok_or(format!("`{key}` is {value}, but must be {least} to {most}"))
        };
        Ok(RobotModel {
            radius: within("radius", radius, 0.01, 5.0)?,
            footprint,
            max_speed: within("max_speed", self.max_speed.0, 0.01, 10.0)?,
            max_turn_rate: within("max_turn_rate", self.max_turn_rate.0, 0.05, 30.0)?,
            max_accel: within("max_accel", self.max_accel.0, 0.05, 1000.0)?,
            max_turn_accel: within("max_turn_accel", self.max_turn_accel.0, 0.05, 1000.0)?,
        })
    }
}

impl<'de> Deserialize<'de> for ModelEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrFigures).map(Self)
    }
}

impl JsonSchema for ModelEntry {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Model".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [{"enum": shipped::names(&MODELS)}, generator.subschema_for::<Figures>()]})
    }
}

/// Unlike an untagged enum, this keeps the cause of a mistake within the figures.
struct NameOrFigures;

impl<'de> Visitor<'de> for NameOrFigures {
    type Value = RobotModel;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a preset's name, or {radius, max_speed, max_turn_rate, max_accel, max_turn_accel}")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<RobotModel, E> {
        preset(name).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<RobotModel, A::Error> {
        Figures::deserialize(MapAccessDeserializer::new(map))?.check().map_err(A::Error::custom)
    }
}
