//! The moves of a robot with a footprint.

use std::f64::consts::TAU;
use std::ops::Range;

use rustc_hash::FxHashMap;
use swarm_roadmap::{Arrival, Edge, PoseRoadmap, Station, VertexId};
use swarm_world::{Goal, Segment};

use super::{EFFORT, Node, START, Search, Target};
use crate::traffic::schedule::Layers;
use crate::traffic::steps::Move;
use crate::traffic::windows::Part;

/// Among other robots, a vertex has nodes for so many sectors of headings: where the body can turn round, and elsewhere.
const FEW_HEADINGS: f64 = 16.0;
const MANY_HEADINGS: f64 = 64.0;
/// Entries of the queue from this number on are offers, not nodes.
const FIRST_OFFER: u32 = 1 << 31;

/// A move that the walls allow. Checking it against the other robots is dear, and waits until it is the most promising.
#[derive(Clone, Copy)]
struct Offer {
    from: u32,
    /// `None` for the destination.
    to: Option<VertexId>,
    mv: Move,
    /// With surcharges.
    length: f64,
}

struct Moves<'a> {
    roadmap: &'a PoseRoadmap,
    arrivals: Vec<Arrival>,
    offers: Vec<Offer>,
    /// How many sectors each vertex has that was met so far.
    headings: FxHashMap<VertexId, f64>,
}

