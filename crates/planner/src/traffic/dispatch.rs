//! Plans for robots one after another (Čáp et al. 2015), while those that rest in the way step aside in good time.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use swarm_protocol::{RobotId, Status};
use swarm_world::Vec2;

use super::draft::{Draft, Way};
use super::plan::Plan;
use super::search::Target;
use super::untangle::untangle;
use super::windows::{Manners, RESTING_GAP};

/// The most robots that step aside for one, before it is left to [`untangle`].
const MOST_DISPLACED: usize = 30;
/// Once searches that came to nothing have expanded this many nodes, a round leaves untangling to the next.
const MOST_WASTED_WORK: usize = 150_000;
/// A floor counts as packed once this many robots of a round have needed untangling.
const PACKED: usize = 4;
const EVASION_BUDGET: usize = 8_000;

/// Why a robot's plan does not end at its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    GoalTaken(RobotId),
    NoWay,
    /// The round has spent its work on others.
    PutOff,
}

/// Where a robot goes that is in another's way and has yet to be planned for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Yielding {
    /// To the nearest refuge, until its own turn comes. That keeps convoys together.
    Aside,
    /// On to its own goal, out of turn. That keeps it from being pushed into a dead end.
    Onward,
}

/// Plans for each robot of `order` in turn. Gives those that are left without a plan.
pub fn serve_in_order(draft: &mut Draft, order: &[RobotId], yielding: Yielding) -> Vec<(RobotId, Setback)> {
    let mut waiting: VecDeque<RobotId> = order.iter().copied().collect();
    // The plans that waiting robots had before they stepped aside. When their turn comes they may not need to.
    let mut before_evading: FxHashMap<RobotId, Plan> = FxHashMap::default();
    let mut setbacks = Vec::new();
    let mut tangles = order.iter().filter(|&&robot| draft.trips[robot].held_up == Some(Status::HemmedIn)).count();
    let (mut untangled, mut wasted) = (0, 0);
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
        let work_before = draft.work;
        let mut served = before_evading.remove(&robot).is_some_and(|plan| {
            draft.set(robot, plan);
            go(draft, robot, Target::Place(goal), 5.0, yielding, checkpoint)
        });
        served = served
            || [5.0, 15.0]
                .into_iter()
                .any(|notice| go(draft, robot, Target::Place(goal), notice, yielding, checkpoint));
        if served {
            for (other, plan) in draft.replaced[checkpoint..].iter().filter(|(other, _)| waiting.contains(other)) {
                before_evading.entry(*other).or_insert_with(|| plan.clone());
            }
            continue;
        }
        tangles += 1;
        let is_packed = tangles > PACKED;
        if untangled == order.len() + 16 || wasted > MOST_WASTED_WORK {
            setbacks.push((robot, Setback::PutOff));
        } else if draft.schedule.rest_needed_at(robot).is_infinite() && untangle(draft, robot, goal, is_packed) {
            tracing::debug!(now = draft.now, robot, "untangled");
            untangled += 1;
            // Those that were moved go back, the farthest along first, since they may be bound for the same dead end.
            let waited = waiting.len();
            for &(moved, _) in draft.replaced[checkpoint..].iter().rev() {
                before_evading.remove(&moved);
                if !waiting.contains(&moved) && setbacks.iter().all(|setback| setback.0 != moved) {
                    waiting.push_front(moved);
                }
            }
            // On a packed floor they go last, and keep the way that was cleared open for the others.
            if is_packed {
                waiting.rotate_left(waiting.len() - waited);
            }
        } else {
            tracing::debug!(now = draft.now, robot, "no way");
            wasted += draft.work - work_before;
            setbacks.push((robot, Setback::NoWay));
        }
    }
    setbacks
}

