//! The `swarm` command.

mod check;
pub mod live;
mod sim;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::LevelFilter;

/// Simulates, checks and commands a swarm of robots.
#[derive(Parser)]
#[command(name = "swarm", version)]
enum Command {
    Sim(sim::Sim),
    Check(check::Check),
    #[command(flatten)]
    Live(live::Live),
}

/// Runs the command line. The verbs that need a ROS graph go to `run_live`.
pub fn main(run_live: fn(live::Live) -> anyhow::Result<ExitCode>) -> ExitCode {
    let level = std::env::var("SWARM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .init();
    let result = match Command::parse() {
        Command::Sim(sim) => sim.run(),
        Command::Check(check) => check.run(),
        Command::Live(live) => run_live(live),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
