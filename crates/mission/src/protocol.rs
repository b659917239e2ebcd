//! What centres and robots tell each other. Each transmission is a whole statement, and is soon followed by the
//! next, so loss, repetition and reordering only cost time.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_protocol::RobotId;
use swarm_world::{Bounds, Goal, Place, Vec2};

use crate::rescue::{Building, Role, Victim};

/// Names a junction, road or building of the [`crate::rescue::Town`].
pub type AreaId = usize;

/// Who speaks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sender {
    /// The centre of this name.
    Centre(Arc<str>),
    /// A robot.
    Robot(RobotId),
}

/// All that one centre or robot has to say.
#[derive(Clone, Debug, PartialEq)]
pub struct Transmission {
    /// Who.
    pub sender: Sender,
    /// Drawn afresh at each start of the sender.
    pub incarnation: u64,
    /// Counts this incarnation's transmissions.
    pub sequence: u64,
    /// Whether the robot is fit for a task.
    pub available: bool,
    /// Whether the robot hears any centre.
    pub hears_centre: bool,
    /// What the sender knows.
    pub information: Vec<Information>,
    /// Every order that stands; one that is left out is withdrawn. A robot lists the task that it works on.
    pub tasks: Vec<Task>,
    /// How the robot's latest tasks ended.
    pub reports: Vec<Report>,
}

impl Transmission {
    /// How often each sender transmits, s.
    pub const PERIOD: f64 = 0.5;

    /// Whether a sender that last transmitted at `sent_at` should do so now; if so, that is noted.
    pub(crate) fn is_due(sent_at: &mut Option<f64>, now: f64) -> bool {
        // The slack keeps a host's jitter from costing a whole step.
        let is_due = sent_at.is_none_or(|sent| !(0.0..0.9 * Self::PERIOD).contains(&(now - sent)));
        if is_due {
            *sent_at = Some(now);
        }
        is_due
    }

    /// Where the robot that sent this is.
    pub fn position(&self) -> Option<Vec2> {
        self.information.iter().find_map(|information| match *information {
            Information::Position { robot, position } if self.sender == Sender::Robot(robot) => Some(position),
            _ => None,
        })
    }

    /// The task that the robot that sent this works on.
    pub fn own_task(&self) -> Option<&Task> {
        self.tasks.iter().find(|task| task.robot.is_some_and(|robot| self.sender == Sender::Robot(robot)))
    }
}

/// The paper's Information messages. `seen` is the second of the disaster at which someone looked.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Information {
    /// The state of a building.
    Building { area: AreaId, seen: u32, building: Building },
    /// The seconds of work that would open a road; zero if it is open.
    Blockage { road: AreaId, seen: u32, repair_cost: f64 },
    /// Who lies in a building.
    Victim { area: AreaId, seen: u32, victim: Victim },
    /// Where a robot is.
    Position { robot: RobotId, position: Vec2 },
    /// The junctions that a robot has passed lately, in order.
    Transfer { robot: RobotId, areas: Vec<AreaId> },
    /// The FireBrigade, PoliceForce and AmbulanceTeam messages. `water` is in seconds of spraying.
    Team { robot: RobotId, role: Role, area: AreaId, water: f64 },
}

/// Tells tasks apart. A robot does a task of one id once, so a second attempt takes a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskId {
    /// The name of the centre or robot that made the task.
    pub issuer: Arc<str>,
    /// The issuer's number for it.
    pub number: u64,
}

/// The paper's Task messages, and the everyday ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// Which.
    pub id: TaskId,
    /// Who is to do it. With none, it waits; robots share such tasks out if they lose the centre.
    pub robot: Option<RobotId>,
    /// What is to be done.
    pub job: Job,
}

/// Where to work. It never says how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// Go there.
    Go(Goal),
    /// Visit these in order.
    Patrol {
        /// The places.
        places: Vec<Goal>,
        /// How often; zero is until it is cancelled.
        laps: u32,
    },
    /// Cover the floor within this polygon, or within the rectangle that has these two corners.
    Search(Vec<Vec2>),
    /// Open the shortest road from the first area to the second.
    ClearRoute(AreaId, AreaId),
    /// Look at these areas, and bring whoever lies there to the refuge.
    RescueArea(Vec<AreaId>),
    /// Look at these areas, and put out what burns there.
    ExtinguishArea(Vec<AreaId>),
    /// A message that is no job, and why. The robot answers with an exception.
    Garbled(String),
}

impl Job {
    /// The most places or areas in a job.
    pub const MAX_PLACES: usize = 1000;
    /// The longest side of an area to search, m.
    pub const MAX_SEARCH_SIDE: f64 = 200.0;

    /// Why no robot could make sense of it, if none could.
    pub fn check(&self) -> Result<(), String> {
        let is_place = |point: &Vec2| point.abs().cmple(Vec2::splat(1e5)).all();
        let is_goal = |goal: &Goal| is_place(&goal.position) && goal.yaw.is_none_or(f64::is_finite);
        let (count, least, is_sound) = match self {
            Self::Go(goal) => (1, 1, is_goal(goal)),
            Self::Patrol { places, .. } => (places.len(), 2, places.iter().all(is_goal)),
            Self::Search(outline) => (outline.len(), 2, outline.iter().all(is_place)),
            Self::ClearRoute(..) => return Ok(()),
            Self::Garbled(cause) => return Err(cause.clone()),
            Self::RescueArea(areas) | Self::ExtinguishArea(areas) => (areas.len(), 1, true),
        };
        if !(least..=Self::MAX_PLACES).contains(&count) {
            Err(format!("this kind of task takes {least} to {} places, not {count}", Self::MAX_PLACES))
        } else if !is_sound {
            Err("each coordinate must be a number from -100000 to 100000".into())
        } else if let Self::Search(outline) = self
            && Bounds::of(outline.iter().copied()).is_some_and(|area| area.size().max_element() > Self::MAX_SEARCH_SIDE)
        {
            Err(format!("an area to search may be {} m across at most", Self::MAX_SEARCH_SIDE))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Go(goal) => write!(formatter, "go to {}", Place(goal.position)),
            Self::Patrol { places, laps: 0 } => write!(formatter, "patrol {} places until cancelled", places.len()),
            Self::Patrol { places, laps } => write!(formatter, "patrol {} places, laps: {laps}", places.len()),
            Self::Search(outline) => match Bounds::of(outline.iter().copied()) {
                Some(area) => write!(formatter, "search from {} to {}", Place(area.min), Place(area.max)),
                None => write!(formatter, "search nothing"),
            },
            Self::ClearRoute(from, to) => write!(formatter, "clear the route from area {from} to area {to}"),
            Self::RescueArea(areas) => write!(formatter, "rescue in areas {areas:?}"),
            Self::ExtinguishArea(areas) => write!(formatter, "extinguish in areas {areas:?}"),
            Self::Garbled(cause) => write!(formatter, "{cause}"),
        }
    }
}

/// The paper's Report messages.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Which task.
    pub task: TaskId,
    /// Done, or an Exception with its reason.
    pub outcome: Result<(), String>,
}
