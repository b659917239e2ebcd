//! A first try at one body's route, on a small roadmap that is drawn for that query alone.
//!
//! Its places lie along the route of the body's core, drawn onto the medial axis, and more are thrown where the search
//! comes to an end. A drive is checked only when the search is about to take it. Where this fails, the whole roadmap
//! has the last word.

use rustc_hash::FxHashMap;
use swarm_world::{Pose, Segment, Vec2};

use super::{Arrival, Leg, LocalPlanner, Motion, PoseRoadmap, Station, places};
use crate::medial_axis::inflate;
use crate::{Queue, path_length};

/// How often more places are thrown.
const EXPANSIONS: u64 = 8;
/// The weight of the way still to go, against that of the way so far.
const HASTE: f64 = 2.5;
/// A drive that begins with a turn waits as if it were this much longer, m.
const SWERVE: f64 = 1.5;
/// Places are drawn away from walls until the body can turn round with this much to spare, m.
const SPARE: f64 = 0.06;

struct Place {
    position: Vec2,
    /// About how far the goal is.
    to_go: f64,
    /// The visits that stand here.
    visits: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Visit {
    station: Station,
    yaw: f64,
    cost: f64,
    to_go: f64,
    parent: Option<usize>,
}

struct Sketch<'a> {
    roadmap: &'a PoseRoadmap,
    places: Vec<Place>,
    /// The places in each square whose side is the longest edge.
    squares: FxHashMap<[i32; 2], Vec<usize>>,
    visits: Vec<Visit>,
    /// Unchecked drives, each from a visit to a place, and the queue of their indices.
    drives: Vec<(usize, usize)>,
    queue: Queue,
}

impl PoseRoadmap {
    /// The stations from `departure`, where the body faces `yaw`, to `arrival`.
    pub(super) fn sketch(&self, departure: Station, yaw: f64, arrival: &Arrival) -> Option<Vec<Station>> {
        let (start, goal) = (departure.position, arrival.station.position);
        if self.leg_to(&departure, yaw, arrival).is_some() {
            return Some(vec![departure, arrival.station]);
        }
        let guide = self.core.route(start, goal).ok()?;
        let (places, squares, visits, drives, queue) = Default::default();
        let mut sketch = Sketch { roadmap: self, places, squares, visits, drives, queue };
        let length = path_length(&guide);
        sketch.add_along(&guide, |done| length - done);
        // A body that cannot turn where it starts must first drive on, and likewise come in to its goal from behind.
        sketch.add_way_out(&departure, yaw, length);
        sketch.add_way_out(&arrival.station, arrival.station.headings.middle + std::f64::consts::PI, 0.0);
        sketch.visit(Visit { station: departure, yaw, cost: 0.0, to_go: length, parent: None });

        for expansion in 0..=EXPANSIONS {
            if expansion > 0 {
                sketch.thicken(self.core.seed ^ (expansion - 1));
            }
            if let Some(last) = sketch.search(arrival) {
                let back = std::iter::successors(Some(last), |&visit| sketch.visits[visit].parent);
                let mut stations: Vec<_> = back.map(|visit| sketch.visits[visit].station).collect();
                stations.reverse();
                stations.push(arrival.station);
                return Some(stations);
            }
        }
        None
    }
}

