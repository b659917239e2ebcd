//! Routes and traffic order. Safety does not depend on any of this, so plans can be torn up at any time.
//!
//! This file keeps the schedule true to what robots report: it cuts plans short where they no longer hold.

mod dispatch;
mod draft;
mod hazards;
mod plan;
mod priority;
mod release;
mod round;
mod schedule;
mod search;
mod trip;
mod untangle;
mod windows;

use swarm_protocol::{AgentState, Guidance, PERIOD, RobotId, Roster, Space, Status, Waypoint};
use swarm_world::{Bounds, Segment, Vec2};

use crate::arbiter::Arbiter;
use crate::roadmaps::{Roadmaps, route_radius};
use hazards::Hazards;
use plan::{Plan, Size};
use schedule::{Schedule, Use};
use trip::Trip;

/// An obstacle that nobody has had to wait for is believed for this long, s.
const OBSTACLE_MEMORY: f64 = 300.0;

#[derive(Debug)]
pub(crate) struct Traffic {
    /// Off for study: every robot is sent along its shortest route.
    ordered: bool,
    trips: Vec<Trip>,
    schedule: Schedule,
    hazards: Hazards,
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
        for (robot, trip) in self.trips.iter_mut().enumerate() {
            let horizon = trip.model.max_speed * (3.0 + arbiter.report(robot).map_or(0.0, round_trip).min(6.0)) + 0.5;
            // Looking for a way across open floor is dear, and can wait a moment.
            let may_cross = now >= trip.ordered_until && (robot as u64 + sequence).is_multiple_of(4);
            trip.awaited = release::release(&mut self.schedule, robot, horizon, may_cross.then_some(roadmaps.floor()));
        }
    }

    pub fn guidance(&self, robot: RobotId) -> Guidance {
        let trip = &self.trips[robot];
        let errand = trip.errand.map(|errand| errand.id);
        let Some(plan) = self.schedule.get(robot) else {
            return Guidance { errand, beyond: Status::AwaitingPlanner, ..Guidance::default() };
        };
        let openness = [false].into_iter().chain(plan.steps.iter().map(|step| step.open));
        let waypoints = plan.points().zip(openness).map(|(position, open)| Waypoint { position, open });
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
            waypoints: waypoints.take(plan.released + 1).collect(),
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
                || (trip.is_served_by(plan.rest) && !trip.is_served_by(position)));
        if self.ordered && plan.steps.front().is_some_and(|step| trip.is_stuck(now, round_trip, step.open)) {
            tracing::debug!(now, robot, %position, "jam");
            trip.suffer_setback(now, position, position);
            self.break_jam(now, position, arbiter);
        } else if has_strayed || is_new_errand {
            self.restart(now, report, arbiter);
        }

        let is_robot = |point: Vec2| {
            (0..self.trips.len()).filter_map(|other| arbiter.report(other)).any(|other| {
                other.pose.position.distance(point) < other.radius + other.pose_error + report.pose_error + 0.02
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

    /// Cuts the plans that run into a hazard within `bounds`. Open trips steer round robots by themselves.
    fn avoid_hazards(&mut self, now: f64, bounds: Bounds, open_trips_too: bool, arbiter: &Arbiter) {
        let hits = self.schedule.plans().filter_map(|(robot, plan)| {
            let (reach, near) =
                (plan.size.radius + 0.3 * plan.size.margin, bounds.grown(2.0 * plan.size.radius + plan::STEP_LENGTH));
            let is_blocked = |step: &plan::Step| {
                (step.ordered || open_trips_too)
                    && near.contains(step.path.to)
                    && self.hazards.along(step.path, reach).is_some()
            };
            // A step less, so that the robot does not stand with its nose against the hazard.
            Some((robot, plan.steps.iter().position(is_blocked)?.saturating_sub(1)))
        });
        let cuts: Vec<(RobotId, usize)> = hits.collect();
        if self.ordered {
            self.cut(now, cuts, arbiter);
        }
    }

    /// Has the robots around a jam stand, so that they are planned for afresh, and in order.
    fn break_jam(&mut self, now: f64, place: Vec2, arbiter: &Arbiter) {
        let is_near = |robot: RobotId, plan: &Plan| {
            arbiter.report(robot).is_some_and(|report| report.pose.position.distance(place) < 6.0 * plan.size.radius)
        };
        let jammed: Vec<(RobotId, usize)> =
            self.schedule.plans().filter(|(robot, plan)| is_near(*robot, plan)).map(|(robot, _)| (robot, 0)).collect();
        for &(robot, _) in &jammed {
            self.trips[robot].ordered_until = now + 30.0;
        }
        self.cut(now, jammed, arbiter);
    }

    fn restart(&mut self, now: f64, report: &AgentState, arbiter: &Arbiter) {
        self.cut(now, vec![(report.robot, 0)], arbiter);
    }

    /// Cuts each plan to at most so many steps; with none, the robot stands where it is. Each robot then rests at a
    /// place that other plans may need, and those are cut in turn.
    fn cut(&mut self, now: f64, mut cuts: Vec<(RobotId, usize)>, arbiter: &Arbiter) {
        let mut standing = Vec::new();
        while let Some((robot, count)) = cuts.pop() {
            let Some(report) = arbiter.report(robot).filter(|_| !standing.contains(&robot)) else { continue };
            let kept = self.schedule.get(robot).filter(|plan| count.min(plan.released) > 0).cloned();
            let plan = match kept {
                Some(plan) if count >= plan.steps.len() => continue,
                Some(mut plan) => {
                    // A robot may be past what is taken back, so it must count its waypoints afresh.
                    plan.route = if count < plan.released { self.new_route() } else { plan.route };
                    plan.truncate(count.min(plan.released));
                    plan
                }
                None => {
                    standing.push(robot);
                    let trip = &mut self.trips[robot];
                    (trip.route_radius, trip.advanced_at) = (route_radius(report.radius, report.pose_error), now);
                    let size = Size::new(report.radius, report.pose_error, trip.model.max_speed);
                    Plan::standing(size, self.new_route(), report.pose.position)
                }
            };
            let mut tolerated_gap = f64::INFINITY;
            self.schedule.near(robot, &plan.size, &Segment::new(plan.rest, plan.rest), |booking, other, distance| {
                let gap = distance - plan.size.radius - other.size.radius;
                match booking.kind {
                    Use::Move if gap < 0.02 => {
                        cuts.push((booking.robot, (booking.waypoint - other.waypoint_after(0)) as usize))
                    }
                    Use::Move => tolerated_gap = tolerated_gap.min(gap - 1e-6),
                    Use::Wait | Use::Rest => {}
                }
            });
            self.schedule.replace(robot, Some(Plan { tolerated_gap, ..plan }));
            self.trips[robot].retry_at = now;
        }
    }

    fn new_route(&mut self) -> u64 {
        self.last_route = self.last_route.wrapping_add(1);
        self.last_route
    }

    fn retry_all(&mut self, may_have_ended: impl Fn(Status) -> bool) {
        for trip in self.trips.iter_mut().filter(|trip| trip.held_up.is_some_and(&may_have_ended)) {
            trip.retry_at = f64::NEG_INFINITY;
        }
    }
}
