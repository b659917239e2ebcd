//! A robot with bad wheels and a noisy scanner among unmapped things.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_scan::Localizer;
use swarm_sim::Scanner;
use swarm_world::{Floor, Pose, Scan, Segment, Twist, Vec2, wrap_angle};

pub const MOUNT: Pose = Pose::new(0.06, 0.01, 0.02);
const DRIFT: f64 = 0.05;
const BEAM_TIME: f64 = 0.1 / 1024.0;
/// A sweep is pieced together from scans at several moments, of so many beams each.
const SLICE: usize = 62;
/// Three things of so many beams each hide a tenth of the scan.
const THING_BEAMS: usize = 23;

pub struct Rover {
    pub localizer: Localizer,
    pub truth: Pose,
    pub odometry: Pose,
    pub time: f64,
    /// The world as it is, which may differ from the localizer's map.
    pub world: Arc<Floor>,
    /// Which way the wheels err: in distance, in turns, and by veering.
    drift: [f64; 3],
    /// Each thing's first beam, and its share of the way to the wall.
    things: [(usize, f32); 3],
    scanner: Scanner,
    random: Pcg64Mcg,
}

/// How a drive went.
#[derive(Debug, Default)]
pub struct Record {
    pub steps: usize,
    /// Steps within 3 cm and 2°.
    pub accurate: usize,
    pub lost: usize,
    pub beyond_bound: usize,
    pub worst: f64,
    pub mean_bound: f64,
}

impl Rover {
    pub fn new(floor: &Arc<Floor>, truth: Pose, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        Self {
            localizer: Localizer::new(floor.clone()),
            truth,
            odometry: Pose::new(3.0, -2.0, 1.0),
            time: 1.7e9,
            world: floor.clone(),
            drift: [(); 3].map(|()| if random.random_bool(0.5) { DRIFT } else { -DRIFT }),
            things: [(50, 0.5), (300, 0.9), (500, 0.7)],
            scanner: Scanner::new(seed),
            random,
        }
    }

    /// One that has been told where it is.
    pub fn placed(floor: &Arc<Floor>, truth: Pose, seed: u64) -> Self {
        let mut rover = Self::new(floor, truth, seed);
        rover.localizer.place(truth);
        rover.stand(2);
        rover
    }

    pub fn stand(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.step(Twist::ZERO));
    }

    /// A tenth of a second: a sweep, and two odometry messages.
    pub fn step(&mut self, twist: Twist) {
        let (start, scan) = (self.time, self.sweep(twist));
        for _ in 0..2 {
            let [distance, turn] = [0, 1].map(|axis| 1.0 + self.drift[axis] + self.random.random_range(-DRIFT..DRIFT));
            let angular = twist.angular * turn + twist.linear * self.drift[2];
            self.odometry = self.odometry.advance(Twist { linear: twist.linear * distance, angular }, 0.05);
            self.truth = self.truth.advance(twist, 0.05);
            self.time += 0.05;
            self.localizer.odometry(self.time, self.odometry);
        }
        self.localizer.scan(start, BEAM_TIME, &scan, MOUNT);
    }

    fn sweep(&mut self, twist: Twist) -> Scan {
        let mut scan = Scan::urg_04lx();
        for (slice, ranges) in scan.ranges.chunks_mut(SLICE).enumerate() {
            let from = self.truth.advance(twist, (slice * SLICE + SLICE / 2) as f64 * BEAM_TIME).compose(MOUNT);
            let seen = self.scanner.scan(&self.world, [], from, self.random.random());
            ranges.copy_from_slice(&seen.ranges[slice * SLICE..][..ranges.len()]);
        }
        for (third, (first, share)) in self.things.iter_mut().enumerate() {
            if self.random.random_bool(0.03) {
                (*first, *share) =
                    (227 * third + self.random.random_range(0..204), self.random.random_range(0.3..0.97));
            }
            let hidden = &mut scan.ranges[*first..*first + THING_BEAMS];
            hidden.fill(*share * hidden.iter().fold(5.0, |nearest: f32, &range| nearest.min(range)));
        }
        scan
    }

    /// The position's error and its bound.
    pub fn error(&self) -> (f64, f64) {
        let estimate = self.localizer.estimate().unwrap();
        (estimate.pose.position.distance(self.truth.position), estimate.error)
    }

    /// Drives from one random place in sight to the next, at 0.3 m/s and up to 1.8 rad/s.
    pub fn wander(&mut self, distance: f64) -> Record {
        let (mut record, mut driven, mut target) = (Record::default(), 0.0, self.truth.position);
        while driven < distance {
            while target.distance(self.truth.position) < 0.05 {
                let way = Vec2::from_angle(self.random.random_range(-3.2..3.2)) * self.random.random_range(0.5..10.0);
                if self.world.is_passable(Segment::new(target, target + way), 0.25) {
                    target += way;
                }
            }
            let turn = wrap_angle((target - self.truth.position).to_angle() - self.truth.yaw);
            let linear = if turn.abs() < 0.3 { 0.3 } else { 0.0 };
            self.step(Twist { linear, angular: (3.0 * turn).clamp(-1.8, 1.8) });
            driven += linear * 0.1;

            record.steps += 1;
            let Ok(estimate) = self.localizer.estimate() else {
                record.lost += 1;
                continue;
            };
            let (error, bound) = self.error();
            record.accurate +=
                usize::from(error <= 0.03 && wrap_angle(estimate.pose.yaw - self.truth.yaw).abs() <= 2f64.to_radians());
            record.beyond_bound += usize::from(error > bound);
            record.worst = record.worst.max(error);
            record.mean_bound += (bound - record.mean_bound) / record.steps as f64;
        }
        record
    }
}
