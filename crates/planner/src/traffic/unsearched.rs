//! Trips that need no search through the other robots' plans.

use swarm_protocol::RobotId;
use swarm_world::{Floor, Segment, Vec2};

use super::plan::Plan;
use super::release::is_open;
use super::schedule::{Booking, Use};
use super::steps::{Move, Size, Sweep};
use super::{HEAVY_TRAFFIC, Traffic};
use swarm_roadmap::Roadmaps;

impl Traffic {
    /// Sends off those of `robots` whose trips are across open floor, and leaves the others.
    pub(super) fn send_open_trips(&mut self, now: f64, robots: &mut Vec<RobotId>, floor: &Floor) {
        let needs_order = |robot: &&RobotId| {
            let plan = self.schedule.plan(**robot);
            !is_open(floor, &plan.size, Segment::new(plan.rest, self.trips[**robot].destination.unwrap_or(plan.rest)))
        };
        if self.schedule.in_order() + robots.iter().filter(needs_order).count() > HEAVY_TRAFFIC {
            return;
        }
        let leaving = robots.clone();
        robots.retain(|&robot| {
            let is_open_trip = self.is_open_trip(now, robot, &leaving, floor);
            if is_open_trip {
                self.send_unordered(now, robot, self.trips[robot].destination.as_slice().to_vec());
            }
            !is_open_trip
        });
    }

    /// Whether a robot can drive straight to its goal over open floor. Those of `leaving` are not in its way.
    fn is_open_trip(&self, now: f64, robot: RobotId, leaving: &[RobotId], floor: &Floor) -> bool {
        let (plan, trip) = (self.schedule.plan(robot), &self.trips[robot]);
        let path = Segment::new(plan.rest, trip.destination.unwrap_or(plan.rest));
        let mut is_free = now >= trip.ordered_until
            && floor.is_free(path.from)
            && is_open(floor, &plan.size, path)
            && self.hazards.along(path, 2.0 * plan.size.radius).is_none();
        let will_leave =
            |booking: &Booking, other: &Plan| other.steps.is_empty() && leaving.binary_search(&booking.robot).is_ok();
        let mut standing = Vec::new();
        for piece in path.pieces(1.0).filter(|_| is_free) {
            self.schedule.near(robot, &plan.size, &Sweep::round(piece), |booking, other, _| {
                if booking.kind == Use::Rest && other.steps.is_empty() && !will_leave(booking, other) {
                    standing.push((booking.path.from, other.size));
                }
            });
        }
        // One robot in the way is steered round. Two with no room between them may be part of a wall.
        let leave_no_gap = |a: &(Vec2, Size), b: &(Vec2, Size)| {
            a.0 != b.0 && a.0.distance(b.0) < plan.size.planned_distance(&a.1) + plan.size.planned_distance(&b.1)
        };
        is_free &= !standing.iter().any(|a| standing.iter().any(|b| leave_no_gap(a, b)));
        self.schedule.near(robot, &plan.size, &Sweep::round(Segment::new(path.to, path.to)), |booking, other, _| {
            is_free &= will_leave(booking, other)
        });
        if plan.footprint.is_some() {
            // It must be free to turn whichever way avoidance takes it.
            self.schedule
                .near(robot, &plan.size, &Sweep::round(Segment::new(path.from, path.from)), |_, _, _| is_free = false);
            is_free &= !trip.is_served_by(path.from);
        }
        is_free
    }

    /// Spares a footprint the search of its whole roadmap, if its quick route meets no other robot's plan.
    pub(super) fn send_by_quick_route(&mut self, now: f64, robot: RobotId, roadmaps: &mut Roadmaps) -> bool {
        let (trip, mut plan) = (&self.trips[robot], self.schedule.plan(robot).clone());
        let is_untroubled = self.ordered && now >= trip.ordered_until && trip.held_up.is_none();
        let route = trip.model.footprint.as_ref().zip(trip.destination).filter(|_| is_untroubled).and_then(
            |(footprint, place)| {
                roadmaps
                    .posed(footprint, trip.pose_error, &[plan.rest, place])
                    .quick_route(plan.pose(), trip.goal_at(place))
            },
        );
        let Some(route) = route else { return false };
        let mut is_clear = true;
        for pose in &route[1..] {
            let mv = Move { path: Segment::new(plan.rest, pose.position), yaws: [plan.yaw, pose.yaw, pose.yaw] };
            plan.sweeps(&mv, |sweep| {
                is_clear &= self.hazards.beside(sweep, &plan.size, plan.size.margin).is_none();
                self.schedule.near(robot, &plan.size, sweep, |_, _, _| is_clear = false);
            });
            let depart = plan.end_time().max(now);
            plan.push(mv, depart, depart + mv.duration(&plan.size), true);
        }
        if is_clear {
            tracing::debug!(now, robot, "planned alone");
            self.schedule.replace(robot, Some(plan));
        }
        is_clear
    }

    pub(super) fn send_unordered(&mut self, now: f64, robot: RobotId, corners: Vec<Vec2>) {
        let mut plan = self.schedule.plan(robot).clone();
        for corner in corners {
            let depart = plan.end_time().max(now);
            let yaw = if plan.footprint.is_some() { (corner - plan.rest).to_angle() } else { 0.0 };
            let mv = Move::straight(Segment::new(plan.rest, corner), yaw);
            plan.push(mv, depart, depart + mv.duration(&plan.size), false);
        }
        self.schedule.replace(robot, Some(plan));
        self.trips[robot].held_up = None;
    }
}
