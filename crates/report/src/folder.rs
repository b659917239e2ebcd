use std::path::{Path, PathBuf};

use swarm_sim::{Summary, View, World};
use swarm_world::yaml::FileError;

use crate::output::{OutputFile, RunFiles};
use crate::recording::Bag;
use crate::{Recorder, page};

/// What an output folder gets beside `summary.json` and `trajectories.csv`.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    /// `report.html`.
    pub page: bool,
    /// `run.mcap`.
    pub recording: bool,
}

/// Every file that a run writes.
pub struct RunFolder {
    files: RunFiles,
    page: Option<(Recorder, OutputFile, PathBuf)>,
    bag: Option<Bag>,
}

impl RunFolder {
    /// Begins each file in `folder`, so that a run that could not be saved never starts.
    pub fn create(folder: &Path, world: &World, extras: Extras) -> Result<Self, FileError> {
        let begin_page = || {
            let path = folder.join(page::FILE_NAME);
            Ok((Recorder::new(world), OutputFile::create(&path, page::SIGNATURE.as_bytes())?, path))
        };
        Ok(Self {
            files: RunFiles::create(folder)?,
            page: extras.page.then(begin_page).transpose()?,
            bag: extras.recording.then(|| Bag::create(&folder.join("run.mcap"), world)).transpose()?,
        })
    }

    /// Looks at the run. Call it at time zero and after each step.
    pub fn sample(&mut self, view: &dyn View) -> Result<(), FileError> {
        if let Some((recorder, ..)) = &mut self.page {
            recorder.observe(view);
        }
        self.bag.as_mut().map_or(Ok(()), |bag| bag.sample(view))?;
        self.files.sample(view.world())
    }

    /// Finishes each file, and gives the page's path if there is one.
    pub fn finish(self, view: &dyn View, summary: &Summary) -> Result<Option<PathBuf>, FileError> {
        self.files.finish(summary)?;
        self.bag.map_or(Ok(()), Bag::finish)?;
        let Some((recorder, mut file, path)) = self.page else { return Ok(None) };
        file.write(|out| page::write(&recorder.finish(view, summary), out))?;
        file.finish().map(|()| Some(path))
    }
}
