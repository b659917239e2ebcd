use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use swarm_picture::map::Runs;
use swarm_picture::write_gif;
use swarm_report::{Recorder, Run, page};
use swarm_sim::Scenario;
use swarm_sim::scenario::Setting;

use crate::picture_file::{PictureFile, Width, seconds};
use crate::variants::Variants;

const MOST_RUNS: usize = 16;

/// Draw runs, side by side, as an SVG, PNG or GIF
#[derive(clap::Args)]
pub struct Render {
    /// The output folder of a run, or a scenario to run now
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The picture; its ending picks the format
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// The moment to draw, or at which a GIF ends [default: the end]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    at: Option<f64>,
    /// How many frames a GIF has; 12.5 of them show each second
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(2..=5000))]
    frames: u16,
    /// For scenarios
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    variants: Variants,
    #[command(flatten)]
    width: Width,
}

impl Render {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (file, combinations) = (PictureFile::create(&self.out, &["gif"])?, self.variants.combinations()?);
        let wanted: Vec<_> =
            self.runs.iter().flat_map(|path| combinations.iter().map(move |set| (path, set))).collect();
        anyhow::ensure!(wanted.len() <= MOST_RUNS, "a picture holds {MOST_RUNS} runs at most, not {}", wanted.len());
        let captioned = |&(path, settings): &(&PathBuf, &Vec<Setting>)| {
            let run = self.obtain(path, settings)?;
            Ok((if wanted.len() == 1 { run.title.clone() } else { self.variants.label(path, settings) }, run))
        };
        let runs = wanted.par_iter().map(captioned).collect::<anyhow::Result<Vec<_>>>()?;
        let runs = Runs::new(&runs, self.width.pixels());
        let end = self.at.unwrap_or(f64::INFINITY).min(runs.duration());
        if file.format == "gif" {
            let last = usize::from(self.frames - 1);
            file.write(|out| write_gif(last, |frame| runs.draw(end * frame as f64 / last as f64), out))?;
        } else {
            file.draw(&runs.draw(end))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn obtain(&self, path: &Path, settings: &[Setting]) -> anyhow::Result<Run> {
        let is_page = path.extension().is_some_and(|ending| ending == "html");
        if is_page || path.is_dir() {
            anyhow::ensure!(settings.is_empty(), "{}: --set cannot change a run that is over", path.display());
            return Ok(page::read(&if is_page { path.into() } else { path.join(page::FILE_NAME) })?);
        }
        let mut host = swarm_sim::start(&Scenario::load_with(path, settings)?, self.seed);
        let mut recorder = Recorder::new(host.world());
        let Ok(summary) = host.play(|view| {
            recorder.observe(view);
            Ok::<_, Infallible>(())
        });
        Ok(recorder.finish(&*host, &summary))
    }
}
