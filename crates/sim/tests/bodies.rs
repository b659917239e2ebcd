//! Contacts and scans go by the bodies' true outlines.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use swarm_sim::{Scenario, Touched, World};
use swarm_world::Twist;

/// Bases that obey at once.
const LIMITS: &str = "max_speed: 10, max_turn_rate: 30, max_accel: 1000, max_turn_accel: 1000";
const CART: &str = "footprint: [[0.45, 0.2], [-0.45, 0.2], [-0.45, -0.2], [0.45, -0.2]]";
/// Open towards x, 0.6 m wide within.
const FORK: &str =
    "footprint: [[1, 0.4], [-0.2, 0.4], [-0.2, -0.4], [1, -0.4], [1, -0.3], [0.1, -0.3], [0.1, 0.3], [1, 0.3]]";
const DISC: &str = "radius: 0.05";
const CHIP: &str = "footprint: [[0.03, 0], [-0.03, 0.03], [-0.03, -0.03]]";

fn parsed(bodies: &[(&str, [f64; 3])], more: &str) -> Result<Scenario, String> {
    let line =
        |(index, (shape, start))| format!("  - {{name: r{index}, start: {start:?}, model: {{{shape}, {LIMITS}}}}}\n");
    let robots: String = bodies.iter().copied().enumerate().map(line).collect();
    Scenario::parse(&format!("robots:\n{robots}{more}"), Path::new("test.yaml")).map_err(|error| error.to_string())
}

fn world(bodies: &[(&str, [f64; 3])], more: &str) -> World {
    World::new(&parsed(bodies, more).unwrap(), 1)
}

/// What is touched while the first robot keeps a twist for a tenth of a second.
fn touched(world: &mut World, linear: f64, angular: f64) -> Vec<Touched> {
    world.command(0, Twist { linear, angular });
    world.advance(0.1);
    world.contacts().iter().map(|contact| contact.touched).collect()
}

#[test]
fn carts_pass_within_each_others_circles() {
    let mut world = world(&[(CART, [-1.0, 0.0, 0.0]), (CART, [0.0, 0.45, 0.0])], "");
    assert!((0..20).all(|_| touched(&mut world, 1.0, 0.0).is_empty()));
    assert!((world.least_gap() - 0.05).abs() < 1e-6);
}

#[test]
fn a_corner_that_swings_past_within_one_step_touches() {
    let post = "obstacles: [[[0.3, 0.3], [0.32, 0.3], [0.3, 0.32]]]";
    let person = "people: [{path: [[0.33, 0.33]], radius: 0.05}]";
    for (other, more, expected) in [
        (None, post, Touched::Wall),
        (None, person, Touched::Person(0)),
        (Some(DISC), "", Touched::Robot(0)),
        (Some(CHIP), "", Touched::Robot(0)),
    ] {
        let bodies: Vec<_> = [(CART, [0.0; 3])].into_iter().chain(other.map(|it| (it, [0.33, 0.33, 0.0]))).collect();
        assert_eq!(touched(&mut world(&bodies, more), 0.0, 1.0), []);
        assert_eq!(touched(&mut world(&bodies, more), 0.0, 10.0 * FRAC_PI_2), [expected]);
    }
}

#[test]
fn a_body_wholly_inside_another_is_a_contact_and_one_in_its_hollow_is_none() {
    for small in [DISC, CHIP] {
        for (large, inner) in [(0, 1), (1, 0)] {
            let mut bodies = [(small, [0.6, 0.0, 0.0]); 2];
            bodies[large] = (FORK, [0.0; 3]);
            let mut scenario = parsed(&bodies, "").unwrap();
            assert!(World::new(&scenario, 1).contacts().is_empty());
            scenario.robots[inner].start.position.x = -0.05;
            assert_eq!(World::new(&scenario, 1).contacts().len(), 1);
            bodies[inner].1[0] = -0.05;
            assert!(parsed(&bodies, "").unwrap_err().contains("starts on top of"));
        }
    }
}

#[test]
fn a_scan_from_within_a_bodys_circle_shows_its_outline() {
    let scan = world(&[(DISC, [0.0, 0.6, -FRAC_PI_2]), (FORK, [0.0, 0.0, FRAC_PI_2])], "").scan(0);
    for (beam, &range) in scan.ranges.iter().enumerate().filter(|(_, range)| !range.is_nan()) {
        let (sine, cosine) = scan.angle(beam).sin_cos();
        let truth = (0.3 / sine.abs()).min(if cosine > 0.0 { 0.5 / cosine } else { f32::INFINITY });
        assert!((range - truth).abs() < 0.011, "beam {beam}: {range} for {truth}");
    }
}
