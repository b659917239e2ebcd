//! Finds contacts from true poses, with parry2d, so that a slip in the agents' geometry cannot hide one.

use std::sync::Arc;

use parry2d_f64::math::Pose as Isometry;
use parry2d_f64::query::{PointQuery, distance};
use parry2d_f64::shape::{Polyline, Segment};
use parry2d_f64::utils::point_in_poly2d;
use swarm_protocol::RobotId;
use swarm_world::{Bounds, Buckets, Floor, Pose, Twist, Vec2};

use crate::scenario::Robot;

/// Gaps wider than this are not measured, m.
const WIDEST_GAP: f64 = 0.5;
/// Within a step, outlines are compared again after they have moved by their gap, or by this much, m.
const LEAST_HOP: f64 = 2e-4;
/// The gap of outlines that overlap, whose depth is not measured.
const OVERLAP: f64 = -1e-9;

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

/// A body's move during one step. A disc's is taken as straight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub index: usize,
    pub from: Vec2,
    pub to: Vec2,
    /// The heading at the end, and the twist that would make the move's arc in one second.
    pub yaw: f64,
    pub arc: Twist,
    pub radius: f64,
}

impl Sweep {
    fn gap(&self, other: &Sweep) -> f64 {
        let relative = Segment::new(self.from - other.from, self.to - other.to);
        relative.distance_to_local_point(Vec2::ZERO, true) - self.radius - other.radius
    }
}

/// A sweep, and the outline that makes it unless that is a disc.
#[derive(Clone, Copy)]
struct Mover<'a>(&'a Sweep, Option<&'a Polyline>);

impl<'a> Mover<'a> {
    fn of(robot: &'a Sweep, outlines: &'a [Option<Polyline>]) -> Self {
        Self(robot, outlines[robot.index].as_ref())
    }

    /// No point of the body has gone farther.
    fn travel(self) -> f64 {
        let Self(sweep, outline) = self;
        let swing = sweep.arc.angular.abs() * sweep.radius;
        outline.map_or(sweep.from.distance(sweep.to), |_| sweep.arc.linear.abs() + swing)
    }

    /// Where it was, this share of the step before its end.
    fn place(self, ago: f64) -> Isometry {
        let Self(sweep, outline) = self;
        if outline.is_none() {
            return Isometry::from_translation(sweep.to.lerp(sweep.from, ago));
        }
        let pose = Pose { position: sweep.to, yaw: sweep.yaw }.advance(sweep.arc, -ago);
        Isometry::new(pose.position, pose.yaw)
    }

    /// The gap between the two solid bodies at that time.
    fn gap(self, other: Mover, ago: f64) -> f64 {
        let theirs = self.place(ago).inv_mul(&other.place(ago));
        match (self.1, other.1) {
            (None, None) => theirs.translation.length() - self.0.radius - other.0.radius,
            (None, Some(_)) => other.gap(self, ago),
            (Some(ours), None) => {
                let to_edge = ours.distance_to_local_point(theirs.translation, false).abs();
                (if point_in_poly2d(theirs.translation, ours.vertices()) { -to_edge } else { to_edge }) - other.0.radius
            }
            (Some(ours), Some(outline)) => {
                let is_nested = point_in_poly2d(theirs.transform_point(outline.vertices()[0]), ours.vertices())
                    || point_in_poly2d(theirs.inverse_transform_point(ours.vertices()[0]), outline.vertices());
                if is_nested { OVERLAP } else { gap_to_lines(outline, &theirs, ours) }
            }
        }
    }

    /// The least gap during the step. Outlines are not compared where the circles around them keep `enough`.
    fn least_gap(self, other: Mover, enough: f64) -> f64 {
        let of_circles = self.0.gap(other.0);
        if of_circles >= enough || (self.1.is_none() && other.1.is_none()) {
            return of_circles;
        }
        least_during_step(self.gap(other, 0.0), self.travel() + other.travel(), |ago| self.gap(other, ago))
    }
}

fn gap_to_lines(outline: &Polyline, place: &Isometry, lines: &Polyline) -> f64 {
    let apart = distance(place, outline, &Isometry::IDENTITY, lines).expect("parry2d measures between polylines");
    apart.distance + OVERLAP
}

/// Goes back through a step from the gap at its end, in hops too short for bodies that close by `travel` to meet.
fn least_during_step(at_end: f64, travel: f64, gap_at: impl Fn(f64) -> f64) -> f64 {
    let (mut ago, mut gap, mut least) = (0.0, at_end, at_end);
    loop {
        ago += gap.max(LEAST_HOP) / travel;
        if ago >= 1.0 || gap < 0.0 {
            return least;
        }
        gap = gap_at(ago);
        least = least.min(gap);
    }
}

#[derive(Debug)]
pub(crate) struct Contacts {
    walls: Option<Polyline>,
    /// For each robot that is no disc.
    outlines: Arc<[Option<Polyline>]>,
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
        let outlines = self.outlines.clone();
        let mover = |robot| Mover::of(robot, &outlines);
        for robot in robots {
            let ours = mover(robot);
            self.check_walls(time, ours);
            for other in index.near(Bounds::around(robot.to, reach)).filter(|other| other.index < robot.index) {
                let gap = ours.least_gap(mover(other), self.least_gap.max(0.0));
                self.note(time, robot.index, Touched::Robot(other.index), gap);
            }
            // People walk right through robots that stand, so only the first touch counts.
            for person in people.iter().filter(|_| ours.travel() > 0.0).map(|person| Mover(person, None)) {
                let gap = ours.least_gap(person, self.least_gap.max(0.0));
                let circles_were_clear = person.0.from.distance(robot.from) > person.0.radius + robot.radius;
                if circles_were_clear || (ours.1.is_some() && ours.gap(person, 1.0) > 0.0) {
                    self.note(time, robot.index, Touched::Person(person.0.index), gap);
                }
            }
        }
    }

    fn check_walls(&mut self, time: f64, mover: Mover) {
        let (Mover(robot, outline), known) = (mover, &mut self.wall_gaps[mover.0.index]);
        *known -= mover.travel();
        let Some(walls) = self.walls.as_ref().filter(|_| *known < self.least_gap.max(0.0)) else { return };
        let gap = if let Some(outline) = outline {
            let gap_at = |ago| gap_to_lines(outline, &mover.place(ago), walls);
            let at_end = gap_at(0.0);
            *known = at_end;
            least_during_step(at_end, mover.travel(), gap_at)
        } else {
            *known = walls.distance_to_local_point(robot.to, false).abs() - robot.radius;
            *known
        };
        self.note(time, robot.index, Touched::Wall, gap);
    }

    fn note(&mut self, time: f64, robot: RobotId, touched: Touched, gap: f64) {
        self.least_gap = self.least_gap.min(gap);
        if gap < 0.0 && self.seen.insert((robot, touched)) {
            self.found.push(Contact { time, robot, touched });
        }
    }
}
