//! Keeps a robot's pose across restarts of its agent, which would otherwise believe that it is back at its start.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use swarm_world::Pose;

use crate::state_file;

/// The watchdog stops a robot whose agent has died well within this distance of its last saved pose, m.
const COASTING: f64 = 2.0;
/// A pose is saved again once it has changed by so many metres or radians.
const CHANGE: f64 = 0.02;

/// A robot's pose on the map, and by its odometry at the same moment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Fix {
    pub on_map: Pose,
    pub by_odometry: Pose,
}

impl Fix {
    /// The pose on the map, now that odometry reads `odometry`; `None` if the base has restarted too.
    pub fn resume(&self, odometry: Pose) -> Option<Pose> {
        let moved = self.by_odometry.inverse().compose(odometry);
        (moved.position.length() < COASTING).then(|| self.on_map.compose(moved))
    }
}

pub struct PoseFile {
    path: PathBuf,
    saved: Option<Fix>,
}

impl PoseFile {
    /// A file that holds anything but a pose is an error, and is left alone.
    pub fn open(path: &Path) -> Result<Self> {
        let saved = state_file::read(path).with_context(|| format!("parameter pose_file: {}", path.display()))?;
        Ok(Self { path: std::path::absolute(path)?, saved })
    }

    pub fn saved(&self) -> Option<Fix> {
        self.saved
    }

    pub fn save(&mut self, fix: Fix) -> Result<()> {
        let change = self.saved.map(|saved| saved.on_map.inverse().compose(fix.on_map));
        if change.is_some_and(|change| change.position.length().max(change.yaw.abs()) < CHANGE) {
            return Ok(());
        }
        state_file::write(&self.path, &fix, false)?;
        self.saved = Some(fix);
        Ok(())
    }
}
