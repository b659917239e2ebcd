//! The `swarm` command, with the verbs that need ROS.

use std::process::ExitCode;

use anstream::println;
use swarm_cli::live::Live;
use swarm_ros::watchdog::operator::{self, Order};
use swarm_ros::{doctor, fleet, host, planner, rviz, up};

fn main() -> ExitCode {
    host::leave(swarm_cli::main(|verb| match verb {
        Live::Up(options) => up::run(&options),
        Live::Robot { start, name } => fleet::run(&start, Some(&name)),
        Live::Station(start) => fleet::run(&start, None),
        Live::Stop => operator::give(Order::Stop),
        Live::Resume => operator::give(Order::Resume),
        Live::Doctor { fleet, seconds } => doctor::run(fleet.as_deref(), seconds),
        Live::Task(task) => swarm_ros::mission::operator::run(&task),
        Live::Retire { name } => planner::operator::retire(name),
        Live::Rviz { scenario } => {
            let scenario = swarm_sim::Scenario::load_or_fleet(&scenario)?;
            println!("{}", rviz::configuration(&scenario.roster(), &scenario.floor)?);
            Ok(ExitCode::SUCCESS)
        }
    }))
}
