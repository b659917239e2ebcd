//! Routes and traffic order. Safety does not depend on any of this, so plans can be torn up at any time.
//!
//! This file keeps the schedule true to what robots report.

mod chart;
mod cuts;
mod dispatch;
mod draft;
mod hazards;
mod plan;
mod priority;
mod release;
mod round;
mod schedule;
mod search;
mod smoothing;
mod steps;
mod trip;
mod unsearched;
mod untangle;
mod windows;

use swarm_protocol::{AgentState, Failure, Guidance, PERIOD, RobotId, Roster, Space, Status};
use swarm_world::{Segment, Vec2, wrap_angle};

use crate::arbiter::Arbiter;
use hazards::Hazards;
use plan::Plan;
use schedule::Schedule;
use swarm_roadmap::Roadmaps;
use trip::Trip;

/// An obstacle that nobody has had to wait for is believed for this long, s.
const OBSTACLE_MEMORY: f64 = 300.0;
/// While more robots than this take turns, none passes out of turn: it would meet queues, and a jam is dear to mend.
const HEAVY_TRAFFIC: usize = 150;

#[derive(Debug)]
pub(crate) struct Traffic {
    /// Off for study: every robot is sent along its shortest route.
    ordered: bool,
    trips: Vec<Trip>,
    schedule: Schedule,
    hazards: Hazards,
    /// Robots that were cut short in the way of later steps, and must be planned out of it.
    in_the_way: Vec<RobotId>,
    last_route: u64,
    retimed_at: f64,
    /// Goals that were given together arrive apart. Since when they have been coming in, and until when planning
    /// waits for more.
    gathering: Option<(f64, f64)>,
}

impl Traffic {
    pub fn new(roster: &Roster, incarnation: u64, ordered: bool) -> Self {
        Self {
            ordered,
            trips: roster.iter().map(|member| Trip::idle(member.model.clone())).collect(),
            schedule: Schedule::new(roster.len()),
            hazards: Hazards::default(),
            in_the_way: Vec::new(),
            // Robots must not mistake a new planner's route for one that they know.
            last_route: incarnation.wrapping_mul(0x9E37_79B9_7F4A_7C15),
            retimed_at: f64::NEG_INFINITY,
            gathering: None,
        }
    }

    pub fn step(&mut self, now: f64, sequence: u64, arbiter: &Arbiter, roadmaps: &mut Roadmaps) {
        let round_trip =
            |report: &AgentState| report.receipt.map_or(0, |receipt| sequence - receipt.sequence) as f64 * PERIOD;
        self.hazards.forget_before(now - OBSTACLE_MEMORY);
        for robot in 0..self.trips.len() {
            match arbiter.live_report(now, robot).filter(|report| !report.status.ignores_routes()) {
                Some(report) => self.follow(now, report, round_trip(report), arbiter),
                None => self.treat_as_obstacle(now, robot, arbiter),
            }
        }
        if self.gathering.is_none_or(|(_, until)| now >= until) || self.trips.iter().all(|trip| trip.errand.is_some()) {
            self.gathering = None;
            self.plan_round(now, roadmaps);
        }
        self.cut_spared(now, arbiter);
        let is_heavy = self.schedule.in_order() > HEAVY_TRAFFIC;
        for (robot, trip) in self.trips.iter_mut().enumerate() {
            let horizon = trip.model.max_speed * (3.0 + arbiter.report(robot).map_or(0.0, round_trip).min(6.0)) + 0.5;
            // Looking for a way across open floor is dear, and can wait a moment.
            let may_cross = !is_heavy && now >= trip.ordered_until && (robot as u64 + sequence).is_multiple_of(4);
            trip.awaited = release::release(&mut self.schedule, robot, horizon, may_cross.then_some(roadmaps.floor()));
        }
    }

    pub fn guidance(&self, robot: RobotId) -> Guidance {
        let trip = &self.trips[robot];
        let errand = trip.errand.map(|errand| errand.id);
        let Some(plan) = self.schedule.get(robot) else {
            return Guidance { errand, beyond: Status::AwaitingPlanner, ..Guidance::default() };
        };
        let at_rest = if errand.is_some() { Status::Arrived } else { Status::Idle };
        let beyond = match trip.held_up {
            Some(failed @ Status::Failed(_)) => failed,
            _ if plan.released < plan.steps.len() => trip.awaited.unwrap_or(Status::AwaitingPlanner),
            held_up => held_up.unwrap_or(at_rest),
        };
        Guidance {
            route: plan.route,
            errand,
            first: plan.reached,
            waypoints: plan.waypoints(),
            beyond,
            remaining: plan.length,
        }
    }

