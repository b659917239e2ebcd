//! What agents and planner are told about the fleet and its floor.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use swarm_agent::AgentConfig;
use swarm_protocol::RobotId;
use swarm_sim::Scenario;
use swarm_sim::scenario::{Fleet, Mission, Setting};
use swarm_world::Vec2;

use crate::host::{self, Host};
use crate::parameters::Parameters;
use crate::playback::Playback;
use crate::wire::Wire;

/// A fleet and its floor.
pub struct Site {
    /// The roster.
    pub wire: Wire,
    /// The file. That of a real fleet has idle robots.
    pub scenario: Arc<Scenario>,
    /// The command centre's work.
    pub mission: Mission,
    /// Seeds the roadmaps.
    pub seed: u64,
    /// In a simulation, its goals and its troubles.
    pub playback: Option<Playback>,
}

impl Site {
    /// Reads the file that the node's parameters name.
    pub fn load(host: &mut Host) -> Result<Arc<Self>> {
        let fleet = host.node.optional::<String>("fleet", "A fleet file, for real robots")?;
        let scenario =
            fleet.as_ref().map_or_else(|| scenario(host), |file| Ok(Fleet::load(file.as_ref())?.scenario))?;
        let (scenario, seed) = (Arc::new(scenario), seed(host)?);
        Ok(Arc::new(Self {
            wire: Wire::new(scenario.roster()),
            mission: scenario.mission.clone().unwrap_or_else(|| Mission::idle(&scenario)),
            seed,
            playback: fleet.is_none().then(|| Playback::new(host, scenario.clone(), seed)).transpose()?,
            scenario,
        }))
    }

    /// The starts and goals that are known beforehand.
    pub fn places(&self) -> Vec<Vec2> {
        let robots = self.scenario.robots.iter();
        let goals = robots.clone().flat_map(|robot| &robot.goals).map(|goal| goal.position);
        robots.map(|robot| robot.start.position).chain(goals).collect()
    }

    /// The settings of an agent that starts now.
    pub fn agent_config(&self, robot: RobotId) -> AgentConfig {
        self.scenario.agent_config(robot, host::random())
    }
}

/// The scenario that the parameter `scenario` names.
pub fn scenario(host: &Host) -> Result<Scenario> {
    let name = host.node.optional::<String>("scenario", "A scenario file, or the name of a shipped one")?;
    let name = name.context("set the parameter scenario, or fleet for a real robot's nodes")?;
    let settings = host.node.optional::<Vec<String>>("set", "Changes to the scenario's keys, each KEY=VALUE")?;
    load_scenario(name.as_ref(), &settings.unwrap_or_default())
}

/// A scenario with `settings`, which stay text so that a node list can pass them on.
pub fn load_scenario(file_or_name: &Path, settings: &[String]) -> Result<Scenario> {
    let parse = |text: &String| Setting::parse(text).map_err(|cause| anyhow!("{text}: {cause}"));
    Ok(Scenario::load_with(file_or_name, &settings.iter().map(parse).collect::<Result<Vec<_>>>()?)?)
}

/// The parameter `seed`.
pub fn seed(host: &Host) -> Result<u64> {
    Ok(host.node.parameter("seed", 1, "Seeds the roadmap, the sensors and the network")? as u64)
}
