//! MovingAI `.scen` files (<https://movingai.com/benchmarks/formats.html>).

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use swarm_world::yaml::{self, FileError};
use swarm_world::{Grid, Vec2};

/// The robots of a `.scen` file that is run as it is.
const USUAL_COUNT: usize = 20;
/// Its time limit, in seconds for each cell of its longest query: four times what a Burger needs alone.
const PATIENCE: f64 = 20.0;

struct Query {
    map: PathBuf,
    size: [u32; 2],
    /// The start's and the goal's column, and row from the top.
    ends: [[u32; 2]; 2],
    length: f64,
}

impl Query {
    fn parse(line: &str) -> Option<Self> {
        // A map's name may hold spaces, and old files part their fields with spaces too.
        let mut fields = line.trim().rsplitn(8, ['\t', ' ']);
        let length = fields.next()?.parse().ok().filter(|length| (0.0..1e7).contains(length))?;
        let mut pair = || Some([fields.next()?.parse().ok()?, fields.next()?.parse().ok()?]).map(|[y, x]| [x, y]);
        let (goal, start, size) = (pair()?, pair()?, pair()?);
        Some(Self { map: fields.next()?.split_once(['\t', ' '])?.1.into(), size, ends: [start, goal], length })
    }
}

/// The queries that share no start and no goal with an earlier one; at least one.
fn read(path: &Path) -> Result<Vec<Query>, FileError> {
    let text = yaml::read_text(path, yaml::MAX_BYTES)?;
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let (mut queries, mut taken) = (Vec::new(), FxHashSet::default());
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty() && !line.starts_with("version")) {
        let expected = "expected bucket, map, width, height, start x, start y, goal x, goal y and length";
        let query = Query::parse(line).ok_or_else(|| FileError::new(path, format!("line {number}: {expected}")))?;
        let ends = [0, 1].map(|end| (end, query.ends[end]));
        if !ends.iter().any(|end| taken.contains(end)) {
            taken.extend(ends);
            queries.push(query);
        }
    }
    if queries.is_empty() { Err(FileError::new(path, "it holds no query")) } else { Ok(queries) }
}

/// The starts and goals of the first `count` queries, at the centres of their cells.
pub(super) fn trips(path: &Path, grid: &Grid, count: usize) -> Result<Vec<[Vec2; 2]>, FileError> {
    let queries = read(path)?;
    let too_few =
        || FileError::new(path, format!("it has only {} queries with starts and goals of their own", queries.len()));
    let centre = |[column, row]: [u32; 2]| {
        grid.origin
            .to_parent(Vec2::new(f64::from(column) + 0.5, grid.height as f64 - f64::from(row) - 0.5) * grid.resolution)
    };
    let trip = |query: &Query| match query.size.map(|cells| cells as usize) {
        size if size == [grid.width, grid.height] => Ok(query.ends.map(centre)),
        [width, height] => {
            Err(FileError::new(path, format!("it is for a map of {width} by {height} cells, unlike this one")))
        }
    };
    queries.get(..count).ok_or_else(too_few)?.iter().map(trip).collect()
}

/// The text of the scenario that a `.scen` file stands for. Its map is where it says, or else beside it.
pub(super) fn scenario_text(path: &Path) -> Result<String, FileError> {
    let queries = read(path)?;
    let named = &queries[0].map;
    let map = if path.with_file_name("").join(named).is_file() {
        named.as_os_str()
    } else {
        named.file_name().unwrap_or_default()
    };
    let longest = queries.iter().map(|query| query.length).fold(0.0, f64::max);
    let formation = serde_json::json!({
        "queries": {"file": path.file_name().unwrap_or_default().to_string_lossy(), "count": queries.len().min(USUAL_COUNT)},
    });
    let time_limit = (PATIENCE * longest).ceil().clamp(300.0, 1e6);
    Ok(serde_json::json!({"map": map.to_string_lossy(), "time_limit": time_limit, "formations": [formation]})
        .to_string())
}
