//! Gives a fleet its routes, its turns and its space.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("planner", swarm_ros::planner::start)
}
