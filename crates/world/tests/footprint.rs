//! Every query of a footprint, against parry2d's answer for each edge or pair of edges.

use std::f64::consts::TAU;

use parry2d_f64::math::Pose as Isometry;
use parry2d_f64::query::details::distance_support_map_support_map;
use parry2d_f64::query::{PointQuery, distance};
use parry2d_f64::shape::Segment as Edge;
use parry2d_f64::utils::point_in_poly2d;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_world::{ConvexHierarchy, Footprint, FootprintError, ObbTree, Pose, Segment, Vec2};

const TOLERANCE: f64 = 1e-7;

fn vector(reach: f64) -> impl Strategy<Value = Vec2> {
    (-reach..reach, -reach..reach).prop_map(Vec2::from)
}

fn thing() -> impl Strategy<Value = Segment> {
    let along = prop_oneof![Just(Vec2::ZERO), vector(0.2), vector(3.0), (-3.0..3.0).prop_map(|x| Vec2::new(x, 0.0))];
    (vector(1.5), along).prop_map(|(from, along)| Segment::new(from, from + along))
}

/// Corners round the origin, each with a share of the full radius, on an ellipse that is turned and moved.
fn star(corners: std::ops::Range<usize>, least_share: f64) -> impl Strategy<Value = Vec<Vec2>> {
    let spokes = prop::collection::vec((0.0..0.45, least_share..=1.0), corners);
    (spokes, 0.05..1.0, 0.0..TAU, vector(0.3)).prop_map(|(spokes, width, yaw, centre)| {
        let corner = |(index, (jitter, share)): (usize, &(f64, f64))| {
            let on_circle = Vec2::from_angle(TAU * (index as f64 + jitter) / spokes.len() as f64);
            centre + Vec2::from_angle(yaw).rotate(on_circle * Vec2::new(1.0, width) * *share)
        };
        spokes.iter().enumerate().map(corner).collect()
    })
}

fn outline() -> impl Strategy<Value = Vec<Vec2>> {
    let rectangle = (vector(1.0), 0.01..1.0, 0.01..1.0).prop_map(|(at, long, wide)| {
        vec![at, at + Vec2::new(0.0, wide), at + Vec2::new(long, wide), at + Vec2::X * long]
    });
    prop_oneof![rectangle, star(3..9, 0.2), star(9..100, 0.3), star(3..40, 1.0), star(200..400, 1.0)]
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = Edge> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| Edge::new(from, to))
}

fn to_edges(corners: &[Vec2], thing: &Edge) -> f64 {
    let to_edge = |edge: Edge| distance(&Isometry::IDENTITY, &edge, &Isometry::IDENTITY, thing).unwrap().distance;
    edges(corners).map(to_edge).fold(f64::INFINITY, f64::min)
}

fn true_gap(corners: &[Vec2], thing: &Segment) -> f64 {
    if point_in_poly2d(thing.from, corners) { 0.0 } else { to_edges(corners, &Edge::new(thing.from, thing.to)) }
}

fn is_covered(point: Vec2, convex: &[Vec2]) -> bool {
    edges(convex).all(|edge| (edge.b - edge.a).normalize().perp_dot(point - edge.a) > -TOLERANCE)
}

