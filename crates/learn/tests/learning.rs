//! From logs to priorities, and what those are worth.

use std::path::Path;

use swarm_learn::{Choice, Log, compare, fit};
use swarm_mission::Version;
use swarm_mission::rescue::{Policy, Priorities, Role};
use swarm_sim::scenario::read_policy;
use swarm_world::yaml;

#[test]
fn each_office_learns_what_made_a_choice_pay() {
    let choice = |role, index: u32| {
        let (good, bad, noise) = (f64::from(index % 7), f64::from(index % 5), f64::from(index % 3));
        let features = [0.0, good, bad, noise, 0.0, 0.0, 0.0, 0.0];
        Choice { role, features, duration: 1.0, gain: good - bad }
    };
    let runs =
        [Role::Police, Role::Ambulance, Role::Brigade].map(|role| (0..105).map(|index| choice(role, index)).collect());
    let learned = fit(&Log { swarm_choices: Version, runs: runs.into() }, String::new()).unwrap();
    for [_, good, bad, noise, ..] in [learned.roads, learned.rescues, learned.fire_sites] {
        assert!(good.0 > 0.0 && bad.0 < 0.0 && noise.0.abs() < 0.4 * good.0, "{learned:?}");
    }
}

#[test]
fn a_few_simulated_rescues_teach_that_near_work_pays() {
    let learned = fit(&Log::record(4), String::new()).unwrap();
    assert!(learned.rescues[1].0 < 0.0 && learned.fire_sites[1].0 < 0.0, "{learned:?}");
}

#[test]
fn an_empty_log_teaches_nothing() {
    assert!(fit(&Log { swarm_choices: Version, runs: Vec::new() }, String::new()).unwrap_err().contains("too few"));
}

#[test]
fn priorities_of_another_version_are_refused() {
    let error = yaml::parse::<Priorities>("swarm_priorities: 2", Path::new("test")).unwrap_err();
    assert!(error.cause.contains("has version 2"), "{error}");
}

#[test]
fn the_shipped_priorities_pass_over_a_near_victim_for_whom_it_is_too_late() {
    let Ok(Policy::Learned(shipped)) = read_policy("learned", Path::new("")) else { panic!("none are shipped") };
    let value =
        |distance, too_late| shipped.evaluate(Role::Ambulance, &[0.0, distance, 0.5, 0.5, too_late, 0.0, 0.0, 0.0]);
    assert!(value(0.3, 0.0) > value(0.9, 0.0) && value(0.9, 0.0) > value(0.3, 1.0));
}

/// Which policy wins takes a hundred towns to tell, and is a benchmark's job.
#[test]
fn policies_are_compared_on_the_same_earthquakes() {
    let comparison = compare(&Policy::Nearest, 2);
    for [alone, nearest, again] in &comparison.outcomes {
        assert!(alone.victims == nearest.victims && alone != nearest && nearest == again, "{comparison}");
    }
    assert_eq!((comparison.gain().mean, comparison.contacts), (0.0, 0));
}
