//! Wall queries against parry2d, and map files as people save them.

use std::path::Path;

use parry2d_f64::query::PointQuery;
use parry2d_f64::shape::Cuboid;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_world::{Cell, Floor, Grid, Pose, Segment, Twist, Vec2, load_map, parse_moving_ai};

/// The distance to the nearest blocked square, the ring around the grid included.
fn clearance_by_brute_force(grid: &Grid, point: Vec2) -> f64 {
    let square = Cuboid::new(Vec2::splat(grid.resolution / 2.0));
    let centres = (-1..=8).flat_map(|x| (-1..=8).map(move |y| (Vec2::new(x.into(), y.into()) + 0.5) * grid.resolution));
    let blocked = centres.filter(|centre| grid.cell_at(grid.origin.to_parent(*centre)) != Some(Cell::FREE));
    blocked
        .map(|centre| square.distance_to_local_point(grid.origin.to_local(point) - centre, true))
        .fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn grids_have_exact_clearance(blocked in prop::collection::vec(prop::bool::weighted(0.15), 64), yaw in -3.2..3.2, resolution in 0.05..1.5, ends in prop::array::uniform4(0.0..8.0)) {
        let cells = blocked.iter().map(|&blocked| if blocked { Cell::OCCUPIED } else { Cell::FREE }).collect();
        let grid = Grid { width: 8, height: 8, resolution, origin: Pose::new(3.0, -1.0, yaw), cells };
        let floor = Floor::new(Some(grid.clone()), Vec::new());
        let [from, to] = [0, 2].map(|first| grid.origin.to_parent(Vec2::from_slice(&ends[first..]) * resolution));
        prop_assert!((floor.clearance(from, 100.0) - clearance_by_brute_force(&grid, from)).abs() < 1e-9);

        let radius = 0.2 * resolution;
        if floor.is_free(from) && floor.is_passable(Segment::new(from, to), radius) {
            prop_assert!((0..=100).all(|step| clearance_by_brute_force(&grid, from.lerp(to, f64::from(step) / 100.0)) >= radius - 1e-9));
        }
    }

    #[test]
    fn an_arc_is_the_same_in_one_step_or_many(linear in -1.0..1.0, angular in -3.0..3.0) {
        let (start, twist) = (Pose::new(1.0, 2.0, 0.5), Twist { linear, angular });
        let stepped = (0..10).fold(start, |pose, _| pose.advance(twist, 0.1));
        prop_assert!(stepped.position.distance(start.advance(twist, 1.0).position) < 1e-9);
    }
}

#[test]
fn concave_polygons_are_solid_in_either_winding() {
    let mut corners = [(0.0, 0.0), (2.0, 0.0), (2.0, 1.0), (1.0, 1.0), (1.0, 2.0), (0.0, 2.0)].map(Vec2::from).to_vec();
    for _ in 0..2 {
        let floor = Floor::new(None, vec![corners.clone()]);
        assert_eq!([0.5, 1.25].map(|both| floor.clearance(Vec2::splat(both), 9.0)), [0.0, 0.25]);
        assert!(floor.nearest_wall(Vec2::new(1.2, 1.6), 9.0).unwrap().faces(Vec2::new(1.2, 1.6)));
        corners.reverse();
    }
}

fn load(folder: &Path, description: &str) -> Result<Vec<Cell>, String> {
    std::fs::write(folder.join("map.yaml"), description).unwrap();
    load_map(&folder.join("map.yaml"), 1.0).map(|grid| grid.cells).map_err(|error| error.to_string())
}

const DESCRIPTION: &str =
    "image: my map é.img\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n";

#[test]
fn every_pixel_format_and_spelling_gives_one_grid() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my map é.img");
    let expected = Ok(vec![Cell::FREE, Cell::FREE, Cell::OCCUPIED, Cell::UNKNOWN]);
    let grey = image::DynamicImage::from(image::GrayImage::from_raw(2, 2, vec![0, 205, 254, 254]).unwrap());
    let pngs =
        [grey.to_luma16().into(), grey.to_luma_alpha8().into(), grey.to_rgb8().into(), grey.to_rgba16().into(), grey];
    for png in pngs {
        png.save_with_format(&path, image::ImageFormat::Png).unwrap();
        assert_eq!(load(folder.path(), DESCRIPTION), expected, "{:?}", png.color());
    }
    for pgm in
        [b"P5\n# CREATOR: map_saver\n2 2\n255\n\x00\xcd\xfe\xfe".as_slice(), b"P2 2 2 65535 0 52685 65278 65278\n"]
    {
        std::fs::write(&path, pgm).unwrap();
        assert_eq!(load(folder.path(), DESCRIPTION), expected);
    }
    let from_windows = format!("\u{feff}{}", DESCRIPTION.replace('\n', "\r\n").replace("negate: 0", "negate: false"));
    assert_eq!(load(folder.path(), &from_windows), expected);
}

#[test]
fn bad_maps_name_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    assert!(load(folder.path(), DESCRIPTION).unwrap_err().contains("my map é.img: No such file"));
    assert!(
        load(folder.path(), &DESCRIPTION.replace("resolution: 1", "resolution: .nan")).unwrap_err().contains("line 2")
    );
    std::fs::write(folder.path().join("my map é.img"), "P5 99999 99999 255\n").unwrap();
    assert!(load(folder.path(), DESCRIPTION).unwrap_err().contains("99999 by 99999 cells"));
    assert!(parse_moving_ai("type octile\nheight 2\nwidth 2\nmap\n..\n.\n", 1.0).unwrap_err().starts_with("line 6"));
}

#[test]
fn the_first_row_of_a_moving_ai_map_is_on_top() {
    let grid = parse_moving_ai("\u{feff}type octile\r\nheight 2\r\nwidth 2\r\nmap\r\n@.\r\n..\r\n", 0.5).unwrap();
    assert_eq!([0.25, 0.75].map(|y| grid.cell_at(Vec2::new(0.25, y))), [Some(Cell::FREE), Some(Cell::OCCUPIED)]);
}

#[test]
fn pieces_of_one_slanted_line_keep_their_distance() {
    let one = Segment::new(
        Vec2::new(-1.8800000000000001, -0.5800000000000001),
        Vec2::new(-1.6600000000000001, -0.36000000000000015),
    );
    let other = Segment::new(Vec2::new(-1.0, 0.29999999999999993), Vec2::new(-0.78, 0.5199999999999999));
    assert!((one.distance(&other) - 0.933).abs() < 0.001 && !one.is_within(&other, 0.9));
}
