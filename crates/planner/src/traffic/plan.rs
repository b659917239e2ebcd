//! One robot's part of the schedule.

use std::collections::VecDeque;
use std::sync::Arc;

use swarm_protocol::{Space, Waypoint};
use swarm_world::{Footprint, Pose, Segment, Vec2};

use super::steps::{Move, Size, Step, Sweep};

/// The steps that a robot has left, and then a rest that lasts until it is given more.
#[derive(Clone, Debug)]
pub struct Plan {
    pub size: Size,
    pub footprint: Option<Arc<Footprint>>,
    pub route: u64,
    /// The index of the last waypoint reached; the first step leads to the next.
    pub reached: u32,
    pub steps: VecDeque<Step>,
    /// Of all the steps, m.
    pub length: f64,
    /// How many of the steps the robot may drive.
    pub released: usize,
    pub rest: Vec2,
    /// The heading at the rest.
    pub yaw: f64,
    /// The least gap at which other plans pass the rest and count on the robot to stay, m.
    pub tolerated_gap: f64,
}

impl Plan {
    pub fn standing(size: Size, footprint: Option<Arc<Footprint>>, route: u64, pose: Pose) -> Self {
        Self {
            size,
            yaw: if footprint.is_some() { pose.yaw } else { 0.0 },
            footprint,
            route,
            reached: 0,
            steps: VecDeque::new(),
            length: 0.0,
            released: 0,
            rest: pose.position,
            tolerated_gap: f64::INFINITY,
        }
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.rest, yaw: self.yaw }
    }

    #[inline]
    pub fn sweep(&self, path: Segment, [from, to]: [f64; 2]) -> Sweep {
        let room = self.footprint.as_ref().map(|footprint| {
            let (pose, margin) = (Pose { position: path.from, yaw: from }, self.size.radius - footprint.radius());
            Space::turning(footprint, pose, to - from, margin).slid(path.to - path.from)
        });
        Sweep { path, room }
    }

    pub fn standing_at(&self, place: Vec2, yaw: f64) -> Sweep {
        self.sweep(Segment::new(place, place), [yaw; 2])
    }

    pub fn resting(&self) -> Sweep {
        self.standing_at(self.rest, self.yaw)
    }

    /// Visits what the robot would sweep in a move: all at once for a disc, and else step by step.
    #[inline]
    pub fn sweeps(&self, mv: &Move, mut visit: impl FnMut(&Sweep)) {
        // A whole turn sweeps the circle around the body.
        if self.footprint.is_none() || (mv.yaws[2] - mv.yaws[1]).abs() > 0.999 * std::f64::consts::TAU {
            return visit(&Sweep::round(mv.path));
        }
        let mut steps = mv.steps(&self.size, 0.0, 0.0).peekable();
        if steps.peek().is_none() {
            visit(&self.standing_at(mv.path.to, mv.yaws[2]));
        }
        steps.for_each(|step| visit(&self.sweep(step.path, step.yaws)));
    }

    /// The last waypoint reached, and those after it that are released.
    pub fn waypoints(&self) -> Vec<Waypoint> {
        let yaw = |yaw: f64, ordered: bool| (ordered && self.footprint.is_some()).then_some(yaw);
        let (position, facing) =
            self.steps.front().map_or((self.rest, self.yaw), |step| (step.path.from, step.yaws[0]));
        let ends = self.points().skip(1).zip(self.steps.range(..self.released));
        let later =
            ends.map(|(position, step)| Waypoint { position, open: step.open, yaw: yaw(step.yaws[1], step.ordered) });
        [Waypoint { position, open: false, yaw: yaw(facing, true) }].into_iter().chain(later).collect()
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

    /// Adds a move from the rest, whose end becomes the new rest.
    pub fn push(&mut self, mv: Move, depart: f64, arrive: f64, ordered: bool) {
        let count = self.steps.len();
        self.steps.extend(mv.steps(&self.size, depart, arrive).map(|step| Step { ordered, open: !ordered, ..step }));
        if self.steps.len() > count {
            self.length += mv.path.length();
            (self.rest, self.yaw, self.tolerated_gap) = (mv.path.to, mv.yaws[2], f64::INFINITY);
        }
    }

    /// Keeps the first `count` steps.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first_dropped) = self.steps.get(count) {
            (self.rest, self.yaw, self.tolerated_gap) = (first_dropped.path.from, first_dropped.yaws[0], f64::INFINITY);
        }
        self.steps.truncate(count);
        self.length = self.steps.iter().map(|step| step.path.length()).sum();
        self.released = self.released.min(count);
    }
}
