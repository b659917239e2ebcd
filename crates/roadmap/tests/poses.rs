//! Motions and routes of footprints, judged by parry2d in far finer steps.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use parry2d_f64::math::Pose as Isometry;
use parry2d_f64::query::distance;
use parry2d_f64::shape::Segment;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_roadmap::{LocalPlanner, Motion, PoseRoadmap, Roadmap};
use swarm_world::{Failure, Floor, Footprint, Goal, Pose, Twist, Vec2, wrap_angle};

const MARGIN: f64 = 0.025;

fn rectangle(frame: Pose, [left, bottom, right, top]: [f64; 4]) -> Vec<Vec2> {
    [(left, bottom), (right, bottom), (right, top), (left, top)].map(|corner| frame.to_parent(corner.into())).to_vec()
}

fn floor_of(frame: Pose, blocks: &[[f64; 4]]) -> Arc<Floor> {
    Arc::new(Floor::new(None, blocks.iter().map(|block| rectangle(frame, *block)).collect()))
}

fn cart() -> Footprint {
    Footprint::new(rectangle(Pose::default(), [-0.45, -0.2, 0.45, 0.2])).unwrap()
}

fn build(floor: &Arc<Floor>, footprint: Footprint, seed: u64) -> PoseRoadmap {
    PoseRoadmap::build(floor.clone(), Arc::new(footprint), MARGIN, Roadmap::area_for(floor, []), seed)
}

/// A closed hall of 6 m by 4 m, parted by a wall with one gap.
fn parted_hall(frame: Pose, thickness: f64, gap_at: f64, gap: f64) -> Arc<Floor> {
    let fence = [[-3.1, -2.1, 3.1, -2.0], [-3.1, 2.0, 3.1, 2.1], [-3.1, -2.1, -3.0, 2.1], [3.0, -2.1, 3.1, 2.1]];
    let wall = [[0.0, -2.0, thickness, gap_at - gap / 2.0], [0.0, gap_at + gap / 2.0, thickness, 2.0]];
    floor_of(frame, &[&fence[..], &wall].concat())
}

/// A closed corridor that runs along x to the origin, and on along y.
fn bend(frame: Pose, width: f64) -> Arc<Floor> {
    let half = width / 2.0;
    let outside = [[-3.1, -half - 0.1, half + 0.1, -half], [half, -half, half + 0.1, 3.1]];
    let ends = [[-3.1, -half, -3.0, half], [-half, 3.0, half, 3.1]];
    floor_of(frame, &[&outside[..], &ends, &[[-3.1, half, -half, 3.1]]].concat())
}

/// The least distance between the body's edges and the walls, sampled wherever it has moved by `step`.
fn least_gap(floor: &Floor, footprint: &Footprint, from: Pose, motion: Motion, step: f64) -> f64 {
    let (twist, length) = match motion {
        Motion::Drive(length) => (Twist { linear: length, angular: 0.0 }, length),
        Motion::Turn(angle) => (Twist { linear: 0.0, angular: angle }, angle.abs() * footprint.radius()),
    };
    let (samples, corners) = ((length / step).ceil().max(1.0), footprint.corners());
    let gap_at = |pose: Pose| {
        let near = floor
            .outline()
            .iter()
            .filter(|wall| wall.distance_squared(pose.position).sqrt() < footprint.radius() + 0.05);
        let gaps = near.flat_map(|wall| {
            (0..corners.len()).map(move |corner| {
                let edge = Segment::new(corners[corner], corners[(corner + 1) % corners.len()]);
                let (place, wall) = (Isometry::new(pose.position, pose.yaw), Segment::new(wall.from, wall.to));
                distance(&place, &edge, &Isometry::IDENTITY, &wall).unwrap().distance
            })
        });
        gaps.fold(f64::INFINITY, f64::min)
    };
    (0..=samples as u32)
        .map(|sample| gap_at(from.advance(twist, f64::from(sample) / samples)))
        .fold(f64::INFINITY, f64::min)
}

#[track_caller]
fn assert_drivable(floor: &Floor, footprint: &Footprint, route: &[Pose], goal: Goal) {
    for pair in route.windows(2) {
        let ahead = pair[0].to_local(pair[1].position);
        let motion = if ahead == Vec2::ZERO { Motion::Turn(pair[1].yaw - pair[0].yaw) } else { Motion::Drive(ahead.x) };
        assert!(
            ahead == Vec2::ZERO || (ahead.x > 0.0 && ahead.y.abs() < 1e-6 && pair[0].yaw == pair[1].yaw),
            "{pair:?}"
        );
        assert!(least_gap(floor, footprint, pair[0], motion, 0.005) > MARGIN - 1e-6, "{pair:?}");
    }
    assert!(goal.is_met_by(route[route.len() - 1], 1e-9));
}

/// Bodies that are convex or not, with corners all round their turning point.
fn stars() -> impl Strategy<Value = Footprint> {
    prop::collection::vec(0.1..0.6, 3..9).prop_map(|reaches: Vec<f64>| {
        let corner =
            |(index, reach): (usize, &f64)| Vec2::from_angle(TAU * index as f64 / reaches.len() as f64) * *reach;
        Footprint::new(reaches.iter().enumerate().map(corner).collect()).unwrap()
    })
}

