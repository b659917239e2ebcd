//! Convex polygons of few corners that cover a body, standing or turning.

use std::f64::consts::TAU;

use super::outline::convex_hull;
use crate::Vec2;

const MOST_CORNERS: usize = 16;
/// A corner's arc is covered by tangents at most this far apart, in radians, which meet 2% outside it.
const LONGEST_ARC: f64 = TAU / MOST_CORNERS as f64;

/// Covers the convex polygon `cover` at every heading between the two.
pub(super) fn turned(cover: &[Vec2], from_yaw: f64, to_yaw: f64) -> Vec<Vec2> {
    let turned_by = |heading: Vec2| cover.iter().map(move |&corner| heading.rotate(corner));
    let turn = (to_yaw - from_yaw).clamp(-TAU, TAU);
    if turn == 0.0 {
        return turned_by(Vec2::from_angle(from_yaw)).collect();
    }
    let arcs = (turn.abs() / LONGEST_ARC).ceil();
    let half_arc = turn / arcs / 2.0;
    let bulges =
        (0..arcs as u32).map(|arc| Vec2::from_angle(from_yaw + f64::from(2 * arc + 1) * half_arc) / half_arc.cos());
    let headings = [from_yaw, from_yaw + turn].map(Vec2::from_angle).into_iter().chain(bulges);
    coarsened(convex_hull(headings.flat_map(turned_by).collect()))
}

/// Drops edges of a convex polygon by lengthening the two beside each, first those that add least area.
pub(super) fn coarsened(mut polygon: Vec<Vec2>) -> Vec<Vec2> {
    while polygon.len() > MOST_CORNERS {
        let count = polygon.len();
        let mut tips: Vec<(f64, Vec2, usize)> = (0..count).filter_map(|edge| tip_over(&polygon, edge)).collect();
        tips.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut kept: Vec<Option<Vec2>> = polygon.iter().copied().map(Some).collect();
        let mut is_moved = vec![false; count];
        // Edges that share no corner can go in the same round.
        for &(_, tip, edge) in tips.iter().take((count - MOST_CORNERS).div_ceil(2)) {
            let next = (edge + 1) % count;
            if !is_moved[edge] && !is_moved[next] {
                (kept[edge], kept[next], is_moved[edge], is_moved[next]) = (Some(tip), None, true, true);
            }
        }
        polygon = if tips.is_empty() { convex_hull(polygon) } else { kept.into_iter().flatten().collect() };
        if polygon.len() == count {
            break;
        }
    }
    polygon
}

/// Twice the area that dropping `edge` adds, and where the edges beside it then meet, if they do.
fn tip_over(polygon: &[Vec2], edge: usize) -> Option<(f64, Vec2, usize)> {
    let [before, from, to, after] = [polygon.len() - 1, 0, 1, 2].map(|step| polygon[(edge + step) % polygon.len()]);
    let (arriving, along, leaving) = (from - before, to - from, after - to);
    let turn = arriving.perp_dot(leaving);
    let reach = arriving * (along.perp_dot(leaving) / turn);
    (turn > 0.0).then_some((reach.perp_dot(along), from + reach, edge))
}
