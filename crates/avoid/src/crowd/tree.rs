//! A tree of boxes with sixteen children to a node, and the order that makes its boxes small.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::group::{LANES, Row, used_lanes};
use crate::lanes::{Real, Vector, Wide};

/// Fewer points than this are not worth another thread.
const LEAST_TO_SHARE: usize = 4096;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub min: [f32; 2],
    pub max: [f32; 2],
}

impl Extent {
    /// The box around the boxes from `min` to `max` in the `used` lanes.
    #[inline(always)]
    pub fn around<S: Simd>(min: Wide<S>, max: Wide<S>, used: u64) -> Self {
        let (used, far) = (mask32x16::from_bitmask(min.x.simd, used), min.x.constant(f64::INFINITY));
        let (min, max) = (Wide::pick(used, min, Wide::of(far, far)), Wide::pick(used, max, Wide::of(-far, -far)));
        Self { min: [min.x.reduce_min(), min.y.reduce_min()], max: [max.x.reduce_max(), max.y.reduce_max()] }
    }

    /// A bit for each box from `min` to `max` that is no farther away than the root of `reach_squared`.
    #[inline(always)]
    pub fn reaches<S: Simd>(&self, min: Wide<S>, max: Wide<S>, reach_squared: f32) -> u64 {
        let simd = min.x.simd;
        let gap = Wide::of(
            (min.x - self.max[0]).max(f32x16::splat(simd, self.min[0]) - max.x).max(0.0),
            (min.y - self.max[1]).max(f32x16::splat(simd, self.min[1]) - max.y).max(0.0),
        );
        gap.dot(gap).simd_le(reach_squared).to_bitmask()
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    min: [Row; 2],
    max: [Row; 2],
    used: u64,
}

impl Node {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> (Wide<S>, Wide<S>) {
        (
            Wide::of(self.min[0].load(simd), self.min[1].load(simd)),
            Wide::of(self.max[0].load(simd), self.max[1].load(simd)),
        )
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, extent: Extent) {
        for axis in 0..2 {
            (self.min[axis].0[lane], self.max[axis].0[lane]) = (extent.min[axis], extent.max[axis]);
        }
    }
}

/// Finds which of many boxes are near a given one.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The leaves' parents first, and last the root alone.
    levels: Vec<Vec<Node>>,
}

impl Tree {
    /// Room for `count` leaves.
    pub fn new(mut count: usize) -> Self {
        let mut levels = Vec::new();
        while count > 1 || (count == 1 && levels.is_empty()) {
            let node = |index| Node { used: used_lanes(index, count), ..Node::default() };
            levels.push((0..count.div_ceil(LANES)).map(node).collect());
            count = count.div_ceil(LANES);
        }
        Self { levels }
    }

    /// Sets a leaf's box. Searches heed it after the next `refit`.
    #[inline(always)]
    pub fn set(&mut self, leaf: usize, extent: Extent) {
        self.levels[0][leaf / LANES].set(leaf % LANES, extent);
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: usize) -> Extent {
        let (node, lane) = (&self.levels[0][leaf / LANES], leaf % LANES);
        Extent { min: [node.min[0].0[lane], node.min[1].0[lane]], max: [node.max[0].0[lane], node.max[1].0[lane]] }
    }

    #[inline(always)]
    pub fn refit<S: Simd>(&mut self, simd: S) {
        for level in 1..self.levels.len() {
            for child in 0..self.levels[level - 1].len() {
                let node = &self.levels[level - 1][child];
                let (min, max) = node.load(simd);
                let extent = Extent::around(min, max, node.used);
                self.levels[level][child / LANES].set(child % LANES, extent);
            }
        }
    }

    /// The leaves no farther from `extent` than the root of `reach_squared`, in order. `queue` is scratch space.
    #[inline(always)]
    pub fn near<'a, S: Simd>(
        &self,
        simd: S,
        extent: &Extent,
        reach_squared: f32,
        queue: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        let lanes = fearless_simd::u32x16::from_fn(simd, |lane| lane as u32);
        let (mut first, mut end) = (0, usize::from(!self.levels.is_empty()));
        for level in self.levels.iter().rev() {
            let parents = first..end;
            first = end;
            if queue.len() < end + parents.len() * LANES {
                queue.resize(end + parents.len() * LANES, 0);
            }
            for parent in parents {
                let index = queue[parent];
                let node = &level[index as usize];
                let (min, max) = node.load(simd);
                let near = extent.reaches(min, max, reach_squared) & node.used;
                let children = (lanes + index * LANES as u32).compress(mask32x16::from_bitmask(simd, near));
                children.store_slice(&mut queue[end..end + LANES]);
                end += near.count_ones() as usize;
            }
        }
        &queue[first..end]
    }
}

/// A point, and the index of what stands there.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub point: [f32; 2],
    pub index: u32,
}

/// Orders `items` so that each run of sixteen is compact, by halving along the longer side again and again.
pub fn order(items: &mut [Placed], pool: Option<&rayon::ThreadPool>) {
    if items.len() <= LANES {
        return;
    }
    // A sample tells which side is longer well enough.
    let (mut min, mut max) = (items[0].point, items[0].point);
    for item in items.iter().step_by(items.len().div_ceil(4 * LANES)) {
        for axis in 0..2 {
            (min[axis], max[axis]) = (min[axis].min(item.point[axis]), max[axis].max(item.point[axis]));
        }
    }
    let axis = usize::from(max[1] - min[1] > max[0] - min[0]);
    let middle = items.len().div_ceil(LANES) / 2 * LANES;
    items.select_nth_unstable_by(middle, |a, b| a.point[axis].total_cmp(&b.point[axis]));
    let (low, high) = items.split_at_mut(middle);
    match pool.filter(|_| middle >= LEAST_TO_SHARE) {
        Some(threads) => _ = threads.join(|| order(low, pool), || order(high, pool)),
        None => [low, high].into_iter().for_each(|half| order(half, None)),
    }
}
