//! The goals that a robot has been given.

use std::collections::VecDeque;

use swarm_protocol::{Errand, Failure, Guidance, Status};
use swarm_world::{Goal, Pose, wrap_angle};

use crate::Body;

/// At a goal in a thoroughfare, a robot may have to make way again and again before it can come to rest. It has arrived
/// when it is there so long after it first was, s.
const JOSTLING_TIME: f64 = 10.0;

#[derive(Debug)]
pub(crate) struct Errands {
    /// The last goal stays after arrival, so that a robot that has made way comes back.
    goals: VecDeque<Goal>,
    id: u64,
    tolerance: f64,
    first_at_goal: Option<f64>,
    arrived: bool,
    failure: Option<Failure>,
}

impl Errands {
    pub fn new(incarnation: u64, tolerance: f64) -> Self {
        Self { goals: VecDeque::new(), id: incarnation, tolerance, first_at_goal: None, arrived: false, failure: None }
    }

    pub fn replace(&mut self, goals: Vec<Goal>) {
        let usable = goals.iter().all(|goal| Pose { position: goal.position, yaw: goal.yaw.unwrap_or(0.0) }.is_valid());
        self.goals = if usable { goals.into() } else { VecDeque::new() };
        self.failure = (!usable).then_some(Failure::GoalOutsideMap);
        self.id = self.id.wrapping_add(1);
        (self.first_at_goal, self.arrived) = (None, false);
    }

    /// Gives up when the planner has.
    pub fn learn(&mut self, guidance: &Guidance) {
        if let Status::Failed(failure) = guidance.beyond
            && guidance.errand == Some(self.id)
        {
            self.replace(Vec::new());
            self.failure = Some(failure);
        }
    }

    pub fn id(&self) -> Option<u64> {
        self.goals.front().map(|_| self.id)
    }

    pub fn left(&self) -> usize {
        self.goals.len() - usize::from(self.arrived)
    }

    pub fn current(&self, pose_error: f64) -> Option<Errand> {
        let tolerance = (0.95 * (self.tolerance - pose_error)).max(0.01);
        self.goals.front().map(|&goal| Errand { id: self.id, goal, tolerance, is_last: self.goals.len() == 1 })
    }

    /// What the robot is doing when it has no reason of its own to move.
    pub fn resting_status(&self) -> Option<Status> {
        match self.goals.front() {
            Some(_) => self.arrived.then_some(Status::Arrived),
            None => Some(self.failure.map_or(Status::Idle, Status::Failed)),
        }
    }

    /// Ticks off a goal at which the robot need not stop, or is not left to.
    pub fn note_position(&mut self, now: f64, body: &Body) {
        let Some(errand) = self.current(body.pose_error) else { return };
        let precision = if body.model.footprint.is_some() { Goal::YAW_PRECISION } else { 0.5 * Goal::YAW_TOLERANCE };
        if errand.goal.position.distance(body.pose.position) > errand.tolerance
            || self.yaw_to_face(body, precision).is_some()
        {
            return;
        }
        if errand.is_last {
            self.arrived |= now - *self.first_at_goal.get_or_insert(now) > JOSTLING_TIME;
        } else {
            self.goals.pop_front();
            self.id = self.id.wrapping_add(1);
        }
    }

    /// At the goal's place: the heading still to take, or else the robot has arrived.
    pub fn settle(&mut self, body: &Body) -> Option<f64> {
        let is_content = self.arrived || body.model.footprint.is_some();
        let yaw = self.yaw_to_face(body, if is_content { Goal::YAW_PRECISION } else { 0.3 * Goal::YAW_TOLERANCE });
        self.arrived |= yaw.is_none() && self.goals.len() == 1;
        yaw
    }

    fn yaw_to_face(&self, body: &Body, precision: f64) -> Option<f64> {
        let yaw = self.goals.front()?.yaw?;
        (wrap_angle(yaw - body.pose.yaw).abs() > precision).then_some(yaw)
    }
}
