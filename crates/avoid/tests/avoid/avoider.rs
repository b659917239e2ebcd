//! What every method promises one agent.

use proptest::prelude::*;
use swarm_avoid::{Avoider, Neighbour, Situation};
use swarm_world::{Segment, Vec2};

use crate::{METHODS, alone, cases, equal, neighbours, vector};

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn walls_and_the_top_speed_hold_whatever_neighbours_do(
        pieces in prop::collection::vec((vector(1.0), prop_oneof![vector(0.4), Just(Vec2::ZERO)]), 0..12),
        neighbours in neighbours(1.0),
        (velocity, wish, heading) in (vector(1.0), vector(1.5), -3.2..3.2),
        max_accel in prop_oneof![0.5..5.0, Just(f64::INFINITY)],
    ) {
        let walls: Vec<_> = pieces.iter().map(|&(from, along)| Segment::new(from, from + along)).collect();
        let us = Situation { velocity, wish, max_accel, neighbours: &neighbours, walls: &walls, ..alone() };
        for mut avoider in METHODS.map(Avoider::new) {
            let (chosen, heading) = (avoider.velocity(&us), Vec2::from_angle(heading));
            for velocity in [chosen, heading * avoider.top_speed_along(heading)] {
                prop_assert!(velocity.length() <= 1.0 + 1e-9);
                for wall in &walls {
                    let clearance = wall.distance_squared(Vec2::ZERO).sqrt().min(0.25);
                    prop_assert!(!wall.is_within(&Segment::new(Vec2::ZERO, velocity), (clearance - 1e-6).max(0.0)));
                }
            }
        }
    }
}

#[test]
fn a_wall_in_pieces_does_not_slow_an_agent_that_runs_along_it() {
    let wall = Segment::new(Vec2::new(-2.0, 0.26), Vec2::new(2.0, 0.26));
    let walls: Vec<_> = wall.pieces(0.1).collect();
    for mut avoider in METHODS.map(Avoider::new) {
        let chosen = avoider.velocity(&Situation { velocity: Vec2::X, walls: &walls, ..alone() });
        assert!(chosen.distance(Vec2::X) < 1e-9, "{chosen}");
    }
}

#[test]
fn the_top_speed_is_limited_only_by_what_lies_ahead() {
    let walls = [Segment::new(Vec2::new(0.75, -1.0), Vec2::new(0.75, 1.0))];
    for mut avoider in METHODS.map(Avoider::new) {
        avoider.velocity(&Situation { walls: &walls, ..alone() });
        assert!((avoider.top_speed_along(Vec2::X) - 0.5).abs() < 1e-9);
        assert_eq!(avoider.top_speed_along(-Vec2::X), 1.0);
    }
}

#[test]
fn an_agent_on_the_end_of_a_wall_still_moves() {
    for end in [Vec2::ZERO, Vec2::X, -Vec2::X] {
        let walls = [Segment::new(Vec2::ZERO, end)];
        for mut avoider in METHODS.map(Avoider::new) {
            let chosen = avoider.velocity(&Situation { wish: Vec2::new(0.6, 0.6), walls: &walls, ..alone() });
            assert!(chosen.length() > 0.5, "{chosen}");
        }
    }
}

#[test]
fn overlapping_and_coincident_agents_part() {
    for position in [Vec2::new(-0.3, 0.0), Vec2::ZERO] {
        let neighbours = [equal(position, Vec2::ZERO)];
        for mut avoider in METHODS.map(Avoider::new) {
            let chosen = avoider.velocity(&Situation { wish: Vec2::ZERO, neighbours: &neighbours, ..alone() });
            assert!(chosen.x > 0.01, "{chosen}");
        }
    }
}

#[test]
fn an_agent_dodges_one_that_will_not_reciprocate() {
    for mut avoider in METHODS.map(Avoider::new) {
        let mut car = Neighbour { share: 1.0, ..equal(Vec2::new(4.0, 0.05), -Vec2::X) };
        let (mut position, mut velocity) = (Vec2::ZERO, Vec2::X);
        for _ in 0..50 {
            velocity = avoider.velocity(&Situation { position, velocity, neighbours: &[car], ..alone() });
            position += velocity * 0.1;
            car.position += car.velocity * 0.1;
            assert!(position.distance(car.position) > 0.5 - 1e-6);
        }
        assert!(position.x > 4.0);
    }
}
