use crate::Vec2;

/// A straight piece of wall or path. A wall has the free side on its left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Segment {
    /// One end.
    pub from: Vec2,
    /// The other end; may equal `from`.
    pub to: Vec2,
}

impl Segment {
    /// The segment between two points.
    #[inline]
    pub const fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to }
    }

    /// Its length.
    #[inline]
    pub fn length(&self) -> f64 {
        self.from.distance(self.to)
    }

    /// Its point nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let along = self.to - self.from;
        let share = (point - self.from).dot(along) / along.length_squared().max(1e-18);
        self.from + along * share.clamp(0.0, 1.0)
    }

    /// The squared distance to `point`.
    #[inline]
    pub fn distance_squared(&self, point: Vec2) -> f64 {
        self.nearest(point).distance_squared(point)
    }

    /// The least distance between a point of this segment and one of `other`.
    #[inline]
    pub fn distance(&self, other: &Segment) -> f64 {
        if self.crosses(other) {
            return 0.0;
        }
        let to_ends = |a: &Segment, b: &Segment| a.distance_squared(b.from).min(a.distance_squared(b.to));
        to_ends(self, other).min(to_ends(other, self)).sqrt()
    }

    /// Whether any two points of this segment and `other` are less than `distance` apart.
    #[inline]
    pub fn is_within(&self, other: &Segment, distance: f64) -> bool {
        let limit = distance * distance;
        self.distance_squared(other.from) < limit
            || self.distance_squared(other.to) < limit
            || other.distance_squared(self.from) < limit
            || other.distance_squared(self.to) < limit
            || self.crosses(other)
    }

    /// Whether `point` is strictly on the left, looking from `from` to `to`.
    #[inline]
    pub fn faces(&self, point: Vec2) -> bool {
        (self.to - self.from).perp_dot(point - self.from) > 0.0
    }

    /// The box around it.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.from.min(self.to), max: self.from.max(self.to) }
    }

    /// Equal pieces, in order, none longer than `longest`.
    pub fn pieces(self, longest: f64) -> impl Iterator<Item = Segment> {
        let count = (self.length() / longest).ceil().max(1.0) as usize;
        let at = move |index: usize| self.from.lerp(self.to, index as f64 / count as f64);
        (0..count).map(move |index| Segment::new(at(index), at(index + 1)))
    }

    /// Whether a ray along x crosses it. An end on the ray counts as below it.
    #[inline]
    pub(crate) fn is_crossed_by_ray_from(&self, point: Vec2) -> bool {
        (self.from.y > point.y) != (self.to.y > point.y) && self.faces(point) == (self.to.y > self.from.y)
    }

    /// Rounding can put the ends of two segments of one line on both sides of each other, so the boxes must meet too.
    #[inline]
    pub(crate) fn crosses(&self, other: &Segment) -> bool {
        (self.faces(other.from) != self.faces(other.to)) & (other.faces(self.from) != other.faces(self.to))
            && self.bounds().meets(&other.bounds())
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lower left corner.
    pub min: Vec2,
    /// The upper right corner.
    pub max: Vec2,
}

impl Bounds {
    /// The smallest box around `points`, if there are any.
    pub fn of(points: impl IntoIterator<Item = Vec2>) -> Option<Bounds> {
        points.into_iter().map(|point| Bounds::around(point, 0.0)).reduce(Bounds::union)
    }

    /// The square that reaches `reach` from `centre` along each axis.
    #[inline]
    pub fn around(centre: Vec2, reach: f64) -> Bounds {
        Bounds { min: centre - reach, max: centre + reach }
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// This box, wider by `margin` on every side.
    #[inline]
    pub fn grown(self, margin: f64) -> Bounds {
        Bounds { min: self.min - margin, max: self.max + margin }
    }

    /// Whether `point` is inside or on the edge.
    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Whether the two have a point in common.
    #[inline]
    pub fn meets(&self, other: &Bounds) -> bool {
        self.min.cmple(other.max).all() & other.min.cmple(self.max).all()
    }

    /// The point in its middle.
    #[inline]
    pub fn centre(&self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Counter-clockwise, from the lower left.
    #[inline]
    pub fn corners(&self) -> [Vec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    /// Width and height.
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }
}
