//! The fleet's planner, as a state machine that does no I/O.
//!
//! It has two jobs that do not depend on each other. As the arbiter of space it keeps robots from touching; with
//! routes and traffic order it keeps them from jamming. The host passes each state that arrives to
//! [`Planner::hear`], calls [`Planner::step`] once each period, and sends each robot its orders.

mod arbiter;
mod roll_call;
mod traffic;

use std::sync::Arc;

use swarm_protocol::{AgentState, Guidance, Orders, RobotId, Roster, Space, Status};
use swarm_roadmap::Roadmaps;
use swarm_world::{Floor, Vec2};

use arbiter::Arbiter;
use traffic::Traffic;

/// What a planner is told once, at its start.
#[derive(Clone, Copy, Debug)]
pub struct PlannerConfig {
    /// A number that no earlier start of the planner had.
    pub incarnation: u64,
    /// Seeds the roadmaps.
    pub seed: u64,
    /// Off only to study, in simulation, what happens when each robot just follows its shortest route.
    pub traffic: bool,
}

/// Why a robot cannot be retired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RetireError {
    /// It is not on the roster.
    #[error("no such robot")]
    Unknown,
    /// Its next message would bring it back.
    #[error("it is still heard; switch it off, carry it off the floor, and try again")]
    StillHeard,
}

/// See the crate's description.
#[derive(Debug)]
pub struct Planner {
    config: PlannerConfig,
    sequence: u64,
    arbiter: Arbiter,
    roadmaps: Roadmaps,
    traffic: Traffic,
}

impl Planner {
    /// A planner that knows only the map and the roster. It grants nothing until it has accounted for every robot.
    pub fn new(config: PlannerConfig, floor: Arc<Floor>, roster: &Roster) -> Self {
        Self {
            config,
            sequence: 0,
            arbiter: Arbiter::new(config.incarnation, roster),
            roadmaps: Roadmaps::new(floor, config.seed),
            traffic: Traffic::new(roster, config.incarnation, config.traffic),
        }
    }

    /// Takes in a robot's state. One that is malformed, or older than one already heard, is dropped.
    pub fn hear(&mut self, now: f64, state: Arc<AgentState>) {
        self.arbiter.hear(now, self.sequence, state);
    }

    /// Frees the space of a robot that has been carried off. It rejoins by itself when it is heard again.
    pub fn retire(&mut self, now: f64, robot: RobotId) -> Result<(), RetireError> {
        self.arbiter.retire(now, robot)
    }

    /// One period's orders, in the order of the roster.
    pub fn step(&mut self, now: f64) -> Vec<Orders> {
        self.sequence += 1;
        let missing = self.arbiter.review(self.sequence);
        let grants = self.arbiter.grant(now, self.sequence);
        if missing.is_none() {
            self.traffic.step(now, self.sequence, &self.arbiter, &mut self.roadmaps);
        }
        let orders = grants.into_iter().enumerate().map(|(robot, grant)| {
            let report = self.arbiter.report(robot);
            let guidance = match missing {
                Some(other) => Guidance {
                    errand: report.and_then(|state| state.errand).map(|errand| errand.id),
                    beyond: Status::AwaitingRollCall(other),
                    ..Guidance::default()
                },
                None => self.traffic.guidance(robot),
            };
            Orders {
                planner: self.config.incarnation,
                sequence: self.sequence,
                session: report.and_then(|state| state.receipt).map(|receipt| receipt.session),
                echo: report.map_or(0, |state| state.sequence),
                grant,
                absent: missing.is_none().then(|| self.arbiter.absent().clone()),
                guidance,
            }
        });
        orders.collect()
    }

    /// What is left of a robot's route, released or not.
    pub fn plan(&self, robot: RobotId) -> Vec<Vec2> {
        self.traffic.plan(robot)
    }

    /// Changes whenever [`Planner::plan`] does, other than by being driven.
    pub fn plan_revision(&self, robot: RobotId) -> u64 {
        self.traffic.revision(robot)
    }

    /// All the space that a robot may be using; `None` if it is retired or not yet accounted for.
    pub fn space(&self, robot: RobotId) -> Option<Space> {
        self.arbiter.space(robot)
    }

    /// The roadmaps that it plans on.
    pub fn roadmaps(&self) -> &Roadmaps {
        &self.roadmaps
    }

    /// Likewise, for routes on the map alone.
    pub fn roadmaps_mut(&mut self) -> &mut Roadmaps {
        &mut self.roadmaps
    }
}
