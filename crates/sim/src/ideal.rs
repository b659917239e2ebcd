//! Ideal holonomic agents, as papers have them: no base, sensors, network, guard or traffic.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_avoid::{Avoider, Neighbour, Situation};
use swarm_protocol::{PERIOD, RobotId, Status};
use swarm_roadmap::Roadmap;
use swarm_world::{Bounds, Buckets, Floor, Segment, Vec2};

use crate::scenario::Radio;
use crate::{Host, Scenario, Score, Summary, View, World};

const MOST_NEIGHBOURS: usize = 15;
/// How far ahead neighbours and walls are avoided, s.
const HORIZON: f64 = 5.0;
const WALL_HORIZON: f64 = 0.5;
/// Agents count themselves larger by this share of the radius, since to graze is to touch.
const MARGIN: f64 = 0.1;
/// Each agent's wished speed is below its top one by up to this share, and each wish is off by a hundredth of that.
const VARIETY: f64 = 0.1;

/// Refuses what would have no effect on ideal agents, or could never be met by them.
pub(crate) fn check(scenario: &Scenario, has_vehicles: bool) -> Result<(), String> {
    let keys = [
        ("`network`", scenario.network != Radio::default()),
        ("`pose_error`", scenario.pose_error > 0.0),
        ("`faults`", !scenario.faults.is_empty()),
        ("`vehicles`", has_vehicles),
        ("`mission`", scenario.mission.is_some()),
        ("goal with a yaw", scenario.robots.iter().flat_map(|robot| &robot.goals).any(|goal| goal.yaw.is_some())),
    ];
    keys.iter().find(|key| key.1).map_or(Ok(()), |(key, _)| Err(format!("`ideal` agents can have no {key}")))
}

/// What one agent keeps from step to step.
struct Walker {
    speed: f64,
    /// The goal that `route` leads to, as an index.
    goal: Option<usize>,
    /// The corners ahead, the next one last.
    route: Vec<Vec2>,
    status: Status,
}

/// Agents that know each other's true velocities, and move any way at once. The seed varies their wishes.
pub(crate) struct IdealSimulation {
    world: World,
    score: Score,
    floor: Arc<Floor>,
    roadmap: Option<Arc<Roadmap>>,
    walkers: Vec<Walker>,
    avoider: Avoider,
    random: Pcg64Mcg,
}

impl IdealSimulation {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let (world, floor) = (World::new(scenario, seed), scenario.true_floor());
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let walkers = scenario.robots.iter().map(|robot| Walker {
            speed: robot.model.max_speed * (1.0 - VARIETY * random.random::<f64>()),
            goal: None,
            route: Vec::new(),
            status: Status::Idle,
        });
        let roadmap = floor.wall_bounds().map(|_| {
            let robots = || scenario.robots.iter();
            let widest = robots().map(|robot| robot.model.radius).fold(0.0, f64::max);
            let goals = robots().flat_map(|robot| &robot.goals).map(|goal| goal.position);
            let area = Roadmap::area_for(&floor, robots().map(|robot| robot.start.position).chain(goals));
            Arc::new(Roadmap::build(floor.clone(), widest * (1.0 + MARGIN), area, seed))
        });
        let (score, avoider) = (Score::new(&world, seed), Avoider::new(scenario.avoidance));
        Self { walkers: walkers.collect(), world, score, floor, roadmap, avoider, random }
    }

    /// The velocity that an agent would take if alone.
    fn wish(&mut self, robot: RobotId) -> Vec2 {
        let (entry, walker) = (&self.world.scenario().robots[robot], &mut self.walkers[robot]);
        let Some(last) = entry.goals.len().checked_sub(1) else { return Vec2::ZERO };
        let (here, index) = (self.world.pose(robot).position, self.score.goals_reached(robot).min(last));
        let goal = entry.goals[index].position;
        let is_in_sight = |corner: &Vec2| self.floor.is_passable(Segment::new(here, *corner), 0.5 * entry.model.radius);
        if walker.goal.replace(index) != Some(index) || walker.route.last().is_some_and(|next| !is_in_sight(next)) {
            let route = self.roadmap.as_ref().map_or(Ok(vec![here, goal]), |roadmap| roadmap.route(here, goal));
            walker.status = route.as_ref().map_or_else(|failure| Status::Failed(*failure), |_| Status::Driving);
            walker.route = route.unwrap_or_default().into_iter().skip(1).rev().collect();
        }
        while let [.., after, next] = walker.route[..]
            && (here.distance(next) < entry.model.radius
                || self.floor.is_passable(Segment::new(here, after), entry.model.radius))
        {
            walker.route.pop();
        }
        let Some(&next) = walker.route.last() else { return Vec2::ZERO };
        let is_there = index == last && here.distance(goal) <= self.world.scenario().goal_tolerance;
        walker.status = if is_there { Status::Arrived } else { Status::Driving };
        let braking = if walker.route.len() == 1 { entry.model.max_accel } else { f64::INFINITY };
        let distance = here.distance(next);
        let speed = walker.speed.min((braking * distance).sqrt()).min(distance / PERIOD);
        let tremor = Vec2::from_angle(TAU * self.random.random::<f64>()) * VARIETY / 100.0;
        ((next - here).normalize_or_zero() + tremor) * speed
    }

    /// Every robot, by its index, and then every person.
    fn discs(&self) -> Vec<(usize, Neighbour)> {
        let (world, time) = (&self.world, self.world.time());
        let robots = world.scenario().robots.iter().enumerate().map(|(robot, entry)| {
            let pose = world.pose(robot);
            let velocity = pose.heading() * world.twist(robot).linear;
            Neighbour { position: pose.position, velocity, radius: entry.model.radius, share: 0.5 }
        });
        let people = world.scenario().people.iter().map(|person| Neighbour {
            position: person.position(time),
            velocity: person.velocity(time),
            radius: person.radius,
            share: 1.0,
        });
        let grown = |disc: Neighbour| Neighbour { radius: disc.radius * (1.0 + MARGIN), ..disc };
        robots.chain(people).map(grown).enumerate().collect()
    }
}