    pub fn plan(&self, robot: RobotId) -> Vec<Vec2> {
        self.schedule.get(robot).map(|plan| plan.points().collect()).unwrap_or_default()
    }

    pub fn revision(&self, robot: RobotId) -> u64 {
        self.schedule.revision(robot)
    }

    /// Brings a robot's plan into line with its report.
    fn follow(&mut self, now: f64, report: &AgentState, round_trip: f64, arbiter: &Arbiter) {
        let (robot, position) = (report.robot, report.pose.position);
        let is_new_errand = self.trips[robot].errand.map(|errand| errand.id) != report.errand.map(|errand| errand.id);
        if is_new_errand && self.trips[robot].errand.is_none() {
            let (since, wait) = (self.gathering.map_or(now, |(since, _)| since), 0.75 * round_trip.min(2.0));
            self.gathering = Some((since, (now + wait).min(since + 3.0 * wait)));
        }
        if is_new_errand {
            self.trips[robot].begin(now, report.errand);
            self.retry_all(|status| status == Status::GoalTaken(robot));
        }
        self.trips[robot].errand = report.errand;
        let Some(plan) = self.schedule.get(robot) else {
            if self.hazards.robot(robot).is_some() {
                self.hazards.set_robot(robot, None);
                self.retry_all(|_| true);
            }
            return self.restart(now, report, arbiter);
        };

        let is_on_route = report.progress.route == plan.route;
        let has_advanced = is_on_route && self.schedule.advance(robot, report.progress.waypoint);
        let (plan, trip) = (self.schedule.plan(robot), &mut self.trips[robot]);
        let distance = position.distance(plan.rest);
        if has_advanced || plan.released == 0 || distance < trip.nearest - 0.2 {
            (trip.advanced_at, trip.nearest) = (now, distance);
        }
        let has_strayed = plan.steps.is_empty()
            && (distance > 0.08 + 2.0 * report.pose_error
                || (plan.footprint.is_some()
                    && ((trip.is_unsettled && now >= trip.retry_at)
                        || wrap_angle(report.pose.yaw - plan.yaw).abs() > 0.15))
                || (trip.is_met_by(plan.pose()) && !trip.is_met_by(report.pose)));
        trip.is_unsettled &= plan.steps.is_empty();
        if self.ordered && plan.steps.front().is_some_and(|step| trip.is_stuck(now, round_trip, step.open)) {
            tracing::debug!(now, robot, %position, open = plan.steps[0].open, "jam");
            let under_way = self.under_way();
            self.trips[robot].suffer_setback(now, position, Failure::Obstructed(position), under_way);
            self.break_jam(now, position, arbiter);
        } else if has_strayed || is_new_errand {
            self.restart(now, report, arbiter);
        }

        let is_robot = |point: Vec2| {
            (0..self.trips.len()).filter_map(|other| arbiter.report(other)).any(|other| {
                self.trips[other.robot].model.gap(other.pose, &Segment::new(point, point))
                    < other.pose_error + report.pose_error + 0.02
            })
        };
        let points: Vec<Vec2> = report.obstacles.iter().copied().filter(|&point| !is_robot(point)).collect();
        if let Some(bounds) = self.hazards.sight(now, points.into_iter()) {
            self.avoid_hazards(now, bounds, true, arbiter);
        }
    }

    fn treat_as_obstacle(&mut self, now: f64, robot: RobotId, arbiter: &Arbiter) {
        if self.schedule.get(robot).is_some() {
            self.schedule.replace(robot, None);
        }
        let space = arbiter.space(robot);
        let differs = |a: Space, b: Space| a.reach.iter().zip(b.reach).any(|(a, b)| (a - b).abs() > 0.08);
        let known = self.hazards.robot(robot);
        if known.zip(space).map_or(known.is_some() != space.is_some(), |(known, space)| differs(known, space)) {
            self.hazards.set_robot(robot, space);
            match space {
                Some(space) => self.avoid_hazards(now, space.bounds(), false, arbiter),
                None => self.retry_all(|_| true),
            }
        }
    }

    /// How many robots have yet to come to rest at their goals.
    fn under_way(&self) -> usize {
        let is_there = |trip: &Trip, plan: &Plan| plan.steps.is_empty() && trip.is_met_by(plan.pose());
        let trips = self.schedule.plans().map(|(robot, plan)| (&self.trips[robot], plan));
        trips.filter(|(trip, plan)| trip.destination.is_some() && !is_there(trip, plan)).count()
    }

    fn retry_all(&mut self, may_have_ended: impl Fn(Status) -> bool) {
        for trip in self.trips.iter_mut().filter(|trip| trip.held_up.is_some_and(&may_have_ended)) {
            trip.retry_at = f64::NEG_INFINITY;
        }
    }
}
