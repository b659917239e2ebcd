//! A round of planning: who needs a plan, and what to say to those left waiting.

use std::sync::Arc;

use swarm_protocol::{Failure, RobotId, Status};
use swarm_roadmap::{PoseRoadmap, path_length, settle};
use swarm_world::{Goal, Pose, Segment, Vec2};

use super::Traffic;
use super::dispatch::{Setback, Yielding, go};
use super::draft::Draft;
use super::hazards::Hazard;
use super::plan::Plan;
use super::priority::dispatch;
use super::search::Target;
use super::windows::Manners;
use swarm_roadmap::{Roadmaps, corners};

/// How long a robot without a way waits before the next try, unless something changes first, s.
const RETRY_AFTER: f64 = 4.0;
/// The search nodes that are spent on such tries, while other robots drive.
const WORK_EACH_SECOND: f64 = 4_000.0;
/// Tries for footprints are dear, and are up to this far apart even while all robots stand, s.
const LONGEST_PAUSE: f64 = 24.0;
/// An obstacle in a robot's only way is looked at again after this long, s.
const SECOND_LOOK: f64 = 10.0;

impl Traffic {
    pub(super) fn plan_round(&mut self, now: f64, roadmaps: &mut Roadmaps) {
        let mut robots: Vec<RobotId> = (self.schedule.plans())
            .filter(|&(robot, plan)| {
                let trip = &self.trips[robot];
                trip.destination.is_some() && !trip.is_met_by(plan.pose()) && now >= trip.retry_at && !trip.is_unsettled
            })
            .map(|(robot, _)| robot)
            .collect();
        robots.retain(|&robot| self.settle_destination(robot, roadmaps));
        if robots.is_empty() {
            return;
        }
        let steps: usize = self.schedule.plans().map(|(_, plan)| plan.steps.len()).sum();
        if now - self.retimed_at > steps as f64 / 2000.0 || !self.in_the_way.is_empty() {
            self.schedule.retime(now);
            self.retimed_at = now;
        }
        self.send_open_trips(now, &mut robots, roadmaps.floor());
        if let [robot] = robots[..]
            && self.send_by_quick_route(now, robot, roadmaps)
        {
            return;
        }

        // One roadmap that covers them all, rather than one that grows with each.
        let places: Vec<Vec2> = (robots.iter())
            .flat_map(|&robot| [Some(self.schedule.plan(robot).rest), self.trips[robot].destination])
            .flatten()
            .collect();
        let mut routes = Vec::new();
        for robot in robots {
            if let Some(footprint) = &self.trips[robot].model.footprint {
                self.line_up(robot, roadmaps.posed(footprint, self.trips[robot].pose_error, &places));
            }
            let (trip, start) = (&mut self.trips[robot], self.schedule.plan(robot).pose());
            let goal = trip.goal_at(trip.destination.unwrap_or(start.position));
            let route = match &trip.model.footprint {
                Some(footprint) => Arc::make_mut(roadmaps.posed(footprint, trip.pose_error, &places))
                    .route_by_vertices(start, goal)
                    .map(corners),
                None => roadmaps.covering(trip.route_radius(), &places).route(start.position, goal.position),
            };
            match route {
                Ok(route) if !self.ordered => self.send_unordered(now, robot, route[1..].to_vec()),
                Ok(route) => {
                    trip.time_alone = path_length(&route) / trip.model.max_speed;
                    routes.push((robot, route));
                }
                // An estimate may wander while the robot stands, into a wall that it is close to, and out again.
                Err(failure @ (Failure::StartBlocked | Failure::NoRoomToTurn(_)))
                    if trip.may_have_wandered(roadmaps.floor(), start) =>
                {
                    (trip.held_up, trip.retry_at) = (Some(Status::AwaitingPlanner), now + 1.0);
                    trip.is_unsettled = true;
                    trip.suffer_setback(now, start.position, failure, 0);
                }
                Err(failure) => trip.fail(failure),
            }
        }
        if !routes.is_empty() {
            self.plan_in_order(now, &routes, roadmaps);
        }
    }

