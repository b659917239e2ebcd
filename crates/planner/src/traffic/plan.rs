//! One robot's part of the schedule.

use std::collections::VecDeque;

use swarm_protocol::TRACKING;
use swarm_world::{Segment, Vec2};

/// Routes are cut into steps no longer than this, which is how closely one robot can follow another, m.
pub const STEP_LENGTH: f64 = 0.25;

/// How much floor a robot takes up in the schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// Of the space that its guard holds when it stands: two robots can never be nearer than the sum, m.
    pub radius: f64,
    /// Its part of the gap that plans leave between two robots, m.
    pub margin: f64,
    /// m/s.
    pub speed: f64,
}

impl Size {
    pub fn new(radius: f64, pose_error: f64, speed: f64) -> Self {
        let radius = radius + pose_error + TRACKING;
        Self { radius, margin: (0.27 * radius).max(0.045), speed }
    }

    /// The distance that plans keep between the centres of two robots.
    pub fn planned_distance(&self, other: &Size) -> f64 {
        self.radius + other.radius + self.margin + other.margin
    }

    /// Two robots whose paths come nearer than this take turns. It is less than the planned distance, which
    /// searches check only at the ends of each move.
    pub fn conflict_distance(&self, other: &Size) -> f64 {
        self.radius + other.radius + 0.45 * (self.margin + other.margin)
    }
}

/// A short straight move. Its times only put moves in order: no robot ever waits for a clock.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub path: Segment,
    pub depart: f64,
    pub arrive: f64,
    /// Whether the step is in the schedule at all. A trip across open floor is not.
    pub ordered: bool,
    /// Whether the robot passes others here by itself.
    pub open: bool,
}

/// The steps that a robot has left, and then a rest that lasts until it is given more.
#[derive(Clone, Debug)]
pub struct Plan {
    pub size: Size,
    pub route: u64,
    /// The index of the last waypoint reached; the first step leads to the next.
    pub reached: u32,
    pub steps: VecDeque<Step>,
    /// Of all the steps, m.
    pub length: f64,
    /// How many of the steps the robot may drive.
    pub released: usize,
    pub rest: Vec2,
    /// The least gap at which other plans pass the rest and count on the robot to stay, m.
    pub tolerated_gap: f64,
}

impl Plan {
    pub fn standing(size: Size, route: u64, place: Vec2) -> Self {
        Self {
            size,
            route,
            reached: 0,
            steps: VecDeque::new(),
            length: 0.0,
            released: 0,
            rest: place,
            tolerated_gap: f64::INFINITY,
        }
    }

    /// When the rest begins.
    pub fn end_time(&self) -> f64 {
        self.steps.back().map_or(f64::NEG_INFINITY, |step| step.arrive)
    }

    /// The last waypoint reached, and all after it.
    pub fn points(&self) -> impl Iterator<Item = Vec2> {
        self.steps.iter().map(|step| step.path.from).chain([self.rest])
    }

    /// The index of the waypoint that a step leads to.
    pub fn waypoint_after(&self, step: usize) -> u32 {
        self.reached + 1 + step as u32
    }

    /// The step that leads to a waypoint which is yet to be reached.
    pub fn step_to(&self, waypoint: u32) -> usize {
        (waypoint - self.waypoint_after(0)) as usize
    }

    /// Adds a straight move from the rest, which becomes the new rest.
    pub fn push(&mut self, to: Vec2, depart: f64, arrive: f64, ordered: bool) {
        let path = Segment::new(self.rest, to);
        if path.length() > 1e-6 {
            self.steps.extend(timed_pieces(path, depart, arrive).map(|(path, depart, arrive)| Step {
                path,
                depart,
                arrive,
                ordered,
                open: !ordered,
            }));
            self.length += path.length();
            (self.rest, self.tolerated_gap) = (to, f64::INFINITY);
        }
    }

    /// Keeps the first `count` steps.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first_dropped) = self.steps.get(count) {
            (self.rest, self.tolerated_gap) = (first_dropped.path.from, f64::INFINITY);
        }
        self.steps.truncate(count);
        self.length = self.steps.iter().map(|step| step.path.length()).sum();
        self.released = self.released.min(count);
    }
}

/// The steps of a move at an even speed, each with its departure and arrival.
pub fn timed_pieces(path: Segment, depart: f64, arrive: f64) -> impl Iterator<Item = (Segment, f64, f64)> {
    let each = (arrive - depart) / (path.length() / STEP_LENGTH).ceil().max(1.0);
    (0..)
        .zip(path.pieces(STEP_LENGTH))
        .map(move |(index, piece)| (piece, depart + each * f64::from(index), depart + each * f64::from(index + 1)))
}
