//! The `prm-cart` row: our roadmap over poses against OMPL's PRM in SE(2), from the map to one route.

use std::f64::consts::{FRAC_PI_2, PI};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use swarm_roadmap::{PoseRoadmap, Roadmap, settle};
use swarm_world::{Bounds, Cell, Floor, Footprint, Goal, Grid, Pose, Segment, Vec2};

use crate::Options;
use crate::measure::{numbers_from, timed};
use crate::prm::Problem;
use crate::results::{Case, Row};

/// Half of the cart's length and width, and what it keeps from walls, m.
const HALF: Vec2 = Vec2::new(0.45, 0.2);
const MARGIN: f64 = 0.025;
/// No query needs a passage narrower than this, m. The maze has some of 0.48 m that open sideways off a corridor:
/// OMPL's cart slides into them, which one on wheels cannot.
const NARROWEST: f64 = 0.55;
/// Each has a seed of its own, and on a public map a query of its own.
const TRIALS: usize = 20;
/// OMPL's set-up is chosen on so many of them.
const TUNING_TRIALS: usize = 5;
/// A trial that has no route after this many CPU seconds has failed, and counts with this time.
const TIME_LIMIT: f64 = 2.0;
/// MovingAI maps, each with a cell size at which the cart's circle fits none of its doors or aisles.
const PUBLIC_MAPS: [(&str, f64); 3] =
    [("room-32-32-4-even-10", 0.8), ("maze-32-32-2-even-1", 0.48), ("warehouse-10-20-10-2-1-even-1", 0.9)];

struct Scene {
    name: String,
    grid: Grid,
    queries: Vec<[Pose; 2]>,
}

#[derive(Clone, Copy)]
struct SetUp {
    sampler: &'static str,
    /// How many a milestone tries to join.
    neighbours: usize,
    /// The metres that a radian counts for.
    yaw_weight: f64,
    /// Whether edges within a component are left out.
    is_forest: bool,
}

const OMPL_DEFAULTS: SetUp = SetUp { sampler: "uniform", neighbours: 10, yaw_weight: 0.5, is_forest: false };

pub fn row(options: &Options) -> Result<Vec<Row>> {
    let mut scenes = vec![Scene::door(), Scene::corners()];
    for (name, cell) in PUBLIC_MAPS {
        scenes.push(Scene::public(Problem::load(&options.data.join(format!("movingai/{name}.scen")))?, cell)?);
    }
    let cases = scenes.iter().map(|scene| compare(options, scene)).collect::<Result<_>>()?;
    Ok(vec![Row::worst_of("prm-cart", "OMPL in SE(2)", "ms", 2.0, cases)])
}

fn compare(options: &Options, scene: &Scene) -> Result<Case> {
    let set_up = fastest_set_up(options, scene)?;
    let trials = |set_up| (0..TRIALS).map(|trial| ompl(options, scene, set_up, trial, TIME_LIMIT)).collect();
    let [theirs, untuned]: [Result<Vec<_>>; 2] = [set_up, OMPL_DEFAULTS].map(trials);
    let (theirs, untuned) = (theirs?, untuned?);
    let ours = (0..TRIALS).map(|trial| our_trial(scene, trial)).collect::<Result<Vec<_>>>()?;
    let solved = |trials: &[Option<f64>]| trials.iter().flatten().count();
    let mean = |trials: &[Option<f64>]| {
        1e3 * trials.iter().map(|seconds| seconds.unwrap_or(TIME_LIMIT)).sum::<f64>() / TRIALS as f64
    };
    let SetUp { sampler, neighbours, yaw_weight, .. } = set_up;
    let note = format!(
        "{} and {} of {TRIALS} solved; {sampler}, {neighbours}, {yaw_weight}; with OMPL's defaults {:.1} and {} solved",
        solved(&ours),
        solved(&theirs),
        mean(&untuned),
        solved(&untuned)
    );
    let case = Case::new(&scene.name, mean(&ours), mean(&theirs), note);
    // Speed is worth nothing with fewer routes.
    Ok(if solved(&ours) < solved(&theirs) { Case { ratio: 0.0, ..case } } else { case })
}

