//! What an operator should be told about: the nearest obstacles, and one that the robot is about to hit.

use swarm_world::{Pose, Scan, Twist, Vec2, wrap_angle};

/// An obstacle is the nearest thing within this angle to either side of it, rad.
const OBSTACLE_ANGLE: f64 = 0.35;
/// How finely the arc ahead is searched for a collision.
const ARC_STEPS: u32 = 40;

/// A beam that met something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its index in the scan.
    pub beam: usize,
    /// Its angle in the scanner's frame, rad.
    pub angle: f64,
    /// Its reading, m.
    pub range: f64,
}

impl Hit {
    /// Where it is in the scanner's frame.
    pub fn point(&self) -> Vec2 {
        Vec2::from_angle(self.angle) * self.range
    }
}

/// The real readings of `scan`, in order.
pub fn hits(scan: &Scan) -> impl Iterator<Item = Hit> {
    (scan.ranges.iter().enumerate())
        .filter(|&(beam, &range)| scan.is_hit(range) && scan.angle(beam).is_finite())
        .map(|(beam, &range)| Hit { beam, angle: scan.angle(beam).into(), range: range.into() })
}

/// The nearest point of each of at most `count` obstacles, nearest first.
pub fn nearest_obstacles(scan: &Scan, count: usize) -> Vec<Hit> {
    let mut by_range: Vec<Hit> = hits(scan).collect();
    by_range.sort_by(|a, b| a.range.total_cmp(&b.range));
    // Every hit shades the sectors around it from farther ones, so one wall yields one point, however long it is.
    const SECTORS: usize = 360;
    let per_radian = SECTORS as f64 / std::f64::consts::TAU;
    let reach = (OBSTACLE_ANGLE * per_radian) as usize;
    let mut has_nearer = [false; SECTORS];
    let is_obstacle = |hit: &Hit| {
        let sector = ((wrap_angle(hit.angle) + std::f64::consts::TAU) * per_radian) as usize;
        let shaded = (sector - reach..=sector + reach).any(|near| has_nearer[near % SECTORS]);
        has_nearer[sector % SECTORS] = true;
        !shaded
    };
    by_range.into_iter().filter(is_obstacle).take(count).collect()
}

/// Something that a robot will touch if it drives on as it does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    /// Where, in the scanner's frame.
    pub point: Vec2,
    /// In how many seconds; zero if it touches already.
    pub time: f64,
}

/// The first thing in `scan` that a disc of `radius` touches if it keeps `twist` for `horizon` seconds.
///
/// `mount` is the scanner's pose on the robot. A reading of -∞ is something at the scanner's shortest range.
pub fn next_collision(scan: &Scan, mount: Pose, radius: f64, twist: Twist, horizon: f64) -> Option<Collision> {
    let too_near = (scan.ranges.iter().enumerate())
        .filter(|&(_, &range)| range == f32::NEG_INFINITY)
        .map(|(beam, _)| Hit { beam, angle: scan.angle(beam).into(), range: scan.range_min.into() });
    let reach = radius + mount.position.length() + twist.linear.abs() * horizon;
    let points: Vec<Vec2> =
        hits(scan).chain(too_near).filter(|hit| hit.range <= reach).map(|hit| hit.point()).collect();
    (0..=ARC_STEPS).find_map(|step| {
        let time = horizon * f64::from(step) / f64::from(ARC_STEPS);
        let centre = mount.to_local(Pose::default().advance(twist, time).position);
        let touched = points.iter().filter(|point| point.distance_squared(centre) <= radius * radius);
        let point = *touched.min_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre)))?;
        Some(Collision { point, time })
    })
}
