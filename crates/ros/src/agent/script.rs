//! A simulated robot's goals from its scenario, and how far it is with them, which must outlive its agent's process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use swarm_sim::scenario::Robot;
use swarm_world::Goal;

use crate::state_file;

pub struct Script {
    goals: Vec<Goal>,
    /// How many the robot is done with. The last stays its goal until others take their place.
    done: usize,
    file: Option<PathBuf>,
}

impl Script {
    /// Goes on from what `folder` holds of this robot.
    pub fn open(robot: &Robot, folder: Option<&Path>) -> Result<Self> {
        let file = folder.map(|folder| folder.join(format!("{}.json", robot.name)));
        let done = file.as_deref().map_or(Ok(None), state_file::read).context("parameter progress")?;
        Ok(Self { done: robot.goals.len().min(done.unwrap_or(0)), goals: robot.goals.clone(), file })
    }

    pub fn goals_left(&self) -> Vec<Goal> {
        self.goals[self.done..].to_vec()
    }

    /// Notes that at most `left` are still the robot's goals.
    pub fn note(&mut self, left: usize) {
        let done = self.goals.len().saturating_sub(left);
        if done > self.done {
            self.done = done;
            if let Some(Err(error)) = self.file.as_deref().map(|file| state_file::write(file, &done, false)) {
                tracing::warn!("parameter progress: {error:#}");
            }
        }
    }
}
