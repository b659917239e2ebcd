//! Follows the stretch of route that the planner has released.

use std::sync::Arc;

use swarm_protocol::{AgentState, Guidance, Orders, Progress, Waypoint};
use swarm_world::{Floor, Segment, Vec2};

use crate::steering::Aim;
use crate::{Body, rails};

/// How near a robot comes to a waypoint at which it must stand, m.
const STOP_PRECISION: f64 = 0.03;
/// A corner whose cosine is below this is turned on the spot.
const SHARP: f64 = 0.5;

/// Where to head for now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub target: Vec2,
    /// How far it is to where the robot must stand, m.
    pub to_stop: f64,
    /// Whether the robot may leave the route to pass others.
    pub open: bool,
}

impl Lead {
    fn along(route: &[Waypoint], body: &Body, floor: &Floor) -> Option<Lead> {
        let position = body.pose.position;
        let open = route.get(1)?.open;
        let stop = (1..route.len()).find(|&index| must_stop_at(route, index))?;
        let route = &route[..=stop];
        let along = route[1..].windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum::<f64>();

        let open_length =
            route.windows(2).take_while(|pair| pair[1].open).map(|pair| pair[0].position.distance(pair[1].position));
        let lookahead = open_length.sum::<f64>().max((0.8 * body.model.max_speed).clamp(0.2, 0.6));
        let in_sight = |target: &Vec2| {
            floor.is_passable(Segment::new(position, *target), body.model.radius + body.pose_error + 0.012)
        };
        let targets = [1.0, 0.5, 0.25].map(|share| point_ahead(route, position, share * lookahead));
        let target = targets.into_iter().find(in_sight).unwrap_or(targets[1]);
        Some(Lead { target, to_stop: position.distance(route[1].position) + along, open })
    }

    /// Veers from a robot alongside, the more the longer this one has wanted space: spaces have flat sides, so there
    /// may be none to be had along the very tangent.
    pub fn shying_from(self, peer: Option<&AgentState>, body: &Body, starvation: f64) -> Lead {
        let here = body.pose.position;
        let is_alongside = |peer: &&AgentState| {
            peer.pose.position.distance(here)
                < 1.15 * (peer.radius + peer.pose_error + body.model.radius + body.pose_error) + 0.02
        };
        let away = peer.filter(is_alongside).map_or(Vec2::ZERO, |peer| (here - peer.pose.position).normalize_or_zero());
        Lead { target: self.target + (0.3 + starvation) * self.target.distance(here) * away, ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Follower {
    orders: Option<Arc<Orders>>,
    progress: Progress,
}

impl Follower {
    pub fn take(&mut self, orders: Arc<Orders>) {
        let Guidance { route, first, .. } = orders.guidance;
        if self.progress.route != route || self.progress.waypoint < first {
            self.progress = Progress { route, waypoint: first };
        }
        self.orders = Some(orders);
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The newest guidance, unless it was meant for another errand.
    pub fn guidance(&self, errand: Option<u64>) -> Option<&Guidance> {
        self.orders.as_ref().map(|orders| &orders.guidance).filter(|guidance| guidance.errand == errand)
    }

    /// The last waypoint reached, and those after it.
    pub fn ahead(&self, errand: Option<u64>) -> &[Waypoint] {
        (self.guidance(errand))
            .and_then(|guidance| guidance.waypoints.get((self.progress.waypoint - guidance.first) as usize..))
            .unwrap_or_default()
    }

    /// Ticks off the waypoints that are behind the robot. `None` once it has reached the last.
    pub fn aim(&mut self, errand: Option<u64>, body: &Body, precision: f64, floor: &Floor) -> Option<Aim> {
        let stray = 0.3 + body.model.radius + 0.5 * body.model.max_speed;
        while has_passed_next(off_rails(self.ahead(errand)), body.pose.position, precision.min(STOP_PRECISION), stray)
            || rails::has_passed_next(self.ahead(errand), body.pose)
        {
            self.progress.waypoint += 1;
        }
        let route = self.ahead(errand);
        rails::aim(route, body.pose).or_else(|| Lead::along(off_rails(route), body, floor).map(Aim::Follow))
    }
}

/// The route as far as it leaves the heading open.
fn off_rails(route: &[Waypoint]) -> &[Waypoint] {
    &route[..route.iter().skip(1).position(|waypoint| waypoint.yaw.is_some()).map_or(route.len(), |index| index + 1)]
}

fn direction_into(route: &[Waypoint], index: usize) -> Vec2 {
    (route[index].position - route[index - 1].position).normalize_or_zero()
}

fn must_stop_at(route: &[Waypoint], index: usize) -> bool {
    index + 1 == route.len() || direction_into(route, index).dot(direction_into(route, index + 1)) < SHARP
}

/// Where it must keep to the route, a robot passes no waypoint that is farther off than `stray`.
fn has_passed_next(route: &[Waypoint], position: Vec2, precision: f64, stray: f64) -> bool {
    let Some(next) = route.get(1) else { return false };
    let offset = position - next.position;
    if route.len() == 2 {
        offset.length() < precision
    } else if must_stop_at(route, 1) {
        offset.length() < 2.0 * STOP_PRECISION
    } else {
        offset.dot(direction_into(route, 1) + direction_into(route, 2)) >= 0.0 && (next.open || offset.length() < stray)
    }
}

/// The point `distance` along the route from where `position` meets it, or the route's end.
pub(crate) fn point_ahead(route: &[Waypoint], position: Vec2, mut distance: f64) -> Vec2 {
    let mut from = Segment::new(route[0].position, route[1].position).nearest(position);
    for waypoint in &route[1..] {
        let length = from.distance(waypoint.position);
        if length > distance {
            return from.lerp(waypoint.position, distance / length);
        }
        (from, distance) = (waypoint.position, distance - length);
    }
    from
}
