//! The 3D picture of a scan: rectangles, labels and the collision warning.

use std::f32::consts::TAU;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_scan::{Mesh, MeshStyle, nearest_obstacles, next_collision};
use swarm_world::{Pose, Scan, Twist};

fn urg(range: impl Fn(f32) -> f32) -> Scan {
    let mut scan = Scan::urg_04lx();
    scan.ranges = (0..682).map(|beam| range(scan.angle(beam))).collect();
    scan
}

fn wall_ahead(distance: f32) -> Scan {
    urg(|angle| if angle.abs() < 1.2 { distance / angle.cos() } else { f32::INFINITY })
}

fn mesh_of(scan: &Scan) -> Mesh {
    Mesh::new(scan, &MeshStyle::default())
}

fn quads(ranges: &[f32]) -> usize {
    mesh_of(&Scan { ranges: ranges.to_vec(), ..Scan::urg_04lx() }).vertices().len() / 4
}

/// Every rectangle is finite, faces the scanner, and winds as its normal says.
fn assert_well_formed(mesh: &Mesh) {
    assert_eq!(mesh.vertices().len() / 4 * 6, mesh.indices().len());
    for triangle in mesh.indices().chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices()[triangle[corner] as usize]);
        let [foot, second, third] = [a, b, c].map(|vertex| Vec3::from(vertex.position));
        let normal = Vec3::from(a.normal);
        assert!(normal.is_normalized() && normal.dot(foot) < 1e-3, "{a:?}");
        assert!((second - foot).cross(third - foot).dot(normal) > 0.0);
        assert!(a.shaded_color().iter().all(|channel| (0.0..=1.0).contains(channel)));
    }
}

#[test]
fn a_round_room_gives_a_rectangle_between_each_two_readings() {
    let mesh = mesh_of(&urg(|_| 2.0));
    assert_eq!(mesh.vertices().len(), 4 * 681);
    assert_eq!(mesh.indices()[..12], [0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7]);
    assert_eq!(mesh.vertices()[..4].iter().map(|vertex| vertex.position[2]).collect::<Vec<_>>(), [0.0, 0.3, 0.0, 0.3]);
    assert_eq!(mesh.floor().count(), 681);
    assert_well_formed(&mesh);
}

#[test]
fn a_wall_stands_where_it_was_seen_whichever_way_the_scanner_turns() {
    let scan = wall_ahead(1.0);
    let clockwise = Scan { angle_min: -scan.angle_min, angle_increment: -scan.angle_increment, ..scan.clone() };
    for mesh in [mesh_of(&scan), mesh_of(&clockwise)] {
        assert_eq!(mesh.vertices().len(), 4 * 390);
        assert!(
            mesh.vertices().iter().all(|vertex| (vertex.position[0] - 1.0).abs() < 1e-4 && vertex.normal[0] < -0.99)
        );
        assert_well_formed(&mesh);
    }
}

#[test]
fn colours_run_from_red_through_yellow_to_green() {
    for (range, color) in [(0.02, Vec3::X), (2.81, Vec3::new(1.0, 1.0, 0.0)), (5.6, Vec3::Y)] {
        assert!(Vec3::from(mesh_of(&urg(|_| range)).vertices()[0].color).abs_diff_eq(color, 1e-3));
    }
}

#[test]
fn no_rectangle_spans_a_depth_jump_or_an_invalid_reading() {
    assert_eq!(quads(&[1.0, 1.0, 2.0, 2.0]), 2);
    assert_eq!(quads(&[0.3, 0.3, 0.45, 0.45]), 2);
    assert_eq!(quads(&[4.0, 4.0, 4.15, 4.15]), 3);
    for invalid in [0.0, 0.007, -1.0, 5.61, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(quads(&[0.03, 0.03, invalid, 5.6, 5.6]), 2, "{invalid}");
    }
}

