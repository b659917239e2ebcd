//! The `prm-*` rows: our roadmap against OMPL's, on the MovingAI maps.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use swarm_roadmap::{Roadmap, path_length};
use swarm_world::{Cell, Floor, Grid, Segment, Vec2, load_map};

use crate::Options;
use crate::measure::{numbers_from, timed};
use crate::results::{Case, Row};

/// In cells, which are a metre wide here.
const RADIUS: f64 = 0.3;
/// Both sides' routes may be this much longer than those of the `.scen` file.
const LONGEST: f64 = 1.02;
const MOST_MILESTONES: usize = 300_000;
/// Queries that are searched while set-ups are compared.
const TRIAL_QUERIES: usize = 60;
const SMOOTHINGS: [&str; 3] = ["none", "vertices", "vertices and shortcuts"];

/// A map and its queries.
pub struct Problem {
    pub name: String,
    pub grid: Grid,
    /// A start, a goal, and the length of the shortest way along the grid's rows, columns and diagonals.
    pub queries: Vec<(Vec2, Vec2, f64)>,
}

/// Seconds for the roadmap and for all queries, and the routes' length over that of the `.scen` file.
#[derive(Clone, Copy)]
struct Run {
    build: f64,
    queries: f64,
    stretch: f64,
}

#[derive(Clone, Copy)]
struct SetUp {
    planner: &'static str,
    smoothing: usize,
    milestones: usize,
}

pub fn rows(options: &Options) -> Result<Vec<Row>> {
    let (mut builds, mut queries) = (Vec::new(), Vec::new());
    for problem in Problem::all_in(&options.data.join("movingai"))? {
        let SetUp { planner, milestones, smoothing } = fastest_set_up(options, &problem)?;
        let their_run = |stride| {
            ompl(options, &problem, planner, milestones, stride)?
                .get(smoothing)
                .copied()
                .context("OMPL did not repeat itself")
        };
        let (mut ours, mut theirs) = (our_run(&problem)?, their_run(1)?);
        for _ in 1..options.repeats {
            theirs.build = theirs.build.min(their_run(problem.queries.len())?.build);
            let again = our_run(&problem)?;
            (ours.build, ours.queries) = (ours.build.min(again.build), ours.queries.min(again.queries));
        }
        let roadmap = build(&problem.grid);
        let (vertices, traffic) = timed(|| roadmap.vertices().len());

        let note =
            format!("{planner} of {milestones}; our traffic graph of {vertices} takes {:.1} more", 1e3 * traffic);
        builds.push(Case::new(&problem.name, 1e3 * ours.build, 1e3 * theirs.build, note));
        let note = format!(
            "lengths {:.3} and {:.3} of the file's; smoothing: {}",
            ours.stretch, theirs.stretch, SMOOTHINGS[smoothing]
        );
        let scale = 1e3 / problem.queries.len() as f64;
        queries.push(Case::new(&problem.name, scale * ours.queries, scale * theirs.queries, note));
    }
    Ok(vec![
        Row::mean_of("prm-build", "OMPL", "ms", 10.0, builds),
        Row::mean_of("prm-query", "OMPL", "ms/query", 10.0, queries),
    ])
}

impl Problem {
    fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let entries = folder.read_dir().with_context(|| format!("no MovingAI maps in {}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "scen"));
        paths.sort();
        ensure!(!paths.is_empty(), "no .scen files in {}", folder.display());
        paths.iter().map(|path| Self::load(path).with_context(|| path.display().to_string())).collect()
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let lines: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split_whitespace().collect()).collect();
        let map = lines.first().and_then(|line| line.get(1)).context("no queries")?;
        let query = |line: &Vec<&str>| {
            let numbers = line.iter().skip(3).map(|word| word.parse()).collect::<Result<Vec<f64>, _>>()?;
            let [height, x0, y0, x1, y1, length] = numbers[..].try_into().context("a query has nine columns")?;
            Ok((Vec2::new(x0 + 0.5, height - y0 - 0.5), Vec2::new(x1 + 0.5, height - y1 - 0.5), length))
        };
        let queries = lines.iter().map(query).collect::<Result<_>>()?;
        Ok(Self { name: map.trim_end_matches(".map").into(), grid: load_map(&path.with_file_name(map), 1.0)?, queries })
    }

