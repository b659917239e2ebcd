//! Between the fleet's own messages and the protocol's types.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use geometry_msgs::msg::{Twist as TwistMessage, Vector3};
use std_msgs::msg::Header;
use swarm_nav_msgs::msg;
use swarm_protocol::{
    Absence, AgentState, Errand, Failure, Guidance, Member, Orders, Progress, Receipt, RobotId, Roster, Space, Status,
    Waypoint,
};
use swarm_world::{Goal, Pose, Twist, Vec2};

use crate::convert;

/// On which every robot tells its state.
pub const STATES_TOPIC: &str = "/swarm/agents";

/// Translates for one fleet: messages carry names where the protocol has places in the roster.
pub struct Wire {
    roster: Vec<Member>,
    ids: HashMap<String, RobotId>,
}

impl Wire {
    /// For the robots of `roster`.
    pub fn new(roster: Vec<Member>) -> Self {
        Self { ids: roster.iter().enumerate().map(|(id, member)| (member.name.clone(), id)).collect(), roster }
    }

    /// The fleet.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The robot of this name.
    pub fn id(&self, name: &str) -> Result<RobotId> {
        self.ids.get(name).copied().with_context(|| format!("the fleet has no robot called {name:.64?}"))
    }

    /// A state, as it is sent.
    pub fn state_message(&self, header: Header, state: &AgentState) -> msg::AgentState {
        let velocity = state.velocity();
        let receipt = state.receipt.unwrap_or(Receipt { planner: 0, sequence: 0, session: 0 });
        let errand = state.errand.unwrap_or(Errand { id: 0, goal: Goal::at(0.0, 0.0), tolerance: 0.0, is_last: true });
        msg::AgentState {
            header,
            name: self.roster[state.robot].name.clone(),
            pose: convert::pose_message(state.pose),
            twist: TwistMessage {
                linear: Vector3 { x: velocity.x, y: velocity.y, z: 0.0 },
                angular: Vector3 { x: 0.0, y: 0.0, z: state.twist.angular },
            },
            radius: state.radius,
            pose_error: state.pose_error,
            status: self.status_message(state.status),
            incarnation: state.incarnation,
            sequence: state.sequence,
            reciprocates: state.reciprocates,
            held: space_message(Some(state.held)),
            wanted: space_message(Some(state.wanted)),
            has_receipt: state.receipt.is_some(),
            receipt_planner: receipt.planner,
            receipt_sequence: receipt.sequence,
            session: receipt.session,
            absent: self.absent_message(&state.absent),
            has_goal: state.errand.is_some(),
            goal_id: errand.id,
            goal: convert::pose_message(Pose { position: errand.goal.position, yaw: errand.goal.yaw.unwrap_or(0.0) }),
            goal_has_heading: errand.goal.yaw.is_some(),
            goal_tolerance: errand.tolerance,
            goal_is_last: errand.is_last,
            route: state.progress.route,
            waypoint: state.progress.waypoint,
            obstacles: state.obstacles.iter().copied().map(convert::point_message).collect(),
        }
    }

    /// The state, if it is a valid one of this fleet.
    pub fn state(&self, message: &msg::AgentState) -> Result<AgentState> {
        let (pose, goal) = (convert::pose(&message.pose), convert::pose(&message.goal));
        let velocity = Vec2::new(message.twist.linear.x, message.twist.linear.y);
        let state = AgentState {
            robot: self.id(&message.name)?,
            incarnation: message.incarnation,
            sequence: message.sequence,
            pose,
            pose_error: message.pose_error,
            twist: Twist { linear: velocity.dot(pose.heading()), angular: message.twist.angular.z },
            radius: message.radius,
            reciprocates: message.reciprocates,
            held: Space { reach: message.held.reach },
            wanted: Space { reach: message.wanted.reach },
            receipt: message.has_receipt.then_some(Receipt {
                planner: message.receipt_planner,
                sequence: message.receipt_sequence,
                session: message.session,
            }),
            absent: self.absent(&message.absent)?,
            errand: message.has_goal.then_some(Errand {
                id: message.goal_id,
                goal: Goal { position: goal.position, yaw: message.goal_has_heading.then_some(goal.yaw) },
                tolerance: message.goal_tolerance,
                is_last: message.goal_is_last,
            }),
            progress: Progress { route: message.route, waypoint: message.waypoint },
            obstacles: message.obstacles.iter().map(convert::point).collect(),
            status: self.status(&message.status)?,
        };
        ensure!(state.is_valid(self.roster.len()), "a state of {} has a number out of range", message.name);
        Ok(state)
    }

