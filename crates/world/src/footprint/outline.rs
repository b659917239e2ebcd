//! From the corners that a user wrote to a simple counter-clockwise polygon.

use super::{Footprint, ObbTree};
use crate::Vec2;
use crate::floor::{edges, signed_area};

/// A corner whose turn has a smaller sine is no corner.
const STRAIGHT: f64 = 1e-10;
/// Corners nearer together than this are one, m.
const SAME_PLACE: f64 = 1e-9;
/// No corner is farther from the origin, m.
const FARTHEST: f64 = 1000.0;

/// Why some corners make no footprint.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FootprintError {
    /// More than [`Footprint::MAX_CORNERS`].
    #[error("the footprint has {0} corners, but may have at most {most}", most = Footprint::MAX_CORNERS)]
    TooManyCorners(usize),
    /// A corner is NaN or far off.
    #[error("the footprint's corner {0} is not within {FARTHEST} m of the robot's centre")]
    OutOfRange(Vec2),
    /// Fewer than three corners, or all on one line.
    #[error("the footprint has no area: it needs three corners that are not on one line")]
    NoArea,
    /// The edge between these corners meets one that is not next to it.
    #[error("the footprint crosses or touches itself on its edge from {0} to {1}: list the corners in order round it")]
    CrossesItself(Vec2, Vec2),
}

/// The true corners, counter-clockwise, and the tree of the edges between them.
pub(super) fn checked(corners: Vec<Vec2>) -> Result<(Vec<Vec2>, ObbTree), FootprintError> {
    // One more may close the outline.
    if corners.len() > Footprint::MAX_CORNERS + usize::from(corners.first() == corners.last()) {
        return Err(FootprintError::TooManyCorners(corners.len()));
    }
    if let Some(&corner) = corners.iter().find(|corner| !corner.is_finite() || corner.length() > FARTHEST) {
        return Err(FootprintError::OutOfRange(corner));
    }
    let mut corners = without_idle_corners(corners);
    if 2.0 * signed_area(&convex_hull(corners.clone())) < SAME_PLACE {
        return Err(FootprintError::NoArea);
    }
    let tree = ObbTree::new(edges(&corners));
    // Each edge touches itself and the two beside it.
    if let Some(edge) = edges(&corners).find(|edge| tree.count_touching(edge) > 3) {
        return Err(FootprintError::CrossesItself(edge.from, edge.to));
    }
    if signed_area(&corners) < 0.0 {
        corners.reverse();
    }
    Ok((corners, tree))
}

/// Counter-clockwise, by Andrew's monotone chain. Unlike parry2d's hull, it takes points on one line without a
/// panic, and every corner that it gives turns left, which the hierarchy relies on.
pub fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Vec2> = Vec::with_capacity(points.len() + 1);
    for _lower_then_upper in 0..2 {
        let start = hull.len();
        for &point in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).perp_dot(point - b) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    without_idle_corners(hull)
}

fn without_idle_corners(mut corners: Vec<Vec2>) -> Vec<Vec2> {
    let is_same = |a: Vec2, b: Vec2| a.distance_squared(b) < SAME_PLACE * SAME_PLACE;
    corners.dedup_by(|a, b| is_same(*a, *b));
    while matches!(corners[..], [first, .., last] if is_same(first, last)) {
        corners.pop();
    }
    let count = corners.len();
    let turns = |&index: &usize| {
        let here = corners[index];
        let (arriving, leaving) = (here - corners[(index + count - 1) % count], corners[(index + 1) % count] - here);
        arriving.perp_dot(leaving).abs() > STRAIGHT * arriving.dot(leaving)
    };
    (0..count).filter(turns).map(|index| corners[index]).collect()
}
