//! Drives a robot by its behaviour, or by the tasks that it is given.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("worker", Cargo::Control, swarm_ros::mission::worker::start)
}
