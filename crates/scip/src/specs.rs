use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use crate::{Error, Reply};

/// A scanner's geometry, as `PP` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specs {
    /// The shortest reading, mm. Smaller values are error codes.
    pub min_distance: u32,
    /// The longest reading, mm.
    pub max_distance: u32,
    /// Steps in a full turn.
    pub steps_per_turn: u32,
    /// The first step that measures.
    pub first_step: u32,
    /// The last step that measures.
    pub last_step: u32,
    /// The step that looks straight ahead.
    pub front_step: u32,
    /// Turns each minute.
    pub rpm: u32,
}

impl Specs {
    /// The URG-04LX and its -UG01.
    pub const URG_04LX: Specs = Specs {
        min_distance: 20,
        max_distance: 5600,
        steps_per_turn: 1024,
        first_step: 44,
        last_step: 725,
        front_step: 384,
        rpm: 600,
    };

    /// Reads a reply to `PP`.
    pub fn parse(reply: &Reply) -> Result<Self, Error> {
        let number = |key: &'static str, range: RangeInclusive<u32>| {
            let value = reply.field(key).and_then(|text| text.trim().parse().ok());
            value.filter(|value| range.contains(value)).ok_or(Error::Parameter(key))
        };
        let (min_distance, first_step) = (number("DMIN", 1..=9999)?, number("AMIN", 0..=9999)?);
        Ok(Self {
            min_distance,
            max_distance: number("DMAX", min_distance..=1 << 18)?,
            steps_per_turn: number("ARES", 1..=100_000)?,
            first_step,
            last_step: number("AMAX", first_step..=9999)?,
            front_step: number("AFRT", 0..=9999)?,
            rpm: number("SCAN", 30..=60_000)?,
        })
    }

    /// From one step to the next, rad.
    pub fn step_angle(&self) -> f64 {
        TAU / f64::from(self.steps_per_turn)
    }

    /// The angle of `step` from straight ahead, counter-clockwise, rad.
    pub fn angle(&self, step: f64) -> f64 {
        (step - f64::from(self.front_step)) * self.step_angle()
    }

    /// The time of one turn, s.
    pub fn period(&self) -> f64 {
        60.0 / f64::from(self.rpm)
    }

    /// From one step to the next, s.
    pub fn step_time(&self) -> f64 {
        self.period() / f64::from(self.steps_per_turn)
    }

    /// A reading in metres, with error codes as REP 117 has them: +∞ for no echo, NaN for a failed measurement.
    pub fn metres(&self, value: u32) -> f32 {
        match value {
            // Both mean a target beyond the range.
            0 | 6 if value < self.min_distance => f32::INFINITY,
            _ if value < self.min_distance => f32::NAN,
            _ if value > self.max_distance => f32::INFINITY,
            _ => value as f32 / 1000.0,
        }
    }
}
