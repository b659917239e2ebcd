//! The moves of a robot with a footprint.

use std::f64::consts::TAU;
use std::ops::Range;

use rustc_hash::FxHashMap;
use swarm_roadmap::{Arrival, Edge, Leg, PoseRoadmap, Station, VertexId};
use swarm_world::{Goal, Segment, Vec2};

use super::{START, Search, Target};
use crate::traffic::schedule::Layers;
use crate::traffic::steps::Move;
use crate::traffic::windows::Part;

/// An expansion costs about as much as this many of a disc's.
const EFFORT: usize = 4;
/// Among other robots, a vertex has nodes for each of this many headings.
const HEADINGS: f64 = 64.0;

struct Moves<'a> {
    roadmap: &'a PoseRoadmap,
    arrivals: Vec<Arrival>,
    /// For each vertex met so far, whether it matters to other robots how the body stands there.
    is_cramped: FxHashMap<VertexId, bool>,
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
        let mut moves = Moves { roadmap, arrivals, is_cramped: FxHashMap::default() };
        self.leave(&mut moves, START, &departure, &roadmap.entries(&departure));
        self.explore(budget, EFFORT, |search, index, vertex| {
            search.leave(&mut moves, index, &roadmap.station(vertex), roadmap.edges(vertex));
        })
    }

    fn leave(&mut self, moves: &mut Moves, from: u32, station: &Station, edges: &[Edge]) {
        let (roadmap, yaw) = (moves.roadmap, self.nodes[from as usize].stop.yaws[1]);
        let move_of =
            |leg: &Leg, to: Vec2| Move { path: Segment::new(station.position, to), yaws: [yaw, leg.heading, leg.yaw] };
        let [to_vertex, to_goal] = if from == START { [Part::Entry, Part::Direct] } else { [Part::Edge, Part::Exit] };
        for arrival in moves.arrivals.iter().filter(|arrival| roadmap.is_in_reach(station, arrival.station.position)) {
            let place = arrival.station.position;
            if let Some(leg) = roadmap.leg_to(station, yaw, arrival)
                && self.is_clear_of_hazards(from, &move_of(&leg, place))
                && let Some(window) = self.last_window(&Move::still(place, leg.yaw))
            {
                let end = self.add_node(place, None, window, true);
                self.link(from, &move_of(&leg, place), to_goal, end, leg.cost);
            }
        }
        for edge in edges {
            let (leg, place) = (roadmap.along(station, yaw, edge), roadmap.vertex(edge.to).position);
            let onto = self.nodes_facing(moves, edge.to, leg.yaw);
            if self.is_any_open(onto.clone()) && self.is_clear_of_hazards(from, &move_of(&leg, place)) {
                self.link(from, &move_of(&leg, place), to_vertex, onto, leg.cost);
            }
        }
    }

    /// A robot that starts near a hazard may leave, but come no nearer.
    fn is_clear_of_hazards(&self, from: u32, mv: &Move) -> bool {
        let plan = self.outlook.plan;
        let mut gap = 0.6 * plan.size.margin;
        if self.hazards.nearest(mv.path.to, plan.size.radius + gap + mv.path.length()).is_none() {
            return true;
        }
        if let Some(room) = plan.resting().room.filter(|_| from == START) {
            gap = self.hazards.nearest_to(&room, gap + 0.004).map_or(gap, |hazard| hazard.1 - 0.004);
        }
        let mut is_clear = true;
        plan.sweeps(mv, |sweep| is_clear = is_clear && self.hazards.beside(sweep, &plan.size, gap).is_none());
        is_clear
    }

    /// Where there is room, one set of nodes serves for every heading, with the windows of a whole turn.
    fn nodes_facing(&mut self, moves: &mut Moves, vertex: VertexId, yaw: f64) -> Range<u32> {
        let (place, radius) = (moves.roadmap.vertex(vertex), self.outlook.plan.size.radius);
        let point = Segment::new(place.position, place.position);
        let is_cramped = *moves.is_cramped.entry(vertex).or_insert_with(|| {
            let layers =
                if place.clearance < 2.0 * radius { self.outlook.layers_at(place.position) } else { Layers::Rests };
            self.outlook.is_contested(layers, point) || self.hazards.nearest(place.position, 1.1 * radius).is_some()
        });
        let key = (vertex, if is_cramped { (yaw / TAU * HEADINGS).round().rem_euclid(HEADINGS) as u32 } else { 0 });
        if let Some(known) = self.nodes_of.get(&key) {
            return known.clone();
        }
        self.windows.clear();
        if !(self.barred)(place.position) {
            let standing = Move { path: point, yaws: [yaw, yaw, if is_cramped { yaw } else { yaw + TAU }] };
            self.outlook.windows(&standing, Part::Vertex, &mut self.busy, &mut self.windows);
        }
        self.add_nodes(key, place.position)
    }
}
