//! Finds the goals and tasks that no run can meet.

use swarm_mission::{Dispatcher, Job};
use swarm_roadmap::{Roadmaps, route_radius, settle};
use swarm_world::{Failure, Goal, Place, RobotModel};

use super::{Robot, Scenario};

/// Of one robot's goals, and of the tasks. Each costs a search that fails.
const MOST_NAMED: usize = 10;

impl Scenario {
    /// A line for the first goals that each robot cannot reach even if alone, for each robot that would end on top of
    /// another, and for the first tasks that no robot can reach.
    ///
    /// Such a scenario is valid: it may be there to show how a robot gives up.
    pub fn hopeless_goals(&self) -> Vec<String> {
        let mut roadmaps = Roadmaps::new(self.floor.clone(), 1);
        let radii: Vec<f64> = self.robots.iter().map(|robot| inner_radius(&robot.model)).collect();
        let mut findings = Vec::new();
        for (index, robot) in self.robots.iter().enumerate() {
            findings.extend(self.unreachable_goals(robot, &mut roadmaps));
            let Some(end) = robot.goals.last().map(|goal| goal.position) else { continue };
            let ends_there = |(other, radius): &(&Robot, &f64)| {
                other.goals.last().is_some_and(|goal| {
                    goal.position.distance(end) + self.goal_tolerance / 2.0 <= radii[index] + **radius
                })
            };
            if let Some((other, _)) = self.robots[..index].iter().zip(&radii).find(ends_there) {
                findings.push(format!(
                    "{} and {} both end at {}, where only one fits",
                    other.name,
                    robot.name,
                    Place(end)
                ));
            }
        }
        findings.extend(self.hopeless_tasks());
        findings
    }

    fn hopeless_tasks(&self) -> Vec<String> {
        let Some(mission) = &self.mission else { return Vec::new() };
        let mut dispatcher = Dispatcher::new(mission.setting.clone());
        let findings = mission.tasks.iter().zip(1..).filter_map(|(task, number)| {
            let stops = match &task.job {
                Job::Patrol { places, .. } => places.iter().copied().map(Job::Go).collect(),
                job => vec![job.clone()],
            };
            let mut reason = None;
            for (index, robot) in self.robots.iter().enumerate() {
                if task.robot.as_ref().is_none_or(|name| *name == robot.name) {
                    let obstacle = |stop| dispatcher.cost(index, robot.start.position, stop).err();
                    reason = Some(stops.iter().find_map(obstacle)?);
                }
            }
            Some(format!("task {number} cannot be done: {}", reason?))
        });
        findings.take(MOST_NAMED).collect()
    }

    fn unreachable_goals(&self, robot: &Robot, roadmaps: &mut Roadmaps) -> Vec<String> {
        if self.floor.outline().is_empty() {
            return Vec::new();
        }
        let findings = robot.goals.iter().filter_map(|&goal| {
            // Within its tolerance, a goal by a wall is met. A little more room covers the roadmap's rounding.
            let settle = |radius| {
                settle(&self.floor, goal.position, route_radius(radius, self.pose_error) + 0.005, self.goal_tolerance)
            };
            let place = settle(robot.model.radius).or_else(|| settle(inner_radius(&robot.model)));
            let settled = Goal { position: place.unwrap_or(goal.position), ..goal };
            match roadmaps.route_of(&robot.model, self.pose_error, robot.start, settled).err()? {
                // A footprint may yet fit elsewhere within the tolerance.
                Failure::GoalBlocked if place.is_some() => None,
                failure => Some(format!("{} cannot reach {}: {failure}", robot.name, Place(goal.position))),
            }
        });
        findings.take(MOST_NAMED).collect()
    }
}

/// Of a disc about the turning point that the body covers, whichever way it faces.
fn inner_radius(model: &RobotModel) -> f64 {
    let core = model.footprint.as_ref().map(|footprint| footprint.core());
    core.map_or(model.radius, |(centre, radius)| (radius - centre.length()).max(0.0))
}
