//! The truth: where bodies are, and what their sensors read.

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use swarm_protocol::RobotId;
use swarm_world::{Bounds, Buckets, Floor, Pose, Scan, Twist, Vec2};

use crate::contacts::{Contact, Contacts, Sweep};
use crate::scenario::{FaultKind, Scenario};
use crate::{Scanner, mix};

/// The fastest that a pose estimate's offset turns, rad/s.
const OFFSET_TURN_RATE: f64 = 0.2;
/// The scanner's range, and the radius of a round robot, m.
const SIGHT: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
struct Body {
    pose: Pose,
    twist: Twist,
    /// Like a TurtleBot3, a base keeps its last command for ever.
    command: Twist,
    is_on_floor: bool,
    is_alive: bool,
    offset_angle: f64,
    offset_turn_rate: f64,
}

/// Differential-drive bodies on a floor, with their sensors.
#[derive(Debug)]
pub struct World {
    scenario: Scenario,
    floor: Arc<Floor>,
    seed: u64,
    /// Whole microseconds, so that many steps add up exactly.
    microseconds: u64,
    bodies: Vec<Body>,
    /// The robots that show in scans.
    visible: Buckets<Sweep>,
    /// No robot whose centre is farther off shows in a scan, m.
    sight: f64,
    scanner: Scanner,
    /// For each robot, its scan of the walls since it last moved.
    wall_scans: Vec<OnceLock<Scan>>,
    contacts: Contacts,
}

