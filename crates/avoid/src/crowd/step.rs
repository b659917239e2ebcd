//! Choosing the velocities of a run of groups.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::CrowdSettings;
use super::group::{Group, LANES, Row, Rows};
use super::polygons::Polygons;
use super::search::Search;
use super::tree::Tree;
use crate::lanes::{Real, Vector};
use crate::orca::Reciprocal;
use crate::program::{self, NO_CONSTRAINT};
use crate::walls::{Mover, Walls};

/// The squared reach of a search, over what the last step needed. Too little costs a second search.
const REACH_MARGIN: f32 = 1.15;

/// A direction for each lane, so that coincident agents part.
static PARTING: LazyLock<Rows> = LazyLock::new(|| {
    let angles: [f32; LANES] = std::array::from_fn(|lane| (7 * lane) as f32 * TAU / LANES as f32);
    Rows { x: Row(angles.map(f32::cos)), y: Row(angles.map(f32::sin)) }
});

/// What every group reads during a step.
pub struct Scene<'a> {
    pub settings: &'a CrowdSettings,
    pub range_squared: f32,
    pub groups: &'a [Group],
    pub count: usize,
    pub tree: &'a Tree,
    pub polygons: &'a Polygons,
}

/// What one group writes during a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice {
    pub velocity: Rows,
    /// The squared distance within which all had their neighbours.
    pub reach_squared: f32,
    pub candidates: usize,
}

/// Fills `choices` for the groups from `first` on.
#[inline(always)]
pub fn choose<S: Simd>(simd: S, scene: &Scene, first: usize, choices: &mut [Choice], search: &mut Search) {
    let settings = scene.settings;
    let half = f32x16::splat(simd, 0.5);
    let (mut walls, mut queue) = (Walls::new(), Vec::new());
    let (mut planes, mut scratch) = (Vec::with_capacity(settings.max_neighbours), Vec::new());
    let (per_horizon, per_period) = (half.constant(settings.horizon.recip()), half.constant(settings.period.recip()));
    let parting = PARTING.load(simd);

    for (index, choice) in (first..).zip(choices) {
        let (group, extent) = (&scene.groups[index], scene.tree.leaf(index));
        let (position, velocity) = (group.position.load(simd), group.velocity.load(simd));
        let (radius, max_speed) = (group.radius.load(simd), group.max_speed.load(simd));

        planes.clear();
        let mover = Mover { velocity, radius, horizon: half.constant(settings.wall_horizon), max_speed };
        scene.polygons.gather(position, &extent, &mover, &mut queue, &mut walls);
        walls.drain_into(&mover, &mut planes);
        let hard = planes.len();

        choice.reach_squared = search.run(simd, scene, index, &extent, choice.reach_squared * REACH_MARGIN);
        choice.candidates = search.candidates();
        let orca = Reciprocal { velocity, per_horizon, per_period, parting };
        while let Some(other) = search.neighbour(simd, planes.len() - hard, scene.range_squared) {
            let centre = other.position - position;
            let mut plane = orca.plane(centre, other.velocity, radius + other.radius, half);
            let heeded = other.exists & centre.dot(centre).simd_lt(scene.range_squared);
            plane.offset = heeded.select(plane.offset, half.constant(NO_CONSTRAINT));
            planes.push(plane);
        }
        choice.velocity =
            Rows::from_wide(program::solve(&planes, hard, max_speed, group.wish.load(simd), &mut scratch));
    }
}
