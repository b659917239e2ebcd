//! Random fleets on random floor plans, on bad days.
//!
//! `SWARM_SEEDS=0..10000 cargo test --release -p swarm-sim --test random_runs -- --nocapture discs` runs more seeds.
//! Each run that fails is saved as a scenario file, for `swarm sim FILE --seed SEED`.

mod floor_plan;
mod generate;

use std::path::Path;

use rayon::prelude::*;
use swarm_sim::{Scenario, Simulation};

#[test]
fn discs_never_touch_and_solvable_runs_finish() {
    check("random", "0..40", false);
}

#[test]
fn footprints_never_touch_and_solvable_runs_finish() {
    check("shapes", "0..10", true);
}

fn check(name: &str, usual_seeds: &str, with_footprints: bool) {
    let seeds = std::env::var("SWARM_SEEDS").unwrap_or(usual_seeds.into());
    let (first, end) = seeds.split_once("..").expect("SWARM_SEEDS is FIRST..END");
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();

    let outcomes: Vec<(bool, bool, bool)> = (seeds.par_iter().with_max_len(1))
        .map(|&seed| {
            let (text, is_solvable) = generate::scenario(seed, with_footprints);
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{seed}.yaml"));
            // Saved first, in case the run panics or never ends.
            std::fs::write(&path, &text).unwrap();
            let summary = Simulation::new(&Scenario::parse(&text, &path).unwrap(), seed).run();
            let (has_touched, has_jammed) = (!summary.contacts.is_empty(), is_solvable && summary.makespan.is_none());
            if has_touched || has_jammed {
                println!("{summary}");
            } else {
                std::fs::remove_file(&path).unwrap();
            }
            if seed % 500 == 499 {
                println!("at seed {seed}");
            }
            (is_solvable, has_touched, has_jammed)
        })
        .collect();

    let solvable = outcomes.iter().filter(|outcome| outcome.0).count();
    let touched = outcomes.iter().filter(|outcome| outcome.1).count();
    let jammed = outcomes.iter().filter(|outcome| outcome.2).count();
    println!("{} runs, {touched} with a contact; {solvable} solvable, {jammed} of those unfinished", seeds.len());
    assert_eq!(touched, 0);
    assert!(jammed * 1000 <= solvable, "see {}", env!("CARGO_TARGET_TMPDIR"));
}
