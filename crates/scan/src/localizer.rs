use std::fmt;
use std::sync::Arc;

use swarm_world::{Floor, Pose, Scan, Vec2, wrap_angle};

use crate::belief::Belief;
use crate::hits;
use crate::matching::{Agreement, Echo, Matcher, map_error};
use crate::trail::Trail;

/// Beams used of each scan.
const MOST_ECHOES: usize = 170;
/// Fewer echoes than this say nothing about the pose.
const FEWEST_ECHOES: usize = 12;
/// Echoes from further away are not used, m.
const FARTHEST_ECHO: f64 = 30.0;
/// A scanner that sees no wall this near does not see, m.
const CLOSE_BY: f64 = 2.0;
/// The error bound is this many standard deviations, and the map's own error.
const DEVIATIONS: f64 = 3.0;
/// With a larger error bound the robot is lost, m.
const LARGEST_ERROR: f64 = 0.5;
/// How well a person places a robot, in directions that the scan cannot correct: m, and rad.
const PLACING: (f64, f64) = (0.04, 0.05);
/// A placed robot is moved to a better pose up to this far away, m.
const CAPTURE: f64 = 0.6;
/// A scan disagrees with the map when a larger share of its beams pass through walls.
const MOST_THROUGH_WALLS: f64 = 0.25;
/// A new pose cannot be confirmed while more of the scan ends short of walls.
const MOST_BEFORE_WALLS: f64 = 0.65;
/// Nothing comes into view so fast that it takes this share of a scan off the walls at once.
const SUDDEN_LOSS: f64 = 0.55;
/// How much of the remaining error in the walls' depth each scan corrects.
const DEPTH_GAIN: f64 = 0.1;
/// A new pose is wrong when another puts this much more of the scan on walls, and most of it.
const RIVAL_LEAD: f64 = 0.12;
const RIVAL_ON_WALLS: f64 = 0.8;
/// So many scans in a row must disagree before a confirmed pose is given up.
const DOUBTS: u32 = 3;
/// After a search that left the robot lost, so many scans pass before the next.
const SCANS_BETWEEN_SEARCHES: u32 = 10;
/// An outside pose that moves this far against odometry has to be confirmed again: m, and rad.
const JUMP: (f64, f64) = (0.2, 0.2);
/// Odometry that moves faster than this, in m/s or half as many rad/s, has been reset.
const FASTEST: f64 = 4.0;

/// Where a robot is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// In the map frame, at the time of the newest odometry.
    pub pose: Pose,
    /// The most that the position can be off, m.
    pub error: f64,
    /// Likewise for the heading, rad.
    pub yaw_error: f64,
}

/// Why there is no pose to drive by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lost {
    /// No pose has been given.
    Unplaced,
    /// The pose is new, and no scan has been laid on the map from it.
    Unconfirmed,
    /// From this pose the scan does not fit the map.
    Disagrees,
    /// The error bound is too large.
    Adrift,
}

impl fmt::Display for Lost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unplaced => "no pose yet: give one with RViz's 2D Pose Estimate",
            Self::Unconfirmed => "waiting for odometry and a scan to confirm the pose",
            Self::Disagrees => "the scan disagrees with the map: give the right pose with RViz's 2D Pose Estimate",
            Self::Adrift => "the pose may be over 0.5 m off: give the right one with RViz's 2D Pose Estimate",
        })
    }
}

impl std::error::Error for Lost {}

#[derive(Clone, Copy, Debug)]
struct Track {
    belief: Belief,
    /// The odometry pose that `belief` belongs to.
    odometry: Option<Pose>,
    /// Whether the pose comes from elsewhere, so that scans only check it.
    is_followed: bool,
    verdict: Result<(), Lost>,
    /// While confirmed, scans in a row that disagreed; otherwise scans until the next search.
    count: u32,
    /// The share on walls of the last scan that agreed.
    on_walls: f64,
}

impl Track {
    fn new(belief: Belief, odometry: Option<Pose>, is_followed: bool) -> Self {
        Self { belief, odometry, is_followed, verdict: Err(Lost::Unconfirmed), count: 0, on_walls: 0.0 }
    }

    /// Notes a scan that disagrees.
    fn doubt(&mut self) {
        self.count += 1;
        if self.verdict.is_err() || self.count >= DOUBTS {
            (self.verdict, self.count) = (Err(Lost::Disagrees), 0);
        }
    }

    fn belief_at(&self, odometry: Pose) -> Belief {
        let mut belief = self.belief;
        belief.drive(self.odometry.unwrap_or(odometry).inverse().compose(odometry));
        belief
    }
}

