//! Finds contacts from true poses, with parry2d, so that a slip in the agents' geometry cannot hide one.

use parry2d_f64::math::Pose as Isometry;
use parry2d_f64::query::{PointQuery, distance};
use parry2d_f64::shape::{Polyline, Segment};
use swarm_protocol::RobotId;
use swarm_world::{Bounds, Buckets, Floor, Vec2};

use crate::scenario::Robot;

/// Gaps wider than this are not measured, m.
const WIDEST_GAP: f64 = 0.5;

/// What a robot touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    /// A wall, mapped or not.
    Wall,
    /// Another robot.
    Robot(RobotId),
    /// A person, while the robot was still driving.
    Person(usize),
}

/// The first time that a robot touched something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// s.
    pub time: f64,
    /// Which robot.
    pub robot: RobotId,
    /// What.
    pub touched: Touched,
}

/// A disc's straight move during one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub index: usize,
    pub from: Vec2,
    pub to: Vec2,
    pub yaw: f64,
    pub radius: f64,
}

impl Sweep {
    fn gap(&self, other: &Sweep) -> f64 {
        let relative = Segment::new(self.from - other.from, self.to - other.to);
        relative.distance_to_local_point(Vec2::ZERO, true) - self.radius - other.radius
    }
}

#[derive(Debug)]
pub(crate) struct Contacts {
    walls: Option<Polyline>,
    /// For each robot that is no disc.
    outlines: Vec<Option<Polyline>>,
    /// For each robot, a gap to the walls that it is known to have at least.
    wall_gaps: Vec<f64>,
    seen: std::collections::BTreeSet<(RobotId, Touched)>,
    pub found: Vec<Contact>,
    pub least_gap: f64,
}

impl Contacts {
    pub fn new(floor: &Floor, robots: &[Robot]) -> Self {
        let ends: Vec<Vec2> = floor.outline().iter().flat_map(|wall| [wall.from, wall.to]).collect();
        let pairs = (0..floor.outline().len() as u32).map(|wall| [2 * wall, 2 * wall + 1]).collect();
        let walls = (!ends.is_empty()).then(|| Polyline::new(ends, Some(pairs)));
        let outline = |corners: &[Vec2]| Polyline::new(corners.iter().chain(&corners[..1]).copied().collect(), None);
        let outlines = robots
            .iter()
            .map(|robot| robot.model.footprint.as_ref().map(|footprint| outline(footprint.corners())))
            .collect();
        Self {
            walls,
            outlines,
            wall_gaps: vec![0.0; robots.len()],
            seen: Default::default(),
            found: Vec::new(),
            least_gap: WIDEST_GAP,
        }
    }

    pub fn check(&mut self, time: f64, robots: &[Sweep], people: &[Sweep]) {
        let widest = robots.iter().map(|robot| robot.radius + robot.from.distance(robot.to)).fold(0.0, f64::max);
        let reach = 2.0 * widest + self.least_gap.max(0.0);
        let index = Buckets::new(robots, reach.max(0.1), |robot| robot.to);
        for robot in robots {
            self.wall_gaps[robot.index] -= robot.from.distance(robot.to);
            if let Some(walls) = self.walls.as_ref().filter(|_| self.wall_gaps[robot.index] < self.least_gap.max(0.0)) {
                self.wall_gaps[robot.index] = walls.distance_to_local_point(robot.to, false).abs() - robot.radius;
                let gap = self.outlines[robot.index].as_ref().map_or(self.wall_gaps[robot.index], |outline| {
                    let place = Isometry::new(robot.to, robot.yaw);
                    // Outlines that cross are no distance apart.
                    distance(&place, outline, &Isometry::IDENTITY, walls)
                        .expect("parry2d measures between polylines")
                        .distance
                        - 1e-9
                });
                self.note(time, robot.index, Touched::Wall, gap);
            }
            for other in index.near(Bounds::around(robot.to, reach)).filter(|other| other.index < robot.index) {
                self.note(time, robot.index, Touched::Robot(other.index), robot.gap(other));
            }
            // People walk right through robots that stand, so only the first touch counts.
            let was_clear = |person: &&Sweep| person.from.distance(robot.from) > person.radius + robot.radius;
            for person in people.iter().filter(|_| robot.from != robot.to).filter(was_clear) {
                self.note(time, robot.index, Touched::Person(person.index), robot.gap(person));
            }
        }
    }

    fn note(&mut self, time: f64, robot: RobotId, touched: Touched, gap: f64) {
        self.least_gap = self.least_gap.min(gap);
        if gap < 0.0 && self.seen.insert((robot, touched)) {
            self.found.push(Contact { time, robot, touched });
        }
    }
}
