//! Placing discs so that none overlaps another.

use std::collections::HashMap;

use swarm_world::Vec2;

/// The discs so far, in square cells.
pub struct Spread {
    widest: f64,
    cells: HashMap<[i32; 2], Vec<(Vec2, f64)>>,
}

impl Spread {
    /// For discs whose diameter is at most `widest`.
    pub fn new(widest: f64) -> Self {
        Self { widest, cells: HashMap::new() }
    }

    /// Adds the disc unless it overlaps one.
    pub fn try_add(&mut self, centre: Vec2, radius: f64) -> bool {
        let [x, y] = (centre / self.widest).floor().as_ivec2().to_array();
        let around = (0..9).filter_map(|index| self.cells.get(&[x + index % 3 - 1, y + index / 3 - 1]));
        let fits = around.flatten().all(|(other, other_radius)| other.distance(centre) > radius + other_radius);
        if fits {
            self.cells.entry([x, y]).or_default().push((centre, radius));
        }
        fits
    }
}
