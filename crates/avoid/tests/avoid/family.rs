//! The RVO paper's three guarantees, and how VO, RVO and HRVO choose.

use std::f64::consts::TAU;

use proptest::prelude::*;
use swarm_avoid::{Avoider, Cone, Method, Neighbour, Situation};
use swarm_world::{Segment, Vec2};

use crate::{alone, cases, equal, neighbours, vector};

const CONES: [Method; 3] = [Method::Vo, Method::Rvo, Method::Hrvo];

/// Two agents on a collision course, each as the other sees it. Their shares add up to one.
fn encounter() -> impl Strategy<Value = [Neighbour; 2]> {
    (0.0..TAU, 0.6..4.0, -0.99..0.99, 0.2..1.5, vector(1.0), 0.1..0.9).prop_map(
        |(bearing, distance, aim, speed, drift, share): (f64, f64, f64, f64, Vec2, f64)| {
            let closing = Vec2::from_angle(bearing + aim * (0.5 / distance).asin()) * speed;
            [
                Neighbour { share: 1.0 - share, ..equal(Vec2::ZERO, drift + closing) },
                Neighbour { share, ..equal(Vec2::from_angle(bearing) * distance, drift) },
            ]
        },
    )
}

/// The paper's setting: no horizon, and no limit that binds.
fn facing<'a>(us: &Neighbour, other: &'a Neighbour) -> Situation<'a> {
    let (position, velocity, neighbours) = (us.position, us.velocity, std::slice::from_ref(other));
    Situation { position, velocity, wish: velocity, max_speed: 50.0, horizon: f64::INFINITY, neighbours, ..alone() }
}

fn choices(method: Method, [a, b]: &[Neighbour; 2]) -> [Neighbour; 2] {
    [(a, b), (b, a)].map(|(us, other)| Neighbour { velocity: Avoider::new(method).velocity(&facing(us, other)), ..*us })
}

fn closest_approach([a, b]: &[Neighbour; 2]) -> f64 {
    Segment::new(a.position, a.position + (a.velocity - b.velocity) * 1e4).distance_squared(b.position).sqrt()
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn reciprocal_choices_are_free_of_collision(pair in encounter()) {
        prop_assert!(closest_approach(&pair) < 0.5);
        for method in [Method::Rvo, Method::Hrvo, Method::Orca] {
            prop_assert!(closest_approach(&choices(method, &pair)) > 0.5 - 1e-6);
        }
    }

    #[test]
    fn any_velocities_beyond_the_same_leg_are_free_of_collision(
        mut pair in encounter(), velocities in [vector(2.0), vector(2.0)], leg in 0..2usize,
    ) {
        for (index, velocity) in velocities.into_iter().enumerate() {
            let (us, other) = (&pair[index], &pair[1 - index]);
            prop_assume!(Cone::new(Method::Rvo, &facing(us, other), 0).sides[leg].violation(velocity) < 0.0);
        }
        [pair[0].velocity, pair[1].velocity] = velocities;
        prop_assert!(closest_approach(&pair) > 0.5 - 1e-6);
    }

    #[test]
    fn both_pass_on_the_same_side(pair in encounter()) {
        for method in [Method::Rvo, Method::Hrvo, Method::Orca] {
            let chosen = choices(method, &pair);
            let swerve = |us: usize| {
                (pair[1 - us].position - pair[us].position).perp_dot(chosen[us].velocity - pair[us].velocity)
            };
            prop_assert!(swerve(0) * swerve(1) > 0.0);
        }
    }

    #[test]
    fn rvo_keeps_its_choice_where_vo_swings_back(pair in encounter()) {
        let twice = |method| {
            let [a, b] = choices(method, &pair);
            let us = Situation { wish: pair[0].velocity, ..facing(&a, &b) };
            (a.velocity, Avoider::new(method).velocity(&us), Cone::new(method, &us, 0).contains(us.wish))
        };
        let (first, second, old_is_ruled_out) = twice(Method::Rvo);
        prop_assert!(old_is_ruled_out && first.distance(second) < 1e-6);
        let (first, second, _) = twice(Method::Vo);
        prop_assert!(first.distance(pair[0].velocity) > 1e-6 && second.distance(pair[0].velocity) < 1e-6);
    }

    #[test]
    fn no_free_velocity_is_nearer_to_the_wish(neighbours in neighbours(3.0), velocity in vector(0.7), wish in vector(0.2)) {
        let us = Situation { velocity, wish, neighbours: &neighbours, ..alone() };
        for method in CONES {
            let cones: Vec<_> = (0..neighbours.len()).map(|index| Cone::new(method, &us, index)).collect();
            let free = |velocity: &Vec2| velocity.length() < 1.0 + 1e-9 && !cones.iter().any(|cone| cone.contains(*velocity));
            let chosen = Avoider::new(method).velocity(&us);
            let lattice = (0..41 * 41).map(|index| Vec2::new(f64::from(index % 41), f64::from(index / 41)) / 20.0 - 1.0);
            for rival in lattice.filter(free) {
                prop_assert!(free(&chosen) && chosen.distance(wish) <= rival.distance(wish) + 1e-6);
            }
        }
    }

    #[test]
    fn acceleration_is_limited(neighbours in neighbours(1.5), velocity in vector(0.7), wish in vector(1.0)) {
        let us = Situation { velocity, wish, max_accel: 2.0, neighbours: &neighbours, ..alone() };
        for method in CONES {
            prop_assert!(Avoider::new(method).velocity(&us).distance(velocity) <= 0.2 + 1e-9);
        }
    }
}

