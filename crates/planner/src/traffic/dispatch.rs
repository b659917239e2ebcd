//! Plans for robots one after another (Čáp et al. 2015), while those that rest in the way step aside in good time.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use swarm_protocol::RobotId;
use swarm_world::Vec2;

use super::draft::Draft;
use super::plan::Plan;
use super::search::Target;
use super::untangle::untangle;
use super::windows::{Manners, RESTING_GAP};

/// More orders of priority are tried while the round has expanded fewer nodes than this.
const WORK_FOR_REORDERING: usize = 150_000;
const MOST_ORDERS: usize = 6;
/// The most robots that step aside for one, before it is left to [`untangle`].
const MOST_DISPLACED: usize = 30;
const EVASION_BUDGET: usize = 8_000;

/// Why a robot's plan does not end at its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    GoalTaken(RobotId),
    NoWay,
}

/// Plans for `robots`, in the best order of priority that is found. Gives those that are left without a plan.
pub fn dispatch(draft: &mut Draft, robots: &[RobotId]) -> Vec<(RobotId, Setback)> {
    let checkpoint = draft.checkpoint();
    let mut order = longest_first(draft, robots);
    let mut tried: Vec<(Vec<RobotId>, (usize, f64))> = Vec::new();
    let mut best = None;
    loop {
        let setbacks = serve_in_order(draft, &order);
        let ends = || robots.iter().map(|&robot| draft.schedule.plan(robot).end_time().max(draft.now));
        let unplanned = setbacks.iter().filter(|setback| setback.1 == Setback::NoWay).count();
        let score = (unplanned, ends().fold(0.0, f64::max) + ends().sum::<f64>() / robots.len() as f64 / 2.0);
        if tried.iter().all(|(_, other)| score < *other) {
            let plans =
                draft.replaced[checkpoint..].iter().map(|(robot, _)| (*robot, draft.schedule.plan(*robot).clone()));
            best = Some((plans.collect::<Vec<_>>(), setbacks));
        }
        let last = robots
            .iter()
            .copied()
            .max_by(|&a, &b| draft.schedule.plan(a).end_time().total_cmp(&draft.schedule.plan(b).end_time()));
        tried.push((order, score));
        draft.roll_back(checkpoint);

        let best_order = &tried.iter().reduce(|a, b| if b.1 < a.1 { b } else { a }).unwrap_or(&tried[0]).0;
        let promoted =
            last.into_iter().chain(best_order.iter().copied().filter(|&robot| Some(robot) != last)).collect();
        let untried = [in_convoys(draft, &tried[0].0), promoted]
            .into_iter()
            .find(|order| tried.iter().all(|other| other.0 != *order));
        match untried.filter(|_| tried.len() < MOST_ORDERS && draft.work < WORK_FOR_REORDERING) {
            Some(next) => order = next,
            None => break,
        }
    }
    let (plans, setbacks) = best.unwrap_or_default();
    for (robot, plan) in plans {
        draft.set(robot, plan);
    }
    setbacks
}

/// The longest trip sets the pace. Waiting makes a trip count as longer, so that no robot starves.
fn longest_first(draft: &Draft, robots: &[RobotId]) -> Vec<RobotId> {
    let urgency = |robot: RobotId| draft.trips[robot].time_alone + draft.now - draft.trips[robot].since;
    let mut order = robots.to_vec();
    order.sort_by(|&a, &b| urgency(b).total_cmp(&urgency(a)));
    order
}

/// Robots that head the same way go together, the foremost first, so that a lane seldom changes direction.
fn in_convoys(draft: &Draft, order: &[RobotId]) -> Vec<RobotId> {
    let start = |robot: RobotId| draft.schedule.plan(robot).rest;
    let heading =
        |robot: RobotId| (draft.trips[robot].destination.unwrap_or(start(robot)) - start(robot)).normalize_or(Vec2::X);
    let (mut left, mut convoys) = (order.to_vec(), Vec::new());
    while let Some(&leader) = left.first() {
        let mut convoy: Vec<RobotId> =
            left.extract_if(.., |robot| heading(*robot).dot(heading(leader)) > 0.3).collect();
        let ends = convoy.iter().map(|&robot| start(robot) + draft.trips[robot].destination.unwrap_or(start(robot)));
        let middle = ends.sum::<Vec2>() / (2 * convoy.len()) as f64;
        convoy.sort_by(|&a, &b| start(a).distance(middle).total_cmp(&start(b).distance(middle)));
        convoys.extend(convoy);
    }
    convoys
}

