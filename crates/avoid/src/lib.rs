//! Velocity obstacles: neighbours and a wish in, a velocity out.

mod avoider;
mod cone;
mod orca;
mod program;
mod situation;
mod union;

pub use avoider::Avoider;
pub use cone::Cone;
pub use program::HalfPlane;
pub use situation::{Method, Neighbour, Situation};
