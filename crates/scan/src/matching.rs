//! Lays a scan on a map: the best pose nearby, and how well a pose explains the scan.

use glam::{DMat3, DVec3};
use swarm_world::{Bounds, Cell, Floor, Pose, Segment, Vec2, wrap_angle};

use crate::belief::{Belief, difference, outer, principal_axes};

/// Beams share the errors of the map, so a scan counts as no more independent readings than this.
const INDEPENDENT_BEAMS: f64 = 30.0;
/// A direction that a smaller share of the walls face is unobserved, as along a corridor: the rest is roughness.
const OBSERVED_SHARE: f64 = 0.015;
/// A wall's direction is averaged over this distance, which hides the steps of a grid, m.
const SMOOTHING: f64 = 0.15;
/// A beam that ends this near a wall is explained by it, m.
const ON_WALL: f64 = 0.1;
/// Any scanner sees a wall this near, unless something is in the way, m.
const SIGHT: f64 = 3.5;
/// The search for a better pose: its reach and its step, in m and in rad.
const SEARCH_POSITION: (i32, f64) = (7, 0.2);
const SEARCH_YAW: (i32, f64) = (4, 0.1);

/// The end of a beam.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    /// In the robot's frame.
    pub point: Vec2,
    pub range: f64,
}

/// Shares of a scan's echoes. The rest end in the open, as those from unmapped things do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    pub on_walls: f64,
    pub through_walls: f64,
    /// Of those that end in the open, the ones that have a wall behind them.
    pub before_walls: f64,
}

/// One scan, ready to be laid on a map.
pub struct Matcher<'a> {
    pub floor: &'a Floor,
    /// The scanner, in the robot's frame.
    pub origin: Vec2,
    pub echoes: Vec<Echo>,
    /// How far behind their outline the walls really are, m. A grid marks every cell that a wall touches.
    pub wall_depth: f64,
}

/// The pose that fits a scan best.
pub struct Fit {
    pub pose: Pose,
    /// What the scan told of it: the inverse of a covariance.
    pub information: DMat3,
    /// How much deeper than [`Matcher::wall_depth`] its echoes lie, on average.
    pub excess_depth: f64,
}

/// How far the true walls may be from those of `floor`, m.
pub fn map_error(floor: &Floor) -> f64 {
    // Coarser cells are those of a drawn map, whose walls are where it says.
    floor.grid().map(|grid| grid.resolution / 2.0).filter(|&half| half < 0.06).unwrap_or(0.0).max(0.015)
}

