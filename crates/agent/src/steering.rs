//! Turns an aim into a twist that a differential-drive base can follow, passing neighbours on the way.

use swarm_avoid::{Avoider, Situation};
use swarm_protocol::{PERIOD, TRACKING};
use swarm_world::{Bounds, Floor, RobotModel, Segment, Twist, Vec2, wrap_angle};

use crate::courtesy::{Courtesy, clear_of_standing};
use crate::follower::Lead;
use crate::guard::UNMAPPED_MARGIN;
use crate::neighbours::{Figure, Neighbours, TURN_FORESIGHT, TURNING_ROOM, reach_of};
use crate::peers::Peers;
use crate::planner_link::PlannerLink;
use crate::sight::{Sight, Thing};
use crate::{AgentConfig, Body};

/// How far ahead neighbours are avoided, s: on open floor, and where the planner keeps robots apart.
const OPEN_HORIZON: f64 = 2.5;
const ORDERED_HORIZON: f64 = 0.8;
/// A footprint closes on a heading at this share of the usual rate, so that its braking path does not overshoot.
const GENTLY: f64 = 0.6;

/// What the robot is trying to do in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    Stand,
    Face(f64),
    Spin(f64),
    Follow(Lead),
    /// A footprint turns on the spot by this angle, as its route says.
    Turn(f64),
    /// A footprint drives along its route, facing `yaw`.
    Track {
        yaw: f64,
        to_stop: f64,
    },
    Pilot(Twist),
}

impl Aim {
    pub fn sweeps_new_floor(&self, model: &RobotModel) -> bool {
        match self {
            Self::Stand => false,
            Self::Face(_) | Self::Spin(_) => model.footprint.is_some(),
            Self::Follow(_) | Self::Turn(_) | Self::Track { .. } | Self::Pilot(_) => true,
        }
    }
}

/// Where the robot means to drive, and so where it needs space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub velocity: Vec2,
    pub to_stop: f64,
    pub open: bool,
}

pub(crate) struct Surroundings<'a> {
    pub floor: &'a Floor,
    pub sight: &'a Sight,
    pub peers: &'a Peers,
    pub link: &'a PlannerLink,
}

#[derive(Debug)]
pub(crate) struct Steering {
    avoider: Avoider,
    /// `None` for a study of the bare method.
    courtesy: Option<Courtesy>,
    neighbours: Neighbours,
    walls: Vec<Segment>,
}

impl Steering {
    pub fn new(config: &AgentConfig) -> Self {
        Self {
            avoider: Avoider::new(config.avoidance),
            courtesy: config.guard.then(Courtesy::default),
            neighbours: Neighbours::new(config.footprints.clone()),
            walls: Vec::new(),
        }
    }

    /// The twist to ask of the guard, and a course if the robot means to leave its spot.
    pub fn steer(&mut self, now: f64, body: &Body, aim: Aim, around: &Surroundings) -> (Twist, Option<Course>) {
        let model = body.model;
        let on_the_spot = |angular: f64| Twist { linear: 0.0, angular };
        let pace =
            |to_stop: f64| model.max_speed.min((1.5 * model.max_accel * to_stop).sqrt()).min(0.02 + 2.5 * to_stop);
        let (wish, to_stop, open) = match aim {
            Aim::Stand => return (Twist::ZERO, None),
            Aim::Face(yaw) => return (on_the_spot(turn_rate(model, wrap_angle(yaw - body.pose.yaw))), None),
            Aim::Spin(angular) => return (on_the_spot(angular), None),
            Aim::Turn(angle) => {
                let course = Course { velocity: Vec2::ZERO, to_stop: 0.0, open: false };
                return (on_the_spot(turn_rate(model, GENTLY * angle)), Some(course));
            }
            // The scanner is blind to the rear, so a pilot may turn but not reverse.
            Aim::Pilot(twist) if twist.linear <= 0.0 => return (on_the_spot(twist.angular), None),
            Aim::Pilot(twist) => {
                let twist = model.clamp(twist);
                (Vec2::from_angle(body.pose.yaw + twist.angular / TURN_GAIN) * twist.linear, f64::INFINITY, true)
            }
            Aim::Follow(Lead { target, to_stop, open }) => {
                ((target - body.pose.position).normalize_or_zero() * pace(to_stop), to_stop, open)
            }
            Aim::Track { yaw, to_stop } => (Vec2::from_angle(yaw) * pace(to_stop), to_stop, false),
        };
        let velocity = self.avoid(now, body, aim, Course { velocity: wish, to_stop, open }, around);
        let top_speed = self.avoider.top_speed_along(body.pose.heading());
        // On its track a robot can only slow down for others.
        let velocity = if matches!(aim, Aim::Track { .. }) { wish } else { velocity };
        let course = Some(Course { velocity, to_stop, open });

        let towards = if velocity.length() > 0.01 { velocity } else { wish };
        let error = wrap_angle(towards.to_angle() - body.pose.yaw);
        let (widest_error, eagerness) = match aim {
            Aim::Pilot(twist) if velocity.distance(wish) < 1e-3 => {
                return (Twist { linear: twist.linear.min(top_speed), ..twist }, course);
            }
            Aim::Track { .. } => (0.2, GENTLY),
            _ => (if open { 1.2 } else { 0.75 }, 1.0),
        };
        let aligned = ((widest_error - error.abs()) / (0.7 * widest_error)).clamp(0.0, 1.0);
        let linear = (velocity.length() * aligned).min(top_speed);
        (Twist { linear, angular: turn_rate(model, eagerness * error) }, course)
    }

