use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use swarm_roadmap::Roadmap;
use swarm_world::{Floor, Grid, Segment, Vec2};

use crate::Points;

/// A larger roadmap shows every second edge, or every third, and so on.
const MOST_EDGES: usize = 150_000;

/// The parts of a picture that never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenery {
    /// With a map, the borders of its free cells, to be filled by the even-odd rule; all else is blocked.
    pub free: Option<Vec<Points>>,
    /// Solid polygons.
    pub obstacles: Vec<Points>,
    /// Solid polygons that are not on the map.
    pub unmapped: Vec<Points>,
    /// Where each edge of the roadmap starts, and where it ends.
    pub roadmap: [Points; 2],
}

impl Scenery {
    /// The picture of a floor.
    pub fn new(floor: &Floor, unmapped: &[Vec<Vec2>], roadmap: Option<&Roadmap>) -> Self {
        let polygons = |polygons: &[Vec<Vec2>]| polygons.iter().map(|corners| Points::new(corners)).collect();
        let edges = || roadmap.into_iter().flat_map(Roadmap::segments);
        let shown = edges().step_by(edges().count().div_ceil(MOST_EDGES).max(1));
        let (starts, ends): (Vec<_>, Vec<_>) = shown.map(|edge| (edge.from, edge.to)).unzip();
        Self {
            free: floor.grid().map(|grid| polygons(&borders(grid))),
            obstacles: polygons(floor.polygons()),
            unmapped: polygons(unmapped),
            roadmap: [Points::new(&starts), Points::new(&ends)],
        }
    }
}

/// Joins a grid's walls, end to start, into closed loops.
fn borders(grid: &Grid) -> Vec<Vec<Vec2>> {
    let key = |point: Vec2| point.to_array().map(f64::to_bits);
    let mut onward = BTreeMap::<_, Vec<Vec2>>::new();
    let walls = grid.outline();
    for Segment { from, to } in &walls {
        onward.entry(key(*from)).or_default().push(*to);
    }
    let mut follow = |mut corner: Vec2| {
        let next = || {
            corner = onward.get_mut(&key(corner))?.pop()?;
            Some(corner)
        };
        std::iter::from_fn(next).collect::<Vec<_>>()
    };
    walls.iter().map(|wall| follow(wall.from)).filter(|corners| !corners.is_empty()).collect()
}