#[test]
fn a_full_circle_is_closed() {
    let scan = Scan { angle_increment: TAU / 360.0, ranges: vec![1.0; 360], ..Scan::urg_04lx() };
    assert_eq!(mesh_of(&scan).vertices().len(), 4 * 360);
}

#[test]
fn each_obstacle_gets_one_label_nearest_first() {
    let scan = urg(|angle| match angle {
        -1.2..1.2 => 1.0 / angle.cos(),
        1.7..1.8 => 0.6,
        _ => f32::INFINITY,
    });
    let ranges = |count| nearest_obstacles(&scan, count).iter().map(|hit| hit.range as f32).collect::<Vec<_>>();
    assert_eq!(ranges(5), [0.6, 1.0]);
    assert_eq!(ranges(1), [0.6]);
}

#[test]
fn the_warning_follows_the_arc_that_the_robot_drives() {
    let mount = Pose::new(0.1, 0.0, 0.0);
    let warning = |linear, angular| next_collision(&wall_ahead(0.4), mount, 0.2, Twist { linear, angular }, 2.0);
    let collision = warning(0.2, 0.0).unwrap();
    assert!((collision.time - 1.5).abs() < 0.06 && (collision.point.x - 0.4).abs() < 1e-3, "{collision:?}");
    assert_eq!([warning(0.0, 0.0), warning(-0.2, 0.0), warning(0.2, 1.5)], [None; 3]);
    assert_eq!(next_collision(&urg(|_| f32::NEG_INFINITY), mount, 0.2, Twist::ZERO, 2.0).unwrap().time, 0.0);
}

#[test]
#[ignore = "needs ../shared"]
fn real_scans_give_well_formed_meshes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/urg04lx/mines_exp1.dat");
    let (mut mesh, mut readings, mut rectangles) = (Mesh::default(), 0, 0);
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let columns: Vec<f32> = line.split_whitespace().map(|column| column.parse().unwrap()).collect();
        let ranges = columns[columns.len() - 682..].iter().map(|millimetres| millimetres / 1000.0).collect();
        let scan = Scan { ranges, ..Scan::urg_04lx() };
        mesh.update(&scan, &MeshStyle::default());
        assert_well_formed(&mesh);
        readings += swarm_scan::hits(&scan).count();
        rectangles += mesh.vertices().len() / 4;
    }
    assert!(rectangles > readings * 9 / 10 && rectangles < readings, "{rectangles} of {readings}");
}

fn number(usual: std::ops::Range<f32>) -> impl Strategy<Value = f32> {
    prop_oneof![6 => usual, 1 => proptest::num::f32::ANY]
}

fn any_scan() -> impl Strategy<Value = Scan> {
    let ranges = proptest::collection::vec(number(1.0..1.2), 0..40);
    (number(-3.0..3.0), number(-0.1..0.1), number(0.0..0.2), number(1.0..9.0), ranges).prop_map(
        |(angle_min, angle_increment, range_min, range_max, ranges)| Scan {
            angle_min,
            angle_increment,
            range_min,
            range_max,
            ranges,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn any_scan_gives_finite_geometry_whatever_came_before(earlier in any_scan(), scan in any_scan()) {
        let mut mesh = mesh_of(&earlier);
        mesh.update(&scan, &MeshStyle::default());
        let fresh = mesh_of(&scan);
        prop_assert_eq!((mesh.vertices(), mesh.indices()), (fresh.vertices(), fresh.indices()));
        let mut numbers = mesh.vertices().iter().flat_map(|vertex| [vertex.position, vertex.normal, vertex.color]);
        prop_assert!(numbers.all(|triple| Vec3::from(triple).is_finite()));
        prop_assert!(nearest_obstacles(&scan, 3).iter().all(|hit| hit.point().is_finite()));
        let collision = next_collision(&scan, Pose::default(), 1.1, Twist::ZERO, 2.0);
        prop_assert!(collision.is_none_or(|collision| collision.point.is_finite()));
    }
}