    /// Orders, as they are sent.
    pub fn orders_message(&self, orders: &Orders) -> msg::Orders {
        let guidance = &orders.guidance;
        msg::Orders {
            planner: orders.planner,
            sequence: orders.sequence,
            has_session: orders.session.is_some(),
            session: orders.session.unwrap_or(0),
            echo: orders.echo,
            has_grant: orders.grant.is_some(),
            grant: space_message(orders.grant),
            knows_absent: orders.absent.is_some(),
            absent: self.absent_message(orders.absent.as_deref().unwrap_or_default()),
            route: guidance.route,
            has_goal: guidance.errand.is_some(),
            goal_id: guidance.errand.unwrap_or(0),
            first: guidance.first,
            waypoints: guidance.waypoints.iter().map(|waypoint| convert::point_message(waypoint.position)).collect(),
            open: guidance.waypoints.iter().map(|waypoint| waypoint.open).collect(),
            yaws: if guidance.waypoints.iter().any(|waypoint| waypoint.yaw.is_some()) {
                guidance.waypoints.iter().map(|waypoint| waypoint.yaw.unwrap_or(f64::NAN)).collect()
            } else {
                Vec::new()
            },
            beyond: self.status_message(guidance.beyond),
            remaining: guidance.remaining,
        }
    }

    /// The orders, if they are valid ones for this fleet.
    pub fn orders(&self, message: &msg::Orders) -> Result<Orders> {
        ensure!(message.waypoints.len() == message.open.len(), "`waypoints` and `open` differ in length");
        let waypoints = message.waypoints.iter().zip(&message.open).enumerate().map(|(index, (point, &open))| {
            let yaw = message.yaws.get(index).copied().filter(|yaw| !yaw.is_nan());
            Waypoint { position: convert::point(point), open, yaw }
        });
        let orders = Orders {
            planner: message.planner,
            sequence: message.sequence,
            session: message.has_session.then_some(message.session),
            echo: message.echo,
            grant: message.has_grant.then_some(Space { reach: message.grant.reach }),
            absent: message.knows_absent.then(|| self.absent(&message.absent)).transpose()?,
            guidance: Guidance {
                route: message.route,
                errand: message.has_goal.then_some(message.goal_id),
                first: message.first,
                waypoints: waypoints.collect(),
                beyond: self.status(&message.beyond)?,
                remaining: message.remaining,
            },
        };
        ensure!(orders.is_valid(self.roster.len()), "a number is out of range");
        Ok(orders)
    }

    /// A status, as code and as text.
    pub fn status_message(&self, status: Status) -> msg::Status {
        type Code = msg::Status;
        let plain = |code| (code, Vec2::ZERO, 0.0);
        let (code, place, width) = match status {
            Status::Idle => plain(Code::IDLE),
            Status::Driving => plain(Code::DRIVING),
            Status::Arrived => plain(Code::ARRIVED),
            Status::MakingWay => plain(Code::MAKING_WAY),
            Status::HemmedIn => plain(Code::HEMMED_IN),
            Status::AwaitingPlanner => plain(Code::AWAITING_PLANNER),
            Status::AwaitingRollCall(_) => plain(Code::AWAITING_ROLL_CALL),
            Status::AwaitingTurn(_, place) => (Code::AWAITING_TURN, place, 0.0),
            Status::GoalTaken(_) => plain(Code::GOAL_TAKEN),
            Status::BlockedByRobot(_) => plain(Code::BLOCKED_BY_ROBOT),
            Status::BlockedByObstacle(place) => (Code::BLOCKED_BY_OBSTACLE, place, 0.0),
            Status::Stalled => plain(Code::STALLED),
            Status::Blind => plain(Code::BLIND),
            Status::Lost => plain(Code::LOST),
            Status::Stopped => plain(Code::STOPPED),
            Status::Piloted => plain(Code::PILOTED),
            Status::Failed(Failure::StartOutsideMap) => plain(Code::START_OUTSIDE_MAP),
            Status::Failed(Failure::StartBlocked) => plain(Code::START_BLOCKED),
            Status::Failed(Failure::GoalOutsideMap) => plain(Code::GOAL_OUTSIDE_MAP),
            Status::Failed(Failure::GoalBlocked) => plain(Code::GOAL_BLOCKED),
            Status::Failed(Failure::NoRoute) => plain(Code::NO_ROUTE),
            Status::Failed(Failure::TooNarrow(place, width)) => (Code::TOO_NARROW, place, width),
            Status::Failed(Failure::NoRoomToTurn(place)) => (Code::NO_ROOM_TO_TURN, place, 0.0),
            Status::Failed(Failure::Obstructed(place)) => (Code::OBSTRUCTED, place, 0.0),
        };
        let robot = status.other_robot().map(|other| self.roster[other].name.clone()).unwrap_or_default();
        msg::Status { code, robot, place: convert::point_message(place), width, text: status.describe(&self.roster) }
    }

