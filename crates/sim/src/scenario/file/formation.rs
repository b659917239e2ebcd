//! The `formations` key: many robots in one line.

use std::f64::consts::TAU;

use serde::Deserialize;
use swarm_world::Vec2;
use swarm_world::yaml::{Positive, Real};

use super::{MAX_ROBOTS, RobotEntry};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum FormationEntry {
    /// Evenly around the origin, each bound for the opposite point.
    Circle { count: u16, radius: Positive },
    /// A grid that moves its centre from `start` to `goal`.
    Block { rows: u16, columns: u16, spacing: Positive, start: [Real; 2], goal: [Real; 2] },
}

impl FormationEntry {
    /// Its robots, which face their goals and are named from `r{earlier}` on.
    pub fn robots(self, earlier: usize) -> Result<Vec<RobotEntry>, String> {
        let count = match self {
            Self::Circle { count, .. } => usize::from(count),
            Self::Block { rows, columns, .. } => usize::from(rows) * usize::from(columns),
        };
        if count == 0 || earlier + count > MAX_ROBOTS {
            return Err(format!("this formation has {count} robots, but a scenario must have 1 to {MAX_ROBOTS}"));
        }
        let trip = |index: usize| match self {
            Self::Circle { radius, .. } => {
                let start = Vec2::from_angle(TAU * index as f64 / count as f64) * radius.0;
                (start, -start)
            }
            Self::Block { rows, columns, spacing, start, goal } => {
                let place = Vec2::new((index % usize::from(columns)) as f64, (index / usize::from(columns)) as f64);
                let offset = (place - (Vec2::new(columns.into(), rows.into()) - 1.0) / 2.0) * spacing.0;
                [start, goal].map(|[x, y]| Vec2::new(x.0, y.0) + offset).into()
            }
        };
        let robot = |index: usize| {
            let (start, goal): (Vec2, Vec2) = trip(index);
            if start.abs().max(goal.abs()).max_element() > 1e5 {
                return Err("this formation reaches over 100000 m from the origin".to_owned());
            }
            Ok(RobotEntry {
                name: format!("r{}", earlier + index),
                start: [start.x, start.y, (goal - start).to_angle()].map(Real).into(),
                goal: Some(goal.to_array().map(Real).into()),
                ..RobotEntry::default()
            })
        };
        (0..count).map(robot).collect()
    }
}
