//! The `nodes-*` rows: what `nodes.py` measures of the running ROS 2 nodes, against the budgets.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::Options;
use crate::results::{Case, Row};

/// A fleet keeps real time if its clock runs at least this fast; the rest is the writing of its results.
const REAL_TIME: f64 = 0.98;

/// One fleet's run.
#[derive(Deserialize)]
struct Run {
    robots: usize,
    #[serde(rename = "agent processes")]
    processes: usize,
    clean: bool,
    #[serde(rename = "simulated s per real s")]
    pace: f64,
    #[serde(rename = "percent of a core, busiest agent process")]
    processor: f64,
    #[serde(rename = "MB, largest agent process")]
    memory: f64,
    #[serde(rename = "percent of steps under 1 ms")]
    quick_steps: f64,
    #[serde(rename = "state bytes/s to each listener")]
    sent: f64,
    #[serde(rename = "orders bytes/s")]
    received: f64,
}

pub fn rows(options: &Options) -> Result<Vec<Row>> {
    ensure!(Command::new("scripts/build").status()?.success(), "the ROS packages did not build");
    let file = options.folder.join("nodes.json");
    let mut script = Command::new("scripts/ros");
    script.args(["python", "bench/nodes.py", "--out"]).arg(&file).stdout(Stdio::null());
    ensure!(script.status()?.success(), "bench/nodes.py failed");
    let runs: Vec<Run> = serde_json::from_slice(&std::fs::read(file)?)?;

    let pace = |run: &Run| {
        let note = format!("{} agent processes, {}", run.processes, if run.clean { "clean" } else { "NOT CLEAN" });
        Case::at_least(format!("{} robots", run.robots), if run.clean { run.pace } else { 0.0 }, REAL_TIME, note)
    };
    let twelve = runs.iter().find(|run| run.robots == 12).context("no run of 12 robots")?;
    let name = "an agent among 12";
    let bytes = format!("sends {} B/s to each listener, receives {} B/s of orders", twelve.sent, twelve.received);
    Ok(vec![
        Row::budget("nodes-fleet", "clean simulated s/s", runs.iter().map(pace).collect()),
        Row::budget("nodes-processor", "% of a core", vec![Case::new(name, twelve.processor, 3.0, bytes)]),
        Row::budget("nodes-memory", "MB", vec![Case::new(name, twelve.memory, 50.0, String::new())]),
        Row::budget("nodes-steps", "% under 1 ms", vec![Case::at_least(name, twelve.quick_steps, 99.0, String::new())]),
    ])
}
