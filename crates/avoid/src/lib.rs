//! Velocity obstacles: neighbours and a wish in, a velocity out.
//!
//! - [`Avoider`] chooses for one robot, round or not, by any [`Method`] of the family.
//! - [`Crowd`] moves up to millions of ideal holonomic agents among polygons by ORCA, and finds their neighbours.
//! - [`nearest_point`] is the half-plane solver under both, and under the [`separation()`] of convex shapes.
//!
//! The half-planes and the solver are written once. An `Avoider` runs them in `f64`, and a `Crowd` in `f32` for
//! sixteen agents at a time, with the best vector instructions that the processor has.
//!
//! No method breaks a deadlock: agents in an exactly symmetric ring stop face to face unless their wishes differ.

mod avoider;
mod cone;
mod crowd;
mod lanes;
mod orca;
mod program;
mod separation;
mod shaped;
mod situation;
mod union;
mod walls;

pub use avoider::Avoider;
pub use cone::Cone;
pub use crowd::{Crowd, CrowdError, CrowdSettings, Member};
pub use program::{HalfPlane, nearest_point};
pub use separation::{Separation, separation};
pub use situation::{Method, Neighbour, Situation};
