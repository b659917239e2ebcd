//! The verbs that need ROS. The ROS package builds a `swarm` of its own, which carries them out.

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Context;

/// A verb that needs ROS.
#[derive(clap::Subcommand)]
pub enum Live {
    /// Run a scenario as ROS 2 nodes, in real time
    ///
    /// Exits 0 when every live robot arrived and nothing touched, 1 when not, 2 on bad input.
    Up(Up),
    /// Free the space of a robot that was taken off the floor
    Retire {
        /// The robot's name
        name: String,
    },
    /// Print an RViz configuration that shows a scenario's robots
    Rviz {
        /// A scenario file, or the name of a shipped one
        scenario: PathBuf,
    },
}

/// How to run a scenario as ROS 2 nodes.
#[derive(clap::Args)]
pub struct Up {
    /// A scenario file, or the name of a shipped one such as `circle`
    pub scenario: PathBuf,
    /// Write summary.json and trajectories.csv into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Keep the nodes up for more goals, until Ctrl-C
    #[arg(long)]
    pub stay: bool,
    /// Seeds the roadmap, the sensors and the network
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    /// Run on a simulated /clock that goes so many times as fast as the real one
    #[arg(long, value_name = "FACTOR")]
    pub speed: Option<f64>,
    /// Let other machines see the simulation. It will then drive any real robot of the same name and ROS domain
    #[arg(long)]
    pub on_network: bool,
    /// Print the processes as JSON, and start none
    #[arg(long)]
    pub list: bool,
}

/// Runs this command line in the `swarm` of the sourced ROS package.
pub fn hand_over() -> anyhow::Result<ExitCode> {
    let prefixes = std::env::var_os("AMENT_PREFIX_PATH").unwrap_or_default();
    let executable = (std::env::split_paths(&prefixes).map(|prefix| prefix.join("lib/swarm_nav/swarm")))
        .find(|executable| executable.is_absolute() && executable.is_file())
        .context(
            "this needs the ROS package swarm_nav: source a workspace that has it, \
             or run `scripts/ros swarm ...` in a checkout",
        )?;
    let mut command = Command::new(&executable);
    command.args(std::env::args_os().skip(1));
    #[cfg(unix)]
    let result = Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let result = command.status().map(|status| ExitCode::from(status.code().unwrap_or(1) as u8));
    result.with_context(|| format!("cannot run {}", executable.display()))
}
