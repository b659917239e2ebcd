//! The scenario file's keys, and the checks that make a [`Scenario`] of them.

pub(super) mod fleet;
mod formation;
pub(super) mod mission;
mod place;
mod vehicles;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_agent::Method;
use swarm_behaviour::Light;
use swarm_world::yaml::{self, FileError, Fraction, Lined, NonNegative, Positive, Real};
use swarm_world::{Bounds, Floor, Grid, Pose, RobotModel, Vec2};

use self::formation::FormationEntry;
use self::place::Place;
use super::faults::FaultEntry;
use super::{FileKind, ModelEntry, Person, Radio, Robot, Scenario, preset};
use crate::ideal;

/// The most robots in a scenario.
pub const MAX_ROBOTS: usize = 5_000;
/// The most polygon vertices in a scenario, all polygons together.
pub const MAX_VERTICES: usize = 100_000;
/// The most wall in a scenario's polygons, m.
const MAX_WALL_LENGTH: f64 = 1e6;
/// The longest that a message can be in flight, s.
const MAX_DELAY: f64 = 60.0;
/// What [`check_name`] asks of a name's letters, for editors.
const NAME_PATTERN: &str = "^[A-Za-z](_?[A-Za-z0-9])*_?$";

type Polygon = Lined<Vec<[Real; 2]>>;

