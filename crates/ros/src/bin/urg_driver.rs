//! Publishes the scans of a Hokuyo scanner.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("urg_driver", swarm_ros::urg::start_driver)
}
