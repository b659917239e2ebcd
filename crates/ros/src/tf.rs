//! Frames and the transforms between them.
//!
//! Fleets name frames in one of two ways: prefixed (`r0/odom`) on the shared `/tf`, or plain (`odom`) on `/r0/tf`.

use std::collections::HashMap;

use anyhow::{Result, bail};
use geometry_msgs::msg::{Transform, TransformStamped, Vector3};
use glam::{DAffine3, DVec3};
use rclrs::Node;
use std_msgs::msg::Header;
use swarm_world::Pose;
use tf2_msgs::msg::TFMessage;

use crate::convert;
use crate::parameters::Parameters;

const MAX_FRAMES: usize = 10_000;
const MAX_DEPTH: usize = 100;

/// The name that a frame of `robot` has on the shared `/tf`.
pub fn shared_frame(robot: &str, frame: &str) -> String {
    let frame = frame.trim_start_matches('/');
    if robot.is_empty() || frame.contains('/') { frame.into() } else { format!("{robot}/{frame}") }
}

/// Whether two names are of one frame; some drivers still begin theirs with a slash.
pub fn is_same_frame(one: &str, other: &str) -> bool {
    one.trim_start_matches('/') == other.trim_start_matches('/')
}

/// Says that `child` is at `pose` in the header's frame, `height` above it.
pub fn transform_message(header: Header, child: &str, pose: Pose, height: f64) -> TransformStamped {
    let translation = Vector3 { x: pose.position.x, y: pose.position.y, z: height };
    let transform = Transform { translation, rotation: convert::yaw_message(pose.yaw) };
    TransformStamped { header, child_frame_id: child.into(), transform }
}

/// One frame in another, seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where it is, and where its x axis points.
    pub pose: Pose,
    /// How far up it is, m.
    pub height: f64,
    /// Whether its z axis points down, so that its angles run clockwise.
    pub is_upside_down: bool,
}

/// The parameter `scanner_mount`, if it is given.
pub fn given_mount(node: &Node) -> Result<Option<Placement>> {
    let mount = node.optional::<Vec<f64>>("scanner_mount", "x, y and yaw of the scanner on the base; else by tf")?;
    match mount.as_deref() {
        Some(&[x, y, yaw]) => Ok(Some(Placement { pose: Pose::new(x, y, yaw), height: 0.0, is_upside_down: false })),
        Some(other) => bail!("parameter scanner_mount must be [x, y, yaw], not {other:?}"),
        None => Ok(None),
    }
}

/// The newest transform to each frame from its parent.
#[derive(Default)]
pub struct Frames {
    parents: HashMap<String, (String, DAffine3)>,
}

impl Frames {
    /// Takes in the finite transforms of `message`.
    pub fn update(&mut self, message: &TFMessage) {
        for TransformStamped { header, child_frame_id, transform } in &message.transforms {
            let Vector3 { x, y, z } = transform.translation;
            let link = DAffine3::from_rotation_translation(convert::rotation(&transform.rotation), DVec3::new(x, y, z));
            let child = child_frame_id.trim_start_matches('/');
            if link.is_finite() && (self.parents.len() < MAX_FRAMES || self.parents.contains_key(child)) {
                self.parents.insert(child.into(), (header.frame_id.trim_start_matches('/').into(), link));
            }
        }
    }

    /// Where `frame` is in `reference`, if a chain of transforms joins them.
    pub fn lookup(&self, reference: &str, frame: &str) -> Option<Placement> {
        let ((root, to_reference), (same_root, to_frame)) = (self.climb(reference)?, self.climb(frame)?);
        let placed = (root == same_root).then(|| to_reference.inverse() * to_frame)?;
        Some(Placement {
            pose: Pose { position: placed.translation.truncate(), yaw: placed.x_axis.truncate().to_angle() },
            height: placed.translation.z,
            is_upside_down: placed.z_axis.z < 0.0,
        })
    }

    /// The root above `frame`, and the frame's place in it; `None` in a loop.
    fn climb<'a>(&'a self, frame: &'a str) -> Option<(&'a str, DAffine3)> {
        let (mut frame, mut placed) = (frame.trim_start_matches('/'), DAffine3::IDENTITY);
        for _ in 0..MAX_DEPTH {
            let Some((parent, link)) = self.parents.get(frame) else { return Some((frame, placed)) };
            (frame, placed) = (parent, *link * placed);
        }
        None
    }
}
