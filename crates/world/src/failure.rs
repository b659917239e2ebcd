use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Vec2;

/// Why a goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    /// The robot is not on the map.
    StartOutsideMap,
    /// The robot is in a wall, by the map.
    StartBlocked,
    /// The goal is not on the map.
    GoalOutsideMap,
    /// The robot does not fit at the goal.
    GoalBlocked,
    /// Walls part the goal from the robot.
    NoRoute,
    /// The widest way to the goal is too narrow, at this place and of this width.
    TooNarrow(Vec2, f64),
    /// A robot with a footprint is slim enough for the way, but cannot make the turns, near this place.
    NoRoomToTurn(Vec2),
    /// Something has stood in the only way, or on the goal, for too long, at this place.
    Obstructed(Vec2),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::StartOutsideMap => write!(formatter, "start outside the map"),
            Self::StartBlocked => write!(formatter, "start blocked: by the map, the robot is in a wall"),
            Self::GoalOutsideMap => write!(formatter, "goal outside the map"),
            Self::GoalBlocked => write!(formatter, "goal blocked: the robot does not fit there"),
            Self::NoRoute => write!(formatter, "no route: walls close off the goal"),
            Self::TooNarrow(place, width) => write!(formatter, "no route: the gap at {} is {width:.2} m", Place(place)),
            Self::NoRoomToTurn(place) => {
                write!(formatter, "no route: too little room to turn near {}, and robots do not reverse", Place(place))
            }
            Self::Obstructed(place) => write!(formatter, "no route: the way stays blocked at {}", Place(place)),
        }
    }
}

impl std::error::Error for Failure {}

/// Shows a point to the decimetre, for people to read.
pub struct Place(pub Vec2);

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0.0 into 0.0.
        let rounded = (self.0 * 10.0).round() / 10.0 + 0.0;
        write!(formatter, "({:.1}, {:.1})", rounded.x, rounded.y)
    }
}
