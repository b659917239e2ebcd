//! The Dobkin–Kirkpatrick hierarchy of a convex polygon.

use parry2d_f64::shape::SupportMap;

use super::edge::{Edge, greater};
use super::outline::convex_hull;
use crate::{Segment, Vec2};

/// The innermost polygon has at most this many corners, and is searched whole.
const INNERMOST: usize = 8;

/// Nested convex polygons, each with every other corner of the one around it. A query is answered on the innermost,
/// and the answer is mended on the way out, with a fixed amount of work for each level.
///
/// A level is every `stride`th corner, so the hierarchy takes no memory. As a [`SupportMap`], it works with parry2d's
/// GJK and shape casts.
#[derive(Clone, Debug)]
pub struct ConvexHierarchy {
    corners: Vec<Vec2>,
    innermost_stride: usize,
}

impl ConvexHierarchy {
    /// The hierarchy of the convex hull of `points`, unless that has no area.
    pub fn new(points: &[Vec2]) -> Option<Self> {
        let corners = convex_hull(points.to_vec());
        let innermost_stride = corners.len().div_ceil(INNERMOST).next_power_of_two();
        (corners.len() >= 3).then_some(Self { corners, innermost_stride })
    }

    /// The hull, counter-clockwise.
    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// The corner that is farthest along `direction`.
    #[inline]
    pub fn extreme(&self, direction: Vec2) -> Vec2 {
        let farther = |best: (usize, f64), index: usize| {
            let height = self.corners[index].dot(direction);
            std::hint::select_unpredictable(height > best.1, (index, height), best)
        };
        let mut best = self.innermost().fold((0, f64::NEG_INFINITY), farther);
        for stride in self.outer_strides() {
            best = [self.before(best.0, stride), self.after(best.0, stride)].into_iter().fold(best, farther);
        }
        self.corners[best.0]
    }

    /// The distance from the solid polygon to a segment or point; zero if it touches or is inside.
    pub fn gap(&self, thing: &Segment) -> f64 {
        self.gap_squared(thing).sqrt()
    }

    /// The distance to a convex body is a convex function along a segment. So it is least at an end from which it
    /// grows, or else where the whole line is nearest.
    pub(super) fn gap_squared(&self, thing: &Segment) -> f64 {
        let along = thing.to - thing.from;
        for (end, onwards) in [(thing.from, along), (thing.to, -along)] {
            let outwards = self.way_to(end);
            if outwards.dot(onwards) >= 0.0 {
                return outwards.length_squared();
            }
        }
        let normal = along.perp() * along.perp_dot(thing.from - self.corners[0]).signum();
        greater(normal.dot(thing.from - self.extreme(normal)), 0.0).powi(2) / normal.length_squared()
    }

    /// From the nearest point of the solid polygon to `point`.
    fn way_to(&self, point: Vec2) -> Vec2 {
        let mut nearest = self.nearest_on(self.innermost().chain([0]), point);
        for stride in self.outer_strides() {
            let Some((corner, _)) = nearest else { break };
            // Only the two corners that this level adds beside the nearest one can lie beyond the tangent there.
            let (before, after) = (self.before(corner, stride), self.after(corner, stride));
            let chain = [self.before(before, stride), before, corner, after, self.after(after, stride)];
            nearest = self.nearest_on(chain.into_iter(), point);
        }
        nearest.map_or(Vec2::ZERO, |(_, way)| way)
    }

    /// The corner of a chain next to its point nearest to `point`, and the way from that point to `point`. Nothing if
    /// `point` is on the inner side of every link.
    #[inline]
    fn nearest_on(&self, mut chain: impl Iterator<Item = usize>, point: Vec2) -> Option<(usize, Vec2)> {
        let mut from = chain.next()?;
        let (mut best, mut is_outside) = ((f64::INFINITY, from, Vec2::ZERO), false);
        for to in chain {
            let edge = Edge::new(self.corners[from], self.corners[to]);
            let (share, way) = edge.reach(point);
            let found = (way.length_squared(), if share > 0.5 { to } else { from }, way);
            best = std::hint::select_unpredictable(found.0 < best.0, found, best);
            is_outside |= (edge.to - edge.from).perp_dot(point - edge.from) < 0.0;
            from = to;
        }
        is_outside.then_some((best.1, best.2))
    }

    #[inline]
    fn innermost(&self) -> impl Iterator<Item = usize> {
        let level = self.innermost_stride.trailing_zeros();
        (0..((self.corners.len() - 1) >> level) + 1).map(move |index| index << level)
    }

    #[inline]
    fn outer_strides(&self) -> impl Iterator<Item = usize> {
        (0..self.innermost_stride.trailing_zeros()).rev().map(|level| 1 << level)
    }

    #[inline]
    fn before(&self, index: usize, stride: usize) -> usize {
        index.checked_sub(stride).unwrap_or((self.corners.len() - 1) & !(stride - 1))
    }

    #[inline]
    fn after(&self, index: usize, stride: usize) -> usize {
        if index + stride < self.corners.len() { index + stride } else { 0 }
    }
}

impl SupportMap for ConvexHierarchy {
    #[inline]
    fn local_support_point(&self, direction: Vec2) -> Vec2 {
        self.extreme(direction)
    }
}
