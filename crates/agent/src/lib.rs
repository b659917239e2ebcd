//! One robot's mind, as a state machine that does no I/O.
//!
//! The host passes whatever arrives to [`Agent::handle`], calls [`Agent::step`] once each [`PERIOD`], and sends on
//! what that returns. Times are seconds on any steady clock of the host's own. Each step follows the route, avoids
//! what is near, and lets the guard pass or refuse the command.

mod courtesy;
mod errands;
mod follower;
mod guard;
mod neighbours;
mod peers;
mod planner_link;
mod rails;
mod sight;
mod stall;
mod steering;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use swarm_avoid::Method;
use swarm_protocol::{AgentState, Orders, PERIOD, RobotId, Status};
use swarm_world::{Floor, Footprint, Goal, Pose, RobotModel, Scan, Twist};

use errands::Errands;
use follower::Follower;
pub use guard::MOVER_SPEED;
use guard::{Guard, Refusal};
pub use peers::NEIGHBOUR_RANGE;
use peers::Peers;
use planner_link::PlannerLink;
use sight::Sight;
use stall::StallDetector;
use steering::{Aim, Steering};

/// A pose, odometry, scan or velocity command older than this is not acted on, s.
pub const STALE_AFTER: f64 = 0.5;

/// What an agent is told once, at its start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentConfig {
    /// Its place in the roster.
    pub robot: RobotId,
    /// The roster's length.
    pub fleet_size: usize,
    /// Its size and limits.
    pub model: RobotModel,
    /// The shape of each robot of the roster that is no disc.
    pub footprints: BTreeMap<RobotId, Arc<Footprint>>,
    /// How it passes its neighbours.
    pub avoidance: Method,
    /// How far from a goal its true position may end, m.
    pub goal_tolerance: f64,
    /// A number that no earlier start of this agent had.
    pub incarnation: u64,
    /// Off only to study, in simulation, the bare avoidance method: no guard, and no keeping right.
    pub guard: bool,
}

/// Something that reaches an agent. Whatever holds a NaN or is out of range is dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    /// The base's measured velocity.
    Odometry(Twist),
    /// The robot's pose in the map frame.
    Pose {
        /// The estimate.
        pose: Pose,
        /// The most that its position, or any corner of its footprint, can be off, m.
        error: f64,
    },
    /// The pose source has stopped trusting itself. The next pose ends this.
    Lost,
    /// A scan.
    Scan {
        /// The readings.
        scan: Arc<Scan>,
        /// Where the scanner was when it took them, in the map frame.
        from: Pose,
    },
    /// Another robot's state.
    Peer(Arc<AgentState>),
    /// The planner's orders for this robot.
    Orders(Arc<Orders>),
    /// Goals to visit in order, in place of any earlier ones. None at all cancels.
    Goals(Vec<Goal>),
    /// A velocity to follow instead of a route, as far as avoidance and the guard allow. It must be repeated.
    Pilot(Twist),
    /// Whether an operator has stopped the fleet.
    Stop(bool),
}

/// What a step gives the host to send.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// For the base.
    pub command: Twist,
    /// For the other robots and the planner; `None` until the agent has a pose.
    pub state: Option<AgentState>,
}

/// What the robot knows of its own body at one step.
struct Body<'a> {
    model: &'a RobotModel,
    pose: Pose,
    pose_error: f64,
    twist: Twist,
}

/// A value, and when it arrived.
#[derive(Clone, Copy, Debug)]
struct Stamped<T>(T, f64);

impl<T: Copy> Stamped<T> {
    fn fresh(latest: Option<Self>, now: f64) -> Option<T> {
        latest.filter(|Stamped(_, arrived)| (0.0..=STALE_AFTER).contains(&(now - arrived))).map(|stamped| stamped.0)
    }
}

/// See the crate's description.
#[derive(Debug)]
pub struct Agent {
    config: AgentConfig,
    floor: Arc<Floor>,
    sequence: u64,
    estimate: Option<Stamped<(Pose, f64)>>,
    lost: bool,
    odometry: Option<Stamped<Twist>>,
    pilot: Option<Stamped<Twist>>,
    stopped: bool,
    command: Twist,
    errands: Errands,
    link: PlannerLink,
    follower: Follower,
    peers: Peers,
    sight: Sight,
    steering: Steering,
    guard: Guard,
    stall: StallDetector,
}

