//! The local planner: proofs that a body can turn or drive without coming too near a wall.

use std::f64::consts::{PI, TAU};

use swarm_world::{Bounds, Floor, Footprint, Pose, Segment, Vec2, wrap_angle};

/// The body is never inflated by more than this for one step, which keeps each query small, m.
const LONGEST_STEP: f64 = 0.25;
/// Free headings are looked for in this many directions.
const SEEDS: u32 = 16;

/// What a differential-drive base can do without steering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// Straight ahead, m.
    Drive(f64),
    /// On the spot, counter-clockwise, rad.
    Turn(f64),
}

/// Headings between which a body can turn on the spot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Headings {
    pub middle: f64,
    /// How far they reach to each side; π if the body can turn round and round.
    pub half: f64,
}

impl Headings {
    pub const ALL: Self = Self { middle: 0.0, half: PI };

    pub fn contains(&self, yaw: f64) -> bool {
        self.offset(yaw).abs() <= self.half + 1e-9
    }

    pub fn offset(&self, yaw: f64) -> f64 {
        wrap_angle(yaw - self.middle)
    }

    /// The turn from one of them to another, which may be the long way round.
    pub fn turn(&self, from: f64, to: f64) -> f64 {
        if *self == Self::ALL { wrap_angle(to - from) } else { self.offset(to) - self.offset(from) }
    }
}

/// Checks the motions of one body on one floor.
///
/// A motion is cut into steps, and the body is inflated by as far as any point of it moves in one. If the inflated
/// body is free at the start of each step, so is the whole sweep. Steps are long where there is room, and shrink to
/// [`LocalPlanner::EPSILON`] near walls.
#[derive(Clone, Copy, Debug)]
pub struct LocalPlanner<'a> {
    /// The walls.
    pub floor: &'a Floor,
    /// The body.
    pub footprint: &'a Footprint,
    /// The gap that the body must keep, m.
    pub margin: f64,
}

impl LocalPlanner<'_> {
    /// The shortest step, m. A motion that keeps the margin with less than this to spare may be refused.
    pub const EPSILON: f64 = 0.002;

    /// Whether the body keeps its margin throughout `motion`. It must not begin wholly inside a wall.
    pub fn is_free(&self, from: Pose, motion: Motion) -> bool {
        match motion {
            Motion::Drive(length) => self.can_drive(&self.walls_along(from, length, self.margin), length),
            Motion::Turn(angle) => self.free_turn(&self.walls_around(from.position), from.yaw, angle) == Some(angle),
        }
    }

    /// The gap between the body at `pose` and the walls, up to `limit`.
    pub fn gap(&self, pose: Pose, limit: f64) -> f64 {
        self.least_gap(self.walls_along(pose, 0.0, limit).into_iter(), limit)
    }

    /// The headings that the body can turn to from `pose`; `None` if it has no room even there.
    pub(crate) fn headings_from(&self, pose: Pose) -> Option<Headings> {
        self.grow(&self.walls_around(pose.position), pose.yaw)
    }

    /// The free headings at a place. A narrow range of them is found only if it holds `hint` or its opposite.
    pub(crate) fn headings_at(&self, position: Vec2, hint: f64) -> Vec<Headings> {
        let (walls, mut found) = (self.walls_around(position), Vec::<Headings>::new());
        for yaw in (0..SEEDS).map(|seed| hint + TAU * f64::from(seed) / f64::from(SEEDS)) {
            if !found.iter().any(|headings| headings.contains(yaw)) {
                found.extend(self.grow(&walls, yaw));
            }
        }
        found
    }

    /// The walls within `reach` of the box that a drive sweeps, in the frame of its start.
    pub(crate) fn walls_along(&self, from: Pose, length: f64, reach: f64) -> Vec<Segment> {
        let (swept, heading) = (self.swept_box(length).grown(reach), from.heading());
        let around = Bounds::of(swept.corners().map(|corner| from.position + heading.rotate(corner))).unwrap_or(swept);
        let local = |point: Vec2| Vec2::new(heading.x, -heading.y).rotate(point - from.position);
        let walls = self.floor.walls_near(around).map(|wall| Segment::new(local(wall.from), local(wall.to)));
        walls.filter(|wall| wall.bounds().meets(&swept)).collect()
    }

    pub(crate) fn swept_box(&self, length: f64) -> Bounds {
        let bounds = self.footprint.bounds();
        Bounds { max: bounds.max + Vec2::X * length, ..bounds }
    }

    /// `walls` are in the frame of the start.
    pub(crate) fn can_drive(&self, walls: &[Segment], length: f64) -> bool {
        let swept = self.swept_box(length).grown(self.margin);
        walls.iter().filter(|wall| wall.bounds().meets(&swept)).all(|wall| {
            let seen_at = |driven: f64| [Segment::new(wall.from - Vec2::X * driven, wall.to - Vec2::X * driven)];
            self.advance(length, 1.0, seen_at) == Some(length)
        })
    }

    /// The walls that a turn on the spot could come near, relative to `position`.
    fn walls_around(&self, position: Vec2) -> Vec<Segment> {
        let reach = self.footprint.radius() + self.margin;
        (self.floor.walls_near(Bounds::around(position, reach)))
            .filter(|wall| wall.distance_squared(position) < reach * reach)
            .map(|wall| Segment::new(wall.from - position, wall.to - position))
            .collect()
    }

    fn grow(&self, walls: &[Segment], yaw: f64) -> Option<Headings> {
        let left = if walls.is_empty() { TAU } else { self.free_turn(walls, yaw, TAU)? };
        let right = if left < TAU { self.free_turn(walls, yaw, left - TAU)? } else { 0.0 };
        let half = (left - right) / 2.0;
        Some(if half > PI - 1e-9 { Headings::ALL } else { Headings { middle: yaw + left.midpoint(right), half } })
    }

    /// How much of a turn by `angle` is free.
    fn free_turn(&self, walls: &[Segment], yaw: f64, angle: f64) -> Option<f64> {
        let seen_at = |turned: f64| {
            let back = Vec2::from_angle(-yaw - turned.copysign(angle));
            walls.iter().map(move |wall| Segment::new(back.rotate(wall.from), back.rotate(wall.to)))
        };
        Some(self.advance(angle.abs(), self.footprint.radius(), seen_at)?.copysign(angle))
    }

    /// How far a motion is proven free, up to `most`; `None` if not even its start is. No point of the body moves
    /// farther than `lever` for each unit of the motion, and `seen_at` gives the walls in the body's frame.
    fn advance<W: IntoIterator<Item = Segment>>(
        &self,
        most: f64,
        lever: f64,
        seen_at: impl Fn(f64) -> W,
    ) -> Option<f64> {
        let mut done = 0.0;
        loop {
            let inflation = self.least_gap(seen_at(done).into_iter(), self.margin + LONGEST_STEP) - self.margin;
            if inflation < Self::EPSILON {
                return (done > 0.0).then_some(done);
            }
            done += inflation / lever;
            if done >= most {
                return Some(most);
            }
        }
    }

    fn least_gap(&self, walls: impl Iterator<Item = Segment>, limit: f64) -> f64 {
        walls.fold(limit, |least, wall| self.footprint.gap(&wall, least))
    }
}
