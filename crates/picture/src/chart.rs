//! A chart of means with their confidence intervals.

use swarm_sim::Estimate;
use swarm_world::{Color, Vec2};

use crate::Drawing;
use crate::drawing::{INK, PAPER, circle, rectangle};
use crate::raster::text_width;

const ROW: f64 = 22.0;
const COLUMN: f64 = 170.0;
const GAP: f64 = 18.0;
const TEXT: f64 = 12.0;
const BAR: Color = [176, 205, 230, 255];
const STRIPE: Color = [244, 245, 247, 255];

/// A column of bars with whiskers for each heading. Each row has a label, and an estimate for each heading.
pub fn comparison(headings: &[&str], rows: &[(String, Vec<Option<Estimate>>)]) -> Drawing {
    let left = 2.0 * GAP + TEXT * rows.iter().map(|(label, _)| text_width(label)).fold(0.0, f64::max).min(60.0);
    let size = Vec2::new(left + headings.len() as f64 * (COLUMN + GAP), (rows.len() + 3) as f64 * ROW);
    let middle = |row: usize| (row as f64 + 2.0) * ROW;
    let mut sheet = Drawing::new(size, PAPER);
    for (row, (label, _)) in rows.iter().enumerate() {
        let [top, bottom] = [-0.5, 0.5].map(|side| middle(row) + side * ROW);
        sheet.area(vec![rectangle(Vec2::new(0.0, top), size.with_y(bottom))], [STRIPE, PAPER][row % 2]);
        sheet.text(label, Vec2::new(GAP, middle(row)), TEXT, 0.0, INK);
    }
    for (column, heading) in headings.iter().enumerate() {
        let estimates = || rows.iter().enumerate().filter_map(|(row, (_, cells))| Some((row, cells[column]?)));
        let ends = |estimate: Estimate| [-1.0, 1.0].map(|side| estimate.mean + side * estimate.margin.unwrap_or(0.0));
        let least = estimates().map(|(_, estimate)| estimate.mean).fold(0.0, f64::min);
        let most = round_up(estimates().map(|(_, estimate)| ends(estimate)[1]).fold(0.0, f64::max));
        let start = left + column as f64 * (COLUMN + GAP);
        let at = |value: f64, y: f64| Vec2::new(start + COLUMN * ((value - least) / (most - least)).max(0.0), y);
        sheet.text(heading, Vec2::new(start, 0.8 * ROW), TEXT, 0.0, INK);
        for (row, estimate) in estimates() {
            let y = middle(row);
            sheet.area(vec![rectangle(at(0.0, y - 0.3 * ROW), at(estimate.mean, y + 0.3 * ROW))], BAR);
            sheet.lines(vec![ends(estimate).map(|end| at(end, y)).into()], 1.5, INK);
            sheet.area(vec![circle(at(estimate.mean, y), 2.5)], INK);
        }
        let axis = middle(rows.len()) - ROW / 2.0;
        sheet.lines(vec![vec![at(0.0, 1.5 * ROW), at(0.0, axis), at(most, axis), at(most, axis + 4.0)]], 0.8, INK);
        sheet.text("0", at(0.0, axis + 12.0), 10.0, 0.0, INK);
        sheet.text(&(most as f32).to_string(), at(most, axis + 12.0), 10.0, 1.0, INK);
    }
    sheet
}

/// The next number up that has one significant digit; 1 for zero.
fn round_up(value: f64) -> f64 {
    let step = 10f64.powf(value.log10().floor());
    if value > 0.0 { (value / step).ceil() * step } else { 1.0 }
}
