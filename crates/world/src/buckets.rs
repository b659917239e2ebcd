use std::ops::Range;

use crate::{Bounds, Segment, Vec2};

/// Items sorted into square cells by one point each, so that a box query reads one slice for each row.
#[derive(Clone, Debug)]
pub struct Buckets<T> {
    origin: Vec2,
    cells_per_metre: f64,
    columns: usize,
    rows: usize,
    /// Where each cell's items begin, and one more entry for the end.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// Sorts `items` into cells of side `cell`, or larger where the items are so sparse that most would be empty.
    pub fn new(items: &[T], cell: f64, point: impl Fn(&T) -> Vec2) -> Self {
        let bounds = Bounds::of(items.iter().map(&point)).unwrap_or(Bounds::around(Vec2::ZERO, 0.0));
        let size = bounds.size();
        let most_cells = (16 * items.len() + 16) as f64;
        let cell = cell.max((size.x * size.y / most_cells).sqrt()).max(size.max_element() / most_cells);
        let (columns, rows) = ((size.x / cell) as usize + 1, (size.y / cell) as usize + 1);
        let mut buckets = Self {
            origin: bounds.min,
            cells_per_metre: 1.0 / cell,
            columns,
            rows,
            starts: vec![0; columns * rows + 1],
            items: items.to_vec(),
        };

        let homes: Vec<usize> =
            items.iter().map(|item| buckets.cell(point(item))).map(|(x, y)| y * columns + x).collect();
        for &home in &homes {
            buckets.starts[home] += 1;
        }
        // Most cells are empty, and a run of empty ones is filled at once.
        let mut total = 0;
        for run in buckets.starts.chunks_mut(16) {
            if run.iter().fold(0, |any, count| any | count) == 0 {
                run.fill(total);
                continue;
            }
            for count in run {
                total += *count;
                *count = total;
            }
        }
        for (item, &home) in items.iter().zip(&homes).rev() {
            buckets.starts[home] -= 1;
            buckets.items[buckets.starts[home] as usize] = *item;
        }
        buckets
    }

    /// Every item, cell by cell.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items whose points are in `bounds`, and some that are just outside.
    #[inline]
    pub fn near(&self, bounds: Bounds) -> impl Iterator<Item = &T> {
        self.rows(bounds).flat_map(|row| &self.items[row])
    }

    /// The same as [`Buckets::near`], as a range of [`Buckets::items`] for each row.
    #[inline]
    pub(crate) fn rows(&self, bounds: Bounds) -> impl Iterator<Item = Range<usize>> {
        let ((left, bottom), (right, top)) = (self.cell(bounds.min), self.cell(bounds.max));
        (bottom..top + 1).map(move |row| {
            let first = row * self.columns;
            self.starts[first + left] as usize..self.starts[first + right.max(left) + 1] as usize
        })
    }

    /// Row by row, the items whose points are within `reach` of `path`, and some more.
    #[inline]
    pub fn along(&self, path: Segment, reach: f64) -> impl Iterator<Item = &[T]> {
        let [from, to] = [path.from, path.to].map(|end| (end - self.origin) * self.cells_per_metre);
        let (reach, low, high) = (reach * self.cells_per_metre, from.min(to), from.max(to));
        let slope = if high.y - low.y > 1e-6 { (to.x - from.x) / (to.y - from.y) } else { 0.0 };
        // The path's x where it comes into and out of a row's reach, but never beyond its ends.
        let spread = if slope == 0.0 { high.x - low.x } else { slope.abs() * (reach + 0.5) } + reach;
        let clamped = |cell: f64, count: usize| (cell as u32 as usize).min(count - 1);
        (clamped(low.y - reach, self.rows)..clamped(high.y + reach, self.rows) + 1).map(move |row| {
            let middle = from.x + slope * (row as f64 + 0.5 - from.y);
            let left = clamped((middle - spread).max(low.x - reach), self.columns);
            let right = clamped((middle + spread).min(high.x + reach), self.columns).max(left);
            let starts = &self.starts[row * self.columns..];
            &self.items[starts[left] as usize..starts[right + 1] as usize]
        })
    }

    #[inline]
    fn cell(&self, point: Vec2) -> (usize, usize) {
        let scaled = (point - self.origin) * self.cells_per_metre;
        ((scaled.x as u32 as usize).min(self.columns - 1), (scaled.y as u32 as usize).min(self.rows - 1))
    }
}
