use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{print, println};
use swarm_report::OutputFile;
use swarm_report::recording::{self, Step};

const HEADER: &str = "t,recorded_speed,recorded_turn_rate,speed,turn_rate,x,y,yaw,status\n";

/// Play an agent node's recorded inputs to this program's agent, and compare the commands
///
/// Exits 0 when every command is the same, and 1 when not.
#[derive(clap::Args)]
pub struct Replay {
    /// A file that the agent node's parameter `record` made
    recording: PathBuf,
    /// Commands count as the same within this many m/s and rad/s; 0.000001 suits another machine's recording
    #[arg(long, default_value_t = 0.0)]
    tolerance: f64,
    /// Write each step's commands, pose and status to this CSV file
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Replay {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        anyhow::ensure!(self.tolerance >= 0.0, "--tolerance must be zero or more");
        let steps = recording::replay(&self.recording)?;
        let Some(last) = steps.last() else {
            anyhow::bail!("{}: it ends before the first step", self.recording.display())
        };
        self.out.map(|path| write_steps(&path, &steps)).transpose()?;
        let widest = steps.iter().map(Step::difference).fold(0.0, f64::max);
        let different: Vec<_> = steps.iter().filter(|step| step.difference() > self.tolerance).collect();
        print!("{} commands in {:.1} s: ", steps.len(), last.time);
        match different.first() {
            None if widest == 0.0 => println!("all identical"),
            None => println!("all within {widest:.1e}"),
            Some(first) => println!("{} differ, by up to {widest:.1e}, first at {:.1} s", different.len(), first.time),
        }
        Ok(ExitCode::from(u8::from(!different.is_empty())))
    }
}

fn write_steps(path: &Path, steps: &[Step]) -> anyhow::Result<()> {
    let mut file = OutputFile::create(path, HEADER.as_bytes())?;
    file.write(|out| {
        out.write_all(HEADER.as_bytes())?;
        let mut rows = csv::Writer::from_writer(out);
        for Step { time, recorded, replayed, state } in steps {
            let (pose, status) = state.unzip();
            let [x, y, yaw] = pose.map_or([None; 3], |pose| [pose.position.x, pose.position.y, pose.yaw].map(Some));
            let status = status.map(|status| status.describe(&[]));
            rows.serialize((
                time,
                recorded.linear,
                recorded.angular,
                replayed.linear,
                replayed.angular,
                x,
                y,
                yaw,
                status,
            ))?;
        }
        rows.flush()
    })?;
    Ok(file.finish()?)
}
