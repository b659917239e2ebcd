//! Velocity obstacles: neighbours and a wish in, a velocity out.

mod avoider;
mod orca;
mod program;
mod situation;

pub use avoider::Avoider;
pub use situation::{Method, Neighbour, Situation};
