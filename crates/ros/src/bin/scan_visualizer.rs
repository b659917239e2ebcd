//! Draws laser scans in 3D, for RViz.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("scan_visualizer", Cargo::Pictures, swarm_ros::scan_visualizer::start)
}
