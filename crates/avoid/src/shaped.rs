//! Velocity obstacles between bodies that are no discs, from the Minkowski sum of their outlines.

use std::f64::consts::PI;

use swarm_world::{Vec2, edges, signed_area};

use crate::Situation;
use crate::cone::ON_EDGE;
use crate::orca::leg_normal;
use crate::program::HalfPlane;
use crate::separation::{farthest, separation};

/// The moves that would put us on another body: its outline plus ours mirrored, and a radius around that.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    corners: Vec<Vec2>,
    radius: f64,
    /// The unit vector along which we are clearest of it, or leave it soonest.
    pub away: Vec2,
    /// Not above zero in an overlap.
    pub gap: f64,
}

impl Obstacle {
    /// That of a neighbour, unless both it and we are discs.
    #[inline]
    pub fn of_neighbour(us: &Situation, index: usize) -> Option<Self> {
        let (other, outline) = (&us.neighbours[index], us.outline_of(index));
        (!us.outline.is_empty() || !outline.is_empty())
            .then(|| Self::new(us, outline, other.position - us.position, us.radius + other.radius))
    }

    fn new(us: &Situation, outline: &[Vec2], centre: Vec2, radius: f64) -> Self {
        let (corners, radius) = (minkowski_difference(outline, us.outline, centre), radius.max(0.0));
        let (away, gap) = match separation(&[Vec2::ZERO], &corners) {
            Some(found) => (found.line.normal, found.gap),
            None => shallowest_edge(&corners).unwrap_or((us.parting(), 0.0)),
        };
        Self { corners, radius, away, gap: gap - radius }
    }

    /// How far it reaches along a unit vector.
    pub fn support(&self, direction: Vec2) -> f64 {
        farthest(&self.corners, direction).dot(direction) + self.radius
    }

    /// The outward normals of the right and the left tangent from the origin. There must be a gap.
    pub fn legs(&self) -> [Vec2; 2] {
        [-1.0, 1.0].map(|side| {
            self.corners[1..].iter().fold(leg_normal(self.corners[0], self.radius, side), |normal, &corner| {
                if normal.dot(corner) + self.radius > 0.0 { leg_normal(corner, self.radius, side) } else { normal }
            })
        })
    }

    /// ORCA's half-plane towards the neighbour that this is the obstacle of.
    pub fn reciprocal_plane(&self, us: &Situation, index: usize) -> HalfPlane {
        let other = &us.neighbours[index];
        let closing = us.velocity - other.velocity;
        // In an overlap we back off the way that is shortest, since a thin body is soon passed through.
        let (normal, time) = if self.gap > 0.0 {
            let legs = self.legs();
            let is_on_course = legs.iter().all(|leg| leg.dot(closing) < -ON_EDGE);
            let rounded = is_on_course.then(|| self.rounded_tangent(legs, closing, us.horizon));
            (rounded.unwrap_or_else(|| self.clearest_tangent(legs, closing, us.horizon)), us.horizon)
        } else {
            (self.away, us.period)
        };
        let change = self.support(normal) / time - normal.dot(closing);
        HalfPlane { normal, offset: normal.dot(us.velocity) + other.share * change }
    }

    /// The normal of the tangent to the velocity obstacle that `closing` is clearest of.
    fn clearest_tangent(&self, legs: [Vec2; 2], closing: Vec2, horizon: f64) -> Vec2 {
        let aim = Some(closing * horizon).filter(|aim| aim.is_finite());
        let to_aim = aim.and_then(|aim| separation(&[aim], &self.corners)).map(|found| found.line.normal);
        let on_the_cut = [self.away].into_iter().chain(to_aim.filter(|&normal| self.support(normal) <= 0.0));
        let clearance = |normal: Vec2| normal.dot(closing) - self.support(normal) / horizon;
        let mut best = (legs[0], f64::NEG_INFINITY);
        for normal in legs.into_iter().chain(on_the_cut) {
            if clearance(normal) > best.1 + ON_EDGE {
                best.1 = clearance(normal);
                best.0 = normal;
            }
        }
        best.0
    }

    /// The normal that a disc would give which has the same legs and just hides the obstacle. The nearest tangent to
    /// a flat front only ever brakes, and would leave two carts face to face that a small swerve lets pass.
    fn rounded_tangent(&self, [right, left]: [Vec2; 2], closing: Vec2, horizon: f64) -> Vec2 {
        let middle = (right - left).perp().normalize_or(-self.away);
        let (sine, cosine) = (-left.dot(middle), middle.perp_dot(left));
        // For each corner, the distance of the disc that has it on its near side, times the squared cosine.
        let farthest_hiding = |corner: &Vec2| {
            let ahead = corner.dot(middle) - self.radius * sine;
            let beyond = corner.length_squared() - self.radius * self.radius;
            ahead + (ahead * ahead - cosine * cosine * beyond).max(0.0).sqrt()
        };
        let distance = self.corners.iter().map(farthest_hiding).fold(f64::INFINITY, f64::min);
        let outwards = (closing * cosine * cosine - middle * distance / horizon).normalize_or(right);
        match (-outwards.dot(middle) > sine, middle.perp_dot(closing) > ON_EDGE) {
            (true, _) if self.support(outwards) <= 0.0 => outwards,
            (_, true) => left,
            (_, false) => right,
        }
    }
}