impl Search<'_> {
    pub(super) fn for_footprint(
        &mut self,
        roadmap: &PoseRoadmap,
        goal: Option<Goal>,
        budget: &mut usize,
    ) -> Option<u32> {
        let departure = roadmap.departure(self.outlook.plan.pose())?;
        if let Target::Place(place) | Target::Beside(place) = self.target {
            self.beacon = Some(roadmap.core().nearest(place)?);
        }
        let arrivals = goal.map(|goal| roadmap.arrivals(goal)).unwrap_or_default();
        if goal.is_some() {
            // Where the heading is left open, the one that is free first is a fair guess.
            let likely =
                arrivals.iter().flat_map(|arrival| arrival.headings().map(|yaw| (arrival.station.position, yaw)));
            let windows = likely.filter_map(|(place, yaw)| self.last_window(&Move::still(place, yaw)));
            self.target_free_at = windows.map(|window| window.from).reduce(f64::min)?;
        }
        let mut moves = Moves { roadmap, arrivals, offers: Vec::new(), headings: FxHashMap::default() };
        let entries = roadmap.entries(&departure);
        self.is_trapped = goal.is_none() && self.chart.is_idle && entries.iter().all(|entry| roadmap.is_trap(entry.to));
        self.leave(&mut moves, START, &departure, &entries);
        loop {
            let (_, index) = self.queue.pop()?;
            if let Some(offer) = index.checked_sub(FIRST_OFFER) {
                self.check(&mut moves, offer as usize);
            } else if self.nodes[index as usize].is_end {
                return Some(index);
            } else if let Some(vertex) = self.close(index) {
                *budget = budget.checked_sub(1)?;
                self.leave(&mut moves, index, &roadmap.station(vertex), roadmap.edges(vertex));
            }
        }
    }

    fn leave(&mut self, moves: &mut Moves, from: u32, station: &Station, edges: &[Edge]) {
        let (roadmap, yaw) = (moves.roadmap, self.nodes[from as usize].stop.yaws[1]);
        let near = moves.arrivals.iter().filter(|arrival| roadmap.is_in_reach(station, arrival.station.position));
        let exits =
            near.filter_map(|arrival| Some((None, arrival.station.position, roadmap.leg_to(station, yaw, arrival)?)));
        let onward = edges
            .iter()
            .map(|edge| (Some(edge.to), roadmap.vertex(edge.to).position, roadmap.along(station, yaw, edge)));
        for (to, place, leg) in exits.chain(onward) {
            let mv = Move { path: Segment::new(station.position, place), yaws: [yaw, leg.heading, leg.yaw] };
            let offer = Offer { from, to, mv, length: leg.cost };
            let (cost, arrive) = self.at_best(&offer);
            self.queue.push(self.promise(to, cost, arrive), FIRST_OFFER + moves.offers.len() as u32);
            moves.offers.push(offer);
        }
    }

    /// The cost and the time at the end of a move, if no robot is in its way.
    fn at_best(&self, offer: &Offer) -> (f64, f64) {
        let (node, size) = (&self.nodes[offer.from as usize], &self.outlook.plan.size);
        (node.cost + (1.0 + EFFORT) * offer.length / size.speed, node.stop.arrive + offer.mv.duration(size))
    }

    fn check(&mut self, moves: &mut Moves, offer: usize) {
        let offer = moves.offers[offer];
        let (Offer { from, to, mv, length }, (cost, arrive)) = (offer, self.at_best(&offer));
        let (onto, parts) = match to {
            Some(vertex) => (self.nodes_facing(moves, vertex, mv.yaws[2]), [Part::Entry, Part::Edge]),
            None => {
                let Some(window) = self.last_window(&Move::still(mv.path.to, mv.yaws[2])) else { return };
                (self.add_node(mv.path.to, None, window, true), [Part::Direct, Part::Exit])
            }
        };
        let latest = self.nodes[from as usize].window.until;
        let could_gain = |node: &Node| {
            !node.closed
                && node.window.until >= arrive
                && node.window.from < latest
                && cost + node.window.toll < node.cost
        };
        if onto.clone().any(|node| could_gain(&self.nodes[node as usize])) && self.is_clear_of_hazards(from, &mv) {
            self.link(from, &mv, parts[usize::from(from != START)], onto, length);
        }
    }

    /// A robot that starts near a hazard may leave, but come no nearer.
    fn is_clear_of_hazards(&self, from: u32, mv: &Move) -> bool {
        let plan = self.outlook.plan;
        let mut gap = 0.6 * plan.size.margin;
        if self.hazards.nearest(mv.path.to, plan.size.radius + 2.0 * plan.size.margin + mv.path.length()).is_none() {
            return true;
        }
        if let Some(room) = plan.resting().room.filter(|_| from == START) {
            gap = self.hazards.nearest_to(&room, gap + 0.004).map_or(gap, |hazard| hazard.1 - 0.004);
        }
        let mut is_clear = true;
        plan.sweeps(mv, |sweep| is_clear = is_clear && self.hazards.beside(sweep, &plan.size, gap).is_none());
        is_clear
    }

    /// The nodes of a vertex for a heading. The more room there is, the more headings share them.
    fn nodes_facing(&mut self, moves: &mut Moves, vertex: VertexId, yaw: f64) -> Range<u32> {
        let (place, radius) = (moves.roadmap.vertex(vertex), self.outlook.plan.size.radius);
        let point = Segment::new(place.position, place.position);
        let headings = *moves.headings.entry(vertex).or_insert_with(|| {
            let layers =
                if place.clearance < 2.0 * radius { self.outlook.layers_at(place.position) } else { Layers::Rests };
            match self.outlook.is_contested(layers, point)
                || self.hazards.nearest(place.position, 1.1 * radius).is_some()
            {
                false => 1.0,
                true if place.clearance > radius => FEW_HEADINGS,
                true => MANY_HEADINGS,
            }
        });
        let sector = (yaw / TAU * headings).round().rem_euclid(headings);
        if let Some(known) = self.nodes_of.get(&(vertex, sector as u32)) {
            return known.clone();
        }
        self.windows.clear();
        if !(self.barred)(place.position) {
            // A narrow sector is as good as its first heading.
            let [from, to] = if headings < MANY_HEADINGS {
                [-0.5, 0.5].map(|end| (sector + end) * TAU / headings)
            } else {
                [yaw; 2]
            };
            self.outlook.windows(
                &Move { path: point, yaws: [from, from, to] },
                Part::Vertex,
                &mut self.busy,
                &mut self.windows,
            );
        }
        self.add_nodes((vertex, sector as u32), place.position)
    }
}