/// The seconds to a route, if there is one in time.
fn our_trial(scene: &Scene, trial: usize) -> Result<Option<f64>> {
    let [start, goal] = scene.query(trial);
    let (route, seconds) = timed(|| -> Result<_> {
        let floor = Arc::new(scene.floor());
        let area = Roadmap::area_for(&floor, []);
        let mut roadmap = PoseRoadmap::build(floor, Arc::new(cart()?), MARGIN, area, trial as u64 + 1);
        Ok(roadmap.route(start, Goal { position: goal.position, yaw: Some(goal.yaw) }).ok())
    });
    let Some(route) = route? else { return Ok(None) };

    let (floor, cart) = (scene.floor(), cart()?);
    ensure!(route.last().is_some_and(|end| end.position.distance(goal.position) < 1e-6), "we missed a goal");
    for ends in route.windows(2) {
        let (from, to) = (ends[0], ends[1]);
        let steps = ((from.position.distance(to.position) + (to.yaw - from.yaw).abs()) / 0.002).ceil().max(1.0);
        let pose = |share: f64| Pose {
            position: from.position.lerp(to.position, share),
            yaw: from.yaw + (to.yaw - from.yaw) * share,
        };
        let mut poses = (0..=steps as u32).map(|step| pose(f64::from(step) / steps));
        ensure!(poses.all(|pose| fits(&floor, &cart, pose, MARGIN - 1e-6)), "we cut the margin on {}", scene.name);
    }
    Ok(Some(seconds).filter(|seconds| *seconds <= TIME_LIMIT))
}

/// Changes one choice at a time, and keeps it if the tuning trials then take less time in all.
fn fastest_set_up(options: &Options, scene: &Scene) -> Result<SetUp> {
    let (mut best, mut least) = (SetUp { is_forest: true, ..OMPL_DEFAULTS }, f64::INFINITY);
    let changes: [fn(SetUp) -> Vec<SetUp>; 3] = [
        |base| ["bridge", "gaussian", "obstacle", "uniform"].map(|sampler| SetUp { sampler, ..base }).into(),
        |base| [5, 20, 40].map(|neighbours| SetUp { neighbours, ..base }).into(),
        |base| [0.25, 1.0, 2.0].map(|yaw_weight| SetUp { yaw_weight, ..base }).into(),
    ];
    for change in changes {
        for set_up in change(best) {
            let mut total = 0.0;
            for trial in 0..TUNING_TRIALS {
                if total < least {
                    total += ompl(options, scene, set_up, trial, TIME_LIMIT.min(least - total))?.unwrap_or(TIME_LIMIT);
                }
            }
            if total < least {
                (best, least) = (set_up, total);
            }
        }
    }
    Ok(best)
}

fn ompl(options: &Options, scene: &Scene, set_up: SetUp, trial: usize, limit: f64) -> Result<Option<f64>> {
    let mut command = Command::new(options.folder.join("ompl-cart"));
    let figures = [set_up.neighbours as f64, set_up.yaw_weight, trial as f64 + 1.0, limit];
    command.arg(set_up.sampler).args(figures.map(|figure| figure.to_string()));
    command.arg(if set_up.is_forest { "forest" } else { "graph" });
    let numbers = numbers_from(&mut command, &scene.text(trial))?;
    let [solved, seconds] = numbers[..].try_into().context("ompl-cart prints two numbers")?;
    Ok((solved == 1.0).then_some(seconds))
}

fn cart() -> Result<Footprint> {
    Ok(Footprint::new(vec![HALF, HALF.with_x(-HALF.x), -HALF, HALF.with_y(-HALF.y)])?)
}

fn fits(floor: &Floor, cart: &Footprint, pose: Pose, margin: f64) -> bool {
    let local = |wall: &Segment| Segment::new(pose.to_local(wall.from), pose.to_local(wall.to));
    let mut walls = floor.walls_near(Bounds::around(pose.position, cart.radius() + margin));
    floor.is_free(pose.position) && walls.all(|wall| !cart.is_within(&local(wall), margin))
}

impl Scene {
    /// Two rooms of 4 by 4 m, and a door of 0.6 m in the wall between them.
    fn door() -> Self {
        let floors = [[0, 0, 20, 20], [21, 0, 41, 20], [20, 8, 21, 11]];
        Self::drawn("a door of 0.6 m", &floors, [Pose::new(1.0, 3.0, 0.0), Pose::new(7.0, 0.8, -FRAC_PI_2)])
    }

