//! Plays a scenario's lights and its disaster.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("stage", swarm_ros::mission::stage::start)
}
