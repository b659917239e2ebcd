//! Bodies that are no discs. The truth is parry2d's distance between each pair of edges.

use std::f64::consts::TAU;

use parry2d_f64::math::Pose;
use parry2d_f64::query::distance;
use parry2d_f64::shape::Segment as Edge;
use parry2d_f64::utils::point_in_poly2d;
use proptest::prelude::*;
use swarm_avoid::{Avoider, Cone, Method, Neighbour, Situation, separation};
use swarm_world::{Segment, Vec2};

use crate::{METHODS, alone, cases, equal, vector};

const CART: [Vec2; 4] = [Vec2::new(0.45, 0.2), Vec2::new(-0.45, 0.2), Vec2::new(-0.45, -0.2), Vec2::new(0.45, -0.2)];
const MARGIN: f64 = 0.03;

/// A point, a segment, or a polygon on an ellipse.
fn outline(most_corners: usize) -> impl Strategy<Value = Vec<Vec2>> {
    (prop::collection::vec(0.0..TAU, 1..=most_corners), 0.05..0.6, 0.05..0.6, 0.0..TAU).prop_map(
        |(mut angles, long, wide, yaw)| {
            angles.sort_by(f64::total_cmp);
            let corner = |angle| Vec2::from_angle(yaw).rotate(Vec2::from_angle(angle) * Vec2::new(long, wide));
            angles.into_iter().map(corner).collect()
        },
    )
}

fn moved(outline: &[Vec2], by: Vec2) -> Vec<Vec2> {
    outline.iter().map(|corner| *corner + by).collect()
}

fn true_gap(a: &[Vec2], b: &[Vec2]) -> f64 {
    if point_in_poly2d(a[0], b) || point_in_poly2d(b[0], a) {
        return 0.0;
    }
    let edges =
        |all: &[Vec2]| -> Vec<Edge> { (0..all.len()).map(|i| Edge::new(all[i], all[(i + 1) % all.len()])).collect() };
    let between = |a: &Edge, b: &Edge| distance(&Pose::IDENTITY, a, &Pose::IDENTITY, b).unwrap().distance;
    let (a, b) = (edges(a), edges(b));
    a.iter().flat_map(|a| b.iter().map(|b| between(a, b))).fold(f64::INFINITY, f64::min)
}

/// The least gap while `a` makes the move `by`.
fn swept_gap(a: &[Vec2], by: Vec2, b: &[Vec2]) -> f64 {
    let tracks = |of: &[Vec2], by: Vec2, past: &[Vec2]| {
        of.iter().map(|&corner| true_gap(&[corner, corner + by], past)).fold(f64::INFINITY, f64::min)
    };
    tracks(a, by, b).min(tracks(b, -by, a))
}

fn shaped(position: Vec2, velocity: Vec2) -> Neighbour {
    Neighbour { radius: MARGIN, ..equal(position, velocity) }
}

fn choice(method: Method, pair: &[Neighbour; 2], outlines: &[Vec<Vec2>; 2], us: usize, wish: Vec2) -> Vec2 {
    let (Neighbour { position, velocity, radius, .. }, other) = (pair[us], 1 - us..2 - us);
    let (neighbours, outline, outlines) = (&pair[other.clone()], &outlines[us][..], &outlines[other]);
    let us = Situation { position, velocity, radius, wish, max_speed: 5.0, neighbours, outline, outlines, ..alone() };
    Avoider::new(method).velocity(&us)
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn the_separating_line_is_the_widest(a in outline(40), b in outline(40), offset in vector(1.0)) {
        let b = moved(&b, offset);
        let (found, truth) = (separation(&a, &b), true_gap(&a, &b));
        prop_assert!((found.map_or(0.0, |found| found.gap) - truth).abs() < 1e-7, "{found:?} {truth}");
        if let Some(found) = found {
            prop_assert!(a.iter().all(|corner| found.line.violation(*corner) < 1e-9 - found.gap / 2.0));
            prop_assert!(b.iter().all(|corner| found.line.violation(*corner) > found.gap / 2.0 - 1e-9));
        }
    }

    #[test]
    fn a_cone_holds_the_velocities_that_collide_and_only_those_on_course(
        ours in outline(8), theirs in outline(8), position in vector(1.5), velocity in vector(1.0),
    ) {
        let there = moved(&theirs, position);
        prop_assume!(true_gap(&ours, &there) > 2.0 * MARGIN);
        let (neighbours, outlines) = (&[shaped(position, Vec2::ZERO)], &[theirs]);
        let us = Situation { radius: MARGIN, outline: &ours, neighbours, outlines, ..alone() };
        if Cone::new(Method::Vo, &us, 0).contains(velocity) {
            prop_assert!(swept_gap(&ours, velocity * 1000.0, &there) < 2.0 * MARGIN + 1e-5);
        } else {
            prop_assert!(swept_gap(&ours, velocity * us.horizon, &there) > 2.0 * MARGIN - 1e-6);
        }
    }

    #[test]
    fn orca_keeps_two_shapes_apart_whatever_they_wish(
        outlines in [outline(8), outline(8)], position in vector(1.5),
        velocities in [vector(0.7), vector(0.7)], wishes in [vector(1.0), vector(1.0)],
    ) {
        let there = moved(&outlines[1], position);
        prop_assume!(true_gap(&outlines[0], &there) > 2.0 * MARGIN);
        let pair = [shaped(Vec2::ZERO, velocities[0]), shaped(position, velocities[1])];
        let [ours, theirs] = [0, 1].map(|us| choice(Method::Orca, &pair, &outlines, us, wishes[us]));
        prop_assert!(swept_gap(&outlines[0], (ours - theirs) * alone().horizon, &there) > 2.0 * MARGIN - 1e-6);
    }

    #[test]
    fn an_outline_of_one_point_is_a_disc(position in vector(2.0), velocities in [vector(0.7), vector(0.7)], wish in vector(1.0)) {
        prop_assume!(position.length() > 0.5);
        let pair = [equal(Vec2::ZERO, velocities[0]), equal(position, velocities[1])];
        for method in METHODS {
            let [disc, point] = [vec![], vec![Vec2::ZERO]].map(|outline| choice(method, &pair, &[outline, vec![]], 0, wish));
            prop_assert!(disc.distance(point) < 1e-5, "{method:?} {disc} {point}");
        }
    }

    #[test]
    fn a_shape_keeps_off_walls(
        outline in outline(8), ends in prop::collection::vec((vector(1.5), vector(0.5)), 1..8),
        velocity in vector(0.7), wish in vector(1.0),
    ) {
        let walls: Vec<_> = ends.iter().map(|&(from, along)| Segment::new(from, from + along)).collect();
        prop_assume!(walls.iter().all(|wall| true_gap(&outline, &[wall.from, wall.to]) > MARGIN));
        let us = Situation { velocity, wish, outline: &outline, wall_radius: MARGIN, walls: &walls, ..alone() };
        for method in METHODS {
            let chosen = Avoider::new(method).velocity(&us);
            for wall in &walls {
                prop_assert!(swept_gap(&outline, chosen * us.wall_horizon, &[wall.from, wall.to]) > MARGIN - 1e-6);
            }
        }
    }
}

