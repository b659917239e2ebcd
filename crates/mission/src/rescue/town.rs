//! A town's junctions, roads and buildings: the static data that no message repeats.

use std::ops::{Range, RangeInclusive};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_roadmap::Queue;
use swarm_world::{Bounds, Vec2};

use crate::AreaId;

/// Heat carries this far between the middles of buildings, m.
const HEAT_RANGE: f64 = 3.2;
/// Buildings whose middles are this near catch fire from each other so easily that they are one fire site, m.
const SITE_RANGE: f64 = 1.75;

/// What an [`Area`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AreaKind {
    /// Where roads meet. Robots work from here.
    Junction,
    /// The road between two junctions.
    Road(AreaId, AreaId),
    /// A building, which is reached from this junction.
    Building(AreaId),
}

/// A part of a town.
#[derive(Clone, Debug)]
pub struct Area {
    /// What it is.
    pub kind: AreaKind,
    /// The ground that it covers.
    pub bounds: Bounds,
    /// Its middle.
    pub position: Vec2,
    /// A road's length, m; a building's floor space over all storeys, m².
    pub size: f64,
    /// A junction's roads; the buildings that a building's fire heats.
    pub neighbours: Vec<AreaId>,
}

/// Blocks of up to four buildings on an uneven grid of streets, with the refuge at the origin.
#[derive(Clone, Debug)]
pub struct Town {
    /// Junctions, then roads, then buildings; an [`AreaId`] is an index.
    pub areas: Vec<Area>,
    /// The ids of the junctions.
    pub junctions: Range<AreaId>,
    /// The ids of the roads.
    pub roads: Range<AreaId>,
    /// The ids of the buildings.
    pub buildings: Range<AreaId>,
    /// The junction where victims are safe and tanks are filled.
    pub refuge: AreaId,
    /// The clusters of buildings within which fire spreads easily.
    pub fire_sites: Vec<Vec<AreaId>>,
}

/// The shortest ways from every junction to one.
pub(super) struct Ways {
    /// Infinite if there is none, m.
    pub length: Vec<f64>,
    /// The road to take first.
    pub first_road: Vec<Option<AreaId>>,
}

impl Town {
    /// How many streets a town can have each way.
    pub const STREETS: RangeInclusive<usize> = 3..=12;
    /// The size of the towns that the shipped priorities were learned on.
    pub const USUAL_STREETS: [usize; 2] = [6, 5];

