//! The nearest neighbours of sixteen agents at once.
//!
//! All agents within some reach of the group's box become candidates. Each lane then keeps its nearest by a network
//! of minima and maxima, on keys that hold a squared distance in their high bits and a candidate in the low ones.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::group::{Group, LANES, Row, used_lanes};
use super::step::Scene;
use super::tree::Extent;
use crate::lanes::{Vector, Wide};

/// Candidates that pass through the network together.
const BLOCK: usize = 4;
/// The keys that the network keeps: as many neighbours as crowds usually heed.
const KEPT: usize = 10;
/// A candidate's position, velocity and radius.
const FIELDS: usize = 5;
/// Candidates that one permutation chooses from.
const PAGE: usize = 2 * LANES;

/// One neighbour for each lane, or some other agent where there is none.
pub struct Found<S: Simd> {
    pub position: Wide<S>,
    pub velocity: Wide<S>,
    pub radius: f32x16<S>,
    pub exists: mask32x16<S>,
}

/// Scratch space, and the result of the last search.
#[derive(Clone, Debug, Default)]
pub struct Search {
    queue: Vec<u32>,
    /// The candidates, field after field, each `stride` long. The group itself comes first.
    fields: Vec<f32>,
    stride: usize,
    count: usize,
    /// The bits of each lane's least keys, in order.
    keys: Vec<Row>,
}

impl Search {
    /// Searches for group `index`, first within the root of `reach_squared`, and farther if that proves too little.
    /// Returns the squared reach that was needed.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        index: usize,
        extent: &Extent,
        mut reach_squared: f32,
    ) -> f32 {
        let used = mask32x16::from_bitmask(simd, used_lanes(index, scene.count));
        self.keys.resize(scene.settings.max_neighbours, Row::default());
        loop {
            reach_squared = reach_squared.min(scene.range_squared);
            self.collect(simd, scene, index, extent, reach_squared);
            self.rank(scene.groups[index].position.load(simd), used);
            let Some(last) = self.keys.last() else { return 0.0 };
            let farthest =
                used.select(last.load(simd).to_bits(), u32x16::splat(simd, 0)).reduce_max() | self.index_bits();
            let needed = f32::from_bits(farthest.min(scene.range_squared.to_bits()));
            if needed <= reach_squared || self.count == scene.count {
                return needed;
            }
            reach_squared = if farthest == u32::MAX { needed.min(4.0 * reach_squared + 1e-6) } else { needed };
        }
    }

    /// How many candidates the last search ranked.
    pub fn candidates(&self) -> usize {
        self.count
    }

    /// Each lane's neighbour of the given `rank`, unless no lane has one within the root of `range_squared`.
    #[inline(always)]
    pub fn neighbour<S: Simd>(&self, simd: S, rank: usize, range_squared: f32) -> Option<Found<S>> {
        let key = self.keys.get(rank)?.load(simd).to_bits();
        let exists = (key & !self.index_bits()).simd_lt(range_squared.to_bits());
        if !exists.any_true() {
            return None;
        }
        let [x, y, vx, vy, radius] = self.look_up(simd, exists.select(key & self.index_bits(), u32x16::splat(simd, 0)));
        Some(Found { position: Wide::of(x, y), velocity: Wide::of(vx, vy), radius, exists })
    }

    #[inline(always)]
    fn index_bits(&self) -> u32 {
        self.count.next_power_of_two().max(LANES) as u32 - 1
    }

    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, scene: &Scene, own: usize, extent: &Extent, reach_squared: f32) {
        let near = scene.tree.near(simd, extent, reach_squared, &mut self.queue);
        if self.stride < near.len() * LANES + PAGE {
            self.stride = 2 * near.len() * LANES + PAGE + LANES;
            self.fields = vec![0.0; FIELDS * self.stride];
        }
        let mut count =
            append(simd, &mut self.fields, self.stride, 0, &scene.groups[own], used_lanes(own, scene.count));
        for &index in near {
            let group = &scene.groups[index as usize];
            let position = group.position.load(simd);
            let others = if index as usize == own { 0 } else { used_lanes(index as usize, scene.count) };
            let within = extent.reaches(position, position, reach_squared) & others;
            count = append(simd, &mut self.fields, self.stride, count, group, within);
        }
        // The last block is filled with candidates that are out of everyone's range.
        self.fields[count..count + BLOCK].fill(f32::INFINITY);
        self.count = count;
    }

    /// Each pass over the candidates finds the next `KEPT` keys.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, position: Wide<S>, used: mask32x16<S>) {
        let (simd, distance_bits) = (position.x.simd, !self.index_bits());
        let (none, itself) = (u32x16::splat(simd, u32::MAX), u32x16::from_fn(simd, |lane| lane as u32));
        let (xs, ys) = (
            self.fields[..self.count.next_multiple_of(BLOCK)].as_chunks::<BLOCK>().0,
            self.fields[self.stride..].as_chunks::<BLOCK>().0,
        );
        // Keys count from here, so those of earlier passes wrap round to beyond `none`.
        let mut floor = u32x16::splat(simd, 0);
        for slots in self.keys.chunks_mut(KEPT) {
            let (mut kept, mut candidate) = ([none - floor; KEPT], u32x16::splat(simd, 0));
            for (xs, ys) in xs.iter().zip(ys) {
                let mut block = [none; BLOCK];
                for ((key, &x), &y) in block.iter_mut().zip(xs).zip(ys) {
                    let offset = Wide::of(position.x - x, position.y - y);
                    let whole = (offset.dot(offset).to_bits() & distance_bits) | candidate;
                    *key = candidate.simd_eq(itself).select(none, whole - floor);
                    candidate += 1;
                }
                merge(&mut kept, block);
            }
            for (slot, key) in slots.iter_mut().zip(kept) {
                slot.0 = f32x16::from_bits(used.select(key + floor, none)).to_array();
            }
            floor = (kept[KEPT - 1] + floor).min(u32::MAX - 1) + 1;
        }
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, candidate: u32x16<S>) -> [f32x16<S>; FIELDS] {
        let mut found = [f32x16::splat(simd, 0.0); FIELDS];
        // Only AVX-512 permutes a whole page in one instruction.
        if S::f32s::LEN == LANES && self.count <= 8 * PAGE {
            // The bytes of each candidate's place in its page.
            let bytes = ((candidate & (PAGE as u32 - 1)) * 0x0404_0404 + 0x0302_0100).to_bytes();
            for start in (0..self.count).step_by(PAGE) {
                let here = candidate.simd_ge(start as u32);
                for (field, value) in found.iter_mut().enumerate() {
                    let (low, high) = self.fields[field * self.stride + start..][..PAGE].split_at(LANES);
                    let (low, high) = (f32x16::from_slice(simd, low), f32x16::from_slice(simd, high));
                    *value = here.select(low.concat_swizzle_dyn(high, bytes), *value);
                }
            }
            return found;
        }
        for (field, value) in found.iter_mut().enumerate() {
            let values = &self.fields[field * self.stride..][..self.stride];
            *value = f32x16::from_fn(
                simd,
                #[inline(always)]
                |lane| values[candidate[lane] as usize],
            );
        }
        found
    }
}

