//! Clears a robot's way one move at a time, where there is no room to step aside in passing.
//!
//! Each robot in the way is sent to a refuge before the one that needs the way sets off. It may have to move others
//! first, and even the robot that sent it, which is how two robots change places in a lane.

use swarm_protocol::RobotId;
use swarm_roadmap::{Roadmap, VertexId};
use swarm_world::Vec2;

use super::draft::{Draft, Way};
use super::plan::Plan;
use super::search::{Stop, Target};
use super::steps::Size;
use super::windows::Manners;

/// How far past the first robot in the way each stage of a trip goes, in body radii. In a crowd there is no room
/// beside the whole way, but there is beside a short stage, and behind it.
/// With each goes [`Untangler::is_thorough`].
const ATTEMPTS: [(f64, bool); 6] =
    [(f64::INFINITY, true), (f64::INFINITY, false), (8.0, false), (3.0, false), (8.0, true), (3.0, true)];
const MOST_SEARCHES: usize = 300;
const DEEPEST: usize = 8;
/// How far a refuge must be at each attempt, m. A far one leaves a pushed-back robot a side turning to take.
const LEAST_RETREATS: [f64; 5] = [0.0, 1.0, 2.5, 5.0, 10.0];

/// A robot that waits for its way to be cleared.
struct Claimant<'a> {
    robot: RobotId,
    size: Size,
    way: &'a Way,
    /// The robot whose way this one is leaving.
    sender: Option<&'a Claimant<'a>>,
}

impl Claimant<'_> {
    /// Itself, and then everyone who waits for it.
    fn chain(&self) -> impl Iterator<Item = &Claimant<'_>> {
        std::iter::successors(Some(self), |claimant| claimant.sender)
    }
}

/// Extends the plans so that `robot` ends at `goal`. Other robots may be left away from theirs.
pub fn untangle(draft: &mut Draft, robot: RobotId, goal: Vec2) -> bool {
    let checkpoint = draft.checkpoint();
    for (stage, is_thorough) in ATTEMPTS {
        let outcome =
            Untangler { draft, searches_left: MOST_SEARCHES, is_thorough }.bring_in_stages(robot, goal, stage);
        if outcome == Outcome::Done {
            return true;
        }
        draft.roll_back(checkpoint);
        if outcome == Outcome::NoWay {
            break;
        }
    }
    false
}

#[derive(PartialEq)]
enum Outcome {
    Done,
    /// There is no way even through the other robots.
    NoWay,
    /// Some robot in the way could not be moved.
    Stuck,
}

struct Untangler<'a, 'b> {
    draft: &'a mut Draft<'b>,
    searches_left: usize,
    /// Whether far refuges are tried at every depth. Lanes need that; in a crowd it wastes the searches.
    is_thorough: bool,
}

impl Untangler<'_, '_> {
    fn bring_in_stages(&mut self, robot: RobotId, goal: Vec2, stage: f64) -> Outcome {
        loop {
            let Some(way) =
                self.find(robot, Target::Place(goal), Manners { toll: &|_, _| 3.0, notice: None }, &|_| false)
            else {
                return if self.searches_left == 0 { Outcome::Stuck } else { Outcome::NoWay };
            };
            let reach = stage * self.draft.schedule.plan(robot).size.radius;
            let end_of_stage = way.in_the_way.first().and_then(|&first| {
                let blocker = self.draft.schedule.plan(first).rest;
                let distance = |stop: &Stop| stop.position.distance(blocker);
                let nearest = (0..way.stops.len())
                    .min_by(|&a, &b| distance(&way.stops[a]).total_cmp(&distance(&way.stops[b])))?;
                way.stops[nearest..].iter().find(|stop| distance(stop) > reach)
            });
            let place = end_of_stage.map_or(goal, |stop| stop.position);
            match self.bring(robot, Target::Place(place), &|_| false, None) {
                Outcome::Done if place == goal => return Outcome::Done,
                Outcome::Done => {}
                _ => return Outcome::Stuck,
            }
        }
    }

