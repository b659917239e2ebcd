//! Keeps a robot with a footprint on its route. The planner has made room for just those drives and turns, so the
//! robot cuts no corner: it stops, and turns on the spot.

use swarm_protocol::{Space, Waypoint};
use swarm_world::{Footprint, Pose, RobotModel, Vec2, wrap_angle};

use crate::Body;
use crate::steering::Aim;

/// How near the robot comes to a place where it must stand, m, and to its last heading, rad.
const STOP_PRECISION: f64 = 0.006;
const TURN_PRECISION: f64 = 0.02;
/// The robot heads back to its line as for a point this far ahead, m, but at no steeper angle than this, rad.
const LOOKAHEAD: f64 = 0.6;
const STEEPEST: f64 = 0.12;
/// Farther off its line than this, a robot passes no waypoint, m.
const DERAILED: f64 = 0.3;

/// One step of a route, from the waypoint before.
#[derive(Clone, Copy)]
struct Step {
    end: Pose,
    /// Zero for a turn.
    length: f64,
    angle: f64,
}

/// The steps up to the first that leaves the heading open.
fn steps(route: &[Waypoint]) -> impl Iterator<Item = Step> + Clone {
    route.windows(2).map_while(|pair| {
        let (end, length) =
            (Pose { position: pair[1].position, yaw: pair[1].yaw? }, pair[0].position.distance(pair[1].position));
        Some(Step { end, length, angle: pair[0].yaw.map_or(0.0, |before| wrap_angle(end.yaw - before)) })
    })
}

/// How far the robot drives on after the next waypoint, before it must stand.
fn run_out(route: &[Waypoint]) -> f64 {
    steps(route).skip(1).take_while(|step| step.angle.abs() < RobotModel::SLIGHT_TURN).map(|step| step.length).sum()
}

/// How far it turns on after the next waypoint, the same way round.
fn turn_out(route: &[Waypoint]) -> f64 {
    let mut turns = steps(route).take_while(|step| step.length == 0.0);
    let first = turns.next().map_or(0.0, |step| step.angle);
    turns.take_while(|step| step.angle * first >= 0.0).map(|step| step.angle).sum()
}

pub(crate) fn has_passed_next(route: &[Waypoint], pose: Pose) -> bool {
    let Some(next) = steps(route).next() else { return false };
    if next.length > 0.0 {
        let offset = next.end.to_local(pose.position);
        return offset.y.abs() < DERAILED && offset.x > if run_out(route) > 0.0 { 0.0 } else { -STOP_PRECISION };
    }
    let (left, onward) = (wrap_angle(next.end.yaw - pose.yaw), turn_out(route));
    let precision = if route.len() == 2 { TURN_PRECISION } else { RobotModel::SLIGHT_TURN };
    left.abs() < precision || (left * onward < 0.0 && left.abs() < 1.0)
}

/// `None` unless the next waypoint has a heading.
pub(crate) fn aim(route: &[Waypoint], pose: Pose) -> Option<Aim> {
    let next = steps(route).next()?;
    if next.length == 0.0 {
        return Some(Aim::Turn(wrap_angle(next.end.yaw - pose.yaw) + turn_out(route)));
    }
    let offset = next.end.to_local(pose.position);
    let to_stop = (run_out(route) - offset.x).max(0.0);
    // Close to the stop it matters more to stand straight than to stand on the line.
    let correction = (offset.y / LOOKAHEAD).clamp(-STEEPEST, STEEPEST) * (2.0 * to_stop / LOOKAHEAD).min(1.0);
    Some(Aim::Track { yaw: next.end.yaw - correction, to_stop })
}

/// All that the body, grown by `margin`, sweeps in the next `time` seconds, if it drives towards `heading` for now.
pub(crate) fn room_ahead(
    route: &[Waypoint],
    body: &Body,
    footprint: &Footprint,
    heading: Vec2,
    mut time: f64,
    margin: f64,
) -> Space {
    let (model, mut pose) = (body.model, body.pose);
    let mut room = Space::body(footprint, pose, margin);
    for (index, step) in steps(route).enumerate() {
        let yaw = if index == 0 && step.length > 0.0 { heading.to_angle() } else { step.end.yaw };
        let (angle, most) = (wrap_angle(yaw - pose.yaw), time * model.max_turn_rate);
        let length = (step.end.position - pose.position).dot(step.end.heading()).clamp(0.0, time * model.max_speed);
        let offset = Vec2::from_angle(yaw) * if step.length > 0.0 { length } else { 0.0 };
        room = room.hull(&Space::turning(footprint, pose, angle.clamp(-most, most), margin).slid(offset));
        (pose, time) = (
            Pose { position: pose.position + offset, yaw },
            time - offset.length() / model.max_speed - angle.abs() / model.max_turn_rate,
        );
        if time < 1e-3 {
            break;
        }
    }
    room
}
