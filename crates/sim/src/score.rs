//! Judges a run by the true poses.

use std::fmt;

use serde::{Deserialize, Serialize};
use swarm_mission::Tally as TaskTally;
use swarm_mission::rescue::Outcome;
use swarm_protocol::{RobotId, Status};
use swarm_world::Vec2;

use crate::wavering::Wavering;
use crate::{MissionSummary, Touched, World};

/// How a run went: the content of `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The version of this format. It comes first, and so marks the file as a run's own.
    pub swarm_summary: u32,
    /// The scenario's title.
    pub title: String,
    /// The seed.
    pub seed: u64,
    /// Whether every live robot arrived and nothing touched.
    pub clean: bool,
    /// When the last robot arrived, if all did, s.
    pub makespan: Option<f64>,
    /// How long the run lasted, s.
    pub duration: f64,
    /// Whether the time limit ended it while a goal or a task was still open.
    #[serde(default)]
    pub timed_out: bool,
    /// The live robots that are at their last goals.
    pub arrived: usize,
    /// The live robots that have goals.
    pub expected: usize,
    /// The least gap between a robot and anything else, up to 0.5 m.
    pub least_gap: f64,
    /// Changes of velocity that the next step took back, summed over the run, m/s for each robot.
    pub oscillation: f64,
    /// How often a robot changed the side on which it meant to pass another, for each robot.
    pub dances: f64,
    /// Each first contact.
    pub contacts: Vec<ContactSummary>,
    /// Each robot.
    pub robots: Vec<RobotSummary>,
    /// Behaviours, tasks and the rescue, if the scenario has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mission: Option<MissionSummary>,
}

/// A contact, by names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactSummary {
    /// s.
    pub time: f64,
    /// Which robot.
    pub robot: String,
    /// Another robot's name, "a wall" or "a person".
    pub touched: String,
}

/// How one robot did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobotSummary {
    /// Its name.
    pub name: String,
    /// Since when it has been at its last goal, s.
    pub arrived_at: Option<f64>,
    /// The goals that it has visited.
    pub goals_reached: usize,
    /// How far it drove, m.
    pub distance: f64,
    /// What it was doing at the end.
    pub status: String,
}

#[derive(Clone, Debug)]
struct Tally {
    goals_reached: usize,
    arrived_at: Option<f64>,
    /// Whether a task has taken it on from its last goal, and ended.
    is_released: bool,
    position: Vec2,
    distance: f64,
    status: Status,
}

/// Keeps the tally of a run while it goes on.
#[derive(Clone, Debug)]
pub struct Score {
    seed: u64,
    tallies: Vec<Tally>,
    mission: Option<MissionSummary>,
    wavering: Wavering,
}

impl Score {
    /// A tally that has seen `world` as it is now.
    pub fn new(world: &World, seed: u64) -> Self {
        let tally = |robot| Tally {
            goals_reached: 0,
            arrived_at: None,
            is_released: false,
            position: world.pose(robot).position,
            distance: 0.0,
            status: Status::Idle,
        };
        let mission = MissionSummary::new(world.scenario());
        let tallies = (0..world.scenario().robots.len()).map(tally).collect();
        let mut score = Self { seed, mission, tallies, wavering: Wavering::default() };
        score.observe(world);
        score
    }

    /// Looks at the world, at each time that the trajectories are sampled.
    pub fn observe(&mut self, world: &World) {
        self.wavering.observe(world);
        let scenario = world.scenario();
        for (index, (tally, robot)) in self.tallies.iter_mut().zip(&scenario.robots).enumerate() {
            let pose = world.pose(index);
            tally.distance += std::mem::replace(&mut tally.position, pose.position).distance(pose.position);
            let is_met = |goal: &&swarm_world::Goal| goal.is_met_by(pose, scenario.goal_tolerance);
            tally.goals_reached += robot.goals[tally.goals_reached..].iter().take_while(is_met).count();
            let last = robot.goals.last().filter(|_| tally.goals_reached == robot.goals.len());
            tally.is_released |= last.is_some() && scenario.mission.is_some() && tally.status == Status::Idle;
            let is_there = tally.is_released || last.filter(is_met).is_some();
            tally.arrived_at = is_there.then(|| tally.arrived_at.unwrap_or(world.time()));
        }
    }

    /// Notes what a robot says that it is doing.
    pub fn note_status(&mut self, robot: RobotId, status: Status) {
        self.tallies[robot].status = status;
    }

    /// Notes how the centre's tasks stand, and why those that failed did.
    pub fn note_tasks(&mut self, tasks: TaskTally, failures: Vec<String>) {
        if let Some(mission) = &mut self.mission {
            (mission.tasks, mission.failures) = (tasks, failures);
        }
    }

