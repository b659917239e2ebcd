//! The legs of a route: a turn on the spot, a drive, and at the goal another turn.

use swarm_world::{Goal, Pose, RobotModel, Vec2};

use super::local::Headings;
use super::{LocalPlanner, PoseRoadmap};
use crate::route::farthest;
use crate::{Edge, VertexId, settle};

/// Stopping for a turn costs as much as this drive, m.
const STOP: f64 = 0.15;
/// With less than this to spare, a turn costs so many times as much, m.
const TURNING_COMFORT: f64 = 0.04;
const CRAMPED: f64 = 3.0;
/// The most that a body gives up of its margin to get away from a wall, m.
const SWING: f64 = 0.016;
/// What it costs to arrive so that the body cannot leave, m.
const TRAPPED: f64 = 8.0;

/// A place where the body stands, with the headings that it can turn through.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// Where.
    pub position: Vec2,
    pub(super) headings: Headings,
    pub(super) clearance: f64,
    /// The roadmap's, or less for a body that starts too near a wall.
    pub(super) margin: f64,
}

/// One way to stand at a goal.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// Where.
    pub station: Station,
    /// The heading to end with, if it matters.
    pub yaw: Option<f64>,
    surcharge: f64,
}

impl Arrival {
    /// Its heading, or a spread of those that it allows.
    pub fn headings(&self) -> impl Iterator<Item = f64> {
        let Headings { middle, half } = self.station.headings;
        let spread = (-8..=8).map(move |step| middle + half * f64::from(step) / 8.0);
        self.yaw.into_iter().chain(spread.filter(|_| self.yaw.is_none()))
    }
}

/// Headings count whole turns, so the difference of two is the way to turn.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    /// Of the drive.
    pub heading: f64,
    /// At the end.
    pub yaw: f64,
    /// The drive's length, and more for turning and for tight places, m.
    pub cost: f64,
}

impl PoseRoadmap {
    /// The station at a vertex.
    pub fn station(&self, vertex: VertexId) -> Station {
        let crate::Vertex { position, clearance } = self.vertex(vertex);
        Station { position, headings: self.node(vertex).headings, clearance, margin: self.margin }
    }

    /// The station of a body at `pose`. Near a wall its margin is less, since it can only veer off by swinging its
    /// tail nearer still.
    pub fn departure(&self, pose: Pose) -> Option<Station> {
        let gap = self.local_planner().gap(pose, self.margin + SWING);
        let margin = (gap - SWING).max(self.margin - SWING).min(gap - 1.5 * LocalPlanner::EPSILON).min(self.margin);
        let headings = LocalPlanner { margin, ..self.local_planner() }.headings_from(pose).filter(|_| margin > 0.0)?;
        Some(self.station_at(pose.position, headings, margin)).filter(|station| station.clearance > 0.0)
    }

    /// The ways in which the body fits at exactly the place of `goal`.
    pub fn arrivals(&self, goal: Goal) -> Vec<Arrival> {
        let arrival = |(headings, yaw)| {
            let station = self.station_at(goal.position, headings, self.margin);
            let onward = || self.entries(&station).iter().map(|edge| edge.to).collect();
            let is_trap = headings != Headings::ALL && self.are_traps(onward());
            Arrival { station, yaw, surcharge: if is_trap { TRAPPED } else { 0.0 } }
        };
        fits(&self.local_planner(), goal).into_iter().map(arrival).collect()
    }

    /// The way to stand at `goal`, if there is no choice, and so no need to know which ways are traps.
    pub(super) fn only_arrival(&self, goal: Goal) -> Option<Arrival> {
        let [(headings, yaw)] = fits(&self.local_planner(), goal)[..] else { return None };
        Some(Arrival { station: self.station_at(goal.position, headings, self.margin), yaw, surcharge: 0.0 })
    }

    /// A place within `tolerance` of `goal` where the body fits, with room to spare if there is any.
    pub fn settle(&self, goal: Goal, tolerance: f64) -> Option<Vec2> {
        let (local, turning) = (self.local_planner(), self.footprint.radius() + self.margin);
        let ring = |ring: u8| {
            let offset = move |spoke: u8| Vec2::from_angle(f64::from(spoke) * 0.52) * tolerance * f64::from(ring) / 4.0;
            (0..if ring == 0 { 1 } else { 12 }).map(move |spoke| goal.position + offset(spoke))
        };
        let with_spare = |spare: f64| {
            let local = LocalPlanner { margin: self.margin + spare, ..local };
            (0..=4).flat_map(ring).find(|&position| !fits(&local, Goal { position, ..goal }).is_empty())
        };
        settle(local.floor, goal.position, turning + TURNING_COMFORT, tolerance)
            .or_else(|| [TURNING_COMFORT, 0.015, 0.0].into_iter().find_map(with_spare))
    }

    /// The leg along one of the edges of `from`, for a body that faces `yaw`.
    pub fn along(&self, from: &Station, yaw: f64, edge: &Edge) -> Leg {
        let (heading, cost) = self.turn(from, yaw, (self.place(edge.to).pose.position - from.position).to_angle());
        Leg { heading, yaw: heading, cost: cost + f64::from(edge.cost) }
    }

