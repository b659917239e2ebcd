use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_world::{Goal, Pose, Twist, Vec2, is_place};

use crate::{Absence, RobotId, Space, Status};

/// What a robot tells the other robots and the planner, once each period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentState {
    /// Who speaks.
    pub robot: RobotId,
    /// Drawn afresh at each start of the agent.
    pub incarnation: u64,
    /// Counts this incarnation's messages.
    pub sequence: u64,
    /// Where the robot believes that it is, in the map frame.
    pub pose: Pose,
    /// The most that the position can be off, m.
    pub pose_error: f64,
    /// Its velocity, in its own frame.
    pub twist: Twist,
    /// Of the circle around its body, m.
    pub radius: f64,
    /// Whether it takes its share of avoiding others. A robot that stands does not.
    pub reciprocates: bool,
    /// Its body is in here, and stays in here until it is granted more.
    pub held: Space,
    /// The space that it asks for.
    pub wanted: Space,
    /// The newest orders that it has heard.
    pub receipt: Option<Receipt>,
    /// The planner's list of silent robots, repeated so that their space outlives the planner.
    pub absent: Arc<[Absence]>,
    /// Where it wants to go, or has arrived and wants to stay.
    pub errand: Option<Errand>,
    /// How far it is along its route.
    pub progress: Progress,
    /// Points of things that are in its way and not on the map.
    pub obstacles: Vec<Vec2>,
    /// What it is doing.
    pub status: Status,
}

impl AgentState {
    /// Whether it is at its last goal, and done with it, even if it has to make way for others there.
    pub fn has_arrived(&self) -> bool {
        let is_there = self.errand.is_some_and(|errand| errand.goal.is_met_by(self.pose, errand.tolerance));
        self.status == Status::Arrived || (self.status == Status::MakingWay && is_there)
    }

    /// The most obstacle points in one message.
    pub const MAX_OBSTACLES: usize = 64;

    /// Its velocity in the map frame.
    pub fn velocity(&self) -> Vec2 {
        self.pose.heading() * self.twist.linear
    }

    /// Whether every number can be computed with, and every robot named is one of `robots`.
    pub fn is_valid(&self, robots: usize) -> bool {
        self.robot < robots
            && is_place(self.pose.position)
            && self.pose.yaw.is_finite()
            && (0.0..100.0).contains(&self.pose_error)
            && (0.0..100.0).contains(&self.radius)
            && self.twist.linear.abs() < 100.0
            && self.twist.angular.abs() < 100.0
            && self.held.is_valid()
            && self.wanted.is_valid()
            && self.absent.len() <= robots
            && self.absent.iter().all(|absence| absence.is_valid(robots))
            && self.errand.is_none_or(|errand| is_place(errand.goal.position))
            && self.obstacles.len() <= Self::MAX_OBSTACLES
            && self.obstacles.iter().all(|&point| is_place(point))
            && self.status.other_robot().is_none_or(|other| other < robots)
    }
}

/// Names the newest [`crate::Orders`] that a robot has heard. It will take no space from older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The planner's incarnation.
    pub planner: u64,
    /// The orders' sequence number.
    pub sequence: u64,
    /// Changes when the agent starts, and when it turns to another planner. Orders bind only if they repeat it,
    /// which proves that they were written since.
    pub session: u64,
}

/// A robot's current goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    /// Differs from that of each earlier goal of this robot.
    pub id: u64,
    /// The place.
    pub goal: Goal,
    /// How far from it the robot's estimate may end, m.
    pub tolerance: f64,
    /// Whether the robot will stay. If not, a robot that stays at the same place lets it have its turn.
    pub is_last: bool,
}

/// How far a robot is along a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// Which route, as named by [`crate::Guidance::route`].
    pub route: u64,
    /// The index of the last waypoint that it has reached or passed.
    pub waypoint: u32,
}
