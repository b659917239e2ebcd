//! Between standard ROS messages and the world's types.

use anyhow::{Result, ensure};
use builtin_interfaces::msg::Time;
use geometry_msgs::msg as geometry;
use glam::{DQuat, DVec3};
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Header;
use swarm_world::{Pose, Scan, Twist, Vec2};

/// The frame that the whole fleet shares.
pub const MAP_FRAME: &str = "map";

const NANOSECONDS: i64 = 1_000_000_000;

/// Refuses a frame other than `map`. An empty one is taken for it.
pub fn expect_map_frame(header: &Header) -> Result<()> {
    let frame = header.frame_id.trim_start_matches('/');
    ensure!(frame == MAP_FRAME || frame.is_empty(), "its frame is {frame:.64?}, and must be \"{MAP_FRAME}\"");
    Ok(())
}

/// A stamp, from nanoseconds.
pub fn time_message(nanoseconds: i64) -> Time {
    Time { sec: nanoseconds.div_euclid(NANOSECONDS) as i32, nanosec: nanoseconds.rem_euclid(NANOSECONDS) as u32 }
}

/// The stamp so many `seconds` after `time`.
pub fn later(time: &Time, seconds: f64) -> Time {
    let nanoseconds = i64::from(time.sec) * NANOSECONDS + i64::from(time.nanosec);
    time_message(nanoseconds.saturating_add((seconds * 1e9).round() as i64))
}

/// A stamp, in seconds.
pub fn seconds(time: &Time) -> f64 {
    f64::from(time.sec) + f64::from(time.nanosec) * 1e-9
}

/// The point on the floor below.
pub fn point(point: &geometry::Point) -> Vec2 {
    Vec2::new(point.x, point.y)
}

/// A point on the floor.
pub fn point_message(point: Vec2) -> geometry::Point {
    geometry::Point { x: point.x, y: point.y, z: 0.0 }
}

/// The rotation, of unit length; NaN for four zeros.
pub fn rotation(rotation: &geometry::Quaternion) -> DQuat {
    DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w).normalize()
}

/// Where a rotation turns the x axis, seen from above.
pub fn yaw(rotation: DQuat) -> f64 {
    (rotation * DVec3::X).truncate().to_angle()
}

/// A turn about the vertical.
pub fn yaw_message(yaw: f64) -> geometry::Quaternion {
    let (z, w) = (yaw / 2.0).sin_cos();
    geometry::Quaternion { x: 0.0, y: 0.0, z, w }
}

/// The pose, seen from above. It may not be finite.
pub fn pose(pose: &geometry::Pose) -> Pose {
    Pose { position: point(&pose.position), yaw: yaw(rotation(&pose.orientation)) }
}

/// A pose on the floor.
pub fn pose_message(pose: Pose) -> geometry::Pose {
    geometry::Pose { position: point_message(pose.position), orientation: yaw_message(pose.yaw) }
}

/// What a differential-drive base makes of a velocity in its own frame. It may not be finite.
pub fn twist(twist: &geometry::Twist) -> Twist {
    Twist { linear: twist.linear.x, angular: twist.angular.z }
}

/// A velocity in the base's own frame.
pub fn twist_message(twist: Twist) -> geometry::Twist {
    geometry::Twist {
        linear: geometry::Vector3 { x: twist.linear, y: 0.0, z: 0.0 },
        angular: geometry::Vector3 { x: 0.0, y: 0.0, z: twist.angular },
    }
}

/// The scan, if it has a geometry and a size that can be worked with.
pub fn scan(message: LaserScan) -> Result<Scan> {
    let LaserScan { angle_min, angle_increment, range_min, range_max, ranges, .. } = message;
    ensure!(ranges.len() <= Scan::MAX_BEAMS, "it has {} beams, and {} is the most", ranges.len(), Scan::MAX_BEAMS);
    let turns = (angle_min.abs() + angle_increment.abs() * ranges.len() as f32) / std::f32::consts::TAU;
    ensure!(turns < 4.0 && angle_increment != 0.0, "its angles start at {angle_min} and grow by {angle_increment}");
    ensure!(range_min >= 0.0 && range_max > range_min, "its ranges go from {range_min} to {range_max}");
    Ok(Scan { angle_min, angle_increment, range_min, range_max, ranges })
}

/// A scan of a scanner that turns once in `scan_time` seconds.
pub fn scan_message(header: Header, scan: Scan, scan_time: f32) -> LaserScan {
    LaserScan {
        header,
        angle_min: scan.angle_min,
        angle_max: scan.angle(scan.ranges.len().saturating_sub(1)),
        angle_increment: scan.angle_increment,
        time_increment: scan_time * scan.angle_increment.abs() / std::f32::consts::TAU,
        scan_time,
        range_min: scan.range_min,
        range_max: scan.range_max,
        ranges: scan.ranges,
        intensities: Vec::new(),
    }
}