    /// The town of this number, with `columns` by `rows` junctions, each within [`Town::STREETS`].
    pub fn generate(number: u64, [columns, rows]: [usize; 2]) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(number);
        let ((xs, column), (ys, row)) = (streets(columns, &mut random), streets(rows, &mut random));
        let junction = |column: usize, row: usize| row * columns + column;
        let grid = || (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        let mut town = Self {
            areas: Vec::new(),
            junctions: 0..columns * rows,
            roads: 0..0,
            buildings: 0..0,
            refuge: junction(column, row),
            fire_sites: Vec::new(),
        };
        for (column, row) in grid() {
            town.add(AreaKind::Junction, xs[column].clone(), ys[row].clone(), 0.0);
        }
        let between = |streets: &[Range<f64>], index: usize| streets[index].end..streets[index + 1].start;
        for (column, row) in grid() {
            let from = junction(column, row);
            if column + 1 < columns {
                town.add_road(from, from + 1, between(&xs, column), ys[row].clone());
            }
            if row + 1 < rows {
                town.add_road(from, from + columns, xs[column].clone(), between(&ys, row));
            }
        }
        town.roads = town.junctions.end..town.areas.len();
        for (column, row) in grid().filter(|&(column, row)| column + 1 < columns && row + 1 < rows) {
            let half = |span: Range<f64>, which: usize| {
                let middle = span.start.midpoint(span.end);
                if which == 0 { span.start..middle } else { middle..span.end }
            };
            for (east, north) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let (x, y) = (half(between(&xs, column), east), half(between(&ys, row), north));
                let size = (x.end - x.start) * (y.end - y.start) * f64::from(random.random_range(1..=3));
                if random.random_bool(0.85) {
                    town.add(AreaKind::Building(junction(column + east, row + north)), x, y, size);
                }
            }
        }
        town.buildings = town.roads.end..town.areas.len();
        for building in town.buildings.clone() {
            let is_near = |&other: &AreaId| other != building && town.distance(building, other) < HEAT_RANGE;
            town.areas[building].neighbours = town.buildings.clone().filter(is_near).collect();
        }
        town.cluster_fire_sites();
        town
    }

    /// The outline of each building.
    pub fn obstacles(&self) -> impl Iterator<Item = Vec<Vec2>> {
        self.areas[self.buildings.clone()].iter().map(|area| area.bounds.corners().to_vec())
    }

    /// The junction from which a robot works on `area`; of a road, its first.
    pub fn entrance(&self, area: AreaId) -> AreaId {
        match self.areas[area].kind {
            AreaKind::Junction => area,
            AreaKind::Road(junction, _) | AreaKind::Building(junction) => junction,
        }
    }

    /// The junction that is nearest to `position`.
    pub fn junction_at(&self, position: Vec2) -> AreaId {
        let distance = |junction: &AreaId| self.areas[*junction].position.distance_squared(position);
        self.junctions.clone().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.refuge)
    }

    /// Where `road` leads from `junction`.
    pub fn across(&self, road: AreaId, junction: AreaId) -> AreaId {
        match self.areas[road].kind {
            AreaKind::Road(first, second) if first == junction => second,
            _ => self.entrance(road),
        }
    }

    pub(super) fn distance(&self, from: AreaId, to: AreaId) -> f64 {
        self.areas[from].position.distance(self.areas[to].position)
    }

    pub(super) fn ways_to(&self, junction: AreaId, is_open: impl Fn(AreaId) -> bool) -> Ways {
        let count = self.junctions.len();
        let mut ways = Ways { length: vec![f64::INFINITY; count], first_road: vec![None; count] };
        let mut queue = Queue::default();
        ways.length[junction] = 0.0;
        queue.push(0.0, junction as u32);
        while let Some((_, here)) = queue.pop() {
            let here = here as AreaId;
            for &road in self.areas[here].neighbours.iter().filter(|&&road| is_open(road)) {
                let (there, length) = (self.across(road, here), ways.length[here] + self.areas[road].size);
                if length + 1e-9 < ways.length[there] {
                    (ways.length[there], ways.first_road[there]) = (length, Some(road));
                    queue.push(length as f32, there as u32);
                }
            }
        }
        ways
    }

    fn add(&mut self, kind: AreaKind, x: Range<f64>, y: Range<f64>, size: f64) {
        let bounds = Bounds { min: Vec2::new(x.start, y.start), max: Vec2::new(x.end, y.end) };
        self.areas.push(Area { kind, bounds, position: bounds.centre(), size, neighbours: Vec::new() });
    }

    fn add_road(&mut self, from: AreaId, to: AreaId, x: Range<f64>, y: Range<f64>) {
        let road = self.areas.len();
        self.areas[from].neighbours.push(road);
        self.areas[to].neighbours.push(road);
        self.add(AreaKind::Road(from, to), x, y, self.distance(from, to));
    }

    /// Single-linkage clustering.
    fn cluster_fire_sites(&mut self) {
        let mut left: Vec<AreaId> = self.buildings.clone().rev().collect();
        while let Some(first) = left.pop() {
            let (mut site, mut next) = (vec![first], 0);
            while let Some(&member) = site.get(next) {
                site.extend(left.extract_if(.., |other| self.distance(member, *other) < SITE_RANGE));
                next += 1;
            }
            self.fire_sites.push(site);
        }
    }
}

/// The stretch that each street takes up along one axis, and which inner street is centred on zero.
fn streets(count: usize, random: &mut Pcg64Mcg) -> (Vec<Range<f64>>, usize) {
    let mut edge = 0.0;
    let mut lay = |_| {
        let street = edge..edge + random.random_range(1.0..1.4);
        edge = street.end + random.random_range(1.2..1.9);
        street
    };
    let streets: Vec<Range<f64>> = (0..count).map(&mut lay).collect();
    let central = random.random_range(1..count as u32 - 1) as usize;
    let zero = streets[central].start.midpoint(streets[central].end);
    (streets.into_iter().map(|street| street.start - zero..street.end - zero).collect(), central)
}