fn points(corners: &[[f64; 2]]) -> Vec<Vec2> {
    corners.iter().copied().map(Vec2::from).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn gaps_are_true(corners in outline(), things in prop::collection::vec(thing(), 30), limit in 0.0..1.0) {
        let footprint = Footprint::new(corners.clone()).unwrap();
        for thing in &things {
            let truth = true_gap(&corners, thing);
            prop_assert!((footprint.gap(thing, f64::INFINITY) - truth).abs() < TOLERANCE);
            prop_assert!((footprint.gap(thing, limit) - truth.min(limit)).abs() < TOLERANCE);
            prop_assert_eq!(footprint.is_within(thing, limit), truth < limit);
            prop_assert_eq!(footprint.is_within(thing, 0.0), truth < TOLERANCE);
        }
    }

    #[test]
    fn a_tree_finds_the_nearest_segment(corners in star(3..300, 0.1), things in prop::collection::vec(thing(), 10)) {
        let tree = ObbTree::new(edges(&corners).map(|edge| Segment::new(edge.a, edge.b)));
        for thing in &things {
            let truth = to_edges(&corners, &Edge::new(thing.from, thing.to));
            prop_assert!((tree.gap(thing, 10.0) - truth).abs() < TOLERANCE);
            prop_assert_eq!(tree.is_within(thing, 0.05), truth < 0.05);
        }
    }

    #[test]
    fn bodies_meet_when_edges_do_or_one_holds_the_other(
        a in outline(), b in outline(), scale in 0.05..1.0, position in vector(1.2), yaw in 0.0..TAU,
    ) {
        let (pose, b) = (Pose { position, yaw }, b.iter().map(|corner| *corner * scale).collect::<Vec<_>>());
        let placed: Vec<_> = b.iter().map(|corner| pose.to_parent(*corner)).collect();
        let truth = point_in_poly2d(a[0], &placed)
            || edges(&placed).any(|edge| true_gap(&a, &Segment::new(edge.a, edge.b)) < TOLERANCE);
        let gap = edges(&placed).map(|edge| to_edges(&a, &edge)).fold(f64::from(!truth), f64::min);
        let (a, b) = (Footprint::new(a).unwrap(), Footprint::new(b).unwrap());
        prop_assert_eq!((a.meets(&b, pose), b.meets(&a, pose.inverse())), (truth, truth));
        prop_assert!((a.gap_between(&b, pose, 1.0) - gap).abs() < TOLERANCE);
    }

    #[test]
    fn the_triangles_fill_the_body(corners in outline()) {
        let footprint = Footprint::new(corners).unwrap();
        let area = |corners: &[Vec2]| edges(corners).map(|edge| edge.a.perp_dot(edge.b)).sum::<f64>();
        let filled: f64 = footprint.triangles().iter().map(|triangle| area(triangle)).sum();
        prop_assert!((filled - area(footprint.corners())).abs() < TOLERANCE);
    }

    #[test]
    fn the_hierarchy_answers_as_the_whole_hull(corners in outline(), things in prop::collection::vec(thing(), 10)) {
        let hierarchy = ConvexHierarchy::new(&corners).unwrap();
        let hull = parry2d_f64::transformation::convex_hull(&corners);
        for thing in &things {
            let farthest = corners.iter().map(|corner| corner.dot(thing.to)).fold(f64::MIN, f64::max);
            prop_assert!((hierarchy.extreme(thing.to).dot(thing.to) - farthest).abs() < 1e-12);
            let (truth, edge) = (true_gap(&hull, thing), Edge::new(thing.from, thing.to));
            prop_assert!((hierarchy.gap(thing) - truth).abs() < TOLERANCE);
            let by_gjk = distance_support_map_support_map(&Isometry::IDENTITY, &hierarchy, &edge);
            prop_assert!((by_gjk - truth).abs() < 1e-5);
        }
    }

    #[test]
    fn a_turned_outline_covers_every_heading(
        corners in outline(), from in -4.0..4.0, turn in prop_oneof![Just(0.0), -1e-9..1e-9, -0.5..0.5, -8.0..8.0],
    ) {
        let footprint = Footprint::new(corners.clone()).unwrap();
        let cover = footprint.turned_outline(from, from + turn);
        prop_assert!(cover.len() <= 16);
        prop_assert!(cover.iter().all(|corner| is_covered(*corner, &cover) && corner.length() < 1.15 * footprint.radius()));
        for step in 0..=50 {
            let heading = Vec2::from_angle(from + turn * f64::from(step) / 50.0);
            prop_assert!(corners.iter().all(|corner| is_covered(heading.rotate(*corner), &cover)));
        }
    }

    #[test]
    fn the_core_is_inside_and_about_the_largest(corners in outline(), rivals in prop::collection::vec(vector(1.0), 50)) {
        let (centre, radius) = Footprint::new(corners.clone()).unwrap().core();
        let depth = |point: Vec2| match point_in_poly2d(point, &corners) {
            true => edges(&corners).map(|edge| edge.distance_to_local_point(point, true)).fold(f64::MAX, f64::min),
            false => 0.0,
        };
        prop_assert!(radius > 0.0 && (depth(centre) - radius).abs() < TOLERANCE);
        prop_assert!(rivals.into_iter().all(|rival| depth(rival) < 1.1 * radius));
    }
}

#[test]
fn an_outline_is_tidied() {
    let written = [[0.0, 0.2], [0.45, 0.2], [0.45, 0.2], [0.45, -0.2], [-0.45, -0.2], [-0.45, 0.2], [0.0, 0.2]];
    let cart = Footprint::new(points(&written)).unwrap();
    assert_eq!(cart.corners(), points(&[[-0.45, 0.2], [-0.45, -0.2], [0.45, -0.2], [0.45, 0.2]]));
    assert_eq!(cart.core(), (Vec2::ZERO, 0.2));
    assert_eq!(cart.turned_outline(0.0, 0.0), cart.hull());
}

#[test]
fn a_bad_outline_is_refused_with_its_cause() {
    let error = |corners: &[[f64; 2]]| Footprint::new(points(corners)).unwrap_err();
    assert_eq!(error(&[]), FootprintError::NoArea);
    assert_eq!(error(&[[0.0, 0.0], [0.1, 0.1], [0.3, 0.3]]), FootprintError::NoArea);
    assert!(matches!(error(&[[0.0, 0.0], [1.0, f64::NAN], [0.0, 1.0]]), FootprintError::OutOfRange(_)));
    assert!(matches!(error(&[[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]]), FootprintError::CrossesItself(..)));
    assert!(matches!(error(&[[0.0, 0.0], [2.0, 0.0], [1.0, 0.0], [0.0, 1.0]]), FootprintError::CrossesItself(..)));
    let too_many = (0..10_001).map(|index| Vec2::from_angle(f64::from(index) / 2000.0)).collect();
    assert_eq!(Footprint::new(too_many), Err(FootprintError::TooManyCorners(10_001)));
}

#[test]
fn the_most_corners_are_answered_truly() {
    for tooth in [0.0, 0.3] {
        let corner = |index: u32| Vec2::from_angle(TAU * f64::from(index) / 1e4) * (1.0 - tooth * f64::from(index % 2));
        let corners: Vec<_> = (0..10_000).map(corner).collect();
        let footprint = Footprint::new(corners.clone()).unwrap();
        assert_eq!((footprint.corners().len(), footprint.turned_outline(0.0, 0.3).len()), (10_000, 16));
        for step in (0..40).map(f64::from) {
            let from = Vec2::from_angle(step) * (0.6 + step / 50.0);
            let thing = Segment::new(from, from + Vec2::from_angle(3.0 * step) * (step % 3.0) / 4.0);
            assert!((footprint.gap(&thing, 9.0) - true_gap(&corners, &thing)).abs() < TOLERANCE);
        }
    }
}
