//! Eyes, synapses and dynamics against figures worked out by hand. The simulator's tests drive the presets.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, PI};
use std::path::Path;

use proptest::prelude::*;
use swarm_behaviour::{Brain, Dynamics, Eye, Light, overlap};
use swarm_world::{Pose, Twist, Vec2, yaml};

macro_rules! parse {
    ($($text:tt)*) => { yaml::parse(&format!($($text)*), Path::new("test")).unwrap() };
}

/// A lamp 2 m away that looks 0.2 rad wide.
fn lamp(bearing: f64, keys: &str) -> Light {
    let (Vec2 { x, y }, diameter) = (Vec2::from_angle(bearing) * 2.0, 4.0 * 0.1_f64.sin());
    parse!("{{at: [{x}, {y}], diameter: {diameter}, {keys}}}")
}

fn level(keys: &str, lights: &[Light]) -> f64 {
    let eye: Eye = parse!("{{{keys}}}");
    eye.level(Pose::default(), lights)
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn a_receptor_takes_each_of_the_four_overlaps() {
    assert_near(level("field: 1", &[lamp(-0.55, "")]), 0.05);
    assert_near(level("field: 1", &[lamp(0.2, "")]), 0.2);
    assert_near(level("field: 0.1", &[lamp(0.0, "")]), 0.1);
    assert_near(level("field: 1", &[lamp(0.45, "")]), 0.15);
    assert_near(level("field: 1", &[lamp(0.7, "")]), 0.0);
}

#[test]
fn a_receptor_that_looks_all_round_has_no_seam() {
    assert_near(level("field: 7", &[lamp(PI - 0.03, "")]), 0.2);
}

#[test]
fn a_cosine_eye_sums_cosine_over_distance_squared_of_what_is_before_it() {
    assert_near(level("", &[lamp(0.0, ""), lamp(FRAC_PI_3, "brightness: 2"), lamp(2.0, "")]), 0.5);
}

#[test]
fn an_eye_sees_its_own_colour_and_the_lamps_that_face_it() {
    let lights = [lamp(0.0, "colour: red"), lamp(0.0, "colour: blue"), lamp(0.0, "colour: red, facing: 0")];
    assert_near(level("colour: red", &lights), 0.25);
    assert_near(level("", &[lamp(0.0, &format!("facing: {}", PI - FRAC_PI_3))]), 0.125);
}

#[test]
fn an_eye_moves_with_the_body() {
    let eye: Eye = parse!("{{at: [0, -1], facing: {}}}", -FRAC_PI_2);
    assert_near(eye.level(Pose::new(0.5, 0.0, FRAC_PI_2), &[lamp(0.0, "")]), 4.0);
}

#[test]
fn both_laws_reach_either_wheel() {
    let brain: Brain = parse!("{{bias: [1, 2], eyes: [{{left: {{excite: 8}}, right: {{inhibit: [3, 0.5, 1]}}}}]}}");
    let [left, right] = brain.drive(Pose::default(), &[lamp(0.0, "")]);
    assert_near(left, 1.0 + 8.0 * 0.25);
    assert_near(right, 2.0 + 3.0 / 0.75 - 1.0);
}

fn after_two_seconds(friction: f64, turn_friction: f64) -> Twist {
    let body = "mass: 2, inertia: 0.5, wheel_radius: 0.05, track: 0.2";
    let dynamics: Dynamics = parse!("full: {{{body}, friction: {friction}, turn_friction: {turn_friction}}}");
    (0..20).fold(Twist::ZERO, |twist, _| dynamics.advance(twist, [0.01, 0.04], 0.1))
}

#[test]
fn without_friction_the_body_accelerates_as_in_the_paper() {
    let twist = after_two_seconds(0.0, 0.0);
    assert_near(twist.linear, 2.0 * (0.01 + 0.04) / (0.05 * 2.0));
    assert_near(twist.angular, 2.0 * (0.04 - 0.01) * 0.2 / (2.0 * 0.5 * 0.05));
}

#[test]
fn with_friction_it_nears_its_top_speed_exponentially() {
    let twist = after_two_seconds(4.0, 0.25);
    assert_near(twist.linear, 1.0 / 4.0 * (1.0 - (-4.0_f64 / 2.0 * 2.0).exp()));
    assert_near(twist.angular, 0.06 / 0.25 * (1.0 - (-0.25_f64 / 0.5 * 2.0).exp()));
}

#[test]
fn simple_dynamics_take_the_drive_for_wheel_speeds() {
    let dynamics: Dynamics = parse!("simple: {{track: 0.5}}");
    assert_eq!(dynamics.advance(Twist::ZERO, [0.25, 0.75], 0.1), Twist { linear: 0.5, angular: 1.0 });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn two_neighbouring_receptors_share_an_object(edge in -1.0..1.0, from in -2.0..2.0, width in 0.0..2.0) {
        let object = || from..from + width;
        assert_near(overlap(-1.0..edge, object()) + overlap(edge..1.0, object()), overlap(-1.0..1.0, object()));
    }
}
