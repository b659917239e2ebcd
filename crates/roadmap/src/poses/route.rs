//! Routes for one body alone.

use rustc_hash::FxHashMap;
use swarm_world::{Failure, Goal, Pose, Vec2};

use super::{Arrival, Leg, PoseRoadmap, Station, places};
use crate::{Edge, Queue, VertexId};

/// How often more places are drawn where a search came to an end.
const EXPANSIONS: usize = 6;
/// Routes may be this much worse than the best, for a far smaller search.
const HASTE: f64 = 1.6;
/// The start and the goal, among the numbers of vertices.
const START: VertexId = VertexId::MAX;
const GOAL: VertexId = VertexId::MAX - 1;

#[derive(Clone, Copy)]
struct Visit {
    cost: f64,
    yaw: f64,
    parent: VertexId,
    is_closed: bool,
}

impl PoseRoadmap {
    /// A smoothed route, which begins with `start`. From each pose to the next the body either turns on the spot by
    /// the difference of their yaws, or drives straight ahead.
    ///
    /// It tries [`PoseRoadmap::quick_route`] first, and then [`PoseRoadmap::route_by_vertices`].
    pub fn route(&mut self, start: Pose, goal: Goal) -> Result<Vec<Pose>, Failure> {
        self.quick_route(start, goal).map_or_else(|| self.route_by_vertices(start, goal), Ok)
    }

    /// A route along that of the body's core, if there is one. It needs none of the roadmap's vertices.
    pub fn quick_route(&self, start: Pose, goal: Goal) -> Option<Vec<Pose>> {
        let arrival = self.only_arrival(goal)?;
        Some(self.poses_along(start, &self.sketch(self.departure(start)?, start.yaw, &arrival)?, arrival.yaw))
    }

    /// A route over the vertices, which traffic searches too. Where they prove too thin, more are added, and stay if that helps.
    pub fn route_by_vertices(&mut self, start: Pose, goal: Goal) -> Result<Vec<Pose>, Failure> {
        let floor = &self.core.floor;
        if !floor.contains(start.position) {
            return Err(Failure::StartOutsideMap);
        } else if !floor.contains(goal.position) {
            return Err(Failure::GoalOutsideMap);
        }
        let departure = self.departure(start).ok_or(Failure::StartBlocked)?;
        let arrivals = self.arrivals(goal);
        let beacon = self.core.nearest(goal.position).filter(|_| !arrivals.is_empty()).ok_or(Failure::GoalBlocked)?;
        let origin = self.core.nearest(start.position).ok_or(Failure::StartBlocked)?;
        if self.core.estimate(origin, beacon).is_infinite() {
            let explained = self.core.route(self.core.position(origin), self.core.position(beacon));
            return Err(explained.err().unwrap_or(Failure::NoRoute));
        }

        let search = |roadmap: &Self| roadmap.search(&departure, start.yaw, &arrivals, beacon);
        let mut found = search(self);
        let mut thicker = None;
        for expansion in 0..EXPANSIONS {
            let Err(mut spot) = found else { break };
            let roadmap: &mut Self = thicker.get_or_insert_with(|| self.clone());
            if expansion == 0 && spot.position.distance(goal.position) < self.longest_edge() {
                spot = Pose {
                    position: goal.position,
                    yaw: arrivals[0].yaw.unwrap_or(arrivals[0].station.headings.middle),
                };
            }
            let seed = self.core.seed ^ roadmap.drawn().places.len() as u64;
            roadmap.add(&places::around(&self.local_planner(), spot, self.spacing, seed));
            if let Some(stations) = (expansion == 1).then(|| self.sketch(departure, start.yaw, &arrivals[0])).flatten()
            {
                let place = |station: &Station| Pose { position: station.position, yaw: station.headings.middle };
                roadmap.add(&stations.iter().map(place).collect::<Vec<_>>());
            }
            found = search(roadmap);
        }
        let (stations, last_yaw) = found.map_err(|spot| Failure::NoRoomToTurn(spot.position))?;
        if let Some(roadmap) = thicker {
            *self = roadmap;
        }

        Ok(self.poses_along(start, &stations, last_yaw))
    }

    fn poses_along(&self, start: Pose, stations: &[Station], last_yaw: Option<f64>) -> Vec<Pose> {
        let mut poses = vec![start];
        for (to, Leg { heading, yaw, .. }) in self.straighten(stations, start.yaw, last_yaw, |_, _, _, _| true) {
            let (from, to) = (poses[poses.len() - 1].position, stations[to].position);
            poses.extend([(from, heading), (to, heading), (to, yaw)].map(|(position, yaw)| Pose { position, yaw }));
        }
        poses.dedup();
        poses
    }

    /// Whether a station is near enough to a goal to try a leg straight there.
    pub fn is_in_reach(&self, station: &Station, goal: Vec2) -> bool {
        station.position.distance(goal) < 1.5 * self.longest_edge()
    }

    /// A*. Gives the stations and the last heading, or else the pose that came nearest.
    fn search(
        &self,
        departure: &Station,
        yaw: f64,
        arrivals: &[Arrival],
        beacon: VertexId,
    ) -> Result<(Vec<Station>, Option<f64>), Pose> {
        let station_of = |vertex: VertexId| if vertex == START { *departure } else { self.station(vertex) };
        let mut visits = FxHashMap::default();
        visits.insert(START, Visit { cost: 0.0, yaw, parent: START, is_closed: false });
        let (mut queue, mut chosen, entries) = (Queue::default(), arrivals[0], self.entries(departure));
        let mut nearest = (f64::INFINITY, Pose { position: departure.position, yaw });
        queue.push(0.0, START);
        while let Some((_, vertex)) = queue.pop() {
            let visit = visits[&vertex];
            if vertex == GOAL {
                let before = |vertex: &VertexId| (*vertex != START).then(|| visits[vertex].parent);
                let mut stations: Vec<_> = std::iter::successors(Some(visit.parent), before).map(station_of).collect();
                stations.reverse();
                stations.push(chosen.station);
                return Ok((stations, chosen.yaw));
            } else if visit.is_closed {
                continue;
            }
            visits.insert(vertex, Visit { is_closed: true, ..visit });
            let station = station_of(vertex);
            let mut offer = |to: VertexId, leg: Leg, to_go: &dyn Fn() -> f64| {
                let cost = visit.cost + leg.cost;
                let is_better = visits.get(&to).is_none_or(|known| !known.is_closed && cost < known.cost);
                if is_better {
                    visits.insert(to, Visit { cost, yaw: leg.yaw, parent: vertex, is_closed: false });
                    queue.push((cost + HASTE * to_go()) as f32, to);
                }
                is_better
            };
            for arrival in
                arrivals.iter().filter(|it| vertex == START || self.is_in_reach(&station, it.station.position))
            {
                if self.leg_to(&station, visit.yaw, arrival).is_some_and(|leg| offer(GOAL, leg, &|| 0.0)) {
                    chosen = *arrival;
                }
            }
            let edges: &[Edge] = if vertex == START { &entries } else { self.edges(vertex) };
            for edge in edges {
                offer(edge.to, self.along(&station, visit.yaw, edge), &|| self.estimate(edge.to, beacon));
            }
            if vertex != START && self.estimate(vertex, beacon) < nearest.0 {
                nearest = (self.estimate(vertex, beacon), Pose { position: station.position, yaw: visit.yaw });
            }
        }
        Err(nearest.1)
    }
}
