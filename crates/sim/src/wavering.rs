//! Puts numbers on the two kinds of oscillation in the RVO paper. `docs/studies.md` defines them.

use rustc_hash::FxHashMap;
use swarm_protocol::RobotId;
use swarm_world::{Bounds, Buckets, Vec2};

use crate::World;

/// Two robots are in an encounter while they close in, and their centres are within this many times their two radii.
const ENCOUNTER: f64 = 4.0;
/// They have chosen a side once they would pass this share of their two radii off centre.
const CLEAR_SIDE: f64 = 0.25;
/// Slower than this share of the top speed, the direction in which they close in means nothing.
const CREEPING: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(crate) struct Wavering {
    /// Each robot's velocity, and its last change.
    motions: Vec<(Vec2, Vec2)>,
    undone: f64,
    /// Whether each pair in an encounter was last about to pass with the other on its left.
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
        let index = Buckets::new(&places, reach, |place| place.1);
        let before = std::mem::take(&mut self.sides);
        for &(robot, here) in &places {
            for &(other, there) in index.near(Bounds::around(here, reach)).filter(|(other, _)| *other < robot) {
                let (ours, theirs) = (&robots[robot].model, &robots[other].model);
                let (offset, closing) = (there - here, self.motions[robot].0 - self.motions[other].0);
                let radii = ours.radius + theirs.radius;
                if offset.length_squared() > (ENCOUNTER * radii).powi(2) {
                    continue;
                }
                let (speed, miss) = (closing.length(), closing.perp_dot(offset));
                let is_closing = closing.dot(offset) > 0.0 && speed > CREEPING * ours.max_speed;
                // A pair that would pass wide of each other is not negotiating.
                let is_choosing = is_closing && (CLEAR_SIDE..2.0).contains(&(miss.abs() / speed / radii));
                let (old, new) = (before.get(&(robot, other)).copied(), is_choosing.then_some(miss > 0.0));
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
