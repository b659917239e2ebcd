//! The last word on every command: the robot must be able to stop inside space that it holds and sees free.
//! `docs/safety.md` gives the argument.

use swarm_protocol::{PERIOD, Space, TRACKING, Waypoint};
use swarm_world::{Bounds, Floor, Pose, RobotModel, Segment, Twist, Vec2};

use crate::follower::point_ahead;
use crate::sight::{Sight, Thing};
use crate::steering::Course;
use crate::{Body, rails};

/// The room kept from scanned things that are not on the map, m.
pub(crate) const UNMAPPED_MARGIN: f64 = 0.03;
/// A base may keep a command for this many periods: the watchdog stops it by then if the agent has died.
const HELD_PERIODS: usize = 3;
/// Anything in view that is no faster than this meets a robot that has stopped, m/s.
pub const MOVER_SPEED: f64 = 1.0;
/// The farthest that a robot asks ahead of itself, in seconds at top speed.
const LONGEST_CLAIM: f64 = 5.0;
/// It asks for this much more than it needs on each side, m.
const SLACK: f64 = 0.015;
/// The commands that are tried, as shares of the way from braking to the wanted speed and turn rate. A disc may always
/// turn, so it needs only the first four.
const SHARES: [(f64, f64); 9] =
    [(1.0, 1.0), (0.6, 1.0), (0.3, 1.0), (0.0, 1.0), (1.0, 0.3), (1.0, 0.0), (0.3, 0.0), (0.0, 0.4), (0.0, 0.15)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    Space,
    Wall,
    Robot,
    Obstacle(Vec2),
}

#[derive(Debug, Default)]
pub(crate) struct Guard {
    /// `None` until the first pose.
    held: Option<Space>,
    /// After a jump of the pose, the robot stands until the planner has had time to hear of it.
    settles_at: Option<f64>,
    /// How long the robot has stood for want of space or too near another, less some credit for driving, s.
    starved_for: f64,
    /// How much of that a slow network explains, s.
    patience: f64,
    /// Where the robot may be before it stands, starting with where it is.
    path: Vec<Pose>,
}

impl Guard {
    pub fn take(&mut self, grant: Option<Space>) {
        if let (Some(held), Some(grant)) = (&mut self.held, grant) {
            *held = held.hull(&grant);
        }
    }

    pub fn is_starved(&self) -> bool {
        self.starvation() > 0.0
    }

    /// How much longer the robot has wanted space than a grant takes, s.
    pub fn starvation(&self) -> f64 {
        self.starved_for - self.patience
    }

    /// Whether the pose fits the held space. If it has jumped out, the body is in one or the other: both are held.
    pub fn locate(&mut self, now: f64, body: &Body, trusted: bool, round_trip: f64) -> bool {
        let here = standing_room(body, body.pose);
        self.patience = 1.0 + 1.5 * round_trip;
        let held = self.held.get_or_insert(here);
        if trusted && !held.covers(&here, 2.0 * body.pose_error + TRACKING + 0.03) {
            *held = held.hull(&here);
            self.settles_at = Some(now + 1.0 + 2.0 * round_trip);
        }
        self.settles_at = self.settles_at.filter(|&time| now < time);
        self.settles_at.is_none()
    }