    fn avoid(&mut self, now: f64, body: &Body, aim: Aim, wished: Course, around: &Surroundings) -> Vec2 {
        let (model, Course { velocity: wish, to_stop, open }) = (body.model, wished);
        let (is_on_track, yaw) = (matches!(aim, Aim::Track { .. }), body.pose.yaw);
        let outline = model.footprint.as_ref().map_or_else(Vec::new, |footprint| match aim {
            Aim::Follow(_) => footprint.turned_outline(yaw - TURNING_ROOM, yaw + TURNING_ROOM),
            _ => footprint.turned_outline(yaw, yaw + body.twist.angular * TURN_FORESIGHT),
        });
        let round = if outline.is_empty() { model.radius } else { 0.0 };
        // A little more than the guard needs, so that it seldom has to step in.
        let elbow_room = if open { 0.05 + 0.1 * model.max_speed * around.link.round_trip().min(1.5) } else { 0.025 };
        let elbow_room = if is_on_track { 0.0 } else { elbow_room.min(0.01 + 0.2 * to_stop) };
        let radius = round + body.pose_error + 2.0 * TRACKING + elbow_room;
        let wall_radius = round + body.pose_error + 0.015;
        let wall_horizon = 0.4 + model.max_speed / model.max_accel / 2.0;
        self.neighbours.gather(now, &Figure { position: body.pose.position, outline: &outline, radius }, open, around);
        // A track keeps clear of walls by itself, and an outline would not fit through where a concave body does.
        self.walls.clear();
        if !is_on_track {
            let berth = model.radius + body.pose_error + 0.015;
            self.gather_walls(body, berth, berth + model.max_speed * wall_horizon, around);
        }

        let horizon = if open { OPEN_HORIZON } else { ORDERED_HORIZON };
        let turned_wish = if let Some(courtesy) = self.courtesy.as_mut().filter(|_| open) {
            // A pilot has no stopping place. Its wish turns with the robot, so a bearing would add up to a circle.
            let to_the_right =
                if to_stop.is_finite() { courtesy.bear_right(body, wish, to_stop, around.peers) } else { wish };
            clear_of_standing(body.pose, radius + reach_of(&outline), to_the_right, to_stop, &self.neighbours)
        } else {
            wish
        };
        let velocity = self.avoider.velocity(&Situation {
            position: body.pose.position,
            velocity: body.pose.heading() * body.twist.linear,
            radius,
            wish: turned_wish,
            max_speed: (1.2 * wish.length()).min(model.max_speed),
            max_accel: f64::INFINITY,
            period: 5.0 * PERIOD,
            // What lies beyond the stopping place is no hindrance.
            horizon: horizon.min(0.3 + to_stop / model.max_speed),
            neighbours: &self.neighbours.bodies,
            outline: &outline,
            outlines: &self.neighbours.outlines,
            wall_radius,
            wall_horizon,
            walls: &self.walls,
        });
        let shortfall = 1.0 - velocity.dot(turned_wish) / wish.length_squared().max(1e-9);
        if let Some(courtesy) = &mut self.courtesy {
            courtesy.note_shortfall(if self.neighbours.bodies.is_empty() { 0.0 } else { shortfall });
        }
        velocity
    }

    fn gather_walls(&mut self, body: &Body, wall_radius: f64, reach: f64, around: &Surroundings) {
        let here = body.pose.position;
        let is_near = |wall: &Segment| wall.distance_squared(here) < reach * reach;
        let mapped = around.floor.walls_near(Bounds::around(here, reach)).filter(|wall| wall.faces(here)).copied();
        // Echoes are measured from the robot itself, so they need the scan margin but not the pose error.
        let shift = body.model.radius + UNMAPPED_MARGIN + 0.015 - wall_radius;
        let unmapped = (around.sight.echoes().iter())
            .filter(|echo| matches!(echo.thing, Thing::Unmapped | Thing::Remembered | Thing::Mover))
            .map(|echo| echo.position + (here - echo.position).normalize_or_zero() * shift)
            .map(|point| Segment::new(point, point));
        self.walls.extend(mapped.chain(unmapped).filter(is_near));
    }
}

/// Turn rate for each radian of heading error, while that is small.
const TURN_GAIN: f64 = 4.0;

/// The fastest turn that still comes to rest after `angle`.
fn turn_rate(model: &RobotModel, angle: f64) -> f64 {
    let braking = (1.4 * model.max_turn_accel * angle.abs()).sqrt();
    (TURN_GAIN * angle.abs()).min(braking).min(model.max_turn_rate).copysign(angle)
}
