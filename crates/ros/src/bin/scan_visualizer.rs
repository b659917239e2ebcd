//! Draws laser scans in 3D, for RViz.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("scan_visualizer", swarm_ros::scan_visualizer::start)
}
