//! The `swarm` command.
//!
//! It prints through `anstream`, so that a reader that has seen enough, such as `head`, changes no result.

mod check;
pub mod live;
mod picture_file;
mod plan;
mod render;
mod replay;
mod scan;
mod sim;
mod sweep;
pub mod task;
#[cfg(feature = "train")]
mod train;
mod variants;

use std::process::ExitCode;

use anstream::{eprintln, print, println};
use clap::{CommandFactory, Parser};
use swarm_sim::scenario::{fleet_schema, scenario_schema};
use tracing_subscriber::filter::LevelFilter;

/// Simulates, checks and commands a swarm of robots.
#[derive(Parser)]
#[command(name = "swarm", version)]
enum Command {
    Sim(sim::Sim),
    Check(check::Check),
    #[cfg(feature = "train")]
    Train(train::Train),
    /// Not in the ROS package's build: use `cargo run --release -- train` in a checkout
    #[cfg(not(feature = "train"))]
    Train {
        #[arg(allow_hyphen_values = true, hide = true)]
        _ignored: Vec<String>,
    },
    #[command(flatten)]
    Live(live::Live),
    Sweep(sweep::Sweep),
    Render(render::Render),
    Plan(plan::Plan),
    Scan(scan::Scan),
    Replay(replay::Replay),
    /// Print the script that makes a shell complete these commands
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema that lets an editor complete and check a kind of file
    Schema {
        of: Described,
    },
}

#[derive(Clone, PartialEq, clap::ValueEnum)]
enum Described {
    Scenario,
    Fleet,
}

/// Runs the command line. The verbs that need a ROS graph go to `run_live`.
pub fn main(run_live: fn(live::Live) -> anyhow::Result<ExitCode>) -> ExitCode {
    let level = std::env::var("SWARM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .without_time()
        .with_target(false)
        .init();
    let result = match Command::parse_from(task::shield_places(std::env::args_os())) {
        Command::Sim(sim) => sim.run(),
        Command::Check(check) => check.run(),
        #[cfg(feature = "train")]
        Command::Train(train) => train.run(),
        #[cfg(not(feature = "train"))]
        Command::Train { .. } => {
            Err(anyhow::anyhow!("the ROS package is built without it: use `cargo run --release -- train`"))
        }
        Command::Live(live) => run_live(live),
        Command::Sweep(sweep) => sweep.run(),
        Command::Render(render) => render.run(),
        Command::Plan(plan) => plan.run(),
        Command::Scan(scan) => scan.run(),
        Command::Replay(replay) => replay.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "swarm", &mut script);
            print!("{}", String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
        Command::Schema { of } => {
            println!("{}", if of == Described::Fleet { fleet_schema() } else { scenario_schema() });
            Ok(ExitCode::SUCCESS)
        }
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
