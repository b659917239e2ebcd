//! Fleet files: real robots on a real floor. `docs/hardware.md` describes the keys.
//!
//! A fleet is a scenario of idle robots, with the same checks, and the way that each robot is wired.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use swarm_agent::Method;
use swarm_world::yaml::{self, Angle, FileError, Fraction, Lined, Positive, Real};

use super::{NAME_PATTERN, Place, RobotEntry, ScenarioFile, check_count};
use crate::scenario::{FileKind, ModelEntry, Scenario, preset, shipped};

static BASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/bases");

/// A fleet that has passed every check.
#[derive(Clone, Debug)]
pub struct Fleet {
    /// The map, the robots and their start poses.
    pub scenario: Scenario,
    /// One for each of the scenario's robots.
    pub wiring: Vec<Wiring>,
}

/// How one robot's nodes reach its hardware. Topics are relative to its namespace, unless they begin with `/`.
#[derive(Clone, Debug, PartialEq)]
pub struct Wiring {
    /// What its base takes.
    pub base: Base,
    /// Where its base publishes odometry.
    pub odom_topic: String,
    /// Where its scans are published.
    pub scan_topic: String,
    /// Its Hokuyo scanner, unless another driver publishes its scans.
    pub hokuyo: Option<Hokuyo>,
    /// The scanner's x, y and yaw on the base, unless tf gives them.
    pub scanner_mount: Option<[f64; 3]>,
    /// Where its pose on the map comes from.
    pub pose_source: PoseSource,
    /// Where [`PoseSource::Topic`] listens, if not in the usual place.
    pub pose_topic: Option<String>,
    /// The most that a pose from outside can be off, m.
    pub pose_error: Option<f64>,
    /// Whose velocity commands it follows in place of goals.
    pub pilot: Pilot,
}

/// What a kind of base takes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Base {
    /// Where it listens for commands.
    pub command_topic: String,
    /// Whether those are `TwistStamped`, or else `Twist`.
    pub stamped: bool,
    /// It truncates velocities to multiples of this; zero if it does not.
    pub command_step: f64,
    /// Whether it can drive backwards.
    pub reverses: bool,
}

/// Where a Hokuyo scanner is plugged in. The keys are the driver's parameters.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub struct Hokuyo {
    /// On USB or RS-232.
    pub serial_port: Option<String>,
    /// On RS-232.
    pub serial_baud: Option<u32>,
    /// On Ethernet.
    pub ip_address: Option<String>,
    /// On Ethernet.
    pub ip_port: Option<u16>,
    /// Leaves out beams that meet the robot's own body, rad.
    pub angle_min: Option<Angle>,
    /// Likewise.
    pub angle_max: Option<Angle>,
}

/// Where a robot's pose on the map comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PoseSource {
    /// The built-in scan matching.
    #[default]
    Scan,
    /// Another program's `map` → `odom`, such as AMCL's.
    Tf,
    /// A pose topic, such as that of motion capture.
    Topic,
}

/// The type of the commands on a robot's `cmd_vel_in`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pilot {
    /// It follows goals.
    #[default]
    None,
    /// `Twist`.
    Twist,
    /// `TwistStamped`.
    TwistStamped,
}

/// Real robots on a real floor. Units are SI, in the frame `map`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "swarm_nav fleet")]
pub(in crate::scenario) struct FleetFile {
    /// A ROS map's YAML file or a MovingAI `.map`, relative to this file.
    map: Lined<PathBuf>,
    cell_size: Option<Lined<Positive>>,
    #[serde(default)]
    avoidance: Method,
    goal_tolerance: Option<Positive>,
    fleet: Vec<Lined<MemberEntry>>,
    #[serde(default)]
    lights: Vec<swarm_behaviour::Light>,
    #[serde(default)]
    vehicles: Vec<Lined<super::vehicles::VehicleEntry>>,
    mission: Option<super::mission::MissionEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemberEntry {
    /// Its ROS namespace.
    #[schemars(regex(pattern = NAME_PATTERN))]
    name: String,
    #[schemars(extend("enum" = shipped::names(&BASES)))]
    base: String,
    /// That of its base, if none is given.
    model: Option<ModelEntry>,
    /// [x, y, yaw]: where it is put down.
    #[schemars(with = "[Real; 3]")]
    start: Place,
    hokuyo: Option<Hokuyo>,
    /// The scanner's [x, y, yaw] on the base, unless tf gives it.
    scanner_mount: Option<[Real; 3]>,
    #[serde(default)]
    pose_source: PoseSource,
    pose_error: Option<Fraction>,
    stamped: Option<bool>,
    command_topic: Option<String>,
    odom_topic: Option<String>,
    scan_topic: Option<String>,
    pose_topic: Option<String>,
    #[serde(default)]
    pilot: Pilot,
}

impl Fleet {
    /// Reads and checks the fleet file at `path`, and its map.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let text = yaml::read_text(path, yaml::MAX_BYTES)?;
        let file: FleetFile = yaml::parse(&text, path).map_err(|error| FileKind::Fleet.explain(&text, error))?;
        file.check(path).map_err(|cause| FileError::new(path, cause))
    }
}

