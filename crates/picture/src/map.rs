//! Pictures from above: runs side by side, and a roadmap with a route.

use std::sync::Arc;

use swarm_report::{Points, Run, Scenery};
use swarm_world::{Bounds, Color, Footprint, Mark, Pose, Shape, Vec2};

use crate::Drawing;
use crate::drawing::{INK, PAPER, circle, rectangle};
use crate::raster::text_width;

const WALL: Color = [74, 80, 96, 255];
const UNMAPPED: Color = [201, 163, 106, 255];
const ROADMAP: Color = [190, 204, 222, 255];
const ROUTE: Color = [204, 51, 17, 255];
/// The height of a caption, and the room around a map, px.
const CAPTION: f64 = 30.0;
const BORDER: f64 = 8.0;
/// A map is never drawn higher than this many widths.
const TALLEST: f64 = 1.5;
const MOST_COLUMNS: usize = 4;

/// A part of the sheet that shows a part of the floor.
#[derive(Clone, Copy)]
struct Panel {
    corner: Vec2,
    size: Vec2,
    bounds: Bounds,
    /// Pixels to the metre.
    scale: f64,
}

impl Panel {
    fn new(bounds: Bounds, width: f64) -> Self {
        let room = Vec2::new(width, TALLEST * width) - 2.0 * BORDER;
        let scale = (room / bounds.size().max(Vec2::splat(0.1))).min_element();
        let size = Vec2::new(width, (CAPTION + bounds.size().y * scale + 2.0 * BORDER).ceil());
        Self { corner: Vec2::ZERO, size, bounds, scale }
    }

    fn place(&self, point: Vec2) -> Vec2 {
        let offset = (point - self.bounds.centre()) * self.scale;
        self.corner + (self.size + CAPTION * Vec2::Y) / 2.0 + offset * Vec2::new(1.0, -1.0)
    }

    fn placed(&self, points: &[Vec2]) -> Vec<Vec<Vec2>> {
        vec![points.iter().map(|&point| self.place(point)).collect()]
    }

    fn caption(&self, sheet: &mut Drawing, text: &str) {
        let size = ((self.size.x - 2.0 * BORDER) / text_width(text)).min(14.0);
        sheet.text(text, self.corner + Vec2::new(BORDER, 0.6 * CAPTION), size, 0.0, INK);
    }

    fn scenery(&self, sheet: &mut Drawing, scenery: &Scenery, with_roadmap: bool) {
        let placed = |points: &Points| self.placed(&points.to_vec());
        if let Some(free) = &scenery.free {
            let [from, to] = [CAPTION * Vec2::Y + BORDER / 2.0, self.size - BORDER / 2.0].map(|at| self.corner + at);
            sheet.area(free.iter().flat_map(placed).chain([rectangle(from, to)]).collect(), WALL);
        }
        if with_roadmap {
            let [starts, ends] = scenery.roadmap.each_ref().map(Points::to_vec);
            sheet.lines(
                starts.into_iter().zip(ends).flat_map(|(start, end)| self.placed(&[start, end])).collect(),
                0.5,
                ROADMAP,
            );
        }
        for (polygons, color) in [(&scenery.obstacles, WALL), (&scenery.unmapped, UNMAPPED)] {
            polygons.iter().for_each(|polygon| sheet.area(placed(polygon), color));
        }
    }

    fn mark(&self, sheet: &mut Drawing, Mark { shape, color }: &Mark) {
        match shape {
            Shape::Disc { centre, radius } => {
                sheet.area(vec![circle(self.place(*centre), radius * self.scale)], *color)
            }
            Shape::Polygon { points } => sheet.area(self.placed(points), *color),
            Shape::Line { points } => sheet.lines(self.placed(points), 1.5, *color),
            Shape::Label { at, text } => sheet.text(text, self.place(*at), 11.0, 0.5, *color),
        }
    }
}

/// One run, unpacked.
struct Pane<'a> {
    caption: &'a str,
    run: &'a Run,
    panel: Panel,
    times: Vec<f64>,
    /// For each track, its positions and its headings.
    tracks: Vec<(Vec<Vec2>, Vec<f64>)>,
}

/// Runs side by side, ready to be drawn at any time.
pub struct Runs<'a> {
    panes: Vec<Pane<'a>>,
    size: Vec2,
}

