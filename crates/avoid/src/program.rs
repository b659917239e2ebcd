use swarm_world::Vec2;

const PARALLEL: f64 = 1e-9;

/// The points `v` with `normal · v ≥ offset`.
#[derive(Clone, Copy, Debug)]
pub struct HalfPlane {
    /// A unit vector that points into the allowed side.
    pub normal: Vec2,
    /// How far along `normal` the edge is.
    pub offset: f64,
}

impl HalfPlane {
    /// How far `point` is on the wrong side; negative on the allowed side.
    pub fn violation(&self, point: Vec2) -> f64 {
        self.offset - self.normal.dot(point)
    }
}

/// The point nearest to `wish` within `limit` and `planes`; failing that, the least violation of all but the `hard`.
pub fn solve(planes: &[HalfPlane], hard: usize, limit: f64, wish: Vec2, scratch: &mut Vec<HalfPlane>) -> Vec2 {
    let (mut best, met) = optimise(planes, limit, wish.clamp_length_max(limit), |along| along.dot(wish));
    if met < hard {
        best = Vec2::ZERO;
    }
    let mut worst = 0.0;
    for (index, plane) in planes.iter().enumerate().skip(met.max(hard)) {
        if plane.violation(best) <= worst {
            continue;
        }
        scratch.clear();
        scratch.extend(&planes[..hard]);
        scratch.extend(planes[hard..index].iter().filter_map(|other| {
            let normal = other.normal - plane.normal;
            let length = normal.length();
            (length > PARALLEL)
                .then(|| HalfPlane { normal: normal / length, offset: (other.offset - plane.offset) / length })
        }));
        let (point, met) =
            optimise(scratch, limit, plane.normal * limit, |along| limit.copysign(along.dot(plane.normal)));
        if met == scratch.len() {
            best = point;
        }
        worst = plane.violation(best);
    }
    best
}

fn optimise(planes: &[HalfPlane], limit: f64, mut best: Vec2, target: impl Fn(Vec2) -> f64) -> (Vec2, usize) {
    for (index, plane) in planes.iter().enumerate() {
        if plane.violation(best) <= 0.0 {
            continue;
        }
        let Some((low, high)) = span(plane, &planes[..index], limit) else { return (best, index) };
        let along = plane.normal.perp();
        best = plane.normal * plane.offset + along * target(along).clamp(low, high);
    }
    (best, planes.len())
}

pub fn span(plane: &HalfPlane, others: &[HalfPlane], limit: f64) -> Option<(f64, f64)> {
    let room = limit * limit - plane.offset * plane.offset;
    if room < 0.0 {
        return None;
    }
    let (mut low, mut high) = (-room.sqrt(), room.sqrt());
    for other in others {
        let slope = plane.normal.perp_dot(other.normal);
        let lack = other.violation(plane.normal * plane.offset);
        if slope > PARALLEL {
            low = low.max(lack / slope);
        } else if slope < -PARALLEL {
            high = high.min(lack / slope);
        } else if lack > 1e-12 {
            return None;
        }
    }
    (low <= high).then_some((low, high))
}
