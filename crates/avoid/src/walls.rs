//! The half-planes of velocities that keep clear of walls. All of them allow standing still.

use crate::lanes::{Mask, MaskOf, Real, Vector};
use crate::orca::leg_normal;
use crate::program::{HalfPlane, NO_CONSTRAINT};

/// A straight wall, relative to an agent on its left. The agent so sees `from` on its right, and `to` on its left.
#[derive(Clone, Copy, Debug)]
pub struct Wall<V> {
    pub from: V,
    pub to: V,
    /// The unit vector from `from` to `to`.
    pub along: V,
    /// The unit vectors from `from` and from `to` along the walls that join there; zero where none does.
    pub joins: [V; 2],
}

/// An agent, as walls matter to it.
pub struct Mover<V: Vector> {
    pub velocity: V,
    pub radius: V::Real,
    pub horizon: V::Real,
    pub max_speed: V::Real,
}

/// Scratch space: the walls in reach, each with its squared distance, which is infinite once it is dealt with.
#[derive(Clone, Debug)]
pub struct Walls<V: Vector>(Vec<(V::Real, Wall<V>)>);

impl<V: Vector> Walls<V> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Keeps `wall` for the `facing` agents that could reach it within their horizon.
    #[inline(always)]
    pub fn add(&mut self, us: &Mover<V>, wall: Wall<V>, facing: MaskOf<V>) {
        let (nearest, reach) = (wall.nearest(), us.max_speed.times_plus(us.horizon, us.radius));
        let squared = nearest.dot(nearest);
        let matters = facing & squared.below(reach * reach);
        if matters.any() {
            self.0.push((Real::pick(matters, squared, squared.constant(f64::INFINITY)), wall));
        }
    }

    /// Turns the walls into half-planes, nearest first, since a near wall's often rules out all of a farther wall.
    #[inline(always)]
    pub fn drain_into(&mut self, us: &Mover<V>, planes: &mut Vec<HalfPlane<V>>) {
        let never = us.radius.constant(f64::INFINITY);
        while let Some(&(mut least, mut nearest)) = self.0.first() {
            let mut choice = never.constant(0.0);
            for (index, (squared, wall)) in self.0.iter().enumerate().skip(1) {
                let nearer = squared.below(least);
                least = squared.at_most(least);
                choice = Real::pick(nearer, never.constant(index as f64), choice);
                nearest = Wall::pick(nearer, wall, &nearest);
            }
            let (plane, binds) = nearest.plane(us);
            let binds = binds & least.below(never);
            let plane = HalfPlane {
                normal: V::pick(binds, plane.normal, nearest.along),
                offset: Real::pick(binds, plane.offset, never.constant(NO_CONSTRAINT)),
            };
            if binds.any() {
                planes.push(plane);
            }

            let behind = (plane.offset + never.constant(V::Real::ROUNDING)) * us.horizon - us.radius;
            let mut kept = 0;
            for index in 0..self.0.len() {
                let (squared, wall) = self.0[index];
                let covered = plane.normal.dot(wall.from).at_least(plane.normal.dot(wall.to)).below(behind);
                let chosen = (choice - never.constant(index as f64)).magnitude().below(never.constant(0.5));
                let squared = Real::pick(covered | chosen, never, squared);
                self.0[kept] = (squared, wall);
                kept += usize::from(squared.below(never).any());
            }
            self.0.truncate(kept);
        }
    }
}

impl<V: Vector> Wall<V> {
    #[inline(always)]
    fn pick(mask: MaskOf<V>, yes: &Self, no: &Self) -> Self {
        Self {
            from: V::pick(mask, yes.from, no.from),
            to: V::pick(mask, yes.to, no.to),
            along: V::pick(mask, yes.along, no.along),
            joins: [V::pick(mask, yes.joins[0], no.joins[0]), V::pick(mask, yes.joins[1], no.joins[1])],
        }
    }

    /// Whether the agent is past `from`, and whether it is past `to`.
    #[inline(always)]
    fn past(&self) -> (MaskOf<V>, MaskOf<V>) {
        let zero = self.from.x().constant(0.0);
        (self.from.dot(self.along).above(zero), self.to.dot(self.along).below(zero))
    }

    #[inline(always)]
    fn nearest(&self) -> V {
        let ((past_from, past_to), face) = (self.past(), self.along.left());
        V::pick(past_from, self.from, V::pick(past_to, self.to, face * face.dot(self.from)))
    }

