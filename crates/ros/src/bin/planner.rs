//! Gives a fleet its routes, its turns and its space.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("planner", Cargo::Control, swarm_ros::planner::start)
}