impl Sketch<'_> {
    /// Adds places along a line. `to_go` takes the length of it that lies behind.
    fn add_along(&mut self, line: &[Vec2], to_go: impl Fn(f64) -> f64) {
        let PoseRoadmap { core, footprint, margin, spacing, .. } = self.roadmap;
        let (turning, body) = (footprint.radius() + margin, footprint.bounds());
        let (mut done, mut last_ball, mut last_kept) = (0.0, None, Vec2::INFINITY);
        for piece in line.windows(2).flat_map(|ends| Segment::new(ends[0], ends[1]).pieces(spacing / 2.0)) {
            done += piece.length();
            let ball = inflate(&core.floor, piece.to, core.radius(), turning + SPARE);
            let (centre, radius) = ball.as_ref().map_or((piece.to, turning + SPARE), |ball| (ball.centre, ball.radius));
            let passage = ball.filter(|ball| ball.in_passage && ball.radius < turning);
            let onwards = piece.to - piece.from;
            let passage = passage.map(|ball| (ball.centre, ball.axis * ball.axis.dot(onwards).signum()));

            // The body must line up with a passage before its nose is in, and stay so until its tail is out.
            let mouth = match (last_ball, passage) {
                (Some((_, None)) | None, Some(passage)) => Some((passage, -1.0)),
                (Some((_, Some(passage))), None) => Some((passage, 1.0)),
                _ => None,
            };
            if let Some(((middle, along), outwards)) = mouth {
                let middle = middle - along.perp() * body.min.y.midpoint(body.max.y);
                for stride in 1..=(turning / spacing).ceil() as u32 + 1 {
                    let ahead = outwards * spacing * f64::from(stride);
                    self.add(middle + along * ahead, to_go(done + ahead));
                }
            }
            // Where nothing changes, few places do.
            let is_even = last_ball.is_some_and(|(last, _): (f64, _)| (last - radius).abs() < 1e-6);
            if !is_even || centre.distance(last_kept) > 1.4 * spacing {
                self.add(centre, to_go(done));
                last_kept = centre;
            }
            // In a cramped bend the ends need the room, so the body turns nearer to the inner corner.
            if !is_even && radius < turning {
                let inwards = (piece.to - centre).normalize_or_zero() * (turning + SPARE / 4.0 - radius);
                self.add(centre + inwards * std::f64::consts::SQRT_2, to_go(done));
            }
            last_ball = Some((radius, passage));
        }
    }

    /// Adds places straight on from a station where the body cannot turn round, to just past one where it can.
    fn add_way_out(&mut self, station: &Station, yaw: f64, to_go: f64) {
        let PoseRoadmap { core, footprint, margin, spacing, .. } = self.roadmap;
        let turning = footprint.radius() + margin;
        if station.clearance > turning {
            return;
        }
        let ahead = (0..).map(|step| station.position + Vec2::from_angle(yaw) * spacing * f64::from(step));
        let free = ahead.take_while(|&point| core.floor.clearance(point, core.radius()) >= core.radius());
        let mut line: Vec<Vec2> = Vec::new();
        for point in free {
            line.push(point);
            if matches!(line[..], [.., before, _, _, _] if core.floor.nearest_wall(before, turning).is_none()) {
                break;
            }
        }
        self.add_along(&line, |done| to_go + done);
    }

    fn add(&mut self, position: Vec2, to_go: f64) {
        if self.roadmap.core.floor.is_free(position) {
            self.squares.entry(self.square(position)).or_default().push(self.places.len());
            self.places.push(Place { position, to_go: to_go.max(0.0), visits: Vec::new() });
        }
    }

    /// Throws places around the visit that came nearest, and offers them to the visits there.
    fn thicken(&mut self, seed: u64) {
        let Some(&nearest) = self.visits.iter().min_by(|a, b| a.to_go.total_cmp(&b.to_go)) else { return };
        let (spot, first_new) = (Pose { position: nearest.station.position, yaw: nearest.yaw }, self.places.len());
        for pose in places::around(&self.roadmap.local_planner(), spot, self.roadmap.spacing, seed) {
            self.add(pose.position, nearest.to_go + pose.position.distance(spot.position));
        }
        for visit in 0..self.visits.len() {
            if self.visits[visit].station.position.distance(spot.position) < 2.0 * self.roadmap.longest_edge() {
                self.offer(visit, first_new);
            }
        }
    }

    /// Goes on until a visit has a leg to `arrival`, or no drive is left.
    fn search(&mut self, arrival: &Arrival) -> Option<usize> {
        while let Some((_, drive)) = self.queue.pop() {
            let Some(visit) = self.take(self.drives[drive as usize]) else { continue };
            self.places[self.drives[drive as usize].1].visits.push(self.visits.len());
            self.visit(visit);
            if self.roadmap.is_in_reach(&visit.station, arrival.station.position)
                && self.roadmap.leg_to(&visit.station, visit.yaw, arrival).is_some()
            {
                return Some(self.visits.len() - 1);
            }
        }
        None
    }

    /// The visit that a drive leads to, if the drive is free and the visit new.
    fn take(&self, (parent, place): (usize, usize)) -> Option<Visit> {
        let (from, place) = (&self.visits[parent], &self.places[place]);
        let offset = place.position - from.station.position;
        let (heading, length) = (offset.to_angle(), offset.length());
        let local = LocalPlanner { margin: from.station.margin, ..self.roadmap.local_planner() };
        if place.visits.iter().any(|&visit| self.visits[visit].station.headings.contains(heading))
            || !from.station.headings.contains(heading)
            || !local.is_free(Pose { position: from.station.position, yaw: heading }, Motion::Drive(length))
        {
            return None;
        }
        let headings = self.roadmap.local_planner().headings_from(Pose { position: place.position, yaw: heading })?;
        let station = self.roadmap.station_at(place.position, headings, self.roadmap.margin);
        let Leg { yaw, cost, .. } = self.roadmap.turns_of_leg(&from.station, from.yaw, &station, None);
        Some(Visit { station, yaw, cost: from.cost + cost + length, to_go: place.to_go, parent: Some(parent) })
    }

    fn visit(&mut self, visit: Visit) {
        self.visits.push(visit);
        self.offer(self.visits.len() - 1, 0);
    }

    /// Queues the drives from a visit to the places from `first` on that it can face.
    fn offer(&mut self, visit: usize, first: usize) {
        let (Visit { station, yaw, cost, .. }, reach) = (self.visits[visit], self.roadmap.longest_edge());
        let (axis, cosine) = (Vec2::from_angle(station.headings.middle), station.headings.half.cos());
        let facing = Vec2::from_angle(yaw);
        let [x, y] = self.square(station.position);
        let squares = (0..9).filter_map(|index| self.squares.get(&[x + index % 3 - 1, y + index / 3 - 1]));
        for &place in squares.flatten().filter(|place| **place >= first) {
            let offset = self.places[place].position - station.position;
            let length = offset.length();
            if (0.02..=reach).contains(&length) && offset.dot(axis) >= length * cosine {
                let swerve = (facing.distance(offset / length) * 10.0).min(1.0) * SWERVE;
                self.queue
                    .push((cost + length + swerve + HASTE * self.places[place].to_go) as f32, self.drives.len() as u32);
                self.drives.push((visit, place));
            }
        }
    }

    fn square(&self, position: Vec2) -> [i32; 2] {
        (position / self.roadmap.longest_edge()).floor().as_ivec2().to_array()
    }
}
