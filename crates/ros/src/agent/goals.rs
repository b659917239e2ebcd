//! Goals from outside: the actions, and what makes a pose a goal.

use anyhow::{Result, ensure};
use futures::FutureExt;
use geometry_msgs::msg::PoseStamped;
use rclrs::{ActionGoalReceiver, ExecutingGoal, Node};
use rosidl_runtime_rs::Action;
use swarm_nav_msgs::action::{Navigate, NavigateFeedback, NavigateGoal, NavigateResult};
use swarm_nav_msgs::msg::Status;
use swarm_world::Goal;

use crate::convert;

/// The goal that `pose` asks for. An orientation of four zeros leaves the heading free.
pub fn goal(pose: &PoseStamped) -> Result<Goal> {
    convert::expect_map_frame(&pose.header)?;
    let turn = &pose.pose.orientation;
    let has_heading = [turn.x, turn.y, turn.z, turn.w] != [0.0; 4];
    let pose = convert::pose(&pose.pose);
    ensure!(pose.position.is_finite() && (pose.yaw.is_finite() || !has_heading), "it is not finite");
    Ok(Goal { position: pose.position, yaw: has_heading.then_some(pose.yaw) })
}

/// How far a robot is with a goal.
#[cfg_attr(not(nav2), expect(dead_code))]
pub struct Progress {
    pub pose: PoseStamped,
    pub distance_remaining: f64,
    pub status: Status,
    /// Since the goal was given, s.
    pub elapsed: f64,
    /// m/s.
    pub max_speed: f64,
}

/// An action that drives a robot to a pose.
trait Drive: Action {
    fn goal(goal: &Self::Goal) -> Result<Goal>;
    fn feedback(progress: Progress) -> Self::Feedback;
    fn result(status: Status) -> Self::Result;
}

impl Drive for Navigate {
    fn goal(request: &NavigateGoal) -> Result<Goal> {
        goal(&request.pose).map(|goal| Goal { yaw: goal.yaw.filter(|_| !request.any_heading), ..goal })
    }

    fn feedback(Progress { pose, distance_remaining, status, .. }: Progress) -> NavigateFeedback {
        NavigateFeedback { pose, distance_remaining, status }
    }

    fn result(status: Status) -> NavigateResult {
        NavigateResult { status }
    }
}

#[cfg(nav2)]
impl Drive for nav2_msgs::action::NavigateToPose {
    fn goal(request: &Self::Goal) -> Result<Goal> {
        goal(&request.pose)
    }

    // Nav2 adds fields from release to release.
    #[allow(clippy::needless_update)]
    fn feedback(progress: Progress) -> Self::Feedback {
        let duration = |seconds: f64| {
            let time = convert::time_message((seconds * 1e9) as i64);
            builtin_interfaces::msg::Duration { sec: time.sec, nanosec: time.nanosec }
        };
        Self::Feedback {
            current_pose: progress.pose,
            navigation_time: duration(progress.elapsed),
            estimated_time_remaining: duration(progress.distance_remaining / progress.max_speed),
            distance_remaining: progress.distance_remaining as f32,
            ..Default::default()
        }
    }

    fn result(status: Status) -> Self::Result {
        if status.code < Status::START_OUTSIDE_MAP {
            return Self::Result::default();
        }
        Self::Result { error_code: status.code.into(), error_msg: status.text }
    }
}

/// An action server.
pub trait Server: Send {
    /// Accepts the next request. One that makes no sense is accepted too, so that its result can say why.
    fn accept(&mut self) -> Option<(Result<Goal>, Box<dyn Request>)>;
}

impl<A: Drive> Server for ActionGoalReceiver<A> {
    fn accept(&mut self) -> Option<(Result<Goal>, Box<dyn Request>)> {
        // Accepting fails for a request whose identifier is in use.
        let request = self.try_recv().ok()?.try_accept().ok()?.execute();
        Some((A::goal(request.goal()), Box::new(request)))
    }
}

/// The servers of the robot that `node` serves.
pub fn servers(node: &Node, with_nav2: bool) -> Result<Vec<Box<dyn Server>>> {
    let own: Box<dyn Server> = Box::new(node.create_goal_receiver::<Navigate>("navigate")?);
    #[cfg(nav2)]
    if with_nav2 {
        let nav2 = node.create_goal_receiver::<nav2_msgs::action::NavigateToPose>("navigate_to_pose")?;
        return Ok(vec![own, Box::new(nav2)]);
    }
    ensure!(!with_nav2, "parameter nav2_action: nav2_msgs was not installed when this package was built");
    Ok(vec![own])
}

/// An action goal that is being driven to.
pub trait Request: Send {
    fn is_cancelled(&self) -> bool;
    fn report(&self, progress: Progress);
    /// Succeeds if `status` is an arrival.
    fn finish(self: Box<Self>, status: Status);
}

impl<A: Drive> Request for ExecutingGoal<A> {
    fn is_cancelled(&self) -> bool {
        self.unless_cancel_requested(std::future::pending::<()>()).now_or_never().is_some()
    }

    fn report(&self, progress: Progress) {
        self.publish_feedback(A::feedback(progress));
    }

    fn finish(self: Box<Self>, status: Status) {
        if self.is_cancelled() {
            self.begin_cancelling().cancelled_with(A::result(status));
        } else if status.code == Status::ARRIVED {
            self.succeeded_with(A::result(status));
        } else {
            self.aborted_with(A::result(status));
        }
    }
}
