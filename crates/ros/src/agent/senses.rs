//! Odometry, scans, transforms and outside poses, turned into what the agent takes.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use geometry_msgs::msg::TransformStamped;
use nav_msgs::msg::Odometry;
use rclrs::Node;
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Header;
use swarm_agent::{Input, STALE_AFTER};
use swarm_scan::{Estimate, Localizer, Lost};
use swarm_world::{Floor, Pose, RobotModel, Twist};
use tf2_msgs::msg::TFMessage;

use super::pose_file::Fix;
use crate::convert::{self, MAP_FRAME};
use crate::parameters::Parameters;
use crate::tf::{self, Frames, Placement};

/// `map` → `odom` is dated this far ahead, so that a listener need not wait for the next one, s.
const TRANSFORM_LEAD: f64 = 0.3;

/// Where a robot's pose on the map comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PoseSource {
    Scan,
    Tf,
    Topic,
    Odom,
}

/// Which tf topic: the one that robots share, or the one in this robot's namespace.
#[derive(Clone, Copy)]
pub enum Tree {
    Own,
    Shared,
}

/// The newest odometry.
struct Base {
    arrived: f64,
    header: Header,
    frame: String,
    pose: Pose,
    twist: Twist,
}

pub struct Senses {
    pub source: PoseSource,
    pose_error: f64,
    /// How far a corner moves for each radian that the heading is off; zero for a disc.
    swing: f64,
    given_mount: Option<Placement>,
    localizer: Localizer,
    /// From before a restart; used up by the first odometry.
    saved: Option<Fix>,
    trees: [Frames; 2],
    base: Option<Base>,
    /// The scanner's frame, and its place on the base.
    scanner: Option<(String, Placement)>,
    /// Why the newest scan could not be placed. At the start, a scan often arrives before its transform.
    missing_mount: Option<String>,
}

impl Senses {
    pub fn new(node: &Node, floor: Arc<Floor>, model: &RobotModel, start: Pose, saved: Option<Fix>) -> Result<Self> {
        let source = match node.parameter("pose_source", "scan".to_owned(), "scan, tf, topic or odom")?.as_str() {
            "scan" => PoseSource::Scan,
            "tf" => PoseSource::Tf,
            "topic" => PoseSource::Topic,
            "odom" => PoseSource::Odom,
            other => bail!("parameter pose_source must be scan, tf, topic or odom, not `{other}`"),
        };
        let pose_error = node.parameter("pose_error", 0.1, "The most that a pose from outside can be off, m")?;
        ensure!((0.0..10.0).contains(&pose_error), "parameter pose_error must be from 0 to 10 m, not {pose_error}");
        let given_mount = tf::given_mount(node)?;
        let mut localizer = Localizer::new(floor);
        if source == PoseSource::Scan && saved.is_none() {
            localizer.place(start);
        }
        let saved = saved.filter(|_| source == PoseSource::Scan);
        Ok(Self {
            saved,
            source,
            pose_error,
            swing: model.footprint.as_ref().map_or(0.0, |footprint| footprint.radius()),
            given_mount,
            localizer,
            trees: Default::default(),
            base: None,
            scanner: None,
            missing_mount: None,
        })
    }

    pub fn needs_static_transforms(&self) -> bool {
        self.given_mount.is_none() || self.source == PoseSource::Tf
    }

    pub fn odometry(&mut self, now: f64, message: Odometry) -> Result<Input> {
        let (pose, twist) = (convert::pose(&message.pose.pose), convert::twist(&message.twist.twist));
        ensure!(pose.is_valid() && twist.linear.hypot(twist.angular) < 100.0, "a number is out of range");
        self.localizer.odometry(convert::seconds(&message.header.stamp), pose);
        if let Some(resumed) = self.saved.take().and_then(|saved| saved.resume(pose)) {
            self.localizer.place(resumed);
        }
        self.base = Some(Base { arrived: now, header: message.header, frame: message.child_frame_id, pose, twist });
        Ok(Input::Odometry(twist))
    }

    /// What the agent should see of a scan: nothing while the robot has no place on the map.
    pub fn scan(&mut self, message: LaserScan) -> Result<Option<Input>> {
        let Some(base) = &self.base else { return Ok(None) };
        let frame = message.header.frame_id.clone();
        let mount = self.given_mount.or_else(|| self.lookup(&base.frame, &frame));
        self.missing_mount = mount.is_none().then(|| {
            format!("no static transform joins {:.64?} and {frame:.64?}: publish one, or set scanner_mount", base.frame)
        });
        let Some(mount) = mount else { return Ok(None) };
        let (time, time_increment) = (convert::seconds(&message.header.stamp), f64::from(message.time_increment));
        let mut scan = convert::scan(message)?;
        if mount.is_upside_down {
            (scan.angle_min, scan.angle_increment) = (-scan.angle_min, -scan.angle_increment);
        }
        self.scanner = Some((frame, mount));
        if self.source != PoseSource::Odom {
            self.localizer.scan(time, time_increment, &scan, mount.pose);
        }
        let midway = time + time_increment * scan.ranges.len() as f64 / 2.0;
        let robot = self.map_to_odom().zip(self.localizer.odometry_at(midway)).filter(|_| self.estimate().is_ok());
        Ok(robot
            .map(|(origin, base)| Input::Scan { scan: Arc::new(scan), from: origin.compose(base).compose(mount.pose) }))
    }

