//! Moves points away from walls, as far as the medial axis.

use swarm_world::{Floor, Vec2};

/// A free disc that touches a wall.
pub(crate) struct Ball {
    pub centre: Vec2,
    pub radius: f64,
    /// Whether it touches walls on roughly opposite sides: it is in a passage, not in a corner or the open.
    pub in_passage: bool,
    /// Along the passage.
    pub axis: Vec2,
}

/// The largest free disc, of radius `least` to `limit`, that touches the wall nearest to `point` where `point` would.
/// `None` if there is no such disc, or no wall within `limit`.
pub(crate) fn inflate(floor: &Floor, point: Vec2, least: f64, limit: f64) -> Option<Ball> {
    // The wall is mostly within `least`, which is a far smaller search.
    let foot = floor.nearest_wall(point, least).or_else(|| floor.nearest_wall(point, limit))?.nearest(point);
    let away = (point - foot).try_normalize()?;
    let mut ball = Ball { centre: foot + away * limit, radius: limit, in_passage: false, axis: away.perp() };
    for _ in 0..8 {
        let Some(wall) = floor.nearest_wall(ball.centre, ball.radius - 1e-5) else { break };
        // Shrink to the disc through both points.
        let other = wall.nearest(ball.centre);
        let radius = other.distance_squared(foot) / (2.0 * away.dot(other - foot)).max(1e-12);
        if radius < least {
            return None;
        }
        let centre = foot + away * radius;
        let axis = (other - foot).normalize_or_zero().perp();
        ball = Ball { centre, radius, in_passage: away.dot(other - centre) > 0.2 * radius, axis };
    }
    Some(ball)
}

/// A place within `tolerance` of `goal` where a disc of `radius` fits: `goal` itself if it does.
pub fn settle(floor: &Floor, goal: Vec2, radius: f64, tolerance: f64) -> Option<Vec2> {
    let wanted = radius + 1e-3;
    let mut place = goal;
    // A corner takes one push from each of its walls, and a sharp one several.
    for _ in 0..8 {
        let Some(wall) = floor.nearest_wall(place, radius) else {
            return (floor.is_free(goal) && floor.is_free(place) && place.distance(goal) <= tolerance).then_some(place);
        };
        let foot = wall.nearest(place);
        place = foot + (place - foot).try_normalize()? * wanted;
    }
    None
}
