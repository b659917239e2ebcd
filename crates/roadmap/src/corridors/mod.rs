//! Routes for one disc alone, through a constrained Delaunay triangulation of the walls (Kallmann 2005).
//!
//! The triangles are the coarsest roadmap that a floor has, so they are quick to build and to search. They prove
//! nothing: each route is checked against the walls, and where there is none the dense graph has the last word.

mod channel;
mod funnel;
mod taut;

use spade::handles::{DirectedEdgeHandle, VertexHandle};
use spade::{CdtEdge, ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};
use swarm_world::{Bounds, Floor, Vec2};

use crate::Scale;

/// A gap must leave this much on each side of the disc, m. Tighter ones are for the dense graph to judge.
const LEAST_SLACK: f64 = 0.005;
/// A map with more walls than this is so ragged that its triangles are no fewer than its samples.
const MOST_WALLS: usize = 200_000;

/// A wall's end, which routes bend around.
#[derive(Clone, Copy, Debug)]
struct Post {
    position: Vec2,
    /// How far routes keep from it: a comfortable distance, or half of the gap that it bounds.
    berth: f64,
}

type Side<'a> = DirectedEdgeHandle<'a, Post, (), CdtEdge<()>, ()>;

#[derive(Debug)]
pub(crate) struct Corridors {
    triangles: ConstrainedDelaunayTriangulation<Post>,
    radius: f64,
    narrowest: f64,
}

impl Corridors {
    /// `None` where walls cross each other, or are too many.
    pub fn new(floor: &Floor, area: Bounds, scale: Scale) -> Option<Self> {
        if floor.outline().len() > MOST_WALLS {
            return None;
        }
        let walls = floor.outline().iter().filter(|wall| wall.from != wall.to);
        let mut ends: Vec<Vec2> = walls.flat_map(|wall| [wall.from, wall.to]).collect();
        let walls = (0..ends.len() / 2).map(|wall| [2 * wall, 2 * wall + 1]).collect();
        if floor.grid().is_none() {
            ends.extend(area.corners());
        }
        let posts = ends.into_iter().map(|position| Post { position, berth: 0.0 }).collect();
        let mut crossed = false;
        let mut triangles =
            ConstrainedDelaunayTriangulation::try_bulk_load_cdt(posts, walls, |_| crossed = true).ok()?;

        let narrowest = 2.0 * (scale.radius + LEAST_SLACK);
        for post in triangles.fixed_vertices() {
            let gap = gap_beside(floor, triangles.vertex(post), narrowest, 2.0 * scale.comfortable);
            triangles.vertex_data_mut(post).berth = gap / 2.0;
        }
        (!crossed).then_some(Self { triangles, radius: scale.radius, narrowest })
    }

    /// The corners of a route between two places where the disc fits.
    pub fn route(&self, floor: &Floor, start: Vec2, goal: Vec2) -> Option<Vec<Vec2>> {
        let gates = self.channel(start, goal)?;
        taut::route(floor, self.radius, start, &gates, goal)
    }
}

impl HasPosition for Post {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        point(self.position)
    }
}

/// spade refuses coordinates that are tiny but not zero.
fn point(position: Vec2) -> Point2<f64> {
    spade::mitigate_underflow(Point2::new(position.x, position.y))
}

/// The least gap from `least` to `most` between `post` and a wall that it points at.
fn gap_beside(floor: &Floor, post: VertexHandle<Post, (), CdtEdge<()>>, least: f64, most: f64) -> f64 {
    let centre = post.data().position;
    let walls =
        || post.out_edges().filter(|side| side.is_constraint_edge()).map(|side| side.to().data().position - centre);
    let mut gap = most;
    floor.walls_near(Bounds::around(centre, most)).for_each(|wall| {
        let across = wall.nearest(centre) - centre;
        if (least * least..gap * gap).contains(&across.length_squared())
            && walls().all(|along| along.dot(across) < 1e-9)
        {
            gap = across.length();
        }
    });
    gap
}
