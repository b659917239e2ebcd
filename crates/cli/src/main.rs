//! The `swarm` command.

mod check;
mod sim;

use std::process::ExitCode;

use clap::Parser;

/// Simulates, checks and commands a swarm of robots.
#[derive(Parser)]
#[command(name = "swarm", version)]
enum Command {
    Sim(sim::Sim),
    Check(check::Check),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Sim(sim) => sim.run(),
        Command::Check(check) => check.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