    fn trial_stride(&self) -> usize {
        self.queries.len().div_ceil(TRIAL_QUERIES)
    }

    fn reference_length(&self) -> f64 {
        self.queries.iter().map(|query| query.2).sum()
    }

    /// As `peers/ompl_prm.cpp` reads it.
    fn text(&self) -> String {
        let cells = cells_text(&self.grid);
        let line = |(start, goal, length): &(Vec2, Vec2, f64)| {
            format!("{} {} {} {} {length}\n", start.x, start.y, goal.x, goal.y)
        };
        let queries: String = self.queries.iter().map(line).collect();
        format!("{} {} {RADIUS}\n{cells}\n{}\n{queries}", self.grid.width, self.grid.height, self.queries.len())
    }
}

/// Row by row from the bottom, with a dot for each free cell.
pub fn cells_text(grid: &Grid) -> String {
    grid.cells.iter().map(|cell| if *cell == Cell::FREE { '.' } else { '@' }).collect()
}

fn build(grid: &Grid) -> Roadmap {
    let floor = Arc::new(Floor::new(Some(grid.clone()), Vec::new()));
    Roadmap::build(floor.clone(), RADIUS, Roadmap::area_for(&floor, []), 1)
}

fn our_run(problem: &Problem) -> Result<Run> {
    let (roadmap, build) = timed(|| build(&problem.grid));
    let (routes, queries) = timed(|| {
        problem.queries.iter().map(|&(start, goal, _)| roadmap.route(start, goal)).collect::<Result<Vec<_>, _>>()
    });
    let routes = routes.with_context(|| format!("we failed a query on {}", problem.name))?;

    let floor = Floor::new(Some(problem.grid.clone()), Vec::new());
    let mut moves = routes.iter().flat_map(|route| route.windows(2));
    ensure!(
        moves.all(|ends| floor.is_passable(Segment::new(ends[0], ends[1]), RADIUS)),
        "we cut a wall on {}",
        problem.name
    );
    let stretch = routes.iter().map(|route| path_length(route)).sum::<f64>() / problem.reference_length();
    ensure!(stretch <= LONGEST, "our routes on {} are {stretch:.3} of the file's", problem.name);
    Ok(Run { build, queries, stretch })
}

/// Grows PRM and PRM* by a third at a time, and keeps the set-up that does as well as we must in the least time.
fn fastest_set_up(options: &Options, problem: &Problem) -> Result<SetUp> {
    let (mut fastest, mut least) = (None, f64::INFINITY);
    for planner in ["prm", "prm-star"] {
        for milestones in
            std::iter::successors(Some(10), |count| Some(count * 4 / 3)).take_while(|count| *count < MOST_MILESTONES)
        {
            let runs = ompl(options, problem, planner, milestones, problem.trial_stride())?;
            for (smoothing, run) in runs.iter().enumerate() {
                if run.stretch <= LONGEST && run.build + run.queries < least {
                    (fastest, least) = (Some(SetUp { planner, milestones, smoothing }), run.build + run.queries);
                }
            }
            if runs.first().is_some_and(|unsmoothed| unsmoothed.build + unsmoothed.queries >= least) {
                break;
            }
        }
    }
    fastest.with_context(|| format!("no set-up of OMPL solves {}", problem.name))
}

/// A run for each of the `SMOOTHINGS`, or none if a query is not solved.
fn ompl(options: &Options, problem: &Problem, planner: &str, milestones: usize, stride: usize) -> Result<Vec<Run>> {
    let mut command = Command::new(options.folder.join("ompl-prm"));
    let numbers = numbers_from(command.args([planner, &milestones.to_string(), &stride.to_string()]), &problem.text())?;
    let Some((&build, stages)) = numbers.split_first() else { return Ok(Vec::new()) };
    Ok(stages.as_chunks().0.iter().map(|&[queries, stretch]| Run { build, queries, stretch }).collect())
}