/// Two carts that drive at each other, `apart` metres to the side: the least gap, and their last places.
fn meeting(method: Method, apart: f64) -> (f64, [Vec2; 2]) {
    let mut pair = [shaped(Vec2::new(-2.0, 0.0), Vec2::ZERO), shaped(Vec2::new(2.0, apart), Vec2::ZERO)];
    let mut least = f64::INFINITY;
    for _ in 0..160 {
        let chosen = [(0, 0.5), (1, -0.5)]
            .map(|(us, speed)| choice(method, &pair, &[CART.to_vec(), CART.to_vec()], us, Vec2::X * speed));
        for (cart, velocity) in pair.iter_mut().zip(chosen) {
            (cart.position, cart.velocity) = (cart.position + velocity * 0.1, velocity);
        }
        least = least.min(true_gap(&moved(&CART, pair[0].position), &moved(&CART, pair[1].position)));
    }
    (least, pair.map(|cart| cart.position))
}

#[test]
fn carts_pass_in_lanes_where_their_discs_would_not() {
    for method in METHODS {
        let (least, [east, west]) = meeting(method, 0.5);
        assert!((least - 0.1).abs() < 1e-6 && east.y.abs() < 1e-6 && (west.y - 0.5).abs() < 1e-6, "{method:?} {least}");
        assert!(east.x > 5.5, "{method:?} {east}");
    }
}

#[test]
fn flat_fronts_do_not_hold_carts_face_to_face() {
    for apart in [0.02, 0.1, 0.3] {
        let (least, [east, west]) = meeting(Method::Orca, apart);
        assert!(least > 2.0 * MARGIN - 1e-6 && east.x > 2.0 && west.x < -2.0, "{apart}: {least} {east} {west}");
    }
}

#[test]
fn a_cart_takes_its_door_at_full_speed_and_may_not_speed_at_the_jamb() {
    let jambs = [1.0, -1.0].map(|side| Segment::new(Vec2::new(0.7, 0.3 * side), Vec2::new(0.7, 2.0 * side)));
    for method in METHODS {
        let mut avoider = Avoider::new(method);
        let us = Situation { velocity: Vec2::X, outline: &CART, wall_radius: MARGIN, walls: &jambs, ..alone() };
        assert_eq!((avoider.velocity(&us), avoider.top_speed_along(Vec2::X)), (Vec2::X, 1.0));
        assert!(avoider.top_speed_along(Vec2::from_angle(0.5)) < 0.3);
    }
}

#[test]
fn shapes_that_overlap_part_the_shortest_way() {
    let pair = [shaped(Vec2::ZERO, Vec2::ZERO), shaped(Vec2::new(0.2, 0.35), Vec2::ZERO)];
    for method in METHODS {
        let chosen = choice(method, &pair, &[CART.to_vec(), CART.to_vec()], 0, Vec2::ZERO);
        assert!(chosen.y < -0.01 && chosen.x.abs() < 1e-9, "{method:?} {chosen}");
    }
}
