//! `swarm retire`.

use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::Result;
use swarm_nav_msgs::srv::{Retire, Retire_Request, Retire_Response};

use super::RETIRE_SERVICE;
use crate::ask::ask;

/// Asks the planner to retire a robot, and prints its answer.
pub fn retire(name: String) -> Result<ExitCode> {
    match ask::<Retire>(RETIRE_SERVICE, Retire_Request { name }, |_| true)? {
        Some(Retire_Response { success: true, message }) => {
            println!("{message}");
            return Ok(ExitCode::SUCCESS);
        }
        Some(Retire_Response { message, .. }) => eprintln!("{message}"),
        None => eprintln!("no planner answers on {RETIRE_SERVICE}: is the station up, and in this ROS_DOMAIN_ID?"),
    }
    Ok(ExitCode::FAILURE)
}
