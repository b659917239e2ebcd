//! A probabilistic roadmap over position and heading, for a differential-drive body of any shape.

mod cost;
mod legs;
mod local;
mod places;
mod route;
mod sketch;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use swarm_world::{Bounds, Buckets, Floor, Footprint, Pose, Segment, Vec2};

pub use self::legs::{Arrival, Leg, Station};
use self::local::Headings;
pub use self::local::{LocalPlanner, Motion};
use crate::{Edge, Roadmap, Vertex, VertexId};

/// The most ranges of headings that are kept for one place.
const RANGES: u32 = 4;
/// Edges lead to every place within this many spacings, and where turning is cramped, to a few much farther.
const NEAR: f64 = 1.8;
const FAR: f64 = 4.0;
/// Those are the nearest in each of this many directions.
const DIRECTIONS: usize = 16;
/// A body that gets to this many vertices is in no trap, even if it can turn round at none.
const TRAP_SIZE: usize = 2_000;

/// The moves that a body can make by turning on the spot and driving straight ahead. It never reverses.
///
/// A vertex is a place with a range of headings through which the body can turn there, and an edge is a drive whose
/// heading is in the ranges at both ends. Places are random, and lie thicker along walls and in line with doors. Each
/// vertex and edge is checked by the [`LocalPlanner`] when a search first comes to it (Bohlin and Kavraki 2000).
///
/// ```
/// # use std::sync::Arc;
/// # use swarm_roadmap::PoseRoadmap;
/// # use swarm_world::{Bounds, Floor, Footprint, Goal, Pose, Vec2};
/// let rectangle = |x: f64, low, high| [(-x, low), (x, low), (x, high), (-x, high)].map(Vec2::from).to_vec();
/// let door = Floor::new(None, vec![rectangle(0.05, 0.3, 4.0), rectangle(0.05, -4.0, -0.3)]);
/// let cart = Footprint::new(rectangle(0.45, -0.2, 0.2))?;
/// let mut roadmap = PoseRoadmap::build(Arc::new(door), Arc::new(cart), 0.025, Bounds::around(Vec2::ZERO, 3.0), 1);
/// let route = roadmap.route(Pose::new(-2.0, 1.0, 0.0), Goal::at(2.0, 1.0))?;
/// assert!(route.iter().any(|pose| pose.position.y.abs() < 0.1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PoseRoadmap {
    /// For the largest disc inside the body: where that cannot go, neither can the body. It guides searches.
    core: Arc<Roadmap>,
    footprint: Arc<Footprint>,
    margin: f64,
    spacing: f64,
    /// Drawn when first needed.
    drawn: OnceLock<Drawn>,
}

#[derive(Clone, Debug)]
struct Drawn {
    places: Vec<Place>,
    index: Buckets<(Vec2, u32)>,
}

#[derive(Clone, Debug)]
struct Place {
    /// With a heading that is likely to fit.
    pose: Pose,
    survey: OnceLock<Survey>,
    /// The nearest vertex of the core's roadmap.
    beacon: OnceLock<Option<VertexId>>,
}

#[derive(Clone, Debug)]
struct Survey {
    clearance: f64,
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    headings: Headings,
    edges: OnceLock<Vec<Edge>>,
    is_trap: OnceLock<bool>,
}

impl Drawn {
    fn new(mut places: Vec<Place>, more: &[Pose], spacing: f64) -> Self {
        places.extend(more.iter().map(|&pose| Place { pose, survey: OnceLock::new(), beacon: OnceLock::new() }));
        let numbered: Vec<_> = places.iter().map(|place| place.pose.position).zip(0..).collect();
        Self { places, index: Buckets::new(&numbered, spacing, |entry| entry.0) }
    }
}

impl PoseRoadmap {
    const MOST_SAMPLES: f64 = 500_000.0;

