//! The half-plane of velocities that keeps clear of one neighbour.

use crate::lanes::{Real, Vector};
use crate::program::HalfPlane;

/// What is the same for all of an agent's neighbours.
pub struct Reciprocal<V: Vector> {
    pub velocity: V,
    pub per_horizon: V::Real,
    pub per_period: V::Real,
    /// The unit vector along which to leave a neighbour that has our very position and velocity.
    pub parting: V,
}

impl<V: Vector> Reciprocal<V> {
    /// For a neighbour at `centre`, relative to us, where `radius` is the sum of both radii.
    #[inline(always)]
    pub fn plane(&self, centre: V, velocity: V, radius: V::Real, share: V::Real) -> HalfPlane<V> {
        let (zero, rounding) = (radius.constant(0.0), V::Real::ROUNDING);
        let (distance_squared, closing) = (centre.dot(centre), self.velocity - velocity);
        let leg_squared = distance_squared - radius * radius;
        let apart = leg_squared.above(zero);

        // The obstacle is a cone, cut off by a disc. In an overlap only the disc is left, to be escaped in one period.
        let rate = Real::pick(apart, self.per_horizon, self.per_period);
        let from_disc = closing - centre * rate;
        let at_its_centre = from_disc.dot(from_disc).below(radius.constant(rounding * rounding));
        let from_disc = V::pick(at_its_centre, self.parting * radius.constant(rounding) - centre, from_disc);
        let (depth, spread) = (from_disc.dot(centre), from_disc.dot(from_disc));
        let on_disc = !apart | (depth.below(zero) & (depth * depth).above(radius * radius * spread));

        // Both cases share one root and one division, the dear operations. Dead ahead counts as the right leg.
        let root = Real::pick(on_disc, spread, leg_squared).root();
        let leg = Real::pick(centre.cross(from_disc).above(zero), root, -root);
        let outward = V::pick(on_disc, from_disc, scaled_leg_normal(centre, radius, leg));
        let normal = outward * (radius.constant(1.0) / Real::pick(on_disc, root, distance_squared));

        let change = Real::pick(on_disc, (normal.dot(centre) + radius) * rate, zero) - normal.dot(closing);
        HalfPlane { normal, offset: share.times_plus(change, normal.dot(self.velocity)) }
    }
}

/// The outward normal of the left (`side` 1) or right (-1) tangent from the origin to a disc that does not hold it.
#[inline(always)]
pub fn leg_normal<V: Vector>(centre: V, radius: V::Real, side: f64) -> V {
    let distance_squared = centre.dot(centre);
    let leg = (distance_squared - radius * radius).at_least(radius.constant(0.0)).root() * radius.constant(side);
    scaled_leg_normal(centre, radius, leg) * (radius.constant(1.0) / distance_squared)
}

#[inline(always)]
fn scaled_leg_normal<V: Vector>(centre: V, radius: V::Real, leg: V::Real) -> V {
    centre.left() * leg - centre * radius
}
