//! Braitenberg vehicles, after W. S. Harwin's "Braitenberg vehicles: theory and simulation".
//!
//! [`Eye`]s see [`Light`]s, a [`Brain`] wires them to two wheels, and its [`Dynamics`] turn the wheels' drive into
//! a velocity. A [`Vehicle`] runs all that for one robot, and does no I/O. `docs/behaviours.md` is the manual.

mod brain;
mod dynamics;
mod eye;
mod light;
mod vehicle;

pub use brain::{Brain, Synapse};
pub use dynamics::Dynamics;
pub use eye::{Eye, overlap};
pub use light::{Colour, Light};
pub use vehicle::{Habitat, Vehicle};
