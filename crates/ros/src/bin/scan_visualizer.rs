//! Draws laser scans in 3D, for RViz.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run(swarm_ros::scan_visualizer::NAME, swarm_ros::scan_visualizer::start)
}
