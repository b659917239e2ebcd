//! Makes sense of scans: what is wall, what is a robot, what is unmapped, and what moves.

use std::collections::VecDeque;
use std::sync::Arc;

use swarm_protocol::{Absence, AgentState, Waypoint};
use swarm_world::{Floor, Pose, Scan, Segment, Vec2};

use crate::guard::caution_range;
use crate::peers::Peers;
use crate::view::View;
use crate::{Body, STALE_AFTER};

/// What is farther from the body than this is not looked at, m.
const RANGE: f64 = 1.8;
/// A reading this near a mapped wall, beyond the pose error, is that wall, m.
const WALL_FIT: f64 = 0.05;
/// Scans are compared with ones up to this old, s.
const MEMORY: f64 = 1.0;
/// Things are remembered this far beyond a footprint's circle, as points no nearer together than this, m.
const REMEMBERED_RANGE: f64 = 0.5;
const GRAIN: f64 = 0.015;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Thing {
    Wall,
    Robot,
    Unmapped,
    /// Something unmapped that has passed into the blind sector of a robot whose corners swing through there.
    Remembered,
    Mover,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Echo {
    pub position: Vec2,
    pub thing: Thing,
}

#[derive(Debug, Default)]
pub(crate) struct Sight {
    /// Newest last.
    views: VecDeque<View>,
    /// Each beam's direction, for the first angle and increment given.
    directions: ((f32, f32), Vec<Vec2>),
    echoes: Vec<Echo>,
    /// Where unmapped things near a footprint were last seen.
    memories: Vec<Vec2>,
    /// For how many steps in a row something unmapped has stood on the route.
    obstructed_steps: u32,
}

impl Sight {
    /// Keeps a scan, unless it is malformed or has no valid reading.
    pub fn take(&mut self, now: f64, scan: Arc<Scan>, from: Pose) {
        let Some(view) = View::new(now, scan, from) else { return };
        let (scan, geometry) = (&view.scan, (view.scan.angle_min, view.scan.angle_increment));
        if self.directions.0 != geometry || self.directions.1.len() != scan.ranges.len() {
            let directions = (0..scan.ranges.len()).map(|beam| Vec2::from_angle(scan.angle(beam).into()));
            self.directions = (geometry, directions.collect());
        }
        while self
            .views
            .front()
            .is_some_and(|oldest| self.views.len() >= 64 || !(0.0..=MEMORY).contains(&(now - oldest.time)))
        {
            self.views.pop_front();
        }
        self.views.push_back(view);
    }

    pub fn is_blind(&self, now: f64) -> bool {
        !(0.0..=STALE_AFTER).contains(&self.age(now))
    }

    /// How long ago the newest scan arrived.
    pub fn age(&self, now: f64) -> f64 {
        self.views.back().map_or(f64::INFINITY, |view| now - view.time)
    }

    /// Sorts the newest scan's near readings into [`Sight::echoes`].
    pub fn interpret(&mut self, body: &Body, floor: &Floor, peers: &Peers, absent: &[Absence]) {
        self.echoes.clear();
        let Some(view) = self.views.back() else { return };
        let earlier = [self.views.front(), self.views.iter().rev().find(|older| view.time - older.time > 0.15)];
        let heading = view.from.heading();
        let reach = (body.model.radius + RANGE.max(caution_range(body.model))) as f32;
        let fit = body.pose_error + WALL_FIT;
        let mut last_wall: Option<Segment> = None;
        for (beam, range) in view.readings(reach) {
            let position = view.from.position + heading.rotate(self.directions.1[beam]) * f64::from(range);
            last_wall = (last_wall.filter(|wall| wall.distance_squared(position) < fit * fit))
                .or_else(|| floor.nearest_wall(position, fit));
            let robots =
                peers.iter().map(|(peer, _)| peer.held).chain(absent.iter().filter_map(|absence| absence.space));
            let thing = if last_wall.is_some() || !floor.is_free(position) {
                Thing::Wall
            } else if robots.into_iter().any(|space| space.contains(position, fit + 0.05)) {
                Thing::Robot
            } else if earlier.iter().flatten().any(|older| older.saw_past(position)) {
                Thing::Mover
            } else {
                Thing::Unmapped
            };
            self.echoes.push(Echo { position, thing });
        }
        if body.model.footprint.is_some() {
            self.remember(body);
        }
    }

    /// Keeps what the scanner can no longer see, for as long as the body could swing into it.
    fn remember(&mut self, body: &Body) {
        let Some(view) = self.views.back() else { return };
        let is_near = |point: &Vec2| point.distance(body.pose.position) < body.model.radius + REMEMBERED_RANGE;
        self.memories.retain(|point| is_near(point) && view.is_blind_to(*point));
        let remembered = self.memories.len();
        for echo in self.echoes.iter().filter(|echo| echo.thing == Thing::Unmapped && is_near(&echo.position)) {
            if self.memories.iter().all(|known| known.distance(echo.position) > GRAIN) {
                self.memories.push(echo.position);
            }
        }
        self.echoes
            .extend(self.memories[..remembered].iter().map(|&position| Echo { position, thing: Thing::Remembered }));
    }

    pub fn echoes(&self) -> &[Echo] {
        &self.echoes
    }

    /// The unmapped things in view, once one of them has stood on `route` for some steps.
    pub fn obstacles_on(&mut self, route: &[Waypoint], body: &Body) -> Vec<Vec2> {
        let of_kind = |thing| self.echoes.iter().filter(move |echo| echo.thing == thing).map(|echo| echo.position);
        let standing = of_kind(Thing::Unmapped)
            .chain(of_kind(Thing::Remembered))
            .filter(|point| of_kind(Thing::Mover).all(|mover| mover.distance(*point) > 0.7));
        let width = body.model.radius + 0.05;
        let is_on_route = |point: Vec2| {
            route.windows(2).any(|pair| {
                let touches =
                    |yaw| body.model.gap(Pose { position: pair[1].position, yaw }, &Segment::new(point, point)) < 0.1;
                Segment::new(pair[0].position, pair[1].position).distance_squared(point) < width * width
                    && pair[1].yaw.is_none_or(touches)
            })
        };
        self.obstructed_steps = if standing.clone().any(is_on_route) { self.obstructed_steps + 1 } else { 0 };
        if self.obstructed_steps < 4 {
            return Vec::new();
        }
        let mut points: Vec<Vec2> = standing.collect();
        points.dedup_by(|point, kept| point.distance(*kept) < 0.04);
        points.sort_by(|a, b| a.distance(body.pose.position).total_cmp(&b.distance(body.pose.position)));
        points.truncate(AgentState::MAX_OBSTACLES);
        points
    }
}
