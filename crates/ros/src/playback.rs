//! Makes a scenario's network and faults happen to real nodes.
//!
//! Each receiver delays, drops and repeats what DDS has delivered, by the same model as `swarm sim`.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use builtin_interfaces::msg::Time;
use rclrs::IntoPrimitiveOptions;
use swarm_sim::scenario::FaultKind;
use swarm_sim::{Machine, Network, Scenario};

use crate::clock::Clock;
use crate::host::Host;
use crate::{convert, qos};

/// On which the simulator says when the scenario's time was zero.
pub const STARTED_TOPIC: &str = "/swarm/started";
/// More messages than this in flight to one receiver are a flood, and are dropped.
const MOST_IN_FLIGHT: usize = 20_000;

/// A scenario, and how far the simulator is with it.
pub struct Playback {
    /// What is played.
    pub scenario: Arc<Scenario>,
    network: Network,
    clock: Clock,
    started: Arc<OnceLock<f64>>,
}

impl Playback {
    /// Begins to listen for the simulator's start.
    pub fn new(host: &mut Host, scenario: Arc<Scenario>, seed: u64) -> Result<Self> {
        let started = Arc::new(OnceLock::new());
        let heard = started.clone();
        let hear = move |time: Time| _ = heard.set(convert::seconds(&time));
        host.keep(host.node.create_subscription(STARTED_TOPIC.qos(qos::latched(1)), hear)?);
        Ok(Self { network: Network::new(&scenario, seed), scenario, clock: Clock::of(&host.node), started })
    }

    /// The scenario's time; `None` while the nodes are still finding each other.
    pub fn time(&self) -> Option<f64> {
        self.started.get().map(|started| convert::seconds(&self.clock.stamp()) - started)
    }

    /// Whether any of `faults` is in force.
    pub fn suffers(&self, faults: &[FaultKind]) -> bool {
        self.time().is_some_and(|time| self.scenario.faults_at(time).any(|fault| faults.contains(fault)))
    }
}

/// The messages on their way to one machine. Outside a simulation there never are any.
pub struct Radio<T> {
    to: Machine,
    in_flight: Vec<(f64, T)>,
}

impl<T: Clone> Radio<T> {
    /// The receiver of `to`.
    pub fn new(to: Machine) -> Self {
        Self { to, in_flight: Vec::new() }
    }

    /// Gives `message` back if it arrives at once. `sequence` is its sender's count.
    pub fn receive(
        &mut self,
        playback: Option<&Playback>,
        now: f64,
        (from, sequence): (Machine, u64),
        message: T,
    ) -> Option<T> {
        let Some((playback, time)) = playback.and_then(|playback| Some((playback, playback.time()?))) else {
            return Some(message);
        };
        for delay in playback.network.delays(from, self.to, sequence, time) {
            if delay == 0.0 {
                return Some(message);
            } else if self.in_flight.len() < MOST_IN_FLIGHT {
                self.in_flight.push((now + delay, message.clone()));
            }
        }
        None
    }

    /// The messages that have arrived by `now`, in order, each with its time.
    pub fn arrivals(&mut self, now: f64) -> Vec<(f64, T)> {
        let mut arrived: Vec<_> = self.in_flight.extract_if(.., |(time, _)| *time <= now).collect();
        arrived.sort_by(|one, other| one.0.total_cmp(&other.0));
        arrived
    }
}
