//! The largest disc inside a polygon, by branch and bound over squares.

use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use super::ObbTree;
use crate::{Bounds, Segment, Vec2};

/// The search ends when no disc can be this much larger, or after this many squares.
const CLOSE_ENOUGH: f64 = 1.02;
const MOST_SQUARES: usize = 1000;

/// `tree` holds the edges between the counter-clockwise `corners`.
pub(super) fn largest_disc(corners: &[Vec2], tree: &ObbTree, bounds: Bounds) -> (Vec2, f64) {
    let disc_at = |centre: Vec2| {
        let gap = tree.gap(&Segment::new(centre, centre), f64::INFINITY);
        (centre, if tree.encloses(centre) { gap } else { -gap })
    };
    // However thin the body, some point just left of an edge is in it.
    let (middle, inwards) = (corners[0].midpoint(corners[1]), (corners[1] - corners[0]).perp());
    let beside_an_edge =
        (1..60).map(|halvings| disc_at(middle + inwards * 0.5f64.powi(halvings))).find(|disc| disc.1 > 0.0);
    let whole = disc_at(bounds.centre());
    let mut best = beside_an_edge.filter(|disc| disc.1 > whole.1 * CLOSE_ENOUGH).unwrap_or(whole);

    // Each square is its centre and half its side. Positive floats are in the order of their bits.
    let mut squares = vec![(whole.0, bounds.size().max_element() / 2.0)];
    let mut by_promise = BinaryHeap::from([((bounds.size().min_element() / 2.0).to_bits(), 0)]);
    while let Some((promise, index)) = by_promise.pop() {
        if f64::from_bits(promise) <= best.1 * CLOSE_ENOUGH || squares.len() > MOST_SQUARES {
            break;
        }
        let (centre, half) = (squares[index].0, squares[index].1 / 2.0);
        for quarter in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let disc = disc_at(centre + Vec2::from(quarter) * half);
            if disc.1 > best.1 {
                best = disc;
            }
            by_promise.push(((disc.1 + half * SQRT_2).max(f64::MIN_POSITIVE).to_bits(), squares.len()));
            squares.push((disc.0, half));
        }
    }
    (best.0, best.1.max(0.0))
}