    /// A roadmap of `area` of `floor`, on which the body keeps `margin` from walls. One seed always gives one roadmap.
    pub fn build(floor: Arc<Floor>, footprint: Arc<Footprint>, margin: f64, area: Bounds, seed: u64) -> Self {
        let spacing =
            (0.6 * footprint.radius()).max(0.15).max((area.size().element_product() / Self::MOST_SAMPLES).sqrt());
        let core = Arc::new(Roadmap::build(floor, footprint.core().1 + margin, area, seed));
        Self { core, footprint, margin, spacing, drawn: OnceLock::new() }
    }

    /// Its body, floor and margin.
    pub fn local_planner(&self) -> LocalPlanner<'_> {
        LocalPlanner { floor: &self.core.floor, footprint: &self.footprint, margin: self.margin }
    }

    /// The roadmap of the largest disc inside the body, which covers the same area.
    pub fn core(&self) -> &Arc<Roadmap> {
        &self.core
    }

    /// How many places have been drawn.
    pub fn places(&self) -> usize {
        self.drawn.get().map_or(0, |drawn| drawn.places.len())
    }

    /// A clearance at which the body can turn round, and another can get past.
    pub fn roomy(&self) -> f64 {
        self.footprint.radius() + self.margin + cost::sight(&self.local_planner())
    }

    /// No edge is longer than this.
    pub fn longest_edge(&self) -> f64 {
        FAR * self.spacing
    }

    /// Where a vertex is, and how far from walls, up to [`PoseRoadmap::roomy`].
    pub fn vertex(&self, vertex: VertexId) -> Vertex {
        Vertex { position: self.place(vertex).pose.position, clearance: self.survey(vertex / RANGES).clearance }
    }

    /// The drives that leave a vertex.
    pub fn edges(&self, from: VertexId) -> &[Edge] {
        self.node(from).edges.get_or_init(|| self.connect(&self.station(from), 1.0))
    }

    /// The drives from `station` onto the roadmap.
    pub fn entries(&self, station: &Station) -> Vec<Edge> {
        self.connect(station, 2.5)
    }

    /// The vertex of [`PoseRoadmap::core`] that is nearest to one of this roadmap.
    pub fn on_core(&self, vertex: VertexId) -> Option<VertexId> {
        let place = self.place(vertex);
        *place.beacon.get_or_init(|| self.core.nearest(place.pose.position))
    }

    /// About the least cost from a vertex to one of the core's; infinite if nothing joins them.
    #[inline]
    pub fn estimate(&self, from: VertexId, beacon: VertexId) -> f64 {
        self.on_core(from).map_or(f64::INFINITY, |own| self.core.estimate(own, beacon))
    }

    /// Whether a body at a vertex could never get to where it can turn round.
    pub fn is_trap(&self, vertex: VertexId) -> bool {
        let is_trap = self.node(vertex).is_trap.get().copied().unwrap_or_else(|| self.are_traps(vec![vertex]));
        *self.node(vertex).is_trap.get_or_init(|| is_trap)
    }

    fn are_traps(&self, mut frontier: Vec<VertexId>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(vertex) = frontier.pop() {
            let node = self.node(vertex);
            if node.headings == Headings::ALL || node.is_trap.get() == Some(&false) || seen.len() > TRAP_SIZE {
                return false;
            } else if node.is_trap.get().is_none() && seen.insert(vertex) {
                frontier.extend(self.edges(vertex).iter().map(|edge| edge.to));
            }
        }
        seen.into_iter().for_each(|vertex| _ = self.node(vertex).is_trap.set(true));
        true
    }

    /// Adds places before and behind `pose`, for a body that must leave it or come to it straight. A place that the
    /// roadmap already has serves as well.
    pub fn add_in_line(&mut self, pose: Pose) {
        let is_new = |new: &Pose| {
            let mut near = self.drawn().index.near(Bounds::around(new.position, self.spacing / 2.0));
            let is_in_line =
                |offset: Vec2| offset.x.abs() < self.spacing / 2.0 && offset.y.abs() < LocalPlanner::EPSILON;
            self.core.floor.is_free(new.position) && !near.any(|known| is_in_line(new.to_local(known.0)))
        };
        let line: Vec<Pose> = places::in_line(pose, self.spacing, 5).filter(is_new).collect();
        if !line.is_empty() {
            self.add(&line);
        }
    }

    /// Adds places, and forgets the edges that they may change.
    fn add(&mut self, poses: &[Pose]) {
        let changed =
            Bounds::of(poses.iter().map(|pose| pose.position)).map(|bounds| bounds.grown(self.longest_edge()));
        let mut places = self.drawn.take().unwrap_or_else(|| self.draw()).places;
        for place in &mut places {
            for node in place.survey.get_mut().into_iter().flat_map(|survey| &mut survey.nodes) {
                node.is_trap.take();
                if changed.is_some_and(|bounds| bounds.contains(place.pose.position)) {
                    node.edges.take();
                }
            }
        }
        self.drawn = Drawn::new(places, poses, self.spacing).into();
    }

    fn drawn(&self) -> &Drawn {
        self.drawn.get_or_init(|| self.draw())
    }

    fn draw(&self) -> Drawn {
        let samples = places::sample(&self.local_planner(), self.core.area, self.spacing, self.core.seed);
        Drawn::new(Vec::new(), &samples, self.spacing)
    }

    fn place(&self, vertex: VertexId) -> &Place {
        &self.drawn().places[(vertex / RANGES) as usize]
    }

    fn node(&self, vertex: VertexId) -> &Node {
        &self.survey(vertex / RANGES).nodes[(vertex % RANGES) as usize]
    }

    fn survey(&self, place: u32) -> &Survey {
        let Place { pose, survey, .. } = &self.drawn().places[place as usize];
        survey.get_or_init(|| {
            let clearance = self.core.floor.wall_distance(pose.position, self.roomy());
            let mut ranges = match clearance > self.footprint.radius() + self.margin {
                true => vec![Headings::ALL],
                false => self.local_planner().headings_at(pose.position, pose.yaw),
            };
            ranges.sort_by(|a, b| b.half.total_cmp(&a.half));
            let node = |headings| Node { headings, edges: OnceLock::new(), is_trap: OnceLock::new() };
            Survey { clearance, nodes: ranges.into_iter().take(RANGES as usize).map(node).collect() }
        })
    }

    /// The drives from `station`, looking `stretch` times as far as usual.
    fn connect(&self, station: &Station, stretch: f64) -> Vec<Edge> {
        let (here, headings, near) = (station.position, station.headings, stretch * NEAR * self.spacing);
        let reach = if headings == Headings::ALL { near } else { stretch * self.longest_edge() };
        let (axis, cosine) = (Vec2::from_angle(headings.middle), headings.half.cos());
        let mut candidates: Vec<(f64, Vec2, u32)> = (self.drawn().index.near(Bounds::around(here, reach)))
            .map(|&(position, place)| (position.distance(here), position - here, place))
            .filter(|&(length, offset, _)| (0.02..=reach).contains(&length) && offset.dot(axis) >= length * cosine)
            .collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut edges, mut is_served) = (Vec::new(), [false; DIRECTIONS + 1]);
        for (length, offset, place) in candidates {
            let heading = offset.to_angle();
            let share = 0.5 + 0.5 * headings.offset(heading) / headings.half;
            let direction = ((share * DIRECTIONS as f64) as usize).min(DIRECTIONS);
            if length > near && is_served[direction] {
                continue;
            }
            let range = self.survey(place).nodes.iter().position(|node| node.headings.contains(heading));
            let Some(to) = range.map(|range| place * RANGES + range as u32) else { continue };
            if let Some(cost) = self.cost_of_drive(station, &self.station(to)) {
                edges.push(Edge { to, cost: cost as f32 });
                is_served[direction] = true;
            }
        }
        edges
    }

    fn cost_of_drive(&self, from: &Station, to: &Station) -> Option<f64> {
        let path = Segment::new(from.position, to.position);
        if from.clearance.min(to.clearance) >= self.roomy() && path.length() <= NEAR * self.spacing {
            return Some(path.length());
        }
        cost::of_drive(&LocalPlanner { margin: from.margin, ..self.local_planner() }, path)
    }
}
