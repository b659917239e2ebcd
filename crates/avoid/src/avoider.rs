use swarm_world::{Segment, Vec2};

use crate::program::{self, HalfPlane};
use crate::union::Union;
use crate::{Method, Situation, orca};

/// Chooses one agent's velocities. It holds only scratch space and the constraints of its last choice.
#[derive(Clone, Debug)]
pub struct Avoider {
    method: Method,
    max_speed: f64,
    walls: Vec<(f64, Segment)>,
    planes: Vec<HalfPlane>,
    scratch: Vec<HalfPlane>,
    union: Union,
}

impl Avoider {
    /// An avoider that has made no choice yet.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            max_speed: 0.0,
            walls: Vec::new(),
            planes: Vec::new(),
            scratch: Vec::new(),
            union: Union::default(),
        }
    }

    /// The method that it was made with.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The allowed velocity nearest to the wish. Walls always hold; neighbours give way when nothing is allowed.
    pub fn velocity(&mut self, us: &Situation) -> Vec2 {
        self.max_speed = us.max_speed;
        self.planes.clear();
        self.add_walls(us);
        let chosen = if self.method == Method::Orca {
            let hard = self.planes.len();
            self.planes.extend(us.neighbours.iter().map(|other| orca::neighbour_plane(us, other)));
            program::solve(&self.planes, hard, us.max_speed, us.wish, &mut self.scratch)
        } else {
            let chosen = self.union.velocity(self.method, us, &self.planes);
            self.planes.extend(self.union.sides_of(chosen));
            chosen
        };
        if chosen.is_finite() { chosen } else { Vec2::ZERO }
    }

    /// The highest speed along the unit vector `heading` that the last choice's constraints allow, counting only
    /// those that get worse with more speed. It serves a base that is still turning towards the chosen velocity.
    pub fn top_speed_along(&self, heading: Vec2) -> f64 {
        let opposing = self.planes.iter().filter(|plane| plane.normal.dot(heading) < -1e-9);
        opposing.map(|plane| plane.offset / plane.normal.dot(heading)).fold(self.max_speed, f64::min).max(0.0)
    }

    fn add_walls(&mut self, us: &Situation) {
        let reach = us.wall_radius + us.max_speed * us.wall_horizon;
        let relative = us.walls.iter().map(|wall| Segment::new(wall.from - us.position, wall.to - us.position));
        self.walls.clear();
        self.walls.extend(
            relative
                .map(|wall| (wall.distance_squared(Vec2::ZERO), wall))
                .filter(|(squared, _)| *squared < reach * reach),
        );
        // Nearest first, as a near piece's half-plane often rules out all of the farther ones.
        while let Some(nearest) = (0..self.walls.len()).min_by(|&a, &b| self.walls[a].0.total_cmp(&self.walls[b].0)) {
            let Some(plane) = orca::wall_plane(us, &self.walls.swap_remove(nearest).1) else { continue };
            let covered = |end: Vec2| plane.normal.dot(end) + us.wall_radius <= plane.offset * us.wall_horizon + 1e-9;
            self.walls.retain(|(_, wall)| !(covered(wall.from) && covered(wall.to)));
            self.planes.push(plane);
        }
    }
}
