//! What a drive costs: its length, and more where it is tight or leaves no room for oncoming robots.

use swarm_world::{Pose, Segment};

use super::LocalPlanner;

/// With this much to spare on each side, a drive is not tight, m.
const COMFORT: f64 = 0.08;
/// Surcharges on the length: with nothing to spare, for leaving another such body no room to pass, and on top of
/// that for keeping left where it would have.
const TIGHT: f64 = 0.6;
const IN_THE_WAY: f64 = 0.8;
const WRONG_SIDE: f64 = 1.0;
/// Keeping right never asks a body to come nearer to the wall than this, m.
const KERB: f64 = 0.2;
/// A long drive is costed in pieces no longer than this, m.
const PIECE: f64 = 1.25;

/// `None` if the body cannot drive along `path`.
pub(super) fn of_drive(local: &LocalPlanner, path: Segment) -> Option<f64> {
    let yaw = (path.to - path.from).to_angle();
    path.pieces(PIECE).map(|piece| of_piece(local, Pose { position: piece.from, yaw }, piece.length())).sum()
}

/// How far from the body walls have a part in the cost.
pub(super) fn sight(local: &LocalPlanner) -> f64 {
    let size = local.footprint.bounds().size();
    // Robots' spaces have fixed sides, so two that pass at a slant need a gap that grows with their length.
    size.y + 2.0 * local.margin + 0.06 + 0.2 * size.x + KERB
}

fn of_piece(local: &LocalPlanner, from: Pose, length: f64) -> Option<f64> {
    let (swept, sight) = (local.swept_box(length), sight(local));
    let walls = local.walls_along(from, length, sight);
    if !local.can_drive(&walls, length) {
        return None;
    }
    let (mut left, mut right) = (sight, sight);
    for wall in walls.iter().map(Segment::bounds).filter(|wall| wall.max.x > swept.min.x && wall.min.x < swept.max.x) {
        if wall.min.y + wall.max.y > swept.min.y + swept.max.y {
            left = left.min(wall.min.y - swept.max.y);
        } else {
            right = right.min(swept.min.y - wall.max.y);
        }
    }
    let tightness = (1.0 - (left.min(right) - local.margin) / COMFORT).clamp(0.0, 1.0);
    // The other is expected to keep as near to its wall as this one does.
    let (beside, least, ample) = (left - right.min(KERB), swept.size().y + 2.0 * local.margin, sight - KERB);
    let manners = if left + right < least + 2.0 * local.margin {
        IN_THE_WAY
    } else {
        IN_THE_WAY * (1.0 - (beside - least) / COMFORT).clamp(0.0, 1.0)
            + WRONG_SIDE * (1.0 - beside / ample).clamp(0.0, 1.0)
    };
    Some(length * (1.0 + TIGHT * tightness * tightness + manners))
}
