//! One robot's way through the others' plans: safe-interval search (Phillips and Likhachev 2011) on its roadmap.

use std::ops::Range;

use rustc_hash::FxHashMap;
use swarm_roadmap::{Edge, Queue, Roadmap, VertexId};
use swarm_world::{Segment, Vec2};

use super::hazards::Hazards;
use super::windows::{Outlook, Part, Window};

/// A second of driving costs this much on top of the second itself, so that robots wait rather than wander.
const EFFORT: f64 = 0.3;
/// Routes may be this much worse than the best, for a far smaller search.
const HASTE: f64 = 1.12;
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
    /// When the robot leaves the stop before this one.
    pub depart: f64,
    pub arrive: f64,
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
    roadmap: &'a Roadmap,
    hazards: &'a Hazards,
    target: Target<'a>,
    /// Vertices that may not be used.
    barred: &'a dyn Fn(Vec2) -> bool,
    exits: Vec<Edge>,
    /// No arrival at the target is possible before this.
    target_free_at: f64,
    nodes: Vec<Node>,
    nodes_of: FxHashMap<VertexId, Range<u32>>,
    queue: Queue,
    busy: Vec<(f64, f64)>,
    windows: Vec<Window>,
}

impl<'a> Search<'a> {
    pub fn new(
        outlook: &'a Outlook<'a>,
        roadmap: &'a Roadmap,
        hazards: &'a Hazards,
        target: Target<'a>,
        barred: &'a dyn Fn(Vec2) -> bool,
    ) -> Self {
        let (nodes, nodes_of, queue, busy, windows) = Default::default();
        Self {
            outlook,
            roadmap,
            hazards,
            target,
            barred,
            exits: Vec::new(),
            target_free_at: 0.0,
            nodes,
            nodes_of,
            queue,
            busy,
            windows,
        }
    }

    /// The stops from the robot's rest to the target. Each node expanded is taken off `budget`.
    pub fn run(mut self, budget: &mut usize) -> Option<Vec<Stop>> {
        let Outlook { plan, schedule, robot, manners, .. } = *self.outlook;
        let begin = self.outlook.begin();
        let until = manners.notice.map_or(f64::INFINITY, |_| schedule.rest_needed_at(robot));
        let start = self.add_node(plan.rest, None, Window { from: begin, until, toll: 0.0 }, false);
        (self.nodes[0].cost, self.nodes[0].stop.arrive) = (0.0, begin);

        let entries = self.roadmap.links(plan.rest);
        if let Target::Place(place) | Target::Beside(place) = self.target {
            self.exits = self.roadmap.links(place);
            self.exits.retain(|exit| entries.iter().any(|entry| self.roadmap.estimate(entry.to, exit.to).is_finite()));
        }
        let destination = match self.target {
            Target::Place(place) => Some(self.open_destination(place)?),
            _ => None,
        };
        if let Some(end) = destination.clone() {
            let direct = Segment::new(plan.rest, self.nodes[end.start as usize].stop.position);
            if direct.length() < 2.0 * self.roadmap.longest_edge() && self.roadmap.allows_shortcut(direct, 0.0) {
                self.link(start, direct, Part::Direct, end);
            }
        }
        for entry in entries {
            let onto = self.nodes_at(entry.to);
            self.link(start, Segment::new(plan.rest, self.roadmap.position(entry.to)), Part::Entry, onto);
        }

        while let Some((_, index)) = self.queue.pop() {
            let node = self.nodes[index as usize];
            if node.is_end {
                return Some(self.stops_to(index));
            } else if std::mem::replace(&mut self.nodes[index as usize].closed, true) {
                continue;
            }
            *budget = budget.checked_sub(1)?;
            self.expand(index, node, destination.clone());
        }
        None
    }

    fn open_destination(&mut self, place: Vec2) -> Option<Range<u32>> {
        self.windows.clear();
        self.outlook.windows(Segment::new(place, place), Part::Destination, &mut self.busy, &mut self.windows);
        let window = *self.windows.last().filter(|window| window.until == f64::INFINITY)?;
        self.target_free_at = window.from;
        let index = self.add_node(place, None, window, true);
        self.hazards.nearest(place, self.outlook.plan.size.radius).is_none().then_some(index..index + 1)
    }

