//! What is in the way but not on the map: robots that cannot be moved, and things that robots have seen.

use std::ops::Range;

use swarm_protocol::{RobotId, Space};
use swarm_world::{Bounds, Buckets, Pose, Segment, Vec2};

use super::steps::{Size, Sweep};

/// Sightings nearer together than this are one, m.
const RESOLUTION: f64 = 0.04;
/// Gaps between sightings are looked for this far from a robot, m.
const GAP_RANGE: f64 = 3.0;
/// The oldest sightings are dropped beyond this many.
const MOST_SIGHTINGS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    Robot(RobotId),
    Obstacle(Vec2),
}

#[derive(Debug)]
pub struct Hazards {
    robots: Vec<(RobotId, Space, Bounds)>,
    /// Each point, and when it was reported; oldest first.
    sightings: Vec<(Vec2, f64)>,
    index: Buckets<(Vec2, f64)>,
}

impl Default for Hazards {
    fn default() -> Self {
        Self { robots: Vec::new(), sightings: Vec::new(), index: Buckets::new(&[], 1.0, |_| Vec2::ZERO) }
    }
}

impl Hazards {
    pub fn robot(&self, robot: RobotId) -> Option<Space> {
        self.robots.iter().find(|entry| entry.0 == robot).map(|entry| entry.1)
    }

    pub fn set_robot(&mut self, robot: RobotId, space: Option<Space>) {
        self.robots.retain(|entry| entry.0 != robot);
        self.robots.extend(space.map(|space| (robot, space, space.bounds())));
    }

    /// Adds the points that are news, and gives the box around those.
    pub fn sight(&mut self, now: f64, points: impl Iterator<Item = Vec2>) -> Option<Bounds> {
        let is_known = |point: Vec2| {
            self.index.near(Bounds::around(point, RESOLUTION)).any(|known| known.0.distance(point) < RESOLUTION)
        };
        let news: Vec<Vec2> = points.filter(|&point| !is_known(point)).collect();
        let bounds = Bounds::of(news.iter().copied())?;
        self.sightings.extend(news.into_iter().map(|point| (point, now)));
        self.sightings.drain(..self.sightings.len().saturating_sub(MOST_SIGHTINGS));
        self.reindex();
        Some(bounds)
    }

    /// Forgets the sightings from before `time`: people walk on, and boxes are carried off.
    pub fn forget_before(&mut self, time: f64) {
        if self.sightings.first().is_some_and(|oldest| oldest.1 < time) {
            self.sightings.retain(|sighting| sighting.1 >= time);
            self.reindex();
        }
    }

    /// The nearest hazard within `reach` of `point`, and its distance.
    pub fn nearest(&self, point: Vec2, reach: f64) -> Option<(Hazard, f64)> {
        let mut nearest = (None, reach);
        for (robot, space, _) in self.robots.iter().filter(|entry| entry.2.grown(reach).contains(point)) {
            let beyond = (0..Space::SIDES).map(|side| point.dot(Space::normal(side)) - space.reach[side]);
            let distance = beyond.fold(f64::NEG_INFINITY, f64::max);
            if distance < nearest.1 {
                nearest = (Some(Hazard::Robot(*robot)), distance);
            }
        }
        if !self.sightings.is_empty() {
            for &(seen, _) in self.index.near(Bounds::around(point, reach)) {
                if seen.distance_squared(point) < nearest.1 * nearest.1.max(0.0) {
                    nearest = (Some(Hazard::Obstacle(seen)), seen.distance(point));
                }
            }
        }
        Some((nearest.0?, nearest.1))
    }

    /// The first hazard that comes within `distance` of `path`, leaving out its start.
    pub fn along(&self, path: Segment, distance: f64) -> Option<Hazard> {
        self.nearest(path.from.midpoint(path.to), distance + path.length() / 2.0)?;
        path.pieces(0.12).find_map(|piece| Some(self.nearest(piece.to, distance)?.0))
    }

    /// A hazard that a robot comes nearer to than `gap`.
    pub fn beside(&self, sweep: &Sweep, size: &Size, gap: f64) -> Option<Hazard> {
        match &sweep.room {
            Some(room) => Some(self.nearest_to(room, gap)?.0),
            None => self.along(sweep.path, size.radius + gap),
        }
    }

    /// The nearest hazard within `reach` of `room`, and its gap.
    pub fn nearest_to(&self, room: &Space, reach: f64) -> Option<(Hazard, f64)> {
        let robots = self.robots.iter().map(|(robot, space, _)| (Hazard::Robot(*robot), room.gap(space)));
        let seen = self.index.near(room.bounds().grown(reach.max(0.0) + RESOLUTION));
        // A sighting stands for all that is near it, and a footprint cannot swerve round the difference.
        let points = seen.map(|&(point, _)| (Hazard::Obstacle(point), room.gap(&Space::disc(point, RESOLUTION))));
        robots.chain(points).filter(|hazard| hazard.1 < reach).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The middle of each gap between two things seen near `place` whose width is in `widths`, facing through it.
    pub fn gaps_near(&self, place: Vec2, widths: Range<f64>) -> Vec<Pose> {
        let mut gaps = Vec::new();
        for &(left, _) in self.index.near(Bounds::around(place, GAP_RANGE)) {
            for &(right, _) in self.index.near(Bounds::around(left, widths.end)).filter(|right| left.x < right.0.x) {
                let (middle, width) = (left.midpoint(right), left.distance(right));
                if widths.contains(&width) && self.nearest(middle, width / 2.0 - 1e-3).is_none() {
                    gaps.push(Pose { position: middle, yaw: (right - left).perp().to_angle() });
                }
            }
        }
        gaps
    }

    fn reindex(&mut self) {
        self.index = Buckets::new(&self.sightings, 0.3, |sighting| sighting.0);
    }
}
