//! Programs over half-planes and a disc, solved by adding one half-plane at a time (Seidel 1991).

use swarm_world::Vec2;

use crate::lanes::{Mask, MaskOf, Real, Vector};

/// An offset so low that its half-plane rules nothing out. It fills the lanes that have no constraint.
pub const NO_CONSTRAINT: f64 = -1e12;

/// The points `p` with `normal · p ≥ offset`.
#[derive(Clone, Copy, Debug)]
pub struct HalfPlane<V: Vector = Vec2> {
    /// A unit vector that points into the allowed side.
    pub normal: V,
    /// How far along `normal` the edge is.
    pub offset: V::Real,
}

impl<V: Vector> HalfPlane<V> {
    /// How far `point` is on the wrong side; negative on the allowed side.
    #[inline(always)]
    pub fn violation(&self, point: V) -> V::Real {
        self.offset - self.normal.dot(point)
    }
}

/// The point nearest to `target` that is in all `planes` and within `limit` of the origin, if there is one.
///
/// ```
/// use swarm_avoid::{HalfPlane, nearest_point};
/// use swarm_world::Vec2;
///
/// let planes = [HalfPlane { normal: Vec2::X, offset: 3.0 }, HalfPlane { normal: Vec2::Y, offset: 4.0 }];
/// assert_eq!(nearest_point(&planes, f64::INFINITY, Vec2::ZERO), Some(Vec2::new(3.0, 4.0)));
/// assert_eq!(nearest_point(&planes, 4.9, Vec2::ZERO), None);
/// ```
pub fn nearest_point(planes: &[HalfPlane], limit: f64, target: Vec2) -> Option<Vec2> {
    let (point, found) = nearest(planes, limit, target);
    found.then_some(point)
}

/// As [`nearest_point`], but where there is none, the point that keeps the first `hard` planes and violates the
/// worst of the others least. The hard planes must allow the origin.
#[inline(always)]
pub fn solve<V: Vector>(
    planes: &[HalfPlane<V>],
    hard: usize,
    limit: V::Real,
    target: V,
    scratch: &mut Vec<HalfPlane<V>>,
) -> V {
    let (mut best, found) = nearest(planes, limit, target);
    if !(!found).any() {
        return best;
    }
    let rounding = limit.constant(V::Real::ROUNDING);
    for plane in &planes[..hard] {
        // Only rounding can have made the hard planes fail.
        best = V::pick(!found & plane.violation(best).above(rounding), best.zero(), best);
    }

    scratch.clear();
    scratch.extend_from_slice(planes);
    let mut worst = rounding;
    for (index, plane) in planes.iter().enumerate().skip(hard) {
        let worse = !found & plane.violation(best).above(worst);
        if !worse.any() {
            continue;
        }
        // This plane is now the worst: go as far into it as we can while no earlier one becomes worse still.
        for (slot, other) in scratch[hard..index].iter_mut().zip(&planes[hard..]) {
            *slot = no_worse_than(other, plane);
        }
        let (point, reached) =
            optimise(&scratch[..index], limit, plane.normal * limit, Aim::Along(plane.normal), worse);
        best = V::pick(reached, point, best);
        worst = Real::pick(worse, plane.violation(best), worst);
    }
    best
}

/// The stretch of `plane`'s edge that is in all `others` and within `limit` of the origin, measured along the left
/// of its normal from its point nearest to the origin. The ends are out of order where there is none.
#[inline(always)]
pub fn span<V: Vector>(plane: &HalfPlane<V>, others: &[HalfPlane<V>], limit: V::Real) -> (V::Real, V::Real) {
    let (zero, parallel) = (limit.constant(0.0), limit.constant(V::Real::ROUNDING));
    let room = (limit - plane.offset) * (limit + plane.offset);
    let mut high = room.at_least(zero).root();
    let mut low = -high;
    let mut empty = room.below(zero);
    let foot = plane.normal * plane.offset;
    for other in others {
        let (slope, lack) = (plane.normal.cross(other.normal), other.violation(foot));
        let (rising, falling, crossing) = (slope.above(parallel), slope.below(-parallel), lack / slope);
        low = Real::pick(rising, low.at_least(crossing), low);
        high = Real::pick(falling, high.at_most(crossing), high);
        empty = empty | (!(rising | falling) & lack.above(parallel));
    }
    (Real::pick(empty, limit.constant(1.0), low), Real::pick(empty, zero, high))
}

#[derive(Clone, Copy)]
enum Aim<V> {
    Near(V),
    Along(V),
}

#[inline(always)]
fn nearest<V: Vector>(planes: &[HalfPlane<V>], limit: V::Real, target: V) -> (V, MaskOf<V>) {
    let length = target.dot(target).root();
    let start = V::pick(length.above(limit), target * (limit / length), target);
    optimise(planes, limit, start, Aim::Near(target), !limit.below(limit))
}

/// Improves on `best`, the optimum in the disc alone, in the `open` lanes. Also says which of them met every plane;
/// the others hold the optimum for the planes before the one that failed.
#[inline(always)]
fn optimise<V: Vector>(
    planes: &[HalfPlane<V>],
    limit: V::Real,
    mut best: V,
    aim: Aim<V>,
    mut open: MaskOf<V>,
) -> (V, MaskOf<V>) {
    let zero = limit.constant(0.0);
    for (index, plane) in planes.iter().enumerate() {
        let violated = open & plane.violation(best).above(zero);
        if !violated.any() {
            continue;
        }
        // The new optimum is on this plane's edge.
        let (low, high) = span(plane, &planes[..index], limit);
        let place = match aim {
            Aim::Near(target) => plane.normal.cross(target).at_least(low).at_most(high),
            Aim::Along(direction) => Real::pick(plane.normal.cross(direction).below(zero), low, high),
        };
        let failed = violated & low.above(high);
        best = V::pick(violated & !failed, plane.normal * plane.offset + plane.normal.left() * place, best);
        open = open & !failed;
    }
    (best, open)
}

/// The points that violate `plane` no more than they do `reference`.
#[inline(always)]
fn no_worse_than<V: Vector>(plane: &HalfPlane<V>, reference: &HalfPlane<V>) -> HalfPlane<V> {
    let (normal, offset) = (plane.normal - reference.normal, plane.offset - reference.offset);
    let (length, rounding) = (normal.dot(normal).root(), offset.constant(V::Real::ROUNDING));
    let scale = offset.constant(1.0) / length.at_least(rounding);
    HalfPlane {
        normal: normal * scale,
        offset: Real::pick(length.above(rounding), offset * scale, offset.constant(NO_CONSTRAINT)),
    }
}
