//! Scores a run, and writes its files.

use std::path::PathBuf;

use anyhow::Result;
use swarm_protocol::{RobotId, Status};
use swarm_sim::output::RunFiles;
use swarm_sim::{Score, Summary, World};

pub struct Referee {
    score: Score,
    /// Finished at the scenario's end. A run that stays has a second set, which replaces the first at its exit.
    files: Vec<RunFiles>,
    at_end: Option<Summary>,
}

impl Referee {
    pub fn new(world: &World, seed: u64, out: Option<PathBuf>, stay: bool) -> Result<Self> {
        let folders = out.iter().chain(out.iter().filter(|_| stay));
        let mut files = folders.map(|folder| RunFiles::create(folder)).collect::<Result<Vec<_>, _>>()?;
        files.iter_mut().try_for_each(|files| files.sample(world))?;
        Ok(Self { score: Score::new(world, seed), files, at_end: None })
    }

    pub fn is_over(&self) -> bool {
        self.at_end.is_some()
    }

    pub fn note_status(&mut self, robot: RobotId, status: Status) {
        self.score.note_status(robot, status);
    }

    pub fn observe(&mut self, world: &World) -> Result<()> {
        self.score.observe(world);
        self.files.iter_mut().try_for_each(|files| files.sample(world))?;
        if !self.is_over() && self.score.is_over(world) {
            self.at_end = Some(self.announce(self.score.summary(world))?);
        }
        Ok(())
    }

    /// Says whether the run was clean. Arrivals count as of the scenario's end, and contacts at any time.
    pub fn finish(&mut self, world: &World) -> Result<bool> {
        let now = self.score.summary(world);
        let summary = match self.at_end.take() {
            None => self.announce(now)?,
            Some(at_end) if at_end.duration == now.duration => at_end,
            Some(at_end) => {
                let Summary { contacts, least_gap, .. } = now;
                self.announce(Summary { clean: at_end.clean && contacts.is_empty(), contacts, least_gap, ..at_end })?
            }
        };
        Ok(summary.clean)
    }

    fn announce(&mut self, summary: Summary) -> Result<Summary> {
        if let Some(files) = self.files.pop() {
            files.finish(&summary)?;
        }
        println!("{summary}");
        Ok(summary)
    }
}
