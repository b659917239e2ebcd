//! Drawings as pixels.

use std::io::{self, Write};

use swarm_world::Vec2;
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};
use ttf_parser::{Face, OutlineBuilder};

use crate::drawing::{HALF_HEIGHT, Item};
use crate::{Drawing, SIGNATURE};

impl Drawing {
    /// Writes it as a PNG file.
    pub fn write_png(&self, out: &mut impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.size.x as u32, self.size.y as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Software".into(), SIGNATURE.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels().as_flattened())?;
        Ok(writer.finish()?)
    }

    /// Red, green and blue, row by row from the top.
    pub(crate) fn pixels(&self) -> Vec<[u8; 3]> {
        let mut sheet = Pixmap::new(self.size.x as u32, self.size.y as u32).expect("no drawing is empty");
        for (item, [red, green, blue, opacity]) in &self.items {
            let mut paint = Paint::default();
            paint.set_color_rgba8(*red, *green, *blue, *opacity);
            match item {
                Item::Area(loops) => {
                    let Some(path) = path(loops).finish() else { continue };
                    sheet.fill_path(&path, &paint, FillRule::EvenOdd, Transform::identity(), None);
                }
                Item::Lines(lines, width) => {
                    let Some(path) = path(lines).finish() else { continue };
                    let stroke = Stroke { width: *width as f32, line_join: LineJoin::Round, ..Stroke::default() };
                    sheet.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
                }
                Item::Text { text, at, size, anchor } => {
                    let Letters { path, pen } = Letters::new(text);
                    let Some(path) = path.finish() else { continue };
                    let scale = *size as f32 / f32::from(font().units_per_em());
                    let (x, y) = (at.x as f32 - *anchor as f32 * pen * scale, (at.y + HALF_HEIGHT * size) as f32);
                    let placed = Transform::from_row(scale, 0.0, 0.0, -scale, x, y);
                    sheet.fill_path(&path, &paint, FillRule::Winding, placed, None);
                }
            }
        }
        sheet.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect()
    }
}

/// The width of `text`, in font sizes.
pub(crate) fn text_width(text: &str) -> f64 {
    f64::from(Letters::new(text).pen) / f64::from(font().units_per_em())
}

fn font() -> Face<'static> {
    Face::parse(dejavu::sans::regular(), 0).expect("the font is compiled in")
}

fn path(lines: &[Vec<Vec2>]) -> PathBuilder {
    let mut path = PathBuilder::new();
    for (first, rest) in lines.iter().filter_map(|line| line.split_first()) {
        path.move_to(first.x as f32, first.y as f32);
        rest.iter().for_each(|point| path.line_to(point.x as f32, point.y as f32));
    }
    path
}

/// The outline of a line of text, in the font's units.
struct Letters {
    path: PathBuilder,
    /// Where the next letter starts.
    pen: f32,
}

impl Letters {
    fn new(text: &str) -> Self {
        let (font, mut letters) = (font(), Self { path: PathBuilder::new(), pen: 0.0 });
        for glyph in text.chars().map(|letter| font.glyph_index(letter).unwrap_or_default()) {
            font.outline_glyph(glyph, &mut letters);
            letters.pen += f32::from(font.glyph_hor_advance(glyph).unwrap_or_default());
        }
        letters
    }
}

impl OutlineBuilder for Letters {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.pen + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.pen + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.pen + x1, y1, self.pen + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.pen + x1, y1, self.pen + x2, y2, self.pen + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
