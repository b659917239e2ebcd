//! Learns the three offices' priorities from logs of simulated rescues, and measures what they are worth.
//!
//! Every run is one of the full simulator. `docs/rescue.md` describes the method.

mod evaluation;
mod fit;
mod log;
mod towns;

pub use evaluation::{Comparison, compare};
pub use fit::fit;
pub use log::{Choice, Log};
