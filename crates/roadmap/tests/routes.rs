//! Routes on random floors, judged by brute force.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_roadmap::{Roadmap, path_length};
use swarm_world::{Bounds, Failure, Floor, Pose, Segment, Vec2};

fn rectangle(frame: Pose, left: f64, bottom: f64, right: f64, top: f64) -> Vec<Vec2> {
    [(left, bottom), (right, bottom), (right, top), (left, top)].map(|corner| frame.to_parent(corner.into())).to_vec()
}

/// A closed hall of 6 m by 4 m in `frame`, parted by a wall with one gap.
fn parted_hall(frame: Pose, thickness: f64, gap_at: f64, gap: f64) -> Arc<Floor> {
    let walls = [
        (-3.1, -2.1, 3.1, -2.0),
        (-3.1, 2.0, 3.1, 2.1),
        (-3.1, -2.1, -3.0, 2.1),
        (3.0, -2.1, 3.1, 2.1),
        (0.0, -2.0, thickness, gap_at - gap / 2.0),
        (0.0, gap_at + gap / 2.0, thickness, 2.0),
    ];
    Arc::new(Floor::new(
        None,
        walls.map(|(left, bottom, right, top)| rectangle(frame, left, bottom, right, top)).to_vec(),
    ))
}

fn build(floor: &Arc<Floor>, radius: f64, seed: u64) -> Roadmap {
    Roadmap::build(floor.clone(), radius, Roadmap::area_for(floor, []), seed)
}

fn least_clearance(floor: &Floor, path: Segment) -> f64 {
    floor.outline().iter().map(|wall| wall.distance(&path)).fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_door_with_a_centimetre_to_spare_is_found_at_any_angle(
        yaw in -3.2..3.2, radius in 0.1..0.35, spare in 0.01..0.1, thickness in 0.02..1.5, gap_at in -1.5..1.5, seed: u64,
    ) {
        let frame = Pose::new(1.0, -2.0, yaw);
        let floor = parted_hall(frame, thickness, gap_at, 2.0 * (radius + spare));
        let route = build(&floor, radius, seed).route(frame.to_parent(Vec2::new(-2.5, 1.5)), frame.to_parent(Vec2::new(2.5, -1.5)))?;
        for leg in route.windows(2) {
            prop_assert!(least_clearance(&floor, Segment::new(leg[0], leg[1])) >= radius - 1e-6);
        }
    }

    #[test]
    fn a_gap_that_is_too_narrow_is_named(yaw in -3.2..3.2, gap in 0.1..0.38, gap_at in -1.5..1.5) {
        let frame = Pose::new(0.0, 0.0, yaw);
        let result = build(&parted_hall(frame, 0.1, gap_at, gap), 0.2, 1).route(frame.to_parent(Vec2::NEG_X), frame.to_parent(Vec2::X));
        let Err(Failure::TooNarrow(place, width)) = result else { panic!("{result:?}") };
        prop_assert!((width - gap).abs() < 0.005 && frame.to_local(place).distance(Vec2::new(0.05, gap_at)) < 0.1);
    }

    #[test]
    fn no_edge_touches_a_wall(triangles in prop::collection::vec(prop::array::uniform6(-1.5..1.5), 1..4), radius in 0.05..0.3, seed: u64) {
        let polygons = triangles.iter().map(|numbers| numbers.chunks(2).map(Vec2::from_slice).collect()).collect();
        let floor = Arc::new(Floor::new(None, polygons));
        for edge in Roadmap::build(floor.clone(), radius, Bounds::around(Vec2::ZERO, 2.0), seed).segments() {
            prop_assert!(floor.is_free(edge.from) && least_clearance(&floor, edge) >= radius - 1e-9);
        }
    }
}

#[test]
fn routes_are_short_and_repeat() {
    let floor = parted_hall(Pose::default(), 0.1, 1.0, 0.6);
    let (start, goal) = (Vec2::new(-2.0, -1.0), Vec2::new(2.0, -1.0));
    let route = build(&floor, 0.15, 7).route(start, goal).unwrap();
    assert!(path_length(&route) < 1.04 * path_length(&[start, Vec2::new(0.05, 1.0), goal]));
    assert_eq!(route, build(&floor, 0.15, 7).route(start, goal).unwrap());
}

#[test]
fn ends_in_walls_fail_by_name() {
    let roadmap = build(&parted_hall(Pose::default(), 1.0, 1.0, 0.6), 0.15, 1);
    let (free, in_wall) = (Vec2::new(-2.0, 0.0), Vec2::new(0.5, -1.0));
    assert_eq!(roadmap.route(in_wall, free), Err(Failure::StartBlocked));
    assert_eq!(roadmap.route(free, in_wall), Err(Failure::GoalBlocked));
}
