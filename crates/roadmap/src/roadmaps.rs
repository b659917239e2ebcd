//! One roadmap for each robot size or shape, built when it is first needed.

use std::sync::Arc;

use swarm_world::{Bounds, Failure, Floor, Footprint, Goal, Pose, RobotModel, Vec2};

use crate::{PoseRoadmap, Roadmap};

/// Sizes are rounded up to this, so that near twins share a roadmap, m.
const SIZE_STEP: f64 = 0.005;
/// The roadmaps used longest ago are dropped beyond this many vertices in all.
const MOST_VERTICES: usize = 3_000_000;
/// Likewise for the roadmaps of footprints, in places.
const MOST_PLACES: usize = 1_000_000;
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
    /// Likewise, for footprints.
    posed: Vec<Arc<PoseRoadmap>>,
}

impl Roadmaps {
    /// None is built yet.
    pub fn new(floor: Arc<Floor>, seed: u64) -> Self {
        Self { floor, seed, built: Vec::new(), posed: Vec::new() }
    }

    /// What they are built on.
    pub fn floor(&self) -> &Arc<Floor> {
        &self.floor
    }

    /// The disc's roadmap that was used last.
    pub fn latest(&self) -> Option<Arc<Roadmap>> {
        self.built.last().cloned()
    }

    /// The radius that a disc's roadmap is built for.
    pub fn rounded(radius: f64) -> f64 {
        (radius / SIZE_STEP - 1e-6).ceil().max(1.0) * SIZE_STEP
    }

    /// The roadmap for a disc, which on a floor with no map covers `places` too.
    pub fn covering(&mut self, radius: f64, places: &[Vec2]) -> Arc<Roadmap> {
        let radius = Self::rounded(radius);
        let known =
            self.built.iter().position(|roadmap| roadmap.radius() == radius).map(|index| self.built.remove(index));
        let area = known.as_ref().map(|roadmap| roadmap.area());
        let roadmap = known.filter(|roadmap| self.covers(roadmap.area(), places)).unwrap_or_else(|| {
            Arc::new(Roadmap::build(self.floor.clone(), radius, self.area_for(places, area), self.seed))
        });
        self.built.push(roadmap.clone());
        while self.built.len() > 1
            && self.built.iter().map(|roadmap| roadmap.vertices().len()).sum::<usize>() > MOST_VERTICES
        {
            self.built.remove(0);
        }
        roadmap
    }

    /// The roadmap of a body whose position is off by up to `pose_error`.
    pub fn posed(&mut self, footprint: &Arc<Footprint>, pose_error: f64, places: &[Vec2]) -> &mut Arc<PoseRoadmap> {
        // A corner swings with each slip of the heading, so a footprint keeps a little farther off than a disc.
        let margin = Self::rounded(route_radius(0.005, pose_error));
        let is_its = |roadmap: &Arc<PoseRoadmap>| {
            let local = roadmap.local_planner();
            local.margin == margin && *local.footprint == **footprint
        };
        let known = self.posed.iter().position(is_its).map(|index| self.posed.remove(index));
        let area = known.as_ref().map(|roadmap| roadmap.core().area());
        let roadmap = known.filter(|roadmap| self.covers(roadmap.core().area(), places)).unwrap_or_else(|| {
            let area = self.area_for(places, area);
            Arc::new(PoseRoadmap::build(self.floor.clone(), footprint.clone(), margin, area, self.seed))
        });
        while self.posed.iter().map(|roadmap| roadmap.places()).sum::<usize>() > MOST_PLACES {
            self.posed.remove(0);
        }
        let last = self.posed.len();
        self.posed.push(roadmap);
        &mut self.posed[last]
    }

    fn covers(&self, area: Bounds, places: &[Vec2]) -> bool {
        self.floor.grid().is_some() || places.iter().all(|place| area.grown(-1.5).contains(*place))
    }

    /// Growing by half each time keeps rebuilds rare, however the fleet wanders.
    fn area_for(&self, places: &[Vec2], outgrown: Option<Bounds>) -> Bounds {
        let area = Roadmap::area_for(&self.floor, places.iter().copied());
        outgrown.map_or(area, |old| area.union(old).grown(area.size().min_element() / 4.0))
    }

    /// Whether a trip is short enough to plan.
    pub fn is_in_reach(&self, start: Vec2, goal: Vec2) -> bool {
        let known = self.floor.wall_bounds().unwrap_or(Bounds::around(start, 0.0)).grown(OPEN_FLOOR_REACH);
        known.contains(start) && known.contains(goal)
    }

    /// The corners of a route for a disc alone on the floor.
    pub fn route(&mut self, radius: f64, start: Vec2, goal: Vec2) -> Result<Vec<Vec2>, Failure> {
        self.check_reach(start, goal)?;
        self.covering(radius, &[start, goal]).route(start, goal)
    }

    /// The corners of a route for a robot alone on the floor, by its true shape.
    pub fn route_of(
        &mut self,
        model: &RobotModel,
        pose_error: f64,
        start: Pose,
        goal: Goal,
    ) -> Result<Vec<Vec2>, Failure> {
        let Some(footprint) = &model.footprint else {
            return self.route(route_radius(model.radius, pose_error), start.position, goal.position);
        };
        self.check_reach(start.position, goal.position)?;
        Arc::make_mut(self.posed(footprint, pose_error, &[start.position, goal.position]))
            .route(start, goal)
            .map(corners)
    }

    fn check_reach(&self, start: Vec2, goal: Vec2) -> Result<(), Failure> {
        if !self.is_in_reach(start, start) {
            return Err(Failure::StartOutsideMap);
        }
        self.is_in_reach(start, goal).then_some(()).ok_or(Failure::GoalOutsideMap)
    }
}

/// The places of a route, without its turns on the spot.
pub fn corners(route: Vec<Pose>) -> Vec<Vec2> {
    let mut corners: Vec<Vec2> = route.iter().map(|pose| pose.position).collect();
    corners.dedup();
    corners
}
