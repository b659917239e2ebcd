use swarm_world::{Segment, Vec2};

use crate::program::HalfPlane;
use crate::{Neighbour, Situation};

/// The outward normal of the left (`side` 1) or right (-1) tangent from the origin to a disc.
pub fn leg_normal(centre: Vec2, radius: f64, side: f64) -> Vec2 {
    let distance_squared = centre.length_squared();
    let leg = (distance_squared - radius * radius).max(0.0).sqrt();
    (centre.perp() * (leg * side) - centre * radius) / distance_squared
}

pub fn neighbour_plane(us: &Situation, other: &Neighbour) -> HalfPlane {
    let centre = other.position - us.position;
    let closing = us.velocity - other.velocity;
    let radius = us.radius + other.radius;
    let apart = centre.length_squared() > radius * radius;
    let time = if apart { us.horizon } else { us.period };
    let from_cap = closing - centre / time;
    let mut normal = from_cap.try_normalize().or((-centre).try_normalize()).unwrap_or(us.wish.normalize_or(Vec2::X));
    if apart && normal.dot(centre) + radius > 0.0 {
        normal = leg_normal(centre, radius, if centre.perp_dot(closing) > 0.0 { 1.0 } else { -1.0 });
    }
    let change = (normal.dot(centre) + radius) / time - normal.dot(closing);
    HalfPlane { normal, offset: normal.dot(us.velocity) + other.share * change }
}

/// `wall` is relative to us.
pub fn wall_plane(us: &Situation, wall: &Segment) -> Option<HalfPlane> {
    let radius = us.wall_radius;
    let nearest = wall.nearest(Vec2::ZERO);
    let away = (-nearest).try_normalize().or((wall.to - wall.from).perp().try_normalize())?;
    if nearest.length_squared() <= radius * radius {
        return Some(HalfPlane { normal: away, offset: 0.0 });
    }
    let reached = us.velocity * us.wall_horizon;
    let face = (wall.to - wall.from).perp().normalize_or(away);
    let legs = [wall.from, wall.to].map(|end| [1.0, -1.0].map(|side| leg_normal(end, radius, side)));
    [away, (reached - wall.nearest(reached)).normalize_or(away), face, -face]
        .iter()
        .chain(legs.as_flattened())
        .map(|&normal| HalfPlane {
            normal,
            offset: (normal.dot(wall.from).max(normal.dot(wall.to)) + radius) / us.wall_horizon,
        })
        .filter(|plane| plane.offset < 1e-9)
        .min_by(|a, b| a.violation(us.velocity).total_cmp(&b.violation(us.velocity)))
        .map(|plane| HalfPlane { offset: plane.offset.min(0.0), ..plane })
}
