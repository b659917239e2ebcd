//! The `mission` key. `docs/missions.md` describes it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_mission::rescue::{Policy, Rescue, Role, Town};
use swarm_mission::{Job, Ledger, Request, Setting};
use swarm_world::yaml::{self, Lined, Real};

use super::{Place, points};
use crate::scenario::Scenario;

const SHIPPED_PRIORITIES: &str = include_str!("../../../../../config/priorities.json");

/// A fleet's work under a command centre.
#[derive(Clone, Debug)]
pub struct Mission {
    /// What the centre and the robots know beforehand.
    pub setting: Arc<Setting>,
    /// Whether a centre runs.
    pub has_centre: bool,
    /// What a centre with no journal starts with.
    pub tasks: Vec<Request>,
    /// How the centre directs a rescue.
    pub policy: Policy,
}

impl Mission {
    /// A centre with no tasks, for the robots of `scenario`.
    pub fn idle(scenario: &Scenario) -> Self {
        Self { setting: Arc::new(setting(scenario)), has_centre: true, tasks: Vec::new(), policy: Policy::Nearest }
    }

    /// A new ledger that holds [`Mission::tasks`]; see [`Ledger::new`].
    pub fn ledger(&self, first_number: u64) -> Ledger {
        let mut ledger = Ledger::new(first_number);
        for request in &self.tasks {
            ledger.add(request.clone()).expect("the tasks were checked when they were read");
        }
        ledger
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MissionEntry {
    #[serde(alias = "center")]
    centre: Option<bool>,
    #[serde(default)]
    own_centres: BTreeMap<String, String>,
    #[serde(default)]
    tasks: Vec<Lined<TaskEntry>>,
    rescue: Option<RescueEntry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TaskEntry {
    go: Option<Place>,
    patrol: Option<Vec<Place>>,
    laps: Option<u32>,
    search: Option<Vec<[Real; 2]>>,
    robot: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RescueEntry {
    town: u64,
    streets: Option<[usize; 2]>,
    #[serde(default)]
    police: Vec<String>,
    #[serde(default)]
    ambulances: Vec<String>,
    #[serde(default)]
    brigades: Vec<String>,
    priorities: Option<String>,
}

impl MissionEntry {
    /// The town, whose buildings are part of the map.
    pub fn town(&self) -> Result<Option<Town>, String> {
        let Some(rescue) = &self.rescue else { return Ok(None) };
        let [columns, rows] = rescue.streets.unwrap_or(Town::USUAL_STREETS);
        if !Town::STREETS.contains(&columns) || !Town::STREETS.contains(&rows) {
            return Err(format!("a town has {} to {} `streets` each way", Town::STREETS.start(), Town::STREETS.end()));
        }
        Ok(Some(Town::generate(rescue.town, [columns, rows])))
    }

    pub fn check(self, scenario: &Scenario, town: Option<Town>, path: &Path) -> Result<Mission, String> {
        let has_centre = self.centre.unwrap_or(true);
        if self.tasks.len() > Ledger::MAX_OPEN {
            return Err(format!("there are over {} tasks", Ledger::MAX_OPEN));
        } else if !has_centre && !self.tasks.is_empty() {
            return Err("`tasks` need a centre to hand them out".into());
        }
        let tasks = self.tasks.into_iter().map(|entry| entry.check(|task| task.check(scenario)));
        let tasks = tasks.collect::<Result<_, _>>()?;
        let (mut setting, mut policy) = (setting(scenario), Policy::Nearest);
        for (name, centre) in self.own_centres {
            setting.own_centres.insert(scenario.find(&name)?, centre);
        }
        if let Some((entry, town)) = self.rescue.zip(town) {
            setting.rescue = Some(Rescue { town: Arc::new(town), roles: Arc::new(entry.roles(scenario)?) });
            policy = read_policy(entry.priorities.as_deref().unwrap_or("learned"), &path.with_file_name(""))?;
        }
        Ok(Mission { setting: Arc::new(setting), has_centre, tasks, policy })
    }
}

/// `nearest`, `learned`, or the path from `folder` of a file that `swarm train` wrote.
pub fn read_policy(name: &str, folder: &Path) -> Result<Policy, String> {
    let priorities = match name {
        "nearest" => return Ok(Policy::Nearest),
        "learned" => yaml::parse(SHIPPED_PRIORITIES, Path::new(name)),
        file => yaml::read(&folder.join(file)),
    };
    priorities.map(|priorities| Policy::Learned(Arc::new(priorities))).map_err(|error| format!("priorities {error}"))
}

fn setting(scenario: &Scenario) -> Setting {
    let (roster, floor, pose_error) = (scenario.roster(), scenario.floor.clone(), scenario.pose_error);
    Setting { roster, floor, pose_error, own_centres: BTreeMap::new(), rescue: None }
}

impl TaskEntry {
    fn check(self, scenario: &Scenario) -> Result<Request, String> {
        let job = match (self.go, self.patrol, self.search, self.laps) {
            (Some(place), None, None, None) => Job::Go(place.0),
            (None, Some(places), None, laps) => {
                Job::Patrol { places: places.iter().map(|place| place.0).collect(), laps: laps.unwrap_or(1) }
            }
            (None, None, Some(outline), None) => Job::Search(points(&outline)),
            _ => return Err("a task takes one of `go`, `patrol` and `search`, and only a patrol has `laps`".into()),
        };
        job.check()?;
        self.robot.as_deref().map(|name| scenario.find(name)).transpose()?;
        Ok(Request { job, robot: self.robot, key: None })
    }
}

impl RescueEntry {
    fn roles(&self, scenario: &Scenario) -> Result<BTreeMap<usize, Role>, String> {
        let mut roles = BTreeMap::new();
        for (team, role) in
            [(&self.police, Role::Police), (&self.ambulances, Role::Ambulance), (&self.brigades, Role::Brigade)]
        {
            for name in team {
                let robot = scenario.find(name)?;
                if roles.insert(robot, role).is_some() || scenario.habitat.brains.contains_key(&robot) {
                    return Err(format!("{name} is in two teams, or in a team and a vehicle too"));
                }
            }
        }
        Ok(roles)
    }
}
