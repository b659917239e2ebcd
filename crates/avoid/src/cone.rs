//! One neighbour's velocity obstacle. The methods differ only in where its apex lies.

use swarm_world::Vec2;

use crate::orca::leg_normal;
use crate::program::HalfPlane;
use crate::shaped::Obstacle;
use crate::{Method, Situation};

/// Nearer than this to a side, in m/s, a velocity counts as outside.
pub(crate) const ON_EDGE: f64 = 1e-9;
/// Gaps under this share of the two radii are all as urgent, which keeps penalties finite.
const TOUCH: f64 = 0.05;

/// The velocities that lead into a neighbour within the horizon: a cone with its tip cut off.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// Where the legs meet.
    pub apex: Vec2,
    /// The free side of the right leg, of the left leg, and of the cut.
    pub sides: [HalfPlane; 3],
    /// Of the sum of two discs; other shapes have none.
    centre: Option<Vec2>,
    /// Half the depth of the sum of both bodies.
    radius: f64,
    gap: f64,
    share: f64,
    period: f64,
}

impl Cone {
    /// The cone of the neighbour at `index`. [`Method::Orca`] gives that of [`Method::Rvo`], which its half-plane
    /// touches.
    pub fn new(method: Method, us: &Situation, index: usize) -> Self {
        let (other, shape) = (&us.neighbours[index], Obstacle::of_neighbour(us, index));
        let (between, radii) = (other.position - us.position, us.radius + other.radius);
        let share = if method == Method::Vo { 1.0 } else { other.share };
        let shared = us.velocity.lerp(other.velocity, share);
        let (away, gap, centre, radius) = match &shape {
            Some(shape) => (shape.away, shape.gap, None, (shape.support(-shape.away) - shape.gap) / 2.0),
            None => ((-between).normalize_or(us.parting()), between.length() - radii, Some(between), radii),
        };
        let cut = HalfPlane { normal: away, offset: away.dot(shared) - share * gap / us.horizon };
        if gap <= 0.0 {
            // In an overlap the cone has opened into a half-plane, which now asks us to back off.
            return Self { apex: shared, sides: [cut; 3], centre, radius, gap, share, period: us.period };
        }

        let of_discs = || [-1.0, 1.0].map(|side| leg_normal(between, radii, side));
        let [right, left] = shape.as_ref().map_or_else(of_discs, Obstacle::legs);
        let mut apex = shared;
        if method == Method::Hrvo {
            // The leg that we are not heading for is the plain obstacle's, so the apex slides along the other.
            let heading_left = centre.unwrap_or((right - left).perp()).perp_dot(us.velocity - other.velocity) > ON_EDGE;
            let (kept, plain) = if heading_left { (left, right) } else { (right, left) };
            let opening = plain.dot(kept.perp());
            if opening.abs() > ON_EDGE {
                apex += kept.perp() * (plain.dot(other.velocity - shared) / opening);
            }
        }
        let leg = |normal: Vec2| HalfPlane { normal, offset: normal.dot(apex) };
        Self { apex, sides: [leg(right), leg(left), cut], centre, radius, gap, share, period: us.period }
    }

    /// Whether `velocity` is ruled out.
    pub fn contains(&self, velocity: Vec2) -> bool {
        self.sides.iter().all(|side| side.violation(velocity) > ON_EDGE)
    }

    /// The side that `velocity` is most clearly beyond, or least far within.
    pub(crate) fn side_of(&self, velocity: Vec2) -> HalfPlane {
        let freer = |a: HalfPlane, b: HalfPlane| if b.violation(velocity) < a.violation(velocity) { b } else { a };
        freer(freer(self.sides[0], self.sides[1]), self.sides[2])
    }

    /// One over the time to collision at `velocity`; zero if there is none.
    pub(crate) fn urgency(&self, velocity: Vec2) -> f64 {
        let closing = (velocity - self.apex) / self.share.max(ON_EDGE);
        let touch = TOUCH * self.radius + ON_EDGE;
        if self.gap <= 0.0 {
            // The time is nil whatever we do, so what counts is how much too slowly we part.
            return (-self.gap / self.period - closing.dot(self.sides[2].normal)).max(0.0) / touch;
        }
        let Some(centre) = self.centre else {
            // Between its legs, a shape is taken to begin at the cut.
            let [right, left, cut] = self.sides.map(|side| -closing.dot(side.normal));
            return if right > 0.0 && left > 0.0 { cut.max(0.0) / self.gap.max(touch) } else { 0.0 };
        };
        let (approach, span) = (closing.dot(centre), self.gap + 2.0 * self.radius);
        let discriminant = approach * approach - closing.length_squared() * self.gap * span;
        if approach > 0.0 && discriminant > 0.0 {
            (approach + discriminant.sqrt()) / (self.gap.max(touch) * span)
        } else {
            0.0
        }
    }
}
