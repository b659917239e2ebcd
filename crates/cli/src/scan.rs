use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::Context;
use swarm_picture::scan::{operator_view, write_ply};
use swarm_report::recording::find_scan;
use swarm_scan::{Mesh, MeshStyle};
use swarm_scip::{Framer, Specs};
use swarm_world::yaml;

use crate::picture_file::{PictureFile, Width, seconds};

/// Turn a recorded laser scan into a 3D mesh (PLY), or a picture of it (PNG, SVG)
#[derive(clap::Args)]
pub struct Scan {
    /// An .mcap file from rosbag2 or `swarm sim --record`, the .yaml that `ros2 topic echo -f --once` prints, or a
    /// .scip capture of what a Hokuyo sent
    recording: PathBuf,
    /// In an MCAP file, the scan's topic [default: any]
    #[arg(long)]
    topic: Option<String>,
    /// In an MCAP file, how long after its start
    #[arg(long, default_value_t = 0.0, value_name = "SECONDS", value_parser = seconds)]
    at: f64,
    /// The mesh or picture; its ending picks the format
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    width: Width,
}

impl Scan {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (file, path) = (PictureFile::create(&self.out, &["ply"])?, &self.recording);
        let scan = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mcap") => find_scan(path, self.topic.as_deref(), self.at)?,
            Some("yaml" | "yml") => read_echo(path)?,
            Some("scip") => read_capture(path).with_context(|| path.display().to_string())?,
            _ => anyhow::bail!("{}: a recording's name must end in .mcap, .yaml or .scip", path.display()),
        };
        let most = swarm_world::Scan::MAX_BEAMS;
        anyhow::ensure!(scan.ranges.len() <= most, "{}: the scan has over {most} beams", path.display());
        let mesh = Mesh::new(&scan, &MeshStyle::default());
        match file.format {
            "ply" => file.write(|out| write_ply(&mesh, out))?,
            _ => file.draw(&operator_view(&mesh, self.width.pixels()))?,
        }
        println!("{} beams make {} rectangles", scan.ranges.len(), mesh.vertices().len() / 4);
        Ok(ExitCode::SUCCESS)
    }
}

/// The first of the messages, each of which ends with a line of dashes.
fn read_echo(path: &Path) -> anyhow::Result<swarm_world::Scan> {
    let text = yaml::read_text(path, yaml::MAX_BYTES)?;
    let message = text.split("\n---").next().unwrap_or_default();
    anyhow::ensure!(
        !message.contains("'...'"),
        "{}: `ros2 topic echo` cut the ranges short; give it -f",
        path.display()
    );
    Ok(yaml::parse(message, path)?)
}

/// The first whole sweep. A capture with no answer to `PP` is taken to be a URG-04LX's.
fn read_capture(path: &Path) -> anyhow::Result<swarm_world::Scan> {
    let replies = Framer::default().push(&std::fs::read(path)?);
    let specs = replies.iter().find_map(|reply| Specs::parse(reply).ok()).unwrap_or(Specs::URG_04LX);
    let sweep = replies.iter().find_map(|reply| {
        let number = |digits| str::from_utf8(reply.echo().get(digits)?).ok()?.parse::<u16>().ok();
        let (first, cluster) = (f64::from(number(2..6)?), f64::from(number(10..12)?.max(1)));
        Some(swarm_world::Scan {
            angle_min: specs.angle(first + (cluster - 1.0) / 2.0) as f32,
            angle_increment: (specs.step_angle() * cluster) as f32,
            range_min: specs.min_distance as f32 / 1e3,
            range_max: specs.max_distance as f32 / 1e3,
            ranges: reply.measurement().ok()?.values.into_iter().map(|value| specs.metres(value)).collect(),
        })
    });
    sweep.context("it holds no whole sweep")
}
