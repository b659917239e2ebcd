//! The shipped rescue, moved to other towns.

use std::sync::Arc;

use swarm_mission::Setting;
use swarm_mission::rescue::{Policy, Rescue, Town};
use swarm_sim::{Scenario, Simulation};
use swarm_world::Floor;

/// Logs are made in towns from this number on, and all measuring is done below it.
pub(crate) const FIRST_TRAINING_TOWN: u64 = 1 << 32;

/// The town and the earthquake of this number, under a centre with `policy`, or with none.
pub(crate) fn simulation(number: u64, policy: Option<Policy>) -> Simulation {
    let mut scenario = Scenario::shipped("rescue").expect("the shipped scenarios are tested");
    let town = Town::generate(number, Town::USUAL_STREETS);
    scenario.floor = Arc::new(Floor::new(None, town.obstacles().collect()));
    if let Some(mission) = &mut scenario.mission {
        let rescue = mission.setting.rescue.clone().map(|rescue| Rescue { town: Arc::new(town), ..rescue });
        mission.setting = Arc::new(Setting { floor: scenario.floor.clone(), rescue, ..(*mission.setting).clone() });
        (mission.has_centre, mission.policy) = (policy.is_some(), policy.unwrap_or_default());
    }
    Simulation::new(&scenario, number)
}
