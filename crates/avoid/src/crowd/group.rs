//! Agents, stored sixteen to a group and field by field.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use swarm_world::Vec2;

use super::Member;
use crate::lanes::Wide;

pub const LANES: usize = 16;

/// One number for each lane, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Row(pub [f32; LANES]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// One plane vector for each lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rows {
    pub x: Row,
    pub y: Row,
}

impl Rows {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide { x: self.x.load(simd), y: self.y.load(simd) }
    }

    #[inline(always)]
    pub fn from_wide<S: Simd>(wide: Wide<S>) -> Self {
        Self { x: Row(wide.x.to_array()), y: Row(wide.y.to_array()) }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x.0[lane].into(), self.y.0[lane].into())
    }

    #[inline]
    pub fn set(&mut self, lane: usize, vector: Vec2) {
        (self.x.0[lane], self.y.0[lane]) = (vector.x as f32, vector.y as f32);
    }
}

/// Sixteen agents that are near each other. Only a crowd's last group may have unused lanes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    pub position: Rows,
    pub velocity: Rows,
    pub radius: Row,
    pub max_speed: Row,
    pub wish: Rows,
}

impl Group {
    #[inline]
    pub fn get(&self, lane: usize) -> Member {
        Member {
            position: self.position.get(lane),
            velocity: self.velocity.get(lane),
            wish: self.wish.get(lane),
            radius: self.radius.0[lane].into(),
            max_speed: self.max_speed.0[lane].into(),
        }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, member: &Member) {
        self.position.set(lane, member.position);
        self.velocity.set(lane, member.velocity);
        self.wish.set(lane, member.wish);
        self.radius.0[lane] = member.radius as f32;
        self.max_speed.0[lane] = member.max_speed as f32;
    }
}

/// A bit for each lane of group `index` that holds one of `count` items.
#[inline(always)]
pub fn used_lanes(index: usize, count: usize) -> u64 {
    (1 << (count - index * LANES).min(LANES)) - 1
}
