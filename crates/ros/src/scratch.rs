//! The files that outlive the restarts of a launch's nodes, but not the launch.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::host;
use crate::launch::absolute;

/// A folder that no other launch will read. Dropping this removes it.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A node list that is `only_printed` gets a name alone: its nodes make the folder, and their launcher, which
    /// chose `TMPDIR`, removes it.
    pub fn new(only_printed: bool) -> Result<Self> {
        let folder = std::env::temp_dir().join(format!("swarm_nav-{:x}", host::random()));
        if !only_printed {
            DirBuilder::new()
                .mode(0o700)
                .create(&folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        Ok(Self(folder))
    }

    /// The path of a file in it.
    pub fn file(&self, name: &str) -> Result<String> {
        absolute(&self.0.join(name))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}