/// Keeps one robot's pose on a map, with an error bound, and notices when it is wrong.
///
/// After [`place`](Self::place) it tracks the pose itself, by scan matching. After [`follow`](Self::follow) the pose
/// is another program's, which scans only check. Times are the stamps of the robot's own sensors, in seconds.
/// Input that is not finite is ignored.
#[derive(Clone, Debug)]
pub struct Localizer {
    floor: Arc<Floor>,
    trail: Trail,
    track: Option<Track>,
    wall_depth: f64,
}

impl Localizer {
    /// A localizer that has no pose yet.
    pub fn new(floor: Arc<Floor>) -> Self {
        Self { floor, trail: Trail::default(), track: None, wall_depth: 0.0 }
    }

    /// Says that the robot is now near `pose`: within half a metre and 20°.
    pub fn place(&mut self, pose: Pose) {
        if pose.is_valid() {
            let odometry = self.trail.newest().map(|(_, odometry)| odometry);
            self.track = Some(Track::new(Belief::new(pose, PLACING.0, PLACING.1), odometry, false));
        }
    }

    /// Takes the robot's `pose` at `time` from another source, which bounds its error by `error` metres.
    pub fn follow(&mut self, time: f64, pose: Pose, error: f64) {
        let Some(odometry) = self.trail.at(time).filter(|_| pose.is_valid() && error.is_finite()) else { return };
        let mut track = Track::new(Belief::new(pose, error.clamp(1e-3, 1e3) / DEVIATIONS, 0.02), Some(odometry), true);
        if let Some(old) = self.track {
            let jump = old.belief_at(odometry).pose.inverse().compose(pose);
            if jump.position.length() < JUMP.0 && jump.yaw.abs() < JUMP.1 {
                track = Track { verdict: old.verdict, count: old.count, on_walls: old.on_walls, ..track };
            }
        }
        self.track = Some(track);
    }

    /// Takes the base's pose in its odometry frame.
    pub fn odometry(&mut self, time: f64, pose: Pose) {
        if !(time.is_finite() && pose.is_valid()) {
            return;
        }
        if let (Some((then, last)), Some(track)) = (self.trail.newest(), &mut self.track) {
            let step = last.position.distance(pose.position).max(wrap_angle(pose.yaw - last.yaw).abs() / 2.0);
            // Nobody knows how the robot moved while its base restarted.
            if step > 0.1 + FASTEST * (time - then).clamp(0.0, 0.1) {
                let belief =
                    Belief::new(track.belief_at(last).pose, track.belief.deviation().max(PLACING.0), PLACING.1);
                *track = Track::new(belief, Some(pose), track.is_followed);
                self.trail = Trail::default();
            }
        }
        self.trail.push(time, pose);
        if let Some(track) = &mut self.track {
            track.odometry.get_or_insert(pose);
        }
    }

    /// Takes a scan whose first beam is of `time`, and each next one `time_increment` later.
    ///
    /// `mount` is the scanner's pose on the robot.
    pub fn scan(&mut self, time: f64, time_increment: f64, scan: &Scan, mount: Pose) {
        let time_increment = if (time_increment * scan.ranges.len() as f64).abs() < 0.5 { time_increment } else { 0.0 };
        let odometry_of = |beam: usize| self.trail.at(time + time_increment * beam as f64);
        let (Some(track), Some(odometry)) = (&mut self.track, odometry_of(scan.ranges.len() / 2)) else { return };
        if !mount.is_valid() {
            return;
        }

        // The robot moves during a sweep, so each beam is taken from where it was then.
        let usable: Vec<_> = hits(scan).filter(|hit| hit.range < FARTHEST_ECHO).collect();
        let echoes = (usable.iter().step_by(usable.len().div_ceil(MOST_ECHOES).max(1)))
            .filter_map(|hit| {
                let point = odometry.to_local(odometry_of(hit.beam)?.to_parent(mount.to_parent(hit.point())));
                Some(Echo { point, range: hit.range })
            })
            .collect();
        let matcher = Matcher { floor: &self.floor, origin: mount.position, echoes, wall_depth: self.wall_depth };

        (track.belief, track.odometry) = (track.belief_at(odometry), Some(odometry));
        let is_blinded =
            matcher.echoes.len() < FEWEST_ECHOES && misses_walls(&self.floor, scan, track.belief.pose.compose(mount));
        match track.verdict {
            _ if is_blinded => track.doubt(),
            // Open floor can neither confirm a pose nor refute it.
            Err(Lost::Unconfirmed) if matcher.echoes.len() < FEWEST_ECHOES => track.verdict = Ok(()),
            _ if matcher.echoes.len() < FEWEST_ECHOES => {}
            Ok(()) => {
                let deepest = 2.0 * map_error(&self.floor);
                self.wall_depth = (self.wall_depth + DEPTH_GAIN * keep_track(track, &matcher)).clamp(0.0, deepest);
            }
            Err(_) if track.count > 0 => track.count -= 1,
            Err(_) => confirm(track, &matcher),
        }
    }

