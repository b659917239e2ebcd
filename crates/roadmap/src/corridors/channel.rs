//! Which triangles a route passes through.

use spade::handles::{FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{PositionInTriangulation, Triangulation};
use swarm_world::Vec2;

use super::{Corridors, Post, Side, point};
use crate::Queue;

/// A side that the route crosses: the post on its left, and the one on its right.
pub(super) type Gate = [Post; 2];

/// A way out of the triangle on the left of `side`.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    side: Side<'a>,
    place: Vec2,
    travelled: f64,
    previous: Option<u32>,
}

impl Corridors {
    /// A* over the triangles' sides. Each is crossed where the way from the last crossing to the goal is shortest.
    pub(super) fn channel(&self, start: Vec2, goal: Vec2) -> Option<Vec<Gate>> {
        let (first, last) = (self.triangle_at(start)?, self.triangle_at(goal)?);
        if first == last {
            return Some(Vec::new());
        }
        let mut least = vec![f32::INFINITY; self.triangles.num_undirected_edges()];
        let (mut crossings, mut queue) = (Vec::<Crossing>::with_capacity(256), Queue::default());
        let (mut from, mut travelled, mut previous) = (start, 0.0, None);
        let mut exits = self.triangles.face(first).adjacent_edges().map(Some);
        loop {
            for side in exits.into_iter().flatten() {
                let Some(place) = self.crossing_place(side, from, goal) else { continue };
                let travelled = travelled + from.distance(place);
                let (estimate, least) =
                    ((travelled + place.distance(goal)) as f32, &mut least[side.as_undirected().index()]);
                if estimate < *least {
                    *least = estimate;
                    queue.push(estimate, crossings.len() as u32);
                    crossings.push(Crossing { side, place, travelled, previous });
                }
            }

            // A side is crossed once only: its estimate then becomes one that nothing beats.
            let is_new = |(_, index): &(f32, u32)| {
                std::mem::replace(&mut least[crossings[*index as usize].side.as_undirected().index()], -1.0) >= 0.0
            };
            let (_, index) = std::iter::from_fn(|| queue.pop()).find(is_new)?;
            let crossing = crossings[index as usize];
            let entry = crossing.side.rev();
            if entry.face().fix().as_inner() == Some(last) {
                let back =
                    std::iter::successors(Some(&crossing), |crossing| Some(&crossings[crossing.previous? as usize]));
                let mut gates: Vec<Gate> =
                    back.map(|crossing| [*crossing.side.to().data(), *crossing.side.from().data()]).collect();
                gates.reverse();
                return Some(gates);
            }
            (from, travelled, previous) = (crossing.place, crossing.travelled, Some(index));
            let turn =
                |exit: Side<'_>, about: Vec2, opposite| !exit.is_constraint_edge() && !self.is_pinched(about, opposite);
            let (right, left) = (entry.next(), entry.prev());
            exits = [
                turn(right, entry.to().data().position, left).then_some(right),
                turn(left, entry.from().data().position, right).then_some(left),
                None,
            ];
        }
    }

    fn triangle_at(&self, place: Vec2) -> Option<FixedFaceHandle<InnerTag>> {
        // A fixed hint, so that a place on a side gets the same triangle whatever was asked before.
        match self.triangles.locate_with_hint(point(place), FixedVertexHandle::from_index(0)) {
            PositionInTriangulation::OnFace(face) => Some(face),
            PositionInTriangulation::OnEdge(side) => self.triangles.directed_edge(side).face().fix().as_inner(),
            _ => None,
        }
    }

    /// Where best to cross `side` on the way from `from` to `goal`, if the disc can.
    #[inline]
    fn crossing_place(&self, side: Side, from: Vec2, goal: Vec2) -> Option<Vec2> {
        let origin = side.from().data().position;
        let along = side.to().data().position - origin;
        let length = along.length();
        if side.is_constraint_edge() || length < self.narrowest || side.rev().is_outer_edge() {
            return None;
        }
        // A goal on our own side of the line counts as its mirror image.
        let (before, after) = (along.perp_dot(from - origin).abs(), along.perp_dot(goal - origin).abs());
        let aim = from.lerp(goal, before / (before + after + 1e-12));
        let scale = length.recip();
        Some(origin + along * (scale * (along.dot(aim - origin) * scale).clamp(self.radius, length - self.radius)))
    }

    /// Whether a wall at or beyond `side` is too near `post`, which is on its left, for the disc to pass between
    /// (Demyen and Buro 2006).
    fn is_pinched(&self, post: Vec2, side: Side) -> bool {
        let origin = side.from().data().position;
        let (along, offset) = (side.to().data().position - origin, post - origin);
        let (length_squared, height) = (along.length_squared(), along.perp_dot(offset));
        let is_near = height > 0.0 && height * height < self.narrowest * self.narrowest * length_squared;
        if !is_near || !(0.0..=length_squared).contains(&along.dot(offset)) {
            return false;
        }
        let beyond = side.rev();
        side.is_constraint_edge()
            || (!beyond.is_outer_edge()
                && (self.is_pinched(post, beyond.next()) || self.is_pinched(post, beyond.prev())))
    }
}
