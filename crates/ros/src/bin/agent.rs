//! Drives one robot, or several.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("agent", swarm_ros::agent::start)
}
