//! Every task that a centre has accepted. It is all that must outlive the centre.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Job, Version};

/// A task, as a user asks for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// What is to be done.
    pub job: Job,
    /// The name of the one robot that may do it; with none, whichever suits.
    pub robot: Option<String>,
    /// If given, a repeat of the request with the same key makes no second task.
    pub key: Option<String>,
}

/// How far a task has come. Robots go by name, so a ledger outlives a change of the roster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It waits for a robot.
    Queued,
    /// This robot has it.
    Assigned(String),
    /// This robot did it.
    Done(String),
    /// It was given up, for this reason.
    Failed(String),
    /// A user took it back.
    Cancelled,
}

impl State {
    /// Whether it can still change.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Queued | Self::Assigned(_))
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Queued => write!(formatter, "queued"),
            Self::Assigned(robot) => write!(formatter, "assigned to {robot}"),
            Self::Done(robot) => write!(formatter, "done by {robot}"),
            Self::Failed(reason) => write!(formatter, "failed: {reason}"),
            Self::Cancelled => write!(formatter, "cancelled"),
        }
    }
}

/// One accepted task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// What users call it. The first is 1.
    pub id: u64,
    /// What was asked.
    pub request: Request,
    /// How far it has come.
    pub state: State,
    /// The [`crate::TaskId::number`] of the current attempt.
    pub(crate) number: u64,
    /// The robots that have tried and failed.
    pub(crate) tried: Vec<String>,
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let robot = self.request.robot.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
        write!(formatter, "task {}{robot}, {}: {}", self.id, self.request.job, self.state)
    }
}

/// How many tasks are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Tally {
    pub open: usize,
    pub done: usize,
    pub failed: usize,
    pub cancelled: usize,
}

impl Tally {
    /// The same, with one more task in `state`.
    pub fn with(mut self, state: &State) -> Self {
        *match state {
            State::Queued | State::Assigned(_) => &mut self.open,
            State::Done(_) => &mut self.done,
            State::Failed(_) => &mut self.failed,
            State::Cancelled => &mut self.cancelled,
        } += 1;
        self
    }
}

/// The accepted tasks, oldest first. A host saves it whenever [`Ledger::revision`] has changed, before it answers a
/// user or sends a transmission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    swarm_tasks: Version<1>,
    revision: u64,
    last_id: u64,
    last_number: u64,
    /// Of the closed entries that have been dropped.
    dropped: Tally,
    entries: Vec<Entry>,
}

impl Ledger {
    /// The most open tasks.
    pub const MAX_OPEN: usize = 10_000;
    /// Of closed tasks, this many are kept.
    pub const KEPT_CLOSED: usize = 1_000;
    const MAX_KEY_BYTES: usize = 256;

    /// An empty ledger. `first_number` must be far from that of any earlier ledger, whose tasks robots may remember.
    pub fn new(first_number: u64) -> Self {
        let (dropped, entries) = Default::default();
        Self { swarm_tasks: Version, revision: 0, last_id: 0, last_number: first_number, dropped, entries }
    }

    /// The open tasks and the latest closed ones.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Counts changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Counts every task ever accepted.
    pub fn tally(&self) -> Tally {
        self.entries.iter().fold(self.dropped, |tally, entry| tally.with(&entry.state))
    }

    /// A line for each failed task that is kept.
    pub fn failures(&self) -> Vec<String> {
        let failed = self.entries.iter().filter(|entry| matches!(entry.state, State::Failed(_)));
        failed.map(Entry::to_string).collect()
    }

    /// Accepts a task and gives its id, or says why not.
    pub fn add(&mut self, request: Request) -> Result<u64, String> {
        request.job.check()?;
        if let Some(key) = &request.key {
            if key.len() > Self::MAX_KEY_BYTES {
                return Err(format!("a key may have {} bytes at most", Self::MAX_KEY_BYTES));
            } else if let Some(known) = self.entries.iter().find(|entry| entry.request.key == request.key) {
                let clash = || format!("the key {key:?} belongs to task {}, which is a different one", known.id);
                return (known.request == request).then_some(known.id).ok_or_else(clash);
            }
        }
        if self.entries.len() >= Self::MAX_OPEN && self.tally().open >= Self::MAX_OPEN {
            return Err(format!("{} tasks are open already", Self::MAX_OPEN));
        }
        self.last_id += 1;
        let number = self.draw_number();
        self.entries.push(Entry { id: self.last_id, request, state: State::Queued, number, tried: Vec::new() });
        Ok(self.last_id)
    }

    /// Takes back an open task. To cancel twice is no error.
    pub fn cancel(&mut self, id: u64) -> Result<(), String> {
        let index = self.entries.iter().position(|entry| entry.id == id).ok_or(format!("there is no task {id}"))?;
        match &self.entries[index].state {
            state @ (State::Done(_) | State::Failed(_)) => return Err(format!("task {id} is over: {state}")),
            _ => self.set(index, State::Cancelled),
        }
        Ok(())
    }

    pub(crate) fn set(&mut self, index: usize, state: State) {
        self.entries[index].state = state;
        self.revision += 1;
    }

    /// Queues a task again, under a number that no robot has reported on.
    pub(crate) fn retry(&mut self, index: usize, failed_robot: String) {
        self.entries[index].number = self.draw_number();
        self.entries[index].tried.push(failed_robot);
        self.set(index, State::Queued);
    }

    pub(crate) fn drop_oldest_closed(&mut self) {
        let closed = self.entries.iter().filter(|entry| !entry.state.is_open()).count();
        let oldest = self.entries.extract_if(.., |entry| !entry.state.is_open());
        let surplus = oldest.take(closed.saturating_sub(Self::KEPT_CLOSED));
        self.dropped = surplus.fold(self.dropped, |tally, entry| tally.with(&entry.state));
    }

    fn draw_number(&mut self) -> u64 {
        self.revision += 1;
        self.last_number = self.last_number.wrapping_add(1);
        self.last_number
    }
}
