//! The crate as its users call it.

mod avoider;
mod crowd;
mod family;
mod shapes;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_avoid::{Method, Neighbour, Situation};
use swarm_world::Vec2;

const METHODS: [Method; 4] = [Method::Vo, Method::Rvo, Method::Hrvo, Method::Orca];

fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_global_rejects: 100 * cases,
        ..ProptestConfig::default()
    }
}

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
        outline: &[],
        outlines: &[],
        wall_radius: 0.25,
        wall_horizon: 1.0,
        walls: &[],
    }
}

fn equal(position: Vec2, velocity: Vec2) -> Neighbour {
    Neighbour { position, velocity, radius: 0.25, share: 0.5 }
}

fn vector(reach: f64) -> impl Strategy<Value = Vec2> {
    (-reach..reach, -reach..reach).prop_map(Vec2::from)
}

fn neighbours(reach: f64) -> impl Strategy<Value = Vec<Neighbour>> {
    prop::collection::vec((vector(reach), vector(0.7)).prop_map(|(position, velocity)| equal(position, velocity)), 0..9)
}