    /// Notes how the rescue stands.
    pub fn note_rescue(&mut self, outcome: Outcome) {
        if let Some(mission) = &mut self.mission {
            mission.rescue = Some(outcome);
        }
    }

    /// How many of its goals a robot has visited.
    pub fn goals_reached(&self, robot: RobotId) -> usize {
        self.tallies[robot].goals_reached
    }

    /// Whether time is up, or every live robot is at its last goal or has given up.
    pub fn is_over(&self, world: &World) -> bool {
        let is_done = |tally: &Tally| tally.arrived_at.is_some() || matches!(tally.status, Status::Failed(_));
        let is_idle = self.mission.as_ref().is_none_or(|mission| mission.is_over(world.scenario()));
        world.time() > 0.0 && (is_time_up(world) || is_idle && self.expected(world).all(is_done))
    }

    /// The result so far.
    pub fn summary(&self, world: &World) -> Summary {
        let (scenario, roster) = (world.scenario(), world.scenario().roster());
        let arrivals: Vec<f64> = self.expected(world).filter_map(|tally| tally.arrived_at).collect();
        let expected = self.expected(world).count();
        let contacts = world.contacts().iter().map(|contact| ContactSummary {
            time: contact.time,
            robot: roster[contact.robot].name.clone(),
            touched: match contact.touched {
                Touched::Wall => "a wall".into(),
                Touched::Robot(other) => roster[other].name.clone(),
                Touched::Person(_) => "a person".into(),
            },
        });
        let robots = self.tallies.iter().enumerate().map(|(robot, tally)| RobotSummary {
            name: roster[robot].name.clone(),
            arrived_at: tally.arrived_at,
            goals_reached: tally.goals_reached,
            distance: tally.distance,
            status: match tally.arrived_at {
                _ if !world.is_alive(robot) => "dead".into(),
                Some(_) => Status::Arrived.describe(&roster),
                None => tally.status.describe(&roster),
            },
        });
        Summary {
            swarm_summary: 1,
            title: scenario.title.clone(),
            seed: self.seed,
            clean: arrivals.len() == expected
                && world.contacts().is_empty()
                && self.mission.as_ref().is_none_or(|mission| mission.is_clean(scenario)),
            makespan: (arrivals.len() == expected).then(|| arrivals.iter().copied().fold(0.0, f64::max)),
            duration: world.time(),
            timed_out: is_time_up(world)
                && (arrivals.len() < expected || self.mission.as_ref().is_some_and(|it| it.has_work_left(scenario))),
            arrived: arrivals.len(),
            expected,
            least_gap: world.least_gap(),
            oscillation: self.wavering.oscillation(),
            dances: self.wavering.dances(),
            contacts: contacts.collect(),
            robots: robots.collect(),
            mission: self.mission.clone(),
        }
    }

    fn expected<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Tally> {
        let has_errand =
            |&(robot, _): &(RobotId, &Tally)| world.is_alive(robot) && !world.scenario().robots[robot].goals.is_empty();
        self.tallies.iter().enumerate().filter(has_errand).map(|(_, tally)| tally)
    }
}

fn is_time_up(world: &World) -> bool {
    world.time() + 1e-9 >= world.scenario().time_limit
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 12;
        let Self { title, arrived, expected, duration, least_gap, .. } = self;
        match (&self.mission, expected, self.makespan) {
            (Some(_), 0, _) => write!(formatter, "{title}: ran for {duration:.1} s, ")?,
            // Tasks, or a run that stays, go on after the last arrival.
            (_, 1.., Some(makespan)) if duration - makespan > 1.0 => write!(
                formatter,
                "{title}: {arrived} of {expected} robots arrived in {makespan:.1} s, ran for {duration:.1} s, "
            )?,
            _ => write!(formatter, "{title}: {arrived} of {expected} robots arrived in {duration:.1} s, ")?,
        }
        match self.contacts.len() {
            0 => write!(formatter, "no contact (least gap {least_gap:.3} m)")?,
            count => write!(formatter, "contacts: {count}")?,
        }
        if self.timed_out {
            write!(formatter, "\n  the time limit ended the run; to go on, raise `time_limit`")?;
        }
        for ContactSummary { time, robot, touched } in self.contacts.iter().take(LISTED) {
            write!(formatter, "\n  {robot} touched {touched} at {time:.1} s")?;
        }
        let is_late =
            |robot: &&RobotSummary| arrived < expected && robot.arrived_at.is_none() && robot.status != "idle";
        for robot in self.robots.iter().filter(is_late).take(LISTED) {
            write!(formatter, "\n  {}: {}", robot.name, robot.status)?;
        }
        self.mission.iter().try_for_each(|mission| write!(formatter, "{mission}"))
    }
}
