//! Stops a base when its commands cease, and carries the fleet stop.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("watchdog", swarm_ros::watchdog::start)
}
