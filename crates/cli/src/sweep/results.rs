//! What a sweep writes.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use swarm_picture::chart;
use swarm_report::OutputFile;
use swarm_sim::Estimate;
use swarm_sim::Summary;

use super::Variant;
use crate::picture_file::PictureFile;

/// Reads one figure of a run, if the run has it.
type Measure = fn(&Summary) -> Option<f64>;

/// Each figure's column in `runs.csv`, and its heading in the comparison, if it is compared.
const FIGURES: [(&str, Option<&str>, Measure); 8] = [
    ("clean", None, |run| Some(f64::from(u8::from(run.clean)))),
    ("arrived", None, |run| Some(run.arrived as f64)),
    ("least_gap", None, |run| Some(run.least_gap)),
    ("makespan", Some("Makespan, s"), |run| run.makespan),
    ("distance", Some("Distance, m"), |run| {
        Some(run.robots.iter().map(|robot| robot.distance).sum::<f64>() / run.robots.len() as f64)
    }),
    ("contacts", Some("Contacts"), |run| Some(run.contacts.len() as f64)),
    ("oscillation", Some("Oscillation, m/s"), |run| Some(run.oscillation)),
    ("dances", Some("Dances"), |run| Some(run.dances)),
];
const CLEAN: usize = 0;
const MAKESPAN: usize = 3;
const CSV_OPENING: &str = "scenario,seed,clean,arrived,least_gap";
const TABLE_OPENING: &str = "<!-- swarm sweep: means over the seeds, with 95% confidence intervals -->";

/// The [`FIGURES`] of one run, to six decimals.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outcome([Option<f64>; FIGURES.len()]);

impl Outcome {
    pub fn new(summary: &Summary) -> Self {
        Self(FIGURES.map(|(_, _, measure)| measure(summary).map(|figure| (figure * 1e6).round() / 1e6)))
    }
}

pub struct ResultFiles {
    runs: OutputFile,
    table: OutputFile,
    chart: PictureFile,
}

impl ResultFiles {
    /// Fails now if the files could not be written later. No draft is kept, since an interruption would strand it.
    pub fn check(folder: &Path) -> anyhow::Result<()> {
        Self::create(folder).map(drop)
    }

    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            runs: OutputFile::create(&folder.join("runs.csv"), CSV_OPENING.as_bytes())?,
            table: OutputFile::create(&folder.join("comparison.md"), TABLE_OPENING.as_bytes())?,
            chart: PictureFile::create(&folder.join("comparison.svg"), &[])?,
        })
    }

    /// Writes the outcomes of each variant, in the order of their seeds, and gives the table.
    pub fn finish(mut self, variants: &[Variant], outcomes: &[Vec<Outcome>]) -> anyhow::Result<String> {
        self.runs.write(|out| write_runs(out, variants, outcomes))?;
        let compared =
            || FIGURES.iter().enumerate().filter_map(|(figure, (_, heading, _))| Some((figure, (*heading)?)));
        let headings: Vec<_> = compared().map(|(_, heading)| heading).collect();
        let mut cells =
            vec![["Runs", "Clean", "All arrived"].iter().chain(&headings).map(|&text| text.into()).collect()];
        let mut bars = Vec::new();
        for (Variant { label, .. }, runs) in variants.iter().zip(outcomes) {
            let values = |figure: usize| runs.iter().filter_map(|run| run.0[figure]).collect::<Vec<_>>();
            let estimates: Vec<_> = compared().map(|(figure, _)| Estimate::new(&values(figure))).collect();
            let counts = [values(CLEAN).iter().sum::<f64>() as usize, values(MAKESPAN).len()];
            let row = [format!("`{}`", label.replace('`', "'").replace('|', "\\|").replace(char::is_control, " "))]
                .into_iter()
                .chain(counts.map(|count| format!("{count} of {}", runs.len())))
                .chain(
                    estimates.iter().map(|estimate| estimate.map_or("none".into(), |estimate| estimate.to_string())),
                );
            cells.push(row.collect());
            bars.push((label.clone(), estimates));
        }
        let table = markdown(cells);
        self.table.write(|out| write!(out, "{TABLE_OPENING}\n{table}"))?;
        self.runs.finish()?;
        self.table.finish()?;
        self.chart.draw(&chart::comparison(&headings, &bars)).map(|()| table)
    }
}

fn write_runs(out: impl Write, variants: &[Variant], outcomes: &[Vec<Outcome>]) -> std::io::Result<()> {
    let mut rows = csv::Writer::from_writer(out);
    let keys = variants[0].settings.iter().map(|setting| setting.key());
    rows.write_record(["scenario", "seed"].into_iter().chain(FIGURES.map(|figure| figure.0)).chain(keys))?;
    for (variant, runs) in variants.iter().zip(outcomes) {
        for (Outcome(figures), seed) in runs.iter().zip(1_u32..) {
            let figures = figures.map(|figure| figure.map_or(String::new(), |figure| figure.to_string()));
            let settings = variant.settings.iter().map(|setting| as_text(setting.value()));
            let names = [as_text(variant.path.display().to_string()), seed.to_string()];
            rows.write_record(names.into_iter().chain(figures).chain(settings))?;
        }
    }
    rows.flush()
}

/// Keeps a spreadsheet from taking a cell for a formula.
fn as_text(cell: String) -> String {
    let is_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell }
}

/// A table whose first row is its headings, and whose columns line up as plain text too.
fn markdown(mut rows: Vec<Vec<String>>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>()
    };
    rows.iter().map(|row| line(row) + "|\n").collect()
}