    /// Two rooms, joined by a corridor of 0.8 m that turns left and then right.
    fn corners() -> Self {
        let floors = [[0, 0, 15, 15], [15, 5, 29, 9], [25, 5, 29, 24], [25, 20, 40, 24], [40, 15, 55, 30]];
        Self::drawn("two corners of 0.8 m", &floors, [Pose::new(1.0, 2.0, 0.0), Pose::new(10.0, 5.0, 0.0)])
    }

    /// Each floor is its left, bottom, right and top in cells of 0.2 m.
    fn drawn(name: &str, floors: &[[usize; 4]], query: [Pose; 2]) -> Self {
        let [width, height] = [2, 3].map(|side| floors.iter().map(|floor| floor[side]).max().unwrap_or(0));
        let mut cells = vec![Cell::OCCUPIED; width * height];
        for &[left, bottom, right, top] in floors {
            (bottom..top).for_each(|row| cells[row * width..][left..right].fill(Cell::FREE));
        }
        let grid = Grid { width, height, resolution: 0.2, origin: Pose::default(), cells };
        Self { name: name.into(), grid, queries: vec![query] }
    }

    /// The first queries at whose ends a cart that never reverses is not trapped: a straight drive from each
    /// passes where it can turn round. An end is its cell's middle or else a corner, and faces along the grid.
    fn public(problem: Problem, cell: f64) -> Result<Self> {
        let grid = Grid { resolution: cell, ..problem.grid };
        let mut scene = Self { name: format!("{} at {cell} m", problem.name), grid, queries: Vec::new() };
        let (floor, cart) = (scene.floor(), cart()?);
        let end = |middle: Vec2, onwards: f64| {
            let places = [[0.0, 0.0], [0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]].map(Vec2::from);
            let poses = |place: Vec2| {
                [0.0, FRAC_PI_2, PI, -FRAC_PI_2].map(|yaw| Pose { position: (middle + place) * cell, yaw })
            };
            places.into_iter().flat_map(poses).find(|pose| {
                let ahead = |step| Pose { position: pose.to_parent(Vec2::X * onwards * f64::from(step)), ..*pose };
                let mut drive = (0..).map(ahead).take_while(|pose| fits(&floor, &cart, *pose, 2.0 * MARGIN));
                drive.any(|pose| settle(&floor, pose.position, cart.radius() + MARGIN, HALF.y).is_some())
            })
        };
        let disc = Roadmap::build(Arc::new(floor.clone()), NARROWEST / 2.0, Roadmap::area_for(&floor, []), 1);
        let is_joined = |[start, goal]: &[Pose; 2]| disc.route(start.position, goal.position).is_ok();
        let queries = problem.queries.iter().filter_map(|query| Some([end(query.0, 0.02)?, end(query.1, -0.02)?]));
        scene.queries = queries.filter(is_joined).take(TRIALS).collect();
        ensure!(scene.queries.len() == TRIALS, "{} has too few queries", scene.name);
        Ok(scene)
    }

    fn floor(&self) -> Floor {
        Floor::new(Some(self.grid.clone()), Vec::new())
    }

    fn query(&self, trial: usize) -> [Pose; 2] {
        self.queries[trial % self.queries.len()]
    }

    /// As `peers/ompl_cart.cpp` reads it.
    fn text(&self, trial: usize) -> String {
        let Grid { width, height, resolution, .. } = self.grid;
        let walls = self.grid.outline();
        let line = |wall: &Segment| format!("{} {} {} {}\n", wall.from.x, wall.from.y, wall.to.x, wall.to.y);
        // OMPL takes no heading of π itself.
        let [start, goal] = self.query(trial).map(|Pose { position, yaw }| {
            format!("{} {} {}", position.x, position.y, if yaw == PI { -PI } else { yaw })
        });
        let (cells, lines) = (crate::prm::cells_text(&self.grid), walls.iter().map(line).collect::<String>());
        let (length, breadth, count) = (HALF.x, HALF.y, walls.len());
        format!("{width} {height} {resolution} {length} {breadth} {MARGIN}\n{cells}\n{count}\n{lines}{start}\n{goal}\n")
    }
}
