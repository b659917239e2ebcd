//! Offers simulated scans as a URG-04LX on a pseudo-terminal.

use swarm_ros::transport::Cargo;

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("urg_emulator", Cargo::Control, swarm_ros::urg::start_emulator)
}
