//! Chooses the roadmap's vertices.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_world::{Bounds, Buckets, Floor, Vec2};

use crate::medial_axis::inflate;
use crate::{Scale, Vertex};

/// One random sample in each square of a lattice, and closer ones along the middle of each narrow passage.
pub(crate) fn sample(floor: &Floor, area: Bounds, scale: Scale, seed: u64) -> Vec<Vertex> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let squares = (area.size() / scale.spacing).ceil();
    let (mut vertices, mut passages, mut beside_walls) = (Vec::new(), Vec::new(), Vec::new());
    let measure = |position| Vertex { position, clearance: floor.wall_distance(position, scale.roomy) };
    for row in 0..squares.y as u32 {
        for column in 0..squares.x as u32 {
            let centre = area.min + (Vec2::new(column.into(), row.into()) + 0.5) * scale.spacing;
            let jitter = Vec2::new(random.random(), random.random()) - 0.5;
            let point = centre + jitter * 0.5 * scale.spacing;
            if !floor.is_free(point) {
                continue;
            }
            let vertex = measure(point);
            if vertex.clearance >= scale.comfortable {
                vertices.push(vertex);
            } else if let Some(ball) = inflate(floor, point, scale.comfortable, scale.comfortable) {
                beside_walls.push(measure(ball.centre));
            }
        }
    }
    passages.extend(passage_middles(floor, scale).map(measure).filter(|vertex| vertex.clearance >= scale.radius));
    vertices.extend(thinned(&passages, |vertex| {
        (3.0 * (vertex.clearance - scale.radius)).clamp(0.03, scale.spacing / 2.0)
    }));
    vertices.extend(thinned(&beside_walls, |_| scale.spacing / 2.0));

    // Neighbours in the plane become neighbours in memory.
    Buckets::new(&vertices, 4.0 * scale.spacing, |vertex| vertex.position).items().to_vec()
}

/// Points of the medial axis where walls are too close together for the lattice to be sure of a way through.
fn passage_middles(floor: &Floor, scale: Scale) -> impl Iterator<Item = Vec2> {
    let stride = scale.radius.max(0.1) / 2.0;
    let limit = scale.comfortable + scale.spacing / 4.0;
    let turns: [Vec2; 7] = std::array::from_fn(|turn| Vec2::from_angle(-0.4 * turn as f64));
    let probes = floor.outline().iter().filter(|wall| wall.length() > 0.0).flat_map(move |wall| {
        let along = (wall.to - wall.from).normalize();
        let faces = wall.pieces(stride).map(move |piece| (piece.from.midpoint(piece.to), along.perp()));
        // A fan around the wall's end, for passages between two corners.
        let fan = turns.into_iter().map(move |turn| (wall.to, turn.rotate(along.perp())));
        faces.chain(fan).map(move |(foot, away)| foot + away * 0.9 * scale.radius)
    });
    probes
        .filter(|&probe| floor.is_free(probe))
        .filter_map(move |probe| inflate(floor, probe, scale.radius, limit))
        .filter(|ball| ball.in_passage)
        // A point before each mouth leads out to where the lattice is sure to have one.
        .flat_map(move |ball| [0.0, -1.0, 1.0].map(|side| ball.centre + ball.axis * side * scale.spacing))
        .filter(|&point| floor.is_free(point))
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
