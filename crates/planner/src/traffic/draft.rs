//! Changes to the schedule that can be taken back.

use std::sync::Arc;

use swarm_protocol::RobotId;
use swarm_roadmap::{Roadmap, Vertex};
use swarm_world::{Segment, Vec2};

use super::hazards::Hazards;
use super::plan::{Plan, timed_pieces};
use super::schedule::{Layers, Schedule};
use super::search::{Search, Stop, Target};
use super::trip::Trip;
use super::windows::{Manners, Outlook, Part};
use crate::roadmaps::Roadmaps;

/// Smoothing keeps the places where a robot waits for longer than this, s.
const LONGEST_SMOOTHED_WAIT: f64 = 1.5;

/// One round of planning.
pub struct Draft<'a> {
    pub now: f64,
    pub schedule: &'a mut Schedule,
    pub hazards: &'a Hazards,
    pub roadmaps: &'a mut Roadmaps,
    pub trips: &'a [Trip],
    /// How many nodes the searches have expanded.
    pub work: usize,
    /// The plans that were replaced, oldest first.
    pub replaced: Vec<(RobotId, Plan)>,
}

/// A route that a search found, and the resting robots that are in its way, in order.
pub struct Way {
    pub stops: Vec<Stop>,
    pub in_the_way: Vec<RobotId>,
}

impl Way {
    pub fn end(&self) -> Vec2 {
        self.stops[self.stops.len() - 1].position
    }

    pub fn is_within(&self, point: Vec2, distance: f64) -> bool {
        (self.stops.windows(2))
            .any(|pair| Segment::new(pair[0].position, pair[1].position).distance_squared(point) < distance * distance)
    }
}

impl Draft<'_> {
    /// A point to which [`Draft::roll_back`] can return.
    pub fn checkpoint(&self) -> usize {
        self.replaced.len()
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for (robot, plan) in self.replaced.drain(checkpoint..).rev() {
            self.schedule.replace(robot, Some(plan));
        }
    }

    pub fn set(&mut self, robot: RobotId, plan: Plan) {
        self.replaced.extend(self.schedule.replace(robot, Some(plan)).map(|old| (robot, old)));
    }

    /// The goal at which a robot's plan ends, if it does.
    pub fn served_goal(&self, robot: RobotId) -> Option<Vec2> {
        let rest = self.schedule.plan(robot).rest;
        self.trips[robot].is_served_by(rest).then_some(rest)
    }

    pub fn roadmap(&mut self, robot: RobotId) -> Arc<Roadmap> {
        let (trip, rest) = (&self.trips[robot], self.schedule.plan(robot).rest);
        self.roadmaps.covering(trip.route_radius, &[rest, trip.destination.unwrap_or(rest)])
    }

    /// Searches from a robot's rest, expanding `budget` nodes at most.
    pub fn find(
        &mut self,
        robot: RobotId,
        target: Target,
        manners: Manners,
        barred: &dyn Fn(Vec2) -> bool,
        budget: usize,
    ) -> Option<Way> {
        let roadmap = self.roadmap(robot);
        let outlook =
            Outlook { schedule: self.schedule, robot, plan: self.schedule.plan(robot), now: self.now, manners };
        let mut left = budget;
        let stops = Search::new(&outlook, &roadmap, self.hazards, target, barred).run(&mut left);
        self.work += budget - left + 20;
        let stops = stops?;

        let mut in_the_way = Vec::new();
        for pair in stops.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let link = match (from.vertex, to.vertex) {
                (None, None) => Some(Part::Direct),
                (None, Some(_)) => Some(Part::Entry),
                (Some(_), None) => Some(Part::Exit),
                (Some(_), Some(_)) => None,
            };
            let place = (Segment::new(to.position, to.position), to.vertex.map_or(Part::Destination, |_| Part::Vertex));
            for (path, part) in
                link.map(|part| (Segment::new(from.position, to.position), part)).into_iter().chain([place])
            {
                outlook.conflicts(Layers::Rests, path, part, |booking, _| {
                    let is_there = manners.notice.is_none() || booking.from < to.arrive;
                    if is_there && !in_the_way.contains(&booking.robot) {
                        in_the_way.push(booking.robot);
                    }
                });
            }
        }
        Some(Way { stops, in_the_way })
    }

    /// Smooths a way and appends it to the robot's plan. The robots in its way must then be moved.
    pub fn commit(&mut self, robot: RobotId, way: &Way) {
        let roadmap = self.roadmap(robot);
        let stops = &way.stops;
        let end_clearance =
            |position| Vertex { position, clearance: self.roadmaps.floor().wall_distance(position, roadmap.roomy()) };
        let vertices: Vec<Vertex> = (stops.iter())
            .map(|stop| {
                stop.vertex.map_or_else(|| end_clearance(stop.position), |vertex| roadmap.vertices()[vertex as usize])
            })
            .collect();
        let corners = roadmap.straighten(&vertices, |from, to| self.allows_shortcut(robot, &stops[from..=to]));

        let mut plan = self.schedule.plan(robot).clone();
        let first_new = plan.steps.len();
        for pair in corners.windows(2) {
            plan.push(stops[pair[1]].position, stops[pair[0] + 1].depart, stops[pair[1]].arrive, true);
        }
        let mut passed = Vec::new();
        for step in plan.steps.range(first_new..) {
            self.schedule.near_in(Layers::Rests, robot, &plan.size, &step.path, |booking, other, distance| {
                if booking.from < step.arrive && !way.in_the_way.contains(&booking.robot) {
                    passed.push((booking.robot, distance - plan.size.radius - other.size.radius));
                }
            });
        }
        for (other, gap) in passed {
            self.schedule.tolerate(other, gap);
        }
        self.set(robot, plan);
    }

    /// Whether the robot can go straight from the first of `stops` to the last, at the same times.
    fn allows_shortcut(&self, robot: RobotId, stops: &[Stop]) -> bool {
        let size = self.schedule.plan(robot).size;
        let (first, last) = (stops[0], stops[stops.len() - 1]);
        let path = Segment::new(first.position, last.position);
        let waited: f64 = stops[1..].windows(2).map(|pair| pair[1].depart - pair[0].arrive).sum();
        waited < LONGEST_SMOOTHED_WAIT
            && self.hazards.along(path, size.radius + size.margin).is_none()
            && timed_pieces(path, stops[1].depart, last.arrive).all(|(piece, depart, arrive)| {
                let mut is_clear = true;
                self.schedule.near_in(Layers::During(depart, arrive), robot, &size, &piece, |_, other, distance| {
                    is_clear &=
                        distance > size.planned_distance(&other.size).midpoint(size.conflict_distance(&other.size));
                });
                is_clear
            })
    }
}