/// Keeps the least of the sorted `kept` and of `block`, sorted, by Batcher's bitonic merge.
#[inline(always)]
fn merge<S: Simd>(kept: &mut [u32x16<S>; KEPT], mut block: [u32x16<S>; BLOCK]) {
    macro_rules! order {
        ($keys:ident: $($low:literal $high:literal),*) => {
            $(($keys[$low], $keys[$high]) = ($keys[$low].min($keys[$high]), $keys[$low].max($keys[$high]));)*
        };
    }
    order!(block: 0 1, 2 3, 0 2, 1 3, 1 2);
    for (key, rival) in kept.iter_mut().rev().zip(block) {
        *key = key.min(rival);
    }
    order!(kept: 0 8, 1 9, 2 6, 3 7, 4 8, 5 9, 2 4, 3 5, 6 8, 7 9, 0 1, 2 3, 4 5, 6 7, 8 9);
}

/// Copies the `chosen` lanes of `group` to the candidates from `count` on, and returns the new count.
#[inline(always)]
fn append<S: Simd>(simd: S, fields: &mut [f32], stride: usize, count: usize, group: &Group, chosen: u64) -> usize {
    let mask = mask32x16::from_bitmask(simd, chosen);
    let rows = [&group.position.x, &group.position.y, &group.velocity.x, &group.velocity.y, &group.radius];
    for (field, row) in rows.into_iter().enumerate() {
        row.load(simd).compress(mask).store_slice(&mut fields[field * stride + count..][..LANES]);
    }
    count + chosen.count_ones() as usize
}
