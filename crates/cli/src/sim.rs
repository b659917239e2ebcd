use std::path::PathBuf;
use std::process::ExitCode;

use swarm_sim::output::RunFiles;
use swarm_sim::{Scenario, Simulation};

/// Run a scenario in one process, as fast as it goes
///
/// Exits 0 when every live robot arrived and nothing touched, 1 when not, 2 on bad input.
#[derive(clap::Args)]
pub struct Sim {
    /// A scenario file, or the name of a shipped one such as `circle`
    scenario: PathBuf,
    /// One seed always gives one run
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write summary.json and trajectories.csv into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Sim {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let scenario = Scenario::load(&self.scenario)?;
        let mut files = self.out.as_deref().map(RunFiles::create).transpose()?;
        let mut simulation = Simulation::new(&scenario, self.seed);
        loop {
            if let Some(files) = &mut files {
                files.sample(simulation.world())?;
            }
            if simulation.is_over() {
                break;
            }
            simulation.step();
        }
        let summary = simulation.summary();
        if let Some(files) = files {
            files.finish(&summary)?;
        }
        println!("{summary}");
        Ok(ExitCode::from(u8::from(!summary.clean)))
    }
}
