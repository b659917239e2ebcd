//! The `shapes-*` rows: our interference queries against parry2d's.

use std::f64::consts::TAU;
use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use parry2d_f64::math::Pose as Isometry;
use parry2d_f64::query::details::distance_support_map_support_map as gjk;
use parry2d_f64::query::{distance, intersection_test};
use parry2d_f64::shape::{ConvexPolygon, Polyline, Segment as Edge, Shape, SupportMap};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_avoid::separation;
use swarm_world::{ConvexHierarchy, Floor, Footprint, ObbTree, Pose, Segment, Vec2, edges};

use crate::Options;
use crate::measure::timed;
use crate::results::{Case, Row};

const CORNERS: [usize; 7] = [4, 8, 16, 32, 100, 1_000, 10_000];
const QUERIES: usize = 1_000;
/// Each side repeats its queries for at least this long in a turn, s.
const LEAST_TIME: f64 = 0.005;
/// Both sides' answers must be this near, m.
const AGREEMENT: f64 = 1e-5;
const HERE: Isometry = Isometry::IDENTITY;

type CaseOfSize = fn(&Options, usize) -> Result<Case>;

pub fn rows(options: &Options) -> Result<Vec<Row>> {
    let by_corners: [(&str, &str, CaseOfSize); 6] = [
        ("shapes-tree-gap", "parry2d's Polyline", tree_gap),
        ("shapes-tree-meets", "parry2d's Polyline", tree_meets),
        ("shapes-hierarchy-extreme", "parry2d's ConvexPolygon", hierarchy_extreme),
        ("shapes-hierarchy-gap", "parry2d's GJK", hierarchy_gap),
        ("shapes-hierarchy-in-gjk", "parry2d's ConvexPolygon", hierarchy_in_gjk),
        ("shapes-separation", "parry2d's GJK", by_program),
    ];
    let mut rows = Vec::new();
    for (name, peer, case) in by_corners {
        let cases = CORNERS.iter().map(|&corners| case(options, corners)).collect::<Result<_>>().context(name)?;
        rows.push(Row::mean_of(name, peer, "ns", 1.0, cases));
    }
    let halls = [(100, 0.0), (100, 0.7), (1_000, 0.0), (1_000, 0.7)];
    let cases = halls.iter().map(|&(count, slant)| walls(options, count, slant)).collect::<Result<_>>()?;
    rows.push(Row::mean_of("shapes-walls", "parry2d's Polyline", "ns", 1.0, cases));
    Ok(rows)
}

/// From a concave outline to a piece of wall.
fn tree_gap(options: &Options, corners: usize) -> Result<Case> {
    let (tree, polyline) = both_trees(edges(&flower(corners)).collect());
    let ours = |piece: &Segment| tree.gap(piece, f64::INFINITY);
    race(options, corners, &pieces(1.0), ours, |piece| gap(&polyline, piece))
}

/// Whether two concave outlines cross.
fn tree_meets(options: &Options, corners: usize) -> Result<Case> {
    let (tree, polyline) = both_trees(edges(&flower(corners)).collect());
    let theirs = |pose: &Pose| intersection_test(&HERE, &polyline, &isometry(pose), &polyline);
    let theirs = |pose: &Pose| theirs(pose).is_ok_and(|found| found.intersecting).into();
    race(options, corners, &poses(1.0), |pose| tree.meets(&tree, *pose).into(), theirs)
}

fn hierarchy_extreme(options: &Options, corners: usize) -> Result<Case> {
    let (hierarchy, polygon) = both_hulls(corners)?;
    let directions: Vec<_> = poses(1.0).iter().map(Pose::heading).collect();
    race(options, corners, &directions, |way| hierarchy.extreme(*way).x, |way| polygon.local_support_point(*way).x)
}

/// From a convex body to a piece of wall.
fn hierarchy_gap(options: &Options, corners: usize) -> Result<Case> {
    let ((hierarchy, polygon), pieces) = (both_hulls(corners)?, pieces(1.0));
    let theirs = |piece: &Segment| gjk(&HERE, &polygon, &Edge::new(piece.from, piece.to));
    let case = race(options, corners, &pieces, |piece| hierarchy.gap(piece), theirs)?;
    let (tree, footprint) = (ObbTree::new(edges(&oval(corners))), Footprint::new(oval(corners))?);
    let by_tree = nanoseconds(options, &pieces, |piece| tree.gap(piece, f64::INFINITY));
    let as_guard = nanoseconds(options, &pieces, |piece| footprint.is_within(piece, 0.05).into());
    Ok(Case { note: format!("the tree takes {by_tree:.0}, and a footprint's is_within {as_guard:.0}"), ..case })
}

/// Between two convex bodies, by parry2d's GJK on either support map.
fn hierarchy_in_gjk(options: &Options, corners: usize) -> Result<Case> {
    let ((hierarchy, polygon), poses) = (both_hulls(corners)?, poses(1.5).iter().map(isometry).collect::<Vec<_>>());
    race(options, corners, &poses, |pose| gjk(pose, &hierarchy, &hierarchy), |pose| gjk(pose, &polygon, &polygon))
}

