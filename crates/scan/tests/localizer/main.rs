//! The localizer, on simulated drives.

mod rover;

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rover::{MOUNT, Rover};
use swarm_scan::Lost;
use swarm_sim::Scenario;
use swarm_world::{Cell, Floor, Grid, Pose, Scan, Twist, Vec2, load_map};

const IN_OFFICE: Pose = Pose::new(5.5, 6.5, -0.9);
const FORWARD: Twist = Twist { linear: 0.3, angular: 0.0 };

fn office() -> Arc<Floor> {
    Scenario::load("office").unwrap().floor
}

fn block(left: f64, bottom: f64, right: f64, top: f64) -> Vec<Vec2> {
    vec![Vec2::new(left, bottom), Vec2::new(right, bottom), Vec2::new(right, top), Vec2::new(left, top)]
}

fn shifted(pose: Pose, distance: f64, direction: u32, turn: f64) -> Pose {
    Pose { position: pose.position + Vec2::from_angle(f64::from(direction) * 0.785) * distance, yaw: pose.yaw + turn }
}

/// What SLAM would make of `world`, with its grid at an angle to the walls: a cell that a wall touches is occupied.
fn surveyed(world: &Floor) -> Arc<Floor> {
    let (width, height, resolution, origin) = (340, 300, 0.05, Pose::new(1.5, -5.0, 0.3));
    let cell = |index: usize| {
        let middle = origin.to_parent((Vec2::new((index % width) as f64, (index / width) as f64) + 0.5) * resolution);
        if world.clearance(middle, 0.1) > resolution / 2.0 { Cell::FREE } else { Cell::OCCUPIED }
    };
    Arc::new(Floor::new(
        Some(Grid { width, height, resolution, origin, cells: (0..width * height).map(cell).collect() }),
        vec![],
    ))
}

fn assert_tracks(name: &str, mut rover: Rover, distance: f64) {
    let record = rover.wander(distance);
    println!("{name}: {:.1}% within 3 cm and 2°; {record:.3?}", 100.0 * record.accurate as f64 / record.steps as f64);
    assert!(record.accurate * 100 >= record.steps * 95 && record.lost == 0 && record.beyond_bound == 0);
}

#[test]
fn it_tracks_a_drive_through_the_office() {
    assert_tracks("office", Rover::placed(&office(), IN_OFFICE, 1), 60.0);
}

#[test]
fn it_tracks_on_a_map_whose_walls_are_staircases() {
    let world = office();
    let mut rover = Rover::new(&surveyed(&world), IN_OFFICE, 2);
    rover.world = world;
    rover.localizer.place(IN_OFFICE);
    rover.stand(2);
    assert_tracks("surveyed office", rover, 60.0);
}

#[test]
#[ignore = "needs ../shared"]
fn it_tracks_200_metres_on_real_maps() {
    let maps = [
        ("turtlebot3_world/map.yaml", -2.0, -0.5),
        ("aws_small_house/map.yaml", 0.0, 0.0),
        ("nav2_depot/depot.yaml", 3.0, 3.0),
        ("willow/willow-2010-02-18-0.10.yaml", 30.0, 30.0),
    ];
    for (seed, (map, x, y)) in maps.into_iter().enumerate() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/maps").join(map);
        let floor = Arc::new(Floor::new(Some(load_map(&path, 1.0).unwrap()), vec![]));
        let along = (0..200).map(|step| Vec2::new(x + 0.1 * f64::from(step), y));
        let position = along.into_iter().find(|&point| floor.clearance(point, 1.0) > 0.4).unwrap();
        assert_tracks(map, Rover::placed(&floor, Pose { position, yaw: 0.0 }, seed as u64), 200.0);
    }
}

#[test]
fn a_rough_placing_is_corrected() {
    for direction in 0..8 {
        let mut rover = Rover::new(&office(), IN_OFFICE, 3);
        assert_eq!(rover.localizer.estimate(), Err(Lost::Unplaced));
        rover.localizer.place(shifted(IN_OFFICE, 0.45, direction, if direction % 2 == 0 { 0.3 } else { -0.3 }));
        assert_eq!(rover.localizer.estimate(), Err(Lost::Unconfirmed));
        rover.stand(1);
        assert!(rover.error().0 < 0.02, "{direction}: {:?}", rover.error());
    }
}

