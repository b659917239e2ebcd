//! What the planner keeps about each robot's errand.

use swarm_protocol::{Errand, Failure, Status};
use swarm_roadmap::LocalPlanner;
use swarm_world::{Floor, Footprint, Goal, Pose, RobotModel, Vec2, wrap_angle};

use swarm_roadmap::route_radius;

/// A goal fails when its robot has been blocked at one place for this long, s.
const PATIENCE: f64 = 180.0;
/// And this much longer for each other robot under way, where traffic is to blame, s.
const PATIENCE_FOR_EACH: f64 = 40.0;
/// Setbacks nearer together than this are at one place, m.
const SAME_PLACE: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Trip {
    pub model: RobotModel,
    pub pose_error: f64,
    /// Whether a robot with a footprint is not just where its plan says, as when it was told to stand while it moved.
    pub is_unsettled: bool,
    pub errand: Option<Errand>,
    /// When the errand was first heard.
    pub since: f64,
    /// Where the robot fits at its goal; `None` without a goal, or once it has failed.
    pub destination: Option<Vec2>,
    /// How long the trip would take on an empty floor, s.
    pub time_alone: f64,
    /// Why the plan does not end at the goal, once planning has been tried.
    pub held_up: Option<Status>,
    pub retry_at: f64,
    /// Whose step the next step waits for.
    pub awaited: Option<Status>,
    /// When the robot last reached a waypoint, or had none to reach.
    pub advanced_at: f64,
    /// How near the robot has come to the end of its plan, which is all the progress that a detour shows.
    pub nearest: f64,
    /// After a jam, the robot takes turns on open floor too, until then.
    pub ordered_until: f64,
    blocked: Option<Setbacks>,
}

/// A run of setbacks at one place.
#[derive(Clone, Copy, Debug)]
struct Setbacks {
    since: f64,
    place: Vec2,
    count: u32,
    /// How many robots were under way at the first.
    under_way: usize,
}

impl Trip {
    pub fn idle(model: RobotModel) -> Self {
        Self {
            model,
            pose_error: 0.0,
            is_unsettled: false,
            errand: None,
            since: 0.0,
            destination: None,
            time_alone: 0.0,
            held_up: None,
            retry_at: f64::NEG_INFINITY,
            awaited: None,
            advanced_at: 0.0,
            nearest: f64::INFINITY,
            ordered_until: f64::NEG_INFINITY,
            blocked: None,
        }
    }

    pub fn begin(&mut self, now: f64, errand: Option<Errand>) {
        let destination = errand.map(|errand| errand.goal.position);
        *self = Self {
            errand,
            since: now,
            advanced_at: now,
            destination,
            pose_error: self.pose_error,
            ..Self::idle(self.model.clone())
        };
    }

    /// Whether a robot that rests at `place` has arrived.
    pub fn is_served_by(&self, place: Vec2) -> bool {
        self.errand.is_some_and(|errand| errand.goal.position.distance(place) <= errand.tolerance)
    }

    /// Likewise, but a robot with a footprint must face the right way, since it needs a plan even to turn.
    pub fn is_met_by(&self, pose: Pose) -> bool {
        let faces = |yaw: f64| wrap_angle(yaw - pose.yaw).abs() <= Goal::YAW_PRECISION;
        self.is_served_by(pose.position) && self.goal_at(pose.position).yaw.is_none_or(faces)
    }

    /// `place`, with the heading that the robot's plan must end with there.
    pub fn goal_at(&self, place: Vec2) -> Goal {
        let errand = self.errand.filter(|_| self.model.footprint.is_some() && self.is_served_by(place));
        Goal { position: place, yaw: errand.and_then(|errand| errand.goal.yaw) }
    }

    /// Whether a footprint at `pose` is nearer to a wall than its guard lets it drive, and an error could explain it.
    pub fn may_have_wandered(&self, floor: &Floor, pose: Pose) -> bool {
        let is_too_near = |footprint: &Footprint| {
            LocalPlanner { floor, footprint, margin: 0.0 }.gap(pose, self.pose_error) < self.pose_error
        };
        floor.is_free(pose.position) && self.model.footprint.as_deref().is_some_and(is_too_near)
    }

    pub fn route_radius(&self) -> f64 {
        route_radius(self.model.radius, self.pose_error)
    }

    pub fn fail(&mut self, failure: Failure) {
        (self.destination, self.held_up) = (None, Some(Status::Failed(failure)));
    }

    /// Notes that the robot, at `position`, could not go on. Gives up if that has long been so, unless the number of
    /// robots `under_way` that may be to blame is still falling.
    pub fn suffer_setback(&mut self, now: f64, position: Vec2, failure: Failure, under_way: usize) {
        self.blocked.take_if(|setbacks| under_way < setbacks.under_way);
        let Setbacks { since, place, count, .. } =
            self.blocked.get_or_insert(Setbacks { since: now, place: position, count: 0, under_way });
        if place.distance(position) < SAME_PLACE {
            *count += 1;
            let patience = PATIENCE + PATIENCE_FOR_EACH * under_way.saturating_sub(1) as f64;
            if now - *since > patience && *count >= 8 && self.destination.is_some() {
                self.fail(failure);
            }
        } else if now - *since > PATIENCE {
            self.blocked = None;
        }
    }

    /// Whether the robot has had waypoints to drive to, and has reached none for longer than that can take.
    pub fn is_stuck(&self, now: f64, round_trip: f64, in_the_open: bool) -> bool {
        let manoeuvre = 0.3 / self.model.max_speed + 3.0 / self.model.max_turn_rate;
        now - self.advanced_at > (if in_the_open { 6.0 } else { 2.0 }) + 1.5 * manoeuvre + 3.0 * round_trip
    }
}
