//! One roadmap for each robot size, built when it is first needed.

use std::sync::Arc;

use swarm_roadmap::Roadmap;
use swarm_world::{Bounds, Failure, Floor, Vec2};

/// Sizes are rounded up to this, so that near twins share a roadmap, m.
const SIZE_STEP: f64 = 0.005;
/// The roadmaps used longest ago are dropped beyond this many vertices in all.
const MOST_VERTICES: usize = 3_000_000;
/// On a floor with no map, places farther than this from all that is known count as outside it, m.
const OPEN_FLOOR_REACH: f64 = 500.0;

/// The radius of the disc that routes are planned for: the body, its pose error, and room to steer.
pub fn route_radius(radius: f64, pose_error: f64) -> f64 {
    radius + pose_error + 0.02
}

/// One roadmap for each robot size, built when it is first needed.
#[derive(Debug)]
pub struct Roadmaps {
    floor: Arc<Floor>,
    seed: u64,
    /// The one used last is last.
    built: Vec<Arc<Roadmap>>,
}

impl Roadmaps {
    /// None is built yet.
    pub fn new(floor: Arc<Floor>, seed: u64) -> Self {
        Self { floor, seed, built: Vec::new() }
    }

    pub(crate) fn floor(&self) -> &Arc<Floor> {
        &self.floor
    }

    pub(crate) fn latest(&self) -> Option<Arc<Roadmap>> {
        self.built.last().cloned()
    }

    pub(crate) fn rounded(radius: f64) -> f64 {
        (radius / SIZE_STEP - 1e-6).ceil().max(1.0) * SIZE_STEP
    }

    pub(crate) fn covering(&mut self, radius: f64, places: &[Vec2]) -> Arc<Roadmap> {
        let radius = Self::rounded(radius);
        let known =
            self.built.iter().position(|roadmap| roadmap.radius() == radius).map(|index| self.built.remove(index));
        let covers = |roadmap: &Arc<Roadmap>| {
            self.floor.grid().is_some() || places.iter().all(|place| roadmap.area().grown(-1.5).contains(*place))
        };
        let roadmap = known.clone().filter(covers).unwrap_or_else(|| {
            let area = Roadmap::area_for(&self.floor, places.iter().copied());
            // Growing by half each time keeps rebuilds rare, however the fleet wanders.
            let grown = |old: Arc<Roadmap>| area.union(old.area()).grown(area.size().min_element() / 4.0);
            Arc::new(Roadmap::build(self.floor.clone(), radius, known.map_or(area, grown), self.seed))
        });
        self.built.push(roadmap.clone());
        while self.built.len() > 1
            && self.built.iter().map(|roadmap| roadmap.vertices().len()).sum::<usize>() > MOST_VERTICES
        {
            self.built.remove(0);
        }
        roadmap
    }

    /// Whether a trip is short enough to plan.
    pub(crate) fn is_in_reach(&self, start: Vec2, goal: Vec2) -> bool {
        let known = self.floor.wall_bounds().unwrap_or(Bounds::around(start, 0.0)).grown(OPEN_FLOOR_REACH);
        known.contains(start) && known.contains(goal)
    }

    /// The corners of a route for a disc alone on the floor.
    pub fn route(&mut self, radius: f64, start: Vec2, goal: Vec2) -> Result<Vec<Vec2>, Failure> {
        if !self.is_in_reach(start, start) {
            Err(Failure::StartOutsideMap)
        } else if !self.is_in_reach(start, goal) {
            Err(Failure::GoalOutsideMap)
        } else {
            self.covering(radius, &[start, goal]).route(start, goal)
        }
    }
}
