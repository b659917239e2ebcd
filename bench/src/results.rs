//! The rows of `results.json`.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// Us and a peer on one input. A ratio above 1 is in our favour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub case: String,
    pub ours: f64,
    pub theirs: f64,
    pub ratio: f64,
    pub note: String,
}

impl Case {
    pub fn new(case: impl Into<String>, ours: f64, theirs: f64, note: String) -> Self {
        Self { case: case.into(), ours, theirs, ratio: theirs / ours, note }
    }

    /// For a figure of which more is better.
    pub fn at_least(case: impl Into<String>, ours: f64, least: f64, note: String) -> Self {
        Self { ratio: ours / least, ..Self::new(case, ours, least, note) }
    }
}

/// One line of the comparison, with the cases that it sums up.
#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub peer: String,
    pub unit: String,
    pub target: f64,
    #[serde(flatten)]
    pub summary: Case,
    pub cases: Vec<Case>,
}

impl Row {
    /// A row that shows the case least in our favour.
    pub fn worst_of(name: &str, peer: &str, unit: &str, target: f64, cases: Vec<Case>) -> Self {
        let summary = cases.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio)).expect("a row has cases").clone();
        Self { name: name.into(), peer: peer.into(), unit: unit.into(), target, summary, cases }
    }

    /// A row whose peer is a budget.
    pub fn budget(name: &str, unit: &str, cases: Vec<Case>) -> Self {
        Self::worst_of(name, "budget", unit, 1.0, cases)
    }

    /// A row that shows the geometric mean of its cases.
    pub fn mean_of(name: &str, peer: &str, unit: &str, target: f64, cases: Vec<Case>) -> Self {
        let mean = |figure: fn(&Case) -> f64| {
            (cases.iter().map(|case| figure(case).ln()).sum::<f64>() / cases.len() as f64).exp()
        };
        let (ours, theirs) = (mean(|case| case.ours), mean(|case| case.theirs));
        let row = Self::worst_of(name, peer, unit, target, cases);
        let note = format!("least {:.1}x, on {}", row.summary.ratio, row.summary.case);
        Self { summary: Case::new("geometric mean", ours, theirs, note), ..row }
    }

    pub fn print(&self) {
        let verdict = if self.summary.ratio >= self.target { "met" } else { "MISSED" };
        println!(
            "{} against {}, in {}: {:.2}x ({}), target {}x {verdict}",
            self.name, self.peer, self.unit, self.summary.ratio, self.summary.case, self.target
        );
        for Case { case, ours, theirs, ratio, note } in &self.cases {
            println!("  {case:<28} {ours:>10.3} {theirs:>11.3} {ratio:>8.2}x  {note}");
        }
    }
}

/// Writes `rows` to `path`, and keeps the rows of other names that are there from earlier runs.
pub fn save(path: &Path, mut rows: Vec<Row>) -> Result<()> {
    let earlier: Vec<Row> =
        std::fs::read(path).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    rows.extend(earlier);
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    rows.dedup_by(|later, first| later.name == first.name);
    let draft = path.with_extension("draft");
    std::fs::write(&draft, serde_json::to_vec_pretty(&rows)?)?;
    Ok(std::fs::rename(draft, path)?)
}
