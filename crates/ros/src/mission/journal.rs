//! The file in which a centre's tasks outlive it.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rclrs::Node;
use swarm_mission::Ledger;

use crate::parameters::Parameters;
use crate::state_file;

pub struct Journal {
    path: PathBuf,
    /// Keeps a second centre from writing over this one's tasks.
    _lock: File,
    saved_revision: Option<u64>,
}

impl Journal {
    /// Takes the node's journal, and gives the ledger in it, if it exists.
    pub fn open(node: &Node, is_simulated: bool) -> Result<(Self, Option<Ledger>)> {
        let path = match node.optional::<String>("journal", "Where accepted tasks are kept across restarts")? {
            Some(path) => std::path::absolute(path).context("parameter journal")?,
            // A simulation's tasks must never reach real robots.
            None => state_file::usual(node, if is_simulated { "simulated-tasks" } else { "tasks" }, "journal")?,
        };
        Self::take(path.clone()).with_context(|| format!("journal {}", path.display()))
    }

    fn take(path: PathBuf) -> Result<(Self, Option<Ledger>)> {
        std::fs::create_dir_all(path.with_file_name(""))?;
        let lock = File::options().append(true).create(true).open(lock_path(&path))?;
        lock.try_lock().context("another centre uses it")?;
        let ledger = state_file::read(&path).context("cannot read it; move it away to start afresh")?;
        Ok((Self { path, _lock: lock, saved_revision: None }, ledger))
    }

    /// Says whether the ledger had changed.
    pub fn save(&mut self, ledger: &Ledger) -> Result<bool> {
        let has_changed = self.saved_revision != Some(ledger.revision());
        if has_changed {
            state_file::write(&self.path, ledger, true)
                .with_context(|| format!("cannot write {}", self.path.display()))?;
            self.saved_revision = Some(ledger.revision());
        }
        Ok(has_changed)
    }
}

fn lock_path(journal: &Path) -> PathBuf {
    let mut path = journal.as_os_str().to_owned();
    path.push(".lock");
    path.into()
}
