//! The moves of a round robot.

use std::ops::Range;

use swarm_roadmap::{Edge, VertexId};
use swarm_world::{Segment, Vec2};

use super::{START, Search, Target};
use crate::traffic::steps::Move;
use crate::traffic::windows::{Part, Window};

impl Search<'_> {
    pub(super) fn for_disc(&mut self, destination: Option<Vec2>, budget: &mut usize) -> Option<u32> {
        let (roadmap, rest) = (&*self.chart.core, self.outlook.plan.rest);
        let (entries, mut exits) = (roadmap.links(rest), Vec::new());
        if let Target::Place(place) | Target::Beside(place) = self.target {
            exits = roadmap.links(place);
            exits.retain(|exit: &Edge| entries.iter().any(|entry| roadmap.estimate(entry.to, exit.to).is_finite()));
            self.beacon = exits.first().map(|exit| exit.to);
        }
        let mut end = None;
        if let Some(place) = destination {
            let window = self.last_window(&Move::still(place, 0.0))?;
            if self.hazards.nearest(place, self.outlook.plan.size.radius).is_some() {
                return None;
            }
            let (node, direct) = (self.add_node(place, None, window, true), Segment::new(rest, place));
            self.target_free_at = window.from;
            if direct.length() < 2.0 * roadmap.longest_edge() && roadmap.allows_shortcut(direct, 0.0) {
                self.link_end(START, direct, Part::Direct, node.clone());
            }
            end = Some((place, node));
        }
        for entry in entries {
            let onto = self.nodes_at(entry.to);
            self.link_end(START, Segment::new(rest, roadmap.position(entry.to)), Part::Entry, onto);
        }
        loop {
            let (_, index) = self.queue.pop()?;
            if self.nodes[index as usize].is_end {
                return Some(index);
            }
            let Some(vertex) = self.close(index) else { continue };
            *budget = budget.checked_sub(1)?;
            if let Some((place, node)) = end.clone().filter(|_| exits.iter().any(|exit| exit.to == vertex)) {
                self.link_end(index, Segment::new(roadmap.position(vertex), place), Part::Exit, node);
            }
            self.follow_edges(index, vertex);
        }
    }

    fn follow_edges(&mut self, index: u32, vertex: VertexId) {
        let (roadmap, size) = (&*self.chart.core, self.outlook.plan.size);
        let (here, span) = (roadmap.position(vertex), Window { toll: 0.0, ..self.nodes[index as usize].window });
        let from_hazards = size.radius + 0.6 * size.margin;
        let is_near_hazard = self.hazards.nearest(here, from_hazards + roadmap.longest_edge()).is_some();
        for edge in roadmap.edges(vertex) {
            let onto = self.nodes_at(edge.to);
            if onto.clone().any(|next| !self.nodes[next as usize].closed) {
                let path = Segment::new(here, roadmap.position(edge.to));
                if !is_near_hazard || self.hazards.along(path, from_hazards).is_none() {
                    self.relax(index, span, onto, [0.0; 2], path.length() / size.speed, edge.cost.into());
                }
            }
        }
    }

    /// A move at an end of the route, where the robot may be nearer to a hazard than it otherwise comes.
    fn link_end(&mut self, from: u32, path: Segment, part: Part, onto: Range<u32>) {
        let size = self.outlook.plan.size;
        let room = |end| self.hazards.nearest(end, 2.0 * size.radius).map_or(f64::INFINITY, |hazard| hazard.1 - 0.004);
        if self.hazards.along(path, (size.radius + 0.6 * size.margin).min(room(path.from)).min(room(path.to))).is_none()
        {
            self.link(from, &Move::straight(path, 0.0), part, onto, path.length());
        }
    }

    fn nodes_at(&mut self, vertex: VertexId) -> Range<u32> {
        if let Some(known) = self.nodes_of.get(&(vertex, 0)) {
            return known.clone();
        }
        let (position, size) = (self.chart.core.position(vertex), self.outlook.plan.size);
        self.windows.clear();
        if !(self.barred)(position) && self.hazards.nearest(position, size.radius + 0.6 * size.margin).is_none() {
            self.outlook.windows(&Move::still(position, 0.0), Part::Vertex, &mut self.busy, &mut self.windows);
        }
        self.add_nodes((vertex, 0), position)
    }
}
