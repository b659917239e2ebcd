use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use swarm_report::{Extras, RunFolder};
use swarm_sim::Scenario;
use swarm_sim::scenario::Setting;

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
    /// Change a key of the scenario, such as avoidance=rvo or robots.r0.goal=[1,2]
    #[arg(long, value_name = "KEY=VALUE", value_parser = Setting::parse)]
    set: Vec<Setting>,
    /// Write summary.json, trajectories.csv and report.html into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave out report.html
    #[arg(long)]
    no_report: bool,
    /// Write run.mcap too, for rosbag2 and Foxglove
    #[arg(long, requires = "out")]
    record: bool,
}

impl Sim {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut host = swarm_sim::start(&Scenario::load_with(&self.scenario, &self.set)?, self.seed);
        let extras = Extras { page: !self.no_report, recording: self.record };
        let mut folder = self.out.map(|folder| RunFolder::create(&folder, host.world(), extras)).transpose()?;
        let summary = host.play(|view| folder.as_mut().map_or(Ok(()), |folder| folder.sample(view)))?;
        let page = folder.map(|folder| folder.finish(&*host, &summary)).transpose()?;
        let replay = page.flatten().map_or(String::new(), |page| format!("\nReplay: {}", page.display()));
        println!("{summary}{replay}");
        Ok(ExitCode::from(u8::from(!summary.clean)))
    }
}
