//! Says why there is no route.

use swarm_world::{Bounds, Failure, Floor, Vec2};

use crate::Queue;
use crate::medial_axis::inflate;

const MOST_SQUARES: f64 = 1_000_000.0;

/// Finds the narrowest place of the widest way from `start` to `goal`, on a raster of `area`.
pub(crate) fn explain(floor: &Floor, area: Bounds, radius: f64, start: Vec2, goal: Vec2) -> Failure {
    let side = (area.size().element_product() / MOST_SQUARES).sqrt().max(0.025);
    let squares = (area.size() / side).ceil().max(Vec2::ONE).as_uvec2();
    let square_of = |point: Vec2| {
        let square = ((point - area.min) / side).as_uvec2().min(squares - 1);
        square.y * squares.x + square.x
    };
    let centre_of =
        |square: u32| area.min + (Vec2::new((square % squares.x).into(), (square / squares.x).into()) + 0.5) * side;

    // Always widening the flood at its roomiest edge squeezes through no gap narrower than it must.
    let mut parent = vec![u32::MAX; squares.element_product() as usize];
    let (first, last) = (square_of(start), square_of(goal));
    let mut queue = Queue::default();
    parent[first as usize] = first;
    queue.push(0.0, first);
    while let Some((_, square)) = queue.pop().filter(|_| parent[last as usize] == u32::MAX) {
        for step in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let next = square_of(centre_of(square) + step * side);
            if parent[next as usize] == u32::MAX {
                let clearance = floor.wall_distance(centre_of(next), 2.0 * radius + side);
                // Any nearer, and the step could have crossed the wall.
                if clearance > side / 2.0 + 1e-9 {
                    parent[next as usize] = square;
                    queue.push((3.0 * radius + side - clearance) as f32, next);
                }
            }
        }
    }
    if parent[last as usize] == u32::MAX {
        return Failure::NoRoute;
    }
    std::iter::successors(Some(last), |&square| (square != first).then(|| parent[square as usize]))
        .filter_map(|square| inflate(floor, centre_of(square), 0.0, 2.0 * radius))
        .filter(|ball| ball.in_passage)
        .min_by(|a, b| a.radius.total_cmp(&b.radius))
        .map_or(Failure::NoRoute, |ball| Failure::TooNarrow(ball.centre, 2.0 * ball.radius))
}
