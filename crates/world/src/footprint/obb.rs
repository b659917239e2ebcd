//! Oriented boxes, fitted by covariance and compared by separating axes.

use super::edge::{Edge, greater, lesser};
use crate::{Bounds, Segment, Vec2};

/// Boxes are this much wider than what they hold, m, so that rounding loses nothing.
const SLACK: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Obb {
    pub centre: Vec2,
    /// The unit vector of the first side.
    pub axis: Vec2,
    /// Half of each side.
    pub half: Vec2,
}

impl Obb {
    #[inline]
    pub fn upright(bounds: Bounds) -> Self {
        Self { centre: bounds.centre(), axis: Vec2::X, half: bounds.size() / 2.0 }
    }

    /// The first axis is the principal one of the edges, taken as even wires, so crowded corners do not sway it.
    pub fn fitted(edges: &[Edge]) -> Self {
        let origin = edges.first().map_or(Vec2::ZERO, |edge| edge.from);
        // The square of a vector as a complex number holds xx - yy and 2 xy, which is all that the angle needs.
        let (mut length, mut first, mut second) = (1e-300, Vec2::ZERO, Vec2::ZERO);
        for edge in edges {
            let (middle, along) = (edge.from.midpoint(edge.to) - origin, edge.to - edge.from);
            let weight = along.length();
            length += weight;
            first += middle * weight;
            second += (middle.rotate(middle) + along.rotate(along) / 12.0) * weight;
        }
        let mean = first / length;
        let twice = (second / length - mean.rotate(mean)).normalize_or(Vec2::X);
        let axis = if twice.x > 0.0 { twice + Vec2::X } else { (twice - Vec2::X).perp() }.normalize();
        let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]).map(|end| unturned(axis, end - origin));
        let local = Self::upright(Bounds::of(ends).unwrap_or(Bounds::around(Vec2::ZERO, 0.0)));
        Self { centre: origin + axis.rotate(local.centre), axis, half: local.half + SLACK }
    }

    /// The box turned by the unit vector `heading` and then moved by `position`.
    #[inline]
    pub fn moved(&self, position: Vec2, heading: Vec2) -> Self {
        Self { centre: position + heading.rotate(self.centre), axis: heading.rotate(self.axis), half: self.half }
    }

    /// In the plane, two boxes are apart only if a side of one separates them.
    #[inline]
    pub fn meets(&self, other: &Obb) -> bool {
        let (turn, between) = (unturned(self.axis, other.axis).abs(), other.centre - self.centre);
        let overlaps = |a: &Obb, b: &Obb| {
            let shadow = turn * b.half.x + Vec2::new(turn.y, turn.x) * b.half.y;
            unturned(a.axis, between).abs().cmple(a.half + shadow).all()
        };
        overlaps(self, other) & overlaps(other, self)
    }

    /// No more than the squared distance to `thing`: the widest gap along the box's axes and the segment's normal.
    #[inline]
    pub fn least_gap_squared(&self, thing: &Probe) -> f64 {
        let between = thing.middle - self.centre;
        let outside = unturned(self.axis, between).abs() - unturned(self.axis, thing.half).abs() - self.half;
        let beside = thing.normal.dot(between).abs() - unturned(self.axis, thing.normal).abs().dot(self.half);
        greater(outside.max(Vec2::ZERO).length_squared(), greater(beside, 0.0).powi(2))
    }

    /// The squared distance from a solid box that is not turned to `thing`.
    #[inline]
    pub fn upright_gap_squared(&self, thing: &Segment) -> f64 {
        let (from, to) = (thing.from - self.centre, thing.to - self.centre);
        let to_end = |end: Vec2| (end.abs() - self.half).max(Vec2::ZERO).length_squared();
        if from == to {
            return to_end(from);
        }
        let normal = (to - from).perp();
        let offset = normal.dot(from);
        let crosses = (offset.abs() <= normal.abs().dot(self.half))
            & from.min(to).cmple(self.half).all()
            & from.max(to).cmpge(-self.half).all();
        // Of the corners, only the one nearest to the segment's line can be nearer than the box is to its ends.
        let to_corner = Edge::new(from, to).distance_squared(self.half.copysign(normal * offset));
        if crosses { 0.0 } else { lesser(to_corner, lesser(to_end(from), to_end(to))) }
    }
}

/// A segment, made ready to be compared with many boxes.
pub(super) struct Probe {
    middle: Vec2,
    half: Vec2,
    /// A unit vector, or zero for a point.
    normal: Vec2,
}

impl Probe {
    #[inline]
    pub fn new(thing: &Segment) -> Self {
        let half = (thing.to - thing.from) / 2.0;
        Self { middle: thing.from + half, half, normal: half.perp().normalize_or_zero() }
    }
}

#[inline]
fn unturned(axis: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(axis.dot(vector), axis.perp_dot(vector))
}
