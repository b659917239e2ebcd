use serde::{Deserialize, Serialize};
use swarm_world::{Segment, Vec2};

/// A member of the velocity-obstacle family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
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

/// A moving body to keep clear of: a disc, unless [`Situation::outlines`] gives it a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its centre.
    pub position: Vec2,
    /// Its velocity.
    pub velocity: Vec2,
    /// Its radius, or how much its outline is inflated.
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
    /// Our radius towards neighbours, or how much our outline is inflated towards them.
    pub radius: f64,
    /// Our shape: convex, counter-clockwise, relative to `position` and turned into this frame. Empty for a disc.
    pub outline: &'a [Vec2],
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
    /// The neighbours' shapes, by index, each as `outline` is ours. One that is empty or missing is a disc's.
    pub outlines: &'a [Vec<Vec2>],
    /// The distance to keep from walls: of our outline, or of our centre if we have none.
    pub wall_radius: f64,
    /// How many seconds ahead we keep clear of walls.
    pub wall_horizon: f64,
    /// Unlinked pieces of wall, seen from either side. A piece may be a point.
    pub walls: &'a [Segment],
}

impl Situation<'_> {
    #[inline]
    pub(crate) fn outline_of(&self, neighbour: usize) -> &[Vec2] {
        self.outlines.get(neighbour).map_or(&[], Vec::as_slice)
    }

    /// The unit vector along which to leave what is at our very position.
    #[inline]
    pub(crate) fn parting(&self) -> Vec2 {
        self.wish.normalize_or(Vec2::X)
    }
}