fn motions() -> impl Strategy<Value = Motion> {
    prop_oneof![(0.0..0.3).prop_map(Motion::Drive), (-0.7..0.7).prop_map(Motion::Turn)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_motion_is_passed_only_if_it_is_free_a_hundred_times_finer(
        footprint in stars(), motion in motions(), yaw in -PI..PI, bearing in -PI..PI, away in 0.2..0.6, margin in 0.0..0.04,
    ) {
        // So thin that a corner can jump it between two samples.
        let needle = Vec2::from_angle(bearing) * away;
        let floor = Floor::new(None, vec![vec![needle, needle * 3.0, needle * 3.0 + needle.perp() * 1e-3]]);
        let (local, from) = (LocalPlanner { floor: &floor, footprint: &footprint, margin }, Pose::new(0.0, 0.0, yaw));
        if local.is_free(from, motion) {
            prop_assert!(least_gap(&floor, &footprint, from, motion, LocalPlanner::EPSILON / 100.0) >= margin - 1e-9);
        } else {
            let gap = least_gap(&floor, &footprint, from, motion, LocalPlanner::EPSILON);
            prop_assert!(gap < margin + 2.0 * LocalPlanner::EPSILON, "refused with a gap of {}", gap);
        }
    }

    #[test]
    fn a_cart_finds_a_door_that_it_fits_only_lengthwise(
        yaw in -PI..PI, width in 0.48..0.8, thickness in 0.02..1.0, gap_at in -1.5..1.5, facing in -PI..PI, ending in -PI..PI, seed: u64,
    ) {
        let frame = Pose::new(1.0, -2.0, yaw);
        let floor = parted_hall(frame, thickness, gap_at, width);
        let goal = Goal { position: frame.to_parent(Vec2::new(2.3, -1.2)), yaw: Some(ending) };
        let route = build(&floor, cart(), seed).route(frame.compose(Pose::new(-2.2, 1.2, facing)), goal)?;
        assert_drivable(&floor, &cart(), &route, goal);
    }

    #[test]
    fn a_cart_rounds_a_bend_in_which_it_cannot_turn_round(yaw in -PI..PI, width in 0.76..0.95, seed: u64) {
        let frame = Pose::new(-4.0, 2.0, yaw);
        let (floor, goal) = (bend(frame, width), Goal { position: frame.to_parent(Vec2::new(0.0, 2.3)), yaw: None });
        let route = build(&floor, cart(), seed).route(frame.compose(Pose::new(-2.3, 0.0, 0.0)), goal)?;
        assert_drivable(&floor, &cart(), &route, goal);
    }

    #[test]
    fn a_body_of_any_shape_crosses_a_hall(footprint in stars(), facing in -PI..PI, gap_at in -1.0..1.0, seed: u64) {
        let floor = parted_hall(Pose::default(), 0.1, gap_at, footprint.bounds().size().y + 0.15);
        let route = build(&floor, footprint.clone(), seed).route(Pose::new(-2.0, 1.0, facing), Goal::at(2.0, -1.0))?;
        assert_drivable(&floor, &footprint, &route, Goal::at(2.0, -1.0));
    }
}

#[test]
fn a_turn_goes_the_long_way_round_where_a_wall_bars_the_short_one() {
    let nose = Footprint::new(rectangle(Pose::default(), [-0.1, -0.1, 0.6, 0.1])).unwrap();
    let floor = floor_of(Pose::default(), &[[0.55, -0.05, 0.65, 0.05]]);
    let goal = Goal { position: Vec2::ZERO, yaw: Some(-0.6) };
    let route = build(&floor, nose.clone(), 1).route(Pose::new(0.0, 0.0, 0.6), goal).unwrap();
    assert_drivable(&floor, &nose, &route, goal);
    assert!(route.iter().all(|pose| wrap_angle(pose.yaw).abs() > 0.3 || pose.position != Vec2::ZERO));
}

#[test]
fn each_failure_is_named() {
    let route = |floor: Arc<Floor>, start, goal| build(&floor, cart(), 1).route(start, goal).unwrap_err();
    let (hall, start) = (|door| parted_hall(Pose::default(), 0.1, 0.0, door), Pose::new(-2.0, 0.0, 0.0));
    assert!(
        matches!(route(hall(0.42), start, Goal::at(2.0, 0.0)), Failure::TooNarrow(_, width) if (width - 0.42).abs() < 0.01)
    );
    assert_eq!(route(hall(0.6), start, Goal { position: Vec2::new(0.05, 0.0), yaw: Some(1.57) }), Failure::GoalBlocked);
    assert_eq!(route(hall(0.6), Pose::new(-2.0, 1.7, 1.57), Goal::at(2.0, 0.0)), Failure::StartBlocked);
    let stuck = route(bend(Pose::default(), 0.55), start, Goal::at(0.0, 2.3));
    assert!(matches!(stuck, Failure::NoRoomToTurn(place) if place.length() < 0.5), "{stuck}");
}