#[test]
fn agents_that_meet_head_on_keep_to_the_right() {
    let pair = [equal(Vec2::ZERO, Vec2::X), equal(Vec2::new(2.0, 0.0), -Vec2::X)];
    for method in crate::METHODS {
        let [eastbound, westbound] = choices(method, &pair);
        assert!(eastbound.velocity.y < 0.0 && westbound.velocity.y > 0.0, "{method:?}");
    }
}

#[test]
fn hrvo_takes_the_whole_duty_for_changing_sides() {
    let (us, other) = (equal(Vec2::ZERO, Vec2::new(1.0, 0.2)), equal(Vec2::new(2.0, 0.0), -Vec2::X));
    let [plain, shared, hybrid] = CONES.map(|method| Cone::new(method, &facing(&us, &other), 0).sides);
    assert!((hybrid[0].offset - plain[0].offset).abs() < 1e-9 && hybrid[0].offset > shared[0].offset + 0.1);
    assert!((hybrid[1].offset - shared[1].offset).abs() < 1e-9);
}

#[test]
fn with_no_way_out_an_agent_puts_off_the_collision() {
    let neighbours = [Neighbour { radius: 1.5, share: 1.0, ..equal(Vec2::new(2.0, 0.0), Vec2::new(-1.5, 0.0)) }];
    for method in CONES {
        let chosen = Avoider::new(method).velocity(&Situation { neighbours: &neighbours, ..alone() });
        assert!(chosen.x < -0.5, "{method:?} {chosen}");
    }
}

#[test]
fn speed_falls_as_the_crowd_thickens() {
    for method in CONES {
        // The crowd moves with us, so only its thickness can slow us.
        let speeds = [2.0, 0.8, 0.65, 0.52].map(|spacing| {
            let places =
                (0..25).filter(|index| *index != 12).map(|index| Vec2::new(f64::from(index % 5), f64::from(index / 5)));
            let mut velocity = Vec2::X;
            for _ in 0..100 {
                let neighbours: Vec<_> = places.clone().map(|place| equal((place - 2.0) * spacing, velocity)).collect();
                velocity = Avoider::new(method).velocity(&Situation { velocity, neighbours: &neighbours, ..alone() });
            }
            velocity.length()
        });
        assert!(speeds[0] == 1.0 && speeds.is_sorted_by(|a, b| a > b) && speeds[3] > 0.25, "{method:?} {speeds:?}");
    }
}
