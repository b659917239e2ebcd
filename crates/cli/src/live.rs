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
    /// Run one real robot's nodes, as robot.launch.py does
    Robot {
        /// Which fleet.
        #[command(flatten)]
        start: Start,
        /// This robot's name in the fleet file
        name: String,
    },
    /// Run the station's nodes of a real fleet, as station.launch.py does
    Station(Start),
    /// Stop every robot, until `swarm resume`
    ///
    /// Exits 0 when every robot has confirmed, 1 when not.
    Stop,
    /// Let a stopped fleet drive on
    Resume,
    /// Look at the running nodes, and name what is wrong
    ///
    /// Exits 0 when nothing is, 1 when something is.
    Doctor {
        /// A fleet file whose robots should all be there
        fleet: Option<PathBuf>,
        /// How long to listen
        #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(2..=600))]
        seconds: u32,
    },
    /// Send, list and cancel the command centre's tasks
    #[command(subcommand)]
    Task(crate::task::Task),
    /// Free the space of a robot that was taken off the floor
    Retire {
        /// The robot's name
        name: String,
    },
    /// Print an RViz configuration that shows the robots of a scenario or fleet
    Rviz {
        /// A scenario or fleet file, or the name of a shipped scenario
        scenario: PathBuf,
    },
}

/// How to start a real fleet's nodes on one machine.
#[derive(clap::Args)]
pub struct Start {
    /// The fleet file
    pub fleet: PathBuf,
    /// Print the processes as JSON, and start none
    #[arg(long)]
    pub list: bool,
}

/// How to run a scenario as ROS 2 nodes.
#[derive(clap::Args)]
pub struct Up {
    /// A scenario file, or the name of a shipped one such as `circle`
    pub scenario: PathBuf,
    /// Change a key of the scenario, such as avoidance=rvo or robots.r0.goal=[1,2]
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Write summary.json, trajectories.csv and report.html into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Leave out report.html
    #[arg(long)]
    pub no_report: bool,
    /// Write run.mcap too, and each agent's inputs into agents/, for `swarm replay`
    #[arg(long, requires = "out")]
    pub record: bool,
    /// Keep the nodes up for more goals, until Ctrl-C
    #[arg(long)]
    pub stay: bool,
    /// Seeds the roadmap, the sensors and the network
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    /// Run on a simulated /clock that goes so many times as fast as the real one
    #[arg(long, value_name = "FACTOR")]
    pub speed: Option<f64>,
    /// Pass each robot's scans through an emulated URG-04LX and the real driver
    #[arg(long, conflicts_with = "speed")]
    pub urg_driver: bool,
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
