use crate::{Bounds, Pose, Segment, Vec2};

/// What a map says of one cell, as in `nav_msgs/OccupancyGrid`: 0 to 100, or -1 for unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(pub i8);

impl Cell {
    /// The only kind that robots may enter.
    pub const FREE: Cell = Cell(0);
    /// A wall.
    pub const OCCUPIED: Cell = Cell(100);
    /// Never seen, and so blocked.
    pub const UNKNOWN: Cell = Cell(-1);
}

/// An occupancy grid. Everything outside it is blocked.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Cells in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// A cell's side, m.
    pub resolution: f64,
    /// The lower left corner, and the direction of the rows.
    pub origin: Pose,
    /// Row by row, from the bottom.
    pub cells: Vec<Cell>,
}

impl Grid {
    /// The cell under `point`, or `None` outside the grid.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Option<Cell> {
        // Nearly all maps are unturned, and a sine costs more than all the rest.
        let local = if self.origin.yaw == 0.0 { point - self.origin.position } else { self.origin.to_local(point) };
        let scaled = local / self.resolution;
        let inside =
            scaled.x >= 0.0 && scaled.y >= 0.0 && scaled.x < self.width as f64 && scaled.y < self.height as f64;
        inside.then(|| self.cells[scaled.y as usize * self.width + scaled.x as usize])
    }

    /// The box around the whole grid.
    pub fn bounds(&self) -> Bounds {
        let size = Vec2::new(self.width as f64, self.height as f64) * self.resolution;
        [size * Vec2::X, size, size * Vec2::Y]
            .into_iter()
            .map(|corner| Bounds::around(self.origin.to_parent(corner), 0.0))
            .fold(Bounds::around(self.origin.position, 0.0), Bounds::union)
    }

    /// The borders between free and blocked cells, with straight runs joined.
    pub fn outline(&self) -> Vec<Segment> {
        let along_rows = self.origin.heading() * self.resolution;
        let corner = |x: usize, y: usize| self.origin.position + along_rows * x as f64 + along_rows.perp() * y as f64;
        let is_free =
            |x: usize, y: usize| x < self.width && y < self.height && self.cells[y * self.width + x] == Cell::FREE;
        let mut walls = Vec::new();
        let mut row_run = Run::default();
        let mut column_runs = vec![Run::default(); self.width + 1];
        let row = |y: usize| &self.cells[y * self.width..][..self.width];
        // With no early exit, whole vectors of cells are compared at a time.
        let differs = |y: usize| row(y).iter().zip(row(y - 1)).fold(0, |any, (a, b)| any | (a.0 ^ b.0)) != 0;
        // A row that repeats the one below it begins and ends no wall.
        for y in (0..=self.height).filter(|&y| y == 0 || y == self.height || differs(y)) {
            for (x, column_run) in column_runs.iter_mut().enumerate() {
                let here = i8::from(is_free(x, y));
                let (below, left) = (i8::from(is_free(x, y.wrapping_sub(1))), i8::from(is_free(x.wrapping_sub(1), y)));
                if let Some((from, to)) = row_run.extend(x, here - below) {
                    walls.push(Segment::new(corner(from, y), corner(to, y)));
                }
                if let Some((from, to)) = column_run.extend(y, left - here) {
                    walls.push(Segment::new(corner(x, from), corner(x, to)));
                }
            }
        }
        walls
    }
}

/// A stretch of one grid line along which the free side stays the same.
#[derive(Clone, Copy, Default)]
struct Run {
    start: usize,
    /// 1 when the free side is on the left, -1 when on the right, 0 when the line is no wall here.
    side: i8,
}

impl Run {
    /// Moves on to `index`. Gives the ends of the wall that this closes, ordered so that its left is free.
    #[inline]
    fn extend(&mut self, index: usize, side: i8) -> Option<(usize, usize)> {
        if side == self.side {
            return None;
        }
        let closed = std::mem::replace(self, Run { start: index, side });
        match closed.side {
            1 => Some((closed.start, index)),
            -1 => Some((index, closed.start)),
            _ => None,
        }
    }
}
