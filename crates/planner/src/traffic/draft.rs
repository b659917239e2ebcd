//! Changes to the schedule that can be taken back.

use swarm_protocol::RobotId;
use swarm_world::{Segment, Vec2};

use super::chart::Chart;
use super::hazards::Hazards;
use super::plan::Plan;
use super::schedule::{Layers, Schedule};
use super::search::{Search, Stop, Target};
use super::steps::Move;
use super::trip::Trip;
use super::windows::{Manners, Outlook, Part};
use swarm_roadmap::Roadmaps;

/// Expanding a node for a footprint counts as so many for a disc.
const FOOTPRINT_WORK: usize = 8;

/// One round of planning.
pub struct Draft<'a> {
    pub now: f64,
    pub schedule: &'a mut Schedule,
    pub hazards: &'a Hazards,
    pub roadmaps: &'a mut Roadmaps,
    pub trips: &'a [Trip],
    /// How many nodes the searches have expanded.
    pub work: usize,
    /// The part of that which was for footprints.
    pub footprint_work: usize,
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
        self.squared_distances(point).any(|squared| squared < distance * distance)
    }

    pub fn distance(&self, point: Vec2) -> f64 {
        self.squared_distances(point).fold(f64::INFINITY, f64::min).sqrt()
    }

    fn squared_distances(&self, point: Vec2) -> impl Iterator<Item = f64> {
        self.stops.windows(2).map(move |pair| Segment::new(pair[0].position, pair[1].position).distance_squared(point))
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
        let rest = self.schedule.plan(robot).pose();
        self.trips[robot].is_met_by(rest).then_some(rest.position)
    }

    pub fn chart(&mut self, robot: RobotId) -> Chart {
        let (trip, rest) = (&self.trips[robot], self.schedule.plan(robot).rest);
        let (places, is_idle) = ([rest, trip.destination.unwrap_or(rest)], trip.destination.is_none());
        let Some(footprint) = &trip.model.footprint else {
            return Chart { core: self.roadmaps.covering(trip.route_radius(), &places), poses: None, is_idle };
        };
        let poses = self.roadmaps.posed(footprint, trip.pose_error, &places).clone();
        Chart { core: poses.core().clone(), poses: Some(poses), is_idle }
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
        let chart = self.chart(robot);
        let outlook =
            Outlook { schedule: self.schedule, robot, plan: self.schedule.plan(robot), now: self.now, manners };
        let mut left = budget;
        let stops = Search::new(&outlook, &chart, self.hazards, target, barred)
            .run(|place| self.trips[robot].goal_at(place), &mut left);
        let work = (budget - left + 20) * if chart.poses.is_some() { FOOTPRINT_WORK } else { 1 };
        self.work += work;
        self.footprint_work += if chart.poses.is_some() { work } else { 0 };
        let stops = stops?;

        let mut in_the_way = Vec::new();
        for pair in stops.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let link = match (from.vertex, to.vertex) {
                (None, None) => Some(Part::Direct),
                (None, Some(_)) => Some(Part::Entry),
                (Some(_), None) => Some(Part::Exit),
                (Some(_), Some(_)) => chart.poses.as_ref().map(|_| Part::Edge),
            };
            let place = (Move::still(to.position, to.yaws[1]), to.vertex.map_or(Part::Destination, |_| Part::Vertex));
            for (mv, part) in link.map(|part| (from.move_to(&to), part)).into_iter().chain([place]) {
                outlook.conflicts(Layers::Rests, &mv, part, |booking, _| {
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
        let (chart, stops) = (self.chart(robot), &way.stops);
        let moves = match &chart.poses {
            Some(poses) => self.smooth_turns(robot, poses, stops),
            None => self.smooth(robot, &chart.core, stops),
        };
        let mut plan = self.schedule.plan(robot).clone();
        let (first_new, mut from) = (plan.steps.len(), 0);
        for (to, yaws) in moves {
            let mv = Move { path: Segment::new(plan.rest, stops[to].position), yaws: [plan.yaw, yaws[0], yaws[1]] };
            plan.push(mv, stops[from + 1].depart, stops[to].arrive, true);
            from = to;
        }
        let mut passed = Vec::new();
        for step in plan.steps.range(first_new..) {
            let sweep = plan.sweep(step.path, step.yaws);
            self.schedule.near_in(Layers::Rests, robot, &plan.size, &sweep, |booking, other, distance| {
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
}