/// Between two convex bodies that are given in one frame.
fn by_program(options: &Options, corners: usize) -> Result<Case> {
    let ours = oval(corners);
    let polygon = |corners| ConvexPolygon::from_convex_polyline_unmodified(corners).context("no polygon");
    let placed = |pose: &Pose| polygon(ours.iter().map(|corner| pose.to_parent(*corner)).collect());
    let others = poses(1.5).iter().take(100_000 / corners).map(placed).collect::<Result<Vec<_>>>()?;
    let body = polygon(ours.clone())?;
    let program = |other: &ConvexPolygon| separation(body.points(), other.points()).map_or(0.0, |found| found.gap);
    race(options, corners, &others, program, |other| gjk(&HERE, &body, other))
}

/// From a short move to the nearest of `count` parallel walls, 2 m apart and as long as the hall is wide.
fn walls(options: &Options, count: usize, slant: f64) -> Result<Case> {
    let (half, turn) = (count as f64, Vec2::from_angle(slant));
    let wall = |index| [-half, half].map(|x| turn.rotate(Vec2::new(x, 2.0 * index as f64 - half)));
    let (tree, polyline) = both_trees((0..count).map(wall).map(|[from, to]| Segment::new(from, to)).collect());
    let moves = pieces(0.7 * half);
    let case = race(options, count, &moves, |path| tree.gap(path, f64::INFINITY), |path| gap(&polyline, path))?;

    let floor = Floor::new(None, (0..count).map(|index| wall(index).to_vec()).collect());
    let by_tree = nanoseconds(options, &moves, |path| tree.is_within(path, 0.3).into());
    let by_buckets = nanoseconds(options, &moves, |path| floor.is_passable(*path, 0.3).into());
    let note = format!("a disc's move: the tree takes {by_tree:.0}, and a floor's buckets {by_buckets:.0}");
    Ok(Case { case: format!("{count} walls at {:.0}°", slant.to_degrees()), note, ..case })
}

fn race<Q>(
    options: &Options,
    corners: usize,
    queries: &[Q],
    ours: impl Fn(&Q) -> f64,
    theirs: impl Fn(&Q) -> f64,
) -> Result<Case> {
    let worst = queries.iter().map(|query| (ours(query) - theirs(query)).abs()).fold(0.0, f64::max);
    ensure!(worst < AGREEMENT, "for {corners}, our answer and parry2d's differ by {worst}");
    let times = (nanoseconds(options, queries, ours), nanoseconds(options, queries, theirs));
    Ok(Case::new(format!("{corners} corners"), times.0, times.1, String::new()))
}

fn nanoseconds<Q>(options: &Options, queries: &[Q], answer: impl Fn(&Q) -> f64) -> f64 {
    let seconds = |rounds: usize| {
        timed(|| (0..rounds).flat_map(|_| queries).for_each(|query| _ = black_box(answer(black_box(query))))).1
    };
    let rounds = (LEAST_TIME / seconds(1)).ceil() as usize;
    let least = (0..options.repeats).map(|_| seconds(rounds)).fold(f64::INFINITY, f64::min);
    1e9 * least / (rounds * queries.len()) as f64
}

fn gap(shape: &dyn Shape, piece: &Segment) -> f64 {
    distance(&HERE, shape, &HERE, &Edge::new(piece.from, piece.to)).map_or(f64::INFINITY, |found| found.distance)
}

/// About a cart's size.
fn oval(corners: usize) -> Vec<Vec2> {
    (0..corners).map(|index| Vec2::from_angle(TAU * index as f64 / corners as f64) * Vec2::new(0.5, 0.3)).collect()
}

/// The oval, with five deep hollows.
fn flower(corners: usize) -> Vec<Vec2> {
    let share = |index: usize| 0.7 + 0.3 * (5.0 * TAU * index as f64 / corners as f64).cos();
    oval(corners).into_iter().enumerate().map(|(index, corner)| corner * share(index)).collect()
}

fn both_trees(segments: Vec<Segment>) -> (ObbTree, Polyline) {
    let ends = segments.iter().flat_map(|segment| [segment.from, segment.to]).collect();
    let pairs = (0..segments.len() as u32).map(|index| [2 * index, 2 * index + 1]).collect();
    (ObbTree::new(segments), Polyline::new(ends, Some(pairs)))
}

fn both_hulls(corners: usize) -> Result<(ConvexHierarchy, ConvexPolygon)> {
    let hierarchy = ConvexHierarchy::new(&oval(corners));
    hierarchy.zip(ConvexPolygon::from_convex_polyline_unmodified(oval(corners))).context("no polygon")
}

/// At random, up to `reach` from the origin along each axis.
fn poses(reach: f64) -> Vec<Pose> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut draw = |reach: f64| random.random_range(-reach..reach);
    (0..QUERIES).map(|_| Pose::new(draw(reach), draw(reach), draw(TAU / 2.0))).collect()
}

/// Half a metre long, as a floor's pieces of wall are.
fn pieces(reach: f64) -> Vec<Segment> {
    poses(reach).iter().map(|pose| Segment::new(pose.position, pose.to_parent(Vec2::X / 2.0))).collect()
}

fn isometry(pose: &Pose) -> Isometry {
    Isometry::new(pose.position, pose.yaw)
}
