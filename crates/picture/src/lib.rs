//! Pictures of runs, roadmaps, scans and comparisons. Each is a [`Drawing`] first, and then an SVG, PNG or GIF.

mod animation;
pub mod chart;
mod drawing;
pub mod map;
mod raster;
pub mod scan;

pub use animation::write_gif;
pub use drawing::Drawing;

/// Stands near the start of every file that this crate writes.
pub const SIGNATURE: &str = "swarm_nav picture";
