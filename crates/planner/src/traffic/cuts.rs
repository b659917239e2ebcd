//! Cuts plans short where they no longer hold.

use std::collections::VecDeque;

use swarm_protocol::{AgentState, RobotId};
use swarm_world::{Bounds, Vec2};

use super::Traffic;
use super::plan::Plan;
use super::schedule::Use;
use super::steps::{STEP_LENGTH, Size, Step};
use crate::arbiter::Arbiter;

/// One cut leads to others, and in a large fleet to all. Past this many, a plan is spared if the robot that stands in
/// its way has time to leave.
const MOST_EAGER_CUTS: usize = 48;
/// That is so if the plan has this many steps to go until then, beyond those released.
const NOTICE: usize = 4;

impl Traffic {
    /// Cuts the plans that run into a hazard within `bounds`. Open trips steer round robots by themselves.
    pub(super) fn avoid_hazards(&mut self, now: f64, bounds: Bounds, open_trips_too: bool, arbiter: &Arbiter) {
        let hits = self.schedule.plans().filter_map(|(robot, plan)| {
            let (gap, near) = (0.3 * plan.size.margin, bounds.grown(2.0 * plan.size.radius + STEP_LENGTH));
            let is_blocked = |step: &Step| {
                (step.ordered || open_trips_too)
                    && near.contains(step.path.to)
                    && self.hazards.beside(&plan.sweep(step.path, step.yaws), &plan.size, gap).is_some()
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
    pub(super) fn break_jam(&mut self, now: f64, place: Vec2, arbiter: &Arbiter) {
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

    pub(super) fn restart(&mut self, now: f64, report: &AgentState, arbiter: &Arbiter) {
        self.cut(now, vec![(report.robot, 0)], arbiter);
    }

    /// Cuts the plans that were spared in vain: the robot in their way has found no way out in time.
    pub(super) fn cut_spared(&mut self, now: f64, arbiter: &Arbiter) {
        let mut cuts = Vec::new();
        for robot in std::mem::take(&mut self.in_the_way) {
            if let Some(plan) = self.schedule.get(robot).filter(|_| self.schedule.rest_needed_at(robot).is_finite()) {
                let (passers, tolerated_gap) = self.passers(robot, plan);
                cuts.extend(passers);
                self.schedule.tolerate(robot, tolerated_gap);
                self.trips[robot].retry_at = now;
            }
        }
        self.cut(now, cuts, arbiter);
    }

    /// Cuts each plan to at most so many steps; with none, the robot stands where it is. Each robot then rests at a
    /// place that other plans may need, and those are cut in turn.
    fn cut(&mut self, now: f64, cuts: Vec<(RobotId, usize)>, arbiter: &Arbiter) {
        let (mut cuts, mut standing, mut made) = (VecDeque::from(cuts), Vec::new(), 0);
        while let Some((robot, count)) = cuts.pop_front() {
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
                    let (size, footprint) =
                        (Size::new(&trip.model, report.radius, report.pose_error), trip.model.footprint.clone());
                    (trip.pose_error, trip.advanced_at) = (report.pose_error, now);
                    trip.is_unsettled =
                        footprint.is_some() && (report.twist.linear > 0.02 || report.twist.angular.abs() > 0.1);
                    Plan::standing(size, footprint, self.new_route(), report.pose)
                }
            };
            let (passers, tolerated_gap) = self.passers(robot, &plan);
            made += 1;
            let is_eager = self.trips.len() <= MOST_EAGER_CUTS || made + cuts.len() + passers.len() <= MOST_EAGER_CUTS;
            for (other, step) in passers {
                if is_eager || step < self.schedule.plan(other).released + NOTICE {
                    cuts.push_back((other, step));
                } else if self.in_the_way.last() != Some(&robot) {
                    self.in_the_way.push(robot);
                }
            }
            self.schedule.replace(robot, Some(Plan { tolerated_gap, ..plan }));
            self.trips[robot].retry_at = now;
        }
    }

    /// The other robots' steps that lead through the rest of `plan`, and the least gap at which the others pass it.
    fn passers(&self, robot: RobotId, plan: &Plan) -> (Vec<(RobotId, usize)>, f64) {
        let (mut passers, mut tolerated_gap) = (Vec::new(), f64::INFINITY);
        self.schedule.near(robot, &plan.size, &plan.resting(), |booking, other, distance| {
            let gap = distance - plan.size.radius - other.size.radius;
            match booking.kind {
                Use::Move if gap < 0.02 => passers.push((booking.robot, other.step_to(booking.waypoint))),
                Use::Move => tolerated_gap = tolerated_gap.min(gap - 1e-6),
                Use::Wait | Use::Rest => {}
            }
        });
        (passers, tolerated_gap)
    }

    fn new_route(&mut self) -> u64 {
        self.last_route = self.last_route.wrapping_add(1);
        self.last_route
    }
}
