use serde::{Deserialize, Serialize};

/// One sweep of a planar scanner, with the fields of `sensor_msgs/LaserScan`.
///
/// Readings follow REP 117: -∞ is too near, +∞ is nothing in range, NaN is invalid. Drivers that send error
/// codes as tiny ranges are covered by `range_min`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    /// The first beam's angle, rad.
    pub angle_min: f32,
    /// From one beam to the next, rad; negative for a scanner that turns clockwise.
    pub angle_increment: f32,
    /// The shortest real reading, m.
    pub range_min: f32,
    /// The longest real reading, m.
    pub range_max: f32,
    /// One reading for each beam, m.
    pub ranges: Vec<f32>,
}

impl Scan {
    /// The most beams that a scan may have.
    pub const MAX_BEAMS: usize = 100_000;

    /// A URG-04LX's scan that sees nothing: steps 44 to 725 of 1024, with step 384 straight ahead.
    pub fn urg_04lx() -> Self {
        let angle_increment = std::f32::consts::TAU / 1024.0;
        Self {
            angle_min: (44.0 - 384.0) * angle_increment,
            angle_increment,
            range_min: 0.02,
            range_max: 5.6,
            ranges: vec![f32::INFINITY; 682],
        }
    }

    /// The angle of a beam in the scanner's frame.
    #[inline]
    pub fn angle(&self, beam: usize) -> f32 {
        self.angle_min + self.angle_increment * beam as f32
    }

    /// Whether `range` is a distance to something, and no error code.
    #[inline]
    pub fn is_hit(&self, range: f32) -> bool {
        range.is_finite() & (range > 0.0) & (range >= self.range_min) & (range <= self.range_max)
    }
}