#[test]
fn a_pose_that_is_a_metre_off_is_refused_whatever_its_source_claims() {
    for truth in [IN_OFFICE, Pose::new(2.0, 2.5, 0.4), Pose::new(11.2, 2.0, 2.4), Pose::new(12.5, 6.5, -2.4)] {
        for direction in 0..8 {
            let wrong = shifted(truth, 1.0, direction, 0.0);
            let mut rover = Rover::new(&office(), truth, 4);
            rover.localizer.place(wrong);
            rover.stand(2);
            assert_eq!(rover.localizer.estimate(), Err(Lost::Disagrees), "placed at {wrong:?}");

            for (pose, verdict) in [(truth, Ok(truth.position)), (wrong, Err(Lost::Disagrees))] {
                for _ in 0..2 {
                    rover.localizer.follow(rover.time, pose, 0.001);
                    rover.stand(1);
                }
                let found = rover.localizer.estimate().map(|estimate| (estimate.pose.position * 1e6).round());
                assert_eq!(found, verdict.map(|position| (position * 1e6).round()), "following {pose:?}");
            }
        }
    }
}

#[test]
fn a_jump_of_an_outside_pose_is_not_driven_by_until_a_scan_confirms_it() {
    let mut rover = Rover::placed(&office(), IN_OFFICE, 5);
    rover.localizer.follow(rover.time, shifted(IN_OFFICE, 0.5, 0, 0.0), 0.05);
    assert_eq!(rover.localizer.estimate(), Err(Lost::Unconfirmed));
}

#[test]
fn a_robot_that_is_carried_away_is_lost_until_it_is_placed() {
    let mut rover = Rover::placed(&office(), IN_OFFICE, 6);
    rover.truth = Pose::new(2.0, 4.5, 0.0);
    rover.stand(30);
    assert_eq!(rover.localizer.estimate(), Err(Lost::Disagrees));
    assert!(rover.localizer.map_to_odom().is_some());
    rover.localizer.place(rover.truth);
    rover.stand(1);
    assert!(rover.error().0 < 0.02);
}

#[test]
fn a_scanner_that_sees_nothing_is_believed_only_on_open_floor() {
    for (floor, verdict) in [(office(), Err(Lost::Disagrees)), (Arc::new(Floor::open()), Ok(()))] {
        let mut rover = Rover::placed(&floor, IN_OFFICE, 11);
        (0..3).for_each(|_| rover.localizer.scan(rover.time, 0.0, &Scan::urg_04lx(), MOUNT));
        assert_eq!(rover.localizer.estimate().map(drop), verdict);
        rover.stand(1);
        assert!(rover.error().0 < 0.02);
    }
}

#[test]
fn a_large_unmapped_thing_does_not_make_it_lost() {
    let floor = office();
    let mut rover = Rover::placed(&floor, Pose::new(5.5, 6.5, 0.0), 7);
    // Pushed in from the side, until it hides two thirds of the scan.
    for step in 0..20 {
        rover.world =
            Arc::new(Floor::new(floor.grid().cloned(), vec![block(5.8, 5.4, 6.4, 5.6 + 0.1 * f64::from(step))]));
        rover.stand(1);
    }
    rover.stand(100);
    assert!(rover.error().0 < 0.03, "{:?}", rover.error());
}

#[test]
fn along_a_bare_corridor_the_bound_keeps_up_with_the_drift() {
    let corridor = Arc::new(Floor::new(None, vec![block(-50.0, 0.7, 50.0, 0.8), block(-50.0, -0.8, 50.0, -0.7)]));
    let mut rover = Rover::placed(&corridor, Pose::default(), 8);
    while rover.localizer.estimate().is_ok() {
        let (error, bound) = rover.error();
        assert!(error < bound && rover.truth.position.x < 40.0);
        rover.step(FORWARD);
    }
    assert_eq!(rover.localizer.estimate(), Err(Lost::Adrift));
    assert!(rover.truth.position.x > 3.0);
}

#[test]
fn a_base_that_restarts_its_odometry_does_not_move_the_robot() {
    let mut rover = Rover::placed(&office(), IN_OFFICE, 9);
    rover.odometry = Pose::default();
    rover.stand(2);
    assert!(rover.error().0 < 0.02);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(60) })]

    #[test]
    fn no_input_gives_an_estimate_that_is_not_finite(
        inputs in proptest::collection::vec((0..5, proptest::array::uniform4(prop_oneof![-3.0..9.0, proptest::num::f64::ANY])), 1..12),
    ) {
        let mut rover = Rover::placed(&office(), IN_OFFICE, 10);
        for (kind, [time, x, y, yaw]) in inputs {
            let (time, pose) = (rover.time + time, Pose::new(x, y, yaw));
            match kind {
                0 => rover.localizer.place(pose),
                1 => rover.localizer.follow(time, pose, yaw),
                2 => rover.localizer.odometry(time, pose),
                3 => rover.localizer.scan(time, x, &Scan { ranges: vec![y as f32; 50], ..Scan::urg_04lx() }, MOUNT),
                _ => rover.step(FORWARD),
            }
            prop_assert!(rover.localizer.map_to_odom().unwrap().is_finite());
            prop_assert!(rover.localizer.estimate().iter().all(|it| it.pose.is_finite() && it.error > 0.0));
        }
    }
}
