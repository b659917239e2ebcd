//! The replay page and recordings of a run. `docs/replays.md` describes both.
//!
//! A host shows its [`swarm_sim::View`] to a [`RunFolder`] after each step, and that writes every file. A [`Recorder`]
//! alone gives a [`Run`], which is all that pages and pictures know.

mod folder;
mod glimpse;
mod output;
pub mod page;
mod recorder;
pub mod recording;
mod run;
mod scenery;
mod series;

pub use folder::{Extras, RunFolder};
pub use output::OutputFile;
pub use recorder::Recorder;
pub use run::{Run, Span, Track};
pub use scenery::Scenery;
pub use series::{Points, Series};
