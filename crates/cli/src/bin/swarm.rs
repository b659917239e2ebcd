//! The `swarm` command, built without ROS.

fn main() -> std::process::ExitCode {
    swarm_cli::main(|_| swarm_cli::live::hand_over())
}