    fn status(&self, message: &msg::Status) -> Result<Status> {
        type Code = msg::Status;
        let (place, other) = (convert::point(&message.place), || self.id(&message.robot));
        Ok(match message.code {
            Code::IDLE => Status::Idle,
            Code::DRIVING => Status::Driving,
            Code::ARRIVED => Status::Arrived,
            Code::MAKING_WAY => Status::MakingWay,
            Code::HEMMED_IN => Status::HemmedIn,
            Code::AWAITING_PLANNER => Status::AwaitingPlanner,
            Code::AWAITING_ROLL_CALL => Status::AwaitingRollCall(other()?),
            Code::AWAITING_TURN => Status::AwaitingTurn(other()?, place),
            Code::GOAL_TAKEN => Status::GoalTaken(other()?),
            Code::BLOCKED_BY_ROBOT => Status::BlockedByRobot(other()?),
            Code::BLOCKED_BY_OBSTACLE => Status::BlockedByObstacle(place),
            Code::STALLED => Status::Stalled,
            Code::BLIND => Status::Blind,
            Code::LOST => Status::Lost,
            Code::STOPPED => Status::Stopped,
            Code::PILOTED => Status::Piloted,
            Code::START_OUTSIDE_MAP => Status::Failed(Failure::StartOutsideMap),
            Code::START_BLOCKED => Status::Failed(Failure::StartBlocked),
            Code::GOAL_OUTSIDE_MAP => Status::Failed(Failure::GoalOutsideMap),
            Code::GOAL_BLOCKED => Status::Failed(Failure::GoalBlocked),
            Code::NO_ROUTE => Status::Failed(Failure::NoRoute),
            Code::TOO_NARROW => Status::Failed(Failure::TooNarrow(place, message.width)),
            Code::NO_ROOM_TO_TURN => Status::Failed(Failure::NoRoomToTurn(place)),
            Code::OBSTRUCTED => Status::Failed(Failure::Obstructed(place)),
            code => bail!("{code} is no status code"),
        })
    }

    fn absent_message(&self, absent: &[Absence]) -> Vec<msg::Absence> {
        let message = |absence: &Absence| msg::Absence {
            name: self.roster[absence.robot].name.clone(),
            retired: absence.space.is_none(),
            space: space_message(absence.space),
        };
        absent.iter().map(message).collect()
    }

    fn absent(&self, messages: &[msg::Absence]) -> Result<Arc<[Absence]>> {
        let absence = |message: &msg::Absence| {
            let space = (!message.retired).then_some(Space { reach: message.space.reach });
            Ok(Absence { robot: self.id(&message.name)?, space })
        };
        messages.iter().map(absence).collect()
    }
}

/// The status that answers a request which cannot be taken up.
pub fn refusal(text: String) -> msg::Status {
    msg::Status { code: msg::Status::REFUSED, text, ..Default::default() }
}

fn space_message(space: Option<Space>) -> msg::Space {
    msg::Space { reach: space.map_or([0.0; Space::SIDES], |space| space.reach) }
}
