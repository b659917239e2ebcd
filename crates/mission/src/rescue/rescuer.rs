//! How a robot of a rescue team carries out its orders. It drives from junction to junction, by open roads only.

use std::collections::VecDeque;

use swarm_protocol::RobotId;
use swarm_world::{Goal, Vec2};

use super::disaster::{REACH, TANK};
use super::knowledge::Knowledge;
use super::{Policy, Rescue, Role, Sight, options};
use crate::{AreaId, Information, Job};

/// A robot that is this near a junction's middle is there. Several fit, so none waits for the very spot, m.
const NEAR: f64 = REACH - 0.4;
const TRAIL_LENGTH: usize = 8;

/// The goal to have, and the area to work at.
type Step = (Option<Goal>, Option<AreaId>);

#[derive(Debug)]
pub(crate) struct Rescuer {
    robot: RobotId,
    role: Role,
    knowledge: Knowledge,
    /// The junctions that it has passed, and last the one that it is at or heading for.
    trail: VecDeque<AreaId>,
    /// The junctions that it has been at during this task.
    visited: Vec<AreaId>,
    water: f64,
    is_refilling: bool,
    is_carrying: bool,
}

impl Rescuer {
    /// `None` if the robot is in no team.
    pub fn new(robot: RobotId, rescue: Rescue) -> Option<Self> {
        Some(Self {
            robot,
            role: *rescue.roles.get(&robot)?,
            knowledge: Knowledge::new(rescue.town),
            trail: VecDeque::new(),
            visited: Vec::new(),
            water: 0.0,
            is_refilling: false,
            is_carrying: false,
        })
    }

    pub fn learn(&mut self, information: &[Information]) {
        self.knowledge.learn(information);
    }

    pub fn see(&mut self, sight: &Sight) {
        self.learn(&sight.information);
        (self.water, self.is_carrying) = (sight.water, sight.is_carrying);
        self.is_refilling = self.role == Role::Brigade && (self.water <= 0.0 || self.is_refilling && self.water < TANK);
    }

    /// Whether it must go to the refuge before anything else.
    pub fn has_chore(&self) -> bool {
        self.is_refilling || self.is_carrying
    }

    pub fn begin(&mut self, leaves_the_roads: bool) {
        self.visited.clear();
        if leaves_the_roads {
            self.trail.clear();
        }
    }

    /// The nearest work that is left, given what the others do.
    pub fn choose<'a>(&self, taken: impl Iterator<Item = &'a Job>) -> Option<Job> {
        let taken: Vec<&Job> = taken.collect();
        let options = options::list(&self.knowledge, self.role, *self.trail.back()?, self.water, &taken);
        Policy::Nearest.choose(self.role, options, 0).map(|option| option.job)
    }

    pub fn news(&self, sequence: u64) -> Vec<Information> {
        let mut news = self.knowledge.news(sequence);
        if let Some(&area) = self.trail.back() {
            let Self { robot, role, water, .. } = *self;
            let areas = self.trail.iter().copied().take(self.trail.len() - 1).collect();
            news.extend([Information::Team { robot, role, area, water }, Information::Transfer { robot, areas }]);
        }
        news
    }

    /// `None` when there is nothing left to do.
    pub fn act(&mut self, position: Vec2, job: Option<&Job>) -> Result<Option<Step>, String> {
        let town = self.knowledge.town.clone();
        if self.trail.is_empty() {
            self.trail.push_back(town.junction_at(position));
        }
        let here = self.trail[self.trail.len() - 1];
        let is_there = town.areas[here].position.distance(position) < NEAR;
        if is_there && !self.visited.contains(&here) {
            self.visited.push(here);
        }
        let target = match job {
            Some(Job::ExtinguishArea(_)) if self.is_refilling => return Err("it is out of water".into()),
            _ if self.has_chore() => Some((town.refuge, town.refuge)),
            Some(job) => self.target(here, job)?,
            None => None,
        };
        let Some((junction, area)) = target else { return Ok(None) };
        let head_for = |junction: AreaId| (Some(Goal { position: town.areas[junction].position, yaw: None }), None);
        if !is_there {
            return Ok(Some(head_for(here)));
        } else if here == junction {
            return Ok(Some((None, Some(area))));
        }
        let by_force = || town.ways_to(junction, |_| true).first_road[here].filter(|_| self.role == Role::Police);
        let road = self.knowledge.ways_to(junction).first_road[here].or_else(by_force).ok_or(BLOCKED)?;
        if !self.knowledge.is_open(road) {
            return Ok(Some((None, Some(road))));
        }
        self.trail.drain(..self.trail.len().saturating_sub(TRAIL_LENGTH));
        self.trail.push_back(town.across(road, here));
        Ok(Some(head_for(town.across(road, here))))
    }

    /// The junction to be at next, and the area to work at from there.
    fn target(&self, here: AreaId, job: &Job) -> Result<Option<(AreaId, AreaId)>, String> {
        let (known, town) = (&self.knowledge, &self.knowledge.town);
        let areas = match (self.role, job) {
            (Role::Police, &Job::ClearRoute(from, to)) => &vec![from, to],
            (Role::Ambulance, Job::RescueArea(areas)) | (Role::Brigade, Job::ExtinguishArea(areas)) => areas,
            _ => return Err("that is another team's work".into()),
        };
        if let Some(unknown) = areas.iter().find(|&&area| area >= town.areas.len()) {
            return Err(format!("the town has no area {unknown}"));
        } else if self.role == Role::Police {
            return Ok(self.next_on_route(town.entrance(areas[0]), town.entrance(areas[1])));
        }
        let needs_work = |&&area: &&AreaId| match self.role {
            _ if !town.buildings.contains(&area) => !self.visited.contains(&town.entrance(area)),
            Role::Ambulance => !known.is_searched(area) || known.survivor(area).is_some(),
            _ => known.building(area).is_none() || known.fire(area) > 0.0,
        };
        let ways = known.ways_to(here);
        let distance = |area: &AreaId| ways.length[town.entrance(*area)];
        match areas.iter().filter(needs_work).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(area) if distance(area).is_infinite() => Err(BLOCKED.into()),
            area => Ok(area.map(|&area| (town.entrance(area), area))),
        }
    }

    /// The route's start, and then each road of it that is not known to be open.
    fn next_on_route(&self, from: AreaId, to: AreaId) -> Option<(AreaId, AreaId)> {
        if !self.visited.contains(&from) {
            return Some((from, from));
        }
        let (ways, mut junction) = (self.knowledge.town.ways_to(to, |_| true), from);
        loop {
            let road = ways.first_road[junction]?;
            if self.knowledge.repair_cost(road) != Some(0.0) {
                return Some((junction, road));
            }
            junction = self.knowledge.town.across(road, junction);
        }
    }
}

const BLOCKED: &str = "rubble blocks every way there";
