//! The shape of a body that is no disc, and what it interferes with.

mod core;
mod cover;
mod edge;
mod hierarchy;
mod obb;
mod outline;
mod tree;

use serde::{Deserialize, Serialize};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

pub use self::hierarchy::ConvexHierarchy;
use self::obb::Obb;
pub use self::outline::{FootprintError, convex_hull};
pub use self::tree::ObbTree;
use crate::floor::edges;
use crate::{Bounds, Pose, Segment, Vec2};

/// From this many corners on, a convex body's hierarchy measures gaps faster than its tree.
const MANY_CORNERS: usize = 256;

/// A solid polygon, convex or not. Everything that it takes and gives is in the body's own frame.
///
/// ```
/// use swarm_world::{Footprint, Segment, Vec2};
///
/// let corners = [[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]];
/// let cart = Footprint::new(corners.map(Vec2::from).to_vec()).unwrap();
/// let wall = Segment::new(Vec2::new(-3.0, 0.75), Vec2::new(3.0, 0.75));
/// assert_eq!(cart.gap(&wall, 1.0), 0.5);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec2>", into = "Vec<Vec2>")]
pub struct Footprint {
    corners: Vec<Vec2>,
    kind: Kind,
    bounds: Bounds,
    radius: f64,
    core: (Vec2, f64),
    tree: ObbTree,
    hull: ConvexHierarchy,
    /// A convex polygon of few corners around the hull.
    cover: Vec<Vec2>,
}

/// What answers a query for a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// The body fills its bounds.
    Rectangle,
    Hierarchy,
    Tree,
}

impl Footprint {
    /// No outline has more corners.
    pub const MAX_CORNERS: usize = 10_000;

    /// The corners may wind either way. Those that repeat or lie on a straight edge are dropped.
    pub fn new(corners: Vec<Vec2>) -> Result<Self, FootprintError> {
        let (corners, tree) = outline::checked(corners)?;
        let hull = ConvexHierarchy::new(&corners).ok_or(FootprintError::NoArea)?;
        let bounds = Bounds::of(corners.iter().copied()).ok_or(FootprintError::NoArea)?;
        let is_upright = |edge: Segment| edge.from.cmpeq(edge.to).any();
        let kind = match corners.len() {
            4 if edges(&corners).all(is_upright) => Kind::Rectangle,
            count if count >= MANY_CORNERS && count == hull.corners().len() => Kind::Hierarchy,
            _ => Kind::Tree,
        };
        Ok(Self {
            kind,
            bounds,
            radius: corners.iter().map(|corner| corner.length()).fold(0.0, f64::max),
            core: core::largest_disc(&corners, &tree, bounds),
            cover: cover::coarsened(hull.corners().to_vec()),
            corners,
            tree,
            hull,
        })
    }

    /// The outline, counter-clockwise.
    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// The convex hull, counter-clockwise.
    pub fn hull(&self) -> &[Vec2] {
        self.hull.corners()
    }

    /// The box around the body.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Of the circle about the origin that covers the body.
    #[inline]
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The centre and radius of a disc inside the body that is about the largest.
    #[inline]
    pub fn core(&self) -> (Vec2, f64) {
        self.core
    }

    /// The corner that is farthest along `direction`.
    #[inline]
    pub fn extreme(&self, direction: Vec2) -> Vec2 {
        self.hull.extreme(direction)
    }

    /// The distance from the solid body to a segment or point: zero if it touches or is inside, and at most `limit`.
    #[inline]
    pub fn gap(&self, thing: &Segment, limit: f64) -> f64 {
        let squared = self.gap_squared(thing, limit * limit, 0.0);
        if squared < limit * limit { squared.sqrt().min(limit) } else { limit }
    }

    /// Whether `thing` touches the solid body, or is less than `distance` from it.
    #[inline]
    pub fn is_within(&self, thing: &Segment, distance: f64) -> bool {
        let limit = squared_reach(distance);
        self.gap_squared(thing, limit, limit) < limit
    }

    /// Whether the two solid bodies have a point in common.
    pub fn meets(&self, other: &Footprint, pose_of_other: Pose) -> bool {
        pose_of_other.position.length() <= self.radius + other.radius
            && (self.tree.meets(&other.tree, pose_of_other)
                || self.holds(pose_of_other.to_parent(other.corners[0]))
                || other.holds(pose_of_other.to_local(self.corners[0])))
    }

    /// The distance between the two solid bodies: zero if they meet, and at most `limit`.
    pub fn gap_between(&self, other: &Footprint, pose_of_other: Pose, limit: f64) -> f64 {
        if self.meets(other, pose_of_other) {
            return 0.0;
        }
        let heading = pose_of_other.heading();
        let placed = |corner: Vec2| pose_of_other.position + heading.rotate(corner);
        edges(&other.corners)
            .fold(limit, |least, edge| self.gap(&Segment::new(placed(edge.from), placed(edge.to)), least))
    }

    /// Counter-clockwise triangles that fill the body, for drawing.
    pub fn triangles(&self) -> Vec<[Vec2; 3]> {
        let corners = self.corners.iter().map(|corner| spade::mitigate_underflow(corner.to_array().into())).collect();
        let outline = (0..self.corners.len()).map(|corner| [corner, (corner + 1) % self.corners.len()]).collect();
        let all = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(corners, outline, |_| ());
        let faces = all.iter().flat_map(Triangulation::inner_faces);
        let triangles = faces.map(|face| face.positions().map(|corner| Vec2::new(corner.x, corner.y)));
        triangles.filter(|&[a, b, c]| self.holds((a + b + c) / 3.0)).collect()
    }

    /// A convex counter-clockwise polygon of at most 16 corners that covers the body at every heading from one to
    /// the other. The turn is their plain difference, so it may go either way and the long way round.
    pub fn turned_outline(&self, from_yaw: f64, to_yaw: f64) -> Vec<Vec2> {
        cover::turned(&self.cover, from_yaw, to_yaw)
    }

    /// Any figure from `limit` up stands for a wider gap, and the search may end at any gap below `enough`.
    #[inline]
    fn gap_squared(&self, thing: &Segment, limit: f64, enough: f64) -> f64 {
        let outside = (thing.bounds().min - self.bounds.max).max(self.bounds.min - thing.bounds().max);
        if outside.max(Vec2::ZERO).length_squared() >= limit {
            return limit;
        }
        match self.kind {
            Kind::Rectangle => Obb::upright(self.bounds).upright_gap_squared(thing),
            Kind::Hierarchy => self.hull.gap_squared(thing),
            Kind::Tree if self.holds(thing.from) => 0.0,
            Kind::Tree => self.tree.gap_squared(thing, limit, enough),
        }
    }

    #[inline]
    fn holds(&self, point: Vec2) -> bool {
        self.bounds.contains(point) && self.tree.encloses(point)
    }
}

/// Just above zero for no distance, so that what touches is still within it.
#[inline]
fn squared_reach(distance: f64) -> f64 {
    distance.max(1e-150).powi(2)
}

impl PartialEq for Footprint {
    fn eq(&self, other: &Self) -> bool {
        self.corners == other.corners
    }
}

impl TryFrom<Vec<Vec2>> for Footprint {
    type Error = FootprintError;

    fn try_from(corners: Vec<Vec2>) -> Result<Self, FootprintError> {
        Self::new(corners)
    }
}

impl From<Footprint> for Vec<Vec2> {
    fn from(footprint: Footprint) -> Self {
        footprint.corners
    }
}
