//! What each robot's base and scanner publish.

use anyhow::Result;
use builtin_interfaces::msg::Time;
use nav_msgs::msg::Odometry;
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Header;
use swarm_sim::{Scenario, World};
use swarm_world::Pose;
use tf2_msgs::msg::TFMessage;

use crate::{convert, host, qos, tf};

/// m.
const SCANNER_HEIGHT: f64 = 0.17;
/// A scanner turns once in so many ticks.
const TICKS_PER_SCAN: u64 = 2;

struct Base {
    odometry: Publisher<Odometry>,
    scans: Publisher<LaserScan>,
    odom_frame: String,
    base_frame: String,
    laser_frame: String,
}

pub struct Bases {
    bases: Vec<Base>,
    transforms: Publisher<TFMessage>,
    _mounts: Publisher<TFMessage>,
}

impl Bases {
    pub fn new(node: &Node, scenario: &Scenario, stamp: &Time) -> Result<Self> {
        let bases = scenario.robots.iter().map(|robot| {
            Ok(Base {
                odometry: node.create_publisher(format!("/{}/odom", robot.name).qos(qos::reliable(1)))?,
                scans: node.create_publisher(format!("/{}/scan", robot.name).qos(qos::reliable(1)))?,
                odom_frame: tf::shared_frame(&robot.name, "odom"),
                base_frame: tf::shared_frame(&robot.name, "base_footprint"),
                laser_frame: tf::shared_frame(&robot.name, "laser"),
            })
        });
        let bases: Vec<Base> = bases.collect::<Result<_>>()?;
        let mount = |base: &Base| {
            tf::transform_message(header(stamp, &base.base_frame), &base.laser_frame, Pose::default(), SCANNER_HEIGHT)
        };
        let mounts = node.create_publisher("/tf_static".qos(qos::latched(1)))?;
        host::send(&mounts, TFMessage { transforms: bases.iter().map(mount).collect() });
        Ok(Self { bases, transforms: node.create_publisher("/tf".qos(qos::reliable(100)))?, _mounts: mounts })
    }

    /// Odometry is the robot's pose estimate, so the frames `odom` lie on `map`.
    pub fn publish(&self, world: &World, stamp: &Time, tick: u64) {
        let mut transforms = Vec::with_capacity(self.bases.len());
        for (robot, base) in self.bases.iter().enumerate().filter(|(robot, _)| world.is_alive(*robot)) {
            let (pose, in_odom) = (world.estimate(robot), header(stamp, &base.odom_frame));
            transforms.push(tf::transform_message(in_odom.clone(), &base.base_frame, pose, 0.0));
            let mut odometry =
                Odometry { header: in_odom, child_frame_id: base.base_frame.clone(), ..Odometry::default() };
            odometry.pose.pose = convert::pose_message(pose);
            odometry.twist.twist = convert::twist_message(world.twist(robot));
            host::send(&base.odometry, odometry);
            // Scanners take turns, which evens out the load.
            if (tick + robot as u64).is_multiple_of(TICKS_PER_SCAN) {
                let scan_time = (TICKS_PER_SCAN as f64 * super::TICK) as f32;
                let scan = convert::scan_message(header(stamp, &base.laser_frame), world.scan(robot), scan_time);
                // Every beam is taken at one instant.
                host::send(&base.scans, LaserScan { time_increment: 0.0, ..scan });
            }
        }
        host::send(&self.transforms, TFMessage { transforms });
    }
}

fn header(stamp: &Time, frame: &str) -> Header {
    Header { stamp: stamp.clone(), frame_id: frame.into() }
}
