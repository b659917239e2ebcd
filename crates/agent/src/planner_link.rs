//! Which of the planner's orders bind, and how long an answer takes.

use std::collections::VecDeque;
use std::sync::Arc;

use swarm_protocol::{Absence, Orders, PERIOD, Receipt};

/// How many sent states are remembered, which bounds the measured round trip.
const REMEMBERED: usize = 64;

#[derive(Debug)]
pub(crate) struct PlannerLink {
    session: u64,
    receipt: Option<Receipt>,
    absent: Arc<[Absence]>,
    /// The sequence number and time of the latest states.
    sent: VecDeque<(u64, f64)>,
    last_answer: Option<f64>,
    round_trip: f64,
}

impl PlannerLink {
    pub fn new(incarnation: u64) -> Self {
        let (absent, sent) = (Arc::default(), VecDeque::new());
        Self { session: incarnation, receipt: None, absent, sent, last_answer: None, round_trip: 2.0 * PERIOD }
    }

    /// Whether these orders bind: they are the newest, and were written after the robot turned to their planner.
    pub fn accept(&mut self, now: f64, orders: &Orders) -> bool {
        match self.receipt {
            Some(receipt) if receipt.planner == orders.planner && receipt.sequence >= orders.sequence => return false,
            Some(receipt) if receipt.planner == orders.planner => {}
            _ => self.session = self.session.wrapping_add(1),
        }
        self.receipt = Some(Receipt { planner: orders.planner, sequence: orders.sequence, session: self.session });
        if orders.session != Some(self.session) {
            return false;
        }
        if let Some(absent) = &orders.absent {
            self.absent = absent.clone();
        }
        if let Some((_, sent)) =
            self.sent.iter().rev().find(|(sequence, _)| *sequence <= orders.echo).or(self.sent.front())
        {
            // Lost orders stretch the wait as much as slow ones do.
            let gap = self.last_answer.map_or(PERIOD, |last| (now - last).min(1.0));
            let sample = (now - sent + gap - PERIOD).clamp(PERIOD, REMEMBERED as f64 * PERIOD);
            let weight = if sample > self.round_trip { 0.3 } else { 0.05 };
            self.round_trip += weight * (sample - self.round_trip);
        }
        self.last_answer = Some(now);
        true
    }

    pub fn note_sent(&mut self, now: f64, sequence: u64) {
        if self.sent.len() == REMEMBERED {
            self.sent.pop_front();
        }
        self.sent.push_back((sequence, now));
    }

    pub fn receipt(&self) -> Option<Receipt> {
        self.receipt
    }

    pub fn absent(&self) -> &Arc<[Absence]> {
        &self.absent
    }

    /// From asking for space to having it, on the slow side, s.
    pub fn round_trip(&self) -> f64 {
        self.round_trip
    }

    pub fn is_up(&self, now: f64) -> bool {
        self.last_answer.is_some_and(|last| now - last < 2.0)
    }
}
