//! Straightens a way that a search found, as far as walls and the other robots' plans allow.

use swarm_protocol::RobotId;
use swarm_roadmap::{PoseRoadmap, Roadmap, Vertex};
use swarm_world::{Pose, Segment};

use super::draft::Draft;
use super::schedule::Layers;
use super::search::Stop;
use super::steps::{Move, Sweep};

/// Smoothing keeps the places where a robot waits for longer than this, s.
const LONGEST_SMOOTHED_WAIT: f64 = 1.5;

impl Draft<'_> {
    /// The stops that a disc keeps after the first, each as its index and its [`Stop::yaws`].
    pub(super) fn smooth(&self, robot: RobotId, roadmap: &Roadmap, stops: &[Stop]) -> Vec<(usize, [f64; 2])> {
        let end_clearance =
            |position| Vertex { position, clearance: self.roadmaps.floor().wall_distance(position, roadmap.roomy()) };
        let vertices: Vec<Vertex> = (stops.iter())
            .map(|stop| {
                stop.vertex.map_or_else(|| end_clearance(stop.position), |vertex| roadmap.vertices()[vertex as usize])
            })
            .collect();
        let accept =
            |from: usize, to: usize| self.allows_shortcut(robot, &stops[from..=to], stops[from].move_to(&stops[to]));
        roadmap.straighten(&vertices, accept).into_iter().skip(1).map(|corner| (corner, [0.0; 2])).collect()
    }

    /// Likewise for a footprint. A shortcut also changes how it stands at the far end, and its turn there.
    pub(super) fn smooth_turns(&self, robot: RobotId, roadmap: &PoseRoadmap, stops: &[Stop]) -> Vec<(usize, [f64; 2])> {
        let station = |stop: &Stop| match stop.vertex {
            Some(vertex) => Some(roadmap.station(vertex)),
            None => roadmap.departure(Pose { position: stop.position, yaw: stop.yaws[1] }),
        };
        let Some(stations) = stops.iter().map(station).collect::<Option<Vec<_>>>() else {
            return stops.iter().map(|stop| stop.yaws).enumerate().skip(1).collect();
        };
        let last = stops[stops.len() - 1];
        let last_yaw = self.trips[robot].goal_at(last.position).yaw.map(|_| last.yaws[1]);
        let legs = roadmap.straighten(&stations, stops[0].yaws[1], last_yaw, |[from, to], yaw, leg, next| {
            let (here, there) = (stops[from].position, stops[to].position);
            let shortcut = Move { path: Segment::new(here, there), yaws: [yaw, leg.heading, leg.yaw] };
            let turn = Move { path: Segment::new(there, there), yaws: [leg.yaw, next, next] };
            let until = stops.get(to + 1).map_or(f64::INFINITY, |next| next.arrive);
            let (mut is_clear, plan) =
                (self.allows_shortcut(robot, &stops[from..=to], shortcut), self.schedule.plan(robot));
            plan.sweeps(&turn, |sweep| is_clear = is_clear && self.is_clear(robot, sweep, stops[to].arrive, until));
            is_clear
        });
        legs.into_iter().map(|(to, leg)| (to, [leg.heading, leg.yaw])).collect()
    }

    /// Whether the robot can make `shortcut` from the first of `stops` to the last, at the same times.
    fn allows_shortcut(&self, robot: RobotId, stops: &[Stop], shortcut: Move) -> bool {
        let plan = self.schedule.plan(robot);
        let waited: f64 = stops[1..].windows(2).map(|pair| pair[1].depart - pair[0].arrive).sum();
        let mut is_allowed = waited < LONGEST_SMOOTHED_WAIT;
        plan.sweeps(&shortcut, |sweep| {
            is_allowed = is_allowed && self.hazards.beside(sweep, &plan.size, plan.size.margin).is_none();
        });
        is_allowed
            && (shortcut.steps(&plan.size, stops[1].depart, stops[stops.len() - 1].arrive))
                .all(|step| self.is_clear(robot, &plan.sweep(step.path, step.yaws), step.depart, step.arrive))
    }

    fn is_clear(&self, robot: RobotId, sweep: &Sweep, from: f64, until: f64) -> bool {
        let (size, mut is_clear) = (self.schedule.plan(robot).size, true);
        self.schedule.near_in(Layers::During(from, until), robot, &size, sweep, |_, other, distance| {
            is_clear &= distance > size.passing_distance(&other.size);
        });
        is_clear
    }
}