impl World {
    /// The scenario at time zero.
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let draw = |robot: u64, purpose: u64| mix(&[seed, robot, purpose]) as f64 / u64::MAX as f64;
        let bodies = (0..).zip(&scenario.robots).map(|(index, robot)| Body {
            pose: robot.start,
            twist: Twist::ZERO,
            command: Twist::ZERO,
            is_on_floor: true,
            is_alive: true,
            offset_angle: TAU * draw(index, 0),
            offset_turn_rate: OFFSET_TURN_RATE * (2.0 * draw(index, 1) - 1.0),
        });
        let floor = scenario.true_floor();
        let footprints = scenario.robots.iter().filter_map(|robot| robot.model.footprint.as_ref());
        let mut world = Self {
            scenario: scenario.clone(),
            seed,
            microseconds: 0,
            bodies: bodies.collect(),
            visible: Buckets::new(&[], 1.0, |_| Vec2::ZERO),
            sight: footprints.map(|footprint| footprint.radius()).fold(0.0, f64::max) + SIGHT,
            scanner: Scanner::new(seed),
            wall_scans: vec![OnceLock::new(); scenario.robots.len()],
            contacts: Contacts::new(&floor, &scenario.robots),
            floor,
        };
        world.advance(0.0);
        world
    }

    /// Sets what a robot's base tries to do from now on. A command that is not finite is ignored.
    pub fn command(&mut self, robot: RobotId, twist: Twist) {
        if twist.is_finite() {
            self.bodies[robot].command = twist;
        }
    }

    /// Gives a robot any velocity at once, as no base could, and turns it that way.
    pub(crate) fn glide(&mut self, robot: RobotId, velocity: Vec2) {
        let (body, twist) = (&mut self.bodies[robot], Twist { linear: velocity.length(), angular: 0.0 });
        (body.twist, body.command) = (twist, twist);
        if twist.linear > 1e-9 {
            body.pose.yaw = velocity.to_angle();
        }
    }

    /// Moves everything on by `duration` seconds, each body along one arc.
    pub fn advance(&mut self, duration: f64) {
        let before = self.time();
        self.microseconds += (duration * 1e6).round() as u64;
        let mut is_held = vec![false; self.bodies.len()];
        for fault in self.scenario.faults_at(before) {
            match *fault {
                FaultKind::Stall(robot) => is_held[robot] = true,
                FaultKind::Dead(robot) => self.bodies[robot].is_alive = false,
                FaultKind::CarriedOff(robot) => {
                    (self.bodies[robot].is_alive, self.bodies[robot].is_on_floor) = (false, false)
                }
                _ => {}
            }
        }
        let mut sweeps = Vec::with_capacity(self.bodies.len());
        for (index, (body, robot)) in self.bodies.iter_mut().zip(&self.scenario.robots).enumerate() {
            let from = body.pose.position;
            let can_move = body.is_alive && !is_held[index];
            body.twist = if can_move { robot.model.approach(body.twist, body.command, duration) } else { Twist::ZERO };
            if body.twist != Twist::ZERO {
                body.pose = body.pose.advance(body.twist, duration);
                self.wall_scans[index].take();
            }
            sweeps.extend(body.is_on_floor.then_some(Sweep {
                index,
                from,
                to: body.pose.position,
                yaw: body.pose.yaw,
                arc: Twist { linear: body.twist.linear * duration, angular: body.twist.angular * duration },
                radius: robot.model.radius,
            }));
        }
        let now = self.time();
        let people = self.scenario.people.iter().enumerate();
        let people: Vec<Sweep> = people
            .map(|(index, person)| Sweep {
                index,
                from: person.position(before),
                to: person.position(now),
                yaw: 0.0,
                arc: Twist::ZERO,
                radius: person.radius,
            })
            .collect();
        self.contacts.check(now, &sweeps, &people);
        if self.scenario.scanners_see_robots {
            self.visible = Buckets::new(&sweeps, 3.0, |sweep| sweep.to);
        }
    }

    /// The scenario that is being played.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.microseconds as f64 / 1e6
    }

    /// A robot's true pose.
    pub fn pose(&self, robot: RobotId) -> Pose {
        self.bodies[robot].pose
    }

    /// A robot's true velocity, which is also what its odometry measures.
    pub fn twist(&self, robot: RobotId) -> Twist {
        self.bodies[robot].twist
    }

    /// Whether a robot has neither died nor been carried off.
    pub fn is_alive(&self, robot: RobotId) -> bool {
        self.bodies[robot].is_alive
    }

    /// Where a robot believes that it is: off by the scenario's `pose_error`, in a direction that slowly turns.
    pub fn estimate(&self, robot: RobotId) -> Pose {
        let body = &self.bodies[robot];
        let offset =
            Vec2::from_angle(body.offset_angle + body.offset_turn_rate * self.time()) * self.scenario.pose_error;
        Pose { position: body.pose.position + offset, ..body.pose }
    }

    /// What a robot's scanner, which sits at its centre, sees now.
    pub fn scan(&self, robot: RobotId) -> Scan {
        let (from, time) = (self.pose(robot), self.time());
        let others =
            || self.visible.near(Bounds::around(from.position, self.sight)).filter(|other| other.index != robot);
        let footprint = |other: &Sweep| self.scenario.robots[other.index].model.footprint.as_deref();
        let robots = others().filter(|other| footprint(other).is_none()).map(|other| (other.to, other.radius));
        let people = self.scenario.people.iter().map(|person| (person.position(time), person.radius));
        let scan_walls = || self.scanner.walls(&self.floor, from);
        let mut walls = if self.twist(robot) == Twist::ZERO {
            self.wall_scans[robot].get_or_init(scan_walls).clone()
        } else {
            scan_walls()
        };
        for (other, footprint) in others().filter_map(|other| Some((other, footprint(other)?))) {
            self.scanner.add_body(&mut walls, footprint, Pose { position: other.to, yaw: other.yaw }, from);
        }
        self.scanner.finish(walls, robots.chain(people), from, mix(&[self.seed, robot as u64, self.microseconds]))
    }

    /// Each first contact so far.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts.found
    }

    /// The least gap so far between a robot and anything else, up to 0.5 m.
    pub fn least_gap(&self) -> f64 {
        self.contacts.least_gap
    }
}