    fn plan_in_order(&mut self, now: f64, routes: &[(RobotId, Vec<Vec2>)], roadmaps: &mut Roadmaps) {
        let robots: Vec<RobotId> = routes.iter().map(|route| route.0).collect();
        let hazard_on = |(robot, route): &(RobotId, Vec<Vec2>)| {
            let size = self.schedule.plan(*robot).size;
            let mut legs = route.windows(2).map(|pair| Segment::new(pair[0], pair[1]));
            Some((*robot, legs.find_map(|leg| self.hazards.along(leg, size.radius + size.margin))?))
        };
        let hazards_met: Vec<(RobotId, Hazard)> = routes.iter().filter_map(hazard_on).collect();
        let hazard_on_route = |robot| hazards_met.iter().find(|met| met.0 == robot).map(|met| met.1);
        let (schedule, hazards, trips) = (&mut self.schedule, &self.hazards, &self.trips);
        let mut draft =
            Draft { now, schedule, hazards, roadmaps, trips, work: 0, footprint_work: 0, replaced: Vec::new() };
        // Finding that hazards bar the way is far cheaper with the other robots left out.
        let (barred, others): (Vec<RobotId>, Vec<RobotId>) = robots.iter().partition(|&&robot| {
            let (alone, goal) =
                (Manners { toll: &|_, _| 0.0, notice: None }, trips[robot].destination.unwrap_or_default());
            hazard_on_route(robot).is_some()
                && draft.find(robot, Target::Place(goal), alone, &|_| false, usize::MAX).is_none()
        });
        let mut setbacks = dispatch(&mut draft, &others);
        setbacks.extend(barred.into_iter().map(|robot| (robot, Setback::NoWay)));
        tracing::debug!(now, ?robots, work = draft.work, "planned");
        for &(robot, setback) in &setbacks {
            if let (Setback::GoalTaken(_), Some(goal)) = (setback, trips[robot].destination)
                && !matches!(trips[robot].held_up, Some(Status::GoalTaken(_)))
            {
                let checkpoint = draft.checkpoint();
                go(&mut draft, robot, Target::Beside(goal), 5.0, Yielding::Aside, checkpoint);
            }
        }

        // A search for a way through robots that will stand as they did is worth repeating only if it is cheap.
        let all_at_rest = draft.schedule.plans().map(|(_, plan)| plan.end_time()).fold(now, f64::max);
        let pause = (draft.footprint_work as f64 / WORK_EACH_SECOND).clamp(RETRY_AFTER, LONGEST_PAUSE);
        let retry_at = (now + draft.work as f64 / WORK_EACH_SECOND).min(all_at_rest).max(now + pause);
        let were_some_put_off = setbacks.iter().any(|setback| setback.1 == Setback::PutOff);
        let under_way = self.under_way();
        for robot in robots {
            self.trips[robot].held_up = None;
        }
        for (robot, setback) in setbacks {
            let plan = self.schedule.plan(robot);
            let trip = &mut self.trips[robot];
            let is_traffic = !matches!(setback, Setback::GoalTaken(_)) && hazard_on_route(robot).is_none();
            // Those that were put off have their next try first.
            trip.retry_at = match setback {
                Setback::NoWay if is_traffic => retry_at + if were_some_put_off { 2.0 * RETRY_AFTER } else { 0.0 },
                Setback::PutOff => retry_at,
                _ => now + RETRY_AFTER,
            };
            let (status, obstruction) = match (setback, hazard_on_route(robot)) {
                (Setback::GoalTaken(owner), _) => (Status::GoalTaken(owner), None),
                (_, Some(Hazard::Robot(other))) => {
                    let bounds = self.hazards.robot(other).map(|space| space.bounds());
                    (Status::BlockedByRobot(other), bounds.map(|bounds| bounds.centre()))
                }
                (_, Some(Hazard::Obstacle(place))) => {
                    self.hazards.forget_before(now - SECOND_LOOK);
                    (Status::BlockedByObstacle(place), Some(place))
                }
                (_, None) => (Status::HemmedIn, Some(plan.rest)),
            };
            trip.held_up = Some(status);
            // Being put off is no fault of the robot's way, unless nobody gets anywhere.
            if let Some(obstruction) = obstruction.filter(|_| setback != Setback::PutOff || all_at_rest <= now) {
                let to_blame = if is_traffic { under_way } else { 0 };
                trip.suffer_setback(now, plan.rest, Failure::Obstructed(obstruction), to_blame);
            }
        }
    }

    /// Between other robots or things, a footprint can only leave, pass and arrive straight, so it needs places in line.
    fn line_up(&self, robot: RobotId, roadmap: &mut Arc<PoseRoadmap>) {
        let (plan, trip) = (self.schedule.plan(robot), &self.trips[robot]);
        let goal = trip.destination.and_then(|position| Some(Pose { position, yaw: trip.goal_at(position).yaw? }));
        let is_cramped = |end: &Pose| {
            let reach = |other: &Plan| 1.2 * plan.size.planned_distance(&other.size);
            let is_near = |(other, others): (RobotId, &Plan)| {
                let mut places = [others.rest].into_iter().chain(self.trips[other].destination);
                other != robot && places.any(|place| place.distance(end.position) < reach(others))
            };
            self.schedule.plans().any(is_near) || self.hazards.nearest(end.position, 1.2 * plan.size.radius).is_some()
        };
        let gaps = self.hazards.gaps_near(plan.rest, 2.0 * plan.size.core..2.0 * (plan.size.radius + 0.1));
        for pose in [plan.pose()].into_iter().chain(goal).filter(is_cramped).chain(gaps) {
            Arc::make_mut(roadmap).add_in_line(pose);
        }
    }

    /// Moves the destination to where the robot fits, or fails the errand.
    fn settle_destination(&mut self, robot: RobotId, roadmaps: &mut Roadmaps) -> bool {
        let trip = &mut self.trips[robot];
        let Some(errand) = trip.errand else { return false };
        let (start, goal) = (self.schedule.plan(robot).rest, errand.goal.position);
        if !roadmaps.floor().contains(goal) || !roadmaps.is_in_reach(start, goal) {
            trip.fail(Failure::GoalOutsideMap);
            return false;
        }
        trip.destination = match &trip.model.footprint {
            Some(footprint) => {
                let roadmap = roadmaps.posed(footprint, trip.pose_error, &[start, goal]);
                // A robot that only faces the wrong way turns where it is.
                let can_turn =
                    trip.is_served_by(start) && !roadmap.arrivals(Goal { position: start, ..errand.goal }).is_empty();
                if can_turn { Some(start) } else { roadmap.settle(errand.goal, 0.7 * errand.tolerance) }
            }
            None => settle(roadmaps.floor(), goal, Roadmaps::rounded(trip.route_radius()), 0.8 * errand.tolerance),
        };
        if trip.destination.is_none() {
            trip.fail(Failure::GoalBlocked);
        }
        trip.destination.is_some()
    }
}
