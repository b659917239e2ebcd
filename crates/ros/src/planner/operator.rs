//! `swarm retire`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use swarm_nav_msgs::srv::{Retire, Retire_Request, Retire_Response};

use super::RETIRE_SERVICE;
use crate::host::{self, Locked};

const PATIENCE: Duration = Duration::from_secs(15);
/// A request can be lost while the two ends are finding each other, and repeating it does no harm.
const REPEAT: Duration = Duration::from_millis(300);

/// Asks the planner to retire a robot, and prints its answer.
pub fn retire(name: String) -> Result<ExitCode> {
    let answer = Locked::new(None);
    host::spin(&format!("swarm_retire_{}", std::process::id()), [], |host| {
        let client = host.node.create_client::<Retire>(RETIRE_SERVICE)?;
        let (exit, answer, start) = (host.exit.clone(), answer.clone(), Instant::now());
        let ask = move || {
            if start.elapsed() > PATIENCE {
                exit.request();
            }
            let (exit, answer) = (exit.clone(), answer.clone());
            let hear = move |response: Retire_Response| {
                *answer.lock() = Some(response);
                exit.request();
            };
            if client.service_is_ready().unwrap_or(false) {
                client.call_then(Retire_Request { name: name.clone() }, hear).ok();
            }
        };
        Ok(host.node.create_timer_repeating(REPEAT, ask)?)
    })?;
    match answer.lock().take() {
        Some(Retire_Response { success: true, message }) => {
            println!("{message}");
            return Ok(ExitCode::SUCCESS);
        }
        Some(Retire_Response { message, .. }) => eprintln!("{message}"),
        None => eprintln!("no planner answers on {RETIRE_SERVICE}: is the station up, and in this ROS_DOMAIN_ID?"),
    }
    Ok(ExitCode::FAILURE)
}
