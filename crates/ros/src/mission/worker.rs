//! The `worker` node: a robot's behaviour or its side of the command protocol, for one robot or several.

use std::sync::Arc;

use anyhow::{Context, Result};
use geometry_msgs::msg::{Pose as PoseMessage, PoseArray, Quaternion, Twist};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use std_msgs::msg::UInt32;
use swarm_agent::STALE_AFTER;
use swarm_behaviour::Vehicle;
use swarm_mission::rescue::Sight;
use swarm_mission::{Body, Transmission, Worker};
use swarm_nav_msgs::msg;
use swarm_protocol::{AgentState, PERIOD, RobotId};
use swarm_sim::Machine;
use swarm_world::Goal;

use super::radio::{self, Transmitter};
use super::{has_begun, information};
use crate::clock::Clock;
use crate::convert::{self, MAP_FRAME};
use crate::host::{self, Host, Locked};
use crate::playback::Radio;
use crate::qos;
use crate::site::Site;
use crate::wire::STATES_TOPIC;

type Shared = Locked<Crew>;

/// Starts the node.
pub fn start(host: &mut Host) -> Result<()> {
    let (node, site) = (host.node.clone(), Site::load(host)?);
    let (clock, nodes) = (Clock::of(&node), host.robots()?);
    let robots = nodes.iter().map(|node| Robot::new(node, &site)).collect::<Result<_>>()?;
    let crew =
        Locked::new(Crew { site: site.clone(), clock: clock.clone(), transmitter: Transmitter::new(&node)?, robots });

    let worker = node.create_worker(crew.clone());
    host.keep(radio::listen(&worker, site.clone(), |crew: &mut Shared, heard| crew.lock().hear(&heard))?);
    host.keep(worker.create_timer_repeating(clock.every(PERIOD), |crew: &mut Shared| crew.lock().step())?);
    for (index, node) in nodes.iter().enumerate().filter(|_| site.mission.setting.rescue.is_some()) {
        let see = move |crew: &mut Shared, sight: msg::Sight| crew.lock().see(index, &sight);
        let topic = format!("/{}/sight", host::robot_name(node));
        host.keep(worker.create_subscription(topic.qos(qos::best_effort(1)), see)?);
    }
    host.keep(worker);

    let (worker, states) = (node.create_worker(crew), STATES_TOPIC.qos(qos::states(site.wire.roster().len())));
    host.keep(worker.create_subscription(states, move |crew: &mut Shared, message: msg::AgentState| {
        if let Ok(state) = site.wire.state(&message) {
            crew.lock().hear_state(&Arc::new(state));
        }
    })?);
    host.keep(worker);
    Ok(())
}

struct Crew {
    site: Arc<Site>,
    clock: Clock,
    transmitter: Transmitter,
    robots: Vec<Robot>,
}

struct Robot {
    id: RobotId,
    /// Its agent's newest state, and when that arrived.
    state: Option<(Arc<AgentState>, f64)>,
    mind: Mind,
}

enum Mind {
    Behaviour {
        vehicle: Vehicle,
        radio: Radio<Arc<AgentState>>,
        commands: Publisher<Twist>,
    },
    Tasks {
        /// From the first step on.
        worker: Option<Box<Worker>>,
        radio: Radio<Arc<Transmission>>,
        goals: Publisher<PoseArray>,
        work: Publisher<UInt32>,
    },
}

impl Robot {
    fn new(node: &Node, site: &Site) -> Result<Self> {
        let id = site.wire.id(&host::robot_name(node)).context("the node's namespace must be its robot's name")?;
        let model = site.wire.roster()[id].model.clone();
        let mind = match Vehicle::new(id, model, site.scenario.habitat.clone(), site.scenario.floor.clone()) {
            Some(vehicle) => Mind::Behaviour {
                vehicle,
                radio: Radio::new(Machine::Robot(id)),
                commands: node.create_publisher("cmd_vel_in".qos(qos::best_effort(1)))?,
            },
            None => Mind::Tasks {
                worker: None,
                radio: Radio::new(Machine::Robot(id)),
                goals: node.create_publisher("goals".qos(qos::reliable(1)))?,
                work: node.create_publisher("work".qos(qos::best_effort(1)))?,
            },
        };
        Ok(Self { id, state: None, mind })
    }
}

impl Crew {
    fn hear(&mut self, heard: &Arc<Transmission>) {
        let now = self.clock.now();
        for robot in &mut self.robots {
            if let Mind::Tasks { worker: Some(worker), radio, .. } = &mut robot.mind
                && let Some(heard) = radio::receive(radio, &self.site, now, heard.clone())
            {
                worker.hear(now, &heard);
            }
        }
    }

    fn hear_state(&mut self, state: &Arc<AgentState>) {
        let (now, sender) = (self.clock.now(), (Machine::Robot(state.robot), state.sequence));
        for robot in &mut self.robots {
            if robot.id == state.robot {
                robot.state = Some((state.clone(), now));
            } else if let Mind::Behaviour { vehicle, radio, .. } = &mut robot.mind
                && let Some(state) = radio.receive(self.site.playback.as_ref(), now, sender, state.clone())
            {
                vehicle.hear(now, state);
            }
        }
    }

    fn see(&mut self, index: usize, sight: &msg::Sight) {
        if let Mind::Tasks { worker: Some(worker), .. } = &mut self.robots[index].mind {
            let information = information::information(&self.site.wire, &sight.information);
            worker.see(&Sight { information, water: sight.water, is_carrying: sight.is_carrying });
        }
    }

    fn step(&mut self) {
        let (now, site) = (self.clock.now(), &self.site);
        for Robot { id, state, mind } in self.robots.iter_mut().filter(|_| has_begun(site)) {
            // With its agent gone the robot falls silent, and so its task goes to another.
            let state = state.as_ref().filter(|(_, arrived)| now - arrived < STALE_AFTER).map(|(state, _)| state);
            match mind {
                Mind::Behaviour { vehicle, radio, commands } => {
                    radio.arrivals(now).into_iter().for_each(|(time, heard)| vehicle.hear(time, heard));
                    let Some(state) = state else { continue };
                    host::send(commands, convert::twist_message(vehicle.step(now, state.pose)));
                }
                Mind::Tasks { worker, radio, goals, work } => {
                    let start = || Box::new(Worker::new(now, *id, site.mission.setting.clone(), host::random()));
                    let worker = worker.get_or_insert_with(start);
                    radio.arrivals(now).iter().for_each(|(time, heard)| worker.hear(*time, heard));
                    let Some(state) = state else { continue };
                    let output = worker.step(now, &Body::from(&**state));
                    if let Some(wanted) = output.goals {
                        let poses = wanted.into_iter().map(goal_message).collect();
                        host::send(goals, PoseArray { header: self.clock.header(MAP_FRAME), poses });
                    }
                    if let Some(transmission) = &output.transmission {
                        self.transmitter.send(&site.wire, transmission);
                        output.work.into_iter().for_each(|area| host::send(work, UInt32 { data: area as u32 }));
                    }
                }
            }
        }
    }
}

fn goal_message(Goal { position, yaw }: Goal) -> PoseMessage {
    let any_heading = Quaternion { x: 0.0, y: 0.0, z: 0.0, w: 0.0 };
    PoseMessage {
        position: convert::point_message(position),
        orientation: yaw.map_or(any_heading, convert::yaw_message),
    }
}
