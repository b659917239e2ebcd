//! Bends a robot's wish on open floor, where velocity obstacles alone would lead it into a stand-off.
//!
//! Robots that converge wedge each other in: no one velocity is to blame, so no half-plane frees them. If all bear
//! right in good time, the same crowd becomes a roundabout.

use swarm_protocol::AgentState;
use swarm_world::{Pose, Segment, Vec2};

use crate::Body;
use crate::neighbours::Neighbours;
use crate::peers::Peers;

/// Angles to the right, rad: for each encounter foreseen, for all of those, for being held up, and in all.
const FOR_EACH_ENCOUNTER: f64 = 0.45;
const FOR_ALL_ENCOUNTERS: f64 = 1.1;
const FOR_HINDRANCE: f64 = 0.7;
const IN_ALL: f64 = 1.6;
/// How far ahead encounters are foreseen, m.
const FORESIGHT: f64 = 4.0;
/// The share of a change that takes effect in one step.
const SMOOTHING: f64 = 0.1;

#[derive(Debug, Default)]
pub(crate) struct Courtesy {
    foreseen: f64,
    /// From 0 to 1: how much neighbours have lately kept the robot from its wish.
    hindrance: f64,
}

impl Courtesy {
    pub fn bear_right(&mut self, body: &Body, wish: Vec2, to_stop: f64, peers: &Peers) -> Vec2 {
        let moving = peers.iter().map(|(peer, _)| peer).filter(|peer| peer.reciprocates);
        let encounters: f64 = moving.map(|peer| encounter(body, wish, to_stop.min(FORESIGHT), peer)).sum();
        self.foreseen += SMOOTHING * ((FOR_EACH_ENCOUNTER * encounters).min(FOR_ALL_ENCOUNTERS) - self.foreseen);
        let angle = (self.foreseen + FOR_HINDRANCE * self.hindrance).min(IN_ALL) * to_stop.min(1.0);
        Vec2::from_angle(-angle).rotate(wish)
    }

    /// Notes the share of the wished velocity that avoidance took away.
    pub fn note_shortfall(&mut self, shortfall: f64) {
        self.hindrance += SMOOTHING * ((3.0 * shortfall).clamp(0.0, 1.0) - self.hindrance);
    }
}

/// From 0 to 1: how squarely and how soon the robot would meet `peer`, if both went straight for their goals.
fn encounter(body: &Body, wish: Vec2, reach: f64, peer: &AgentState) -> f64 {
    let speed = wish.length();
    let to_goal = peer.errand.map(|errand| (errand.goal.position - peer.pose.position).normalize_or_zero());
    let intent = to_goal
        .filter(|to_goal| to_goal.dot(peer.pose.heading()) > -0.3)
        .map_or(peer.velocity(), |to_goal| to_goal * speed);
    let (direction, closing_speed) = (wish - intent).normalize_and_length();
    let offset = peer.pose.position - body.pose.position;
    let (ahead, miss) = (direction.dot(offset), direction.perp_dot(offset).abs());
    let width = 2.5 * (body.model.radius + body.pose_error + peer.radius + peer.pose_error);
    if closing_speed <= 0.1 * speed || ahead <= 0.0 || miss >= width {
        return 0.0;
    }
    let driven = (ahead - 0.6 * (width * width - miss * miss).sqrt()).max(0.0) * speed / closing_speed;
    if driven < reach { (1.0 - miss / width) * (1.0 - 0.5 * driven / reach) } else { 0.0 }
}

/// The velocity nearest to `wish` that leads past the neighbours that stand, rather than into the nook between two.
pub(crate) fn clear_of_standing(pose: Pose, radius: f64, wish: Vec2, to_stop: f64, neighbours: &Neighbours) -> Vec2 {
    let is_clear = |velocity: &Vec2| {
        let path = Segment::new(pose.position, pose.position + velocity.normalize_or_zero() * to_stop.min(1.5));
        neighbours.standing().all(|(centre, others)| path.distance_squared(centre) > (radius + others).powi(2))
    };
    // Trying the side that the robot faces first keeps it from dithering.
    let side = if wish.perp_dot(pose.heading()) > 0.05 * wish.length() { 1.0 } else { -1.0 };
    let turns = (0..16).flat_map(|step| [step, -(step - 4).max(0)]);
    turns.map(|turn| Vec2::from_angle(0.12 * side * f64::from(turn)).rotate(wish)).find(is_clear).unwrap_or(wish)
}
