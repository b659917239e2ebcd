//! The things that every other crate talks about: poses, robot models, scans, maps and walls.
//!
//! Units are SI. Angles grow counter-clockwise, and a body's x axis points forward (REP 103).

mod buckets;
mod failure;
mod floor;
mod footprint;
mod grid;
mod map_file;
mod mark;
mod model;
mod nearest;
mod pose;
mod scan;
mod segment;
mod solids;
pub mod yaml;

pub use buckets::Buckets;
pub use failure::{Failure, Place};
pub use floor::{Floor, edges, signed_area};
pub use footprint::{ConvexHierarchy, Footprint, FootprintError, ObbTree, convex_hull};
pub use grid::{Cell, Grid};
pub use map_file::{MAX_CELLS, load_map, parse_moving_ai};
pub use mark::{Color, Mark, Shape};
pub use model::RobotModel;
pub use pose::{Goal, Pose, Twist, wrap_angle};
pub use scan::Scan;
pub use segment::{Bounds, Segment};

/// A point or a vector in the plane.
pub type Vec2 = glam::DVec2;

/// Whether a point from outside is finite, and near enough to the origin to compute with.
#[inline]
pub fn is_place(point: Vec2) -> bool {
    point.abs().cmplt(Vec2::splat(1e6)).all()
}
