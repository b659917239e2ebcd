//! Choosing a velocity outside a union of cones: VO, RVO and HRVO.

use std::f64::consts::{PI, TAU};

use swarm_world::Vec2;

use crate::cone::{Cone, ON_EDGE};
use crate::program::{self, HalfPlane};
use crate::shaped::equal_radius;
use crate::{Method, Neighbour, Situation};

/// Sides of the polygon that stands for the disc of velocities within one period's acceleration.
const ACCELERATION_SIDES: usize = 16;
/// Velocities that are scored when none is free.
const SAMPLES: usize = 250;
/// The paper's weight `w` on one over the time to collision, in radii.
const CAUTION: f64 = 4.0;
/// The crowd's thickness is measured this many radii around us.
const CROWD_REACH: f64 = 5.0;
/// The shares of the floor that neighbours cover where we begin to slow down, and where we are slowest.
const THICKNESS: (f64, f64) = (0.15, 0.75);
/// The share of the top speed that is left in the thickest crowd.
const SLOWEST: f64 = 0.3;

/// Scratch space for the choice.
#[derive(Clone, Debug, Default)]
pub struct Union {
    cones: Vec<Cone>,
    /// Walls, then the limit on acceleration.
    admissible: Vec<HalfPlane>,
    blocked: Vec<(f64, f64)>,
    scratch: Vec<HalfPlane>,
}

impl Union {
    /// The admissible velocity outside all cones that is nearest to the wish, or else the one of least penalty.
    pub fn velocity(&mut self, method: Method, us: &Situation, walls: &[HalfPlane]) -> Vec2 {
        let wish = us.wish.clamp_length_max(us.max_speed * crowd_slowing(us));
        self.admissible.clear();
        self.admissible.extend(walls);
        self.admissible.extend(acceleration_limit(us, wish));

        // The neighbour region: those whose cones reach into the velocities that we have.
        let in_region = |cone: &Cone| cone.sides.iter().all(|side| side.offset > -us.max_speed);
        self.cones.clear();
        self.cones.extend((0..us.neighbours.len()).map(|index| Cone::new(method, us, index)).filter(in_region));

        let direct = program::solve(&self.admissible, walls.len(), us.max_speed, wish, &mut self.scratch);
        if !self.cones.iter().any(|cone| cone.contains(direct)) {
            return direct;
        }
        self.nearest_on_an_edge(us.max_speed, wish).unwrap_or_else(|| self.least_penalty(us, wish, direct))
    }

    /// For each cone of the last choice, the side on which `velocity` passes it.
    pub fn sides_of(&self, velocity: Vec2) -> impl Iterator<Item = HalfPlane> {
        self.cones.iter().map(move |cone| cone.side_of(velocity))
    }

    /// Right legs come first and win ties, so agents that meet head-on all keep to the right.
    fn nearest_on_an_edge(&mut self, max_speed: f64, wish: Vec2) -> Option<Vec2> {
        let (mut best, mut least) = (None, f64::INFINITY);
        for edge in (0..3).flat_map(|side| self.cones.iter().map(move |cone| &cone.sides[side])) {
            if edge.violation(wish).abs() >= least {
                continue;
            }
            let (low, high) = program::span(edge, &self.admissible, max_speed);
            if low > high {
                continue;
            }
            self.blocked.clear();
            self.blocked
                .extend(self.cones.iter().map(|cone| stretch_inside(cone, edge)).filter(|(low, high)| low < high));
            let along = edge.normal.perp();
            let target = along.dot(wish).clamp(low, high);
            for place in free_around(target, &self.blocked).into_iter().filter(|place| (low..=high).contains(place)) {
                let velocity = edge.normal * edge.offset + along * place;
                if velocity.distance(wish) < least {
                    (best, least) = (Some(velocity), velocity.distance(wish) - ON_EDGE);
                }
            }
        }
        best
    }

