//! Keeps the agent at the goal that the worker wants, over a link that may lose a request.

use swarm_protocol::{AgentState, Failure, Status};
use swarm_world::{Goal, Vec2};

/// An agent that has not taken up a request by now is asked again, s.
const ANSWER_TIME: f64 = 1.5;

/// What a worker needs to know of its own robot.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// Where it believes that it is.
    pub position: Vec2,
    /// Its agent's goal.
    pub goal: Option<Vec2>,
    /// See [`AgentState::has_arrived`].
    pub has_arrived: bool,
    /// What its agent is doing.
    pub status: Status,
    /// Changes when its agent restarts.
    pub incarnation: u64,
}

impl From<&AgentState> for Body {
    fn from(state: &AgentState) -> Self {
        let goal = state.errand.map(|errand| errand.goal.position);
        Self {
            position: state.pose.position,
            goal,
            has_arrived: state.has_arrived(),
            status: state.status,
            incarnation: state.incarnation,
        }
    }
}

/// How the drive to a goal has ended.
pub(crate) enum Ending {
    Arrived,
    Failed(Failure),
    /// Someone else has changed or cancelled the goal.
    Overruled,
}

#[derive(Debug, Default)]
pub(crate) struct Driver {
    wanted: Option<Goal>,
    /// The place of the goal that the agent was last asked for, until the agent has let go of it.
    given: Option<Vec2>,
    asked_at: Option<f64>,
    /// When the agent last had the wanted goal, and which incarnation of it.
    confirmed: Option<(f64, u64)>,
}

impl Driver {
    pub fn want(&mut self, goal: Option<Goal>) {
        if goal != self.wanted {
            *self = Self { wanted: goal, given: self.given, ..Self::default() };
        }
    }

    pub fn observe(&mut self, now: f64, body: &Body) -> Option<Ending> {
        if body.goal == Some(self.wanted?.position) && self.asked_at.is_some() {
            self.confirmed = Some((now, body.incarnation));
            return body.has_arrived.then_some(Ending::Arrived);
        }
        self.confirmed = self.confirmed.filter(|&(_, incarnation)| incarnation == body.incarnation);
        let ending = match (body.status, self.confirmed?) {
            (Status::Failed(failure), _) => Ending::Failed(failure),
            (_, (last, _)) if now - last > ANSWER_TIME => Ending::Overruled,
            _ => return None,
        };
        *self = Self::default();
        Some(ending)
    }

    /// The goals to give the agent now, if it needs telling.
    pub fn request(&mut self, now: f64, body: &Body) -> Option<Vec<Goal>> {
        if self.wanted.is_none() && self.asked_at.is_some() && body.goal != self.given {
            self.given = None;
        }
        let is_settled = if self.wanted.is_some() { self.confirmed.is_some() } else { self.given.is_none() };
        if is_settled || self.asked_at.is_some_and(|asked| (0.0..ANSWER_TIME).contains(&(now - asked))) {
            return None;
        }
        self.asked_at = Some(now);
        self.given = self.wanted.map(|goal| goal.position).or(self.given);
        Some(self.wanted.into_iter().collect())
    }

    /// Whether the robot is on its way to a goal that someone else gave it.
    pub fn is_lent(&self, body: &Body) -> bool {
        self.given.is_none() && body.goal.is_some() && !matches!(body.status, Status::Arrived | Status::MakingWay)
    }
}