    pub fn transforms(&mut self, tree: Tree, message: &TFMessage) {
        let frames = &mut self.trees[tree as usize];
        frames.update(message);
        // Only a new transform counts: once its sender has died, the error bound must grow.
        if let Some(base) = self.base.as_ref().filter(|_| self.source == PoseSource::Tf)
            && message.transforms.iter().any(|link| tf::is_same_frame(&link.child_frame_id, &base.header.frame_id))
            && let Some(origin) = frames.lookup(MAP_FRAME, &base.header.frame_id)
        {
            let time = convert::seconds(&base.header.stamp);
            self.localizer.follow(time, origin.pose.compose(base.pose), self.pose_error);
        }
    }

    /// Takes a pose from `initialpose` or from a pose topic, whichever this source listens to.
    pub fn pose(&mut self, header: &Header, pose: &geometry_msgs::msg::Pose, covariance: &[f64; 36]) -> Result<()> {
        convert::expect_map_frame(header)?;
        let pose = convert::pose(pose);
        let deviation = (covariance[0].max(covariance[7]) + covariance[1].abs()).sqrt();
        ensure!(pose.is_finite() && deviation.is_finite(), "it is not finite");
        if self.source == PoseSource::Scan {
            self.localizer.place(pose);
        } else {
            self.localizer.follow(convert::seconds(&header.stamp), pose, self.pose_error.max(3.0 * deviation));
        }
        Ok(())
    }

    /// The pose at `now`, and the time from which its age counts.
    pub fn locate(&self, now: f64) -> (f64, Input) {
        match (&self.base, self.estimate()) {
            (Some(base), Ok(Estimate { pose, error, yaw_error })) => {
                let pose = pose.advance(base.twist, (now - base.arrived).clamp(0.0, STALE_AFTER));
                (base.arrived, Input::Pose { pose, error: error + self.swing * yaw_error })
            }
            _ => (now, Input::Lost),
        }
    }

    /// What a restart should resume from.
    pub fn fix(&self) -> Option<Fix> {
        Some(Fix { on_map: self.estimate().ok()?.pose, by_odometry: self.base.as_ref()?.pose })
    }

    /// Why there is no pose or no scan to drive by.
    pub fn trouble(&self, now: f64) -> Option<String> {
        if self.base.as_ref().is_none_or(|base| now - base.arrived > STALE_AFTER) {
            return Some("no odometry".into());
        } else if self.missing_mount.is_some() {
            return self.missing_mount.clone();
        }
        Some(match (self.estimate().err()?, self.source) {
            (Lost::Unplaced, PoseSource::Tf) => "no transform from `map` to the odometry frame".into(),
            (Lost::Unplaced, PoseSource::Topic) => "nothing on `pose` or `pose_with_covariance`".into(),
            (lost, _) => lost.to_string(),
        })
    }

    /// What to publish on each [`Tree`]. A robot with plain frames is repeated on the shared one, with prefixes.
    pub fn broadcast(&self, robot: &str) -> [Vec<TransformStamped>; 2] {
        let (Some(base), Some(origin)) = (&self.base, self.map_to_odom()) else { return Default::default() };
        let link = |parent: &str, child: &str, pose: Pose, height: f64, lead: f64| {
            let stamp = convert::later(&base.header.stamp, lead);
            tf::transform_message(Header { stamp, frame_id: parent.into() }, child, pose, height)
        };
        let odom = &base.header.frame_id;
        let is_ours = self.source != PoseSource::Tf && !tf::is_same_frame(odom, MAP_FRAME);
        let ours = Vec::from_iter(is_ours.then(|| link(MAP_FRAME, odom, origin, 0.0, TRANSFORM_LEAD)));
        let (shared_odom, shared_base) = (tf::shared_frame(robot, odom), tf::shared_frame(robot, &base.frame));
        let is_prefixed = tf::is_same_frame(&shared_base, &base.frame);
        let repeated = vec![
            link(MAP_FRAME, &shared_odom, origin, 0.0, TRANSFORM_LEAD),
            link(&shared_odom, &shared_base, base.pose, 0.0, 0.0),
        ];
        let [own, mut shared] = if is_prefixed { [Vec::new(), ours] } else { [ours, repeated] };
        // A mount that was given as a parameter is in nobody else's tf, unless the simulator has put it there.
        let is_ours = !is_prefixed || (self.given_mount.is_some() && self.source != PoseSource::Odom);
        if let Some((frame, mount)) = self.scanner.as_ref().filter(|(frame, _)| is_ours && *frame != base.frame) {
            let mut scanner =
                link(&shared_base, &tf::shared_frame(robot, frame), mount.pose, mount.height, TRANSFORM_LEAD);
            if mount.is_upside_down {
                let turn = &mut scanner.transform.rotation;
                (turn.x, turn.y, turn.z, turn.w) = (turn.w, turn.z, 0.0, 0.0);
            }
            shared.push(scanner);
        }
        [own, shared]
    }

    fn estimate(&self) -> Result<Estimate, Lost> {
        match (self.source, &self.base) {
            (PoseSource::Odom, Some(base)) => Ok(Estimate { pose: base.pose, error: self.pose_error, yaw_error: 0.0 }),
            _ => self.localizer.estimate(),
        }
    }

    fn map_to_odom(&self) -> Option<Pose> {
        if self.source == PoseSource::Odom { Some(Pose::default()) } else { self.localizer.map_to_odom() }
    }

    fn lookup(&self, reference: &str, frame: &str) -> Option<Placement> {
        self.trees.iter().find_map(|frames| frames.lookup(reference, frame))
    }
}