    fn least_penalty(&self, us: &Situation, wish: Vec2, direct: Vec2) -> Vec2 {
        let change = us.max_accel * us.period;
        let (centre, reach) = if change < us.max_speed { (us.velocity, change) } else { (Vec2::ZERO, us.max_speed) };
        let admissible = |velocity: &Vec2| {
            velocity.length() <= us.max_speed && self.admissible.iter().all(|plane| plane.violation(*velocity) <= 0.0)
        };
        let samples = sunflower(wish.normalize_or(Vec2::X)).map(|sample| centre + sample * reach);

        let weight = CAUTION * equal_radius(us.outline, us.radius);
        let (mut best, mut least) = (direct, f64::INFINITY);
        for velocity in [direct].into_iter().chain(samples.filter(admissible)) {
            let deviation = velocity.distance(wish);
            let mut penalties = self.cones.iter().map(|cone| deviation + weight * cone.urgency(velocity));
            if let Some(penalty) = penalties.try_fold(deviation, |worst, next| (next < least).then(|| next.max(worst)))
            {
                (best, least) = (velocity, penalty);
            }
        }
        best
    }
}

/// The share of the top speed that we wish for, which falls as neighbours cover more of the floor around us.
fn crowd_slowing(us: &Situation) -> f64 {
    let reach_squared = (CROWD_REACH * equal_radius(us.outline, us.radius)).powi(2).max(ON_EDGE);
    let nearness = |position: Vec2| (1.0 - position.distance_squared(us.position) / reach_squared).max(0.0);
    let cover = |(index, other): (usize, &Neighbour)| {
        equal_radius(us.outline_of(index), other.radius).powi(2) * nearness(other.position)
    };
    let covered: f64 = us.neighbours.iter().enumerate().map(cover).sum();
    // Nearness averages a half over the disc.
    let thickness = 2.0 * covered / reach_squared;
    1.0 - (1.0 - SLOWEST) * ((thickness - THICKNESS.0) / (THICKNESS.1 - THICKNESS.0)).clamp(0.0, 1.0)
}

/// A polygon inside the disc of reachable velocities. One corner points at the wish, so a free agent loses nothing.
fn acceleration_limit(us: &Situation, wish: Vec2) -> impl Iterator<Item = HalfPlane> {
    let (velocity, change) = (us.velocity, us.max_accel * us.period);
    let binds = change < us.max_speed + velocity.length();
    let (half_turn, turn) = (Vec2::from_angle(PI / ACCELERATION_SIDES as f64), TAU / ACCELERATION_SIDES as f64);
    spokes((velocity - wish).normalize_or(Vec2::X).rotate(half_turn), turn)
        .take(if binds { ACCELERATION_SIDES } else { 0 })
        .map(move |normal| HalfPlane { normal, offset: normal.dot(velocity) - change * half_turn.x })
}

/// Points spread evenly over the unit disc, from its centre outwards.
fn sunflower(first: Vec2) -> impl Iterator<Item = Vec2> {
    let golden_angle = PI * (3.0 - 5f64.sqrt());
    spokes(first, golden_angle).zip(0..SAMPLES).map(|(spoke, index)| spoke * (index as f64 / SAMPLES as f64).sqrt())
}

fn spokes(first: Vec2, angle: f64) -> impl Iterator<Item = Vec2> {
    let turn = Vec2::from_angle(angle);
    std::iter::successors(Some(first), move |spoke| Some(spoke.rotate(turn)))
}

/// The open stretch of `edge`'s line that lies inside `cone`, measured as [`program::span`] does.
fn stretch_inside(cone: &Cone, edge: &HalfPlane) -> (f64, f64) {
    let inside = cone.sides.map(|side| HalfPlane { normal: -side.normal, offset: 0.5 * ON_EDGE - side.offset });
    program::span(edge, &inside, f64::INFINITY)
}

/// The nearest places at or below and at or above `target` that no stretch blocks.
fn free_around(target: f64, blocked: &[(f64, f64)]) -> [f64; 2] {
    let blocker = |place: f64| blocked.iter().find(|(low, high)| *low < place && place < *high);
    let (mut below, mut above) = (target, target);
    while let Some(&(low, _)) = blocker(below) {
        below = low;
    }
    while let Some(&(_, high)) = blocker(above) {
        above = high;
    }
    [below, above]
}
