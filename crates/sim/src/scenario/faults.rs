//! What can go wrong in a scenario.

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_protocol::RobotId;
use swarm_world::yaml::{NonNegative, Positive};

use super::Scenario;
use crate::Machine;

/// Something that is wrong for a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// What.
    pub kind: FaultKind,
    /// From when, s.
    pub at: f64,
    /// For how long, s; infinite if for good.
    pub duration: f64,
}

impl FaultKind {
    /// The faults under which a robot's agent does not run.
    pub fn of_agent(robot: RobotId) -> [Self; 3] {
        [Self::Dead(robot), Self::CarriedOff(robot), Self::AgentDown(robot)]
    }
}

impl Fault {
    /// Whether it is in force at `time`.
    pub fn is_active(&self, time: f64) -> bool {
        (self.at..self.at + self.duration).contains(&(time + 1e-9))
    }
}

/// The kinds of [`Fault`].
#[derive(Clone, Debug, PartialEq)]
pub enum FaultKind {
    /// The robot sends and hears nothing, and keeps computing.
    RadioOff(RobotId),
    /// Its wheels are held.
    Stall(RobotId),
    /// It stops, and is silent for good.
    Dead(RobotId),
    /// It is off the floor for good, and an operator retires it.
    CarriedOff(RobotId),
    /// Its agent is killed, and starts again with empty memory and the goals that are left.
    AgentDown(RobotId),
    /// The planner is killed, and starts again with empty memory.
    PlannerDown,
    /// The command centre is killed, and starts again from its journal.
    CentreDown,
    /// Messages from the first machine do not reach the second.
    OneWay(Machine, Machine),
    /// These robots hear only each other.
    Partition(Vec<RobotId>),
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    RadioOff,
    Stall,
    Dead,
    CarriedOff,
    AgentDown,
    PlannerDown,
    #[serde(alias = "center_down")]
    CentreDown,
    OneWay,
    Partition,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultEntry {
    kind: Kind,
    at: NonNegative,
    duration: Option<Positive>,
    robot: Option<String>,
    robots: Option<Vec<String>>,
    from: Option<String>,
    to: Option<String>,
}

impl FaultEntry {
    pub fn check(mut self, scenario: &Scenario) -> Result<Fault, String> {
        let find = |name: &str| scenario.find(name);
        let needed = |key: &str| format!("this kind of fault needs `{key}`");
        let machine = |key: &str, name: Option<String>| match name.ok_or(needed(key))?.as_str() {
            "planner" => Ok(Machine::Planner),
            name => find(name).map(Machine::Robot),
        };
        let mut robot = || find(&self.robot.take().ok_or(needed("robot"))?);
        let kind = match self.kind {
            Kind::RadioOff => FaultKind::RadioOff(robot()?),
            Kind::Stall => FaultKind::Stall(robot()?),
            Kind::Dead => FaultKind::Dead(robot()?),
            Kind::CarriedOff => FaultKind::CarriedOff(robot()?),
            Kind::AgentDown => FaultKind::AgentDown(robot()?),
            Kind::PlannerDown => FaultKind::PlannerDown,
            Kind::CentreDown => FaultKind::CentreDown,
            Kind::OneWay => FaultKind::OneWay(machine("from", self.from.take())?, machine("to", self.to.take())?),
            Kind::Partition => {
                let names = self.robots.take().ok_or(needed("robots"))?;
                FaultKind::Partition(names.iter().map(|name| find(name)).collect::<Result<_, _>>()?)
            }
        };
        let left_over = [
            ("robot", self.robot.is_some()),
            ("robots", self.robots.is_some()),
            ("from", self.from.is_some()),
            ("to", self.to.is_some()),
            ("duration", self.duration.is_some() && matches!(self.kind, Kind::Dead | Kind::CarriedOff)),
        ];
        match left_over.iter().find(|(_, is_given)| *is_given) {
            Some((key, _)) => Err(format!("this kind of fault takes no `{key}`")),
            None => {
                Ok(Fault { kind, at: self.at.0, duration: self.duration.map_or(f64::INFINITY, |duration| duration.0) })
            }
        }
    }
}