impl<'a> Runs<'a> {
    /// Lays out runs, each with its caption, on a sheet that is `width` pixels wide.
    pub fn new(runs: &'a [(String, Run)], width: f64) -> Self {
        let columns = runs.len().div_ceil(runs.len().div_ceil(MOST_COLUMNS).max(1)).max(1);
        let bounds = |run: &Run| Bounds { min: run.bounds[0], max: run.bounds[1] };
        let mut size = Vec2::new(width, 0.0);
        let mut panes = Vec::new();
        for row in runs.chunks(columns) {
            let top = size.y;
            for (column, (caption, run)) in row.iter().enumerate() {
                // Runs of one scenario share a scale, so that they can be compared.
                let alike = runs.iter().filter(|(_, other)| other.title == run.title).map(|(_, other)| bounds(other));
                let panel = Panel::new(alike.fold(bounds(run), Bounds::union), width / columns as f64);
                let panel = Panel { corner: Vec2::new(column as f64 * panel.size.x, top), ..panel };
                size.y = size.y.max(top + panel.size.y);
                let tracks =
                    run.tracks.iter().map(|track| (track.positions.to_vec(), track.yaws.thousandths().collect()));
                panes.push(Pane {
                    caption,
                    run,
                    panel,
                    times: run.times.thousandths().collect(),
                    tracks: tracks.collect(),
                });
            }
        }
        Self { panes, size }
    }

    /// The end of the longest run, s.
    pub fn duration(&self) -> f64 {
        self.panes.iter().filter_map(|pane| pane.times.last().copied()).fold(0.0, f64::max)
    }

    /// The robots as they stand at `time`, with their trails so far.
    pub fn draw(&self, time: f64) -> Drawing {
        let mut sheet = Drawing::new(self.size, PAPER);
        self.panes.iter().for_each(|pane| pane.draw(&mut sheet, time));
        sheet
    }
}

impl Pane<'_> {
    fn draw(&self, sheet: &mut Drawing, time: f64) {
        let (Self { run, panel, .. }, frame) =
            (self, self.times.partition_point(|&start| start <= time + 1e-6).saturating_sub(1));
        let time = self.times.get(frame).copied().unwrap_or_default();
        panel.caption(sheet, &format!("{}, at {time:.1} s", self.caption));
        panel.scenery(sheet, &run.scenery, false);
        run.marks.iter().filter(|span| span.covers(time)).for_each(|span| panel.mark(sheet, &span.mark));
        for (track, (positions, _)) in run.tracks.iter().zip(&self.tracks) {
            let width = (track.radius * panel.scale / 4.0).clamp(0.5, 1.5);
            let ring = |goal| circle(panel.place(goal), track.radius * panel.scale / 3.0);
            sheet.lines(track.goals.to_vec().into_iter().map(ring).collect(), width, track.color);
            sheet.lines(panel.placed(positions.get(..=frame).unwrap_or_default()), width, track.color);
        }
        for (track, (positions, yaws)) in run.tracks.iter().zip(&self.tracks) {
            let Some((&position, &yaw)) = positions.get(frame).zip(yaws.get(frame)) else { continue };
            let pose = Pose { position, yaw };
            let outline: Vec<_> = track.outline.to_vec().into_iter().map(|corner| pose.to_parent(corner)).collect();
            sheet.area(panel.placed(&outline), track.color);
            let (centre, radius) = track.core;
            let nose = [centre, centre + radius * Vec2::X].map(|end| pose.to_parent(end));
            sheet.lines(panel.placed(&nose), radius * panel.scale / 5.0, PAPER);
        }
    }
}

/// The roadmap of `scenery` within `area`, and a trip on it.
pub fn roadmap(scenery: &Scenery, area: Bounds, trip: &Trip, caption: &str, width: f64) -> Drawing {
    let panel = Panel::new(area, width);
    let mut sheet = Drawing::new(panel.size, PAPER);
    panel.caption(&mut sheet, caption);
    panel.scenery(&mut sheet, scenery, true);
    sheet.lines(panel.placed(&trip.route), 2.5, ROUTE);
    if let Some(footprint) = &trip.footprint {
        for (leg, end) in trip.route.windows(2).flat_map(|leg| [(leg, leg[0]), (leg, leg[1])]) {
            let pose = Pose { position: end, yaw: (leg[1] - leg[0]).to_angle() };
            let corners = footprint.corners().iter().chain(&footprint.corners()[..1]);
            sheet.lines(panel.placed(&corners.map(|corner| pose.to_parent(*corner)).collect::<Vec<_>>()), 1.0, ROUTE);
        }
    }
    let [start, goal] = trip.ends.map(|end| vec![circle(panel.place(end), (trip.radius * panel.scale).max(4.0))]);
    sheet.area(start, ROUTE);
    sheet.lines(goal, 2.0, ROUTE);
    sheet
}

/// One robot's way from a start to a goal.
pub struct Trip {
    /// The start and the goal.
    pub ends: [Vec2; 2],
    /// The corners between them; none if there is no route.
    pub route: Vec<Vec2>,
    /// Of the discs at the ends, m.
    pub radius: f64,
    /// Drawn at each corner.
    pub footprint: Option<Arc<Footprint>>,
}
