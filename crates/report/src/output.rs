//! The files that a run writes: whole or not at all, and never over a file of someone else's.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use swarm_sim::{Summary, World};
use swarm_world::yaml::FileError;
use tempfile::NamedTempFile;

const TRAJECTORY_HEADER: &str = "t,robot,x,y,yaw,speed,turn_rate\n";
const SUMMARY_OPENING: &str = "{\n  \"swarm_summary\"";

/// A file that appears under its name only once it is finished.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
}

impl OutputFile {
    /// Begins the file at `path`. One that is there already is replaced only if its first kilobyte holds
    /// `signature`, as that of every file of this kind does.
    pub fn create(path: &Path, signature: &[u8]) -> Result<Self, FileError> {
        let begin = || {
            if path.exists() {
                let mut found = Vec::new();
                File::open(path)?.take(1024).read_to_end(&mut found)?;
                if !found.windows(signature.len()).any(|window| window == signature) {
                    return Err(io::Error::other(
                        "a file that no run wrote is in the way; move it, or write elsewhere",
                    ));
                }
            }
            let folder = Path::new(".").join(path).with_file_name("");
            fs::create_dir_all(&folder)?;
            tempfile::Builder::new().prefix(".swarm").make_in(folder, |path| File::create_new(path))
        };
        let draft = begin().map_err(|error| FileError::new(path, error))?;
        Ok(Self { path: path.to_owned(), draft: BufWriter::new(draft) })
    }

    /// Appends whatever `write` writes.
    pub fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<()>,
    ) -> Result<(), FileError> {
        write(&mut self.draft).map_err(|error| FileError::new(&self.path, error))
    }

    /// Gives the file its name.
    pub fn finish(self) -> Result<(), FileError> {
        let draft = self.draft.into_inner().map_err(|error| FileError::new(&self.path, error))?;
        draft.persist(&self.path).map(drop).map_err(|error| FileError::new(&self.path, error))
    }
}

/// `trajectories.csv` and `summary.json` of one run.
#[derive(Debug)]
pub(crate) struct RunFiles {
    trajectories: OutputFile,
    summary: OutputFile,
}

impl RunFiles {
    /// Begins both files in `folder`, so that a run that could not be saved never starts.
    pub fn create(folder: &Path) -> Result<Self, FileError> {
        let mut trajectories = OutputFile::create(&folder.join("trajectories.csv"), TRAJECTORY_HEADER.as_bytes())?;
        trajectories.write(|file| file.write_all(TRAJECTORY_HEADER.as_bytes()))?;
        Ok(Self {
            trajectories,
            summary: OutputFile::create(&folder.join("summary.json"), SUMMARY_OPENING.as_bytes())?,
        })
    }

    /// Adds a row for each robot, with its true pose now.
    pub fn sample(&mut self, world: &World) -> Result<(), FileError> {
        let time = world.time().to_string();
        self.trajectories.write(|file| {
            world.scenario().robots.iter().enumerate().try_for_each(|(index, robot)| {
                let (pose, twist) = (world.pose(index), world.twist(index));
                let (x, y, yaw) = (pose.position.x, pose.position.y, pose.yaw);
                writeln!(file, "{time},{},{x:.6},{y:.6},{yaw:.6},{:.3},{:.3}", robot.name, twist.linear, twist.angular)
            })
        })
    }

    /// Finishes both files.
    pub fn finish(mut self, summary: &Summary) -> Result<(), FileError> {
        self.summary.write(|file| {
            serde_json::to_writer_pretty(&mut *file, summary).map_err(io::Error::from).and_then(|()| writeln!(file))
        })?;
        self.trajectories.finish()?;
        self.summary.finish()
    }
}
