//! Hosts what sits on top of the agents: behaviours, task workers, the command centre and the disaster.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarm_agent::Input;
use swarm_behaviour::Vehicle;
use swarm_mission::rescue::Disaster;
use swarm_mission::{AreaId, Body, Centre, DEFAULT_CENTRE, Ledger, Transmission, Worker};
use swarm_protocol::{AgentState, PERIOD, RobotId};
use swarm_world::Mark;

use crate::scenario::FaultKind;
use crate::{Machine, Network, Score, World, mix};

/// Keeps the fate of a transmission apart from that of the state which is sent in the same period.
const TRANSMISSION_NUMBERS: u64 = 1 << 48;

#[derive(Clone)]
enum Message {
    State(Arc<AgentState>),
    Transmission(Arc<Transmission>),
}

/// The programs on one robot. They stop and start with its agent.
struct Aboard {
    vehicle: Option<Vehicle>,
    worker: Option<Worker>,
    work: Option<AreaId>,
}

/// See the module's description.
pub struct Crew {
    network: Network,
    seed: u64,
    period: u64,
    aboard: Vec<Option<Aboard>>,
    centre: Option<Centre>,
    /// The ledger while the centre is down.
    journal: Option<Ledger>,
    disaster: Option<Disaster>,
    /// By the period of arrival.
    in_flight: BTreeMap<u64, Vec<(Machine, Message)>>,
}

impl Crew {
    pub(crate) fn new(world: &World, seed: u64) -> Self {
        let (scenario, mission) = (world.scenario(), world.scenario().mission.as_ref());
        Self {
            network: Network::new(scenario, seed),
            seed,
            period: 0,
            aboard: scenario.robots.iter().map(|_| None).collect(),
            centre: None,
            journal: mission.filter(|mission| mission.has_centre).map(|mission| mission.ledger(mix(&[seed]))),
            disaster: mission
                .and_then(|mission| mission.setting.rescue.clone())
                .map(|rescue| Disaster::new(rescue, seed)),
            in_flight: BTreeMap::new(),
        }
    }

