//! The OBB tree (Gottschalk, Lin and Manocha 1996), in the plane.

use super::edge::{Edge, lesser};
use super::obb::{Obb, Probe};
use super::squared_reach;
use crate::{Pose, Segment, Vec2};

/// A node of up to this many segments is not split.
const LEAF: usize = 8;

/// Segments in a binary tree of oriented boxes, which fit long and slanted runs as tightly as upright ones.
#[derive(Clone, Debug)]
pub struct ObbTree {
    edges: Vec<Edge>,
    /// The root is first.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    obb: Obb,
    /// The range of its edges.
    start: u32,
    end: u32,
    /// The first of two neighbouring nodes; zero for a leaf.
    children: u32,
}

impl ObbTree {
    /// Splits the segments in half along each box's principal axis, again and again.
    pub fn new(segments: impl IntoIterator<Item = Segment>) -> Self {
        let mut edges: Vec<Edge> = segments.into_iter().map(|edge| Edge::new(edge.from, edge.to)).collect();
        let leaf = |edges: &[Edge], start: usize| Node {
            obb: Obb::fitted(edges),
            start: start as u32,
            end: (start + edges.len()) as u32,
            children: 0,
        };
        let mut nodes = vec![leaf(&edges, 0)];
        let mut next = 0;
        while let Some(&Node { obb, start, end, .. }) = nodes.get(next) {
            let (start, own) = (start as usize, &mut edges[start as usize..end as usize]);
            if own.len() > LEAF {
                let (half, place) = (own.len() / 2, |edge: &Edge| obb.axis.dot(edge.from + edge.to));
                own.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
                nodes[next].children = nodes.len() as u32;
                nodes.extend([leaf(&own[..half], start), leaf(&own[half..], start + half)]);
            }
            next += 1;
        }
        Self { edges, nodes }
    }

    /// The distance to the nearest segment, or `limit` if that is less.
    pub fn gap(&self, thing: &Segment, limit: f64) -> f64 {
        self.gap_squared(thing, limit * limit, 0.0).sqrt().min(limit)
    }

    /// Whether a segment touches `thing`, or is less than `distance` from it.
    pub fn is_within(&self, thing: &Segment, distance: f64) -> bool {
        let limit = squared_reach(distance);
        self.gap_squared(thing, limit, limit) < limit
    }

    /// Whether a segment of this tree touches one of `other`, which stands at `pose_of_other` in this one's frame.
    pub fn meets(&self, other: &ObbTree, pose_of_other: Pose) -> bool {
        let pair =
            Pair { ours: self, theirs: other, position: pose_of_other.position, heading: pose_of_other.heading() };
        pair.meets(&self.nodes[0], &other.nodes[0], &other.nodes[0].obb.moved(pair.position, pair.heading))
    }

    /// At most `limit`. The search ends at the first gap below `enough`.
    #[inline]
    pub(super) fn gap_squared(&self, thing: &Segment, limit: f64, enough: f64) -> f64 {
        let (root, edge) = (&self.nodes[0], Edge::new(thing.from, thing.to));
        if root.children == 0 {
            return nearest_of(&self.edges, &edge, limit);
        }
        self.descend(root, (&edge, &Probe::new(thing)), limit, enough)
    }

    /// Whether `point` is inside the closed outline that the segments form: a ray from it crosses an odd number.
    pub(crate) fn encloses(&self, point: Vec2) -> bool {
        let root = &self.nodes[0];
        let end = Vec2::new(point.x.max(root.obb.centre.x + root.obb.half.element_sum()), point.y);
        let ray = Probe::new(&Segment::new(point, end));
        self.count(root, &ray, &|edge| edge.segment().is_crossed_by_ray_from(point)) % 2 == 1
    }

    /// How many segments touch `thing`.
    pub(super) fn count_touching(&self, thing: &Segment) -> usize {
        let ours = Edge::new(thing.from, thing.to);
        self.count(&self.nodes[0], &Probe::new(thing), &|edge| touch(edge, &ours))
    }

    fn descend(&self, node: &Node, thing: (&Edge, &Probe), mut least: f64, enough: f64) -> f64 {
        let Some(children) = self.children(node) else { return nearest_of(self.edges_of(node), thing.0, least) };
        let [a, b] = children.each_ref().map(|child| (child.obb.least_gap_squared(thing.1), child));
        for (bound, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if bound < least && least >= enough {
                least = self.descend(child, thing, least, enough);
            }
        }
        least
    }

    fn count(&self, node: &Node, along: &Probe, counts: &impl Fn(&Edge) -> bool) -> usize {
        let Some(children) = self.children(node) else {
            return self.edges_of(node).iter().filter(|edge| counts(edge)).count();
        };
        let met = children.iter().filter(|child| child.obb.least_gap_squared(along) == 0.0);
        met.map(|child| self.count(child, along, counts)).sum()
    }

    #[inline]
    fn children(&self, node: &Node) -> Option<&[Node; 2]> {
        self.nodes[node.children as usize..].first_chunk().filter(|_| node.children != 0)
    }

    #[inline]
    fn edges_of(&self, node: &Node) -> &[Edge] {
        &self.edges[node.start as usize..node.end as usize]
    }
}

/// Two trees, and where the second is in the frame of the first.
struct Pair<'a> {
    ours: &'a ObbTree,
    theirs: &'a ObbTree,
    position: Vec2,
    heading: Vec2,
}

impl Pair<'_> {
    /// Opens the larger of two boxes that meet. `moved` is the box of `theirs` in our frame.
    fn meets(&self, ours: &Node, theirs: &Node, moved: &Obb) -> bool {
        if !ours.obb.meets(moved) {
            return false;
        }
        let ours_is_larger = ours.obb.half.element_sum() > moved.half.element_sum();
        match (self.ours.children(ours), self.theirs.children(theirs)) {
            (Some(children), others) if ours_is_larger || others.is_none() => {
                children.iter().any(|child| self.meets(child, theirs, moved))
            }
            (_, Some(children)) => {
                children.iter().any(|child| self.meets(ours, child, &child.obb.moved(self.position, self.heading)))
            }
            _ => self.theirs.edges_of(theirs).iter().any(|edge| {
                let [from, to] = [edge.from, edge.to].map(|end| self.position + self.heading.rotate(end));
                let edge = Edge::new(from, to);
                ours.obb.least_gap_squared(&Probe::new(&edge.segment())) == 0.0
                    && self.ours.edges_of(ours).iter().any(|ours| touch(ours, &edge))
            }),
        }
    }
}

#[inline]
fn nearest_of(edges: &[Edge], thing: &Edge, limit: f64) -> f64 {
    if thing.from == thing.to {
        return edges.iter().fold(limit, |least, edge| lesser(edge.distance_squared(thing.from), least));
    }
    edges.iter().fold(limit, |least, edge| lesser(edge.gap_squared(thing), least))
}

/// Within a picometre, which is rounding.
#[inline]
fn touch(a: &Edge, b: &Edge) -> bool {
    a.gap_squared(b) < 1e-24
}
