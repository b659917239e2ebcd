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

/// Ways to clear a whole trip at once, and then ways to clear each stage of it. In a crowd there is no room beside the
/// whole way, but there is beside a short stage, and behind it.
const AT_ONCE: [Attempt; 2] = [Attempt::new(f64::INFINITY, true, 300), Attempt::new(f64::INFINITY, false, 300)];
const IN_STAGES: [Attempt; 5] = [
    Attempt::new(8.0, false, 50),
    Attempt::new(3.0, false, 50),
    Attempt::new(5.0, true, 100),
    Attempt::new(2.0, false, 150),
    Attempt::new(3.0, true, 200),
];
/// A search for a footprint is so dear that their number is no limit, so their work has one.
const MOST_FOOTPRINT_WORK: usize = 160_000;
const MOST_STAGES: usize = 60;
/// Where no stage can be cleared, so many of the nearest robots spread out, and this often.
const SCATTERED: usize = 14;
const MOST_SCATTERINGS: usize = 4;
/// A footprint drives this many metres to stand one farther from the way.
const PULLING_OVER: f64 = 60.0;
const DEEPEST: usize = 8;
/// How far a refuge must be at each attempt, m. A far one leaves a pushed-back robot a side turning to take.
const LEAST_RETREATS: [f64; 5] = [0.0, 1.0, 2.5, 5.0, 10.0];

const THROUGH_ALL: Manners = Manners { toll: &|_, _| 3.0, notice: None };
const PAST_ALL: Manners = Manners { toll: &|_, _| f64::INFINITY, notice: Some(0.0) };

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

#[derive(Clone, Copy)]
struct Attempt {
    /// How far past the first robot in the way the stage goes, in body radii.
    stage: f64,
    /// See [`Untangler::is_thorough`].
    is_thorough: bool,
    searches: usize,
}

impl Attempt {
    const fn new(stage: f64, is_thorough: bool, searches: usize) -> Self {
        Self { stage, is_thorough, searches }
    }
}

/// Extends the plans so that `robot` ends at `goal`. Other robots may be left away from theirs. On a floor that
/// `is_packed`, it goes in stages from the start.
pub fn untangle(draft: &mut Draft, robot: RobotId, goal: Vec2, is_packed: bool) -> bool {
    let checkpoint = draft.checkpoint();
    let last_work = draft.footprint_work + MOST_FOOTPRINT_WORK;
    let mut outcome = if is_packed {
        Outcome::Stuck
    } else {
        try_stage(draft, robot, goal, &AT_ONCE, last_work - MOST_FOOTPRINT_WORK / 2)
    };
    if outcome == Outcome::Stuck {
        let mut scatterings = 0..MOST_SCATTERINGS;
        for _ in 0..MOST_STAGES {
            outcome = try_stage(draft, robot, goal, &IN_STAGES, last_work);
            if outcome == Outcome::Stuck && scatterings.next().is_some() {
                Untangler {
                    draft,
                    searches_left: usize::MAX,
                    last_work: last_work + MOST_FOOTPRINT_WORK / 4,
                    is_thorough: false,
                }
                .scatter(robot, goal);
                continue;
            }
            if outcome != Outcome::Done || draft.schedule.plan(robot).rest.distance(goal) < 1e-5 {
                break;
            }
            outcome = Outcome::Stuck;
        }
    }
    if outcome != Outcome::Done {
        draft.roll_back(checkpoint);
    }
    outcome == Outcome::Done
}

/// Takes the robot one stage on, by the first of `attempts` that works.
fn try_stage(draft: &mut Draft, robot: RobotId, goal: Vec2, attempts: &[Attempt], last_work: usize) -> Outcome {
    let checkpoint = draft.checkpoint();
    for &Attempt { stage, is_thorough, searches } in attempts {
        match (Untangler { draft, searches_left: searches, last_work, is_thorough }).bring_on(robot, goal, stage) {
            Outcome::Stuck => draft.roll_back(checkpoint),
            outcome => return outcome,
        }
    }
    Outcome::Stuck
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
    /// It ends when the round's work for footprints has come to this.
    last_work: usize,
    /// Whether far refuges are tried at every depth. Lanes need that; in a crowd it wastes the searches.
    is_thorough: bool,
}