    fn bring(
        &mut self,
        robot: RobotId,
        target: Target,
        barred: &dyn Fn(Vec2) -> bool,
        sender: Option<&Claimant>,
    ) -> Outcome {
        let is_claimant =
            |other: RobotId| sender.iter().flat_map(|sender| sender.chain()).any(|claimant| claimant.robot == other);
        let whim = self.whim();
        let toll = |other: RobotId, _: &Plan| {
            if is_claimant(other) { 15.0 } else { 2.0 + ((other + 1) * whim % 7) as f64 / 2.0 }
        };
        // Clearing the way may move the robot itself, or put someone else in the way.
        for _ in 0..4 {
            let Some(way) = self.find(robot, target, Manners { toll: &toll, notice: None }, barred) else {
                return Outcome::NoWay;
            };
            if way.in_the_way.is_empty() {
                let manners = Manners { toll: &|_, _| f64::INFINITY, notice: Some(0.0) };
                let Some(timed) = self.find(robot, Target::Place(way.end()), manners, &|_| false) else { break };
                self.draft.commit(robot, &timed);
                return Outcome::Done;
            }
            let claimant = Claimant { robot, size: self.draft.schedule.plan(robot).size, way: &way, sender };
            for &other in way.in_the_way.iter().rev() {
                let plan = self.draft.schedule.plan(other);
                let is_in_the_way = way.is_within(plan.rest, plan.size.planned_distance(&claimant.size));
                if is_in_the_way && !self.send_away(other, &claimant) {
                    return Outcome::Stuck;
                }
            }
        }
        Outcome::Stuck
    }

    fn send_away(&mut self, robot: RobotId, sender: &Claimant) -> bool {
        if sender.chain().count() > DEEPEST {
            return false;
        }
        let chart = self.draft.chart(robot);
        let (size, start) = (self.draft.schedule.plan(robot).size, self.draft.schedule.plan(robot).rest);
        let is_senders_end = |point: Vec2| point.distance(sender.way.end()) < size.planned_distance(&sender.size);
        let is_pushed_back = sender.chain().any(|claimant| claimant.robot == robot);
        // Once the sender has arrived, it must not stand between this robot and where this robot is bound.
        let barred = |point: Vec2| is_pushed_back && is_senders_end(point);
        let goal = self.draft.trips[robot].destination.filter(|_| sender.sender.is_none());
        let goal_side = goal.map(|goal| {
            reachable(&chart.core, goal, |point| {
                is_senders_end(point) || self.draft.hazards.nearest(point, size.core + size.margin).is_some()
            })
        });
        // A robot that is sent away again and again may be in a cycle, which another refuge can break.
        let times_moved = self.draft.replaced.iter().filter(|(moved, _)| *moved == robot).count();
        let (unrest, whim) = (4.0 * times_moved.saturating_sub(1) as f64, self.whim());

        for goal_side in [goal_side.as_ref(), None].into_iter().take(1 + usize::from(goal_side.is_some())) {
            let tries = if sender.sender.is_some() && !self.is_thorough { 2 } else { LEAST_RETREATS.len() };
            for &least_retreat in &LEAST_RETREATS[..tries] {
                let cost_of_refuge = |vertex: VertexId| {
                    let place = chart.vertex(vertex);
                    let mut ways = sender.chain().filter(|claimant| claimant.robot != robot);
                    (place.position.distance(start) >= least_retreat
                        && goal_side
                            .is_none_or(|side| chart.on_core(vertex).is_some_and(|vertex| side[vertex as usize]))
                        && !ways.any(|claimant| {
                            claimant.way.is_within(place.position, size.planned_distance(&claimant.size))
                        }))
                    .then(|| {
                        8.0 * chart.narrowness(vertex)
                            + unrest * (1.0 + (place.position.dot(Vec2::from_angle(whim as f64)) + whim as f64).sin())
                    })
                };
                let checkpoint = self.draft.checkpoint();
                let outcome = self.bring(robot, Target::Refuge(&cost_of_refuge), &barred, Some(sender));
                if outcome == Outcome::Done {
                    return true;
                }
                self.draft.roll_back(checkpoint);
                if outcome == Outcome::NoWay {
                    break;
                }
            }
        }
        false
    }

    /// A number that differs from one try to the next, so that each takes another way.
    fn whim(&self) -> usize {
        ((self.draft.now * 10.0) as usize + self.draft.work) % 1009
    }

    fn find(&mut self, robot: RobotId, target: Target, manners: Manners, barred: &dyn Fn(Vec2) -> bool) -> Option<Way> {
        self.searches_left = self.searches_left.checked_sub(1)?;
        self.draft.find(robot, target, manners, barred, usize::MAX)
    }
}

/// Which vertices can be reached from `point` without using a barred one.
fn reachable(roadmap: &Roadmap, point: Vec2, is_barred: impl Fn(Vec2) -> bool) -> Vec<bool> {
    let mut reached = vec![false; roadmap.vertices().len()];
    let mut frontier: Vec<VertexId> = roadmap.links(point).iter().map(|link| link.to).collect();
    while let Some(vertex) = frontier.pop() {
        if !reached[vertex as usize] && !is_barred(roadmap.position(vertex)) {
            reached[vertex as usize] = true;
            frontier.extend(roadmap.edges(vertex).iter().map(|edge| edge.to));
        }
    }
    reached
}