impl Agent {
    /// An idle agent that knows only the map.
    pub fn new(config: AgentConfig, floor: Arc<Floor>) -> Self {
        Self {
            floor,
            sequence: 0,
            estimate: None,
            lost: false,
            odometry: None,
            pilot: None,
            stopped: false,
            command: Twist::ZERO,
            errands: Errands::new(config.incarnation, config.goal_tolerance),
            link: PlannerLink::new(config.incarnation),
            follower: Follower::default(),
            peers: Peers::default(),
            sight: Sight::default(),
            steering: Steering::new(&config),
            guard: Guard::default(),
            stall: StallDetector::default(),
            config,
        }
    }

    /// Takes in one thing that arrived at `now`.
    pub fn handle(&mut self, now: f64, input: Input) {
        let AgentConfig { robot, fleet_size, .. } = self.config;
        match input {
            Input::Odometry(twist) if twist.is_finite() => self.odometry = Some(Stamped(twist, now)),
            Input::Pose { pose, error } if pose.is_valid() && (0.0..10.0).contains(&error) => {
                (self.estimate, self.lost) = (Some(Stamped((pose, error), now)), false);
            }
            Input::Lost => self.lost = true,
            Input::Scan { scan, from } if from.is_valid() => self.sight.take(now, scan, from),
            Input::Peer(state) if state.robot != robot => {
                if let Some(Stamped((pose, _), _)) = self.estimate {
                    self.peers.hear(now, state, pose.position, fleet_size);
                }
            }
            Input::Orders(orders) if orders.is_valid(fleet_size) && self.link.accept(now, &orders) => {
                self.guard.take(orders.grant);
                self.errands.learn(&orders.guidance);
                self.follower.take(orders);
            }
            Input::Goals(goals) => {
                self.errands.replace(goals);
                self.stall = StallDetector::default();
            }
            Input::Pilot(twist) if twist.is_finite() => self.pilot = Some(Stamped(twist, now)),
            Input::Stop(stopped) => self.stopped = stopped,
            _ => {}
        }
    }

    /// How many goals it has yet to reach; the one that it stands at does not count.
    pub fn goals_left(&self) -> usize {
        self.errands.left()
    }

    /// The length of the route that is left to the current goal, by the planner's last word.
    pub fn distance_remaining(&self) -> f64 {
        self.follower.guidance(self.errands.id()).map_or(0.0, |guidance| guidance.remaining)
    }

    /// Decides the command for the next period.
    pub fn step(&mut self, now: f64) -> Output {
        let Some(Stamped((pose, pose_error), _)) = self.estimate else {
            return Output { command: Twist::ZERO, state: None };
        };
        let model = self.config.model.clone();
        let measured = Stamped::fresh(self.odometry, now);
        let body = Body { model: &model, pose, pose_error, twist: model.clamp(measured.unwrap_or(self.command)) };
        self.peers.forget_silent(now);

        let handicap = self.handicap(now);
        let located = handicap != Some(Status::Lost);
        let settled = self.guard.locate(now, &body, located, self.link.round_trip()) || !self.config.guard;
        if located {
            self.errands.note_position(now, &body);
        }
        let (aim, mut status) = match handicap {
            Some(status) => (Aim::Stand, status),
            None if !settled => (Aim::Stand, Status::Lost),
            None => self.choose_aim(now, &body),
        };

        let mut obstacles = Vec::new();
        if aim.sweeps_new_floor(&model) || self.command != Twist::ZERO {
            self.sight.interpret(&body, &self.floor, &self.peers, self.link.absent());
            obstacles = self.sight.obstacles_on(self.follower.ahead(self.errands.id()), &body);
        }
        let aim = match (aim, self.guard.is_starved()) {
            (Aim::Follow(lead), true) => {
                Aim::Follow(lead.shying_from(self.peers.nearest_ahead(pose), &body, self.guard.starvation()))
            }
            _ => aim,
        };
        let around =
            steering::Surroundings { floor: &self.floor, sight: &self.sight, peers: &self.peers, link: &self.link };
        let (target, course) = self.steering.steer(now, &body, aim, &around);
        if self.config.guard {
            let (command, refusal) = self.guard.pass(now, &body, self.command, target, &self.floor, &self.sight);
            self.command = command;
            status = self.explain(now, status, refusal, &body);
        } else {
            self.command = model.approach(self.command, target, PERIOD);
        }
        if handicap.is_none() && self.stall.observe(now, self.command, body.twist) {
            status = Status::Stalled;
        }

        let route = self.follower.ahead(self.errands.id());
        let room = self.guard.room_for(&body, target, course, route, self.link.round_trip());
        let (held, wanted) = self.guard.claim(&body, self.command, room, located && settled);
        self.sequence += 1;
        self.link.note_sent(now, self.sequence);
        let state = AgentState {
            robot: self.config.robot,
            incarnation: self.config.incarnation,
            sequence: self.sequence,
            pose,
            pose_error,
            twist: body.twist,
            radius: model.radius,
            reciprocates: course.is_some()
                && !matches!(aim, Aim::Turn(_) | Aim::Track { .. })
                && status != Status::Stalled,
            held,
            wanted,
            receipt: self.link.receipt(),
            absent: self.link.absent().clone(),
            errand: self.errands.current(pose_error),
            progress: self.follower.progress(),
            obstacles,
            status,
        };
        Output { command: self.command, state: Some(state) }
    }

