//! Linear support vector machines on a log.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2};
use swarm_mission::Version;
use swarm_mission::rescue::{FEATURES, Features, Priorities, Role};
use swarm_world::yaml::Real;

use crate::{Choice, Log};

/// How many samples each machine sees. The solver's memory grows with the square of this.
const SAMPLES: usize = 3000;
/// How much a misjudged sample counts against large weights.
const PENALTY: f64 = 0.2;

/// Features, and how much they count.
type Example = (Features, f64);

/// The priorities that a log teaches, or why it teaches none.
pub fn fit(log: &Log, made_by: String) -> Result<Priorities, String> {
    let roads = |were_used: bool| {
        let is_such = |choice: &&Choice| choice.role == Role::Police && (choice.gain > 0.0) == were_used;
        log.runs.iter().flatten().filter(is_such).map(|choice| (choice.features, 1.0)).collect::<Vec<_>>()
    };
    let rank = |role, what| {
        let mut pairs = advantages(log, role);
        // Half of the pairs are turned round, to make the other class.
        let turned =
            pairs.split_off(pairs.len() / 2).into_iter().map(|(features, weight)| (features.map(|x| -x), weight));
        separate(&pairs, &turned.collect::<Vec<_>>(), what)
    };
    Ok(Priorities {
        swarm_priorities: Version,
        made_by,
        roads: separate(&roads(true), &roads(false), "roads")?,
        rescues: rank(Role::Ambulance, "rescues")?,
        fire_sites: rank(Role::Brigade, "fire sites")?,
    })
}

/// For each choice and the next few of its run: the features of the one that gained more per second less those of
/// the other, weighted by how much more that was.
fn advantages(log: &Log, role: Role) -> Vec<Example> {
    const RIVALS: usize = 3;
    let rate = |choice: &Choice| choice.gain / choice.duration;
    let mut pairs = Vec::new();
    for run in &log.runs {
        let choices: Vec<&Choice> = run.iter().filter(|choice| choice.role == role).collect();
        for (index, first) in choices.iter().enumerate() {
            for second in choices[index + 1..].iter().take(RIVALS).filter(|second| second.features != first.features) {
                let lead = rate(first) - rate(second);
                pairs.push((
                    std::array::from_fn(|i| lead.signum() * (first.features[i] - second.features[i])),
                    lead.abs(),
                ));
            }
        }
    }
    pairs
}

/// Half of [`SAMPLES`], in which each example is as frequent as it is heavy.
fn resample(examples: &[Example]) -> Option<Vec<Features>> {
    let stride = examples.iter().map(|example| example.1).sum::<f64>() / (SAMPLES / 2) as f64;
    if !stride.is_normal() || !examples.iter().flat_map(|example| example.0).all(|feature| feature.abs() < 1e3) {
        return None;
    }
    let (mut samples, mut due) = (Vec::new(), 0.5);
    for (features, weight) in examples {
        due += weight / stride;
        samples.resize(due as usize, *features);
    }
    Some(samples)
}

/// The normal of the plane that best parts two classes, towards the first.
fn separate(good: &[Example], bad: &[Example], what: &str) -> Result<[Real; FEATURES], String> {
    let unusable = || format!("the log has too few choices of {what} to learn from, or ones that no run gives");
    let (good, bad) = resample(good).zip(resample(bad)).ok_or_else(unusable)?;
    let records = Array2::from([good.as_slice(), &bad].concat());
    let dataset = Dataset::new(records, Array1::from_shape_fn(good.len() + bad.len(), |row| row < good.len()));
    let parameters = Svm::<f64, bool>::params().pos_neg_weights(PENALTY, PENALTY).linear_kernel().eps(1e-3);
    let machine = parameters.fit(&dataset).map_err(|error| format!("{what}: {error}"))?;
    let axes = Array2::<f64>::eye(FEATURES);
    Ok(std::array::from_fn(|axis| Real((machine.weighted_sum(&axes.row(axis)) * 1e3).round() / 1e3)))
}