/// Adds the half-planes that keep our outline off the walls. All of them allow standing still.
pub(crate) fn add_walls(us: &Situation, planes: &mut Vec<HalfPlane>) {
    let travel = us.max_speed * us.wall_horizon;
    let reach = us.outline.iter().map(|corner| corner.length()).fold(0.0, f64::max) + us.wall_radius + travel;
    let near = us.walls.iter().filter(|wall| wall.distance_squared(us.position) < reach * reach);
    let obstacles = near.map(|wall| Obstacle::new(us, &[wall.from, wall.to], -us.position, us.wall_radius));
    let mut obstacles: Vec<_> = obstacles.filter(|obstacle| obstacle.gap < travel).collect();
    obstacles.sort_by(|a, b| a.gap.total_cmp(&b.gap));

    // A near wall's half-plane often rules out all of a farther wall. Each is kept as a normal and a support.
    let mut tangents: Vec<(Vec2, f64)> = Vec::new();
    for obstacle in &obstacles {
        if tangents.iter().any(|&(normal, support)| obstacle.support(normal) <= support + ON_EDGE) {
            continue;
        }
        let normal = match obstacle.gap > 0.0 {
            true => obstacle.clearest_tangent(obstacle.legs(), us.velocity, us.wall_horizon),
            false => obstacle.away,
        };
        let support = obstacle.support(normal);
        tangents.push((normal, support));
        planes.push(HalfPlane { normal, offset: support.min(0.0) / us.wall_horizon });
    }
}

/// About the radius of a disc that covers as much floor as the inflated outline.
#[inline]
pub(crate) fn equal_radius(outline: &[Vec2], radius: f64) -> f64 {
    if outline.is_empty() {
        return radius;
    }
    radius + (signed_area(outline).abs() / PI).sqrt()
}

/// The corners of `theirs - ours + centre`, counter-clockwise: the edges of both, merged by their direction.
fn minkowski_difference(theirs: &[Vec2], ours: &[Vec2], centre: Vec2) -> Vec<Vec2> {
    let (theirs, ours) = (Walk::new(theirs, 1.0), Walk::new(ours, -1.0));
    let mut corners = Vec::with_capacity(theirs.edges() + ours.edges() + 1);
    let (mut i, mut j) = (0, 0);
    loop {
        corners.push(theirs.corner(i) + ours.corner(j) + centre);
        let (a, b) = (theirs.corner(i + 1) - theirs.corner(i), ours.corner(j + 1) - ours.corner(j));
        let points_down = |edge: Vec2| (edge.y, edge.x) < (0.0, 0.0);
        let a_is_first = if points_down(a) == points_down(b) { a.perp_dot(b) >= 0.0 } else { points_down(b) };
        if j == ours.edges() || (i < theirs.edges() && a_is_first) {
            i += 1;
        } else {
            j += 1;
        }
        if i + j >= theirs.edges() + ours.edges() {
            return corners;
        }
    }
}

/// An outline, mirrored or not, from its lowest corner on.
struct Walk<'a> {
    outline: &'a [Vec2],
    sign: f64,
    lowest: usize,
}

impl<'a> Walk<'a> {
    fn new(outline: &'a [Vec2], sign: f64) -> Self {
        let outline = if outline.is_empty() { &[Vec2::ZERO] } else { outline };
        let height = |index: usize| (outline[index].y * sign, outline[index].x * sign);
        let lowest = (1..outline.len()).fold(0, |best, next| if height(next) < height(best) { next } else { best });
        Self { outline, sign, lowest }
    }

    fn edges(&self) -> usize {
        if self.outline.len() > 1 { self.outline.len() } else { 0 }
    }

    fn corner(&self, step: usize) -> Vec2 {
        self.outline[(self.lowest + step) % self.outline.len()] * self.sign
    }
}

/// The outward normal of the edge nearest to the origin, which is inside, and minus its distance.
fn shallowest_edge(corners: &[Vec2]) -> Option<(Vec2, f64)> {
    let normals = edges(corners).filter_map(|edge| (edge.from - edge.to).perp().try_normalize());
    normals.map(|normal| (normal, -farthest(corners, normal).dot(normal))).max_by(|a, b| a.1.total_cmp(&b.1))
}