impl Matcher<'_> {
    /// The pose that best fits both the scan and `prior`.
    ///
    /// Gauss-Newton on point-to-line distances, with Tukey's weights and a gate that closes step by step.
    pub fn refine(&self, prior: &Belief) -> Fit {
        let prior_information = prior.covariance.inverse();
        let mut slack = (3.0 * (prior.deviation() + 2.0 * prior.covariance.z_axis.z.sqrt())).clamp(0.08, 0.4);
        let (mut pose, mut information, mut excess_depth) = (prior.pose, DMat3::ZERO, 0.0);
        for _ in 0..12 {
            let gradient;
            (information, gradient, excess_depth) = self.linearize(pose, slack);
            let pull = gradient + prior_information * difference(pose, prior.pose);
            let step = (information + prior_information).inverse() * pull;
            pose = Pose { position: pose.position - step.truncate(), yaw: wrap_angle(pose.yaw - step.z) };
            if slack < 0.02 && step.length() < 5e-4 {
                break;
            }
            slack /= 2.0;
        }
        Fit { pose, information, excess_depth }
    }

    fn linearize(&self, pose: Pose, slack: f64) -> (DMat3, DVec3, f64) {
        let (heading, scanner, map_error) = (pose.heading(), pose.to_parent(self.origin), map_error(self.floor));
        let (mut information, mut gradient, mut facing, mut count) = (DMat3::ZERO, DVec3::ZERO, DMat3::ZERO, 0.0);
        let mut depth = 0.0;
        for echo in &self.echoes {
            let arm = heading.rotate(echo.point);
            let deviation = map_error.hypot(0.007 * echo.range);
            let gate = (3.0 * deviation + slack).min(0.5);
            let Some((offset, normal)) = self.surface(pose.position + arm, scanner, gate) else { continue };
            let trust = (1.0 - offset.length_squared() / (gate * gate)).powi(2);
            let residual = normal.dot(offset) + self.wall_depth;
            let slope = normal.extend(arm.perp_dot(normal));
            information += outer(slope) * (trust / (deviation * deviation));
            gradient += slope * (residual * trust / (deviation * deviation));
            facing += outer(slope) * trust;
            depth -= residual * trust;
            count += trust;
        }
        let (weakest, direction) = principal_axes(facing)[0];
        // A wall seen by a beam or two may as well be something unmapped.
        let is_observed = weakest > (OBSERVED_SHARE * count).max(1.5);
        let keep = if is_observed { DMat3::IDENTITY } else { DMat3::IDENTITY - outer(direction.extend(0.0)) };
        let weight = if count < 4.0 { 0.0 } else { (INDEPENDENT_BEAMS / count).min(1.0) };
        (keep * information * keep * weight, keep * gradient * weight, depth / count.max(INDEPENDENT_BEAMS))
    }

    /// The way to `point` from the nearest wall within `gate` that faces `scanner`, and that wall's normal.
    fn surface(&self, point: Vec2, scanner: Vec2, gate: f64) -> Option<(Vec2, Vec2)> {
        let reach = gate.max(SMOOTHING);
        let (mut offset, mut along) = (Vec2::splat(gate), Vec2::ZERO);
        self.floor.walls_near(Bounds::around(point, reach)).for_each(|wall| {
            let away = point - wall.nearest(point);
            let nearness = 1.0 - away.length_squared() / (reach * reach);
            if nearness > 0.0 && wall.faces(scanner) {
                along += (wall.to - wall.from).clamp_length_max(1.5 * SMOOTHING) * nearness;
                if away.length_squared() < offset.length_squared() {
                    offset = away;
                }
            }
        });
        (offset.length() < gate).then_some(offset).zip(along.perp().try_normalize())
    }

    /// How well `pose`, which may be off by `error`, explains the scan.
    pub fn agreement(&self, pose: Pose, error: f64) -> Agreement {
        let (scanner, share) = (pose.to_parent(self.origin), 1.0 / self.echoes.len() as f64);
        let mut agreement = Agreement::default();
        for echo in &self.echoes {
            let (point, gate) = (pose.to_parent(echo.point), ON_WALL + 0.02 * echo.range + error.min(0.3));
            if self.surface(point, scanner, gate).is_some() {
                agreement.on_walls += share;
            } else if self.crosses_wall(Segment::new(scanner, point)) {
                agreement.through_walls += share;
            } else if self.crosses_wall(Segment::new(point, scanner.lerp(point, (SIGHT / echo.range).max(1.0)))) {
                agreement.before_walls += share;
            }
        }
        agreement
    }

    /// Unknown cells do not count: a scanner may well see into them.
    fn crosses_wall(&self, beam: Segment) -> bool {
        let is_known =
            |point| self.floor.grid().is_none_or(|grid| grid.cell_at(point).is_some_and(|cell| cell != Cell::UNKNOWN));
        beam.pieces(2.0 * map_error(self.floor)).any(|piece| !self.floor.is_free(piece.to) && is_known(piece.to))
    }

    /// The pose within a metre and a half of `around` that best explains the scan; of equals, the nearest.
    pub fn search(&self, around: Pose) -> Pose {
        let steps = |(count, step): (i32, f64)| (-count..=count).map(move |index| f64::from(index) * step);
        let sample: Vec<Vec2> =
            self.echoes.iter().step_by(self.echoes.len().div_ceil(40)).map(|echo| echo.point).collect();
        let mut misfits = Vec::new();
        for yaw in steps(SEARCH_YAW).map(|turn| around.yaw + turn) {
            let arms: Vec<Vec2> = sample.iter().map(|&point| Vec2::from_angle(yaw).rotate(point)).collect();
            for shift in steps(SEARCH_POSITION).flat_map(|x| steps(SEARCH_POSITION).map(move |y| Vec2::new(x, y))) {
                let position = around.position + shift;
                if self.floor.is_free(position) {
                    let distances = arms.iter().map(|&arm| self.floor.wall_distance(position + arm, 0.3));
                    misfits.push((
                        distances.sum::<f64>() / arms.len() as f64 + 0.01 * shift.length(),
                        Pose { position, yaw },
                    ));
                }
            }
        }
        misfits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let starts = std::iter::once(around).chain(misfits.iter().take(8).map(|&(_, pose)| pose));
        let scored = starts.map(|start| self.refine(&Belief::new(start, 0.1, 0.05)).pose).map(|pose| {
            let Agreement { on_walls, through_walls, .. } = self.agreement(pose, 0.0);
            (on_walls - through_walls - 0.1 * pose.position.distance(around.position), pose)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(around, |(_, pose)| pose)
    }
}
