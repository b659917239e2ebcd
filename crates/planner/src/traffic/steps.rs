//! Robots' sizes, their moves, and the steps that those are cut into.

use swarm_protocol::{Space, TRACKING};
use swarm_world::{RobotModel, Segment, Vec2};

/// Routes are cut into steps no longer than this, which is how closely one robot can follow another, m.
pub const STEP_LENGTH: f64 = 0.25;
/// Likewise for the turns of a robot with a footprint, rad.
const STEP_ANGLE: f64 = 0.4;
const LEAST_MARGIN: f64 = 0.045;

/// How much floor a robot takes up in the schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// Of the circle around the space that its guard holds when it stands, m.
    pub radius: f64,
    /// Of the circle within that space: two robots can never be nearer than the sum, m.
    pub core: f64,
    /// Its part of the gap that plans leave between two robots, m.
    pub margin: f64,
    /// m/s.
    pub speed: f64,
    /// On the spot, with starting and stopping, rad/s.
    pub turn_rate: f64,
}

impl Size {
    pub fn new(model: &RobotModel, radius: f64, pose_error: f64) -> Self {
        let (radius, speed, turn_rate) = (radius + pose_error + TRACKING, model.max_speed, model.max_turn_rate / 2.0);
        // A footprint keeps closer to its route than a disc, which cuts corners.
        let (core, margin) = match model.footprint {
            Some(_) => (model.core_radius() + pose_error + TRACKING, LEAST_MARGIN),
            None => (radius, (0.27 * radius).max(LEAST_MARGIN)),
        };
        Self { radius, core, margin, speed, turn_rate }
    }

    /// How long it takes to drive so far and turn by so much.
    pub fn time_for(&self, length: f64, angle: f64) -> f64 {
        length / self.speed + angle.abs() / self.turn_rate
    }

    /// The distance that plans keep between the centres of two robots.
    pub fn planned_distance(&self, other: &Size) -> f64 {
        self.radius + other.radius + self.margin + other.margin
    }

    /// The distance that is kept where a whole move is checked.
    pub fn passing_distance(&self, other: &Size) -> f64 {
        self.planned_distance(other).midpoint(self.conflict_distance(other))
    }

    /// Two robots whose paths come nearer than this take turns. It is less than the planned distance, which
    /// searches check only at the ends of each move.
    pub fn conflict_distance(&self, other: &Size) -> f64 {
        self.radius + other.radius + 0.45 * (self.margin + other.margin)
    }
}

/// A turn on the spot, a straight drive, and another turn. The heading of a disc does not matter, and is zero.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub path: Segment,
    /// Before, during and after the drive. They count whole turns, so each difference is the way to turn.
    pub yaws: [f64; 3],
}

impl Move {
    pub fn straight(path: Segment, yaw: f64) -> Self {
        Self { path, yaws: [yaw; 3] }
    }

    pub fn still(place: Vec2, yaw: f64) -> Self {
        Self::straight(Segment::new(place, place), yaw)
    }

    pub fn duration(&self, size: &Size) -> f64 {
        size.time_for(self.path.length(), (self.yaws[1] - self.yaws[0]).abs() + (self.yaws[2] - self.yaws[1]).abs())
    }

    /// Its steps, at an even pace from `depart` to `arrive`.
    pub fn steps(self, size: &Size, depart: f64, arrive: f64) -> impl Iterator<Item = Step> + use<> {
        let (Self { path, yaws: [before, along, after] }, pace) =
            (self, (arrive - depart) / self.duration(size).max(1e-9));
        let set_off = depart + pace * size.time_for(0.0, along - before);
        let there = arrive - pace * size.time_for(0.0, after - along);
        let cut = |path: Segment, yaws: [f64; 2], count: f64, depart: f64, arrive: f64| {
            let each = (arrive - depart) / count;
            (0..count as u32).map(move |index| {
                let ends = [f64::from(index), f64::from(index + 1)];
                let [from, to] = ends.map(|end| path.from.lerp(path.to, end / count));
                let yaws = ends.map(|end| yaws[0] + (yaws[1] - yaws[0]) * end / count);
                let [depart, arrive] = ends.map(|end| depart + each * end);
                Step { path: Segment::new(from, to), yaws, depart, arrive, ordered: true, open: false }
            })
        };
        let turn = |place: Vec2, yaws: [f64; 2], depart, arrive| {
            // The slightest turns get no step at all.
            let count = ((yaws[1] - yaws[0]).abs() / STEP_ANGLE - 0.01).ceil();
            cut(Segment::new(place, place), yaws, count, depart, arrive)
        };
        let drives = if path.length() > 1e-6 { (path.length() / STEP_LENGTH).ceil() } else { 0.0 };
        (turn(path.from, [before, along], depart, set_off))
            .chain(cut(path, [along; 2], drives, set_off, there))
            .chain(turn(path.to, [along, after], there, arrive))
    }
}

/// The floor that a robot takes up during a step, or while it stands.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub path: Segment,
    /// The space that a robot with a footprint must hold for it.
    pub room: Option<Space>,
}

impl Sweep {
    /// Of the circle around the robot.
    pub fn round(path: Segment) -> Self {
        Self { path, room: None }
    }
}

/// A short drive or turn. Its times only put moves in order: no robot ever waits for a clock.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub path: Segment,
    /// Before and after.
    pub yaws: [f64; 2],
    pub depart: f64,
    pub arrive: f64,
    /// Whether the step is in the schedule at all. A trip across open floor is not.
    pub ordered: bool,
    /// Whether the robot passes others here by itself.
    pub open: bool,
}
