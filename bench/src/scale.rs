//! The `scale-*` rows, whose peer is a budget.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use swarm_roadmap::Roadmap;
use swarm_scan::{Mesh, MeshStyle};
use swarm_sim::Scanner;
use swarm_world::{Floor, Grid, Pose, Vec2, load_map};

use crate::measure::timed;
use crate::results::{Case, Row};
use crate::{Options, sim};

const WAREHOUSE: &str = "movingai/warehouse-10-20-10-2-1.map";
const WAREHOUSE_CELL: f64 = 0.8;
const WAREHOUSE_SECONDS: f64 = 1_500.0;
/// A map that a robot made, with all its ragged walls.
const OFFICE: &str = "maps/willow/willow-2010-02-18-0.10.yaml";
const LARGE_MAP_SIDE: usize = 4_000;

pub fn fleet(options: &Options) -> Result<Vec<Row>> {
    let map = options.data.join(WAREHOUSE);
    let floor = Floor::new(Some(load_map(&map, WAREHOUSE_CELL)?), Vec::new());
    let area = floor.wall_bounds().context("the warehouse has no walls")?;
    let case = |robots, budget| -> Result<Case> {
        let trips = sim::trips(&floor, area, robots, 0.0..f64::INFINITY);
        let (summary, taken) =
            sim::run(&json!({"map": map, "cell_size": WAREHOUSE_CELL, "robots": trips}), WAREHOUSE_SECONDS)?;
        let driven = summary.robots.iter().map(|robot| robot.distance).sum::<f64>() / robots as f64;
        let note = format!("{} arrived in {:.0} s, {driven:.1} m each", summary.arrived, summary.duration);
        Ok(Case::new(format!("{robots} robots"), taken / summary.duration, budget, note))
    };
    let cases = vec![case(200, 0.1)?, case(1_000, 1.0)?];
    let memory = Case::new("1000 robots", peak_megabytes()?, 1_000.0, String::new());
    Ok(vec![
        Row::budget("scale-fleet", "CPU s/simulated s", cases),
        Row::budget("scale-fleet-memory", "MB", vec![memory]),
    ])
}

pub fn growth(options: &Options) -> Result<Vec<Row>> {
    let seconds = |robots| {
        let hall = sim::hall(robots);
        best_of(options, || Ok(sim::run(&hall, sim::HALL_SECONDS)?.1))
    };
    let (few, many) = (seconds(100)?, seconds(1_000)?);
    let case = Case::new("100 to 1000 robots", many / few, 15.0, format!("{few:.2} s and {many:.2} s"));
    Ok(vec![Row::budget("scale-growth", "times the time", vec![case])])
}

pub fn mesh(options: &Options) -> Result<Vec<Row>> {
    const MESHES: u32 = 1_000;
    let room = [(-3, -2), (2, -2), (2, 0), (4, 0), (4, 3), (-3, 3)].map(|(x, y)| Vec2::new(x.into(), y.into()));
    let walls = (0..room.len()).map(|wall| vec![room[wall], room[(wall + 1) % room.len()]]).collect();
    let scan = Scanner::new(1).scan(&Floor::new(None, walls), [(Vec2::ONE, 0.2)], Pose::default(), 0);
    let meshes = || (0..MESHES).for_each(|_| _ = black_box(Mesh::new(black_box(&scan), &MeshStyle::default())));
    let seconds = best_of(options, || Ok(timed(meshes).1))?;
    Ok(vec![Row::budget(
        "scale-mesh",
        "µs",
        vec![Case::new("682 beams", 1e6 * seconds / f64::from(MESHES), 20.0, String::new())],
    )])
}

/// From cells to a roadmap with its traffic graph, on a real map that is repeated to fill 4,000 by 4,000 cells.
pub fn map(options: &Options) -> Result<Vec<Row>> {
    let case = |name: &str, file: &str| -> Result<Case> {
        let tile = load_map(&options.data.join(file), 1.0)?;
        let cell =
            |index| tile.cells[index / LARGE_MAP_SIDE % tile.height * tile.width + index % LARGE_MAP_SIDE % tile.width];
        let cells = (0..LARGE_MAP_SIDE * LARGE_MAP_SIDE).map(cell).collect();
        let grid =
            Grid { width: LARGE_MAP_SIDE, height: LARGE_MAP_SIDE, resolution: 0.05, origin: Pose::default(), cells };
        let (walls, mut note) = (grid.outline().len(), String::new());
        let seconds = best_of(options, || {
            let (roadmap, seconds) = timed(|| {
                let floor = Arc::new(Floor::new(Some(grid.clone()), Vec::new()));
                let radius = swarm_roadmap::route_radius(sim::BURGER_RADIUS, 0.0);
                Roadmap::build(floor.clone(), radius, Roadmap::area_for(&floor, []), 1)
            });
            let (vertices, more) = timed(|| roadmap.vertices().len());
            note = format!("{walls} walls, {vertices} vertices");
            Ok(seconds + more)
        })?;
        Ok(Case::new(name, seconds, 2.0, note))
    };
    let cases =
        vec![case("warehouse at 5 cm", "maps/nav2_warehouse/warehouse.yaml")?, case("ragged office at 5 cm", OFFICE)?];
    Ok(vec![Row::budget("scale-map", "s", cases)])
}

fn best_of(options: &Options, mut seconds: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..options.repeats).try_fold(f64::INFINITY, |least, _| Ok(seconds()?.min(least)))
}

fn peak_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kibibytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).context("no VmHWM")?;
    Ok(kibibytes.parse::<f64>()? * 1024e-6)
}
