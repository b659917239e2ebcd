//! Publishes the scans of a Hokuyo scanner.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("urg_driver", Cargo::Control, swarm_ros::urg::start_driver)
}
