//! A footprint's routes, as they are first looked for: along the route of its core.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_roadmap::PoseRoadmap;
use swarm_world::{Bounds, Floor, Footprint, Goal, Pose, Vec2};

const MARGIN: f64 = 0.025;
const CART: [[f64; 2]; 4] = [[0.45, 0.2], [-0.45, 0.2], [-0.45, -0.2], [0.45, -0.2]];
const ELL: [[f64; 2]; 6] = [[0.4, -0.15], [0.4, 0.05], [0.0, 0.05], [0.0, 0.3], [-0.2, 0.3], [-0.2, -0.15]];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_route_through_a_slanted_door_keeps_the_margin(
        is_cart: bool, slant in -3.0..3.0, sides in [-1.5..1.5, -1.5..1.5], yaws in [-3.0..3.0, -3.0..3.0],
    ) {
        let at = |x: f64, y: f64| Vec2::from_angle(slant).rotate(Vec2::new(x, y));
        let jamb = |side: f64| vec![at(-0.05, 0.3 * side), at(0.05, 0.3 * side), at(0.05, 4.0 * side), at(-0.05, 4.0 * side)];
        let floor = Arc::new(Floor::new(None, vec![jamb(1.0), jamb(-1.0)]));
        let corners = if is_cart { &CART[..] } else { &ELL[..] };
        let footprint = Arc::new(Footprint::new(corners.iter().copied().map(Vec2::from).collect()).unwrap());
        let mut roadmap = PoseRoadmap::build(floor, footprint, MARGIN, Bounds::around(Vec2::ZERO, 5.0), 1);
        let goal = Goal { position: at(2.0, sides[1]), yaw: Some(yaws[1]) };
        let route = roadmap.route(Pose { position: at(-2.0, sides[0]), yaw: yaws[0] }, goal).unwrap();

        prop_assert!(goal.is_met_by(route[route.len() - 1], 1e-9));
        prop_assert!(!is_cart || roadmap.places() == 0, "a cart's door needs none of the roadmap's places");
        for (from, to) in route.iter().zip(&route[1..]) {
            prop_assert!(from.position == to.position || (to.position - from.position).normalize().abs_diff_eq(from.heading(), 1e-6));
            for share in (0..=1000).map(|step| f64::from(step) / 1000.0) {
                let pose = Pose { position: from.position.lerp(to.position, share), yaw: from.yaw + (to.yaw - from.yaw) * share };
                prop_assert!(roadmap.local_planner().gap(pose, 0.1) >= MARGIN - 1e-9);
            }
        }
    }
}
