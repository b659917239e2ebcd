//! Finds the goals that no run can meet.

use swarm_planner::{Roadmaps, route_radius};
use swarm_world::{Failure, Place, Pose, RobotModel, Segment, Vec2};

use super::{Robot, Scenario};

impl Scenario {
    /// A line for each robot that cannot reach a goal even if alone, or that would end on top of another.
    ///
    /// Such a scenario is valid: it may be there to show how a robot gives up.
    pub fn hopeless_goals(&self) -> Vec<String> {
        let mut roadmaps = Roadmaps::new(self.floor.clone(), 1);
        let radii: Vec<f64> = self.robots.iter().map(|robot| narrowest_radius(&robot.model)).collect();
        let mut findings = Vec::new();
        for (index, robot) in self.robots.iter().enumerate() {
            findings.extend(self.unreachable_goal(robot, radii[index], &mut roadmaps));
            let Some(end) = robot.goals.last().map(|goal| goal.position) else { continue };
            let ends_there = |(other, radius): &(&Robot, &f64)| {
                other.goals.last().is_some_and(|goal| goal.position.distance(end) < radii[index] + **radius)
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
        findings
    }

    fn unreachable_goal(&self, robot: &Robot, radius: f64, roadmaps: &mut Roadmaps) -> Option<String> {
        if self.floor.outline().is_empty() {
            return None;
        }
        let (radius, mut from) = (route_radius(radius, self.pose_error), robot.start.position);
        robot.goals.iter().find_map(|goal| {
            let goal = goal.position;
            // Within its tolerance, a goal by a wall is met. A little more room covers the roadmap's rounding.
            let place = swarm_roadmap::settle(&self.floor, goal, radius + 0.005, self.goal_tolerance).unwrap_or(goal);
            let failure: Failure = roadmaps.route(radius, std::mem::replace(&mut from, place), place).err()?;
            Some(format!("{} cannot reach {}: {failure}", robot.name, Place(goal)))
        })
    }
}

/// Of a disc about the turning point that is within the body. Where that does not pass, the body does in no pose.
fn narrowest_radius(model: &RobotModel) -> f64 {
    let Some(footprint) = &model.footprint else { return model.radius };
    if model.gap(Pose::default(), &Segment::new(Vec2::ZERO, Vec2::ZERO)) > 0.0 {
        return 0.0;
    }
    let corners = footprint.corners();
    let edges = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| Segment::new(from, to));
    edges.map(|edge| edge.distance_squared(Vec2::ZERO)).fold(f64::INFINITY, f64::min).sqrt()
}
