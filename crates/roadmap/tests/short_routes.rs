//! Routes are safe and short on ragged grids and among polygons that touch or cross.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_roadmap::{Roadmap, path_length};
use swarm_world::{Bounds, Cell, Floor, Grid, Pose, Segment, Vec2};

const SIDE: f64 = 6.0;

fn place() -> impl Strategy<Value = Vec2> {
    (0.0..SIDE, 0.0..SIDE).prop_map(Vec2::from)
}

fn block(corner: Vec2, size: Vec2) -> Vec<Vec2> {
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|unit| corner + unit * size).to_vec()
}

fn floor() -> impl Strategy<Value = Floor> {
    let cells = prop::collection::vec(prop_oneof![14 => Just(Cell::FREE), 1 => Just(Cell::OCCUPIED)], 24 * 24);
    let grid = (cells, prop_oneof![Just(0.0), -0.3..0.3]).prop_map(|(cells, yaw)| {
        Floor::new(
            Some(Grid { width: 24, height: 24, resolution: 0.25, origin: Pose::new(0.0, 0.0, yaw), cells }),
            Vec::new(),
        )
    });
    let triangle = (place(), place(), place()).prop_map(|(a, b, c)| vec![a, a + (b - 3.0) * 0.3, a + (c - 3.0) * 0.3]);
    // On whole numbers, edges often overlap and corners meet.
    let aligned = (place(), place()).prop_map(|(corner, size)| block(corner.floor(), (size / 3.0).floor()));
    let polygons = prop_oneof![prop::collection::vec(triangle, 1..9), prop::collection::vec(aligned, 1..9)];
    prop_oneof![grid, polygons.prop_map(|polygons| Floor::new(None, polygons))]
}

fn clearance_along(floor: &Floor, route: &[Vec2]) -> f64 {
    let points = route.windows(2).flat_map(|ends| Segment::new(ends[0], ends[1]).pieces(0.01));
    points.map(|piece| floor.clearance(piece.to, 0.3)).fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_the_graph_joins_has_a_clear_route(
        floor in floor(), radius in 0.08..0.25, trips in prop::collection::vec((place(), place()), 20),
    ) {
        let floor = Arc::new(floor);
        let roadmap = Roadmap::build(floor.clone(), radius, Bounds::around(Vec2::splat(3.0), 6.0), 1);
        for (start, goal) in trips.into_iter().filter(|(start, goal)| floor.clearance(*start, 1.0).min(floor.clearance(*goal, 1.0)) > radius) {
            let (entries, exits) = (roadmap.links(start), roadmap.links(goal));
            if entries.iter().any(|entry| exits.iter().any(|exit| roadmap.estimate(entry.to, exit.to).is_finite())) {
                let route = roadmap.route(start, goal)?;
                prop_assert_eq!((route[0], route[route.len() - 1]), (start, goal));
                prop_assert!(clearance_along(&floor, &route) > radius - 1e-6);
            }
        }
    }
}

#[test]
fn a_route_rounds_a_corner_closely_but_in_comfort() {
    let floor = Arc::new(Floor::new(None, vec![block(Vec2::new(-0.5, -9.0), Vec2::new(1.0, 10.0))]));
    let roadmap = Roadmap::build(floor.clone(), 0.15, Roadmap::area_for(&floor, []), 1);
    let route = roadmap.route(Vec2::new(-2.0, -1.0), Vec2::new(2.0, -1.0)).unwrap();
    // A point would need 6 m.
    assert!(path_length(&route) < 6.45 && route.len() == 4, "{route:?}");
    assert!(clearance_along(&floor, &route) > 0.2);
}

#[test]
fn a_gap_between_a_corner_and_a_wall_is_taken_only_if_the_disc_fits() {
    for (gap, longest) in [(0.34, 4.5), (0.29, 9.0)] {
        let wedge = vec![Vec2::new(0.0, gap), Vec2::new(0.3, 3.0), Vec2::new(-0.3, 3.0)];
        let floor = Arc::new(Floor::new(None, vec![wedge, block(Vec2::new(-9.0, -1.0), Vec2::new(18.0, 1.0))]));
        let roadmap = Roadmap::build(floor.clone(), 0.15, Roadmap::area_for(&floor, []), 1);
        let route = roadmap.route(Vec2::new(-2.0, 0.6), Vec2::new(2.0, 0.6)).unwrap();
        assert!(path_length(&route) < longest && clearance_along(&floor, &route) > 0.15, "{route:?}");
    }
}
