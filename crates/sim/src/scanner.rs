//! A model of the URG-04LX.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_world::{Bounds, Floor, Footprint, Pose, Scan, Segment, Vec2, edges};

/// The maker's accuracy: 10 mm up to 1 m, and 1% beyond.
const ACCURACY: f32 = 0.01;
/// The share of beams that come back as an error code, such as a weak return.
const ERROR_RATE: f64 = 0.003;
/// Each scan takes its noise from one of this many places in a table.
const NOISE_OFFSETS: usize = 8191;

/// Draws scans of a floor. Error codes are given as REP 117 asks.
#[derive(Clone, Debug)]
pub struct Scanner {
    blank: Scan,
    cosines: Vec<f32>,
    sines: Vec<f32>,
    /// Errors for a range of 1 m; NaN stands for an error code.
    noise: Vec<f32>,
}

impl Scanner {
    /// A scanner whose noise follows from `seed`.
    pub fn new(seed: u64) -> Self {
        let blank = Scan::urg_04lx();
        let angles = || (0..blank.ranges.len()).map(|beam| blank.angle(beam));
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        // The mean of three even draws is bell-shaped, and never beyond the accuracy.
        let mut error = |_| match random.random_bool(ERROR_RATE) {
            true => f32::NAN,
            false => (0..3).map(|_| random.random_range(-ACCURACY..ACCURACY)).sum::<f32>() / 3.0,
        };
        let noise = (0..NOISE_OFFSETS + blank.ranges.len()).map(&mut error).collect();
        Self { cosines: angles().map(f32::cos).collect(), sines: angles().map(f32::sin).collect(), blank, noise }
    }

    /// What a scanner at `from` sees of `floor` and of `discs`, each a centre and a radius. `draw` picks the noise.
    pub fn scan(&self, floor: &Floor, discs: impl IntoIterator<Item = (Vec2, f64)>, from: Pose, draw: u64) -> Scan {
        self.finish(self.walls(floor, from), discs, from, draw)
    }

    /// The exact ranges to the walls alone, which stay the same while a robot stands.
    pub(crate) fn walls(&self, floor: &Floor, from: Pose) -> Scan {
        let mut scan = self.blank.clone();
        let near = floor.walls_near(Bounds::around(from.position, scan.range_max.into()));
        self.add_walls(&mut scan, near.copied(), from);
        scan
    }

    /// Adds a body that stands at `pose` to a scan of the walls.
    pub(crate) fn add_body(&self, scan: &mut Scan, footprint: &Footprint, pose: Pose, from: Pose) {
        let from = pose.inverse().compose(from);
        if footprint.is_within(&Segment::new(from.position, from.position), 0.0) {
            return scan.ranges.fill(0.0);
        }
        // Backwards, an outline has the free side on its left, as walls do.
        self.add_walls(scan, edges(footprint.corners()).map(|edge| Segment::new(edge.to, edge.from)), from);
    }

    /// Each wall is drawn onto the beams that meet it, which is far less work than following each beam.
    fn add_walls(&self, scan: &mut Scan, walls: impl Iterator<Item = Segment>, from: Pose) {
        let to_scanner = Vec2::from_angle(-from.yaw);
        let local = |point: Vec2| to_scanner.rotate(point - from.position).as_vec2();
        walls.filter(|wall| wall.faces(from.position)).for_each(|wall| {
            let (start, end) = (local(wall.from), local(wall.to));
            let (along, area) = (end - start, start.perp_dot(end));
            for beams in self.beams_between(bearing(start.x, start.y), bearing(end.x, end.y)) {
                self.draw(&mut scan.ranges, beams, |cosine, sine| (area / (cosine * along.y - sine * along.x)).abs());
            }
        });
    }

    /// Adds discs and noise to a scan of the walls.
    pub(crate) fn finish(
        &self,
        mut scan: Scan,
        discs: impl IntoIterator<Item = (Vec2, f64)>,
        from: Pose,
        draw: u64,
    ) -> Scan {
        let to_scanner = Vec2::from_angle(-from.yaw);
        for (centre, radius) in discs {
            let (centre, radius) = (to_scanner.rotate(centre - from.position).as_vec2(), radius as f32);
            let beyond = centre.length_squared() - radius * radius;
            if beyond <= 0.0 {
                scan.ranges.fill(0.0);
                continue;
            }
            let (middle, half_width) = (bearing(centre.x, centre.y), bearing(beyond.sqrt(), radius));
            let wrapped = |angle: f32| if angle.abs() > PI { angle - (2.0 * PI).copysign(angle) } else { angle };
            for beams in self.beams_between(wrapped(middle - half_width), wrapped(middle + half_width)) {
                self.draw(&mut scan.ranges, beams, |cosine, sine| {
                    let ahead = cosine * centre.x + sine * centre.y;
                    ahead - (ahead * ahead - beyond).max(0.0).sqrt()
                });
            }
        }

        let (least, most) = (scan.range_min, scan.range_max);
        for (range, error) in scan.ranges.iter_mut().zip(&self.noise[draw as usize % NOISE_OFFSETS..]) {
            let measured = *range + error * range.clamp(1.0, most);
            let measured = if measured > most { f32::INFINITY } else { measured };
            *range = if measured < least { f32::NEG_INFINITY } else { measured };
        }
        scan
    }

    /// The beams from one bearing counter-clockwise to another: two runs if that passes behind the scanner.
    #[inline]
    fn beams_between(&self, first: f32, last: f32) -> [Range<usize>; 2] {
        let count = self.cosines.len();
        let beam =
            |angle: f32| (((angle - self.blank.angle_min) / self.blank.angle_increment + 1.0) as usize).min(count);
        if last < first - 1.0 { [beam(first)..count, 0..beam(last)] } else { [beam(first)..beam(last), 0..0] }
    }

    #[inline]
    fn draw(&self, ranges: &mut [f32], beams: Range<usize>, range_along: impl Fn(f32, f32) -> f32) {
        if beams.start < beams.end {
            let directions = self.cosines[beams.clone()].iter().zip(&self.sines[beams.clone()]);
            for (range, (&cosine, &sine)) in ranges[beams].iter_mut().zip(directions) {
                let hit = range_along(cosine, sine);
                *range = if hit < *range { hit } else { *range };
            }
        }
    }
}

/// `atan2(y, x)` to within a hundredth of a beam's width, several times faster (Abramowitz and Stegun 4.4.47).
#[inline]
fn bearing(x: f32, y: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let slope = if is_steep { x / y } else { y / (x + 1e-30) }.abs();
    let square = slope * slope;
    let octant = slope
        * [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866].iter().fold(0.020_835_1, |sum, term| sum * square + term);
    let quadrant = if is_steep { FRAC_PI_2 - octant } else { octant };
    (if x < 0.0 { PI - quadrant } else { quadrant }).copysign(y)
}