impl Untangler<'_, '_> {
    fn bring_on(&mut self, robot: RobotId, goal: Vec2, stage: f64) -> Outcome {
        if self.draft.footprint_work >= self.last_work {
            return Outcome::Stuck;
        }
        let Some(way) = self.find(robot, Target::Place(goal), THROUGH_ALL, &|_| false) else { return Outcome::NoWay };
        let reach = stage * self.draft.schedule.plan(robot).size.radius;
        let end_of_stage = way.in_the_way.first().and_then(|&first| {
            let blocker = self.draft.schedule.plan(first).rest;
            let distance = |stop: &Stop| stop.position.distance(blocker);
            let nearest =
                (0..way.stops.len()).min_by(|&a, &b| distance(&way.stops[a]).total_cmp(&distance(&way.stops[b])))?;
            way.stops[nearest..].iter().find(|stop| distance(stop) > reach)
        });
        let place = end_of_stage.map_or(goal, |stop| stop.position);
        match self.bring(robot, Target::Place(place), &|_| false, None) {
            Outcome::Done => Outcome::Done,
            _ => Outcome::Stuck,
        }
    }

    /// Has the robots around one draw back from it and from its way, the outermost first, as far as each can alone.
    fn scatter(&mut self, robot: RobotId, goal: Vec2) {
        let (centre, size) = (self.draft.schedule.plan(robot).rest, self.draft.schedule.plan(robot).size);
        let Some(way) = self.find(robot, Target::Place(goal), THROUGH_ALL, &|_| false) else { return };
        let others = self.draft.schedule.plans().filter(|(other, _)| *other != robot);
        let mut near: Vec<(f64, RobotId)> = others.map(|(other, plan)| (plan.rest.distance(centre), other)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let reach = size.radius * (8.0 + (self.whim() % 12) as f64);
        let may_pull_over =
            |other: RobotId| self.draft.trips[other].model.footprint.is_some() && way.in_the_way.contains(&other);
        near.retain(|&(distance, other)| distance < reach || may_pull_over(other));
        for &(_, other) in near.iter().take(SCATTERED).rev() {
            let (chart, others, whim) = (self.draft.chart(other), self.draft.schedule.plan(other).size, self.whim());
            let cost = |vertex: VertexId| {
                let place = chart.vertex(vertex).position;
                let is_in_the_way = way.is_within(place, others.planned_distance(&size));
                if chart.poses.is_some() && is_in_the_way {
                    // Where a footprint cannot leave the way, it may still leave room by pulling over.
                    let overlap = others.planned_distance(&size) - way.distance(place);
                    return Some((3.0 * reach + PULLING_OVER * overlap) / others.speed);
                }
                let metres = 2.0 * (reach - place.distance(centre)).max(0.0) + if is_in_the_way { reach } else { 0.0 };
                Some((metres + ripple(place, whim)) / others.speed)
            };
            if let Some(refuge) = self.find(other, Target::Refuge(&cost), PAST_ALL, &|_| false) {
                self.draft.commit(other, &refuge);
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
                let Some(timed) = self.find(robot, Target::Place(way.end()), PAST_ALL, &|_| false) else { break };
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
                    .then(|| 8.0 * chart.narrowness(vertex) + unrest * ripple(place.position, whim))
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
        self.searches_left =
            self.searches_left.checked_sub(1).filter(|_| self.draft.footprint_work < self.last_work)?;
        self.draft.find(robot, target, manners, barred, usize::MAX)
    }
}

/// From 0 to 2, in waves across the floor that differ with `whim`.
fn ripple(place: Vec2, whim: usize) -> f64 {
    1.0 + (place.dot(Vec2::from_angle(whim as f64)) + whim as f64).sin()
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
