mod journal;
mod results;

use std::convert::Infallible;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, print};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use swarm_sim::Scenario;
use swarm_sim::scenario::Setting;

use self::journal::Journal;
use self::results::{Outcome, ResultFiles};
use crate::variants::Variants;

const MOST_RUNS: usize = 1_000_000;

/// Run scenarios × settings × seeds on all cores, and compare them
///
/// Writes runs.csv, comparison.md and comparison.svg. The same command resumes a sweep that was interrupted.
#[derive(clap::Args)]
pub struct Sweep {
    /// Scenario files, or names of shipped ones
    #[arg(required = true)]
    scenarios: Vec<PathBuf>,
    #[command(flatten)]
    variants: Variants,
    /// Run each with the seeds from 1 to this
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "sweep")]
    out: PathBuf,
}

/// One scenario with one value for each key.
struct Variant<'a> {
    path: &'a PathBuf,
    settings: &'a [Setting],
    label: String,
    fingerprint: u64,
}

impl Sweep {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let combinations = self.variants.combinations()?;
        let total = self.scenarios.len() * combinations.len() * self.seeds as usize;
        anyhow::ensure!(total <= MOST_RUNS, "a sweep has {MOST_RUNS} runs at most, not {total}");
        // A mistake in any variant shows now. Maps are too large to keep for all, so each is loaded again when due.
        let mut variants = Vec::new();
        for path in &self.scenarios {
            for settings in &combinations {
                let fingerprint = journal::fingerprint(&Scenario::load_with(path, settings)?)?;
                variants.push(Variant { path, settings, label: self.variants.label(path, settings), fingerprint });
            }
        }
        ResultFiles::check(&self.out)?;
        let journal = Journal::open(&self.out.join("sweep.journal"))?;
        let seeds = || 1..=self.seeds;
        let done =
            variants.iter().flat_map(|variant| seeds().filter_map(|seed| journal.find(variant.fingerprint, seed)));
        let done = done.count();
        if done > 0 {
            eprintln!("Resuming: {done} of {total} runs are done");
        }

        let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} runs, {eta} left")?;
        let progress = ProgressBar::new((total - done) as u64).with_style(style);
        let run_all = |variant: &Variant| {
            let scenario = Scenario::load_with(variant.path, variant.settings)?;
            let is_unchanged = journal::fingerprint(&scenario)? == variant.fingerprint;
            anyhow::ensure!(is_unchanged, "{} changed during the sweep; run it again", variant.path.display());
            let run = |seed: u32| {
                if let Some(outcome) = journal.find(variant.fingerprint, seed) {
                    return Ok(outcome);
                }
                let Ok(summary) = swarm_sim::start(&scenario, seed.into()).play(|_| Ok::<_, Infallible>(()));
                let outcome = Outcome::new(&summary);
                journal.add(variant.fingerprint, seed, outcome)?;
                progress.inc(1);
                Ok(outcome)
            };
            seeds().into_par_iter().map(run).collect::<anyhow::Result<Vec<_>>>()
        };
        let outcomes = variants.par_iter().map(run_all).collect::<anyhow::Result<Vec<_>>>()?;
        progress.finish_and_clear();
        print!("{}", ResultFiles::create(&self.out)?.finish(&variants, &outcomes)?);
        journal.remove()?;
        Ok(ExitCode::SUCCESS)
    }
}
