//! The `formations` key: many robots in one line.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use swarm_world::yaml::{Positive, Real};
use swarm_world::{Floor, Goal, Vec2};

use super::{MAX_ROBOTS, Place, RobotEntry};
use crate::scenario::queries;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum FormationEntry {
    /// Evenly around the origin, each bound for the opposite point.
    Circle { count: u16, radius: Positive },
    /// A grid that moves its centre from `start` to `goal`.
    Block { rows: u16, columns: u16, spacing: Positive, start: [Real; 2], goal: [Real; 2] },
    /// The first queries of a MovingAI `.scen` file that share no start and no goal.
    Queries { file: PathBuf, count: u16 },
}

impl FormationEntry {
    /// Its robots, which face their goals and are named from `r{earlier}` on. `path` is the scenario's.
    pub fn robots(self, earlier: usize, floor: &Floor, path: &Path) -> Result<Vec<RobotEntry>, String> {
        let count = match self {
            Self::Circle { count, .. } | Self::Queries { count, .. } => usize::from(count),
            Self::Block { rows, columns, .. } => usize::from(rows) * usize::from(columns),
        };
        if count == 0 || earlier + count > MAX_ROBOTS {
            return Err(format!("this formation has {count} robots, but a scenario must have 1 to {MAX_ROBOTS}"));
        }
        let trips: Vec<[Vec2; 2]> = match self {
            Self::Circle { radius, .. } => {
                let starts = (0..count).map(|index| Vec2::from_angle(TAU * index as f64 / count as f64) * radius.0);
                starts.map(|start| [start, -start]).collect()
            }
            Self::Block { rows, columns, spacing, start, goal } => {
                let places =
                    (0..rows).flat_map(|row| (0..columns).map(move |column| Vec2::new(column.into(), row.into())));
                let offsets =
                    places.map(|place| (place - (Vec2::new(columns.into(), rows.into()) - 1.0) / 2.0) * spacing.0);
                offsets.map(|offset| [start, goal].map(|[x, y]| Vec2::new(x.0, y.0) + offset)).collect()
            }
            Self::Queries { file, .. } => {
                let grid = floor.grid().ok_or("`queries` need a `map`")?;
                queries::trips(&path.with_file_name("").join(file), grid, count).map_err(|error| error.to_string())?
            }
        };
        if trips.as_flattened().iter().any(|place| place.abs().max_element() > 1e5) {
            return Err("this formation reaches over 100000 m from the origin".into());
        }
        let robot = |([start, goal], number): ([Vec2; 2], usize)| RobotEntry {
            goal: Some(Place(Goal { position: goal, yaw: None })),
            ..RobotEntry::idle(
                format!("r{number}"),
                Place(Goal { position: start, yaw: Some((goal - start).to_angle()) }),
            )
        };
        Ok(trips.into_iter().zip(earlier..).map(robot).collect())
    }
}