    /// The leg straight to a goal, if the body can take it.
    pub fn leg_to(&self, from: &Station, yaw: f64, arrival: &Arrival) -> Option<Leg> {
        let leg = self.leg(from, yaw, &arrival.station, arrival.yaw)?;
        Some(Leg { cost: leg.cost + arrival.surcharge, ..leg })
    }

    /// Takes every shortcut through `stations` that costs no more, and that `accept` allows. It is given the indices
    /// at both ends, the heading before, the leg, and the heading that the body takes next. Gives each leg that is
    /// left, with the index that it leads to.
    pub fn straighten(
        &self,
        stations: &[Station],
        mut yaw: f64,
        last_yaw: Option<f64>,
        mut accept: impl FnMut([usize; 2], f64, &Leg, f64) -> bool,
    ) -> Vec<(usize, Leg)> {
        let last_yaw = |to: usize| last_yaw.filter(|_| to + 1 == stations.len());
        let bearing =
            |to: usize| (stations[to].position - stations[to - 1].position).try_normalize().map(Vec2::to_angle);
        let (mut costs, mut facing) = (vec![0.0], yaw);
        for to in 1..stations.len() {
            let leg = self.turns_of_leg(&stations[to - 1], facing, &stations[to], last_yaw(to));
            let drive = self.cost_of_drive(&stations[to - 1], &stations[to]).unwrap_or(0.0);
            costs.push(costs[to - 1] + leg.cost + drive);
            facing = leg.yaw;
        }

        let (mut legs, mut from) = (Vec::new(), 0);
        while from + 1 < stations.len() {
            let to = farthest(from, stations.len(), |to| {
                self.leg(&stations[from], yaw, &stations[to], last_yaw(to)).is_some_and(|leg| {
                    let onward = (to + 1 < stations.len()).then(|| bearing(to + 1)).flatten();
                    let next = onward.map_or(leg.yaw, |onward| self.turn(&stations[to], leg.yaw, onward).0);
                    leg.cost <= 1.03 * (costs[to] - costs[from]) + STOP && accept([from, to], yaw, &leg, next)
                })
            });
            let leg = self.turns_of_leg(&stations[from], yaw, &stations[to], last_yaw(to));
            legs.push((to, leg));
            (from, yaw) = (to, leg.yaw);
        }
        legs
    }

    fn leg(&self, from: &Station, yaw: f64, to: &Station, last_yaw: Option<f64>) -> Option<Leg> {
        let leg = self.turns_of_leg(from, yaw, to, last_yaw);
        let can_turn = from.headings.contains(leg.heading) && to.headings.contains(leg.heading);
        let drive = || if from.position == to.position { Some(0.0) } else { self.cost_of_drive(from, to) };
        Some(Leg { cost: leg.cost + can_turn.then(drive)??, ..leg })
    }

    /// Unchecked, and with the cost of its turns alone.
    pub(super) fn turns_of_leg(&self, from: &Station, yaw: f64, to: &Station, last_yaw: Option<f64>) -> Leg {
        let bearing = (to.position - from.position).try_normalize().map_or(yaw, Vec2::to_angle);
        let (heading, first) = self.turn(from, yaw, bearing);
        let (yaw, second) = self.turn(to, heading, last_yaw.unwrap_or(heading));
        Leg { heading, yaw, cost: first + second }
    }

    /// The heading `to` as it is reached from `from`, and the cost of that.
    fn turn(&self, station: &Station, from: f64, to: f64) -> (f64, f64) {
        let (angle, radius) = (station.headings.turn(from, to), self.footprint.radius());
        let weight = if station.clearance < radius + self.margin + TURNING_COMFORT { CRAMPED } else { 1.0 };
        (
            from + angle,
            weight * 0.5 * radius * angle.abs() + if angle.abs() > RobotModel::SLIGHT_TURN { STOP } else { 0.0 },
        )
    }

    pub(super) fn station_at(&self, position: Vec2, headings: Headings, margin: f64) -> Station {
        Station { position, headings, clearance: self.core.floor.clearance(position, self.roomy()), margin }
    }
}

/// Each range of headings in which the body meets `goal`, and the heading of that range nearest to the goal's.
fn fits(local: &LocalPlanner, goal: Goal) -> Vec<(Headings, Option<f64>)> {
    let wall = local.floor.nearest_wall(goal.position, local.footprint.radius() + local.margin);
    let along_wall = wall.map_or(0.0, |wall| (wall.nearest(goal.position) - goal.position).perp().to_angle());
    let hint = goal.yaw.filter(|&yaw| local.is_free(Pose { position: goal.position, yaw }, super::Motion::Turn(0.0)));
    let meeting = |headings: Headings| {
        let Some(yaw) = goal.yaw.filter(|_| headings != Headings::ALL) else { return Some((headings, goal.yaw)) };
        let (offset, inside) = (headings.offset(yaw), (headings.half - 0.03).max(0.0));
        (offset.abs() - inside < 0.4 * Goal::YAW_TOLERANCE)
            .then_some((headings, Some(headings.middle + offset.clamp(-inside, inside))))
    };
    let ranges = local.headings_at(goal.position, hint.unwrap_or(along_wall));
    ranges.into_iter().filter(|_| local.floor.is_free(goal.position)).filter_map(meeting).collect()
}
