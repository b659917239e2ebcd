use std::path::PathBuf;

use anyhow::{Context, Result};
use rclrs::Node;
use swarm_watchdog::StopLatch;

use crate::parameters::Parameters;
use crate::state_file;

/// Where a watchdog keeps the fleet stop, so that no restart releases it.
pub struct LatchFile {
    path: PathBuf,
    /// Why the last save failed.
    pub failure: Option<String>,
}

impl LatchFile {
    pub fn of(node: &Node) -> Result<Self> {
        let path = match node.optional::<String>("state_file", "Where the fleet stop is kept across restarts")? {
            Some(path) => std::path::absolute(path).context("parameter state_file")?,
            None => state_file::usual(node, "stop", "state_file")?,
        };
        Ok(Self { path, failure: None })
    }

    /// The saved latch. A file that cannot be read may have held a stop, and so counts as one.
    pub fn load(&self) -> StopLatch {
        state_file::read(&self.path).map(Option::unwrap_or_default).unwrap_or_else(|error| {
            tracing::error!("{}: {error}; it may have held a fleet stop, so the fleet stops", self.path.display());
            let mut latch = StopLatch::default();
            super::stop(&mut latch);
            latch
        })
    }

    pub fn save(&mut self, latch: &StopLatch) {
        let explain =
            |error| format!("cannot keep the fleet stop in {}: {error}; set `state_file`", self.path.display());
        self.failure = state_file::write(&self.path, latch, true)
            .err()
            .map(explain)
            .inspect(|failure| tracing::error!("{failure}"));
    }
}
