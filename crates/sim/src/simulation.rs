//! Hosts the agents and the planner in virtual time.

use std::collections::VecDeque;
use std::sync::Arc;

use swarm_agent::{Agent, Input, NEIGHBOUR_RANGE};
use swarm_planner::{Planner, PlannerConfig};
use swarm_protocol::{AgentState, PERIOD, RobotId};
use swarm_world::{Bounds, Buckets, Twist};

use crate::scenario::{FaultKind, Scenario};
use crate::{Crew, Machine, Network, Score, Summary, World, mix};

/// Periods for which the fleet is up, idle and on a perfect network, before time zero.
const BOOT_PERIODS: u64 = 3;

/// The messages that arrive within one period.
#[derive(Default)]
struct Arrivals {
    at_robots: Vec<(RobotId, Input)>,
    at_planner: Vec<Arc<AgentState>>,
}

/// A whole swarm in one process. One scenario and one seed always give one run.
pub struct Simulation {
    world: World,
    score: Score,
    network: Network,
    crew: Crew,
    seed: u64,
    /// Counts from the boot.
    period: u64,
    /// `None` while it is down.
    agents: Vec<Option<Agent>>,
    planner: Option<Planner>,
    /// One entry for each period to come, starting with this one.
    in_flight: VecDeque<Arrivals>,
    states: Vec<Option<Arc<AgentState>>>,
}

