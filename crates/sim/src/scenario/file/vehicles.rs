//! The `lights` and `vehicles` keys. `docs/behaviours.md` describes them.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::Deserialize;
use swarm_behaviour::{Brain, Colour, Habitat, Light};

use crate::scenario::{Scenario, shipped};

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/behaviours");

/// The most fixed lights.
const MAX_LIGHTS: usize = 10_000;
/// The most eyes, and the most lamps, on one robot.
const MAX_ON_BODY: usize = 256;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct VehicleEntry {
    robots: Vec<String>,
    #[schemars(extend("enum" = shipped::names(&PRESETS)))]
    preset: Option<String>,
    brain: Option<Brain>,
    sees: Option<Colour>,
    #[serde(default)]
    lights: Vec<Light>,
}

pub(super) fn habitat(lights: Vec<Light>) -> Result<Habitat, String> {
    if lights.len() > MAX_LIGHTS {
        return Err(format!("there are over {MAX_LIGHTS} lights"));
    }
    Ok(Habitat { lights, ..Habitat::default() })
}

impl VehicleEntry {
    pub fn add_to(self, habitat: &mut Habitat, scenario: &Scenario) -> Result<(), String> {
        let mut brain = match (self.preset, self.brain) {
            (Some(_), Some(_)) => return Err("a vehicle takes `preset` or `brain`, not both".into()),
            (None, None) if self.lights.is_empty() => {
                return Err("a vehicle needs `preset`, `brain` or `lights`".into());
            }
            (Some(name), None) => Some(preset(&name)?),
            (None, brain) => brain,
        };
        for eye in brain.iter_mut().flat_map(|brain| &mut brain.eyes) {
            eye.colour = eye.colour.or(self.sees);
        }
        let lamps: Vec<Light> = brain.iter().flat_map(|brain| &brain.lights).chain(&self.lights).copied().collect();
        if lamps.len().max(brain.as_ref().map_or(0, |brain| brain.eyes.len())) > MAX_ON_BODY {
            return Err(format!("a vehicle can have {MAX_ON_BODY} eyes and as many lights"));
        }
        let brain = brain.map(Arc::new);
        for name in &self.robots {
            let robot = scenario.find(name)?;
            if let Some(brain) = &brain {
                if !scenario.robots[robot].goals.is_empty() {
                    return Err(format!("{name} has both a goal and a behaviour"));
                } else if habitat.brains.insert(robot, brain.clone()).is_some() {
                    return Err(format!("{name} has two behaviours"));
                }
            }
            if !lamps.is_empty() {
                habitat.lamps.entry(robot).or_default().extend(&lamps);
            }
        }
        Ok(())
    }
}

fn preset(name: &str) -> Result<Brain, String> {
    shipped::preset(&PRESETS, "preset", name)
}