    /// Why the robot must stand, whatever it has been asked.
    fn handicap(&self, now: f64) -> Option<Status> {
        if self.lost || Stamped::fresh(self.estimate, now).is_none() || Stamped::fresh(self.odometry, now).is_none() {
            Some(Status::Lost)
        } else if self.stopped {
            Some(Status::Stopped)
        } else {
            self.sight.is_blind(now).then_some(Status::Blind)
        }
    }

    fn choose_aim(&mut self, now: f64, body: &Body) -> (Aim, Status) {
        if let Some(twist) = Stamped::fresh(self.pilot, now) {
            return (Aim::Pilot(twist), Status::Piloted);
        }
        let (errand, resting) = (self.errands.current(body.pose_error), self.errands.resting_status());
        let precision = errand.map_or(f64::INFINITY, |errand| errand.tolerance / 2.0);
        if let Some(aim) = self.follower.aim(self.errands.id(), body, precision, &self.floor) {
            return (aim, if resting.is_some() { Status::MakingWay } else { Status::Driving });
        }
        if let Some(turn_rate) = self.stall.probe(now) {
            return (Aim::Spin(turn_rate), Status::Stalled);
        }
        let beyond = self.follower.guidance(self.errands.id()).map(|guidance| guidance.beyond);
        let is_reason = |beyond: &Status| self.link.is_up(now) && !matches!(beyond, Status::Arrived | Status::Idle);
        let waiting = beyond.filter(is_reason).unwrap_or(Status::AwaitingPlanner);
        match errand {
            Some(errand) if errand.goal.position.distance(body.pose.position) <= errand.tolerance => {
                match self.errands.settle(body) {
                    // A footprint needs room to turn, and so a route.
                    Some(_) if body.model.footprint.is_some() => (Aim::Stand, waiting),
                    yaw => {
                        (yaw.map_or(Aim::Stand, Aim::Face), self.errands.resting_status().unwrap_or(Status::Driving))
                    }
                }
            }
            Some(_) => (Aim::Stand, waiting),
            None => (Aim::Stand, resting.unwrap_or(Status::Idle)),
        }
    }

    /// Names what has held a driving robot up for long enough to be worth telling.
    fn explain(&self, now: f64, status: Status, refusal: Option<Refusal>, body: &Body) -> Status {
        if !matches!(status, Status::Driving | Status::MakingWay) || body.twist.linear > 0.02 {
            return status;
        }
        match refusal {
            Some(Refusal::Obstacle(place)) => Status::BlockedByObstacle(place),
            Some(Refusal::Space) if !self.link.is_up(now) => Status::AwaitingPlanner,
            Some(refusal) if refusal == Refusal::Robot || (refusal == Refusal::Space && self.guard.is_starved()) => {
                (self.peers.nearest_ahead(body.pose))
                    .map_or(status, |peer| Status::AwaitingTurn(peer.robot, peer.pose.position))
            }
            _ => status,
        }
    }
}
