//! Drives a robot by its behaviour, or by the tasks that it is given.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("worker", swarm_ros::mission::worker::start)
}
