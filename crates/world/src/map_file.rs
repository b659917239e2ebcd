//! Loads ROS maps (YAML with a PGM or PNG image) and MovingAI `.map` files.

use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageReader};
use serde::Deserialize;

use crate::yaml::{self, FileError, Fraction, Lined, Positive, Real};
use crate::{Cell, Grid, Pose};

/// The most cells that a map may have.
pub const MAX_CELLS: usize = 64_000_000;

/// The grey that ROS's map saver writes for unknown cells, and what 4-bit or shifted 16-bit pixels make of it.
const UNKNOWN_GREYS: [u8; 2] = [205, 204];

/// Loads a map: MovingAI, with cells of side `cell_size`, if its name ends in `.map`; else a ROS map.
pub fn load_map(path: &Path, cell_size: f64) -> Result<Grid, FileError> {
    let ends_in = |ending: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
    if ends_in("pgm") || ends_in("png") {
        return Err(FileError::new(path, "this is a map's image; give the YAML file that names it"));
    } else if ends_in("map") {
        let text = yaml::read_text(path, 2 * MAX_CELLS as u64)?;
        return parse_moving_ai(&text, cell_size).map_err(|cause| FileError::new(path, cause));
    }
    let description: RosMap = yaml::read(path)?;
    let RosMap { image: Lined { line, value: image }, free_thresh, occupied_thresh, .. } = &description;
    if free_thresh.value.0 > occupied_thresh.0 {
        return Err(FileError::new(
            path,
            format!("line {}: `free_thresh` is above `occupied_thresh`", free_thresh.line),
        ));
    }
    let image = path.with_file_name("").join(image);
    (description.rasterise(&image))
        .map_err(|cause| FileError::new(path, format!("line {line}: image {}: {cause}", image.display())))
}

/// Unknown keys pass, as they do in ROS's map server.
#[derive(Deserialize)]
struct RosMap {
    image: Lined<PathBuf>,
    resolution: Positive,
    origin: [Real; 3],
    negate: Flag,
    occupied_thresh: Fraction,
    free_thresh: Lined<Fraction>,
    #[serde(default)]
    mode: Mode,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Flag(bool);

impl TryFrom<String> for Flag {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match word.to_lowercase().as_str() {
            "0" | "0.0" | "false" | "no" | "off" => Ok(Self(false)),
            "1" | "1.0" | "true" | "yes" | "on" => Ok(Self(true)),
            _ => Err("expected 0, 1, true or false"),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Trinary,
    Scale,
    Raw,
}

impl RosMap {
    fn rasterise(&self, image: &Path) -> Result<Grid, Box<dyn std::error::Error>> {
        let decoder = ImageReader::open(image)?.with_guessed_format()?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        let (width, height) = (width as usize, height as usize);
        check_size(width, height)?;
        let pixels = image::DynamicImage::from_decoder(decoder)
            .map_err(|error| format!("it is damaged or cut short: {error}"))?
            .into_luma_alpha8();
        let cell_of_grey: Vec<Cell> = (0..=u8::MAX).map(|grey| self.cell(grey)).collect();
        let cells = (pixels.chunks_exact(2 * width).rev().flat_map(|row| row.chunks_exact(2)))
            .map(|pixel| if pixel[1] == u8::MAX { cell_of_grey[usize::from(pixel[0])] } else { Cell::UNKNOWN })
            .collect();
        let [x, y, yaw] = self.origin;
        Ok(Grid { width, height, resolution: self.resolution.0, origin: Pose::new(x.0, y.0, yaw.0), cells })
    }

    fn cell(&self, grey: u8) -> Cell {
        let occupancy = f64::from(if self.negate.0 { grey } else { u8::MAX - grey }) / 255.0;
        let (free, occupied) = (self.free_thresh.value.0, self.occupied_thresh.0);
        match self.mode {
            Mode::Raw if grey <= 100 => Cell(grey as i8),
            Mode::Raw => Cell::UNKNOWN,
            // Many saved maps have a `free_thresh` under which unexplored space would load as free.
            Mode::Trinary if UNKNOWN_GREYS.contains(&grey) => Cell::UNKNOWN,
            _ if occupancy > occupied => Cell::OCCUPIED,
            _ if occupancy < free => Cell::FREE,
            Mode::Trinary => Cell::UNKNOWN,
            Mode::Scale => Cell((100.0 * (occupancy - free) / (occupied - free)).round() as i8),
        }
    }
}

fn check_size(width: usize, height: usize) -> Result<(), String> {
    match width.saturating_mul(height) {
        1..=MAX_CELLS => Ok(()),
        _ => Err(format!("{width} by {height} cells; a map has 1 to {MAX_CELLS}")),
    }
}

/// Parses the text of a MovingAI `.map` file, whose cells have the side `cell_size`.
pub fn parse_moving_ai(text: &str, cell_size: f64) -> Result<Grid, String> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let header: Vec<(usize, &str)> = lines.by_ref().take_while(|(_, line)| *line != "map").take(8).collect();
    let size = |key: &str| {
        let (number, value) = (header.iter().find_map(|(number, line)| Some((number, line.strip_prefix(key)?))))
            .ok_or(format!("the header has no `{key}` line"))?;
        value.trim().parse::<usize>().map_err(|_| format!("line {number}: `{key}` must be a whole number"))
    };
    let (height, width) = (size("height")?, size("width")?);
    check_size(width, height)?;

    let rows: Vec<(usize, &str)> = lines.take(height + 1).collect();
    if rows.len() != height {
        let found = if rows.len() > height { "more".to_owned() } else { rows.len().to_string() };
        return Err(format!("the header says {height} rows, but there are {found}"));
    }
    let mut cells = Vec::with_capacity(width * height);
    for (number, row) in rows.into_iter().rev() {
        for symbol in row.chars() {
            cells.push(match symbol {
                '.' | 'G' => Cell::FREE,
                '@' | 'O' | 'T' | 'S' | 'W' => Cell::OCCUPIED,
                _ => return Err(format!("line {number}: {symbol:?} is no MovingAI cell")),
            });
        }
        if row.len() != width {
            return Err(format!("line {number}: the header says {width} cells, but there are {}", row.len()));
        }
    }
    Ok(Grid { width, height, resolution: cell_size, origin: Pose::default(), cells })
}
