//! Turns an aim into a twist that a differential-drive base can follow, passing neighbours on the way.

use swarm_avoid::{Avoider, Method, Neighbour, Situation};
use swarm_protocol::{PERIOD, Space, TRACKING};
use swarm_world::{Bounds, Floor, RobotModel, Segment, Twist, Vec2, wrap_angle};

use crate::Body;
use crate::courtesy::{Courtesy, clear_of_standing};
use crate::follower::Lead;
use crate::guard::UNMAPPED_MARGIN;
use crate::peers::{NEIGHBOUR_RANGE, Peers};
use crate::planner_link::PlannerLink;
use crate::sight::{Sight, Thing};

const MOST_NEIGHBOURS: usize = 10;
/// How far ahead neighbours are avoided, s: on open floor, and where the planner keeps robots apart.
const OPEN_HORIZON: f64 = 2.5;
const ORDERED_HORIZON: f64 = 0.8;

/// What the robot is trying to do in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    Stand,
    Face(f64),
    Spin(f64),
    Follow(Lead),
    Pilot(Twist),
}

impl Aim {
    pub fn sweeps_new_floor(&self, model: &RobotModel) -> bool {
        match self {
            Self::Stand => false,
            Self::Face(_) | Self::Spin(_) => model.footprint.is_some(),
            Self::Follow(_) | Self::Pilot(_) => true,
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
    neighbours: Vec<Neighbour>,
    walls: Vec<Segment>,
}

impl Steering {
    pub fn new(method: Method, is_courteous: bool) -> Self {
        Self {
            avoider: Avoider::new(method),
            courtesy: is_courteous.then(Courtesy::default),
            neighbours: Vec::new(),
            walls: Vec::new(),
        }
    }

    /// The twist to ask of the guard. `course` is set if the robot means to leave its spot.
    pub fn steer(
        &mut self,
        now: f64,
        body: &Body,
        aim: Aim,
        around: &Surroundings,
        course: &mut Option<Course>,
    ) -> Twist {
        let model = body.model;
        let (wish, to_stop, open) = match aim {
            Aim::Stand => return Twist::ZERO,
            Aim::Face(yaw) => return Twist { linear: 0.0, angular: turn_rate(model, wrap_angle(yaw - body.pose.yaw)) },
            Aim::Spin(angular) => return Twist { linear: 0.0, angular },
            // The scanner is blind to the rear, so a pilot may turn but not reverse.
            Aim::Pilot(twist) if twist.linear <= 0.0 => return Twist { linear: 0.0, ..twist },
            Aim::Pilot(twist) => {
                let twist = model.clamp(twist);
                (Vec2::from_angle(body.pose.yaw + twist.angular / TURN_GAIN) * twist.linear, f64::INFINITY, true)
            }
            Aim::Follow(Lead { target, to_stop, open }) => {
                let speed = model.max_speed.min((1.5 * model.max_accel * to_stop).sqrt()).min(0.02 + 2.5 * to_stop);
                ((target - body.pose.position).normalize_or_zero() * speed, to_stop, open)
            }
        };
        let velocity = self.avoid(now, body, wish, to_stop, open, around);
        *course = Some(Course { velocity, to_stop, open });

        let towards = if velocity.length() > 0.01 { velocity } else { wish };
        let error = wrap_angle(towards.to_angle() - body.pose.yaw);
        let top_speed = self.avoider.top_speed_along(body.pose.heading());
        if let Aim::Pilot(twist) = aim
            && velocity.distance(wish) < 1e-3
        {
            return Twist { linear: twist.linear.min(top_speed), ..twist };
        }
        let widest_error = if open { 1.2 } else { 0.75 };
        let aligned = ((widest_error - error.abs()) / (0.7 * widest_error)).clamp(0.0, 1.0);
        Twist { linear: (velocity.length() * aligned).min(top_speed), angular: turn_rate(model, error) }
    }

    fn avoid(&mut self, now: f64, body: &Body, wish: Vec2, to_stop: f64, open: bool, around: &Surroundings) -> Vec2 {
        let model = body.model;
        // A little more than the guard needs, so that it seldom has to step in.
        let elbow_room = if open { 0.05 + 0.1 * model.max_speed * around.link.round_trip().min(1.5) } else { 0.025 };
        let elbow_room = elbow_room.min(0.01 + 0.2 * to_stop);
        let radius = model.radius + body.pose_error + 2.0 * TRACKING + elbow_room;
        let wall_radius = model.radius + body.pose_error + 0.015;
        let wall_horizon = 0.4 + model.max_speed / model.max_accel / 2.0;
        self.gather_neighbours(now, body, radius, around);
        self.gather_walls(body, wall_radius, wall_radius + model.max_speed * wall_horizon, around);

        let horizon = if open { OPEN_HORIZON } else { ORDERED_HORIZON };
        let turned_wish = if let Some(courtesy) = self.courtesy.as_mut().filter(|_| open) {
            // A pilot has no stopping place. Its wish turns with the robot, so a bearing would add up to a circle.
            let to_the_right =
                if to_stop.is_finite() { courtesy.bear_right(body, wish, to_stop, around.peers) } else { wish };
            clear_of_standing(body.pose, radius, to_the_right, to_stop, &self.neighbours)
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
            neighbours: &self.neighbours,
            outline: &[],
            outlines: &[],
            wall_radius,
            wall_horizon,
            walls: &self.walls,
        });
        let shortfall = 1.0 - velocity.dot(turned_wish) / wish.length_squared().max(1e-9);
        if let Some(courtesy) = &mut self.courtesy {
            courtesy.note_shortfall(if self.neighbours.is_empty() { 0.0 } else { shortfall });
        }
        velocity
    }

    fn gather_neighbours(&mut self, now: f64, body: &Body, own_radius: f64, around: &Surroundings) {
        let here = body.pose.position;
        let absent = around.link.absent();
        let heard = around.peers.iter().filter(|(peer, _)| absent.iter().all(|absence| absence.robot != peer.robot));
        self.neighbours.clear();
        self.neighbours.extend(heard.map(|(peer, arrived)| {
            // The sender's clock is not trusted, so the time in flight is taken from this robot's own round trip.
            let age = now - arrived + (around.link.round_trip() - PERIOD).max(0.0) / 2.0;
            let velocity = if now - arrived < 1.0 { peer.velocity() } else { Vec2::ZERO };
            let position = peer.pose.position + peer.velocity() * age.min(0.8);
            Neighbour {
                position,
                velocity,
                // Margins that already overlap are no emergency: the guard keeps the bodies apart.
                radius: (peer.radius + peer.pose_error).min(position.distance(here) - own_radius - 1e-3),
                share: if peer.reciprocates && now - arrived < 1.0 { 0.5 } else { 1.0 },
            }
        }));
        self.neighbours.extend(absent.iter().filter_map(|absence| absence.space).filter_map(|space| {
            let (position, radius) = circle_around(&space);
            let gap = position.distance(here) - own_radius - 1e-3;
            (gap - radius < NEIGHBOUR_RANGE).then_some(Neighbour {
                position,
                velocity: Vec2::ZERO,
                radius: radius.min(gap),
                share: 1.0,
            })
        }));
        if self.neighbours.len() > MOST_NEIGHBOURS {
            let distance = |neighbour: &Neighbour| neighbour.position.distance_squared(here);
            self.neighbours.select_nth_unstable_by(MOST_NEIGHBOURS, |a, b| distance(a).total_cmp(&distance(b)));
            self.neighbours.truncate(MOST_NEIGHBOURS);
        }
    }

    fn gather_walls(&mut self, body: &Body, wall_radius: f64, reach: f64, around: &Surroundings) {
        let here = body.pose.position;
        let is_near = |wall: &Segment| wall.distance_squared(here) < reach * reach;
        let mapped = around.floor.walls_near(Bounds::around(here, reach)).filter(|wall| wall.faces(here)).copied();
        // Echoes are measured from the robot itself, so they need the scan margin but not the pose error.
        let shift = body.model.radius + UNMAPPED_MARGIN + 0.015 - wall_radius;
        let unmapped = (around.sight.echoes().iter())
            .filter(|echo| matches!(echo.thing, Thing::Unmapped | Thing::Mover))
            .map(|echo| echo.position + (here - echo.position).normalize_or_zero() * shift)
            .map(|point| Segment::new(point, point));
        self.walls.clear();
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

fn circle_around(space: &Space) -> (Vec2, f64) {
    let bounds = space.bounds();
    let centre = bounds.min.midpoint(bounds.max);
    let reaches = (0..Space::SIDES).map(|side| space.reach[side] - centre.dot(Space::normal(side)));
    (centre, reaches.fold(0.0, f64::max))
}
