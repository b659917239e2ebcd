//! Rooms in rows and columns, joined by doors and one-lane corridors, with dead-end bays and pillars.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use swarm_world::{Pose, Vec2};

/// From one coordinate to another along an axis.
type Span = (f64, f64);

pub struct FloorPlan {
    pub solids: Vec<Vec<Vec2>>,
    pub unmapped: Vec<Vec<Vec2>>,
    /// The plan fills the box from its frame's origin to `size`.
    pub frame: Pose,
    pub size: Vec2,
}

/// Rooms for at least `area` square metres, in which a disc of radius `widest` gets about. They are all connected for
/// one of radius `through_doors`.
pub fn generate(random: &mut Pcg64Mcg, widest: f64, through_doors: f64, area: f64) -> FloorPlan {
    let least_side = (8.0 * widest).max(2.2);
    let rooms = ((area / (least_side + 1.0).powi(2)).ceil() as usize).max(random.random_range(1..=4));
    let rows = random.random_range(1..=rooms.isqrt());
    let (across, up) = (spans(random, rooms.div_ceil(rows), least_side), spans(random, rows, least_side));
    let frame =
        Pose::new(random.random_range(-20.0..20.0), random.random_range(-20.0..20.0), random.random_range(-3.2..3.2));
    let size = Vec2::new(across[across.len() - 1].1, up[up.len() - 1].1);
    let mut plan = FloorPlan { solids: Vec::new(), unmapped: Vec::new(), frame, size };

    let doors = choose_doors(random, across.len(), up.len());
    for (column, &x) in across.iter().enumerate() {
        for (row, &y) in up.iter().enumerate() {
            let (has_door, is_inner) = (
                doors.contains(&(column, row)),
                (1..across.len() - 1).contains(&column) && (1..up.len() - 1).contains(&row),
            );
            match (column % 2 == 1, row % 2 == 1) {
                // One room stays empty, so that there is somewhere to pass.
                (true, true) if (column, row) == (1, 1) => {}
                (true, true) => plan.furnish(random, x, y, widest),
                (false, true) if is_inner => plan.solids.extend(
                    wall(random, x, y, through_doors, has_door).into_iter().map(|(x, y)| rectangle(frame, x, y)),
                ),
                (true, false) if is_inner => plan.solids.extend(
                    wall(random, y, x, through_doors, has_door).into_iter().map(|(y, x)| rectangle(frame, x, y)),
                ),
                _ => plan.solids.push(rectangle(frame, x, y)),
            }
        }
    }
    plan
}

impl FloorPlan {
    fn furnish(&mut self, random: &mut Pcg64Mcg, x: Span, y: Span, widest: f64) {
        let largest = (x.1 - x.0).min(y.1 - y.0) / 2.0 - 2.0 * widest - 0.5;
        if largest > 0.1 && random.random_bool(0.4) {
            let centre = self.frame.to_parent(Vec2::new(x.0.midpoint(x.1), y.0.midpoint(y.1)));
            let (radius, corners) = (random.random_range(0.1..largest.min(0.7)), random.random_range(3..9));
            let corner = |index| {
                centre + Vec2::from_angle(std::f64::consts::TAU * f64::from(index) / f64::from(corners)) * radius
            };
            let kind = if random.random_bool(0.25) { &mut self.unmapped } else { &mut self.solids };
            kind.push((0..corners).map(corner).collect());
        }
    }
}

/// Walls and rooms in turn along one axis, with a wall at each end. A door in a thick wall is a corridor.
fn spans(random: &mut Pcg64Mcg, rooms: usize, least_side: f64) -> Vec<Span> {
    let mut end = 0.0;
    let mut next = |index: usize| {
        let length = match index % 2 {
            1 => least_side + random.random_range(0.0..2.0),
            _ if index > 0 && index < 2 * rooms && random.random_bool(0.4) => random.random_range(0.5..3.0),
            _ => 0.1,
        };
        end += length;
        (end - length, end)
    };
    (0..=2 * rooms).map(&mut next).collect()
}

/// The walls of a random spanning tree over the rooms, and a few more.
fn choose_doors(random: &mut Pcg64Mcg, columns: usize, rows: usize) -> Vec<(usize, usize)> {
    let inner = (1..columns - 1).flat_map(|column| (1..rows - 1).map(move |row| (column, row)));
    let mut walls: Vec<(usize, usize)> = inner.filter(|(column, row)| (column + row) % 2 == 1).collect();
    walls.shuffle(random);
    let mut wing: Vec<usize> = (0..columns * rows).collect();
    walls.retain(|&(column, row)| {
        let (here, stride) = (row * columns + column, if column % 2 == 0 { 1 } else { columns });
        let (one, other) = (wing[here - stride], wing[here + stride]);
        wing.iter_mut().filter(|wing| **wing == one).for_each(|wing| *wing = other);
        one != other || random.random_bool(0.3)
    });
    walls
}

/// The blocks of a wall that has a door, a dead-end bay, or neither.
fn wall(random: &mut Pcg64Mcg, through: Span, along: Span, widest: f64, has_door: bool) -> Vec<(Span, Span)> {
    let width = 2.0 * widest + 0.1 + 0.7 * random.random::<f64>().powi(2);
    let opening = random.random_range(along.0..along.1 - width);
    let jambs = vec![(through, (along.0, opening)), (through, (opening + width, along.1))];
    match (has_door, through.1 - through.0 > 0.5) {
        (true, _) => jambs,
        (false, true) => [jambs, vec![((through.1 - 0.1, through.1), along)]].concat(),
        (false, false) => vec![(through, along)],
    }
}

fn rectangle(frame: Pose, x: Span, y: Span) -> Vec<Vec2> {
    [(x.0, y.0), (x.1, y.0), (x.1, y.1), (x.0, y.1)].map(|corner| frame.to_parent(corner.into())).to_vec()
}
