//! Lets RViz's one goal tool and one pose tool serve any robot: they act on the robot that was clicked last.

use anyhow::Result;
use geometry_msgs::msg::{PoseStamped, PoseWithCovarianceStamped};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use swarm_protocol::{RobotId, Roster};

use crate::{host, qos};

pub struct Selection {
    pub robot: Option<RobotId>,
    outlets: Vec<(Publisher<PoseStamped>, Publisher<PoseWithCovarianceStamped>)>,
}

impl Selection {
    pub fn new(node: &Node, roster: &Roster) -> Result<Self> {
        let outlets = roster.iter().map(|member| {
            let (goal, pose) = (format!("/{}/goal_pose", member.name), format!("/{}/initialpose", member.name));
            Ok((node.create_publisher(goal.qos(qos::reliable(1)))?, node.create_publisher(pose.qos(qos::reliable(1)))?))
        });
        Ok(Self { robot: (roster.len() == 1).then_some(0), outlets: outlets.collect::<Result<_>>()? })
    }

    pub fn send(&self, goal: PoseStamped) {
        if let Some(robot) = self.selected() {
            host::send(&self.outlets[robot].0, goal);
        }
    }

    pub fn place(&self, pose: PoseWithCovarianceStamped) {
        if let Some(robot) = self.selected() {
            host::send(&self.outlets[robot].1, pose);
        }
    }

    fn selected(&self) -> Option<RobotId> {
        if self.robot.is_none() {
            tracing::warn!("no robot is selected: click one with RViz's Publish Point first");
        }
        self.robot
    }
}
