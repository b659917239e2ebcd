//! Calls a service from a command.

use std::time::{Duration, Instant};

use anyhow::Result;
use rosidl_runtime_rs::Service;

use crate::host::{self, Locked};
use crate::transport::Cargo;

const PATIENCE: Duration = Duration::from_secs(15);
/// A request can be lost while the two ends are finding each other.
const REPEAT: Duration = Duration::from_millis(300);
/// How often to look whether the service has been found.
const POLL: Duration = Duration::from_millis(10);

/// Repeats a request, which must be harmless, until an answer `is_final`. `None` after a long silence, or Ctrl-C.
pub fn ask<S: Service>(
    service: &str,
    request: S::Request,
    is_final: impl Fn(&S::Response) -> bool + Copy + Send + Sync + 'static,
) -> Result<Option<S::Response>> {
    let (answer, heard_at) = (Locked::new(None), Locked::new(Instant::now()));
    host::spin(&format!("swarm_command_{}", std::process::id()), Cargo::Control, [], |host| {
        let client = host.node.create_client::<S>(service)?;
        let (exit, answer) = (host.exit.clone(), answer.clone());
        let mut asked_at: Option<Instant> = None;
        let ask = move || {
            if heard_at.lock().elapsed() > PATIENCE {
                exit.request();
            }
            let (exit, answer, heard_at) = (exit.clone(), answer.clone(), heard_at.clone());
            let hear = move |response: S::Response| {
                *heard_at.lock() = Instant::now();
                if is_final(&response) {
                    answer.lock().get_or_insert(response);
                    exit.request();
                }
            };
            if asked_at.is_none_or(|asked| asked.elapsed() >= REPEAT) && client.service_is_ready().unwrap_or(false) {
                asked_at = Some(Instant::now());
                client.call_then(request.clone(), hear).ok();
            }
        };
        Ok(host.node.create_timer_repeating(POLL, ask)?)
    })?;
    Ok(answer.lock().take())
}
