//! What the radio does to messages.

use swarm_protocol::RobotId;

use crate::mix;
use crate::scenario::{Fault, FaultKind, Radio, Scenario};

/// An end of a radio link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// A robot's own computer.
    Robot(RobotId),
    /// The station.
    Planner,
}

impl Machine {
    fn number(self) -> u64 {
        match self {
            Self::Robot(robot) => robot as u64,
            Self::Planner => u64::MAX,
        }
    }
}

/// Decides each message's fate from its link and number alone, so that one link's traffic never changes another's.
#[derive(Clone, Debug)]
pub struct Network {
    radio: Radio,
    faults: Vec<Fault>,
    seed: u64,
}

impl Network {
    /// The network of a scenario.
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        Self { radio: scenario.network, faults: scenario.faults.clone(), seed }
    }

    /// How long each copy of a message is in flight: none if it is lost, two if it is repeated.
    #[inline]
    pub fn delays(&self, from: Machine, to: Machine, number: u64, sent: f64) -> impl Iterator<Item = f64> + use<> {
        let bits = if self.radio == Radio::default() {
            0
        } else {
            mix(&[self.seed ^ from.number() << 32 ^ to.number(), number])
        };
        let draw = |index: u32| f64::from((bits >> (16 * index)) as u16) / 65536.0;
        let copy = |index| {
            Some(self.radio.delay + self.radio.jitter * draw(index))
                .filter(|delay| self.is_up(from, to, sent) && self.is_up(from, to, sent + delay))
        };
        let first = if draw(0) >= self.radio.loss { copy(1) } else { None };
        let second = if first.is_some() && draw(2) < self.radio.repeat { copy(3) } else { None };
        first.into_iter().chain(second)
    }

    #[inline]
    fn is_up(&self, from: Machine, to: Machine, time: f64) -> bool {
        !self.faults.iter().filter(|fault| fault.is_active(time)).any(|fault| match &fault.kind {
            FaultKind::RadioOff(robot) => [from, to].contains(&Machine::Robot(*robot)),
            FaultKind::OneWay(sender, receiver) => (from, to) == (*sender, *receiver),
            FaultKind::Partition(robots) => {
                let is_cut_off = |machine| matches!(machine, Machine::Robot(robot) if robots.contains(&robot));
                is_cut_off(from) != is_cut_off(to)
            }
            _ => false,
        })
    }
}