    /// The command nearest to `target` that is safe. Braking always is: the last command was checked with it.
    pub fn pass(
        &mut self,
        now: f64,
        body: &Body,
        last: Twist,
        target: Twist,
        floor: &Floor,
        sight: &Sight,
    ) -> (Twist, Option<Refusal>) {
        let model = body.model;
        // Commands that run far ahead of the wheels would describe a path that the base does not drive.
        let lead = body.twist.linear.max(0.0) + 2.0 * model.max_accel * PERIOD + 0.02;
        let last = Twist { linear: last.linear.min(lead), ..last };
        let (wanted, braking) = (model.approach(last, target, PERIOD), model.approach(last, Twist::ZERO, PERIOD));
        let mut first_refusal = None;
        let mut passed = braking;
        let (has_corners, mut tried) = (model.footprint.is_some(), None);
        for &(drive, turn) in &SHARES[..if has_corners { SHARES.len() } else { 4 }] {
            let linear = braking.linear + drive * (wanted.linear - braking.linear);
            let command = Twist { linear, angular: wanted.angular + (1.0 - turn) * (braking.angular - wanted.angular) };
            // Braking passes every check, but a later command may do more.
            if tried.replace(command) == Some(command) || (has_corners && command == braking) {
                continue;
            }
            self.trace(body, command);
            match self.check(body, floor, sight, sight.age(now)) {
                Ok(()) => {
                    passed = command;
                    break;
                }
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        if target == Twist::ZERO {
            self.starved_for = 0.0;
        } else if passed.linear >= 0.02 || (has_corners && passed.angular.abs() >= 0.1) {
            self.starved_for = (self.starved_for - 3.0 * PERIOD).max(0.0);
        } else if matches!(first_refusal, Some(Refusal::Space | Refusal::Robot)) {
            self.starved_for = (self.starved_for + PERIOD).min(self.patience + 3.0);
        }
        (passed, first_refusal)
    }

    /// The space that the robot will need by the time that a grant can come, if it goes as it means to.
    pub fn room_for(
        &self,
        body: &Body,
        target: Twist,
        course: Option<Course>,
        route: &[Waypoint],
        round_trip: f64,
    ) -> Option<Space> {
        let (model, here) = (body.model, body.pose.position);
        let with_slack =
            |point: Vec2| Space::disc(point, room_radius(body) + SLACK + 0.08 * point.distance(here).min(0.5));
        let Some(Course { velocity, to_stop, open }) = course else {
            return (model.footprint.is_some() && target != Twist::ZERO).then(|| with_slack(here));
        };
        let speed = (1.2 * velocity.length() + 0.02).min(model.max_speed);
        let time = (round_trip + (HELD_PERIODS + 1) as f64 * PERIOD + speed / model.max_accel / 2.0).min(LONGEST_CLAIM);
        // A robot that is kept waiting asks for little, so that it does not fence in the one that it waits for.
        let most = if self.is_starved() { 0.1 } else { f64::INFINITY };
        let direction = velocity.normalize_or(body.pose.heading());
        if let Some(footprint) = model.footprint.as_ref().filter(|_| !open) {
            let (time, margin) = (time.min(most / model.max_speed), body.pose_error + TRACKING + SLACK);
            return Some(rails::room_ahead(route, body, footprint, direction, time, margin));
        }
        let length = (speed * time).min(to_stop + 0.03).min(most);
        // It asks only for where it heads now: a bend further on could make the planner draw the line across that.
        if open || route.len() < 2 || self.is_starved() {
            return Some(with_slack(here).hull(&with_slack(here + direction * length)));
        }
        let points = [
            here + direction * length.min(0.3),
            point_ahead(route, here, length / 2.0),
            point_ahead(route, here, length),
        ];
        Some(points.into_iter().fold(with_slack(here), |space, point| space.hull(&with_slack(point))))
    }

    /// The space held, and the space wanted: `room`, and the braking path of `command`. With `may_release`, whatever is
    /// held but not wanted is given up.
    pub fn claim(&mut self, body: &Body, command: Twist, room: Option<Space>, may_release: bool) -> (Space, Space) {
        self.trace(body, command);
        let rooms = self.path[1..].iter().map(|pose| standing_room(body, *pose)).chain(room);
        let wanted = rooms.fold(standing_room(body, body.pose), |wanted, room| wanted.hull(&room));
        let held = self.held.get_or_insert(wanted);
        if may_release {
            *held = held.intersection(&wanted);
        }
        (*held, wanted)
    }

    /// Fills `path` for a base that keeps `command` for one period, or for as long as it may, and then brakes.
    fn trace(&mut self, body: &Body, command: Twist) {
        self.path.clear();
        self.path.push(body.pose);
        // A base that lags is still faster than its command.
        let lagging = body.twist.linear - body.model.max_accel * PERIOD;
        let command = Twist { linear: command.linear.max(lagging), ..command };
        let has_corners = body.model.footprint.is_some();
        let swinging = body.model.approach(body.twist, command, PERIOD).angular;
        let is_swinging = has_corners && (swinging - command.angular) * body.twist.angular > 0.0;
        let command = Twist { angular: if is_swinging { swinging } else { command.angular }, ..command };
        // Between samples this close, the body bulges out by less than the margins.
        let longest_hop = if has_corners { TRACKING } else { (0.02 * body.model.radius).sqrt() };
        let turns = command.angular.abs() * command.linear > 0.01 || has_corners;
        for periods in [HELD_PERIODS, 1].into_iter().take(1 + usize::from(turns)) {
            let (mut pose, mut twist) = (body.pose, command);
            let mut period = 0;
            while twist.linear > 1e-9 || (has_corners && twist.angular != 0.0) {
                let swing = if has_corners { twist.angular.abs() * body.model.radius } else { 0.0 };
                let samples = ((twist.linear + swing) * PERIOD / longest_hop).ceil().max(1.0);
                for _ in 0..samples as u32 {
                    pose = pose.advance(twist, PERIOD / samples);
                    self.path.push(pose);
                }
                period += 1;
                if period >= periods {
                    twist = body.model.approach(twist, Twist::ZERO, PERIOD);
                }
            }
        }
    }

    /// Each rule lets a robot that is already inside a margin move, as long as it goes no further in.
    fn check(&self, body: &Body, floor: &Floor, sight: &Sight, scan_age: f64) -> Result<(), Refusal> {
        let (model, here, path) = (body.model, body.pose.position, &self.path[1..]);
        let Some(length) = path.iter().map(|pose| pose.position.distance(here)).reduce(f64::max) else { return Ok(()) };
        let keeps_off = |thing: &Segment, margin: f64| {
            thing.distance_squared(here) > (model.radius + margin + length).powi(2) || {
                let least = model.gap(body.pose, thing).min(margin);
                // How deep a thing is inside a footprint is not measured, so no move is known to go no further in.
                (least != 0.0 || model.footprint.is_none()) && path.iter().all(|pose| model.gap(*pose, thing) >= least)
            }
        };

        let speed = body.twist.linear.max(0.0) + model.max_accel * PERIOD;
        let time_to_stand = scan_age + PERIOD * (1 + HELD_PERIODS) as f64 + speed / model.max_accel;
        for echo in sight.echoes() {
            let point = Segment::new(echo.position, echo.position);
            let clear = match echo.thing {
                Thing::Wall | Thing::Robot => keeps_off(&point, TRACKING),
                Thing::Unmapped => keeps_off(&point, UNMAPPED_MARGIN),
                // The estimate that placed it may have wandered since.
                Thing::Remembered => keeps_off(&point, UNMAPPED_MARGIN + body.pose_error),
                Thing::Mover => {
                    echo.position.distance(here) > model.radius + UNMAPPED_MARGIN + length + MOVER_SPEED * time_to_stand
                }
            };
            if !clear {
                return Err(match echo.thing {
                    Thing::Wall => Refusal::Wall,
                    Thing::Robot => Refusal::Robot,
                    _ => Refusal::Obstacle(echo.position),
                });
            }
        }

        let from_walls = body.pose_error + TRACKING / 2.0;
        if !floor
            .walls_near(Bounds::around(here, model.radius + from_walls + length))
            .all(|wall| keeps_off(wall, from_walls))
        {
            return Err(Refusal::Wall);
        }

        let standing = standing_room(body, body.pose);
        let allowed = self.held.map_or(standing, |held| held.hull(&standing));
        let inside = path.iter().all(|pose| allowed.covers(&standing_room(body, *pose), 1e-9));
        if inside { Ok(()) } else { Err(Refusal::Space) }
    }
}

/// How far from the body a mover can be and still matter, at top speed.
pub(crate) fn caution_range(model: &RobotModel) -> f64 {
    let time_to_stand = PERIOD * (3 + HELD_PERIODS) as f64 + model.max_speed / model.max_accel;
    (model.max_speed + MOVER_SPEED) * time_to_stand
}

/// How far from its estimated centre the body can reach.
fn room_radius(body: &Body) -> f64 {
    body.model.radius + body.pose_error + TRACKING
}

#[inline]
fn standing_room(body: &Body, pose: Pose) -> Space {
    match &body.model.footprint {
        Some(footprint) => Space::body(footprint, pose, body.pose_error + TRACKING),
        None => Space::disc(pose.position, room_radius(body)),
    }
}
