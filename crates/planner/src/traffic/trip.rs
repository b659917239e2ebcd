//! What the planner keeps about each robot's errand.

use swarm_protocol::{Errand, Failure, Status};
use swarm_world::{RobotModel, Vec2};

/// A goal fails when its robot has been blocked at one place for this long, s.
const PATIENCE: f64 = 180.0;
/// Setbacks nearer together than this are at one place, m.
const SAME_PLACE: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Trip {
    pub model: RobotModel,
    pub route_radius: f64,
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
            route_radius: model.radius,
            model,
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
            route_radius: self.route_radius,
            ..Self::idle(self.model.clone())
        };
    }

    /// Whether a robot that rests at `place` has arrived.
    pub fn is_served_by(&self, place: Vec2) -> bool {
        self.errand.is_some_and(|errand| errand.goal.position.distance(place) <= errand.tolerance)
    }

    pub fn fail(&mut self, failure: Failure) {
        (self.destination, self.held_up) = (None, Some(Status::Failed(failure)));
    }

    /// Notes that the robot, at `position`, could not go on. Gives up if that has long been so, unless the number of
    /// robots `under_way` that may be to blame is still falling.
    pub fn suffer_setback(&mut self, now: f64, position: Vec2, obstruction: Vec2, under_way: usize) {
        self.blocked.take_if(|setbacks| under_way < setbacks.under_way);
        let Setbacks { since, place, count, .. } =
            self.blocked.get_or_insert(Setbacks { since: now, place: position, count: 0, under_way });
        if place.distance(position) < SAME_PLACE {
            *count += 1;
            if now - *since > PATIENCE && *count >= 8 && self.destination.is_some() {
                self.fail(Failure::Obstructed(obstruction));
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
