//! Offers simulated scans as a URG-04LX on a pseudo-terminal.

fn main() -> std::process::ExitCode {
    swarm_ros::host::run("urg_emulator", swarm_ros::urg::start_emulator)
}
