//! The last check between a robot's mind and its base, which may keep its last velocity for ever.
//!
//! Times are seconds on any one steady clock.

mod latch;
mod relay;

pub use latch::StopLatch;
pub use relay::{BaseLimits, Relay};