fn serve_in_order(draft: &mut Draft, order: &[RobotId]) -> Vec<(RobotId, Setback)> {
    let mut waiting: VecDeque<RobotId> = order.iter().copied().collect();
    // The plans that waiting robots had before they stepped aside. When their turn comes they may not need to.
    let mut before_evading: FxHashMap<RobotId, Plan> = FxHashMap::default();
    let mut setbacks = Vec::new();
    let mut untanglings_left = order.len() + 8;
    while let Some(robot) = waiting.pop_front() {
        let Some(goal) = draft.trips[robot].destination.filter(|_| draft.served_goal(robot).is_none()) else {
            continue;
        };
        let checkpoint = draft.checkpoint();
        let goal = match free_place_at(draft, robot, goal) {
            Ok(place) => place,
            Err(owner) => {
                setbacks.push((robot, Setback::GoalTaken(owner)));
                continue;
            }
        };
        let mut served = before_evading.remove(&robot).is_some_and(|plan| {
            draft.set(robot, plan);
            go(draft, robot, Target::Place(goal), 5.0, checkpoint)
        });
        served =
            served || [5.0, 15.0].into_iter().any(|notice| go(draft, robot, Target::Place(goal), notice, checkpoint));
        if served {
            for (other, plan) in draft.replaced[checkpoint..].iter().filter(|(other, _)| waiting.contains(other)) {
                before_evading.entry(*other).or_insert_with(|| plan.clone());
            }
        } else if untanglings_left > 0 && untangle(draft, robot, goal) {
            tracing::debug!(now = draft.now, robot, "untangled");
            untanglings_left -= 1;
            // Those that were moved go back, the farthest along first, since they may be bound for the same dead end.
            for &(moved, _) in draft.replaced[checkpoint..].iter().rev() {
                before_evading.remove(&moved);
                if !waiting.contains(&moved) && setbacks.iter().all(|setback| setback.0 != moved) {
                    waiting.push_front(moved);
                }
            }
        } else {
            tracing::debug!(now = draft.now, robot, "no way");
            setbacks.push((robot, Setback::NoWay));
        }
    }
    setbacks
}

/// `goal`, or a place within its tolerance that leaves room for the robots that have goals nearby; else one of those.
fn free_place_at(draft: &mut Draft, robot: RobotId, goal: Vec2) -> Result<Vec2, RobotId> {
    let radius = draft.schedule.plan(robot).size.radius;
    // A robot that only calls at a place goes before one that stays there.
    let stays = |robot: RobotId| draft.trips[robot].errand.is_none_or(|errand| errand.is_last);
    let outranks = |other: RobotId| draft.served_goal(other).is_some() && (stays(robot) || !stays(other));
    let owner_of = |place: Vec2| {
        (draft.schedule.plans().filter(|(other, _)| *other != robot))
            .map(|(other, plan)| (other, plan.rest, radius + plan.size.radius + RESTING_GAP))
            .find(|&(other, rest, room)| rest.distance(place) < room && outranks(other))
    };
    let Some((owner, rest, room)) = owner_of(goal) else { return Ok(goal) };
    let beside = rest + (goal - rest).normalize_or_zero() * (room + 0.005);
    let trip = &draft.trips[robot];
    let fits = draft.roadmaps.floor().clearance(beside, 2.0 * trip.route_radius) > trip.route_radius + 0.005;
    if fits && trip.is_served_by(beside) && owner_of(beside).is_none() { Ok(beside) } else { Err(owner) }
}

/// Plans a robot's way, and that of every robot that must step aside for it. On failure, returns to `checkpoint`.
///
/// `notice` is the time that each of those is given, in units of the time it needs to drive its own radius.
pub fn go(draft: &mut Draft, robot: RobotId, target: Target, notice: f64, checkpoint: usize) -> bool {
    let mut movers = VecDeque::from([robot]);
    let mut moved: Vec<RobotId> = Vec::new();
    while let Some(mover) = movers.pop_front() {
        if !moved.is_empty() && draft.schedule.rest_needed_at(mover).is_infinite() {
            continue;
        }
        let (trips, is_first) = (draft.trips, moved.is_empty());
        let is_settled: Vec<bool> = (0..trips.len())
            .map(|other| {
                draft
                    .schedule
                    .get(other)
                    .is_some_and(|plan| trips[other].destination.is_none() || trips[other].is_served_by(plan.rest))
            })
            .collect();
        let toll = |other: RobotId| match (moved.contains(&other), is_settled[other]) {
            (true, _) => f64::INFINITY,
            (false, true) => 3.0,
            (false, false) if is_first => 0.3,
            (false, false) => 2.0,
        };
        let roadmap = draft.roadmap(mover);
        // A robot left in a narrow place would soon have to move again.
        let narrowness = |vertex| Some(8.0 * (1.0 - roadmap.vertices()[vertex as usize].clearance / roadmap.roomy()));
        let (target, budget) = match draft.served_goal(mover) {
            _ if is_first => (target, usize::MAX),
            Some(goal) => (Target::Place(goal), EVASION_BUDGET),
            None => (Target::Refuge(&narrowness), EVASION_BUDGET),
        };
        let way = draft.find(mover, target, Manners { toll: &toll, notice: Some(notice) }, &|_| false, budget);
        let Some(way) = way.filter(|_| moved.len() <= MOST_DISPLACED) else {
            draft.roll_back(checkpoint);
            return false;
        };
        draft.commit(mover, &way);
        moved.push(mover);
        movers.extend(way.in_the_way);
    }
    true
}
