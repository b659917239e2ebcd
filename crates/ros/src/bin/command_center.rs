//! Hands out a fleet's tasks, and directs a rescue.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("command_center", swarm_ros::mission::centre::start)
}
