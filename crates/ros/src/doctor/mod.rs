//! `swarm doctor`: listens to the live graph for a few seconds, and names what is wrong.

mod evidence;
mod findings;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anstream::println;
use anyhow::{Result, ensure};
use swarm_sim::scenario::Fleet;

use crate::host::{self, Locked};
use crate::transport::Cargo;
use evidence::Evidence;

/// How often the graph is searched for more robots and sensors.
const ROUND: Duration = Duration::from_millis(500);

/// Listens for `seconds` and prints the findings. Fails if there are any.
///
/// The robots are those of `fleet`, and any that the graph shows.
pub fn run(fleet: Option<&Path>, seconds: u32) -> Result<ExitCode> {
    let expected = fleet.map(Fleet::load).transpose()?.into_iter().flat_map(|fleet| fleet.scenario.robots);
    let evidence = Locked::new(Evidence::new(expected.map(|robot| robot.name)));
    let findings = Locked::new(None);
    host::spin(&format!("swarm_doctor_{}", std::process::id()), Cargo::Control, [], |host| {
        let (node, exit, findings) = (host.node.clone(), host.exit.clone(), findings.clone());
        evidence::listen(host, &evidence)?;
        let (evidence, mut rounds) = (evidence.clone(), 0);
        Ok(host.node.create_timer_repeating(ROUND, move || {
            rounds += 1;
            let outcome = match evidence::survey(&node, &evidence) {
                Ok(()) if (ROUND * rounds).as_secs() < seconds.into() => return,
                surveyed => surveyed.and_then(|()| findings::of(&node, &mut evidence.lock())),
            };
            findings.lock().get_or_insert(outcome);
            exit.request();
        })?)
    })?;

    let findings = findings.lock().take().transpose()?;
    ensure!(findings.is_some(), "interrupted");
    let mut evidence = evidence.lock();
    evidence.subscriptions.clear();
    println!("Robots: {}", Vec::from_iter(evidence.robots.keys().map(String::as_str)).join(", "));
    let findings = findings.unwrap_or_default();
    findings.iter().for_each(|finding| println!("- {finding}"));
    if !findings.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    println!("Nothing is wrong.");
    Ok(ExitCode::SUCCESS)
}