impl Host for IdealSimulation {
    fn step(&mut self) {
        let discs = self.discs();
        let (robots, people) = discs.split_at(self.walkers.len());
        let top_speed = self.world.scenario().robots.iter().map(|robot| robot.model.max_speed).fold(0.0, f64::max);
        let reach = 2.0 * (top_speed * HORIZON + robots.iter().map(|(_, disc)| disc.radius).fold(0.0, f64::max));
        let index = Buckets::new(robots, reach / 2.0, |(_, disc)| disc.position);
        let (mut neighbours, mut walls) = (Vec::new(), Vec::new());
        for &(robot, Neighbour { position, velocity, radius, .. }) in robots {
            let gap = |other: &Neighbour| other.position.distance(position) - other.radius;
            let near = index.near(Bounds::around(position, reach)).filter(|(other, _)| *other != robot);
            neighbours.clear();
            neighbours.extend(near.map(|(_, disc)| *disc));
            if neighbours.len() > MOST_NEIGHBOURS {
                neighbours.select_nth_unstable_by(MOST_NEIGHBOURS, |a, b| gap(a).total_cmp(&gap(b)));
                neighbours.truncate(MOST_NEIGHBOURS);
            }
            // People may be much faster than agents, so the nearest are not the only ones that matter.
            let can_reach = |person: &Neighbour| gap(person) < reach + person.velocity.length() * HORIZON;
            neighbours.extend(people.iter().map(|(_, disc)| *disc).filter(can_reach));
            let wish = self.wish(robot);
            let model = &self.world.scenario().robots[robot].model;
            walls.clear();
            walls.extend(self.floor.walls_near(Bounds::around(position, radius + model.max_speed * WALL_HORIZON)));
            let chosen = self.avoider.velocity(&Situation {
                position,
                velocity,
                radius,
                wish,
                max_speed: model.max_speed,
                max_accel: model.max_accel,
                period: PERIOD,
                horizon: HORIZON,
                neighbours: &neighbours,
                outline: &[],
                outlines: &[],
                wall_radius: radius,
                wall_horizon: WALL_HORIZON,
                walls: &walls,
            });
            self.world.glide(robot, chosen);
            self.score.note_status(robot, self.walkers[robot].status);
        }
        self.world.advance(PERIOD);
        self.score.observe(&self.world);
    }

    fn is_over(&self) -> bool {
        self.score.is_over(&self.world)
    }

    fn summary(&self) -> Summary {
        self.score.summary(&self.world)
    }
}

impl View for IdealSimulation {
    fn world(&self) -> &World {
        &self.world
    }

    fn status(&self, robot: RobotId) -> Status {
        self.walkers[robot].status
    }

    fn plan(&self, robot: RobotId) -> Vec<Vec2> {
        [self.world.pose(robot).position].into_iter().chain(self.walkers[robot].route.iter().rev().copied()).collect()
    }

    fn roadmap(&self) -> Option<Arc<Roadmap>> {
        self.roadmap.clone()
    }
}
