use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Vec2;

/// Why a goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    /// The robot is not on the map.
    #[error("start outside the map")]
    StartOutsideMap,
    /// The robot is in a wall, by the map.
    #[error("start blocked: by the map, the robot is in a wall")]
    StartBlocked,
    /// The goal is not on the map.
    #[error("goal outside the map")]
    GoalOutsideMap,
    /// The robot does not fit at the goal.
    #[error("goal blocked: the robot does not fit there")]
    GoalBlocked,
    /// Walls part the goal from the robot.
    #[error("no route: walls close off the goal")]
    NoRoute,
    /// The widest way to the goal is too narrow, at this place and of this width.
    #[error("no route: the gap at {} is {:.2} m", Place(*.0), .1)]
    TooNarrow(Vec2, f64),
    /// A robot with a footprint is slim enough for the way, but cannot make the turns, near this place.
    #[error("no route: too little room to turn near {}, and robots do not reverse", Place(*.0))]
    NoRoomToTurn(Vec2),
    /// Something has stood in the only way, or on the goal, for too long, at this place.
    #[error("no route: the way stays blocked at {}", Place(*.0))]
    Obstructed(Vec2),
}

/// Shows a point to the decimetre, for people to read.
pub struct Place(pub Vec2);

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0.0 into 0.0.
        let rounded = (self.0 * 10.0).round() / 10.0 + 0.0;
        write!(formatter, "({:.1}, {:.1})", rounded.x, rounded.y)
    }
}
