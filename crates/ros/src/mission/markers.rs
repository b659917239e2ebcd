//! Marks, drawn for RViz.

use anyhow::Result;
use geometry_msgs::msg::Vector3;
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use std_msgs::msg::ColorRGBA;
use swarm_world::{Mark, Pose, Shape, Vec2};
use visualization_msgs::msg::{Marker, MarkerArray};

use crate::clock::Clock;
use crate::convert::{self, MAP_FRAME};
use crate::{host, qos};

/// Above the robots' bodies, so that their lamps show, m.
const HEIGHT: f64 = 0.16;

/// One namespace of `/swarm/markers`.
pub struct Canvas {
    publisher: Publisher<MarkerArray>,
    namespace: &'static str,
    drawn: usize,
}

impl Canvas {
    pub fn new(node: &Node, namespace: &'static str) -> Result<Self> {
        Ok(Self { publisher: node.create_publisher("/swarm/markers".qos(qos::reliable(1)))?, namespace, drawn: 0 })
    }

    /// Replaces what it drew before.
    pub fn draw(&mut self, clock: &Clock, marks: Vec<Mark>) {
        let surplus = std::mem::replace(&mut self.drawn, marks.len()).saturating_sub(marks.len());
        let deletions = std::iter::repeat_n(Marker { action: Marker::DELETE, ..Marker::default() }, surplus);
        let header = clock.header(MAP_FRAME);
        let name = |(marker, id)| Marker { header: header.clone(), ns: self.namespace.into(), id, ..marker };
        let markers: Vec<Marker> = marks.into_iter().map(marker).chain(deletions).zip(0..).map(name).collect();
        if !markers.is_empty() {
            host::send(&self.publisher, MarkerArray { markers });
        }
    }
}

fn marker(Mark { shape, color }: Mark) -> Marker {
    let (kind, position, [x, y, z], points, text) = match shape {
        Shape::Disc { centre, radius } => {
            (Marker::CYLINDER, centre, [2.0 * radius, 2.0 * radius, 0.02], vec![], String::new())
        }
        Shape::Line { points } => (Marker::LINE_STRIP, Vec2::ZERO, [0.02, 0.0, 0.0], points, String::new()),
        Shape::Label { at, text } => (Marker::TEXT_VIEW_FACING, at, [0.0, 0.0, 0.15], vec![], text),
        // A fan will do, since lamps, roads and buildings are all convex.
        Shape::Polygon { points } => {
            let fan = points.windows(2).skip(1).flat_map(|edge| [points[0], edge[0], edge[1]]).collect();
            (Marker::TRIANGLE_LIST, Vec2::ZERO, [1.0; 3], fan, String::new())
        }
    };
    let mut pose = convert::pose_message(Pose { position, yaw: 0.0 });
    pose.position.z = HEIGHT;
    let [r, g, b, a] = color.map(|part| f32::from(part) / 255.0);
    let points = points.into_iter().map(convert::point_message).collect();
    Marker {
        type_: kind,
        pose,
        scale: Vector3 { x, y, z },
        color: ColorRGBA { r, g, b, a },
        points,
        text,
        ..Marker::default()
    }
}
