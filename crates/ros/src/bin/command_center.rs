//! Hands out a fleet's tasks, and directs a rescue.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("command_center", Cargo::Control, swarm_ros::mission::centre::start)
}
