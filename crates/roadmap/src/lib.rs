//! A probabilistic roadmap (Kavraki et al. 1996) for a disc on a [`Floor`]: built once, queried many times.
//!
//! Samples are stratified, so the graph is evenly dense and traffic can use it to step aside. Near walls they are
//! drawn onto the medial axis (Wilmarth et al. 1999), which finds doors. Edges are checked exactly.
//!
//! That graph is built when it is first used. [`Roadmap::route`] seldom needs it: it first searches a triangulation of
//! the walls, which is far smaller. A body that is no disc has a [`PoseRoadmap`].
//!
//! ```
//! # use std::sync::Arc;
//! # use swarm_roadmap::Roadmap;
//! # use swarm_world::{Bounds, Floor, Vec2};
//! let post = [(-0.2, -0.2), (0.2, -0.2), (0.0, 0.2)].map(Vec2::from).to_vec();
//! let floor = Arc::new(Floor::new(None, vec![post]));
//! let roadmap = Roadmap::build(floor, 0.15, Bounds::around(Vec2::ZERO, 3.0), 1);
//! let route = roadmap.route(Vec2::new(-2.0, 0.0), Vec2::new(2.0, 0.0))?;
//! assert!(route.len() > 2);
//! # Ok::<(), swarm_world::Failure>(())
//! ```

mod bottleneck;
mod corridors;
mod graph;
mod landmarks;
mod medial_axis;
mod poses;
mod queue;
mod roadmaps;
mod route;
mod sampling;

use std::sync::{Arc, OnceLock};

use swarm_world::{Bounds, Floor, Segment, Vec2};

use corridors::Corridors;
use graph::Graph;
pub use medial_axis::settle;
pub use poses::{Arrival, Leg, LocalPlanner, Motion, PoseRoadmap, Station};
pub use queue::Queue;
pub use roadmaps::{Roadmaps, corners, route_radius};
pub use route::path_length;

/// An index into [`Roadmap::vertices`].
pub type VertexId = u32;

/// A place where the disc fits.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// Where.
    pub position: Vec2,
    /// The distance to the nearest wall, up to [`Roadmap::roomy`].
    pub clearance: f64,
}

/// A straight move that touches no wall.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// Where it leads.
    pub to: VertexId,
    /// Its length, and more if it runs close to a wall.
    pub cost: f32,
}

/// A graph of the moves that a disc can make.
#[derive(Debug)]
pub struct Roadmap {
    floor: Arc<Floor>,
    area: Bounds,
    scale: Scale,
    seed: u64,
    corridors: Option<Corridors>,
    graph: OnceLock<Graph>,
}

/// The lengths that follow from a disc's size.
#[derive(Clone, Copy, Debug)]
struct Scale {
    radius: f64,
    /// The clearance that routes keep where they can.
    comfortable: f64,
    spacing: f64,
    longest_edge: f64,
    roomy: f64,
}

impl Scale {
    const MOST_SAMPLES: f64 = 1_500_000.0;

    fn new(radius: f64, area: Bounds) -> Self {
        let spacing = (1.3 * radius).max(0.15).max((area.size().element_product() / Self::MOST_SAMPLES).sqrt());
        let comfortable = radius + (0.4 * radius).max(0.06);
        let longest_edge = 1.8 * spacing;
        Self { radius, comfortable, spacing, longest_edge, roomy: (3.0 * radius).max(comfortable + longest_edge / 2.0) }
    }
}

impl Roadmap {
    /// A roadmap of `area` of `floor` for a disc of `radius`. One seed always gives one roadmap.
    pub fn build(floor: Arc<Floor>, radius: f64, area: Bounds, seed: u64) -> Self {
        let scale = Scale::new(radius, area);
        Self { corridors: Corridors::new(&floor, area, scale), floor, area, scale, seed, graph: OnceLock::new() }
    }

    /// The area that a roadmap of `floor` should cover: its map, or else its walls and `places` with room around.
    pub fn area_for(floor: &Floor, places: impl IntoIterator<Item = Vec2>) -> Bounds {
        let around = || floor.wall_bounds().into_iter().chain(Bounds::of(places)).reduce(Bounds::union);
        match floor.grid() {
            Some(grid) => floor.wall_bounds().unwrap_or(grid.bounds()),
            None => around().unwrap_or(Bounds::around(Vec2::ZERO, 0.0)).grown(3.0),
        }
    }

    /// The disc's radius.
    pub fn radius(&self) -> f64 {
        self.scale.radius
    }

    /// The area that was sampled.
    pub fn area(&self) -> Bounds {
        self.area
    }

    /// No edge is longer than this.
    pub fn longest_edge(&self) -> f64 {
        self.scale.longest_edge
    }

    /// A clearance at which another such disc can get past.
    pub fn roomy(&self) -> f64 {
        self.scale.roomy
    }

    /// Every vertex.
    pub fn vertices(&self) -> &[Vertex] {
        &self.graph().vertices
    }

    /// The edges that leave a vertex. Each has a twin that comes back.
    #[inline]
    pub fn edges(&self, from: VertexId) -> &[Edge] {
        self.graph().edges(from)
    }

    /// Where a vertex is.
    #[inline]
    pub fn position(&self, vertex: VertexId) -> Vec2 {
        self.graph().vertices[vertex as usize].position
    }

    /// Every edge, once, for drawing.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        (0..self.graph().vertices.len() as VertexId).flat_map(move |from| {
            let onward = self.edges(from).iter().filter(move |edge| edge.to > from);
            onward.map(move |edge| Segment::new(self.position(from), self.position(edge.to)))
        })
    }

    /// A lower bound on the cost between two vertices; infinite if nothing joins them.
    #[inline]
    pub fn estimate(&self, from: VertexId, to: VertexId) -> f64 {
        self.graph().landmarks.lower_bound(from, to).max(self.position(from).distance(self.position(to)))
    }

    /// The moves between `point` and the vertices around it, nearest first.
    ///
    /// From a point that is too near a wall, they are the moves that come no nearer.
    pub fn links(&self, point: Vec2) -> Vec<Edge> {
        let here = Vertex { position: point, clearance: self.floor.clearance(point, self.scale.roomy) };
        let radius = self.scale.radius.min(here.clearance - 1e-6);
        let within = |reach: f64| -> Vec<Edge> {
            (self.graph().index.near(Bounds::around(point, reach)))
                .map(|&(position, to)| (Segment::new(point, position), to))
                .filter(|&(link, to)| {
                    radius > 0.0
                        && link.length() <= reach
                        && graph::keeps_clear(&self.floor, &here, &self.vertices()[to as usize], radius)
                })
                .map(|(link, to)| Edge { to, cost: link.length() as f32 })
                .collect()
        };
        let reaches = [1.3, 4.0].into_iter().map(|edges| edges * self.scale.longest_edge);
        let mut links = reaches.map(within).find(|links| !links.is_empty()).unwrap_or_default();
        links.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        links
    }

    /// The nearest vertex of [`Roadmap::links`].
    pub fn nearest(&self, point: Vec2) -> Option<VertexId> {
        self.links(point).first().map(|link| link.to)
    }

    /// Whether `shortcut` may replace a stretch of route whose vertices have at least `clearance`.
    pub fn allows_shortcut(&self, shortcut: Segment, clearance: f64) -> bool {
        let Scale { radius, comfortable, .. } = self.scale;
        self.floor.is_passable(shortcut, radius + 0.75 * (clearance.min(comfortable) - radius).max(0.0))
    }

    #[inline]
    fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(&self.floor, self.area, self.scale, self.seed))
    }
}
