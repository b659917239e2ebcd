//! The scenario file's keys, and the checks that make a [`Scenario`] of them.

pub(super) mod fleet;
mod formation;
pub(super) mod mission;
mod vehicles;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_saphyr::Spanned;
use swarm_agent::Method;
use swarm_behaviour::Light;
use swarm_world::yaml::{self, FileError, Fraction, NonNegative, Positive, Real};
use swarm_world::{Bounds, Floor, Goal, Grid, Pose, RobotModel, Segment, Vec2};

use self::formation::FormationEntry;
use super::faults::FaultEntry;
use super::{ModelEntry, Person, Radio, Robot, Scenario, preset};
use crate::ideal;

/// The most robots in a scenario.
pub const MAX_ROBOTS: usize = 5_000;
/// The most polygon vertices in a scenario, all polygons together.
pub const MAX_VERTICES: usize = 100_000;
/// The most wall in a scenario's polygons, m.
const MAX_WALL_LENGTH: f64 = 1e6;
/// The longest that a message can be in flight, s.
const MAX_DELAY: f64 = 60.0;

type Polygon = Spanned<Vec<[Real; 2]>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    title: Option<String>,
    map: Option<Spanned<PathBuf>>,
    cell_size: Option<Spanned<Positive>>,
    #[serde(default)]
    obstacles: Vec<Polygon>,
    #[serde(default)]
    unmapped: Vec<Polygon>,
    model: Option<ModelEntry>,
    #[serde(default)]
    avoidance: Method,
    #[serde(default)]
    robots: Vec<Spanned<RobotEntry>>,
    #[serde(default)]
    formations: Vec<Spanned<FormationEntry>>,
    #[serde(default)]
    people: Vec<Spanned<PersonEntry>>,
    #[serde(default)]
    ideal: bool,
    guard: Option<bool>,
    traffic: Option<bool>,
    goal_tolerance: Option<Positive>,
    time_limit: Option<Positive>,
    scanners_see_robots: Option<bool>,
    network: Option<Spanned<NetworkEntry>>,
    #[serde(default)]
    pose_error: Fraction,
    #[serde(default)]
    faults: Vec<Spanned<FaultEntry>>,
    #[serde(default)]
    lights: Vec<Light>,
    #[serde(default)]
    vehicles: Vec<Spanned<vehicles::VehicleEntry>>,
    mission: Option<mission::MissionEntry>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct RobotEntry {
    name: String,
    start: Vec<Real>,
    goal: Option<Vec<Real>>,
    goals: Option<Vec<Vec<Real>>>,
    model: Option<ModelEntry>,
    #[serde(default)]
    clock_offset: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PersonEntry {
    path: Vec<[Real; 2]>,
    #[serde(default)]
    at: NonNegative,
    speed: Option<Positive>,
    radius: Option<Positive>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct NetworkEntry {
    delay: NonNegative,
    jitter: NonNegative,
    loss: Fraction,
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

pub(super) fn parse(
    text: &str,
    path: &Path,
    load_map: &dyn Fn(&Path, f64) -> Result<Grid, FileError>,
) -> Result<Scenario, FileError> {
    let file: ScenarioFile = yaml::parse(text, path)?;
    file.check(path, load_map).map_err(|cause| FileError::new(path, cause))
}

/// Runs `check` on an entry, and puts the entry's line before what it finds.
fn at_line<T, U>(entry: Spanned<T>, check: impl FnOnce(T) -> Result<U, String>) -> Result<U, String> {
    let line = entry.referenced.line();
    check(entry.value).map_err(|cause| format!("line {line}: {cause}"))
}

impl ScenarioFile {
    fn check(self, path: &Path, load_map: &dyn Fn(&Path, f64) -> Result<Grid, FileError>) -> Result<Scenario, String> {
        if self.robots.len() > MAX_ROBOTS || self.robots.len() + self.formations.len() == 0 {
            return Err(format!("there are {} robots, but there must be 1 to {MAX_ROBOTS}", self.robots.len()));
        }
        let (mut obstacles, unmapped) = (polygons(self.obstacles)?, polygons(self.unmapped)?);
        let town = self.mission.as_ref().map_or(Ok(None), mission::MissionEntry::town)?;
        obstacles.extend(town.iter().flat_map(|town| town.obstacles()));
        let is_moving_ai = self
            .map
            .as_ref()
            .and_then(|map| map.value.extension())
            .is_some_and(|ending| ending.eq_ignore_ascii_case("map"));
        let cell_size = self.cell_size.map_or(Ok(1.0), |entry| {
            at_line(entry, |size| {
                (is_moving_ai && size.0 <= 100.0)
                    .then_some(size.0)
                    .ok_or("`cell_size` is only for MovingAI .map files, and at most 100".into())
            })
        })?;
        let load = |map: PathBuf| {
            load_map(&path.with_file_name("").join(map), cell_size).map_err(|error| format!("map {error}"))
        };
        let grid = self.map.map(|entry| at_line(entry, load)).transpose()?;

        let mut scenario = Scenario {
            title: self.title.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
            floor: Arc::new(Floor::new(grid, obstacles)),
            unmapped,
            robots: Vec::new(),
            people: self
                .people
                .into_iter()
                .map(|entry| at_line(entry, PersonEntry::check))
                .collect::<Result<_, _>>()?,
            avoidance: self.avoidance,
            ideal: self.ideal,
            guard: self.guard.unwrap_or(true),
            traffic: self.traffic.unwrap_or(true),
            goal_tolerance: self.goal_tolerance.map_or(0.15, |tolerance| tolerance.0),
            time_limit: self.time_limit.map_or(300.0, |limit| limit.0),
            scanners_see_robots: self.scanners_see_robots.unwrap_or(true),
            network: self.network.map_or(Ok(Radio::default()), |entry| at_line(entry, NetworkEntry::check))?,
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
            scenario.robots.push(at_line(entry, |entry| entry.check(&model, &true_floor, &scenario.robots))?);
        }
        for entry in self.formations {
            at_line(entry, |formation| {
                formation.robots(scenario.robots.len(), &true_floor, path)?.into_iter().try_for_each(|robot| {
                    robot.check(&model, &true_floor, &scenario.robots).map(|robot| scenario.robots.push(robot))
                })
            })?;
        }
        for entry in self.faults {
            scenario.faults.push(at_line(entry, |entry| entry.check(&scenario.robots))?);
        }
        let has_vehicles = !self.vehicles.is_empty();
        let mut habitat = vehicles::habitat(self.lights)?;
        for entry in self.vehicles {
            at_line(entry, |entry| entry.add_to(&mut habitat, &scenario))?;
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
    fn check(self, default_model: &RobotModel, floor: &Floor, earlier: &[Robot]) -> Result<Robot, String> {
        let name = self.name;
        check_name(&name)?;
        let model = self.model.map_or_else(|| default_model.clone(), |entry| entry.0);
        let start = place(&self.start, "start")?;
        let start = Pose { position: start.position, yaw: start.yaw.unwrap_or(0.0) };
        let goals = match (self.goal, self.goals) {
            (Some(_), Some(_)) => return Err(format!("{name} has both `goal` and `goals`")),
            (goal, goals) => goal.into_iter().chain(goals.into_iter().flatten()),
        };
        let goals = goals.map(|goal| place(&goal, "goal")).collect::<Result<_, _>>()?;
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

fn place(numbers: &[Real], key: &str) -> Result<Goal, String> {
    match *numbers {
        [x, y] => Ok(Goal::at(x.0, y.0)),
        [_, _, yaw] if yaw.0.abs() > 10.0 => Err(format!("a {key} has the yaw {}, but angles are in radians", yaw.0)),
        [x, y, yaw] => Ok(Goal { yaw: Some(yaw.0), ..Goal::at(x.0, y.0) }),
        _ => Err(format!("a {key} is [x, y] or [x, y, yaw], but this has {} numbers", numbers.len())),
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
        length += corners.windows(2).map(|pair| Segment::new(pair[0], pair[1]).length()).sum::<f64>();
        match corners.len() {
            ..3 => Err("a polygon needs three or more points".to_owned()),
            _ if vertices > MAX_VERTICES => Err(format!("the polygons have over {MAX_VERTICES} points")),
            _ if length > MAX_WALL_LENGTH => Err(format!("the polygons have over {MAX_WALL_LENGTH} m of wall")),
            _ => Ok(corners),
        }
    };
    entries.into_iter().map(|entry| at_line(entry, &mut check)).collect()
}
