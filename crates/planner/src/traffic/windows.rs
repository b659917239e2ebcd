//! When one robot may use a place, given everyone else's plans.

use swarm_protocol::RobotId;
use swarm_world::{Segment, Vec2};

use super::plan::Plan;
use super::schedule::{Booking, HEADWAY, Layers, Schedule, Use, overruns};
use super::steps::{Move, Size, Sweep};

/// Two robots may end this much farther apart than their guards need, and no nearer, m.
pub const RESTING_GAP: f64 = 0.015;

/// A span of time in which a place is free.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub from: f64,
    pub until: f64,
    /// What it costs, in seconds, that resting robots must make way.
    pub toll: f64,
}

/// How a search treats the other robots.
#[derive(Clone, Copy)]
pub struct Manners<'a> {
    /// The toll for passing through a robot's rest; infinite if it is not to be moved.
    pub toll: &'a dyn Fn(RobotId, &Plan) -> f64,
    /// How long a resting robot is given to make way, s. `None` plans for when all others have come to rest.
    pub notice: Option<f64>,
}

/// The part of a route that a piece of floor is. The ends may be nearer to others than plans otherwise come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The move from the robot's rest onto the roadmap.
    Entry,
    Vertex,
    /// A move from one vertex to the next. Those of discs are so short that their ends stand for them.
    Edge,
    /// The move off the roadmap to the destination.
    Exit,
    /// A move from the rest straight to the destination.
    Direct,
    Destination,
}

/// One robot's view of the schedule.
pub struct Outlook<'a> {
    pub schedule: &'a Schedule,
    pub robot: RobotId,
    pub plan: &'a Plan,
    pub now: f64,
    pub manners: Manners<'a>,
}

impl Outlook<'_> {
    /// When the robot can set off.
    pub fn begin(&self) -> f64 {
        self.manners.notice.map_or(self.now, |_| self.plan.end_time().max(self.now))
    }

    /// Appends to `windows`, in order, those of `mv` that the robot could get to in time. `busy` is scratch space.
    pub fn windows(&self, mv: &Move, part: Part, busy: &mut Vec<(f64, f64)>, windows: &mut Vec<Window>) {
        busy.clear();
        let (mut toll, mut toll_from) = (0.0, f64::INFINITY);
        let earliest = self.earliest_at(mv.path.from);
        self.conflicts(self.layers_at(mv.path.from), mv, part, |booking, other| {
            match (booking.kind, self.manners.notice) {
                (Use::Rest, notice) => {
                    let price = (self.manners.toll)(booking.robot, other);
                    let from = notice.map_or(f64::NEG_INFINITY, |_| booking.from);
                    let gone = notice.map_or(f64::NEG_INFINITY, |notice| {
                        from.max(self.now) + notice * other.size.radius / other.size.speed
                    });
                    busy.push((from - HEADWAY, if price.is_finite() { gone } else { f64::INFINITY }));
                    (toll, toll_from) = (toll + price, toll_from.min(from));
                }
                _ if booking.is_released => busy.push((f64::NEG_INFINITY, booking.until + HEADWAY)),
                // One robot's steps come in order, so most just lengthen the span before.
                _ => match busy.last_mut() {
                    Some(last) if (last.0..=last.1).contains(&(booking.from - HEADWAY)) => {
                        last.1 = last.1.max(booking.until + HEADWAY)
                    }
                    _ => busy.push((booking.from - HEADWAY, booking.until + HEADWAY)),
                },
            }
        });
        busy.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut from = self.now;
        for &(until, free_again) in busy.iter().chain(&[(f64::INFINITY, f64::INFINITY)]) {
            if until > from && until >= earliest {
                windows.push(Window { from, until, toll: if from >= toll_from { toll } else { 0.0 } });
            }
            from = from.max(free_again);
        }
    }

    /// The bookings that can matter at a place.
    pub fn layers_at(&self, place: Vec2) -> Layers {
        self.manners.notice.map_or(Layers::Rests, |_| Layers::During(self.earliest_at(place), f64::INFINITY))
    }

    /// Whether any booking comes near the circle around the robot on `path`.
    pub fn is_contested(&self, layers: Layers, path: Segment) -> bool {
        let mut is_contested = false;
        self.schedule.near_in(layers, self.robot, &self.plan.size, &Sweep::round(path), |_, _, _| is_contested = true);
        is_contested
    }

    /// Visits the bookings that the robot cannot share the floor of `mv` with.
    #[inline]
    pub fn conflicts(&self, layers: Layers, mv: &Move, part: Part, mut visit: impl FnMut(&Booking, &Plan)) {
        let (plan, size, is_round) = (self.plan, &self.plan.size, self.plan.footprint.is_none());
        if is_round || self.is_contested(layers, mv.path) {
            plan.sweeps(mv, |sweep| {
                self.schedule.near_in(layers, self.robot, size, sweep, |booking, other, distance| {
                    if (is_round && part == Part::Vertex) || self.is_too_near(mv, part, booking, other, distance) {
                        visit(booking, other);
                    }
                });
            });
        }
    }

    fn is_too_near(&self, mv: &Move, part: Part, booking: &Booking, other: &Plan, distance: f64) -> bool {
        let size: &Size = &self.plan.size;
        let touching = size.radius + other.size.radius + RESTING_GAP;
        let from_end = |end, yaw| booking.distance(&self.plan.standing_at(end, yaw), [other.size.radius, size.radius]);
        // Neighbours that the robot already stands beside, or will, only forbid coming nearer still.
        let beside_start = || {
            let from_start = from_end(mv.path.from, mv.yaws[0]);
            // A footprint cannot turn away without coming nearer first, so it may as far as the guards allow.
            let is_turning_away = self.plan.footprint.is_some()
                && booking.kind == Use::Rest
                && from_start < size.planned_distance(&other.size);
            let nearest =
                (from_start - 0.004).min(if is_turning_away { touching - RESTING_GAP / 2.0 } else { f64::INFINITY });
            (booking.kind != Use::Move || !overruns(self.plan, other, from_start)) && distance > nearest
        };
        let beside_end =
            || booking.kind == Use::Rest && distance > (from_end(mv.path.to, mv.yaws[2]) - 0.004).max(touching - 0.004);
        match part {
            Part::Destination => booking.kind != Use::Rest || distance < touching,
            Part::Vertex | Part::Edge => distance < size.passing_distance(&other.size),
            _ => {
                distance < size.conflict_distance(&other.size)
                    && (part == Part::Exit || !beside_start())
                    && (part == Part::Entry || !beside_end())
            }
        }
    }

    fn earliest_at(&self, place: Vec2) -> f64 {
        self.begin() + self.plan.rest.distance(place) / self.plan.size.speed
    }
}
