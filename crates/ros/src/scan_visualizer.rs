//! The `scan_visualizer` node: any `LaserScan` as RViz markers.

use anyhow::{Result, ensure};
use builtin_interfaces::msg::Duration;
use geometry_msgs::msg::{Point, Vector3};
use nav_msgs::msg::Odometry;
use rclrs::{IntoPrimitiveOptions, Node, Publisher, Worker, WorkerSubscription};
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::{ColorRGBA, Header};
use swarm_scan::{Mesh, MeshStyle, nearest_obstacles, next_collision};
use swarm_world::{Pose, Scan, Twist};
use tf2_msgs::msg::TFMessage;
use visualization_msgs::msg::{Marker, MarkerArray};

use crate::host::{self, Host};
use crate::parameters::Parameters;
use crate::tf::{self, Frames, Placement};
use crate::{convert, qos};

const VIEWER_POLL: std::time::Duration = std::time::Duration::from_millis(250);
const MAX_LABELS: i64 = 20;
const GREY: [f32; 4] = [0.5, 0.5, 0.5, 0.5];
const BODY: [f32; 4] = [0.2, 0.35, 0.7, 1.0];
const WHITE: [f32; 4] = [1.0; 4];
const RED: [f32; 4] = [1.0, 0.1, 0.1, 1.0];

/// Starts a visualizer for each robot of the process.
pub fn start(host: &mut Host) -> Result<()> {
    let mut lazy_feeds = Vec::new();
    for node in host.robots()? {
        let visualizer = Visualizer::new(&node)?;
        let (needs_mount, markers) = (visualizer.given_mount.is_none(), visualizer.markers.clone());
        let worker = node.create_worker(visualizer);
        for topic in ["/tf_static", "tf_static"].into_iter().filter(|_| needs_mount) {
            let hear = |visualizer: &mut Visualizer, message: TFMessage| visualizer.frames.update(&message);
            host.keep(worker.create_subscription(topic.qos(qos::latched(100)), hear)?);
        }
        if node.parameter("lazy", false, "Subscribe to scans and odometry only while someone watches")? {
            lazy_feeds.push(LazyFeed { worker, markers, inputs: None });
        } else {
            host.keep((subscribe(&worker)?, worker));
        }
    }
    let worker = host.node.create_worker(lazy_feeds);
    let follow = |feeds: &mut Vec<LazyFeed>| feeds.iter_mut().for_each(LazyFeed::follow_viewers);
    host.keep((worker.create_timer_repeating(VIEWER_POLL, follow)?, worker));
    Ok(())
}

type Inputs = (WorkerSubscription<LaserScan, Visualizer>, WorkerSubscription<Odometry, Visualizer>);

fn subscribe(worker: &Worker<Visualizer>) -> Result<Inputs> {
    let hear_scan = |visualizer: &mut Visualizer, scan: LaserScan| visualizer.draw(scan);
    let hear_odometry = |visualizer: &mut Visualizer, odometry: Odometry| {
        visualizer.twist = convert::twist(&odometry.twist.twist);
        visualizer.base_frame = odometry.child_frame_id;
    };
    Ok((
        worker.create_subscription("scan".qos(qos::best_effort(1)), hear_scan)?,
        worker.create_subscription("odom".qos(qos::best_effort(1)), hear_odometry)?,
    ))
}

/// Keeps a robot's scans off the network, and out of this process, while nobody would see them.
struct LazyFeed {
    worker: Worker<Visualizer>,
    markers: Publisher<MarkerArray>,
    inputs: Option<Inputs>,
}

impl LazyFeed {
    fn follow_viewers(&mut self) {
        if !host::is_watched(&self.markers) {
            self.inputs = None;
        } else if self.inputs.is_none() {
            self.inputs = subscribe(&self.worker).inspect_err(|error| tracing::warn!("cannot subscribe: {error}")).ok();
        }
    }
}

struct Visualizer {
    robot: String,
    markers: Publisher<MarkerArray>,
    style: MeshStyle,
    radius: f64,
    labels: usize,
    warning_time: f64,
    prefix_frames: bool,
    given_mount: Option<Placement>,
    mesh: Mesh,
    frames: Frames,
    base_frame: String,
    twist: Twist,
    has_complained: bool,
}

impl Visualizer {
    fn new(node: &Node) -> Result<Self> {
        let usual = MeshStyle::default();
        let length = |name, usual: f32, description| {
            node.positive(name, usual.into(), description).map(|value| value.min(1e4) as f32)
        };
        let labels = node.parameter("labels", 3, "How many of the nearest obstacles show their range")?;
        ensure!((0..=MAX_LABELS).contains(&labels), "parameter labels must be from 0 to {MAX_LABELS}, not {labels}");
        Ok(Self {
            robot: host::robot_name(node),
            markers: node.create_publisher("scan_mesh".qos(qos::reliable(1)))?,
            style: MeshStyle {
                height: length("height", usual.height, "Of the rectangles, m")?,
                max_jump: length("max_jump", usual.max_jump, "Readings that differ by more are not joined, m")?,
                green_range: length(
                    "green_range",
                    usual.green_range,
                    "The range drawn green, if the scanner's is longer",
                )?,
            },
            radius: node.positive("radius", 0.125, "Of the robot, m")?,
            labels: labels as usize,
            warning_time: node.positive("warning_time", 1.5, "Warn of a collision so many seconds ahead")?,
            prefix_frames: node.parameter(
                "prefix_frames",
                false,
                "Put the robot's name before a frame that lacks one",
            )?,
            given_mount: tf::given_mount(node)?,
            mesh: Mesh::default(),
            frames: Frames::default(),
            base_frame: String::new(),
            twist: Twist::ZERO,
            has_complained: false,
        })
    }

