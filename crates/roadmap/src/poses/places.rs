//! Chooses where the body may stop and turn.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;
use swarm_world::{Bounds, Pose, Vec2};

use super::LocalPlanner;
use crate::medial_axis::Ball;
use crate::sampling::{lattice, passages};

/// Lanes run along each wall with this much to spare, m. A long body can only near a wall at an ever flatter angle,
/// so it goes from each to the next.
const LANES: [f64; 4] = [0.015, 0.045, 0.1, 0.19];
/// How many random places are added around a spot where the roadmap has proved too thin.
const CLOUD: usize = 120;

/// Each place comes with a heading that is likely to fit there.
pub(super) fn sample(local: &LocalPlanner, area: Bounds, spacing: f64, seed: u64) -> Vec<Pose> {
    let LocalPlanner { floor, footprint, margin } = *local;
    let (body, turning) = (footprint.bounds(), footprint.radius() + margin);
    let (mut places, mut taken) = (Vec::new(), FxHashSet::default());
    // Each kind of place keeps only its first in each small square.
    let mut add = |kind: usize, position: Vec2, along: Vec2| {
        let square = (position / (0.6 * spacing)).floor().as_ivec2();
        if floor.is_free(position) && taken.insert((kind, square)) {
            places.push(Pose { position, yaw: along.to_angle() });
        }
    };

    let mut sides = vec![-body.min.y, body.max.y];
    sides.dedup_by(|left, right| (*left - *right).abs() < 0.005);
    let lanes: Vec<f64> = sides.iter().flat_map(|side| LANES.map(|spare| side + margin + spare)).collect();
    for point in lattice(floor, area, spacing, seed) {
        let foot = floor.nearest_wall(point, turning + spacing / 2.0).map(|wall| wall.nearest(point));
        let away = foot.map_or(Vec2::X, |foot| (point - foot).normalize_or(Vec2::X));
        if foot.is_none_or(|foot| foot.distance(point) > sides[0].min(body.max.y) + margin) {
            add(0, point, away.perp());
        }
        for (kind, &offset) in (3..).zip(&lanes).filter(|(_, offset)| **offset > 0.0) {
            let place = foot.map(|foot| foot + away * offset);
            if let Some(place) = place.filter(|place| floor.nearest_wall(*place, 0.97 * offset).is_none()) {
                add(kind, place, away.perp());
            }
        }
    }

    // The body must line up with a passage before its nose is in, and stay so until its tail is out.
    let mut balls: Vec<Ball> = passages(floor, footprint.core().1 + margin, turning + 0.1).collect();
    balls.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    let mut seen = FxHashSet::default();
    balls.retain(|ball| seen.insert((ball.centre / (0.4 * spacing)).floor().as_ivec2()));
    let (strides, off_centre) = ((turning / spacing).ceil() as i32 + 1, body.min.y.midpoint(body.max.y));
    for ball in balls {
        for (kind, along) in [(1, ball.axis), (2, -ball.axis)].into_iter().take(sides.len()) {
            let middle = ball.centre - along.perp() * off_centre;
            (-strides..=strides).for_each(|stride| add(kind, middle + along * spacing * f64::from(stride), along));
        }
    }
    places
}

/// So many places before and behind `spot`.
pub(super) fn in_line(spot: Pose, stride: f64, count: i32) -> impl Iterator<Item = Pose> {
    (-count..=count).map(move |index| spot.compose(Pose::new(f64::from(index) * stride, 0.0, 0.0)))
}

/// Random places around `spot`, and places in line with it (the expansion step of Kavraki et al.).
pub(super) fn around(local: &LocalPlanner, spot: Pose, spacing: f64, seed: u64) -> Vec<Pose> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let reach = local.footprint.radius() + spacing;
    let cloud = std::iter::repeat_with(|| {
        let offset = Vec2::from_angle(random.random_range(0.0..TAU)) * reach * random.random::<f64>().sqrt();
        Pose { position: spot.position + offset, yaw: random.random_range(0.0..TAU) }
    });
    let fits =
        |pose: &Pose| local.floor.is_free(pose.position) && local.gap(*pose, 2.0 * local.margin + 0.01) > local.margin;
    // Keeping only poses that fit as drawn puts most places where the body can turn.
    in_line(spot, spacing / 3.0, 12).filter(fits).chain(cloud.take(20 * CLOUD).filter(fits).take(CLOUD)).collect()
}
