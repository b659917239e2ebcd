//! One agent's choice, under every method.

use proptest::prelude::*;
use swarm_avoid::{Avoider, Method, Neighbour, Situation};
use swarm_world::{Segment, Vec2};

fn alone() -> Situation<'static> {
    Situation {
        position: Vec2::ZERO,
        velocity: Vec2::ZERO,
        radius: 0.25,
        wish: Vec2::X,
        max_speed: 1.0,
        max_accel: f64::INFINITY,
        period: 0.1,
        horizon: 2.0,
        neighbours: &[],
        wall_radius: 0.25,
        wall_horizon: 1.0,
        walls: &[],
    }
}

fn vector(reach: f64) -> impl Strategy<Value = Vec2> {
    (-reach..reach, -reach..reach).prop_map(Vec2::from)
}

proptest! {
    #[test]
    fn walls_hold_whatever_neighbours_do(
        ends in prop::collection::vec((vector(1.0), vector(0.3)), 0..12),
        others in prop::collection::vec((vector(1.0), vector(1.0)), 0..8),
        velocity in vector(1.0),
        wish in vector(1.5),
    ) {
        let walls: Vec<_> = ends.iter().map(|&(from, along)| Segment::new(from, from + along)).collect();
        let neighbours: Vec<_> = others.iter().map(|&(position, velocity)| Neighbour { position, velocity, radius: 0.25, share: 0.5 }).collect();
        let chosen = Avoider::new(Method::Orca).velocity(&Situation { velocity, wish, neighbours: &neighbours, walls: &walls, ..alone() });
        prop_assert!(chosen.length() <= 1.0 + 1e-9);
        for wall in &walls {
            let clearance = wall.distance_squared(Vec2::ZERO).sqrt().min(0.25);
            prop_assert!(!wall.is_within(&Segment::new(Vec2::ZERO, chosen), (clearance - 1e-6).max(0.0)));
        }
    }
}
