use serde::{Deserialize, Serialize};
use swarm_world::{Failure, Place, Vec2};

use crate::{RobotId, Roster};

/// What a robot is doing, and why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Status {
    /// It has no goal.
    #[default]
    Idle,
    /// It is on its way.
    Driving,
    /// It stands at its last goal.
    Arrived,
    /// It is moving out of another robot's way.
    MakingWay,
    /// It has no word from a planner, or no route yet.
    AwaitingPlanner,
    /// The planner grants nothing until it has heard this robot, or an operator retires it.
    AwaitingRollCall(RobotId),
    /// It waits for its turn after this robot, at this place.
    AwaitingTurn(RobotId, Vec2),
    /// The planner has found no way past the other robots so far, and keeps trying.
    HemmedIn,
    /// This robot stands on its goal, or will.
    GoalTaken(RobotId),
    /// This robot is in the only way, and is silent or cannot move.
    BlockedByRobot(RobotId),
    /// Something that is not on the map is in the way, at this place.
    BlockedByObstacle(Vec2),
    /// Its wheels do not follow its commands.
    Stalled,
    /// It has no fresh scan, or a scan with no valid reading.
    Blind,
    /// It has no fresh pose or odometry, or a pose that it cannot trust.
    Lost,
    /// It follows velocity commands instead of a route.
    Piloted,
    /// An operator has stopped the fleet.
    Stopped,
    /// It has given up its goal.
    Failed(Failure),
}

impl Status {
    /// The other robot that this status names.
    pub fn other_robot(&self) -> Option<RobotId> {
        match *self {
            Self::AwaitingRollCall(robot)
            | Self::AwaitingTurn(robot, _)
            | Self::GoalTaken(robot)
            | Self::BlockedByRobot(robot) => Some(robot),
            _ => None,
        }
    }

    /// Whether the robot cannot follow a route, whatever the planner says.
    pub fn ignores_routes(&self) -> bool {
        matches!(self, Self::Stalled | Self::Blind | Self::Lost | Self::Piloted | Self::Stopped)
    }

    /// The status in words, such as "waits for r5 at (0.0, 1.2)".
    pub fn describe(&self, roster: &Roster) -> String {
        let other = self.other_robot().and_then(|robot| roster.get(robot)).map_or("a robot", |member| &member.name);
        match *self {
            Self::Idle => "idle".into(),
            Self::Driving => "drives".into(),
            Self::Arrived => "arrived".into(),
            Self::MakingWay => "makes way".into(),
            Self::AwaitingPlanner => "waits for the planner".into(),
            Self::AwaitingRollCall(_) => {
                format!("waits until {other} is heard: start it, or run `swarm retire {other}` if it is off the floor")
            }
            Self::AwaitingTurn(_, place) => format!("waits for {other} at {}", Place(place)),
            Self::HemmedIn => "hemmed in: no way past the other robots has been found yet".into(),
            Self::GoalTaken(_) => format!("waits beside its goal, which {other} has taken"),
            Self::BlockedByRobot(_) => format!("waits for {other}, which blocks the only way and cannot move"),
            Self::BlockedByObstacle(place) => format!("blocked by something unmapped at {}", Place(place)),
            Self::Stalled => "stalled: the wheels do not follow the commands".into(),
            Self::Blind => "blind: no fresh scan with a valid reading".into(),
            Self::Lost => "lost: no fresh pose that it can trust".into(),
            Self::Piloted => "follows velocity commands".into(),
            Self::Stopped => "stopped by an operator, or cut off from the station".into(),
            Self::Failed(failure) => failure.to_string(),
        }
    }
}