/// `goal`, or a place within its tolerance that leaves room for the robots that have goals nearby; else one of those.
fn free_place_at(draft: &mut Draft, robot: RobotId, goal: Vec2) -> Result<Vec2, RobotId> {
    let core = draft.schedule.plan(robot).size.core;
    // A robot that only calls at a place goes before one that stays there.
    let stays = |robot: RobotId| draft.trips[robot].errand.is_none_or(|errand| errand.is_last);
    let outranks = |other: RobotId| draft.served_goal(other).is_some() && (stays(robot) || !stays(other));
    let owner_of = |place: Vec2| {
        (draft.schedule.plans().filter(|(other, _)| *other != robot))
            .map(|(other, plan)| (other, plan.rest, core + plan.size.core + RESTING_GAP))
            .find(|&(other, rest, room)| rest.distance(place) < room && outranks(other))
    };
    let Some((owner, rest, room)) = owner_of(goal) else { return Ok(goal) };
    let beside = rest + (goal - rest).normalize_or_zero() * (room + 0.005);
    let trip = &draft.trips[robot];
    let fits = draft.roadmaps.floor().clearance(beside, 2.0 * trip.route_radius()) > trip.route_radius() + 0.005;
    if fits && trip.is_served_by(beside) && owner_of(beside).is_none() { Ok(beside) } else { Err(owner) }
}

/// Plans a robot's way, and that of every robot that must step aside for it. On failure, returns to `checkpoint`.
///
/// `notice` is the time that each of those is given, in units of the time it needs to drive its own radius.
pub fn go(
    draft: &mut Draft,
    robot: RobotId,
    target: Target,
    notice: f64,
    yielding: Yielding,
    checkpoint: usize,
) -> bool {
    let mut movers = VecDeque::from([robot]);
    let mut moved: Vec<RobotId> = Vec::new();
    while let Some(mover) = movers.pop_front() {
        if !moved.is_empty() && draft.schedule.rest_needed_at(mover).is_infinite() {
            continue;
        }
        let way = match moved.is_empty() {
            true => find_way(draft, mover, target, notice, &moved),
            false => evade(draft, mover, notice, yielding, &moved),
        };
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

fn evade(draft: &mut Draft, robot: RobotId, notice: f64, yielding: Yielding, moved: &[RobotId]) -> Option<Way> {
    if let Some(goal) = draft.served_goal(robot) {
        return find_way(draft, robot, Target::Place(goal), notice, moved);
    }
    let destination = draft.trips[robot].destination;
    let onward =
        destination.filter(|_| yielding == Yielding::Onward).and_then(|goal| free_place_at(draft, robot, goal).ok());
    if let Some(way) = onward.and_then(|goal| find_way(draft, robot, Target::Place(goal), notice, moved)) {
        return Some(way);
    }
    let (chart, plan) = (draft.chart(robot), draft.schedule.plan(robot));
    let beacon = destination.and_then(|goal| chart.core.nearest(goal));
    let to_go =
        |on_core: Option<_>| on_core.zip(beacon).map_or(0.0, |(from, to)| chart.core.estimate(from, to).min(1e6));
    let (to_go_now, speed) = (to_go(chart.core.nearest(plan.rest)), plan.size.speed);
    // A refuge is better the less ground it loses. In a narrow one, the robot would soon have to move again.
    let cost = |vertex| {
        Some(8.0 * chart.narrowness(vertex) + (to_go(chart.on_core(vertex)) - to_go_now + 1.0).max(0.0) / speed)
    };
    find_way(draft, robot, Target::Refuge(&cost), notice, moved)
}

/// A way that may pass through resting robots, but for those that have `moved` already.
fn find_way(draft: &mut Draft, robot: RobotId, target: Target, notice: f64, moved: &[RobotId]) -> Option<Way> {
    let trips = draft.trips;
    let toll = |other: RobotId, plan: &Plan| match trips[other].destination.is_some()
        && !trips[other].is_met_by(plan.pose())
    {
        _ if moved.contains(&other) => f64::INFINITY,
        true if moved.is_empty() => 0.3,
        true => 2.0,
        false => 3.0,
    };
    let budget = if moved.is_empty() { usize::MAX } else { EVASION_BUDGET };
    draft.find(robot, target, Manners { toll: &toll, notice: Some(notice) }, &|_| false, budget)
}
