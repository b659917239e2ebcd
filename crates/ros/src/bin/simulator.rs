//! Plays a scenario's bases and scanners.

fn main() -> std::process::ExitCode {
    swarm_ros::simulator::main()
}
