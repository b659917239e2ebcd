//! Distances between segments, with each one's division done beforehand.

use crate::{Segment, Vec2};

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: Vec2,
    pub to: Vec2,
    per_length_squared: f64,
}

impl Edge {
    #[inline]
    pub fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to, per_length_squared: 1.0 / greater(from.distance_squared(to), 1e-300) }
    }

    #[inline]
    pub fn segment(&self) -> Segment {
        Segment::new(self.from, self.to)
    }

    /// How far along the edge its point nearest to `point` is, from 0 to 1, and the way from there to `point`.
    #[inline]
    pub fn reach(&self, point: Vec2) -> (f64, Vec2) {
        let (along, offset) = (self.to - self.from, point - self.from);
        let share = lesser(greater(offset.dot(along) * self.per_length_squared, 0.0), 1.0);
        (share, offset - along * share)
    }

    #[inline]
    pub fn distance_squared(&self, point: Vec2) -> f64 {
        self.reach(point).1.length_squared()
    }

    #[inline]
    pub fn gap_squared(&self, other: &Edge) -> f64 {
        let to_ends = |a: &Edge, b: &Edge| lesser(a.distance_squared(b.from), a.distance_squared(b.to));
        let gap = lesser(to_ends(self, other), to_ends(other, self));
        if self.crosses(other) { 0.0 } else { gap }
    }

    #[inline]
    pub fn crosses(&self, other: &Edge) -> bool {
        self.segment().crosses(&other.segment())
    }
}

/// One instruction, where `f64::min` needs several to deal with NaN.
#[inline]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
