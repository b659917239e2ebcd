//! Logs of what the offices chose, and of what came of it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use swarm_mission::rescue::{Decision, Disaster, Features, Fires, Policy, Role};
use swarm_mission::{AreaId, Job, Version};
use swarm_protocol::RobotId;
use swarm_sim::{Simulation, World};

use crate::towns::{FIRST_TRAINING_TOWN, simulation};

/// A road was worth opening if an ambulance or a brigade drives it this soon after the order, s.
const ROAD_HORIZON: f64 = 120.0;
/// Spraying is judged by what it has saved this long after, s.
const FIRE_HORIZON: u32 = 200;
/// A search saves nobody, but is worth more than a rescue that fails.
const SEARCH_WORTH: f64 = 0.01;

/// One order, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// Whose order it was.
    pub role: Role,
    /// What the office knew of the work.
    pub features: Features,
    /// Until the robot was free again, s.
    pub duration: f64,
    /// For the police, 1 if the road was used; for an ambulance, the lives saved; for a brigade, the share of the
    /// town that would else have burnt.
    pub gain: f64,
}

/// The choices of many runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The version of this format. It goes with that of the priorities.
    pub swarm_choices: Version<1>,
    /// Each run's choices.
    pub runs: Vec<Vec<Choice>>,
}

impl Log {
    /// Simulates a rescue in each of so many towns, with offices that choose partly by chance.
    pub fn record(towns: u64) -> Self {
        let run = |index| Scribe::default().follow(simulation(FIRST_TRAINING_TOWN + index, Some(Policy::Trial)));
        Self { swarm_choices: Version, runs: (0..towns).into_par_iter().map(run).collect() }
    }
}

/// An order that is being carried out.
struct Open {
    decision: Decision,
    role: Role,
    began: f64,
    rescued_before: usize,
    /// The fires as they would be without this robot's water.
    unfought: Fires,
}

#[derive(Default)]
struct Scribe {
    open: BTreeMap<RobotId, Open>,
    choices: Vec<Choice>,
    /// The roads that the police were sent to: the choice's index, the road, and when.
    roads: Vec<(usize, AreaId, f64)>,
    /// Each second in which a robot of another team was on a road.
    traffic: Vec<(AreaId, f64)>,
}

impl Scribe {
    fn follow(mut self, mut simulation: Simulation) -> Vec<Choice> {
        let mut second = 0;
        while !simulation.is_over() {
            simulation.step();
            let (crew, world) = (simulation.crew(), simulation.world());
            let Some((centre, disaster)) = crew.centre().zip(crew.disaster()) else { continue };
            if std::mem::replace(&mut second, disaster.second()) == second {
                continue;
            }
            for (&robot, &role) in disaster.roles() {
                self.watch(robot, role, world, disaster);
                // A robot's order ends when it takes the next, so that the trip to refill counts too.
                let is_new = |new: &&Decision| self.open.get(&robot).is_none_or(|open| open.decision != **new);
                if let Some(decision) = centre.decision(robot).filter(is_new).cloned() {
                    let (rescued_before, unfought) = (disaster.rescued_by(robot), disaster.fires().clone());
                    let new = Open { decision, role, began: world.time(), rescued_before, unfought };
                    if let Some(ended) = self.open.insert(robot, new) {
                        self.close(robot, ended, world.time(), disaster);
                    }
                }
            }
        }
        for (index, road, ordered) in self.roads {
            let is_use = |&(driven, time): &(AreaId, f64)| driven == road && time < ordered + ROAD_HORIZON;
            self.choices[index].gain = f64::from(self.traffic.iter().any(is_use));
        }
        self.choices
    }

    fn watch(&mut self, robot: RobotId, role: Role, world: &World, disaster: &Disaster) {
        let town = disaster.town();
        let is_driven = |&road: &AreaId| town.areas[road].position.distance(world.pose(robot).position) < 0.6;
        if role != Role::Police {
            self.traffic.extend(town.roads.clone().find(is_driven).map(|road| (road, world.time())));
        }
        if let Some(open) = self.open.get_mut(&robot).filter(|_| role == Role::Brigade) {
            open.unfought.step(town, disaster.sprays().iter().filter(|spray| spray.0 != robot).map(|spray| spray.1));
        }
    }

    fn close(&mut self, robot: RobotId, open: Open, now: f64, disaster: &Disaster) {
        let (town, Decision { task, is_search, features }) = (disaster.town(), open.decision);
        let gain = match task.job {
            Job::RescueArea(_) if is_search => SEARCH_WORTH,
            _ if is_search => return,
            Job::ClearRoute(from, to) => {
                let road = town.areas[from].neighbours.iter().find(|&&road| town.across(road, from) == to);
                self.roads.extend(road.map(|&road| (self.choices.len(), road, open.began)));
                0.0
            }
            Job::RescueArea(_) => (disaster.rescued_by(robot) - open.rescued_before) as f64,
            _ => {
                let left_alone = |mut fires: Fires| {
                    (0..FIRE_HORIZON).for_each(|_| fires.step(town, []));
                    fires.intact(town)
                };
                left_alone(disaster.fires().clone()) - left_alone(open.unfought)
            }
        };
        self.choices.push(Choice { role: open.role, features, duration: now - open.began, gain });
    }
}
