//! The nearest of many segments, eight at a time.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::{Segment, Vec2};

const LANES: usize = 8;

/// The first of the nearest segments that are less than `reach` from `point`. All of those must be within `ranges`,
/// past whose ends a few more are looked at.
#[inline(always)]
pub(crate) fn nearest_segment<S: Simd>(
    simd: S,
    segments: &[Segment],
    ranges: impl Iterator<Item = Range<usize>>,
    point: Vec2,
    reach: f64,
) -> Option<Segment> {
    let (lanes, nowhere) = (f64x8::from_fn(simd, |lane| lane as f64), f64x8::splat(simd, f64::INFINITY));
    let (mut least, mut nearest) = (f64x8::splat(simd, reach * reach), nowhere);
    let mut next = 0;
    for range in ranges {
        next = next.max(range.start);
        while next < range.end {
            let last: [Segment; LANES];
            let run = if let Some(run) = segments[next..].first_chunk() {
                run
            } else {
                last = std::array::from_fn(|lane| segments[(next + lane).min(segments.len() - 1)]);
                &last
            };
            let squared = distances_squared(simd, run, point);
            let is_nearer = squared.simd_lt(least);
            (least, nearest) = (is_nearer.select(squared, least), is_nearer.select(lanes + next as f64, nearest));
            next += LANES;
        }
    }
    let first = least.simd_eq(least.reduce_min()).select(nearest, nowhere).reduce_min();
    segments.get(first as usize).copied()
}

/// [`Segment::distance_squared`], to the same bits.
#[inline(always)]
fn distances_squared<S: Simd>(simd: S, run: &[Segment; LANES], point: Vec2) -> f64x8<S> {
    let (first, second) =
        (pair(simd, run, 0).deinterleave(pair(simd, run, 2)), pair(simd, run, 4).deinterleave(pair(simd, run, 6)));
    let ((from_x, to_x), (from_y, to_y)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
    let (along_x, along_y) = (to_x - from_x, to_y - from_y);
    let ahead = (f64x8::splat(simd, point.x) - from_x) * along_x + (f64x8::splat(simd, point.y) - from_y) * along_y;
    let share = (ahead / (along_x * along_x + along_y * along_y).max(1e-18)).max(0.0).min(1.0);
    let (x, y) = (from_x + along_x * share - point.x, from_y + along_y * share - point.y);
    x * x + y * y
}

#[inline(always)]
fn pair<S: Simd>(simd: S, run: &[Segment; LANES], first: usize) -> f64x8<S> {
    let (a, b) = (run[first], run[first + 1]);
    [a.from.x, a.from.y, a.to.x, a.to.y, b.from.x, b.from.y, b.to.x, b.to.y].simd_into(simd)
}
