//! The `swarm` command, with the verbs that need ROS.

use std::process::ExitCode;

use swarm_cli::live::Live;
use swarm_ros::{planner, rviz, up};
use swarm_sim::Scenario;

fn main() -> ExitCode {
    swarm_cli::main(|verb| match verb {
        Live::Up(options) => up::run(&options),
        Live::Retire { name } => planner::operator::retire(name),
        Live::Rviz { scenario } => {
            let scenario = Scenario::load(scenario)?;
            println!("{}", rviz::configuration(&scenario.roster(), &scenario.floor)?);
            Ok(ExitCode::SUCCESS)
        }
    })
}
