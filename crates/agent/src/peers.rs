//! What a robot has heard of its neighbours. Only avoidance and comfort depend on this, never safety.

use std::sync::Arc;

use swarm_protocol::AgentState;
use swarm_world::{Pose, Vec2};

use crate::Stamped;

/// A robot whose body is farther from this one's centre does not matter to it, m.
pub const NEIGHBOUR_RANGE: f64 = 2.5;
/// By then the planner lists a silent robot among the absent, s.
const FORGET_AFTER: f64 = 6.0;

#[derive(Debug, Default)]
pub(crate) struct Peers {
    /// Ordered by robot.
    latest: Vec<Stamped<Arc<AgentState>>>,
}

impl Peers {
    pub fn hear(&mut self, now: f64, state: Arc<AgentState>, own_position: Vec2, fleet_size: usize) {
        let in_range = state.pose.position.distance(own_position) < NEIGHBOUR_RANGE + state.radius;
        match self.latest.binary_search_by_key(&state.robot, |known| known.0.robot) {
            Ok(index) if !in_range => drop(self.latest.remove(index)),
            Ok(index) => {
                let known = &self.latest[index].0;
                if (known.incarnation != state.incarnation || known.sequence < state.sequence)
                    && state.is_valid(fleet_size)
                {
                    self.latest[index] = Stamped(state, now);
                }
            }
            Err(index) if in_range && state.is_valid(fleet_size) => self.latest.insert(index, Stamped(state, now)),
            Err(_) => {}
        }
    }

    pub fn forget_silent(&mut self, now: f64) {
        self.latest.retain(|Stamped(_, heard)| now - heard < FORGET_AFTER);
    }

    /// Each state, and when it arrived.
    pub fn iter(&self) -> impl Iterator<Item = (&AgentState, f64)> {
        self.latest.iter().map(|Stamped(state, heard)| (&**state, *heard))
    }

    pub fn nearest_ahead(&self, pose: Pose) -> Option<&AgentState> {
        let nose = pose.to_parent(Vec2::new(0.2, 0.0));
        let distance = |state: &AgentState| state.pose.position.distance(nose) - state.radius;
        self.iter().map(|(state, _)| state).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
