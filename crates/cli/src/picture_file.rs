use std::io::{self, BufWriter};
use std::path::Path;

use swarm_picture::{Drawing, SIGNATURE};
use swarm_report::OutputFile;
use tempfile::NamedTempFile;

/// A picture that is yet to be drawn, in the format that its name ends with.
pub struct PictureFile {
    pub format: &'static str,
    file: OutputFile,
}

impl PictureFile {
    /// Begins an SVG or PNG file, or one of the `other` formats.
    pub fn create(path: &Path, other: &[&'static str]) -> anyhow::Result<Self> {
        let formats = [&["svg", "png"], other].concat();
        let ending = path.extension().unwrap_or_default();
        let Some(format) = formats.iter().find(|format| ending.eq_ignore_ascii_case(format)) else {
            anyhow::bail!("{}: the name must end in .{}", path.display(), formats.join(" or ."));
        };
        Ok(Self { format, file: OutputFile::create(path, SIGNATURE.as_bytes())? })
    }

    /// Finishes an SVG or PNG file.
    pub fn draw(self, drawing: &Drawing) -> anyhow::Result<()> {
        let is_svg = self.format == "svg";
        self.write(|out| if is_svg { drawing.write_svg(out) } else { drawing.write_png(out) })
    }

    /// Finishes a file of another format.
    pub fn write(mut self, write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<()>) -> anyhow::Result<()> {
        self.file.write(write)?;
        Ok(self.file.finish()?)
    }
}

/// The option that sizes a picture.
#[derive(clap::Args)]
pub struct Width {
    /// Of the picture, in pixels
    #[arg(long, default_value_t = 900, value_parser = clap::value_parser!(u16).range(200..=8000))]
    width: u16,
}

impl Width {
    pub fn pixels(&self) -> f64 {
        self.width.into()
    }
}

/// Reads an option that is a time from the start.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds)).ok_or("this must be seconds, zero or more")
}
