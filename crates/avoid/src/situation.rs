use serde::{Deserialize, Serialize};
use swarm_world::{Segment, Vec2};

/// A member of the velocity-obstacle family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Velocity obstacles (Fiorini and Shiller 1998): every neighbour is expected to keep its velocity.
    Vo,
    /// Reciprocal velocity obstacles (van den Berg, Lin and Manocha 2008): neighbours share the duty.
    Rvo,
    /// Hybrid reciprocal velocity obstacles (Snape et al. 2011): whoever changes sides takes the whole duty.
    Hrvo,
    /// Optimal reciprocal collision avoidance (van den Berg et al. 2011): a half-plane for each neighbour.
    #[default]
    Orca,
}

/// A moving disc to keep clear of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its centre.
    pub position: Vec2,
    /// Its velocity.
    pub velocity: Vec2,
    /// Its radius.
    pub radius: f64,
    /// Our part of the duty, the paper's α: 0.5 between equals, 1 if it will not reciprocate.
    pub share: f64,
}

/// All that one agent knows when it chooses a velocity. Every vector is in the same frame.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// Our centre.
    pub position: Vec2,
    /// Our velocity.
    pub velocity: Vec2,
    /// Our radius towards neighbours.
    pub radius: f64,
    /// The velocity that we would take if alone.
    pub wish: Vec2,
    /// No result is faster.
    pub max_speed: f64,
    /// Limits the change of velocity in one period, except under [`Method::Orca`]. May be infinite.
    pub max_accel: f64,
    /// Seconds until the next choice. An overlap is to be undone in this time.
    pub period: f64,
    /// How many seconds ahead we keep clear of neighbours.
    pub horizon: f64,
    /// The neighbours, best given nearest first.
    pub neighbours: &'a [Neighbour],
    /// The distance to keep from walls.
    pub wall_radius: f64,
    /// How many seconds ahead we keep clear of walls.
    pub wall_horizon: f64,
    /// Unlinked pieces of wall, seen from either side. A piece may be a point.
    pub walls: &'a [Segment],
}
