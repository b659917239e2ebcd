//! Scenarios: what is on the floor, who goes where, and what goes wrong. `docs/scenarios.md` describes the file.

mod faults;
mod file;
mod goals;
mod kind;
mod model;
mod queries;
mod setting;
mod shipped;

use std::path::Path;
use std::sync::Arc;

use swarm_agent::{AgentConfig, Method};
use swarm_behaviour::{Habitat, Vehicle};
use swarm_protocol::{Member, PERIOD, RobotId};
use swarm_world::yaml::{self, FileError};
use swarm_world::{Floor, Goal, Pose, RobotModel, Vec2};

pub use faults::{Fault, FaultKind};
pub use file::fleet::{Base, Fleet, Hokuyo, Pilot, PoseSource, Wiring};
pub use file::mission::{Mission, read_policy};
pub use file::{MAX_ROBOTS, MAX_VERTICES, check_name};
pub use kind::{FileKind, fleet_schema, scenario_schema};
pub use model::{ModelEntry, preset};
pub use setting::Setting;
pub use shipped::shipped_names;

/// A scenario that has passed every check.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// What to call it.
    pub title: String,
    /// The map, as robots and planner know it.
    pub floor: Arc<Floor>,
    /// Solid polygons that only scanners can find.
    pub unmapped: Vec<Vec<Vec2>>,
    /// The fleet, in the order of the file.
    pub robots: Vec<Robot>,
    /// Walkers who take no notice of robots.
    pub people: Vec<Person>,
    /// How agents pass each other.
    pub avoidance: Method,
    /// Whether the robots are the holonomic agents of papers, with no base, sensors, network, guard or traffic.
    pub ideal: bool,
    /// Off only for study.
    pub guard: bool,
    /// Off only for study.
    pub traffic: bool,
    /// On the true position, m.
    pub goal_tolerance: f64,
    /// s.
    pub time_limit: f64,
    /// Whether robots show in each other's scans.
    pub scanners_see_robots: bool,
    /// What happens to each message, for each receiver.
    pub network: Radio,
    /// The length of each position estimate's offset, m.
    pub pose_error: f64,
    /// What goes wrong, and when.
    pub faults: Vec<Fault>,
    /// The lights, and the robots that a behaviour drives.
    pub habitat: Arc<Habitat>,
    /// The command centre's work, if it has any.
    pub mission: Option<Mission>,
}

/// One robot of a scenario.
#[derive(Clone, Debug)]
pub struct Robot {
    /// A valid ROS name.
    pub name: String,
    /// Its size and limits.
    pub model: RobotModel,
    /// Where it stands at first.
    pub start: Pose,
    /// To visit in order; none if it is idle.
    pub goals: Vec<Goal>,
    /// How far its clock is ahead, s.
    pub clock_offset: f64,
}

/// Someone who stands at the first point of a path, walks it, and stands at the last.
#[derive(Clone, Debug)]
pub struct Person {
    /// At least one point.
    pub path: Vec<Vec2>,
    /// When the walk begins, s.
    pub at: f64,
    /// m/s.
    pub speed: f64,
    /// m.
    pub radius: f64,
}

impl Person {
    /// Where they are at `time`.
    pub fn position(&self, time: f64) -> Vec2 {
        let mut walked = self.speed * (time - self.at).max(0.0);
        for leg in self.path.windows(2) {
            let length = leg[0].distance(leg[1]);
            if walked < length {
                return leg[0].lerp(leg[1], walked / length);
            }
            walked -= length;
        }
        self.path.last().copied().unwrap_or_default()
    }

    /// Their mean velocity over the period from `time`.
    pub fn velocity(&self, time: f64) -> Vec2 {
        (self.position(time + PERIOD) - self.position(time)) / PERIOD
    }
}

/// The quality of the network.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Radio {
    /// The least time in flight, s.
    pub delay: f64,
    /// The most that is added to it, s.
    pub jitter: f64,
    /// The chance that a message is lost.
    pub loss: f64,
    /// The chance that it arrives twice.
    pub repeat: f64,
}

impl Scenario {
    /// Loads a YAML or MovingAI `.scen` file, or else the shipped scenario of that name.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(file_or_name.as_ref(), &[])
    }

    /// As [`Scenario::load`], with some keys changed.
    pub fn load_with(path: &Path, settings: &[Setting]) -> Result<Self, FileError> {
        if FileKind::by_ending(path) == Some(FileKind::Scenario) {
            setting::parse(&queries::scenario_text(path)?, path, &swarm_world::load_map, settings)
        } else if FileKind::by_ending(path) == Some(FileKind::Map) {
            Err(FileError::new(path, kind::ONLY_A_MAP))
        } else if path.is_file() || path.extension().is_some() || path.components().count() > 1 {
            setting::parse(&yaml::read_text(path, yaml::MAX_BYTES)?, path, &swarm_world::load_map, settings)
        } else {
            shipped::scenario(path, settings)
        }
    }

    /// As [`Scenario::load`], or a fleet file as a scenario of idle robots.
    pub fn load_or_fleet(path: &Path) -> Result<Self, FileError> {
        if FileKind::of(path)? == FileKind::Fleet { Ok(Fleet::load(path)?.scenario) } else { Self::load(path) }
    }

    /// The shipped scenario of this name, whatever files there are.
    pub fn shipped(name: impl AsRef<Path>) -> Result<Self, FileError> {
        shipped::scenario(name.as_ref(), &[])
    }

    /// Parses `text` as if it were the file at `path`, which errors name and which maps are relative to.
    pub fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        file::parse(text, path, &swarm_world::load_map)
    }

    /// Every robot's name and model.
    pub fn roster(&self) -> Vec<Member> {
        self.robots.iter().map(|robot| Member { name: robot.name.clone(), model: robot.model.clone() }).collect()
    }

    /// The settings of one robot's agent.
    pub fn agent_config(&self, robot: RobotId, incarnation: u64) -> AgentConfig {
        AgentConfig {
            robot,
            fleet_size: self.robots.len(),
            model: self.robots[robot].model.clone(),
            footprints: swarm_protocol::footprints(self.robots.iter().map(|robot| &robot.model)),
            avoidance: self.avoidance,
            goal_tolerance: self.goal_tolerance,
            incarnation,
            guard: self.guard,
        }
    }

    /// The robot of this name.
    pub fn find(&self, name: &str) -> Result<RobotId, String> {
        self.robots.iter().position(|robot| robot.name == name).ok_or_else(|| format!("there is no robot `{name}`"))
    }

    /// A robot's behaviour, if it has one.
    pub fn vehicle(&self, robot: RobotId) -> Option<Vehicle> {
        Vehicle::new(robot, self.robots[robot].model.clone(), self.habitat.clone(), self.floor.clone())
    }

    /// The floor as it really is, unmapped things included.
    pub fn true_floor(&self) -> Arc<Floor> {
        if self.unmapped.is_empty() {
            return self.floor.clone();
        }
        Arc::new(Floor::new(self.floor.grid().cloned(), [self.floor.polygons(), &self.unmapped].concat()))
    }

    /// The faults that are in force at `time`.
    pub fn faults_at(&self, time: f64) -> impl Iterator<Item = &FaultKind> {
        self.faults.iter().filter(move |fault| fault.is_active(time)).map(|fault| &fault.kind)
    }
}
