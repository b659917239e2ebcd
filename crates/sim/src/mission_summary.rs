//! What a run's behaviours and mission add to its end and its result.

use std::fmt;

use serde::{Deserialize, Serialize};
use swarm_mission::rescue::Outcome;
use swarm_mission::{Job, Request, Tally};

use crate::Scenario;

/// The part of a [`crate::Summary`] that is not about goals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MissionSummary {
    /// How many robots a behaviour drove.
    pub vehicles: usize,
    /// How the centre's tasks stand.
    pub tasks: Tally,
    /// Why each of the latest failed tasks failed.
    pub failures: Vec<String>,
    /// How the rescue stands.
    pub rescue: Option<Outcome>,
}

impl MissionSummary {
    /// At the start; `None` if the scenario has only goals.
    pub(crate) fn new(scenario: &Scenario) -> Option<Self> {
        let (vehicles, tasks) =
            (scenario.habitat.brains.len(), Tally { open: tasks(scenario).count(), ..Tally::default() });
        (vehicles > 0 || scenario.mission.is_some()).then(|| Self { vehicles, tasks, ..Self::default() })
    }

    /// Whether the run may end before its time limit.
    pub(crate) fn is_over(&self, scenario: &Scenario) -> bool {
        let is_rescue = scenario.mission.as_ref().is_some_and(|mission| mission.setting.rescue.is_some());
        self.vehicles == 0 && !is_rescue && self.tasks.open == 0
    }

    /// Whether no task has failed or is left.
    pub(crate) fn is_clean(&self, scenario: &Scenario) -> bool {
        self.tasks.failed == 0 && !self.has_work_left(scenario)
    }

    /// Whether any task is open but patrols without end.
    pub(crate) fn has_work_left(&self, scenario: &Scenario) -> bool {
        self.tasks.open > tasks(scenario).filter(|task| matches!(task.job, Job::Patrol { laps: 0, .. })).count()
    }
}

fn tasks(scenario: &Scenario) -> impl Iterator<Item = &Request> {
    scenario.mission.iter().flat_map(|mission| &mission.tasks)
}

/// Indented lines, each after a line break.
impl fmt::Display for MissionSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 12;
        let Tally { open, done, failed, cancelled } = self.tasks;
        if self.tasks != Tally::default() {
            write!(formatter, "\n  tasks: {done} done, {failed} failed, {cancelled} cancelled, {open} open")?;
        }
        for failure in self.failures.iter().take(LISTED) {
            write!(formatter, "\n  {failure}")?;
        }
        if let Some(Outcome { victims, alive, rescued, intact, score }) = self.rescue {
            let town = format!("{:.0}% of the town intact", 100.0 * intact);
            write!(
                formatter,
                "\n  score {score:.2}: {alive} of {victims} victims alive, {rescued} at the refuge, {town}"
            )?;
        }
        Ok(())
    }
}
