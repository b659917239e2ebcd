//! A scan, pooled into sectors.

use std::f32::consts::TAU;
use std::sync::{Arc, OnceLock};

use swarm_world::{Pose, Scan, Vec2};

/// Beams are pooled into sectors of about this angle, each standing for its nearest reading, rad.
const SECTOR: f32 = 0.036;
/// Something that stands this far inside space that was seen empty has moved there, m.
const INTRUSION: f32 = 0.08;

#[derive(Debug)]
pub(crate) struct View {
    pub time: f64,
    pub from: Pose,
    pub scan: Arc<Scan>,
    /// Pooled on first use, since a robot that stands never looks.
    nearest: OnceLock<Vec<f32>>,
}

impl View {
    /// `None` for a scan that is malformed, or has no valid reading.
    pub fn new(time: f64, scan: Arc<Scan>, from: Pose) -> Option<Self> {
        let is_valid = |range: &f32| scan.is_hit(*range) || range.is_infinite() || *range > scan.range_max;
        let is_usable = scan.ranges.len() <= Scan::MAX_BEAMS
            && scan.angle_min.is_finite()
            && (1e-5..1.0).contains(&scan.angle_increment.abs())
            && scan.range_min < scan.range_max
            && scan.ranges.iter().any(is_valid);
        is_usable.then(|| Self { time, from, scan, nearest: OnceLock::new() })
    }

    /// The beam and range of each sector's nearest reading, if that is nearer than `reach`.
    pub fn readings(&self, reach: f32) -> impl Iterator<Item = (usize, f32)> {
        let beams = self.beams_per_sector();
        let near = self.nearest().iter().enumerate().filter(move |(_, range)| **range < reach);
        near.map(move |(sector, &range)| {
            let within = self.scan.ranges[sector * beams..].iter().position(|&reading| self.distance(reading) == range);
            (sector * beams + within.unwrap_or(0), range)
        })
    }

    /// Whether the scanner saw past `point`, at its bearing and on both sides.
    pub fn saw_past(&self, point: Vec2) -> bool {
        let local = self.from.to_local(point).as_vec2();
        let sector = self.beam_at(local.to_angle()) / self.beams_per_sector();
        let around = self.nearest().get(sector.wrapping_sub(1)..sector.saturating_add(2));
        around.is_some_and(|around| around.iter().all(|range| *range > local.length() + INTRUSION))
    }

    /// Whether `point` is in the scanner's blind sector, or at its very edge.
    pub fn is_blind_to(&self, point: Vec2) -> bool {
        let (beam, edge) = (self.beam_at(self.from.to_local(point).as_vec2().to_angle()), 2 * self.beams_per_sector());
        beam < edge || beam + edge >= self.scan.ranges.len()
    }

    /// Past the last beam for a bearing that the scan leaves out.
    fn beam_at(&self, bearing: f32) -> usize {
        let turned = ((bearing - self.scan.angle_min) * self.scan.angle_increment.signum()).rem_euclid(TAU);
        (turned / self.scan.angle_increment.abs()) as usize
    }

    fn nearest(&self) -> &[f32] {
        self.nearest.get_or_init(|| {
            let distances: Vec<f32> = self.scan.ranges.iter().map(|&reading| self.distance(reading)).collect();
            let least = |sector: &[f32]| {
                sector.iter().fold(f32::INFINITY, |least, &next| if next < least { next } else { least })
            };
            distances.chunks(self.beams_per_sector()).map(least).collect()
        })
    }

    /// How far a reading puts the nearest thing on its beam.
    #[inline]
    fn distance(&self, reading: f32) -> f32 {
        let without_hit = if reading == f32::NEG_INFINITY { self.scan.range_min.max(1e-3) } else { f32::INFINITY };
        if self.scan.is_hit(reading) { reading } else { without_hit }
    }

    fn beams_per_sector(&self) -> usize {
        ((SECTOR / self.scan.angle_increment.abs() + 0.5) as usize).max(1)
    }
}
