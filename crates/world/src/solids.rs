use crate::floor::{edges, encloses};
use crate::{Bounds, Buckets, ObbTree, Vec2};

/// A polygon that reaches no farther than this from its middle is filed under that, m.
const SMALL: f64 = 1.5;
/// One with more corners than this gets a tree of its edges.
const MANY_CORNERS: usize = 64;

/// Solid polygons, and whether a point is in any.
#[derive(Clone, Debug)]
pub(crate) struct Solids {
    pub polygons: Vec<Vec<Vec2>>,
    trees: Vec<Option<ObbTree>>,
    small: Buckets<(Bounds, usize)>,
    large: Vec<(Bounds, usize)>,
}

impl Solids {
    pub fn new(polygons: Vec<Vec<Vec2>>) -> Self {
        let boxed =
            polygons.iter().zip(0..).filter_map(|(polygon, index)| Some((Bounds::of(polygon.iter().copied())?, index)));
        let (small, large): (Vec<_>, _) = boxed.partition(|(bounds, _)| bounds.size().max_element() < 2.0 * SMALL);
        let tree = |polygon: &Vec<Vec2>| (polygon.len() > MANY_CORNERS).then(|| ObbTree::new(edges(polygon)));
        Self {
            trees: polygons.iter().map(tree).collect(),
            small: Buckets::new(&small, 2.0 * SMALL, |(bounds, _)| bounds.centre()),
            large,
            polygons,
        }
    }

    #[inline]
    pub fn contain(&self, point: Vec2) -> bool {
        let holds = |&(bounds, index): &(Bounds, usize)| {
            bounds.contains(point)
                && self.trees[index]
                    .as_ref()
                    .map_or_else(|| encloses(&self.polygons[index], point), |tree| tree.encloses(point))
        };
        !self.polygons.is_empty()
            && (self.large.iter().any(holds) || self.small.near(Bounds::around(point, SMALL)).any(holds))
    }
}
