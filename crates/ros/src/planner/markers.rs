//! The fleet and the roadmap, drawn for RViz.

use std::sync::Arc;

use geometry_msgs::msg::{Point, Vector3};
use std_msgs::msg::{ColorRGBA, Header};
use swarm_protocol::Space;
use swarm_roadmap::Roadmap;
use swarm_world::{Footprint, Pose, Segment, Vec2, edges};
use visualization_msgs::msg::{Marker, MarkerArray};

use crate::convert;
use crate::diagnostics::Level;

/// A roadmap with more edges is thinned out, since RViz would choke on it.
const MOST_EDGES: usize = 50_000;
const HEIGHT: f64 = 0.15;
const PARTS: [&str; 7] = ["body", "heading", "label", "selected", "goal", "space", "plan"];

/// What is shown of one robot.
pub struct Portrait {
    pub pose: Pose,
    pub radius: f64,
    pub footprint: Option<Arc<Footprint>>,
    pub label: String,
    pub level: Level,
    pub is_selected: bool,
    pub goal: Option<Vec2>,
    pub space: Option<Space>,
    pub plan: Vec<Vec2>,
}

/// A marker for each part of each robot; those that it has no use for now are deleted.
pub fn fleet(header: &Header, portraits: impl Iterator<Item = Option<Portrait>>) -> MarkerArray {
    let mut markers = Vec::new();
    for (id, portrait) in (0..).zip(portraits) {
        let parts = portrait.map(|portrait| robot(&portrait, own_colour(id))).unwrap_or_default();
        for (part, namespace) in parts.into_iter().zip(PARTS) {
            let marker = part.unwrap_or_else(|| Marker { action: Marker::DELETE, ..Marker::default() });
            markers.push(Marker { header: header.clone(), ns: namespace.into(), id, ..marker });
        }
    }
    MarkerArray { markers }
}

pub fn roadmap(header: Header, roadmap: &Roadmap) -> MarkerArray {
    let edges = roadmap.segments().step_by(roadmap.segments().count().div_ceil(MOST_EDGES).max(1));
    let lines = line(Marker::LINE_LIST, edges.flat_map(|edge| [edge.from, edge.to]), 0.004, rgba([0.3, 0.5, 0.7], 0.3));
    MarkerArray { markers: Vec::from_iter(lines.map(|lines| Marker { header, ns: "roadmap".into(), ..lines })) }
}

fn robot(portrait: &Portrait, colour: [f32; 3]) -> [Option<Marker>; PARTS.len()] {
    let (pose, width) = (portrait.pose, 2.0 * portrait.radius);
    let label_colour = match portrait.level {
        Level::Ok => [0.1, 0.1, 0.1],
        Level::Warn => [0.9, 0.5, 0.0],
        Level::Error => [0.9, 0.0, 0.0],
    };
    let label = shape(Marker::TEXT_VIEW_FACING, pose, 0.5, [0.0, 0.0, 0.1], rgba(label_colour, 1.0));
    let halo = || shape(Marker::CYLINDER, pose, 0.01, [width + 0.15, width + 0.15, 0.01], rgba([1.0, 0.9, 0.0], 0.8));
    let spot = |goal: Vec2| shape(Marker::SPHERE, Pose::new(goal.x, goal.y, 0.0), 0.04, [0.08; 3], rgba(colour, 1.0));
    let outline = |space: Space| {
        let corners = space.corners();
        line(Marker::LINE_STRIP, corners.into_iter().chain([corners[0]]), 0.008, rgba(colour, 0.5))
    };
    let (core, nose) = portrait.footprint.as_ref().map_or((Vec2::ZERO, portrait.radius), |footprint| footprint.core());
    let body = match &portrait.footprint {
        Some(footprint) => {
            Marker { points: prism(footprint), ..shape(Marker::TRIANGLE_LIST, pose, 0.0, [1.0; 3], rgba(colour, 1.0)) }
        }
        None => shape(Marker::CYLINDER, pose, HEIGHT / 2.0, [width, width, HEIGHT], rgba(colour, 1.0)),
    };
    [
        Some(body),
        Some(shape(
            Marker::ARROW,
            Pose { position: pose.to_parent(core), ..pose },
            HEIGHT,
            [nose, 0.03, 0.03],
            rgba([1.0; 3], 1.0),
        )),
        Some(Marker { text: portrait.label.clone(), ..label }),
        portrait.is_selected.then(halo),
        portrait.goal.map(spot),
        portrait.space.and_then(outline),
        line(Marker::LINE_STRIP, portrait.plan.iter().copied(), 0.02, rgba(colour, 0.8)),
    ]
}

/// The triangles of a body's top and sides, each counter-clockwise as seen from outside.
fn prism(footprint: &Footprint) -> Vec<Point> {
    let top = footprint.triangles().into_iter().flatten().map(|corner| (corner, HEIGHT));
    let sides = edges(footprint.corners())
        .flat_map(|Segment { from: a, to: b }| [(a, 0.0), (b, 0.0), (b, HEIGHT), (a, 0.0), (b, HEIGHT), (a, HEIGHT)]);
    top.chain(sides).map(|(corner, z)| Point { x: corner.x, y: corner.y, z }).collect()
}

fn shape(kind: i32, pose: Pose, height: f64, [x, y, z]: [f64; 3], color: ColorRGBA) -> Marker {
    let mut pose = convert::pose_message(pose);
    pose.position.z = height;
    Marker { type_: kind, pose, scale: Vector3 { x, y, z }, color, ..Marker::default() }
}

/// `None` for fewer than two points, which RViz takes for an error.
fn line(kind: i32, points: impl Iterator<Item = Vec2>, width: f64, color: ColorRGBA) -> Option<Marker> {
    let points: Vec<Point> = points.map(convert::point_message).collect();
    (points.len() > 1).then(|| Marker { points, ..shape(kind, Pose::default(), 0.01, [width, 0.0, 0.0], color) })
}

/// Hues a golden angle apart, so that neighbours in the roster differ most.
fn own_colour(id: i32) -> [f32; 3] {
    [0.0, 2.094, 4.189].map(|phase: f32| 0.5 + 0.4 * (2.4 * id as f32 - phase).cos())
}

fn rgba([r, g, b]: [f32; 3], a: f32) -> ColorRGBA {
    ColorRGBA { r, g, b, a }
}
