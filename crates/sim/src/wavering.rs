//! Puts numbers on the two kinds of oscillation in the RVO paper. `docs/studies.md` defines them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use swarm_protocol::RobotId;
use swarm_world::{Bounds, Buckets, Vec2};

use crate::World;

/// Two robots are in an encounter while they close in, and their centres are within this many times their two radii.
const ENCOUNTER: f64 = 10.0;
/// A robot has chosen a side if it would pass this far off centre, in their two radii: neither head-on nor wide.
const CHOSEN: Range<f64> = 0.25..2.0;
/// Slower than this share of the top speed, the direction in which they close in means nothing.
const CREEPING: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(crate) struct Wavering {
    /// Each robot's velocity, and its last change.
    motions: Vec<(Vec2, Vec2)>,
    undone: f64,
    /// For each robot in each encounter, whether it last chose to leave the other on its left.
    sides: FxHashMap<(RobotId, RobotId), bool>,
    side_changes: usize,
}

impl Wavering {
    pub fn observe(&mut self, world: &World) {
        let robots = &world.scenario().robots;
        self.motions.resize(robots.len(), Default::default());
        for (robot, (velocity, change)) in self.motions.iter_mut().enumerate() {
            let next = world.pose(robot).heading() * world.twist(robot).linear - *velocity;
            // What the two changes have in common, if they point against each other.
            self.undone += (-next.dot(*change)).max(0.0) / next.length().max(change.length()).max(1e-12);
            (*velocity, *change) = (*velocity + next, next);
        }

        let places: Vec<_> = (0..robots.len()).map(|robot| (robot, world.pose(robot).position)).collect();
        let reach = 2.0 * ENCOUNTER * robots.iter().map(|robot| robot.model.radius).fold(0.0, f64::max);
        let index = Buckets::new(&places, reach / 2.0, |place| place.1);
        let room = FxHashMap::with_capacity_and_hasher(self.sides.len(), Default::default());
        let before = std::mem::replace(&mut self.sides, room);
        for &(robot, here) in &places {
            for &(other, there) in index.near(Bounds::around(here, reach)) {
                // A robot answers the velocity that the other had a step ago, so two that dodge alike both count.
                let (velocity, change) = self.motions[other];
                let (offset, closing) = (there - here, self.motions[robot].0 - (velocity - change));
                let (model, speed) = (&robots[robot].model, closing.length());
                let radii = model.radius + robots[other].model.radius;
                if closing.dot(offset) <= 0.0 || offset.length_squared() > (ENCOUNTER * radii).powi(2) {
                    continue;
                }
                let miss = closing.perp_dot(offset) / (speed * radii);
                let has_chosen = speed > CREEPING * model.max_speed && CHOSEN.contains(&miss.abs());
                let (old, new) = (before.get(&(robot, other)).copied(), has_chosen.then_some(miss > 0.0));
                self.side_changes += usize::from(old.zip(new).is_some_and(|(old, new)| old != new));
                self.sides.extend(new.or(old).map(|side| ((robot, other), side)));
            }
        }
    }

    pub fn oscillation(&self) -> f64 {
        self.undone / self.motions.len() as f64
    }

    pub fn dances(&self) -> f64 {
        self.side_changes as f64 / self.motions.len() as f64
    }
}
