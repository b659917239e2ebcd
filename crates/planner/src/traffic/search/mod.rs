//! One robot's way through the others' plans: safe-interval search (Phillips and Likhachev 2011) on its roadmap.

mod disc;
mod footprint;

use std::ops::Range;

use rustc_hash::FxHashMap;
use swarm_roadmap::{Queue, VertexId};
use swarm_world::{Goal, Segment, Vec2};

use super::chart::Chart;
use super::hazards::Hazards;
use super::steps::Move;
use super::windows::{Outlook, Part, Window};

/// A second of driving costs this much on top of the second itself, so that robots wait rather than wander.
const EFFORT: f64 = 0.3;
/// Routes may be this much worse than the best, for a far smaller search.
const HASTE: f64 = 1.12;
/// The core that guides a footprint knows nothing of its turns.
const FOOTPRINT_HASTE: f64 = 1.6;
const START: u32 = 0;
const NONE: u32 = u32::MAX;

/// Where a search ends. The robot must be able to stay there for good.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Place(Vec2),
    /// Any vertex that is given a cost, in seconds.
    Refuge(&'a dyn Fn(VertexId) -> Option<f64>),
    /// A roomy vertex, as near to this place as may be.
    Beside(Vec2),
}

/// A corner of a route that was found.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub position: Vec2,
    /// `None` at the ends.
    pub vertex: Option<VertexId>,
    /// The heading on the way here, and then here.
    pub yaws: [f64; 2],
    /// When the robot leaves the stop before this one.
    pub depart: f64,
    pub arrive: f64,
}

impl Stop {
    pub fn move_to(&self, next: &Stop) -> Move {
        Move { path: Segment::new(self.position, next.position), yaws: [self.yaws[1], next.yaws[0], next.yaws[1]] }
    }
}

/// One window of one place, and the best way into it.
#[derive(Clone, Copy)]
struct Node {
    window: Window,
    stop: Stop,
    cost: f64,
    parent: u32,
    closed: bool,
    is_end: bool,
}

pub struct Search<'a> {
    outlook: &'a Outlook<'a>,
    chart: &'a Chart,
    hazards: &'a Hazards,
    target: Target<'a>,
    /// Vertices that may not be used.
    barred: &'a dyn Fn(Vec2) -> bool,
    /// The vertex of the chart's core that the search heads for.
    beacon: Option<VertexId>,
    /// No arrival at the target is possible before this.
    target_free_at: f64,
    /// Whether an idle footprint can turn round nowhere that it can get to. Otherwise it takes no refuge where that is so.
    is_trapped: bool,
    nodes: Vec<Node>,
    /// By vertex, and by heading where that matters.
    nodes_of: FxHashMap<(VertexId, u32), Range<u32>>,
    queue: Queue,
    busy: Vec<(f64, f64)>,
    windows: Vec<Window>,
}

impl<'a> Search<'a> {
    pub fn new(
        outlook: &'a Outlook<'a>,
        chart: &'a Chart,
        hazards: &'a Hazards,
        target: Target<'a>,
        barred: &'a dyn Fn(Vec2) -> bool,
    ) -> Self {
        let (nodes, nodes_of, queue, busy, windows) = Default::default();
        let (beacon, target_free_at, is_trapped) = (None, 0.0, false);
        Self {
            outlook,
            chart,
            hazards,
            target,
            barred,
            beacon,
            target_free_at,
            is_trapped,
            nodes,
            nodes_of,
            queue,
            busy,
            windows,
        }
    }

    /// The stops from the robot's rest to the target. `goal_at` adds to a place the heading to end with there. Each
    /// node expanded is taken off `budget`.
    pub fn run(mut self, goal_at: impl Fn(Vec2) -> Goal, budget: &mut usize) -> Option<Vec<Stop>> {
        let Outlook { plan, schedule, robot, manners, .. } = *self.outlook;
        let begin = self.outlook.begin();
        let until = manners.notice.map_or(f64::INFINITY, |_| schedule.rest_needed_at(robot));
        self.add_node(plan.rest, None, Window { from: begin, until, toll: 0.0 }, false);
        let start = &mut self.nodes[START as usize];
        (start.cost, start.stop.arrive, start.stop.yaws) = (0.0, begin, [plan.yaw; 2]);
        let destination = match self.target {
            Target::Place(place) => Some(goal_at(place)),
            _ => None,
        };
        let end = match &self.chart.poses {
            Some(poses) => self.for_footprint(poses, destination, budget),
            None => self.for_disc(destination.map(|goal| goal.position), budget),
        };
        let parent = |&index: &u32| Some(self.nodes[index as usize].parent).filter(|&parent| parent != NONE);
        let mut stops: Vec<Stop> =
            std::iter::successors(Some(end?), parent).map(|index| self.nodes[index as usize].stop).collect();
        stops.reverse();
        Some(stops)
    }

