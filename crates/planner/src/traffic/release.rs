//! Lets each robot drive as far as the order allows.

use swarm_protocol::{Guidance, RobotId, Status};
use swarm_world::{Floor, Segment};

use super::schedule::Schedule;
use super::steps::Size;

/// The most steps that a robot is let across open floor out of turn.
const LONGEST_CROSSING: usize = 16;

/// Whether there is room along `path` for robots to pass each other unaided.
pub fn is_open(floor: &Floor, size: &Size, path: Segment) -> bool {
    floor.is_passable(path, (4.0 * size.radius).max(0.6))
}

/// Releases a robot's steps up to `horizon` metres ahead. Gives what it then waits for.
///
/// With `open_floor`, the robot does not wait where it can pass by itself.
pub fn release(schedule: &mut Schedule, robot: RobotId, horizon: f64, open_floor: Option<&Floor>) -> Option<Status> {
    loop {
        let plan = schedule.get(robot)?;
        let next = plan.released;
        let ahead: f64 = plan.steps.range(..next).map(|step| step.path.length()).sum();
        let step = plan.steps.get(next).filter(|_| next + LONGEST_CROSSING + 1 < Guidance::MAX_WAYPOINTS)?;
        if ahead > horizon * if step.ordered { 1.0 } else { 2.5 } {
            return None;
        }
        let mut first = None;
        schedule.predecessors(robot, next, |booking, _| first = first.or(Some(booking.robot)));
        let Some(other) = first else {
            schedule.release(robot, next + 1, false);
            continue;
        };
        let waiting = Status::AwaitingTurn(other, step.path.to);
        // A footprint keeps to its route, where it is sure of room for its turns.
        match open_floor.filter(|_| plan.footprint.is_none()).and_then(|floor| far_side(schedule, floor, robot)) {
            Some(step) => schedule.release(robot, step + 1, true),
            None => return Some(waiting),
        }
    }
}

/// The first step past a stretch of open floor, where the robot could stand in no earlier robot's way.
fn far_side(schedule: &Schedule, floor: &Floor, robot: RobotId) -> Option<usize> {
    let plan = schedule.plan(robot);
    for (index, step) in plan.steps.iter().enumerate().skip(plan.released).take(LONGEST_CROSSING) {
        let (mut is_contested, mut is_stood_on) = (false, false);
        schedule.predecessors(robot, index, |booking, other| {
            is_contested = true;
            is_stood_on |= booking.waypoint == other.waypoint_after(other.released);
        });
        if !is_contested {
            return Some(index);
        } else if is_stood_on || !is_open(floor, &plan.size, step.path) {
            break;
        }
    }
    None
}
