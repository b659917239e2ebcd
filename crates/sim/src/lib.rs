//! A deterministic simulator for the same agents and planner that drive real robots.
//!
//! [`World`] is the truth: bodies, scanners and contacts. [`Simulation`] adds the agents, the planner and the
//! [`Network`] between them. The ROS `simulator` node uses the world alone.
//!
//! ```
//! # use swarm_sim::{Scenario, Simulation};
//! let scenario = Scenario::load("circle")?;
//! assert!(Simulation::new(&scenario, 1).run().clean);
//! # Ok::<(), swarm_world::yaml::FileError>(())
//! ```

mod contacts;
mod crew;
mod estimate;
mod host;
mod ideal;
mod mission_summary;
mod network;
mod scanner;
pub mod scenario;
mod score;
mod simulation;
mod view;
mod wavering;
mod world;

pub use contacts::{Contact, Touched};
pub use crew::Crew;
pub use estimate::Estimate;
pub use host::{Host, start};
pub use mission_summary::MissionSummary;
pub use network::{Machine, Network};
pub use scanner::Scanner;
pub use scenario::Scenario;
pub use score::{ContactSummary, RobotSummary, Score, Summary};
pub use simulation::Simulation;
pub use view::View;
pub use world::World;

/// Mixes numbers into one that looks random, so that each link and scan has a stream of its own (SplitMix64).
fn mix(numbers: &[u64]) -> u64 {
    numbers.iter().fold(0, |state: u64, number| {
        let state = (state ^ number).wrapping_add(0x9E37_79B9_7F4A_7C15);
        let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        state ^ (state >> 31)
    })
}
