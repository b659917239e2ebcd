use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::anyhow;
use swarm_learn::Log;
use swarm_report::OutputFile;
use swarm_sim::scenario::read_policy;
use swarm_world::yaml::{self, FileError};

const MAX_LOG_BYTES: u64 = 256 << 20;

/// Learn the rescue priorities from logs of simulated rescues, or measure them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("aim").required(true).args(["out", "evaluate"]))]
pub struct Train {
    /// Write the priorities to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many towns to simulate
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..=10_000))]
    towns: u32,
    /// Also write the log to this file
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with = "evaluate")]
    log: Option<PathBuf>,
    /// Learn from this log, and simulate nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["towns", "log", "evaluate"])]
    from: Option<PathBuf>,
    /// Compare a file of priorities, or the shipped `learned`, with nearest first and with no centre, on other towns
    #[arg(long, value_name = "PRIORITIES")]
    evaluate: Option<String>,
}

impl Train {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(out) = &self.out {
            self.learn(out)?;
        } else if let Some(name) = &self.evaluate {
            let policy = read_policy(name, Path::new("")).map_err(|cause| anyhow!(cause))?;
            println!("{}", swarm_learn::compare(&policy, self.towns));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn learn(&self, out: &Path) -> anyhow::Result<()> {
        let mut file = OutputFile::create(out, b"\"swarm_priorities\"")?;
        let log_file = self.log.as_deref().map(|path| OutputFile::create(path, b"\"swarm_choices\"")).transpose()?;
        let (log, made_by) = match &self.from {
            Some(path) => {
                let log = serde_json::from_str(&yaml::read_text(path, MAX_LOG_BYTES)?);
                (log.map_err(|error| FileError::new(path, error))?, format!("swarm train --from {}", path.display()))
            }
            None => (Log::record(self.towns.into()), format!("swarm train --towns {}", self.towns)),
        };
        if let Some(mut file) = log_file {
            file.write(|file| serde_json::to_writer(file, &log).map_err(io::Error::from))?;
            file.finish()?;
        }
        let priorities = swarm_learn::fit(&log, made_by).map_err(|cause| anyhow!(cause))?;
        file.write(|file| writeln!(file, "{}", serde_json::to_string_pretty(&priorities)?))?;
        file.finish()?;
        let choices: usize = log.runs.iter().map(Vec::len).sum();
        println!("learned from {choices} choices in {} runs: {}", log.runs.len(), out.display());
        Ok(())
    }
}
