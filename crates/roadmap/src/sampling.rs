//! Chooses the roadmap's vertices.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_world::{Bounds, Buckets, Floor, Vec2};

use crate::medial_axis::{Ball, inflate};
use crate::{Scale, Vertex};

/// One random sample in each square of a lattice, and closer ones along the middle of each narrow passage.
pub(crate) fn sample(floor: &Floor, area: Bounds, scale: Scale, seed: u64) -> Vec<Vertex> {
    let (mut vertices, mut beside_walls) = (Vec::new(), Vec::new());
    let measure = |position| Vertex { position, clearance: floor.wall_distance(position, scale.roomy) };
    for vertex in lattice(floor, area, scale.spacing, seed).map(measure) {
        if vertex.clearance >= scale.comfortable {
            vertices.push(vertex);
        } else if let Some(ball) = inflate(floor, vertex.position, scale.comfortable, scale.comfortable) {
            beside_walls.push(measure(ball.centre));
        }
    }
    let middles: Vec<_> =
        passage_middles(floor, scale).map(measure).filter(|vertex| vertex.clearance >= scale.radius).collect();
    vertices
        .extend(thinned(&middles, |vertex| (3.0 * (vertex.clearance - scale.radius)).clamp(0.03, scale.spacing / 2.0)));
    vertices.extend(thinned(&beside_walls, |_| scale.spacing / 2.0));

    // Neighbours in the plane become neighbours in memory.
    Buckets::new(&vertices, 4.0 * scale.spacing, |vertex| vertex.position).items().to_vec()
}

/// One random point in each square of a lattice, where that is free.
pub(crate) fn lattice(floor: &Floor, area: Bounds, spacing: f64, seed: u64) -> impl Iterator<Item = Vec2> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let squares = (area.size() / spacing).ceil().as_uvec2();
    (0..squares.y)
        .flat_map(move |row| (0..squares.x).map(move |column| Vec2::new(column.into(), row.into())))
        .map(move |square| {
            let jitter = Vec2::new(random.random(), random.random()) - 0.5;
            area.min + (square + 0.5) * spacing + jitter * 0.5 * spacing
        })
        .filter(|&point| floor.is_free(point))
}

/// Points of the medial axis where walls are too close together for the lattice to be sure of a way through.
fn passage_middles(floor: &Floor, scale: Scale) -> impl Iterator<Item = Vec2> {
    passages(floor, scale.radius, scale.comfortable + scale.spacing / 4.0)
        // A point before each mouth leads out to where the lattice is sure to have one.
        .flat_map(move |ball| [0.0, -1.0, 1.0].map(|side| ball.centre + ball.axis * side * scale.spacing))
        .filter(|&point| floor.is_free(point))
}

/// Free discs of radius `least` to `limit` that touch walls on both sides.
pub(crate) fn passages(floor: &Floor, least: f64, limit: f64) -> impl Iterator<Item = Ball> {
    let stride = least.max(0.1) / 2.0;
    let turns: [Vec2; 7] = std::array::from_fn(|turn| Vec2::from_angle(-0.4 * turn as f64));
    let probes = floor.outline().iter().filter(|wall| wall.length() > 0.0).flat_map(move |wall| {
        let along = (wall.to - wall.from).normalize();
        let faces = wall.pieces(stride).map(move |piece| (piece.from.midpoint(piece.to), along.perp()));
        // A fan around the wall's end, for passages between two corners.
        let fan = turns.into_iter().map(move |turn| (wall.to, turn.rotate(along.perp())));
        faces.chain(fan).map(move |(foot, away)| foot + away * 0.9 * least)
    });
    probes
        .filter(|&probe| floor.is_free(probe))
        .filter_map(move |probe| inflate(floor, probe, least, limit))
        .filter(|ball| ball.in_passage)
}

/// Keeps no vertex that is within its `gap` of a kept one. The tightest come first, since they decide what connects.
fn thinned(vertices: &[Vertex], gap: impl Fn(&Vertex) -> f64) -> Vec<Vertex> {
    let mut order: Vec<usize> = (0..vertices.len()).collect();
    order.sort_by(|&a, &b| vertices[a].clearance.total_cmp(&vertices[b].clearance));
    let buckets = Buckets::new(&order, 0.15, |&index| vertices[index].position);
    let mut kept = vec![false; vertices.len()];
    for index in order {
        let (position, gap) = (vertices[index].position, gap(&vertices[index]));
        kept[index] = !(buckets.near(Bounds::around(position, gap)))
            .any(|&other| kept[other] && vertices[other].position.distance_squared(position) < gap * gap);
    }
    vertices.iter().zip(kept).filter_map(|(vertex, kept)| kept.then_some(*vertex)).collect()
}
