//! No centre, nearest first and learned priorities, on the same towns and earthquakes.

use std::fmt;

use rayon::prelude::*;
use swarm_mission::rescue::{Outcome, Policy};
use swarm_sim::Estimate;

use crate::towns::simulation;

const NAMES: [&str; 3] = ["no centre", "nearest first", "learned"];

/// The result of [`compare`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// For each town: with no centre, with nearest first, and with the learned priorities.
    pub outcomes: Vec<[Outcome; 3]>,
    /// In all runs together.
    pub contacts: usize,
}

/// Runs towns 1 to `towns` (one at least), none of which a log is made in, each with the earthquake of its own number.
pub fn compare(learned: &Policy, towns: u32) -> Comparison {
    let run = |number: u32| {
        [None, Some(Policy::Nearest), Some(learned.clone())].map(|policy| simulation(number.into(), policy).run())
    };
    let summaries: Vec<_> = (1..=towns.max(1)).into_par_iter().map(run).collect();
    let contacts = summaries.iter().flatten().map(|summary| summary.contacts.len()).sum();
    let outcome = |summary: swarm_sim::Summary| summary.mission.and_then(|it| it.rescue).expect("it is a rescue");
    Comparison { outcomes: summaries.into_iter().map(|runs| runs.map(outcome)).collect(), contacts }
}

impl Comparison {
    /// How much more learned priorities score than nearest first, town by town, in per cent of the latter's mean.
    pub fn gain(&self) -> Estimate {
        let nearest = mean(self.outcomes.iter().map(|[_, nearest, _]| nearest.score)).mean;
        mean(self.outcomes.iter().map(|[_, theirs, ours]| 100.0 * (ours.score - theirs.score) / nearest))
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Estimate {
    Estimate::new(&Vec::from_iter(values)).expect("there is a town")
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{:<15}{:>15}{:>15}{:>15}", "", "score", "alive", "% intact")?;
        for (index, name) in NAMES.iter().enumerate() {
            let column =
                |value: fn(&Outcome) -> f64| mean(self.outcomes.iter().map(|runs| value(&runs[index]))).to_string();
            let (score, alive, intact) =
                (column(|it| it.score), column(|it| it.alive as f64), column(|it| 100.0 * it.intact));
            writeln!(formatter, "{name:<15}{score:>15}{alive:>15}{intact:>15}")?;
        }
        writeln!(formatter, "learned over nearest first: {} %", self.gain())?;
        write!(formatter, "{} towns, 95% confidence intervals, contacts: {}", self.outcomes.len(), self.contacts)
    }
}
