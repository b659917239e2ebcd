//! The RViz configuration for a fleet.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use swarm_protocol::Roster;
use swarm_world::{Bounds, Floor, Vec2, yaml};

const TEMPLATE: &str = include_str!("../../../config/swarm.rviz");

/// `config/swarm.rviz` with a display for each robot's scan mesh, looking at the whole floor.
pub fn configuration(roster: &Roster, floor: &Floor) -> Result<String> {
    let mut configuration: Value = yaml::parse(TEMPLATE, Path::new("swarm.rviz"))?;
    let manager = &mut configuration["Visualization Manager"];
    let meshes = roster.iter().map(|member| {
        let topic = json!({"Value": format!("/{}/scan_mesh", member.name), "Depth": 1});
        json!({"Class": "rviz_default_plugins/MarkerArray", "Name": member.name, "Enabled": true, "Topic": topic})
    });
    let group =
        json!({"Class": "rviz_common/Group", "Name": "Scans", "Enabled": true, "Displays": Vec::from_iter(meshes)});
    manager["Displays"].as_array_mut().context("swarm.rviz has no displays")?.push(group);

    let bounds = floor.wall_bounds().unwrap_or(Bounds::around(Vec2::ZERO, 3.0));
    let (view, centre) = (&mut manager["Views"]["Current"], bounds.centre());
    view["Focal Point"] = json!({"X": centre.x, "Y": centre.y, "Z": 0});
    view["Distance"] = json!(1.5 * bounds.size().max_element().max(5.0));
    // JSON is YAML too.
    Ok(serde_json::to_string_pretty(&configuration)?)
}