    fn draw(&mut self, message: LaserScan) {
        if !host::is_watched(&self.markers) {
            return;
        }
        let header = message.header.clone();
        match convert::scan(message) {
            Ok(scan) => {
                let markers = self.markers_of(header, &scan);
                host::send(&self.markers, MarkerArray { markers });
            }
            Err(error) if !std::mem::replace(&mut self.has_complained, true) => {
                tracing::warn!("{}: cannot draw a scan: {error}", self.markers.topic_name());
            }
            Err(_) => {}
        }
    }

    /// Always the same keys, so that what is gone is deleted.
    fn markers_of(&mut self, mut header: Header, scan: &Scan) -> Vec<Marker> {
        let placement = self.given_mount.or_else(|| self.frames.lookup(&self.base_frame, &header.frame_id));
        if self.prefix_frames {
            header.frame_id = tf::shared_frame(&self.robot, &header.frame_id);
        }
        // Markers are in the scanner's frame, where a scanner that hangs upside down sees the robot mirrored.
        let up = if placement.is_some_and(|placement| placement.is_upside_down) { -1.0 } else { 1.0 };
        let Pose { position, yaw } = placement.map(|placement| placement.pose).unwrap_or_default();
        let mount = Pose::new(position.x, up * position.y, up * yaw);
        let twist = Twist { angular: up * self.twist.angular, ..self.twist };
        let height = f64::from(self.style.height);

        let marker = |name: &str, kind: i32, [r, g, b, a]: [f32; 4], pose: Pose, z: f64, [x, y, size_z]: [f64; 3]| {
            let mut pose = convert::pose_message(pose);
            pose.position.z = up * z;
            Marker {
                header: header.clone(),
                ns: name.into(),
                type_: kind,
                pose,
                scale: Vector3 { x, y, z: size_z },
                color: ColorRGBA { r, g, b, a },
                // A picture must not outlive its scanner.
                lifetime: Duration { sec: 1, nanosec: 0 },
                // Otherwise RViz drops a marker that arrives before its transform.
                frame_locked: true,
                ..Marker::default()
            }
        };
        let gone =
            |name: &str| Marker { action: Marker::DELETE, ..marker(name, 0, WHITE, Pose::default(), 0.0, [1.0; 3]) };
        // RViz rejects an empty list.
        let triangles = |name: &str, color, points: Vec<Point>, colors| match points.is_empty() {
            true => gone(name),
            false => {
                Marker { points, colors, ..marker(name, Marker::TRIANGLE_LIST, color, Pose::default(), 0.0, [1.0; 3]) }
            }
        };
        let text = |name: &str, color, position, z, text: String| Marker {
            text,
            ..marker(name, Marker::TEXT_VIEW_FACING, color, Pose { position, yaw: 0.0 }, z, [0.03, 0.12, 0.12])
        };

        self.mesh.update(scan, &self.style);
        let point = |[x, y, z]: [f32; 3]| Point { x: x.into(), y: y.into(), z: up * f64::from(z) };
        let corners = self.mesh.indices().iter().map(|&index| self.mesh.vertices()[index as usize]);
        let (points, colors) = corners
            .map(|vertex| {
                let [r, g, b] = vertex.shaded_color();
                (point(vertex.position), ColorRGBA { r, g, b, a: 1.0 })
            })
            .unzip();
        let collision = next_collision(scan, mount, self.radius, twist, self.warning_time);
        let (body, width) = (mount.inverse(), 2.0 * self.radius);
        let mut markers = vec![
            triangles("mesh", WHITE, points, colors),
            triangles("flat", GREY, self.mesh.floor().flatten().map(point).collect(), Vec::new()),
            marker(
                "robot",
                Marker::CYLINDER,
                if collision.is_some() { RED } else { BODY },
                body,
                0.0,
                [width, width, 0.1],
            ),
            marker("heading", Marker::ARROW, WHITE, body, 0.06, [self.radius, 0.02, 0.02]),
            collision.map_or_else(
                || gone("warning"),
                |collision| {
                    text(
                        "warning",
                        RED,
                        collision.point,
                        height + 0.25,
                        format!("collision in {:.1} s", collision.time),
                    )
                },
            ),
        ];
        let nearest = nearest_obstacles(scan, self.labels);
        markers.extend((0..self.labels).map(|index| {
            let label = nearest
                .get(index)
                .map(|hit| text("range", WHITE, hit.point(), height + 0.1, format!("{:.2} m", hit.range)));
            Marker { id: index as i32, ..label.unwrap_or_else(|| gone("range")) }
        }));
        markers
    }
}