/// What is on the floor, who goes where, and what goes wrong. Units are SI, in the frame `map`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "swarm_nav scenario")]
pub(super) struct ScenarioFile {
    /// The file's name, if none is given.
    title: Option<String>,
    /// A ROS map's YAML file or a MovingAI `.map`, relative to this file. With none, the floor is open.
    map: Option<Lined<PathBuf>>,
    /// Of a MovingAI map; 1 if none is given.
    cell_size: Option<Lined<Positive>>,
    /// Solid polygons.
    #[serde(default)]
    obstacles: Vec<Polygon>,
    /// Solid polygons that only scanners can find.
    #[serde(default)]
    unmapped: Vec<Polygon>,
    /// For robots that name none; `burger` if none is given.
    model: Option<ModelEntry>,
    #[serde(default)]
    avoidance: Method,
    #[serde(default)]
    robots: Vec<Lined<RobotEntry>>,
    /// Many robots in one line, named `r0`, `r1` and so on.
    #[serde(default)]
    formations: Vec<Lined<FormationEntry>>,
    /// Discs that walk a path and yield to nobody.
    #[serde(default)]
    people: Vec<Lined<PersonEntry>>,
    /// For studies: holonomic agents with no base, sensors, network, guard or traffic.
    #[serde(default)]
    ideal: bool,
    /// Off only for studies.
    guard: Option<bool>,
    /// Off only for studies.
    traffic: Option<bool>,
    /// On the true position; 0.15 if none is given.
    goal_tolerance: Option<Positive>,
    /// 300 if none is given.
    time_limit: Option<Positive>,
    /// True if not given.
    scanners_see_robots: Option<bool>,
    /// What happens to each message, for each receiver.
    network: Option<Lined<NetworkEntry>>,
    /// How far off each position estimate is.
    #[serde(default)]
    pose_error: Fraction,
    /// What goes wrong, and when.
    #[serde(default)]
    faults: Vec<Lined<FaultEntry>>,
    /// Fixed lamps, for vehicles to see.
    #[serde(default)]
    lights: Vec<Light>,
    /// Robots that a Braitenberg behaviour drives.
    #[serde(default)]
    vehicles: Vec<Lined<vehicles::VehicleEntry>>,
    /// The command centre's work.
    mission: Option<mission::MissionEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RobotEntry {
    /// Its ROS namespace.
    #[schemars(regex(pattern = NAME_PATTERN))]
    name: String,
    start: Place,
    /// With neither this nor `goals`, it is idle.
    goal: Option<Place>,
    /// To visit in order.
    goals: Option<Vec<Place>>,
    model: Option<ModelEntry>,
    /// How far its clock is ahead.
    #[serde(default)]
    clock_offset: f64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PersonEntry {
    path: Vec<[Real; 2]>,
    /// When the walk begins.
    #[serde(default)]
    at: NonNegative,
    /// 1 if none is given.
    speed: Option<Positive>,
    /// 0.2 if none is given.
    radius: Option<Positive>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct NetworkEntry {
    /// The least time in flight.
    delay: NonNegative,
    /// The most that is added to it.
    jitter: NonNegative,
    /// The chance that a message is lost.
    loss: Fraction,
    /// The chance that it arrives twice.
    repeat: Fraction,
}

/// Why `name` cannot be a robot's, if it cannot. A name is a ROS namespace, and goes into files as it is.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_legal = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !name.contains("__")
        && name.len() <= 64;
    if !is_legal {
        Err(format!("the name {name:?} must be a letter and then up to 63 letters, digits or single underscores"))
    } else if ["planner", "swarm"].contains(&name) {
        Err(format!("the name `{name}` is reserved"))
    } else {
        Ok(())
    }
}

fn check_count(robots: usize) -> Result<(), String> {
    match robots {
        1..=MAX_ROBOTS => Ok(()),
        _ => Err(format!("there are {robots} robots, but there must be 1 to {MAX_ROBOTS}")),
    }
}

pub(super) fn parse(
    text: &str,
    path: &Path,
    load_map: &dyn Fn(&Path, f64) -> Result<Grid, FileError>,
) -> Result<Scenario, FileError> {
    let file: ScenarioFile = yaml::parse(text, path).map_err(|error| FileKind::Scenario.explain(text, error))?;
    file.check(path, load_map).map_err(|cause| FileError::new(path, cause))
}

impl ScenarioFile {
    fn check(self, path: &Path, load_map: &dyn Fn(&Path, f64) -> Result<Grid, FileError>) -> Result<Scenario, String> {
        check_count(self.robots.len() + self.formations.len())?;
        let (mut obstacles, unmapped) = (polygons(self.obstacles)?, polygons(self.unmapped)?);
        let town = self.mission.as_ref().map_or(Ok(None), mission::MissionEntry::town)?;
        obstacles.extend(town.iter().flat_map(|town| town.obstacles()));
        let is_moving_ai = self
            .map
            .as_ref()
            .and_then(|map| map.value.extension())
            .is_some_and(|ending| ending.eq_ignore_ascii_case("map"));
        let cell_size = self.cell_size.map_or(Ok(1.0), |entry| {
            entry.check(|size| {
                (is_moving_ai && size.0 <= 100.0)
                    .then_some(size.0)
                    .ok_or("`cell_size` is only for MovingAI .map files, and at most 100".into())
            })
        })?;
        let load = |map: PathBuf| {
            load_map(&path.with_file_name("").join(map), cell_size).map_err(|error| format!("map {error}"))
        };
        let grid = self.map.map(|entry| entry.check(load)).transpose()?;

        let mut scenario = Scenario {
            title: self.title.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
            floor: Arc::new(Floor::new(grid, obstacles)),
            unmapped,
            robots: Vec::new(),
            people: self.people.into_iter().map(|entry| entry.check(PersonEntry::check)).collect::<Result<_, _>>()?,
            avoidance: self.avoidance,
            ideal: self.ideal,
            guard: self.guard.unwrap_or(true),
            traffic: self.traffic.unwrap_or(true),
            goal_tolerance: self.goal_tolerance.map_or(0.15, |tolerance| tolerance.0),
            time_limit: self.time_limit.map_or(300.0, |limit| limit.0),
            scanners_see_robots: self.scanners_see_robots.unwrap_or(true),
            network: self.network.map_or(Ok(Radio::default()), |entry| entry.check(NetworkEntry::check))?,
            pose_error: self.pose_error.0,
            faults: Vec::new(),
            habitat: Arc::default(),
            mission: None,
        };
        if scenario.pose_error >= scenario.goal_tolerance {
            return Err(format!(
                "with a `pose_error` of {}, no robot can meet a `goal_tolerance` of {}",
                scenario.pose_error, scenario.goal_tolerance
            ));
        }
        let model = self.model.map_or_else(|| preset("burger"), |entry| Ok(entry.0))?;
        let true_floor = scenario.true_floor();
        for entry in self.robots {
            scenario.robots.push(entry.check(|entry| entry.check(&model, &true_floor, &scenario.robots))?);
        }
        for entry in self.formations {
            entry.check(|formation| {
                formation.robots(scenario.robots.len(), &true_floor, path)?.into_iter().try_for_each(|robot| {
                    robot.check(&model, &true_floor, &scenario.robots).map(|robot| scenario.robots.push(robot))
                })
            })?;
        }
        for entry in self.faults {
            scenario.faults.push(entry.check(|entry| entry.check(&scenario))?);
        }
        let has_vehicles = !self.vehicles.is_empty();
        let mut habitat = vehicles::habitat(self.lights)?;
        for entry in self.vehicles {
            entry.check(|entry| entry.add_to(&mut habitat, &scenario))?;
        }
        scenario.habitat = Arc::new(habitat);
        scenario.mission = self.mission.map(|entry| entry.check(&scenario, town, path)).transpose()?;
        if scenario.ideal {
            ideal::check(&scenario, has_vehicles)?;
        }
        Ok(scenario)
    }
}

impl RobotEntry {
    fn idle(name: String, start: Place) -> Self {
        Self { name, start, goal: None, goals: None, model: None, clock_offset: 0.0 }
    }

    fn check(self, default_model: &RobotModel, floor: &Floor, earlier: &[Robot]) -> Result<Robot, String> {
        let name = self.name;
        check_name(&name)?;
        let model = self.model.map_or_else(|| default_model.clone(), |entry| entry.0);
        let start = Pose { position: self.start.0.position, yaw: self.start.0.yaw.unwrap_or(0.0) };
        let goals = match (self.goal, self.goals) {
            (Some(_), Some(_)) => return Err(format!("{name} has both `goal` and `goals`")),
            (goal, goals) => goal.into_iter().chain(goals.into_iter().flatten()),
        };
        let goals = goals.map(|goal| goal.0).collect();
        let overlaps = |other: &&Robot| model.gap_between(start, &other.model, other.start, 1e-3) <= 0.0;
        if earlier.iter().any(|other| other.name == name) {
            Err(format!("two robots are named {name}"))
        } else if !floor.contains(start.position) {
            Err(format!("{name} starts outside the map"))
        } else if !floor.is_free(start.position)
            || floor.walls_near(Bounds::around(start.position, model.radius)).any(|wall| model.gap(start, wall) <= 0.0)
        {
            Err(format!("{name} starts in a wall, or in space that the map leaves unknown"))
        } else if let Some(other) = earlier.iter().find(overlaps) {
            Err(format!("{name} starts on top of {}", other.name))
        } else if !(-1e9..=1e9).contains(&self.clock_offset) {
            Err("`clock_offset` must be within 1000000000 s".into())
        } else {
            Ok(Robot { name, model, start, goals, clock_offset: self.clock_offset })
        }
    }
}

impl PersonEntry {
    fn check(self) -> Result<Person, String> {
        if self.path.is_empty() {
            return Err("a person's `path` needs at least one point".into());
        }
        let (speed, radius) = (self.speed.map_or(1.0, |speed| speed.0), self.radius.map_or(0.2, |radius| radius.0));
        Ok(Person { path: points(&self.path), at: self.at.0, speed, radius })
    }
}

impl NetworkEntry {
    fn check(self) -> Result<Radio, String> {
        if self.delay.0 + self.jitter.0 > MAX_DELAY {
            return Err(format!("`delay` and `jitter` are in seconds, and may add up to {MAX_DELAY} at most"));
        }
        Ok(Radio { delay: self.delay.0, jitter: self.jitter.0, loss: self.loss.0, repeat: self.repeat.0 })
    }
}

fn points(pairs: &[[Real; 2]]) -> Vec<Vec2> {
    pairs.iter().map(|[x, y]| Vec2::new(x.0, y.0)).collect()
}

fn polygons(entries: Vec<Polygon>) -> Result<Vec<Vec<Vec2>>, String> {
    let (mut vertices, mut length) = (0, 0.0);
    let mut check = |corners: Vec<[Real; 2]>| {
        let corners = points(&corners);
        vertices += corners.len();
        length += swarm_roadmap::path_length(&corners);
        match corners.len() {
            ..3 => Err("a polygon needs three or more points".to_owned()),
            _ if vertices > MAX_VERTICES => Err(format!("the polygons have over {MAX_VERTICES} points")),
            _ if length > MAX_WALL_LENGTH => Err(format!("the polygons have over {MAX_WALL_LENGTH} m of wall")),
            _ => Ok(corners),
        }
    };
    entries.into_iter().map(|entry| entry.check(&mut check)).collect()
}
