//! The police office, the ambulance centre and the fire station: which work each free robot is sent to.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_protocol::RobotId;

use super::knowledge::Knowledge;
use super::options::{self, Work};
use super::{Features, Priorities, Rescue, Role};
use crate::{Information, Job, Task, TaskId, Transmission};

/// How the offices choose.
#[derive(Clone, Debug, Default)]
pub enum Policy {
    /// The nearest known work by road; with none, the nearest place that has not been searched.
    #[default]
    Nearest,
    /// The work that these priorities value most.
    Learned(Arc<Priorities>),
    /// Near work more often than far, but any may be chosen. It makes logs to learn from.
    Trial,
}

impl Policy {
    pub(super) fn choose(&self, role: Role, options: Vec<Work>, seed: u64) -> Option<Work> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let value = |work: &Work| match self {
            // Only the ambulance centre learns when to rather search on.
            Self::Learned(priorities) if role == Role::Ambulance || !work.is_search => {
                priorities.evaluate(role, &work.features)
            }
            _ if work.is_search => f64::MIN,
            Self::Trial => random.random_range(0.0..12.0) - work.distance,
            _ => -work.distance,
        };
        let values: Vec<f64> = options.iter().map(value).collect();
        options.into_iter().zip(values).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(work, _)| work)
    }
}

/// An office's order, and what it was based on.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The order.
    pub task: Task,
    /// Whether it is only to look at a junction.
    pub is_search: bool,
    /// The description of the work.
    pub features: Features,
}

/// They keep nothing that must outlive them: after a restart, the robots tell them all again.
#[derive(Debug)]
pub(crate) struct Offices {
    name: Arc<str>,
    policy: Policy,
    last_number: u64,
    knowledge: Knowledge,
    decisions: BTreeMap<RobotId, Decision>,
}

impl Offices {
    pub fn new(name: Arc<str>, rescue: Rescue, policy: Policy, incarnation: u64) -> Self {
        // Far from the numbers of a ledger that began with the same incarnation.
        let last_number = incarnation ^ 1 << 62;
        Self { name, policy, last_number, knowledge: Knowledge::new(rescue.town), decisions: BTreeMap::new() }
    }

    pub fn decision(&self, robot: RobotId) -> Option<&Decision> {
        self.decisions.get(&robot)
    }

    pub fn hear(&mut self, robot: RobotId, heard: &Transmission) {
        self.knowledge.learn(&heard.information);
        if self.decision(robot).is_some_and(|order| heard.reports.iter().any(|report| report.task == order.task.id)) {
            self.decisions.remove(&robot);
        }
    }

    pub fn news(&self, sequence: u64) -> Vec<Information> {
        self.knowledge.news(sequence)
    }

    /// The orders for these robots. Those of any other robot are withdrawn.
    pub fn orders<'a>(&mut self, robots: impl Iterator<Item = (RobotId, &'a Transmission)>) -> Vec<Task> {
        let robots: BTreeMap<RobotId, &Transmission> = robots.collect();
        self.decisions.retain(|robot, _| robots.contains_key(robot));
        for (robot, heard) in robots.into_iter().filter(|(_, heard)| heard.available) {
            if !self.decisions.contains_key(&robot)
                && let Some(Work { job, is_search, features, .. }) = self.choose(robot, heard)
            {
                self.last_number = self.last_number.wrapping_add(1);
                let task = Task {
                    id: TaskId { issuer: self.name.clone(), number: self.last_number },
                    robot: Some(robot),
                    job,
                };
                self.decisions.insert(robot, Decision { task, is_search, features });
            }
        }
        self.decisions.values().map(|decision| decision.task.clone()).collect()
    }

    fn choose(&self, robot: RobotId, heard: &Transmission) -> Option<Work> {
        let town = &self.knowledge.town;
        let (role, area, water) = heard.information.iter().find_map(|information| match *information {
            Information::Team { robot: member, role, area, water } if member == robot && area < town.areas.len() => {
                Some((role, area, water))
            }
            _ => None,
        })?;
        let taken: Vec<&Job> = self.decisions.values().map(|decision| &decision.task.job).collect();
        self.policy.choose(
            role,
            options::list(&self.knowledge, role, town.entrance(area), water, &taken),
            self.last_number,
        )
    }
}