    /// Closes a node that has come off the queue. Gives its vertex, if the moves from there have yet to be tried.
    #[inline]
    fn close(&mut self, index: u32) -> Option<VertexId> {
        let node = self.nodes[index as usize];
        let vertex = node.stop.vertex.filter(|_| !node.closed)?;
        self.nodes[index as usize].closed = true;
        if let Some(cost) = self.cost_of_staying(vertex, node.window) {
            self.queue.push((node.cost + cost) as f32, self.nodes.len() as u32);
            self.nodes.push(Node { is_end: true, ..node });
        }
        Some(vertex)
    }

    fn cost_of_staying(&self, vertex: VertexId, window: Window) -> Option<f64> {
        let cost = match self.target {
            _ if window.until < f64::INFINITY || window.toll > 0.0 => None,
            Target::Refuge(cost_of) => cost_of(vertex),
            Target::Beside(_) if self.chart.narrowness(vertex) <= 0.0 => Some(2.5 * self.time_to_go(vertex)),
            _ => None,
        };
        cost.filter(|_| self.is_trapped || self.chart.poses.as_ref().is_none_or(|poses| !poses.is_trap(vertex)))
    }

    /// The window from which the robot can stand so for good.
    fn last_window(&mut self, standing: &Move) -> Option<Window> {
        self.windows.clear();
        self.outlook.windows(standing, Part::Destination, &mut self.busy, &mut self.windows);
        self.windows.last().copied().filter(|window| window.until == f64::INFINITY)
    }

    /// Tries a move that has windows of its own.
    fn link(&mut self, from: u32, mv: &Move, part: Part, onto: Range<u32>, weighted_length: f64) {
        let mut windows = std::mem::take(&mut self.windows);
        windows.clear();
        self.outlook.windows(mv, part, &mut self.busy, &mut windows);
        let duration = mv.duration(&self.outlook.plan.size);
        for &window in &windows {
            let span = Window { until: window.until.min(self.nodes[from as usize].window.until), ..window };
            self.relax(from, span, onto.clone(), [mv.yaws[1], mv.yaws[2]], duration, weighted_length);
        }
        self.windows = windows;
    }

    /// Tries a move that must lie within `span`, and within the window of the node that it leads to.
    #[inline]
    fn relax(
        &mut self,
        from: u32,
        span: Window,
        onto: Range<u32>,
        yaws: [f64; 2],
        duration: f64,
        weighted_length: f64,
    ) {
        let speed = self.outlook.plan.size.speed;
        let (ready, cost_so_far) = (self.nodes[from as usize].stop.arrive, self.nodes[from as usize].cost);
        for index in onto {
            let next = &mut self.nodes[index as usize];
            let depart = ready.max(span.from).max(next.window.from);
            let arrive = depart + duration;
            let cost = cost_so_far
                + (depart - ready)
                + (1.0 + EFFORT) * weighted_length / speed
                + span.toll
                + next.window.toll;
            if arrive <= span.until.min(next.window.until) && cost < next.cost && !next.closed {
                (next.stop, next.cost, next.parent) = (Stop { depart, arrive, yaws, ..next.stop }, cost, from);
                let vertex = next.stop.vertex;
                self.queue.push(self.promise(vertex, cost, arrive), index);
            }
        }
    }

    /// What a whole route is likely to cost that gets to `vertex`, or else the target, at this cost and time.
    #[inline]
    fn promise(&self, vertex: Option<VertexId>, cost: f64, arrive: f64) -> f32 {
        let to_go = vertex.map_or(0.0, |vertex| self.time_to_go(vertex));
        let haste = if self.chart.poses.is_some() { FOOTPRINT_HASTE } else { HASTE };
        let time_left = (haste * to_go).max(self.target_free_at - arrive + (haste - 1.0) * to_go);
        (cost + time_left + haste * EFFORT * to_go) as f32
    }

    fn time_to_go(&self, vertex: VertexId) -> f64 {
        self.beacon.map_or(0.0, |beacon| self.chart.estimate(vertex, beacon) / self.outlook.plan.size.speed)
    }

    /// Adds a node for each of the windows at hand, and files them under `key`.
    fn add_nodes(&mut self, key: (VertexId, u32), position: Vec2) -> Range<u32> {
        let first = self.nodes.len() as u32;
        for index in 0..self.windows.len() {
            self.add_node(position, Some(key.0), self.windows[index], false);
        }
        self.nodes_of.insert(key, first..self.nodes.len() as u32);
        first..self.nodes.len() as u32
    }

    fn add_node(&mut self, position: Vec2, vertex: Option<VertexId>, window: Window, is_end: bool) -> Range<u32> {
        let stop = Stop { position, vertex, yaws: [0.0; 2], depart: 0.0, arrive: 0.0 };
        self.nodes.push(Node { window, stop, cost: f64::INFINITY, parent: NONE, closed: false, is_end });
        self.nodes.len() as u32 - 1..self.nodes.len() as u32
    }
}
