//! Stops a base when its commands cease, and carries the fleet stop.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("watchdog", Cargo::Control, swarm_ros::watchdog::start)
}
