//! A crowd's fixed obstacles.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use swarm_world::Vec2;

use super::CrowdError;
use super::input::check_vector;
use super::tree::{self, Extent, Placed, Tree};
use crate::lanes::{Vector, Wide};
use crate::walls::{Mover, Wall, Walls};

/// The polygons' edges, each with the free side on its left.
#[derive(Clone, Debug, Default)]
pub struct Polygons {
    edges: Vec<Wall<[f32; 2]>>,
    tree: Tree,
    indexed: usize,
}

impl Polygons {
    pub fn add(&mut self, corners: &[Vec2]) -> Result<(), CrowdError> {
        corners.iter().try_for_each(|corner| check_vector("a coordinate of a corner", *corner))?;
        let mut ring: Vec<Vec2> = corners.iter().map(|corner| corner.as_vec2().as_dvec2()).collect();
        ring.dedup();
        if ring.first() == ring.last() {
            ring.pop();
        }
        if ring.len() < 2 {
            return Err(CrowdError::TooFewCorners);
        }
        if ring.windows(2).map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0])).sum::<f64>() > 0.0 {
            ring.reverse();
        }

        let narrow = |vector: Vec2| vector.as_vec2().to_array();
        // A join that doubles back, as at the ends of a thin wall, bounds nothing.
        let join = |next: Vec2, corner: Vec2, other: Vec2| {
            narrow(if next == other { Vec2::ZERO } else { (next - corner).normalize() })
        };
        self.edges.extend((0..ring.len()).map(|index| {
            let [before, from, to, after] = [0, 1, 2, 3].map(|step| ring[(index + step) % ring.len()]);
            let joins = [join(before, from, to), join(after, to, from)];
            Wall { from: narrow(from), to: narrow(to), along: narrow((to - from).normalize()), joins }
        }));
        Ok(())
    }

    /// Brings the tree up to date with the polygons that were added.
    #[inline(always)]
    pub fn index<S: Simd>(&mut self, simd: S) {
        if self.indexed != self.edges.len() {
            self.plant_tree();
            self.tree.refit(simd);
        }
    }

    /// Gives `walls` the edges that agents at `position`, all within `extent`, face and could reach.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        position: Wide<S>,
        extent: &Extent,
        us: &Mover<Wide<S>>,
        queue: &mut Vec<u32>,
        walls: &mut Walls<Wide<S>>,
    ) {
        if self.edges.is_empty() {
            return;
        }
        let (simd, reach) = (position.x.simd, us.max_speed.mul_add(us.horizon, us.radius).reduce_max());
        for &index in self.tree.near(simd, extent, reach * reach, queue) {
            let edge = &self.edges[index as usize];
            let wall = Wall {
                from: splat(simd, edge.from) - position,
                to: splat(simd, edge.to) - position,
                along: splat(simd, edge.along),
                joins: [splat(simd, edge.joins[0]), splat(simd, edge.joins[1])],
            };
            walls.add(us, wall, wall.from.cross(wall.along).simd_gt(0.0));
        }
    }

    fn plant_tree(&mut self) {
        let mut starts: Vec<_> =
            self.edges.iter().zip(0..).map(|(edge, index)| Placed { point: edge.from, index }).collect();
        tree::order(&mut starts, None);
        self.edges = starts.iter().map(|start| self.edges[start.index as usize]).collect();
        self.tree = Tree::new(self.edges.len());
        for (leaf, Wall { from, to, .. }) in self.edges.iter().enumerate() {
            let (min, max) = ([0, 1].map(|axis| from[axis].min(to[axis])), [0, 1].map(|axis| from[axis].max(to[axis])));
            self.tree.set(leaf, Extent { min, max });
        }
        self.indexed = self.edges.len();
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y]: [f32; 2]) -> Wide<S> {
    Wide::of(f32x16::splat(simd, x), f32x16::splat(simd, y))
}
