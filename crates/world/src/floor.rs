use crate::{Bounds, Buckets, Cell, Grid, Segment, Vec2};

/// Walls are cut into pieces no longer than this, so that each can be filed under its middle.
const PIECE: f64 = 0.5;

/// Where robots may be: a grid, solid polygons, both, or an open and unbounded plane. All queries are exact.
#[derive(Clone, Debug)]
pub struct Floor {
    grid: Option<Grid>,
    polygons: Vec<Vec<Vec2>>,
    polygon_bounds: Vec<Bounds>,
    outline: Vec<Segment>,
    pieces: Buckets<Segment>,
}

impl Floor {
    /// Polygons may wind either way, be concave and overlap.
    pub fn new(grid: Option<Grid>, mut polygons: Vec<Vec<Vec2>>) -> Self {
        polygons.retain(|polygon| !polygon.is_empty());
        for polygon in &mut polygons {
            // Clockwise puts the free side on the left.
            if edges(polygon).map(|edge| edge.from.perp_dot(edge.to)).sum::<f64>() > 0.0 {
                polygon.reverse();
            }
        }
        let mut outline = grid.as_ref().map(Grid::outline).unwrap_or_default();
        outline.extend(polygons.iter().flat_map(|polygon| edges(polygon)));
        let pieces: Vec<Segment> = outline.iter().flat_map(|wall| wall.pieces(PIECE)).collect();
        Self {
            grid,
            polygon_bounds: polygons.iter().filter_map(|polygon| Bounds::of(polygon.iter().copied())).collect(),
            polygons,
            outline,
            pieces: Buckets::new(&pieces, PIECE / 2.0, |piece| piece.from.midpoint(piece.to)),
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
        &self.polygons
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
        self.grid.as_ref().is_none_or(|grid| grid.cell_at(point) == Some(Cell::FREE))
            && !(self.polygon_bounds.iter().zip(&self.polygons))
                .any(|(bounds, polygon)| bounds.contains(point) && encloses(polygon, point))
    }

    /// Short pieces of wall: all that reach into `bounds`, and some more.
    #[inline]
    pub fn walls_near(&self, bounds: Bounds) -> impl Iterator<Item = &Segment> {
        self.pieces.near(bounds.grown(PIECE / 2.0))
    }

    /// The nearest piece of wall less than `reach` from `point`.
    #[inline]
    pub fn nearest_wall(&self, point: Vec2, reach: f64) -> Option<Segment> {
        let mut nearest = (reach * reach, None);
        self.walls_near(Bounds::around(point, reach)).for_each(|wall| {
            let distance = wall.distance_squared(point);
            if distance < nearest.0 {
                nearest = (distance, Some(*wall));
            }
        });
        nearest.1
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
        // Pieces keep a long slanted path from reading every wall in its box.
        path.pieces(4.0 * PIECE).all(|piece| {
            let reach = piece.bounds().grown(radius);
            !self.walls_near(reach).any(|wall| {
                let bounds = wall.bounds();
                bounds.max.cmpge(reach.min).all() && bounds.min.cmple(reach.max).all() && wall.is_within(&piece, radius)
            })
        })
    }
}

pub(crate) fn edges(polygon: &[Vec2]) -> impl Iterator<Item = Segment> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| Segment::new(from, to))
}

/// Counts the edges that a ray along x crosses.
pub(crate) fn encloses(polygon: &[Vec2], point: Vec2) -> bool {
    let crosses = |edge: &Segment| {
        (edge.from.y > point.y) != (edge.to.y > point.y) && edge.faces(point) == (edge.to.y > edge.from.y)
    };
    edges(polygon).filter(crosses).count() % 2 == 1
}
