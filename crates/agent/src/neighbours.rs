//! The robots that avoidance takes into account, as they probably stand now.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarm_avoid::{Neighbour, separation};
use swarm_protocol::{PERIOD, RobotId, Space};
use swarm_world::{Footprint, Vec2, convex_hull};

use crate::peers::NEIGHBOUR_RANGE;
use crate::steering::Surroundings;

const MOST_NEIGHBOURS: usize = 10;
/// On open floor a body is left room to turn this far either way, rad.
pub(crate) const TURNING_ROOM: f64 = 0.8;
/// Elsewhere it is expected to go on turning for this long, s.
pub(crate) const TURN_FORESIGHT: f64 = 0.4;

/// A robot's shape for avoidance: a convex outline around its position, which is empty for a disc, and its inflation.
pub(crate) struct Figure<'a> {
    pub position: Vec2,
    pub outline: &'a [Vec2],
    pub radius: f64,
}

#[derive(Debug)]
pub(crate) struct Neighbours {
    pub bodies: Vec<Neighbour>,
    /// One for each body.
    pub outlines: Vec<Vec<Vec2>>,
    footprints: BTreeMap<RobotId, Arc<Footprint>>,
    found: Vec<(Neighbour, Vec<Vec2>)>,
}

impl Neighbours {
    pub fn new(footprints: BTreeMap<RobotId, Arc<Footprint>>) -> Self {
        Self { bodies: Vec::new(), outlines: Vec::new(), footprints, found: Vec::new() }
    }

    pub fn gather(&mut self, now: f64, own: &Figure, open: bool, around: &Surroundings) {
        let absent = around.link.absent();
        let heard = around.peers.iter().filter(|(peer, _)| absent.iter().all(|absence| absence.robot != peer.robot));
        self.found.extend(heard.map(|(peer, arrived)| {
            // The sender's clock is not trusted, so the time in flight is taken from this robot's own round trip.
            let age = now - arrived + (around.link.round_trip() - PERIOD).max(0.0) / 2.0;
            let velocity = if now - arrived < 1.0 { peer.velocity() } else { Vec2::ZERO };
            let position = peer.pose.position + peer.velocity() * age.min(0.8);
            let share = if peer.reciprocates && now - arrived < 1.0 { 0.5 } else { 1.0 };
            let Some(footprint) = self.footprints.get(&peer.robot) else {
                return (Neighbour { position, velocity, radius: peer.radius + peer.pose_error, share }, Vec::new());
            };
            let turns = if open && peer.reciprocates {
                [-TURNING_ROOM, TURNING_ROOM]
            } else {
                [0.0, peer.twist.angular * TURN_FORESIGHT]
            };
            let outline = footprint.turned_outline(peer.pose.yaw + turns[0], peer.pose.yaw + turns[1]);
            (Neighbour { position, velocity, radius: peer.pose_error, share }, outline)
        }));
        for (robot, space) in absent.iter().filter_map(|absence| Some((absence.robot, absence.space?))) {
            let (position, radius) = circle_around(&space);
            if position.distance(own.position) - own.radius - 1e-3 - radius < NEIGHBOUR_RANGE {
                let standing = Neighbour { position, velocity: Vec2::ZERO, radius, share: 1.0 };
                self.found.push(match self.footprints.contains_key(&robot) {
                    true => (
                        Neighbour { radius: 0.0, ..standing },
                        convex_hull(space.corners().map(|corner| corner - position).to_vec()),
                    ),
                    false => (standing, Vec::new()),
                });
            }
        }
        if self.found.len() > MOST_NEIGHBOURS {
            let distance = |found: &(Neighbour, _)| found.0.position.distance_squared(own.position);
            self.found.select_nth_unstable_by(MOST_NEIGHBOURS, |a, b| distance(a).total_cmp(&distance(b)));
            self.found.truncate(MOST_NEIGHBOURS);
        }
        self.bodies.clear();
        self.outlines.clear();
        for (neighbour, outline) in self.found.drain(..) {
            // Margins that already overlap are no emergency: the guard keeps the bodies apart.
            let radius = neighbour.radius.min(own.gap_to(neighbour.position, &outline) - own.radius - 1e-3);
            self.bodies.push(Neighbour { radius, ..neighbour });
            self.outlines.push(outline);
        }
    }

    /// The centre and the radius of a circle around each that will not make way.
    pub fn standing(&self) -> impl Iterator<Item = (Vec2, f64)> + Clone {
        let standing = self.bodies.iter().zip(&self.outlines).filter(|(body, _)| body.share == 1.0);
        standing.map(|(body, outline)| (body.position, body.radius + reach_of(outline)))
    }
}

impl Figure<'_> {
    /// The distance to another's outline, or its centre if it has none, before either is inflated.
    fn gap_to(&self, position: Vec2, outline: &[Vec2]) -> f64 {
        if self.outline.is_empty() && outline.is_empty() {
            return position.distance(self.position);
        }
        let placed = |centre: Vec2, outline: &[Vec2]| match outline {
            [] => vec![centre],
            _ => outline.iter().map(|corner| centre + *corner).collect(),
        };
        separation(&placed(self.position, self.outline), &placed(position, outline)).map_or(0.0, |found| found.gap)
    }
}

/// How far an outline reaches from its robot's position.
pub(crate) fn reach_of(outline: &[Vec2]) -> f64 {
    outline.iter().map(|corner| corner.length()).fold(0.0, f64::max)
}

fn circle_around(space: &Space) -> (Vec2, f64) {
    let bounds = space.bounds();
    let centre = bounds.centre();
    let reaches = (0..Space::SIDES).map(|side| space.reach[side] - centre.dot(Space::normal(side)));
    (centre, reaches.fold(0.0, f64::max))
}
