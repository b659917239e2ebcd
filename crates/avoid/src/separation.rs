//! The widest line between two convex shapes, as a program over half-planes.

use swarm_world::Vec2;

use crate::lanes::Real;
use crate::program::{HalfPlane, NO_CONSTRAINT, nearest_point};

/// Shapes that are nearer than this touch, m.
const LEAST_GAP: f64 = 1e-9;
/// The search ends when the gap cannot be wider by more than this share.
const PRECISION: f64 = 1e-10;
/// Far more than any shapes need: this only bounds what rounding can do.
const MOST_ROUNDS: usize = 64;
/// Points that are compared together.
const RUN: usize = 8;

/// What keeps two convex shapes apart.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// Halfway between them. Its normal points to the first shape, which is so on its allowed side.
    pub line: HalfPlane,
    /// The distance between them.
    pub gap: f64,
}

/// The line that leaves most room between the convex hulls of two sets of points, given in any order. `None` if the
/// hulls touch or overlap, or a set is empty.
///
/// The shortest `w` with `w · (p - q) ≥ 1` for each `p` of `a` and `q` of `b` is the line's normal over the gap. Of
/// those many half-planes, each round gives [`nearest_point`] only the two that bind and the one most violated.
///
/// ```
/// use swarm_avoid::separation;
/// use swarm_world::Vec2;
///
/// let wall = [Vec2::new(2.0, -1.0), Vec2::new(2.0, 1.0)];
/// let found = separation(&[Vec2::ZERO], &wall).unwrap();
/// assert!((found.gap - 2.0).abs() < 1e-9 && found.line.normal.abs_diff_eq(-Vec2::X, 1e-9));
/// ```
pub fn separation(a: &[Vec2], b: &[Vec2]) -> Option<Separation> {
    let mut between = *a.first()? - *b.first()?;
    let mut planes = [HalfPlane { normal: Vec2::X, offset: NO_CONSTRAINT }; 3];
    let (mut best, mut widest_possible) = (None::<Separation>, f64::INFINITY);
    for _ in 0..MOST_ROUNDS {
        let offset = between.length_recip();
        if offset * LEAST_GAP > 1.0 {
            return None;
        }
        // The newest plane is sure to bind, so the solver has least to do if it comes first.
        planes[0] = HalfPlane { normal: between * offset, offset };
        let weights = nearest_point(&planes, LEAST_GAP.recip(), Vec2::ZERO)?;
        let bound = weights.length_recip();
        let normal = weights * bound;
        let (lowest, highest) = (farthest(a, -normal), farthest(b, normal));
        between = lowest - highest;
        let gap = normal.dot(between);
        if gap > best.map_or(0.0, |best| best.gap) {
            best = Some(Separation { line: HalfPlane { normal, offset: normal.dot(lowest.midpoint(highest)) }, gap });
        }
        if gap >= bound * (1.0 - PRECISION) || bound >= widest_possible {
            break;
        }
        widest_possible = bound;
        let slacker = if planes[1].violation(weights) < planes[2].violation(weights) { 1 } else { 2 };
        planes[slacker] = planes[0];
    }
    best
}

/// The point that is farthest along `direction`; there must be one.
pub(crate) fn farthest(points: &[Vec2], direction: Vec2) -> Vec2 {
    // The heights of a run do not wait for each other, and the best run is then searched again.
    let (runs, rest) = points.as_chunks::<RUN>();
    let mut best = (points[0], f64::NEG_INFINITY);
    let mut highest_run = (&[][..], f64::NEG_INFINITY);
    for run in runs {
        let height = run.iter().map(|point| point.dot(direction)).fold(f64::NEG_INFINITY, Real::at_least);
        if height > highest_run.1 {
            highest_run = (run, height);
        }
    }
    for part in [highest_run.0, rest] {
        for &point in part {
            if point.dot(direction) > best.1 {
                best = (point, point.dot(direction));
            }
        }
    }
    best.0
}