impl Simulation {
    /// The scenario at time zero, with every robot just given its goals.
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let world = World::new(scenario, seed);
        let robots = scenario.robots.len();
        let mut simulation = Self {
            score: Score::new(&world, seed),
            crew: Crew::new(&world, seed),
            world,
            network: Network::new(scenario, seed),
            seed,
            period: 0,
            agents: (0..robots)
                .map(|robot| {
                    Some(Agent::new(scenario.agent_config(robot, mix(&[seed, robot as u64])), scenario.floor.clone()))
                })
                .collect(),
            planner: None,
            in_flight: VecDeque::new(),
            states: vec![None; robots],
        };
        simulation.planner = Some(simulation.new_planner());
        for _ in 0..BOOT_PERIODS {
            simulation.think();
        }
        for (index, robot) in scenario.robots.iter().enumerate() {
            simulation.tell(index, Input::Goals(robot.goals.clone()));
        }
        simulation
    }

    /// Runs to the end.
    pub fn run(mut self) -> Summary {
        while !self.is_over() {
            self.step();
        }
        self.summary()
    }

    /// Runs one period: agents and planner decide, and then the bodies move.
    pub fn step(&mut self) {
        self.kill_and_restart();
        let state = |robot: RobotId| self.agents[robot].as_ref().and(self.states[robot].clone());
        for (robot, input) in self.crew.step(&self.world, &mut self.score, state) {
            self.tell(robot, input);
        }
        self.think();
        self.world.advance(PERIOD);
        self.score.observe(&self.world);
    }

    /// Hands a robot's agent an input, as a program on that robot would.
    pub fn tell(&mut self, robot: RobotId, input: Input) {
        let now = self.clock(robot);
        if let Some(agent) = &mut self.agents[robot] {
            agent.handle(now, input);
        }
    }

    /// See [`Score::is_over`].
    pub fn is_over(&self) -> bool {
        self.score.is_over(&self.world)
    }

    /// The result so far.
    pub fn summary(&self) -> Summary {
        self.score.summary(&self.world)
    }

    /// The truth.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The behaviours, the workers and the command centre.
    pub fn crew(&self) -> &Crew {
        &self.crew
    }

    /// Likewise, to send the centre tasks.
    pub fn crew_mut(&mut self) -> &mut Crew {
        &mut self.crew
    }

    /// The planner, unless it is down.
    pub fn planner(&self) -> Option<&Planner> {
        self.planner.as_ref()
    }

    /// The state that a robot sent last, heard or not.
    pub fn state(&self, robot: RobotId) -> Option<&Arc<AgentState>> {
        self.states[robot].as_ref()
    }

    fn now(&self) -> f64 {
        (self.period as f64 - BOOT_PERIODS as f64) * PERIOD
    }

    fn clock(&self, robot: RobotId) -> f64 {
        self.now() + self.world.scenario().robots[robot].clock_offset
    }

    fn new_planner(&self) -> Planner {
        let scenario = self.world.scenario();
        let config = PlannerConfig {
            incarnation: mix(&[self.seed, u64::MAX, self.period]),
            seed: self.seed,
            traffic: scenario.traffic,
        };
        Planner::new(config, scenario.floor.clone(), &scenario.roster())
    }

    fn kill_and_restart(&mut self) {
        let now = self.now();
        let faults: Vec<FaultKind> = self.world.scenario().faults_at(now).cloned().collect();
        if faults.contains(&FaultKind::PlannerDown) {
            self.planner = None;
        } else if self.planner.is_none() {
            self.planner = Some(self.new_planner());
        }
        for robot in 0..self.agents.len() {
            if faults.contains(&FaultKind::CarriedOff(robot))
                && let Some(planner) = &mut self.planner
            {
                // Refused until the robot has been silent for a while, so the operator keeps trying.
                planner.retire(now, robot).ok();
            }
            if FaultKind::of_agent(robot).iter().any(|fault| faults.contains(fault)) {
                // The base keeps its last command until the watchdog notices.
                let was_down = self.agents[robot].take().is_none();
                if was_down
                    && self
                        .world
                        .scenario()
                        .faults_at(now - 2.0 * PERIOD)
                        .any(|fault| *fault == FaultKind::AgentDown(robot))
                {
                    self.world.command(robot, Twist::ZERO);
                }
            } else if self.agents[robot].is_none() {
                let scenario = self.world.scenario();
                let goals = &scenario.robots[robot].goals;
                let goals = goals[self.score.goals_reached(robot).min(goals.len().saturating_sub(1))..].to_vec();
                let config = scenario.agent_config(robot, mix(&[self.seed, robot as u64, self.period]));
                self.agents[robot] = Some(Agent::new(config, scenario.floor.clone()));
                self.tell(robot, Input::Goals(goals));
            }
        }
    }

    fn think(&mut self) {
        for robot in 0..self.agents.len() {
            self.sense(robot);
        }
        for (robot, input) in std::mem::take(&mut self.arrivals(0).at_robots) {
            self.tell(robot, input);
        }
        let mut speakers = Vec::with_capacity(self.agents.len());
        for robot in 0..self.agents.len() {
            let now = self.clock(robot);
            let Some(output) = self.agents[robot].as_mut().map(|agent| agent.step(now)) else { continue };
            self.world.command(robot, output.command);
            if let Some(state) = output.state {
                if self.states[robot].as_ref().is_none_or(|last| last.status != state.status) {
                    let (scenario, now) = (self.world.scenario(), self.world.time());
                    tracing::debug!(
                        now,
                        "{}: {}",
                        scenario.robots[robot].name,
                        state.status.describe(&scenario.roster())
                    );
                }
                self.score.note_status(robot, state.status);
                speakers.push((robot, state.pose.position));
                self.states[robot] = Some(Arc::new(state));
            }
        }

        // Far robots would drop each other's states unread, so those are never sent.
        let listeners = Buckets::new(&speakers, NEIGHBOUR_RANGE / 2.0, |speaker| speaker.1);
        for &(robot, position) in &speakers {
            let Some(state) = self.states[robot].clone() else { continue };
            let range = NEIGHBOUR_RANGE + state.radius + 0.3;
            for &(other, _) in listeners
                .near(Bounds::around(position, range))
                .filter(|(other, place)| *other != robot && place.distance_squared(position) < range * range)
            {
                for periods in self.periods_in_flight(Machine::Robot(robot), Machine::Robot(other)) {
                    self.arrivals(periods.max(1)).at_robots.push((other, Input::Peer(state.clone())));
                }
            }
            for periods in self.periods_in_flight(Machine::Robot(robot), Machine::Planner) {
                self.arrivals(periods).at_planner.push(state.clone());
            }
        }
        self.run_planner();
        self.in_flight.pop_front();
        self.period += 1;
    }

    fn sense(&mut self, robot: RobotId) {
        if self.agents[robot].is_some() {
            let pose = self.world.estimate(robot);
            let scan = Arc::new(self.world.scan(robot));
            self.tell(robot, Input::Odometry(self.world.twist(robot)));
            self.tell(robot, Input::Pose { pose, error: self.world.scenario().pose_error });
            self.tell(robot, Input::Scan { scan, from: pose });
        }
    }

    fn run_planner(&mut self) {
        let (now, states) = (self.now(), std::mem::take(&mut self.arrivals(0).at_planner));
        let Some(planner) = &mut self.planner else { return };
        for state in states {
            planner.hear(now, state);
        }
        for (robot, orders) in planner.step(now).into_iter().map(Arc::new).enumerate() {
            for periods in self.periods_in_flight(Machine::Planner, Machine::Robot(robot)) {
                self.arrivals(periods.max(1)).at_robots.push((robot, Input::Orders(orders.clone())));
            }
        }
    }

    fn periods_in_flight(&self, from: Machine, to: Machine) -> impl Iterator<Item = usize> + use<> {
        let is_booting = self.period < BOOT_PERIODS;
        let delays = self.network.delays(from, to, self.period, self.now()).filter(move |_| !is_booting);
        delays.map(|delay| (delay / PERIOD + 0.999_999) as usize).chain(is_booting.then_some(0))
    }

    fn arrivals(&mut self, periods: usize) -> &mut Arrivals {
        if self.in_flight.len() <= periods {
            self.in_flight.resize_with(periods + 1, Arrivals::default);
        }
        &mut self.in_flight[periods]
    }
}
