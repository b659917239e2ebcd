use std::collections::BTreeMap;
use std::sync::Arc;

use swarm_protocol::{AgentState, PERIOD, RobotId};
use swarm_world::{Floor, Mark, Pose, RobotModel, Segment, Twist};

use crate::{Brain, Light};

/// The lamps of a robot that has been silent for this long go dark, s.
const AFTERGLOW: f64 = 2.0;

/// The lights of a floor, and the vehicles on it.
#[derive(Clone, Debug, Default)]
pub struct Habitat {
    /// The lights that stand still.
    pub lights: Vec<Light>,
    /// The robots that a brain drives.
    pub brains: BTreeMap<RobotId, Arc<Brain>>,
    /// The lamps on each robot that has any, in its body's frame.
    pub lamps: BTreeMap<RobotId, Vec<Light>>,
}

impl Habitat {
    /// The lights to draw, with the robots at these poses.
    pub fn marks(&self, robots: impl Iterator<Item = (RobotId, Pose)>) -> impl Iterator<Item = Mark> {
        self.shining(robots).map(Light::mark)
    }

    /// The fixed lights, and those of the robots at these poses, in the map frame.
    fn shining(&self, robots: impl Iterator<Item = (RobotId, Pose)>) -> impl Iterator<Item = Light> {
        let carried = robots.flat_map(|(robot, pose)| {
            self.lamps.get(&robot).into_iter().flatten().map(move |lamp| lamp.carried_at(pose))
        });
        self.lights.iter().copied().chain(carried)
    }
}

/// One robot's behaviour. Its eyes are computed from the map and from the poses that robots broadcast.
#[derive(Debug)]
pub struct Vehicle {
    robot: RobotId,
    model: RobotModel,
    brain: Arc<Brain>,
    habitat: Arc<Habitat>,
    floor: Arc<Floor>,
    /// Each lamp carrier's newest state, and when it arrived.
    carriers: BTreeMap<RobotId, (Arc<AgentState>, f64)>,
    twist: Twist,
}

impl Vehicle {
    /// `None` if the habitat gives this robot no brain.
    pub fn new(robot: RobotId, model: RobotModel, habitat: Arc<Habitat>, floor: Arc<Floor>) -> Option<Self> {
        let brain = habitat.brains.get(&robot)?.clone();
        Some(Self { robot, model, brain, habitat, floor, carriers: BTreeMap::new(), twist: Twist::ZERO })
    }

    /// Takes in another robot's valid state.
    pub fn hear(&mut self, now: f64, state: Arc<AgentState>) {
        let is_old = (self.carriers.get(&state.robot))
            .is_some_and(|(known, _)| known.incarnation == state.incarnation && known.sequence >= state.sequence);
        if !is_old && state.robot != self.robot && self.habitat.lamps.contains_key(&state.robot) {
            self.carriers.insert(state.robot, (state, now));
        }
    }

    /// The velocity to ask for in the next period.
    pub fn step(&mut self, now: f64, pose: Pose) -> Twist {
        self.carriers.retain(|_, (_, arrived)| (0.0..AFTERGLOW).contains(&(now - *arrived)));
        let carriers = self.carriers.iter().map(|(&robot, (state, _))| (robot, state.pose));
        let is_in_sight = |light: &Light| self.floor.is_passable(Segment::new(pose.position, light.position()), 1e-3);
        let lights: Vec<Light> = self.habitat.shining(carriers).filter(is_in_sight).collect();
        let twist = self.brain.dynamics.advance(self.twist, self.brain.drive(pose, &lights), PERIOD);
        // Speed that the base cannot have must not build up in the model.
        self.twist = self.model.clamp(Twist { linear: twist.linear.max(0.0), ..twist });
        self.twist
    }
}