    /// The tangent to the wall's velocity obstacle nearest to our velocity, and where it is this wall's to impose.
    #[inline(always)]
    fn plane(&self, us: &Mover<V>) -> (HalfPlane<V>, MaskOf<V>) {
        let (zero, never) = (us.radius.constant(0.0), us.radius.constant(f64::INFINITY));
        let rounding = zero.constant(V::Real::ROUNDING);
        let (face, (past_from, past_to)) = (self.along.left(), self.past());
        let hollow = [self.joins[0].dot(face).above(rounding), self.joins[1].dot(face).above(rounding)];

        // Seen end-on, the near end hides the rest and has both legs. A hollow corner is hidden by the next wall.
        let grazing = !(-face.dot(self.from)).above(us.radius);
        let (only_from, only_to) = (grazing & past_from, grazing & past_to);
        let (end_on, hidden) = (only_from | only_to, (only_from & hollow[0]) | (only_to & hollow[1]));
        let right = Leg::new(
            V::pick(only_to, self.to, self.from),
            V::pick(only_to, face.zero(), self.joins[0]),
            face,
            -1.0,
            us,
        );
        let left = Leg::new(
            V::pick(only_from, self.from, self.to),
            V::pick(only_from, face.zero(), self.joins[1]),
            face,
            1.0,
            us,
        );

        // The outline is the right leg, an arc, the face, another arc and the left leg.
        let (off_right, off_left) = (right.to_aim.dot(self.along).below(zero), left.to_aim.dot(self.along).above(zero));
        let on_left_arc = left.short & ((end_on & right.short) | (!end_on & off_left));
        let on_right_arc = right.short & !end_on & off_right;
        let on_arc = on_left_arc | on_right_arc;
        let to_face = Real::pick(end_on | off_right | off_left, never, left.to_aim.dot(face).magnitude());
        let on_leg = !on_arc & left.distance.at_most(right.distance).below(to_face);
        let on_right = (on_leg & right.distance.below(left.distance)) | (on_arc & !on_left_arc);
        let foreign = on_leg & ((on_right & right.foreign) | (!on_right & left.foreign));
        let radial = V::pick(on_right, right.to_aim, left.to_aim);
        let normal = V::pick(on_leg, V::pick(on_right, right.normal, left.normal), face);

        // In contact we may go no nearer. At a corner that is the next wall's business if we face it.
        let nearest = self.nearest();
        let touching = !nearest.dot(nearest).above(us.radius * us.radius);
        let faces_next = only_from & self.from.cross(self.joins[0]).below(zero);
        let radial = V::pick(touching, face.zero() - nearest, radial);
        let length = radial.dot(radial).root();
        let round = ((touching & end_on) | (!touching & on_arc)) & length.above(zero);
        let normal = V::pick(round, radial * (zero.constant(1.0) / length), V::pick(touching, face, normal));

        let offset = (normal.dot(V::pick(on_right, right.end, left.end)) + us.radius) / us.horizon;
        let plane = HalfPlane { normal, offset: Real::pick(touching, zero, offset.at_most(zero)) };
        (plane, !(hidden | (touching & faces_next) | (!touching & foreign)))
    }
}

/// One leg of a wall's velocity obstacle, scaled by the horizon so that velocities become places.
struct Leg<V: Vector> {
    end: V,
    normal: V,
    /// From the wall's end to where our velocity takes us.
    to_aim: V,
    /// Whether that place is short of the leg's start.
    short: MaskOf<V>,
    /// From that place to the leg; infinite if it is short.
    distance: V::Real,
    /// Whether the leg is really the face of the joining wall.
    foreign: MaskOf<V>,
}

impl<V: Vector> Leg<V> {
    #[inline(always)]
    fn new(end: V, join: V, face: V, side: f64, us: &Mover<V>) -> Self {
        let (zero, sign) = (us.radius.constant(0.0), us.radius.constant(side));
        let hollow = join.dot(face).above(zero.constant(V::Real::ROUNDING));
        let tangent = leg_normal(end, us.radius, side);
        let foreign = !hollow & join.dot(tangent).above(zero);
        let normal = V::pick(hollow, face, V::pick(foreign, join.left() * sign, tangent));
        let to_aim = us.velocity * us.horizon - end;
        let short = (to_aim.dot(normal.right()) * sign).below(zero);
        let distance = Real::pick(short, zero.constant(f64::INFINITY), to_aim.dot(normal).magnitude());
        Self { end, normal, to_aim, short, distance, foreign }
    }
}