impl FleetFile {
    fn check(self, path: &Path) -> Result<Fleet, String> {
        check_count(self.fleet.len())?;
        let (mut robots, mut wiring, mut topics) = (Vec::new(), Vec::new(), FxHashMap::default());
        for entry in self.fleet {
            let line = entry.line;
            let (robot, wires) = entry.check(|entry| entry.check(&mut topics))?;
            robots.push(Lined { line, value: robot });
            wiring.push(wires);
        }
        let Self { map, cell_size, avoidance, goal_tolerance, lights, vehicles, mission, .. } = self;
        let file = ScenarioFile {
            map: Some(map),
            cell_size,
            avoidance,
            goal_tolerance,
            robots,
            lights,
            vehicles,
            mission,
            ..Default::default()
        };
        Ok(Fleet { scenario: file.check(path, &swarm_world::load_map)?, wiring })
    }
}

/// The robot that uses each topic, by the topic's full name.
type Topics = FxHashMap<String, String>;

impl MemberEntry {
    fn check(self, topics: &mut Topics) -> Result<(RobotEntry, Wiring), String> {
        let usual: Base = shipped::preset(&BASES, "base", &self.base)?;
        let wiring = Wiring {
            base: Base {
                command_topic: self.command_topic.unwrap_or(usual.command_topic),
                stamped: self.stamped.unwrap_or(usual.stamped),
                ..usual
            },
            odom_topic: self.odom_topic.unwrap_or("odom".into()),
            scan_topic: self.scan_topic.unwrap_or("scan".into()),
            hokuyo: self.hokuyo,
            scanner_mount: self.scanner_mount.map(|mount| mount.map(|number| number.0)),
            pose_source: self.pose_source,
            pose_topic: self.pose_topic,
            pilot: self.pilot,
            pose_error: self.pose_error.map(|error| error.0),
        };
        wiring.check(&self.name, topics)?;
        if self.start.0.yaw.is_none() {
            return Err(format!("the `start` of {} needs its heading too: [x, y, yaw]", self.name));
        }
        let model = Some(self.model.map_or_else(|| preset(&self.base).map(ModelEntry), Ok)?);
        Ok((RobotEntry { model, ..RobotEntry::idle(self.name, self.start) }, wiring))
    }
}

impl Wiring {
    /// With the one from agent to watchdog, on which a base would take commands unchecked.
    fn topics(&self) -> impl Iterator<Item = &str> {
        let pose = (self.pose_source == PoseSource::Topic).then(|| self.pose_topic.as_deref().unwrap_or("pose"));
        ["cmd_vel_raw", &self.base.command_topic, &self.odom_topic, &self.scan_topic].into_iter().chain(pose)
    }

    fn check(&self, robot: &str, taken: &mut Topics) -> Result<(), String> {
        let is_word = |word: &str| {
            word.starts_with(|first: char| !first.is_ascii_digit())
                && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        let mut own = Vec::new();
        for topic in self.topics() {
            if topic.len() > 128 || !topic.strip_prefix('/').unwrap_or(topic).split('/').all(is_word) {
                return Err(format!("{topic:?} cannot be a topic's name"));
            }
            let topic = if topic.starts_with('/') { topic.to_owned() } else { format!("/{robot}/{topic}") };
            if own.contains(&topic) {
                return Err(format!("{robot} has two uses for the topic {topic}"));
            }
            // Two robots of one name get their own message.
            if taken.insert(topic.clone(), robot.to_owned()).is_some_and(|other| other != robot) {
                return Err(format!("two robots share the topic {topic}: give each a namespace"));
            }
            own.push(topic);
        }
        let has_one_port = |hokuyo: &Hokuyo| hokuyo.serial_port.is_some() != hokuyo.ip_address.is_some();
        if !self.hokuyo.as_ref().is_none_or(has_one_port) {
            Err("`hokuyo` needs either `serial_port` or `ip_address`".into())
        } else if self.hokuyo.is_some() && self.scanner_mount.is_none() {
            Err("`hokuyo` needs `scanner_mount`: the scanner's [x, y, yaw] on the base".into())
        } else if self.scanner_mount.is_some_and(|[x, y, _]| x.hypot(y) > 2.0) {
            Err("`scanner_mount` is over 2 m from the base; it is in metres".into())
        } else if self.pose_topic.is_some() && self.pose_source != PoseSource::Topic {
            Err("`pose_topic` needs `pose_source: topic`".into())
        } else if self.pose_error.is_some() && self.pose_source == PoseSource::Scan {
            Err("`pose_error` is for `pose_source: tf` or `topic`; scan matching finds its own bound".into())
        } else {
            Ok(())
        }
    }
}
