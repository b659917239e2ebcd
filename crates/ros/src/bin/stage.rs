//! Plays a scenario's lights and its disaster.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("stage", Cargo::Control, swarm_ros::mission::stage::start)
}
