//! What pages, pictures and recordings may see of a run, whoever hosts it.

use std::sync::Arc;

use swarm_protocol::{RobotId, Status};
use swarm_roadmap::Roadmap;
use swarm_world::{Mark, Vec2};

use crate::{Simulation, World};

/// A run as it stands now.
pub trait View {
    /// The truth.
    fn world(&self) -> &World;

    /// What a robot last said that it is doing.
    fn status(&self, robot: RobotId) -> Status;

    /// What is left of a robot's route.
    fn plan(&self, robot: RobotId) -> Vec<Vec2>;

    /// The roadmap that routes are planned on.
    fn roadmap(&self) -> Option<Arc<Roadmap>>;

    /// Whatever else there is to see now. A mark that stays the same is stored once, however often it is given.
    fn marks(&self) -> Vec<Mark> {
        Vec::new()
    }
}

impl View for Simulation {
    fn world(&self) -> &World {
        self.world()
    }

    fn status(&self, robot: RobotId) -> Status {
        self.state(robot).map_or(Status::Idle, |state| state.status)
    }

    fn plan(&self, robot: RobotId) -> Vec<Vec2> {
        self.planner().map_or_else(Vec::new, |planner| planner.plan(robot))
    }

    fn roadmap(&self) -> Option<Arc<Roadmap>> {
        self.planner()?.roadmaps().latest()
    }

    fn marks(&self) -> Vec<Mark> {
        self.crew().marks(self.world())
    }
}
