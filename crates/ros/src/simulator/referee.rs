//! Scores a run, and writes its files.

use std::path::PathBuf;
use std::sync::Arc;

use anstream::println;
use anyhow::Result;
use swarm_nav_msgs::msg::{Rescue, TaskList};
use swarm_protocol::{RobotId, Status};
use swarm_report::{Extras, RunFolder};
use swarm_roadmap::{Roadmap, Roadmaps, route_radius};
use swarm_sim::{Score, Summary, View, World};
use swarm_world::{Mark, Vec2};

use crate::mission::tasks;

pub struct Referee {
    score: Score,
    /// Finished at the scenario's end. A run that stays has a second set, which replaces the first at its exit.
    files: Vec<RunFolder>,
    notes: Notes,
    at_end: Option<Summary>,
}

impl Referee {
    pub fn new(world: &World, seed: u64, out: Option<PathBuf>, extras: Extras, stay: bool) -> Result<Self> {
        let sets = [Some(extras), stay.then_some(Extras { recording: false, ..extras })].into_iter().flatten();
        let files = sets.filter_map(|extras| Some(RunFolder::create(out.as_ref()?, world, extras)));
        let mut files = files.collect::<Result<Vec<_>, _>>()?;
        let notes = Notes { seed, robots: vec![Default::default(); world.scenario().robots.len()] };
        files.iter_mut().try_for_each(|files| files.sample(&Seen(world, &notes)))?;
        Ok(Self { score: Score::new(world, seed), files, notes, at_end: None })
    }

    pub fn is_over(&self) -> bool {
        self.at_end.is_some()
    }

    pub fn note_status(&mut self, robot: RobotId, status: Status) {
        self.score.note_status(robot, status);
        self.notes.robots[robot].0 = status;
    }

    pub fn note_plan(&mut self, robot: RobotId, plan: Vec<Vec2>) {
        self.notes.robots[robot].1 = plan;
    }

    pub fn note_mission(&mut self, tasks: Option<TaskList>, rescue: Option<Rescue>) {
        if let Some((tally, failures)) = tasks.map(tasks::tally) {
            self.score.note_tasks(tally, failures);
        }
        rescue.into_iter().for_each(|rescue| self.score.note_rescue(tasks::rescue(rescue)));
    }

    pub fn observe(&mut self, world: &World) -> Result<()> {
        self.score.observe(world);
        self.files.iter_mut().try_for_each(|files| files.sample(&Seen(world, &self.notes)))?;
        if !self.is_over() && self.score.is_over(world) {
            self.at_end = Some(self.announce(world, self.score.summary(world))?);
        }
        Ok(())
    }

    /// Says whether the run was clean. Goals and tasks count as of the scenario's end, and contacts at any time.
    pub fn finish(&mut self, world: &World) -> Result<bool> {
        let now = self.score.summary(world);
        let summary = match self.at_end.take() {
            None => self.announce(world, now)?,
            Some(at_end) if at_end.duration == now.duration => at_end,
            Some(at_end) => {
                let Summary { makespan, timed_out, arrived, expected, .. } = at_end;
                let mut summary = Summary {
                    clean: at_end.clean && now.contacts.is_empty(),
                    makespan,
                    timed_out,
                    arrived,
                    expected,
                    ..now
                };
                summary
                    .robots
                    .iter_mut()
                    .zip(at_end.robots)
                    .for_each(|(robot, then)| robot.arrived_at = then.arrived_at);
                self.announce(world, summary)?
            }
        };
        Ok(summary.clean)
    }

    fn announce(&mut self, world: &World, summary: Summary) -> Result<Summary> {
        let page = self.files.pop().map(|files| files.finish(&Seen(world, &self.notes), &summary)).transpose()?;
        println!("{summary}");
        if let Some(page) = page.flatten() {
            println!("Replay: {}", page.display());
        }
        Ok(summary)
    }
}

struct Notes {
    seed: u64,
    /// Each robot's status and plan, as last heard.
    robots: Vec<(Status, Vec<Vec2>)>,
}

struct Seen<'a>(&'a World, &'a Notes);

impl View for Seen<'_> {
    fn world(&self) -> &World {
        self.0
    }

    fn status(&self, robot: RobotId) -> Status {
        self.1.robots[robot].0
    }

    fn plan(&self, robot: RobotId) -> Vec<Vec2> {
        self.1.robots[robot].1.clone()
    }

    fn marks(&self) -> Vec<Mark> {
        let poses = (0..self.1.robots.len()).map(|robot| (robot, self.0.pose(robot)));
        self.0.scenario().habitat.marks(poses).collect()
    }

    /// Made again from the planner's seed, since no topic carries it.
    fn roadmap(&self) -> Option<Arc<Roadmap>> {
        let scenario = self.0.scenario();
        let starts: Vec<_> = scenario.robots.iter().map(|robot| robot.start.position).collect();
        let radius = route_radius(scenario.robots[0].model.radius, scenario.pose_error);
        Some(Roadmaps::new(scenario.floor.clone(), self.1.seed).covering(radius, &starts))
    }
}
