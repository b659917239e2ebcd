//! The runs that are done, a line for each, so that an interrupted sweep resumes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Context;
use swarm_report::OutputFile;
use swarm_sim::Scenario;
use swarm_world::Floor;

use super::results::Outcome;

const HEADER: &str = "swarm sweep journal";

/// Differs between two scenarios that could run differently, and between two builds of this program.
pub fn fingerprint(scenario: &Scenario) -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    let program = std::env::current_exe()?.metadata()?;
    (program.len(), program.modified()?).hash(&mut hasher);
    // The walls say all that a map's many cells do.
    let (rest, walls) = (Scenario { floor: Arc::new(Floor::open()), ..scenario.clone() }, scenario.floor.outline());
    format!("{rest:?}").hash(&mut hasher);
    walls
        .iter()
        .flat_map(|wall| [wall.from.x, wall.from.y, wall.to.x, wall.to.y])
        .for_each(|end| hasher.write_u64(end.to_bits()));
    Ok(hasher.finish())
}

pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    earlier: HashMap<(u64, u32), Outcome>,
}

impl Journal {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut blank = OutputFile::create(path, HEADER.as_bytes())?;
        if !path.exists() {
            blank.write(|out| out.write_all(HEADER.as_bytes()))?;
            blank.finish()?;
        }
        let file = File::options().read(true).append(true).open(path)?;
        file.try_lock().ok().with_context(|| format!("{}: another sweep is using this folder", path.display()))?;
        // A line that was cut short does not parse, and its run is done again.
        let earlier = io::read_to_string(&file)?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), earlier })
    }

    pub fn find(&self, fingerprint: u64, seed: u32) -> Option<Outcome> {
        self.earlier.get(&(fingerprint, seed)).copied()
    }

    pub fn add(&self, fingerprint: u64, seed: u32, outcome: Outcome) -> anyhow::Result<()> {
        let line = format!("\n{}", serde_json::to_string(&((fingerprint, seed), outcome))?);
        let written = self.file.lock().expect("writing does not panic").write_all(line.as_bytes());
        written.with_context(|| self.path.display().to_string())
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(self.path)
    }
}
