//! The `orca-*` rows: our crowd against RVO2.

use std::process::Command;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::time::ClockId;
use swarm_avoid::{Crowd, Member};
use swarm_world::Vec2;

use crate::Options;
use crate::crowds::{SETTINGS, Scene};
use crate::measure::{output_of, timed, timed_by};
use crate::results::{Case, Row};

const UNIT: &str = "ns/agent-step";
/// Velocities agree if they are this near, in m/s.
const AGREEMENT: f64 = 0.001;
const SIZES: [(usize, usize); 4] = [(100, 200), (1_000, 200), (10_000, 100), (100_000, 30)];

pub fn crowd(options: &Options) -> Result<Vec<Row>> {
    let cases = compare(options, SIZES.map(|(count, steps)| Scene::crowd(count, steps)), None)?;
    Ok(vec![Row::worst_of("orca-crowd", "RVO2", UNIT, 10.0, cases)])
}

pub fn circle(options: &Options) -> Result<Vec<Row>> {
    // RVO2's own example is run through its jam.
    let sizes = SIZES.into_iter().chain([(250, 3_000)]);
    let cases = compare(options, sizes.map(|(count, steps)| Scene::circle(count, steps)), None)?;
    Ok(vec![Row::worst_of("orca-circle", "RVO2", UNIT, 6.0, cases)])
}

pub fn obstacles(options: &Options) -> Result<Vec<Row>> {
    let cases = compare(options, SIZES[..3].iter().map(|&(count, steps)| Scene::among_polygons(count, steps)), None)?;
    Ok(vec![Row::worst_of("orca-obstacles", "RVO2", UNIT, 4.0, cases)])
}

pub fn threads(options: &Options) -> Result<Vec<Row>> {
    let pool = ThreadPoolBuilder::new().num_threads(2).build()?;
    let cases = compare(options, [Scene::crowd(SIZES[3].0, SIZES[3].1)], Some(&pool))?;
    Ok(vec![Row::worst_of("orca-threads", "RVO2 with OpenMP", UNIT, 10.0, cases)])
}

/// Both sides take turns. Their runs repeat exactly, so each step counts with its least time.
fn compare(options: &Options, scenes: impl IntoIterator<Item = Scene>, pool: Option<&ThreadPool>) -> Result<Vec<Case>> {
    let (program, clock) = if pool.is_some() { ("rvo2-openmp", "wall") } else { ("rvo2", "cpu") };
    // Reading the CPU clock is a system call, which is much of a small crowd's step. It is taken off both sides.
    let reading = (0..1_000).map(|_| timed(|| ()).1).fold(f64::INFINITY, f64::min);
    let case = |scene: Scene| {
        let text = scene.text();
        let mut least = vec![(f64::INFINITY, f64::INFINITY); scene.steps];
        for _ in 0..options.repeats {
            let (ours, theirs) = (our_times(options, &scene, pool)?, rvo2(options, program, clock, &text)?);
            for (least, (ours, theirs)) in least.iter_mut().zip(ours.into_iter().zip(theirs)) {
                *least = (least.0.min(ours), least.1.min(theirs.into()));
            }
        }
        let scale = 1e9 / (scene.steps * scene.agents.len()) as f64;
        let (ours, theirs) =
            least.iter().fold((0.0, 0.0), |sum, step| (sum.0 + step.0 - reading, sum.1 + step.1 - reading));
        let agreed = agreement(options, &scene, &rvo2(options, "rvo2", "trace", &text)?)?;
        Ok(Case::new(scene.name, ours * scale, theirs * scale, format!("{:.4}% of velocities agree", 100.0 * agreed)))
    };
    scenes.into_iter().map(case).collect()
}

fn rvo2(options: &Options, program: &str, mode: &str, scene: &str) -> Result<Vec<f32>> {
    let bytes = output_of(Command::new(options.folder.join(program)).arg(mode).env("OMP_NUM_THREADS", "2"), scene)?;
    Ok(bytes.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes)).collect())
}

fn our_crowd(options: &Options, scene: &Scene) -> Result<Crowd> {
    let mut crowd = Crowd::with_instructions(SETTINGS, options.level()?)?;
    scene.agents.iter().try_for_each(|(member, _)| crowd.add(*member).map(drop))?;
    scene.polygons.iter().try_for_each(|polygon| crowd.add_polygon(polygon))?;
    Ok(crowd)
}

fn our_times(options: &Options, scene: &Scene, pool: Option<&ThreadPool>) -> Result<Vec<f64>> {
    let mut crowd = our_crowd(options, scene)?;
    let step = |_| {
        for (agent, (_, goal)) in scene.agents.iter().enumerate() {
            crowd.set_wish(agent, (*goal - crowd.member(agent).position).clamp_length_max(1.0))?;
        }
        Ok(match pool {
            Some(pool) => timed_by(ClockId::Monotonic, || crowd.step_on(pool)).1,
            None => timed(|| crowd.step()).1,
        })
    };
    (0..scene.steps).map(step).collect()
}

/// The share of agent-steps on which we choose RVO2's velocity from RVO2's state.
fn agreement(options: &Options, scene: &Scene, trace: &[f32]) -> Result<f64> {
    let vectors: Vec<Vec2> = trace.as_chunks().0.iter().map(|&[x, y]| Vec2::new(x.into(), y.into())).collect();
    let records = vectors.as_chunks().0;
    let (mut crowd, mut agreed) = (our_crowd(options, scene)?, 0);
    for step in records.chunks(scene.agents.len()) {
        for (agent, &[position, velocity, wish, _]) in step.iter().enumerate() {
            crowd.set_member(agent, Member { position, velocity, wish, ..scene.agents[agent].0 })?;
        }
        crowd.step();
        agreed += step
            .iter()
            .enumerate()
            .filter(|(agent, [.., theirs])| crowd.member(*agent).velocity.distance(*theirs) <= AGREEMENT)
            .count();
    }
    Ok(agreed as f64 / records.len() as f64)
}