    /// The pose to drive by.
    pub fn estimate(&self) -> Result<Estimate, Lost> {
        let track = self.track.ok_or(Lost::Unplaced)?;
        track.verdict?;
        let belief = track.belief_at(self.trail.newest().ok_or(Lost::Unconfirmed)?.1);
        let error = DEVIATIONS * belief.deviation() + if track.is_followed { 0.0 } else { map_error(&self.floor) };
        let yaw_error = DEVIATIONS * belief.covariance.z_axis.z.sqrt();
        if error <= LARGEST_ERROR { Ok(Estimate { pose: belief.pose, error, yaw_error }) } else { Err(Lost::Adrift) }
    }

    /// The base's pose in its odometry frame at `time`.
    pub fn odometry_at(&self, time: f64) -> Option<Pose> {
        self.trail.at(time)
    }

    /// The odometry frame's pose on the map. It is there even while the robot is lost, so that a viewer can show why.
    pub fn map_to_odom(&self) -> Option<Pose> {
        let odometry = self.trail.newest()?.1;
        Some(self.track?.belief_at(odometry).pose.compose(odometry.inverse()))
    }
}

/// Whether a scanner at `from` reports nothing in range where the map has walls close by, as a covered one does.
fn misses_walls(floor: &Floor, scan: &Scan, from: Pose) -> bool {
    let range = CLOSE_BY.min(scan.range_max.into());
    let beams = (0..scan.ranges.len()).step_by(scan.ranges.len().div_ceil(MOST_ECHOES).max(1));
    let empty = beams.filter(|&beam| scan.ranges[beam] > scan.range_max);
    let echoes: Vec<_> =
        empty.map(|beam| Echo { point: Vec2::from_angle(scan.angle(beam).into()) * range, range }).collect();
    let matcher = Matcher { floor, origin: Vec2::ZERO, echoes, wall_depth: 0.0 };
    matcher.echoes.len() >= FEWEST_ECHOES && matcher.agreement(from, 0.0).through_walls > MOST_THROUGH_WALLS
}

/// Corrects a confirmed pose, or begins to doubt it. Gives how much deeper the walls seem than was thought.
fn keep_track(track: &mut Track, matcher: &Matcher) -> f64 {
    let (mut belief, mut excess_depth) = (track.belief, 0.0);
    if !track.is_followed {
        let fit = matcher.refine(&belief);
        belief.correct(fit.pose, fit.information);
        excess_depth = fit.excess_depth;
    }
    let Agreement { on_walls, through_walls, .. } = matcher.agreement(belief.pose, DEVIATIONS * belief.deviation());
    if through_walls <= MOST_THROUGH_WALLS && on_walls > track.on_walls - SUDDEN_LOSS {
        (track.belief, track.count, track.on_walls) = (belief, 0, on_walls);
        return excess_depth;
    }
    track.doubt();
    0.0
}

/// Accepts a pose only if no other nearby explains the scan much better.
///
/// A pose that is too far from a wall sends no beam through it, so nothing else would tell. Later on the same signs
/// are those of a large unmapped thing, and odometry vouches for the pose.
fn confirm(track: &mut Track, matcher: &Matcher) {
    let best = matcher.search(track.belief.pose);
    let mut belief = track.belief;
    if !track.is_followed && best.position.distance(belief.pose.position) <= CAPTURE {
        belief = Belief::new(best, belief.deviation().max(PLACING.0), PLACING.1);
        let fit = matcher.refine(&belief);
        belief.correct(fit.pose, fit.information);
    }
    let (own, rival) = (matcher.agreement(belief.pose, DEVIATIONS * belief.deviation()), matcher.agreement(best, 0.0));
    let is_beaten = rival.on_walls > (own.on_walls + RIVAL_LEAD).max(RIVAL_ON_WALLS);
    if is_beaten || own.through_walls > MOST_THROUGH_WALLS || own.before_walls > MOST_BEFORE_WALLS {
        (track.verdict, track.count) = (Err(Lost::Disagrees), SCANS_BETWEEN_SEARCHES);
    } else {
        (track.belief, track.verdict, track.on_walls) = (belief, Ok(()), own.on_walls);
    }
}
