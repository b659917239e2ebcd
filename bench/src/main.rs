//! Measures swarm_nav and its peers on the same input. `make bench` builds the peers and runs this.

mod cart;
mod crowds;
mod measure;
mod nodes;
mod orca;
mod prm;
mod results;
mod scale;
mod shapes;
mod sim;
mod spread;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use fearless_simd::Level;

use results::Row;

type Benchmark = fn(&Options) -> Result<Vec<Row>>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    // First, so that the peak of memory is its own.
    ("scale-fleet", scale::fleet),
    ("scale-growth", scale::growth),
    ("scale-mesh", scale::mesh),
    ("scale-map", scale::map),
    ("orca-crowd", orca::crowd),
    ("orca-circle", orca::circle),
    ("orca-obstacles", orca::obstacles),
    ("orca-threads", orca::threads),
    ("prm-build", prm::rows),
    ("prm-cart", cart::row),
    ("shapes", shapes::rows),
    ("sim", sim::row),
    ("nodes", nodes::rows),
];
/// These read public maps, which are not part of this repository.
const WITH_DATA: [&str; 4] = ["scale-fleet", "scale-map", "prm-build", "prm-cart"];

/// Measures swarm_nav and its peers on the same input.
#[derive(Parser)]
struct Options {
    /// Runs only the benchmarks whose names begin with one of these
    only: Vec<String>,
    /// Runs of each side; the best counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Keeps the crowd to AVX2, and writes results-avx2.json
    #[arg(long)]
    avx2: bool,
    /// Where the peers are, and the results go
    #[arg(long, default_value = "target/bench")]
    folder: PathBuf,
    /// The public data: a folder with movingai/ and maps/
    #[arg(long, default_value = "../shared/data")]
    data: PathBuf,
}

impl Options {
    fn level(&self) -> Result<Level> {
        if !self.avx2 {
            return Ok(Level::new());
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Level::new().as_avx2() {
            return Ok(Level::Avx2(avx2));
        }
        bail!("this processor has no AVX2")
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let names: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    for only in &options.only {
        ensure!(
            names.iter().any(|name| name.starts_with(only)),
            "no benchmark begins with {only}; there are {}",
            names.join(", ")
        );
    }
    let results = options.folder.join(if options.avx2 { "results-avx2.json" } else { "results.json" });
    println!("  {:<28} {:>10} {:>11} {:>9}", "case", "ours", "theirs", "ratio");
    let is_chosen = |name: &str| options.only.is_empty() || options.only.iter().any(|only| name.starts_with(only));
    let mut failed = Vec::new();
    for &(name, benchmark) in BENCHMARKS.iter().filter(|(name, _)| is_chosen(name)) {
        if WITH_DATA.contains(&name) && !options.data.is_dir() {
            println!("{name} is skipped: there are no public maps in {}; see --data", options.data.display());
            continue;
        }
        match benchmark(&options) {
            Ok(rows) => {
                rows.iter().for_each(Row::print);
                results::save(&results, rows)?;
            }
            Err(error) => {
                eprintln!("{name} failed: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "these have no figures: {}", failed.join(", "));
    Ok(())
}
