//! The ROS 2 message types of a recording. CDR holds only the fields in order, so plain tuples and arrays do.

use byteorder::LittleEndian;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use swarm_world::{Grid, Pose, Scan, Twist, Vec2};

use super::container::{Cause, nanoseconds};

const LITTLE_ENDIAN_CDR: [u8; 4] = [0, 1, 0, 0];

/// A message type: its name, and its fields as a `.msg` file gives them, but parted by commas.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    fields: &'static str,
}

const fn define(name: &'static str, fields: &'static str) -> Type {
    Type { name, fields }
}

pub const LASER_SCAN: Type = define(
    "sensor_msgs/msg/LaserScan",
    "std_msgs/Header header,float32 angle_min,float32 angle_max,float32 angle_increment,float32 time_increment,\
     float32 scan_time,float32 range_min,float32 range_max,float32[] ranges,float32[] intensities",
);
pub const OCCUPANCY_GRID: Type =
    define("nav_msgs/msg/OccupancyGrid", "std_msgs/Header header,nav_msgs/MapMetaData info,int8[] data");
pub const ODOMETRY: Type = define(
    "nav_msgs/msg/Odometry",
    "std_msgs/Header header,string child_frame_id,geometry_msgs/PoseWithCovariance pose,\
     geometry_msgs/TwistWithCovariance twist",
);
pub const PATH: Type = define("nav_msgs/msg/Path", "std_msgs/Header header,geometry_msgs/PoseStamped[] poses");
pub const STRING: Type = define("std_msgs/msg/String", "string data");
pub const TF_MESSAGE: Type = define("tf2_msgs/msg/TFMessage", "geometry_msgs/TransformStamped[] transforms");

/// The types that fields have, each before those that it uses.
const PARTS: [Type; 13] = [
    define(
        "nav_msgs/MapMetaData",
        "builtin_interfaces/Time map_load_time,float32 resolution,uint32 width,uint32 height,geometry_msgs/Pose origin",
    ),
    define(
        "geometry_msgs/TransformStamped",
        "std_msgs/Header header,string child_frame_id,geometry_msgs/Transform transform",
    ),
    define("geometry_msgs/Transform", "geometry_msgs/Vector3 translation,geometry_msgs/Quaternion rotation"),
    define("geometry_msgs/PoseStamped", "std_msgs/Header header,geometry_msgs/Pose pose"),
    define("geometry_msgs/PoseWithCovariance", "geometry_msgs/Pose pose,float64[36] covariance"),
    define("geometry_msgs/TwistWithCovariance", "geometry_msgs/Twist twist,float64[36] covariance"),
    define("geometry_msgs/Pose", "geometry_msgs/Point position,geometry_msgs/Quaternion orientation"),
    define("geometry_msgs/Twist", "geometry_msgs/Vector3 linear,geometry_msgs/Vector3 angular"),
    define("geometry_msgs/Point", "float64 x,float64 y,float64 z"),
    define("geometry_msgs/Vector3", "float64 x,float64 y,float64 z"),
    define("geometry_msgs/Quaternion", "float64 x,float64 y,float64 z,float64 w"),
    define("std_msgs/Header", "builtin_interfaces/Time stamp,string frame_id"),
    define("builtin_interfaces/Time", "int32 sec,uint32 nanosec"),
];

impl Type {
    /// Its fields and those of every type within it, as a `ros2msg` schema has them.
    pub fn definition(&self) -> String {
        let mut text = self.fields.to_owned();
        for Type { name, fields } in PARTS {
            if text.contains(&format!("{name} ")) || text.contains(&format!("{name}[")) {
                text += &format!(",{},MSG: {name},{fields}", "=".repeat(80));
            }
        }
        text.replace(',', "\n") + "\n"
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = LITTLE_ENDIAN_CDR.to_vec();
    cdr_encoding::to_writer::<_, LittleEndian, _>(&mut bytes, message).expect("every sequence has a known length");
    bytes
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    let body = bytes.get(4..).filter(|_| bytes[..2] == LITTLE_ENDIAN_CDR[..2]);
    Ok(cdr_encoding::from_bytes::<T, LittleEndian>(body.ok_or("a message is not little-endian CDR")?)?.0)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    stamp: (i32, u32),
    frame: String,
}

impl Header {
    pub fn new(time: f64, frame: &str) -> Self {
        let time = nanoseconds(time);
        Self { stamp: ((time / 1_000_000_000) as i32, (time % 1_000_000_000) as u32), frame: frame.into() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct LaserScan {
    header: Header,
    angle_min: f32,
    angle_max: f32,
    angle_increment: f32,
    time_increment: f32,
    scan_time: f32,
    range_min: f32,
    range_max: f32,
    ranges: Vec<f32>,
    intensities: Vec<f32>,
}

impl LaserScan {
    pub fn new(header: Header, scan: Scan, scan_time: f32) -> Self {
        let angle_max = scan.angle(scan.ranges.len().saturating_sub(1));
        let Scan { angle_min, angle_increment, range_min, range_max, ranges } = scan;
        let (time_increment, intensities) = (0.0, Vec::new());
        Self {
            header,
            angle_min,
            angle_max,
            angle_increment,
            time_increment,
            scan_time,
            range_min,
            range_max,
            ranges,
            intensities,
        }
    }
}

impl From<LaserScan> for Scan {
    fn from(LaserScan { angle_min, angle_increment, range_min, range_max, ranges, .. }: LaserScan) -> Self {
        Self { angle_min, angle_increment, range_min, range_max, ranges }
    }
}

/// A `Pose`, or a `Transform`.
pub fn pose(Pose { position, yaw }: Pose) -> [f64; 7] {
    let (sine, cosine) = (yaw / 2.0).sin_cos();
    [position.x, position.y, 0.0, 0.0, 0.0, sine, cosine]
}

pub fn odometry(header: &Header, frame: &str, place: Pose, twist: Twist) -> impl Serialize {
    let exact = [[0.0_f64; 6]; 6];
    (header, frame, pose(place), exact, [twist.linear, 0.0, 0.0, 0.0, 0.0, twist.angular], exact)
}

pub fn path(header: &Header, points: &[Vec2]) -> impl Serialize {
    (header, points.iter().map(|&position| (header, pose(Pose { position, yaw: 0.0 }))).collect::<Vec<_>>())
}

pub fn occupancy_grid(header: &Header, grid: &Grid) -> impl Serialize {
    let info = (header.stamp, grid.resolution as f32, grid.width as u32, grid.height as u32, pose(grid.origin));
    (header, info, grid.cells.iter().map(|cell| cell.0).collect::<Vec<_>>())
}
