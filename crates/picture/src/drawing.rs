use std::io::{self, Write};

use swarm_world::{Color, Vec2};

use crate::SIGNATURE;

pub(crate) const PAPER: Color = [255; 4];
pub(crate) const INK: Color = [34, 34, 34, 255];

/// Shapes and text on a sheet, in pixels from its upper left corner. Later ones cover earlier ones.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub(crate) size: Vec2,
    pub(crate) items: Vec<(Item, Color)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    /// Loops, filled by the even-odd rule.
    Area(Vec<Vec<Vec2>>),
    /// Lines of this width.
    Lines(Vec<Vec<Vec2>>, f64),
    /// `at` is halfway up the letters, and `anchor` of the way along them: 0, 0.5 or 1.
    Text { text: String, at: Vec2, size: f64, anchor: f64 },
}

impl Drawing {
    pub(crate) fn new(size: Vec2, background: Color) -> Self {
        let mut drawing = Self { size: size.ceil(), items: Vec::new() };
        drawing.area(vec![rectangle(Vec2::ZERO, drawing.size)], background);
        drawing
    }

    pub(crate) fn area(&mut self, loops: Vec<Vec<Vec2>>, color: Color) {
        self.items.push((Item::Area(loops), color));
    }

    pub(crate) fn lines(&mut self, lines: Vec<Vec<Vec2>>, width: f64, color: Color) {
        self.items.push((Item::Lines(lines, width), color));
    }

    pub(crate) fn text(&mut self, text: &str, at: Vec2, size: f64, anchor: f64, color: Color) {
        // XML allows no control characters.
        let text = text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), " ");
        self.items.push((Item::Text { text, at, size, anchor }, color));
    }

    /// Writes it as an SVG file.
    pub fn write_svg(&self, out: &mut impl Write) -> io::Result<()> {
        let Vec2 { x: width, y: height } = self.size;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
        )?;
        writeln!(out, r#" fill-rule="evenodd" stroke-linejoin="round" font-family="DejaVu Sans,Verdana,sans-serif">"#)?;
        writeln!(out, "<!-- {SIGNATURE} -->")?;
        for (item, [red, green, blue, opacity]) in &self.items {
            let opacity =
                if *opacity < 255 { format!(r#" opacity="{:.2}""#, f64::from(*opacity) / 255.0) } else { "".into() };
            let paint = format!(r##""#{red:02x}{green:02x}{blue:02x}"{opacity}"##);
            match item {
                Item::Area(loops) => writeln!(out, r#"<path fill={paint} d="{}"/>"#, path_data(loops)),
                Item::Lines(lines, width) => {
                    writeln!(
                        out,
                        r#"<path fill="none" stroke={paint} stroke-width="{width:.2}" d="{}"/>"#,
                        path_data(lines)
                    )
                }
                Item::Text { text, at: Vec2 { x, y }, size, anchor } => {
                    let (y, anchor) = (y + HALF_HEIGHT * size, ["start", "middle", "end"][(2.0 * anchor) as usize]);
                    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                    writeln!(
                        out,
                        r#"<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" text-anchor="{anchor}" fill={paint}>{text}</text>"#
                    )
                }
            }?;
        }
        writeln!(out, "</svg>")
    }
}

/// From the baseline to halfway up a capital, in font sizes.
pub(crate) const HALF_HEIGHT: f64 = 0.36;

pub(crate) fn rectangle(from: Vec2, to: Vec2) -> Vec<Vec2> {
    swarm_world::Bounds { min: from, max: to }.corners().to_vec()
}

/// A circle's points, of which the last is the first again.
pub(crate) fn circle(centre: Vec2, radius: f64) -> Vec<Vec2> {
    let corners = (8.0 * radius.sqrt()).clamp(12.0, 96.0).round();
    let corner = |index| centre + Vec2::from_angle(std::f64::consts::TAU * f64::from(index) / corners) * radius;
    (0..=corners as u32).map(corner).collect()
}

fn path_data(lines: &[Vec<Vec2>]) -> String {
    let line = |points: &Vec<Vec2>| {
        let mut points: Vec<_> = points.iter().map(|Vec2 { x, y }| format!("{x:.1},{y:.1}")).collect();
        points.dedup();
        format!("M{}", points.join(" "))
    };
    lines.iter().filter(|points| !points.is_empty()).map(line).collect()
}
