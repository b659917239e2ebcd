//! Drives one robot, or several.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("agent", Cargo::Control, swarm_ros::agent::start)
}
