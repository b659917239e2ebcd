//! What it costs a robot to get to a job.

use std::sync::Arc;

use swarm_protocol::RobotId;
use swarm_roadmap::{Roadmaps, path_length, route_radius};
use swarm_world::Vec2;

use crate::itinerary::Itinerary;
use crate::{Job, Setting};

/// How many of the oldest waiting tasks are open to a free robot.
pub(crate) const WINDOW: usize = 32;
/// The most viewpoints of a search that are tried as its way in.
const MOST_ENTRANCES: usize = 8;

/// Prices jobs by the routes to them.
#[derive(Debug)]
pub struct Dispatcher {
    setting: Arc<Setting>,
    roadmaps: Roadmaps,
}

impl Dispatcher {
    /// Builds no roadmap yet.
    pub fn new(setting: Arc<Setting>) -> Self {
        Self { roadmaps: Roadmaps::new(setting.floor.clone(), 1), setting }
    }

    /// The seconds that `robot` needs to drive to where the job begins, or why it cannot.
    pub fn cost(&mut self, robot: RobotId, from: Vec2, job: &Job) -> Result<f64, String> {
        let radius = self.setting.route_radius(robot);
        let Some(mut itinerary) = Itinerary::new(job, &self.setting.floor, radius) else { return Ok(0.0) };
        // A bid knows no headings, so a footprint bids with the largest disc inside it.
        let core = route_radius(self.setting.roster[robot].model.core_radius(), self.setting.pose_error);
        let mut distance = 0.0;
        for _ in 0..MOST_ENTRANCES {
            let Some(goal) = itinerary.next()? else { break };
            match self.roadmaps.route(core, from, goal.position) {
                Ok(route) => return Ok(path_length(&route) / self.setting.roster[robot].model.max_speed),
                Err(failure) => itinerary.miss(failure)?,
            }
            distance = from.distance(goal.position);
        }
        itinerary.next().map(|_| distance / self.setting.roster[robot].model.max_speed)
    }

    /// No more than [`Dispatcher::cost`], and quick.
    pub(crate) fn least_cost(&self, robot: RobotId, from: Vec2, job: &Job) -> f64 {
        let first = match job {
            Job::Go(goal) => Some(goal),
            Job::Patrol { places, .. } => places.first(),
            _ => None,
        };
        first.map_or(0.0, |goal| goal.position.distance(from)) / self.setting.roster[robot].model.max_speed
    }
}
