//! What a crowd is given, and the checks on it.

use swarm_world::Vec2;

/// The greatest size of any length, speed or time. Products of four such numbers still fit an `f32`.
const LARGEST: f64 = 1e6;
/// The least period and horizon.
const BRIEFEST: f64 = 1e-4;
const MOST_NEIGHBOURS: usize = 1024;

/// What all agents of a [`Crowd`](super::Crowd) have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdSettings {
    /// Seconds in one step.
    pub period: f64,
    /// How many seconds ahead agents keep clear of each other.
    pub horizon: f64,
    /// How many seconds ahead agents keep clear of polygons; at least one period.
    pub wall_horizon: f64,
    /// An agent heeds only those whose centres are nearer than this.
    pub neighbour_range: f64,
    /// Of those, it heeds only the nearest so many; at most 1,024.
    pub max_neighbours: usize,
}

/// One agent of a [`Crowd`](super::Crowd): a disc that can take any velocity up to its top speed at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Member {
    /// Its centre.
    pub position: Vec2,
    /// Its velocity in the last step.
    pub velocity: Vec2,
    /// The velocity that it would take if alone.
    pub wish: Vec2,
    /// Its radius.
    pub radius: f64,
    /// Its top speed.
    pub max_speed: f64,
}

/// Why a [`Crowd`](super::Crowd) refused something. The crowd is then unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CrowdError {
    /// A number is out of range, or not a number.
    #[error("{name} is {value}, but must be between {least} and {most}")]
    OutOfRange {
        /// The field or argument.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least that is allowed.
        least: f64,
        /// The most that is allowed.
        most: f64,
    },
    /// A polygon has fewer than two distinct corners.
    #[error("a polygon needs at least two distinct corners")]
    TooFewCorners,
}

impl CrowdSettings {
    pub(super) fn check(&self) -> Result<(), CrowdError> {
        check("period", self.period, BRIEFEST, LARGEST)?;
        check("horizon", self.horizon, BRIEFEST, LARGEST)?;
        check("wall_horizon", self.wall_horizon, self.period, LARGEST)?;
        check("neighbour_range", self.neighbour_range, 0.0, f64::INFINITY)?;
        check("max_neighbours", self.max_neighbours as f64, 0.0, MOST_NEIGHBOURS as f64)
    }
}

impl Member {
    pub(super) fn check(&self) -> Result<(), CrowdError> {
        check_vector("a coordinate of position", self.position)?;
        check_vector("a coordinate of velocity", self.velocity)?;
        check_vector("a coordinate of wish", self.wish)?;
        check("radius", self.radius, 0.0, LARGEST)?;
        check("max_speed", self.max_speed, 0.0, LARGEST)
    }
}

#[inline]
pub(super) fn check_vector(name: &'static str, vector: Vec2) -> Result<(), CrowdError> {
    check(name, vector.x, -LARGEST, LARGEST)?;
    check(name, vector.y, -LARGEST, LARGEST)
}

#[inline]
fn check(name: &'static str, value: f64, least: f64, most: f64) -> Result<(), CrowdError> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(CrowdError::OutOfRange { name, value, least, most }) }
}
