use swarm_world::Vec2;

use crate::orca::Reciprocal;
use crate::program::{self, HalfPlane};
use crate::shaped::{self, Obstacle};
use crate::union::Union;
use crate::walls::{Mover, Wall, Walls};
use crate::{Method, Situation};

/// Chooses one agent's velocities. It holds only scratch space and the constraints of its last choice.
#[derive(Clone, Debug)]
pub struct Avoider {
    method: Method,
    max_speed: f64,
    walls: Walls<Vec2>,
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
            walls: Walls::new(),
            planes: Vec::new(),
            scratch: Vec::new(),
            union: Union::default(),
        }
    }

    /// The allowed velocity nearest to the wish. Walls always hold; neighbours give way when nothing is allowed.
    pub fn velocity(&mut self, us: &Situation) -> Vec2 {
        self.max_speed = us.max_speed;
        self.planes.clear();
        self.add_walls(us);
        let chosen = if self.method == Method::Orca {
            let hard = self.planes.len();
            self.add_neighbours(us);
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
        if !us.outline.is_empty() {
            return shaped::add_walls(us, &mut self.planes);
        }
        let mover =
            Mover { velocity: us.velocity, radius: us.wall_radius, horizon: us.wall_horizon, max_speed: us.max_speed };
        for wall in us.walls {
            let (from, to) = (wall.from - us.position, wall.to - us.position);
            let (from, to) = if from.perp_dot(to) < 0.0 { (to, from) } else { (from, to) };
            // A point is a wall of no length that faces us, or our wish if we stand on it.
            let along = (to - from).try_normalize().unwrap_or_else(|| from.normalize_or(-us.parting()).perp());
            self.walls.add(&mover, Wall { from, to, along, joins: [Vec2::ZERO; 2] }, true);
        }
        self.walls.drain_into(&mover, &mut self.planes);
    }

    fn add_neighbours(&mut self, us: &Situation) {
        let orca = Reciprocal {
            velocity: us.velocity,
            per_horizon: us.horizon.recip(),
            per_period: us.period.recip(),
            parting: us.parting(),
        };
        self.planes.extend(us.neighbours.iter().enumerate().map(|(index, other)| {
            match Obstacle::of_neighbour(us, index) {
                Some(obstacle) => obstacle.reciprocal_plane(us, index),
                None => orca.plane(other.position - us.position, other.velocity, us.radius + other.radius, other.share),
            }
        }));
    }
}