    fn expand(&mut self, index: u32, node: Node, destination: Option<Range<u32>>) {
        let Some(vertex) = node.stop.vertex else { return };
        let (here, size) = (node.stop.position, self.outlook.plan.size);
        let may_stay = node.window.until == f64::INFINITY && node.window.toll == 0.0;
        let cost_of_staying = match self.target {
            Target::Refuge(cost_of) if may_stay => cost_of(vertex),
            Target::Beside(_)
                if may_stay && self.roadmap.vertices()[vertex as usize].clearance >= self.roadmap.roomy() =>
            {
                Some(2.5 * self.time_to_go(vertex))
            }
            _ => None,
        };
        if let Some(cost) = cost_of_staying {
            self.queue.push((node.cost + cost) as f32, self.nodes.len() as u32);
            self.nodes.push(Node { is_end: true, ..node });
        }
        if let Some(end) = destination.filter(|_| self.exits.iter().any(|exit| exit.to == vertex)) {
            self.link(index, Segment::new(here, self.nodes[end.start as usize].stop.position), Part::Exit, end);
        }
        let from_hazards = size.radius + 0.6 * size.margin;
        let is_near_hazard = self.hazards.nearest(here, from_hazards + self.roadmap.longest_edge()).is_some();
        for edge in self.roadmap.edges(vertex) {
            let onto = self.nodes_at(edge.to);
            if onto.clone().any(|next| !self.nodes[next as usize].closed) {
                let path = Segment::new(here, self.roadmap.position(edge.to));
                if !is_near_hazard || self.hazards.along(path, from_hazards).is_none() {
                    self.relax(index, Window { toll: 0.0, ..node.window }, onto, path.length(), edge.cost.into());
                }
            }
        }
    }

    /// A move at an end of the route, which has windows of its own.
    fn link(&mut self, from: u32, path: Segment, part: Part, onto: Range<u32>) {
        let size = self.outlook.plan.size;
        let room = |end| self.hazards.nearest(end, 2.0 * size.radius).map_or(f64::INFINITY, |hazard| hazard.1 - 0.004);
        if self.hazards.along(path, (size.radius + 0.6 * size.margin).min(room(path.from)).min(room(path.to))).is_some()
        {
            return;
        }
        let mut windows = Vec::new();
        self.outlook.windows(path, part, &mut self.busy, &mut windows);
        for window in windows {
            let until = window.until.min(self.nodes[from as usize].window.until);
            self.relax(from, Window { until, ..window }, onto.clone(), path.length(), path.length());
        }
    }

    /// Tries a move that must lie within `span`, and within the window of the node that it leads to.
    fn relax(&mut self, from: u32, span: Window, onto: Range<u32>, length: f64, weighted_length: f64) {
        let speed = self.outlook.plan.size.speed;
        let (ready, cost_so_far) = (self.nodes[from as usize].stop.arrive, self.nodes[from as usize].cost);
        for index in onto {
            let next = self.nodes[index as usize];
            let depart = ready.max(span.from).max(next.window.from);
            let arrive = depart + length / speed;
            let cost = cost_so_far
                + (depart - ready)
                + (1.0 + EFFORT) * weighted_length / speed
                + span.toll
                + next.window.toll;
            if arrive <= span.until.min(next.window.until) && cost < next.cost && !next.closed {
                self.nodes[index as usize] =
                    Node { stop: Stop { depart, arrive, ..next.stop }, cost, parent: from, ..next };
                let to_go = next.stop.vertex.map_or(0.0, |vertex| self.time_to_go(vertex));
                let time_left = (HASTE * to_go).max(self.target_free_at - arrive + (HASTE - 1.0) * to_go);
                self.queue.push((cost + time_left + HASTE * EFFORT * to_go) as f32, index);
            }
        }
    }

    fn time_to_go(&self, vertex: VertexId) -> f64 {
        self.exits.first().map_or(0.0, |exit| self.roadmap.estimate(vertex, exit.to) / self.outlook.plan.size.speed)
    }

    fn nodes_at(&mut self, vertex: VertexId) -> Range<u32> {
        if let Some(known) = self.nodes_of.get(&vertex) {
            return known.clone();
        }
        let position = self.roadmap.position(vertex);
        let first = self.nodes.len() as u32;
        self.windows.clear();
        let size = self.outlook.plan.size;
        if !(self.barred)(position) && self.hazards.nearest(position, size.radius + 0.6 * size.margin).is_none() {
            self.outlook.windows(Segment::new(position, position), Part::Vertex, &mut self.busy, &mut self.windows);
        }
        for index in 0..self.windows.len() {
            self.add_node(position, Some(vertex), self.windows[index], false);
        }
        self.nodes_of.insert(vertex, first..self.nodes.len() as u32);
        first..self.nodes.len() as u32
    }

    fn add_node(&mut self, position: Vec2, vertex: Option<VertexId>, window: Window, is_end: bool) -> u32 {
        let stop = Stop { position, vertex, depart: 0.0, arrive: 0.0 };
        self.nodes.push(Node { window, stop, cost: f64::INFINITY, parent: NONE, closed: false, is_end });
        self.nodes.len() as u32 - 1
    }

    fn stops_to(&self, end: u32) -> Vec<Stop> {
        let chain = std::iter::successors(Some(end), |&index| {
            Some(self.nodes[index as usize].parent).filter(|&parent| parent != NONE)
        });
        let mut stops: Vec<Stop> = chain.map(|index| self.nodes[index as usize].stop).collect();
        stops.reverse();
        stops
    }
}
