//! Who is planned for first. A few orders are tried, within a budget of search work, and the best is kept.

use swarm_protocol::RobotId;
use swarm_world::Vec2;

use super::dispatch::{Setback, Yielding, serve_in_order};
use super::draft::Draft;

/// More orders are tried while the round has expanded fewer nodes than this.
const WORK_FOR_REORDERING: usize = 60_000;
const MOST_ORDERS: usize = 10;
/// No more are tried once the fleet is at most this much slower than its slowest robot alone.
const GOOD_ENOUGH: f64 = 1.25;

#[derive(Clone, PartialEq)]
struct Tactic {
    order: Vec<RobotId>,
    yielding: Yielding,
}

/// Plans for `robots`. Gives those that are left without a plan.
pub fn dispatch(draft: &mut Draft, robots: &[RobotId]) -> Vec<(RobotId, Setback)> {
    let checkpoint = draft.checkpoint();
    let ideal = robots.iter().map(|&robot| draft.trips[robot].time_alone).fold(0.0, f64::max);
    let longest = longest_first(draft, robots);
    let convoys = in_convoys(draft, &longest);
    let mut untried: Vec<Tactic> = [
        (&longest, Yielding::Onward),
        (&convoys, Yielding::Onward),
        (&convoys, Yielding::Aside),
        (&longest, Yielding::Aside),
    ]
    .map(|(order, yielding)| Tactic { order: order.clone(), yielding })
    .into();
    let mut tried = Vec::new();
    let (mut best_score, mut best) = ((usize::MAX, f64::INFINITY), Default::default());
    while let Some(tactic) = untried.pop() {
        if tried.contains(&tactic) {
            continue;
        }
        let setbacks = serve_in_order(draft, &tactic.order, tactic.yielding);
        let mut moved: Vec<RobotId> = draft.replaced[checkpoint..].iter().map(|(robot, _)| *robot).collect();
        moved.sort_unstable();
        moved.dedup();
        let duration = |robot: &RobotId| (draft.schedule.plan(*robot).end_time() - draft.now).max(0.0);
        let makespan = moved.iter().map(duration).fold(0.0, f64::max);
        let unplanned = setbacks.iter().filter(|setback| !matches!(setback.1, Setback::GoalTaken(_))).count();
        let score = (unplanned, makespan + robots.iter().map(duration).sum::<f64>() / robots.len() as f64 / 2.0);
        if score < best_score {
            let plans: Vec<_> = moved.iter().map(|&robot| (robot, draft.schedule.plan(robot).clone())).collect();
            (best_score, best) = (score, (plans, setbacks));
            // After the standard orders come those that put one of the last to arrive first.
            let mut latest = robots.to_vec();
            latest.sort_by(|a, b| duration(a).total_cmp(&duration(b)));
            untried.splice(..0, latest.into_iter().rev().take(3).rev().map(|late| promoted(&tactic, late)));
        }
        draft.roll_back(checkpoint);
        tried.push(tactic);
        let is_good = unplanned == 0 && makespan <= GOOD_ENOUGH * ideal;
        if is_good || robots.len() == 1 || tried.len() == MOST_ORDERS || draft.work > WORK_FOR_REORDERING {
            break;
        }
    }
    let (plans, setbacks): (Vec<_>, Vec<_>) = best;
    // Plans that only pass the trouble on to other robots would have them go round in circles.
    let is_gain = best_score.0 == 0 || setbacks.len() < robots.len();
    if !is_gain {
        let own = |robot: &RobotId| setbacks.iter().find(|setback| setback.0 == *robot).copied();
        return robots.iter().map(|robot| own(robot).unwrap_or((*robot, Setback::NoWay))).collect();
    }
    for (robot, plan) in plans {
        draft.set(robot, plan);
    }
    setbacks
}

fn promoted(tactic: &Tactic, robot: RobotId) -> Tactic {
    let others = tactic.order.iter().copied().filter(|&other| other != robot);
    Tactic { order: [robot].into_iter().chain(others).collect(), ..*tactic }
}

/// The longest trip sets the pace. Waiting makes a trip count as longer, so that no robot starves. Robots that
/// stand in the way of a plan come before all others.
fn longest_first(draft: &Draft, robots: &[RobotId]) -> Vec<RobotId> {
    let urgency = |robot: RobotId| draft.trips[robot].time_alone + draft.now - draft.trips[robot].since;
    let mut order = robots.to_vec();
    order.sort_by(|&a, &b| urgency(b).total_cmp(&urgency(a)));
    order.sort_by_cached_key(|&robot| (draft.schedule.rest_needed_at(robot) - draft.now).max(0.0).to_bits());
    order
}

/// Robots that head the same way go together, the foremost first, so that a lane seldom changes direction.
fn in_convoys(draft: &Draft, order: &[RobotId]) -> Vec<RobotId> {
    let start = |robot: RobotId| draft.schedule.plan(robot).rest;
    let heading =
        |robot: RobotId| (draft.trips[robot].destination.unwrap_or(start(robot)) - start(robot)).normalize_or(Vec2::X);
    let (mut convoys, mut left): (Vec<_>, Vec<_>) =
        order.iter().partition(|&&robot| draft.schedule.rest_needed_at(robot).is_finite());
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
