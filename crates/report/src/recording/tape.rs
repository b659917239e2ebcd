//! All that one agent was told, in order, so that another agent can be told the same at a desk.

use std::borrow::Cow;
use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_agent::{Agent, AgentConfig, Input, Output};
use swarm_protocol::Status;
use swarm_world::yaml::FileError;
use swarm_world::{Cell, Floor, Grid, Pose, Twist, Vec2};

use super::container::{self, Container};

const TOPIC: &str = "agent";

/// CBOR keeps every bit of a number, NaN and infinity included.
#[derive(Serialize, Deserialize)]
enum Entry<'a> {
    Start { config: AgentConfig, map: Option<Map>, polygons: Vec<Vec<Vec2>> },
    Restart(AgentConfig),
    Input(f64, Cow<'a, Input>),
    Step(f64, Twist),
}

#[derive(Serialize, Deserialize)]
struct Map {
    resolution: f64,
    origin: Pose,
    rows: Vec<Vec<i8>>,
}

impl Map {
    fn new(grid: &Grid) -> Self {
        let rows = grid.cells.chunks(grid.width).map(|row| row.iter().map(|cell| cell.0).collect());
        Self { resolution: grid.resolution, origin: grid.origin, rows: rows.collect() }
    }

    fn into_grid(self) -> Grid {
        let Self { resolution, origin, rows } = self;
        let width = rows.iter().map(Vec::len).min().unwrap_or(0);
        let cells = rows.iter().flat_map(|row| &row[..width]).map(|&cell| Cell(cell)).collect();
        Grid { width, height: rows.len(), resolution, origin, cells }
    }
}

/// An [`Agent`] that can write down each call that changes it. A failure to write ends the recording, not the agent.
pub struct TapedAgent {
    agent: Agent,
    floor: Arc<Floor>,
    tape: Option<Tape>,
}

impl TapedAgent {
    /// As [`Agent::new`]. With a `path`, it records into a new file there, and never replaces one.
    pub fn new(config: AgentConfig, floor: Arc<Floor>, path: Option<&Path>) -> Result<Self, FileError> {
        let mut tape = path.map(Tape::create).transpose()?;
        if let Some(tape) = &mut tape {
            let (map, polygons) = (floor.grid().map(Map::new), floor.polygons().to_vec());
            tape.write(&Entry::Start { config: config.clone(), map, polygons })?;
        }
        Ok(Self { agent: Agent::new(config, floor.clone()), floor, tape })
    }

    /// Makes it a new agent on the same floor. The recording goes on.
    pub fn restart(&mut self, config: AgentConfig) {
        self.note(&Entry::Restart(config.clone()));
        self.agent = Agent::new(config, self.floor.clone());
    }

    /// See [`Agent::handle`].
    pub fn handle(&mut self, now: f64, input: Input) {
        self.note(&Entry::Input(now, Cow::Borrowed(&input)));
        self.agent.handle(now, input);
    }

    /// See [`Agent::step`].
    pub fn step(&mut self, now: f64) -> Output {
        let output = self.agent.step(now);
        self.note(&Entry::Step(now, output.command));
        output
    }

    /// Ends the recording. Without this, up to its last second may be missing.
    pub fn finish(&mut self) {
        self.tape.take().map_or(Ok(()), |tape| tape.container.finish()).unwrap_or_else(complain);
    }

    fn note(&mut self, entry: &Entry) {
        if let Some(Err(error)) = self.tape.as_mut().map(|tape| tape.write(entry)) {
            self.tape = None;
            complain(error);
        }
    }
}

impl Deref for TapedAgent {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.agent
    }
}

fn complain(error: FileError) {
    tracing::error!("the recording ends here: {error}");
}

struct Tape {
    container: Container,
    channel: u16,
    /// The time of the first entry that has one.
    start: Option<f64>,
    elapsed: f64,
}

impl Tape {
    fn create(path: &Path) -> Result<Self, FileError> {
        let file = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create_new(path));
        let mut container = Container::new(file.map_err(|error| FileError::new(path, error))?, path, "")?;
        Ok(Self { channel: container.channel(TOPIC, None)?, container, start: None, elapsed: 0.0 })
    }

    fn write(&mut self, entry: &Entry) -> Result<(), FileError> {
        self.elapsed = match *entry {
            Entry::Start { .. } | Entry::Restart(_) => self.elapsed,
            Entry::Input(now, _) | Entry::Step(now, _) => now - *self.start.get_or_insert(now),
        };
        let mut bytes = Vec::new();
        ciborium::into_writer(entry, &mut bytes).expect("memory takes any entry");
        self.container.write(self.channel, self.elapsed, &bytes)?;
        if matches!(entry, Entry::Step(..)) { self.container.checkpoint(self.elapsed) } else { Ok(()) }
    }
}

/// One step of a replay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// Since the recording began, s.
    pub time: f64,
    /// The command that the recorded agent gave.
    pub recorded: Twist,
    /// The command that this program's agent gives.
    pub replayed: Twist,
    /// Where that agent believes that it is and what it is doing, once it has a pose.
    pub state: Option<(Pose, Status)>,
}

impl Step {
    /// The larger of the two commands' differences in speed (m/s) and in turn rate (rad/s).
    pub fn difference(&self) -> f64 {
        (self.recorded.linear - self.replayed.linear).abs().max((self.recorded.angular - self.replayed.angular).abs())
    }
}

/// Plays the recording of a [`TapedAgent`] to a new agent, and gives each step.
pub fn replay(path: &Path) -> Result<Vec<Step>, FileError> {
    let (mut agent, mut steps) = (None, Vec::new());
    container::read(path, |message| {
        if message.topic != TOPIC {
            Err("this is no recording of an agent's inputs, which the agent node's parameter `record` makes")?;
        }
        let entry = ciborium::from_reader(message.data).map_err(|error| format!("another version made it: {error}"))?;
        match (entry, &mut agent) {
            (Entry::Start { config, map, polygons }, _) => {
                agent = Some(TapedAgent::new(config, Arc::new(Floor::new(map.map(Map::into_grid), polygons)), None)?);
            }
            (Entry::Restart(config), Some(agent)) => agent.restart(config),
            (Entry::Input(now, input), Some(agent)) => agent.handle(now, input.into_owned()),
            (Entry::Step(now, recorded), Some(agent)) => {
                let Output { command: replayed, state } = agent.step(now);
                let state = state.map(|state| (state.pose, state.status));
                steps.push(Step { time: message.time, recorded, replayed, state });
            }
            (_, None) => Err("its beginning is missing")?,
        }
        Ok(true)
    })?;
    Ok(steps)
}
