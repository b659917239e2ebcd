use fearless_simd::{Level, dispatch};

use crate::nearest::nearest_segment;
use crate::solids::Solids;
use crate::{Bounds, Buckets, Cell, Grid, Segment, Vec2};

/// Walls are cut into pieces, so that each can be filed under its middle. Every query reaches half a piece farther
/// than it must, so a ragged map's pieces are as short as most of its walls, within these limits.
const PIECE: (f64, f64) = (0.1, 0.5);

/// Where robots may be: a grid, solid polygons, both, or an open and unbounded plane. All queries are exact.
#[derive(Clone, Debug)]
pub struct Floor {
    grid: Option<Grid>,
    solids: Solids,
    outline: Vec<Segment>,
    pieces: Buckets<Segment>,
    half_piece: f64,
    level: Level,
}

impl Floor {
    /// Polygons may wind either way, be concave and overlap.
    pub fn new(grid: Option<Grid>, mut polygons: Vec<Vec<Vec2>>) -> Self {
        polygons.retain(|polygon| !polygon.is_empty());
        for polygon in &mut polygons {
            // Clockwise puts the free side on the left.
            if signed_area(polygon) > 0.0 {
                polygon.reverse();
            }
        }
        let mut outline = grid.as_ref().map(Grid::outline).unwrap_or_default();
        outline.extend(polygons.iter().flat_map(|polygon| edges(polygon)));
        let length = outline.iter().map(Segment::length).sum::<f64>();
        let piece = (1.5 * (length / outline.len().max(1) as f64)).clamp(PIECE.0, PIECE.1);
        let mut pieces = Vec::with_capacity(outline.len() + (length / piece) as usize);
        outline.iter().for_each(|wall| pieces.extend(wall.pieces(piece)));
        Self {
            grid,
            solids: Solids::new(polygons),
            outline,
            pieces: Buckets::new(&pieces, piece.max(0.25) / 2.0, |piece| piece.from.midpoint(piece.to)),
            half_piece: piece / 2.0,
            level: Level::new(),
        }
    }

    /// A floor with no walls.
    pub fn open() -> Self {
        Self::new(None, Vec::new())
    }

    /// The grid, if there is one.
    pub fn grid(&self) -> Option<&Grid> {
        self.grid.as_ref()
    }

    /// The solid polygons, clockwise.
    pub fn polygons(&self) -> &[Vec<Vec2>] {
        &self.solids.polygons
    }

    /// Every wall, whole, with its free side on the left.
    pub fn outline(&self) -> &[Segment] {
        &self.outline
    }

    /// The box around all walls, if there are any.
    pub fn wall_bounds(&self) -> Option<Bounds> {
        self.outline.iter().map(Segment::bounds).reduce(Bounds::union)
    }

    /// Whether `point` is on the map. Without a grid, every point is.
    pub fn contains(&self, point: Vec2) -> bool {
        self.grid.as_ref().is_none_or(|grid| grid.cell_at(point).is_some())
    }

    /// Whether `point` is outside every wall.
    pub fn is_free(&self, point: Vec2) -> bool {
        self.grid.as_ref().is_none_or(|grid| grid.cell_at(point) == Some(Cell::FREE)) && !self.solids.contain(point)
    }

    /// Short pieces of wall: all that reach into `bounds`, and some more.
    #[inline]
    pub fn walls_near(&self, bounds: Bounds) -> impl Iterator<Item = &Segment> {
        self.pieces.near(bounds.grown(self.half_piece))
    }

    /// The nearest piece of wall less than `reach` from `point`.
    #[inline]
    pub fn nearest_wall(&self, point: Vec2, reach: f64) -> Option<Segment> {
        let rows = self.pieces.rows(Bounds::around(point, reach).grown(self.half_piece));
        dispatch!(self.level, simd => nearest_segment(simd, self.pieces.items(), rows, point, reach))
    }

    /// The distance from `point` to the nearest wall's surface, or `reach` if that is less.
    #[inline]
    pub fn wall_distance(&self, point: Vec2, reach: f64) -> f64 {
        self.nearest_wall(point, reach).map_or(reach, |wall| wall.distance_squared(point).sqrt())
    }

    /// As [`Floor::wall_distance`], but zero inside a wall.
    pub fn clearance(&self, point: Vec2, reach: f64) -> f64 {
        if self.is_free(point) { self.wall_distance(point, reach) } else { 0.0 }
    }

    /// Whether a disc of `radius` that starts on free floor can slide along `path` without touching a wall.
    pub fn is_passable(&self, path: Segment, radius: f64) -> bool {
        self.wall_in_the_way(path, radius).is_none()
    }

    /// A piece of wall that such a disc would touch, if there is one.
    pub fn wall_in_the_way(&self, path: Segment, radius: f64) -> Option<Segment> {
        let (bounds, along) = (path.bounds().grown(radius), path.to - path.from);
        let beside = radius * along.length();
        let touches = |wall: &&Segment| {
            // Most walls are wholly to one side, which is quick to see.
            let (from, to) = (along.perp_dot(wall.from - path.from), along.perp_dot(wall.to - path.from));
            let aside = ((from > beside) & (to > beside)) | ((from < -beside) & (to < -beside));
            !aside & wall.bounds().meets(&bounds) && wall.is_within(&path, radius)
        };
        self.pieces.along(path, radius + self.half_piece).find_map(|row| row.iter().find(touches)).copied()
    }
}

/// A polygon's edges in order, the last back to its first corner.
#[inline]
pub fn edges(polygon: &[Vec2]) -> impl Iterator<Item = Segment> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| Segment::new(from, to))
}

/// A polygon's area, which is negative if its corners run clockwise.
#[inline]
pub fn signed_area(polygon: &[Vec2]) -> f64 {
    edges(polygon).map(|edge| edge.from.perp_dot(edge.to)).sum::<f64>() / 2.0
}

/// Counts the edges that a ray along x crosses.
pub(crate) fn encloses(polygon: &[Vec2], point: Vec2) -> bool {
    edges(polygon).filter(|edge| edge.is_crossed_by_ray_from(point)).count() % 2 == 1
}
