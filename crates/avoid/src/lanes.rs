//! Arithmetic that reads the same for one agent in `f64` and for sixteen at once in `f32`.
//!
//! Code that is generic over these traits chooses between cases with [`Real::pick`], not with branches. It must be
//! `#[inline(always)]`, closures too, or it is compiled without the vector instructions that were found at run time.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use swarm_world::Vec2;

/// One truth value for each agent.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
}

/// One number for each agent.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Mask: Mask;
    /// What rounding may do to a number of about one.
    const ROUNDING: f64;

    /// `value` in every lane; `self` only proves that the instructions exist.
    fn constant(self, value: f64) -> Self;
    fn times_plus(self, factor: Self, term: Self) -> Self;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;
    fn at_least(self, other: Self) -> Self;
    fn at_most(self, other: Self) -> Self;
    fn below(self, other: Self) -> Self::Mask;
    fn pick(mask: Self::Mask, yes: Self, no: Self) -> Self;

    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }
}

/// One plane vector for each agent.
pub trait Vector: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Self::Real, Output = Self> {
    type Real: Real;

    fn of(x: Self::Real, y: Self::Real) -> Self;
    fn x(self) -> Self::Real;
    fn y(self) -> Self::Real;

    #[inline(always)]
    fn dot(self, other: Self) -> Self::Real {
        self.x().times_plus(other.x(), self.y() * other.y())
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self::Real {
        self.x().times_plus(other.y(), -(self.y() * other.x()))
    }

    /// Turned a quarter turn counter-clockwise.
    #[inline(always)]
    fn left(self) -> Self {
        Self::of(-self.y(), self.x())
    }

    /// Turned a quarter turn clockwise.
    #[inline(always)]
    fn right(self) -> Self {
        Self::of(self.y(), -self.x())
    }

    #[inline(always)]
    fn zero(self) -> Self {
        Self::of(self.x().constant(0.0), self.x().constant(0.0))
    }

    #[inline(always)]
    fn pick(mask: MaskOf<Self>, yes: Self, no: Self) -> Self {
        Self::of(Real::pick(mask, yes.x(), no.x()), Real::pick(mask, yes.y(), no.y()))
    }
}

pub type MaskOf<V> = <<V as Vector>::Real as Real>::Mask;

/// Sixteen plane vectors.
#[derive(Clone, Copy, Debug)]
pub struct Wide<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

/// Defines methods as one expression each, always inlined.
macro_rules! inlined {
    ($(fn $name:ident($($parameter:tt)*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($parameter)*) -> $result { $body })*
    };
}

impl Mask for bool {
    inlined! { fn any(self) -> bool = self; }
}

impl Real for f64 {
    type Mask = bool;
    const ROUNDING: f64 = 1e-10;

    inlined! {
        fn constant(self, value: f64) -> f64 = value;
        // Not `mul_add`, which is a library call on baseline x86-64.
        fn times_plus(self, factor: f64, term: f64) -> f64 = self * factor + term;
        fn root(self) -> f64 = self.sqrt();
        fn magnitude(self) -> f64 = self.abs();
        fn at_least(self, other: f64) -> f64 = if self > other { self } else { other };
        fn at_most(self, other: f64) -> f64 = if self < other { self } else { other };
        fn below(self, other: f64) -> bool = self < other;
        fn pick(mask: bool, yes: f64, no: f64) -> f64 = if mask { yes } else { no };
    }
}

impl Vector for Vec2 {
    type Real = f64;

    inlined! {
        fn of(x: f64, y: f64) -> Vec2 = Vec2::new(x, y);
        fn x(self) -> f64 = self.x;
        fn y(self) -> f64 = self.y;
    }
}

impl<S: Simd> Mask for mask32x16<S> {
    inlined! { fn any(self) -> bool = self.any_true(); }
}

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;
    const ROUNDING: f64 = 1e-5;

    inlined! {
        fn constant(self, value: f64) -> Self = Self::splat(self.simd, value as f32);
        fn times_plus(self, factor: Self, term: Self) -> Self = self.mul_add(factor, term);
        fn root(self) -> Self = self.sqrt();
        fn magnitude(self) -> Self = self.abs();
        fn at_least(self, other: Self) -> Self = self.max(other);
        fn at_most(self, other: Self) -> Self = self.min(other);
        fn below(self, other: Self) -> Self::Mask = self.simd_lt(other);
        fn pick(mask: Self::Mask, yes: Self, no: Self) -> Self = mask.select(yes, no);
    }
}

impl<S: Simd> Vector for Wide<S> {
    type Real = f32x16<S>;

    inlined! {
        fn of(x: f32x16<S>, y: f32x16<S>) -> Self = Self { x, y };
        fn x(self) -> f32x16<S> = self.x;
        fn y(self) -> f32x16<S> = self.y;
    }
}

impl<S: Simd> Add for Wide<S> {
    type Output = Self;
    inlined! { fn add(self, other: Self) -> Self = Self::of(self.x + other.x, self.y + other.y); }
}

impl<S: Simd> Sub for Wide<S> {
    type Output = Self;
    inlined! { fn sub(self, other: Self) -> Self = Self::of(self.x - other.x, self.y - other.y); }
}

impl<S: Simd> Mul<f32x16<S>> for Wide<S> {
    type Output = Self;
    inlined! { fn mul(self, factor: f32x16<S>) -> Self = Self::of(self.x * factor, self.y * factor); }
}