    /// The centre's tasks, whether it is up or down.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.centre.as_ref().map(Centre::ledger).or(self.journal.as_ref())
    }

    /// A robot's worker, unless it is down.
    pub fn worker(&self, robot: RobotId) -> Option<&Worker> {
        self.aboard[robot].as_ref()?.worker.as_ref()
    }

    /// The truth of the rescue mission.
    pub fn disaster(&self) -> Option<&Disaster> {
        self.disaster.as_ref()
    }

    /// The centre, unless it is down.
    pub fn centre(&self) -> Option<&Centre> {
        self.centre.as_ref()
    }

    /// Likewise, to send it tasks.
    pub fn centre_mut(&mut self) -> Option<&mut Centre> {
        self.centre.as_mut()
    }

    pub(crate) fn marks(&self, world: &World) -> Vec<Mark> {
        let poses = (0..self.aboard.len()).map(|robot| (robot, world.pose(robot)));
        let lights = world.scenario().habitat.marks(poses);
        (self.disaster.iter().flat_map(Disaster::marks))
            .chain(self.ledger().into_iter().flat_map(Ledger::marks))
            .chain(lights)
            .collect()
    }

    /// One period, given the newest state of each agent that is up. Gives what those agents are to be told.
    pub(crate) fn step(
        &mut self,
        world: &World,
        score: &mut Score,
        state: impl Fn(RobotId) -> Option<Arc<AgentState>>,
    ) -> Vec<(RobotId, Input)> {
        let (scenario, mut inputs) = (world.scenario(), Vec::new());
        if scenario.mission.is_none() && scenario.habitat.brains.is_empty() {
            return inputs;
        }
        self.deliver(world);
        self.run_disaster(world, score);
        for robot in 0..self.aboard.len() {
            match state(robot) {
                Some(state) => inputs.extend(self.run_robot(world, state).map(|input| (robot, input))),
                None => self.aboard[robot] = None,
            }
        }
        self.run_centre(world, score);
        self.period += 1;
        inputs
    }

    fn deliver(&mut self, world: &World) {
        for (machine, message) in self.in_flight.remove(&self.period).unwrap_or_default() {
            let now = clock(world, machine);
            let aboard = match machine {
                Machine::Robot(robot) => self.aboard[robot].as_mut(),
                Machine::Planner => None,
            };
            match (message, aboard, &mut self.centre) {
                (Message::State(state), Some(Aboard { vehicle: Some(vehicle), .. }), _) => vehicle.hear(now, state),
                (Message::Transmission(heard), Some(Aboard { worker: Some(worker), .. }), _) => {
                    worker.hear(now, &heard)
                }
                (Message::Transmission(heard), _, Some(centre)) if machine == Machine::Planner => {
                    centre.hear(now, &heard)
                }
                _ => {}
            }
        }
    }

    fn run_disaster(&mut self, world: &World, score: &mut Score) {
        let Some(disaster) = self.disaster.as_mut().filter(|disaster| f64::from(disaster.second()) <= world.time())
        else {
            return;
        };
        let work = |(robot, aboard): (RobotId, &Option<Aboard>)| {
            Some((robot, world.pose(robot).position, aboard.as_ref()?.work?))
        };
        disaster.step(self.aboard.iter().enumerate().filter_map(work));
        score.note_rescue(disaster.outcome());
        for (robot, aboard) in self.aboard.iter_mut().enumerate() {
            if let Some(Aboard { worker: Some(worker), .. }) = aboard {
                worker.see(&disaster.look(robot, world.pose(robot).position));
            }
        }
    }

    fn run_robot(&mut self, world: &World, state: Arc<AgentState>) -> Option<Input> {
        let (scenario, robot, machine) = (world.scenario(), state.robot, Machine::Robot(state.robot));
        let now = clock(world, machine);
        if scenario.habitat.lamps.contains_key(&robot) {
            let vehicles = scenario.habitat.brains.keys().map(|&robot| Machine::Robot(robot));
            self.send(world, machine, vehicles, self.period, Message::State(state.clone()));
        }
        let aboard = self.aboard[robot].get_or_insert_with(|| Aboard {
            vehicle: scenario.vehicle(robot),
            worker: (scenario.mission.as_ref())
                .map(|mission| Worker::new(now, robot, mission.setting.clone(), state.incarnation)),
            work: None,
        });
        if let Some(vehicle) = &mut aboard.vehicle {
            return Some(Input::Pilot(vehicle.step(now, state.pose)));
        }
        let output = aboard.worker.as_mut()?.step(now, &Body::from(&*state));
        aboard.work = output.work;
        self.broadcast(world, machine, output.transmission);
        output.goals.map(Input::Goals)
    }

    fn run_centre(&mut self, world: &World, score: &mut Score) {
        let (scenario, now) = (world.scenario(), world.time());
        if scenario.faults_at(now).any(|fault| *fault == FaultKind::CentreDown) {
            self.journal = self.centre.take().map(|centre| centre.ledger().clone()).or(self.journal.take());
        } else if let Some((ledger, mission)) = self.journal.take().zip(scenario.mission.as_ref()) {
            let (setting, incarnation) = (mission.setting.clone(), mix(&[self.seed, self.period]));
            self.centre = Some(Centre::new(now, DEFAULT_CENTRE, setting, ledger, mission.policy.clone(), incarnation));
        }
        if let Some(centre) = &mut self.centre
            && let transmission @ Some(_) = centre.step(now)
        {
            score.note_tasks(centre.ledger().tally(), centre.ledger().failures());
            self.broadcast(world, Machine::Planner, transmission);
        }
    }

    /// The centre shares the planner's machine.
    fn broadcast(&mut self, world: &World, from: Machine, transmission: Option<Transmission>) {
        if let Some(transmission) = transmission {
            let everyone = (0..self.aboard.len()).map(Machine::Robot).chain([Machine::Planner]);
            self.send(
                world,
                from,
                everyone,
                TRANSMISSION_NUMBERS + self.period,
                Message::Transmission(Arc::new(transmission)),
            );
        }
    }

    fn send(&mut self, world: &World, from: Machine, to: impl Iterator<Item = Machine>, number: u64, message: Message) {
        for to in to.filter(|&to| to != from) {
            for delay in self.network.delays(from, to, number, world.time()) {
                let arrival = self.period + ((delay / PERIOD).ceil() as u64).max(1);
                self.in_flight.entry(arrival).or_default().push((to, message.clone()));
            }
        }
    }
}

fn clock(world: &World, machine: Machine) -> f64 {
    match machine {
        Machine::Robot(robot) => world.time() + world.scenario().robots[robot].clock_offset,
        Machine::Planner => world.time(),
    }
}
