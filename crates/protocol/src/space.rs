use serde::{Deserialize, Serialize};
use swarm_world::{Bounds, Footprint, Pose, Vec2};

const SIDES: usize = Space::SIDES;
/// Up to this many corners, looking at each is quicker than searching for the farthest.
const FEW_CORNERS: usize = 12;
const COS_1: f64 = 0.923_879_532_511_286_7;
const COS_2: f64 = std::f64::consts::FRAC_1_SQRT_2;
const COS_3: f64 = 0.382_683_432_365_089_8;
const COSINES: [f64; SIDES] =
    [1.0, COS_1, COS_2, COS_3, 0.0, -COS_3, -COS_2, -COS_1, -1.0, -COS_1, -COS_2, -COS_3, 0.0, COS_3, COS_2, COS_1];

/// A convex piece of floor, given by how far it reaches in each of 16 fixed directions.
///
/// Fixed directions make hull, intersection and separation a maximum, a minimum and a sum, with no rounding that
/// could open a gap in the safety argument.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    /// The points `p` of the space have `p · normal(side) <= reach[side]` for every side, in the map frame.
    pub reach: [f64; SIDES],
}

impl Space {
    /// How many sides a space has.
    pub const SIDES: usize = 16;

    /// The outward direction of a side: `side` times 22.5° from the x axis.
    #[inline]
    pub fn normal(side: usize) -> Vec2 {
        Vec2::new(COSINES[side % SIDES], COSINES[(side + 3 * SIDES / 4) % SIDES])
    }

    /// The side that faces the other way.
    #[inline]
    pub fn opposite(side: usize) -> usize {
        (side + SIDES / 2) % SIDES
    }

    /// The smallest space around a disc.
    #[inline]
    pub fn disc(centre: Vec2, radius: f64) -> Space {
        Space { reach: std::array::from_fn(|side| centre.dot(Space::normal(side)) + radius) }
    }

    /// The smallest space around a body at `pose`, grown by `margin`.
    pub fn body(footprint: &Footprint, pose: Pose, margin: f64) -> Space {
        let heading = pose.heading();
        if footprint.hull().len() <= FEW_CORNERS {
            let corners =
                footprint.hull().iter().map(|corner| Space::disc(pose.position + heading.rotate(*corner), margin));
            return corners.fold(Space { reach: [f64::NEG_INFINITY; SIDES] }, |space, corner| space.hull(&corner));
        }
        let back = Vec2::new(heading.x, -heading.y);
        let reach_along = |normal: Vec2| {
            let direction = back.rotate(normal);
            pose.position.dot(normal) + footprint.extreme(direction).dot(direction) + margin
        };
        Space { reach: std::array::from_fn(|side| reach_along(Space::normal(side))) }
    }

    /// A space around all that such a body sweeps as it turns on the spot by `angle`.
    pub fn turning(footprint: &Footprint, pose: Pose, angle: f64, margin: f64) -> Space {
        let turns = (angle.abs() / 0.2).ceil().max(1.0);
        // A corner's arc bulges out between two samples.
        let margin = margin + footprint.radius() * (1.0 - (angle / turns / 2.0).cos());
        let turned = |turn: u32| Pose { yaw: pose.yaw + angle * f64::from(turn) / turns, ..pose };
        (1..=if angle == 0.0 { 0 } else { turns as u32 }).fold(Space::body(footprint, pose, margin), |space, turn| {
            space.hull(&Space::body(footprint, turned(turn), margin))
        })
    }

    /// All that this space sweeps as it slides by `offset`.
    #[inline]
    pub fn slid(&self, offset: Vec2) -> Space {
        Space { reach: std::array::from_fn(|side| self.reach[side] + offset.dot(Space::normal(side)).max(0.0)) }
    }

    /// The smallest space around both.
    #[inline]
    pub fn hull(&self, other: &Space) -> Space {
        Space {
            reach: std::array::from_fn(|side| {
                if self.reach[side] > other.reach[side] { self.reach[side] } else { other.reach[side] }
            }),
        }
    }

    /// What both cover.
    #[inline]
    pub fn intersection(&self, other: &Space) -> Space {
        Space { reach: std::array::from_fn(|side| self.reach[side].min(other.reach[side])) }
    }

    /// The width of the strip between this space's `side` and `other`; negative if that side does not part them.
    #[inline]
    pub fn gap_across(&self, side: usize, other: &Space) -> f64 {
        -(self.reach[side] + other.reach[Space::opposite(side)])
    }

    /// The widest strip that parts the two; negative if no side does.
    #[inline]
    pub fn gap(&self, other: &Space) -> f64 {
        let wider = |a: f64, b: f64| if a > b { a } else { b };
        let across = |side: usize| wider(self.gap_across(side, other), self.gap_across(side + SIDES / 2, other));
        let quarters: [f64; 4] = std::array::from_fn(|side| wider(across(side), across(side + SIDES / 4)));
        wider(wider(quarters[0], quarters[2]), wider(quarters[1], quarters[3]))
    }

    /// Whether `point` is inside, or less than `margin` outside each side.
    #[inline]
    pub fn contains(&self, point: Vec2, margin: f64) -> bool {
        (0..SIDES).all(|side| point.dot(Space::normal(side)) <= self.reach[side] + margin)
    }

    /// Whether `other` is inside, or reaches less than `margin` beyond each side.
    #[inline]
    pub fn covers(&self, other: &Space, margin: f64) -> bool {
        (0..SIDES).all(|side| other.reach[side] <= self.reach[side] + margin)
    }

    /// The box around it.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let along = |quarter: usize| self.reach[quarter * SIDES / 4];
        Bounds { min: -Vec2::new(along(2), along(3)), max: Vec2::new(along(0), along(1)) }
    }

    /// Where each side's line meets the next one's, counter-clockwise.
    pub fn corners(&self) -> [Vec2; SIDES] {
        std::array::from_fn(|side| {
            let normal = Space::normal(side);
            let along = (self.reach[(side + 1) % SIDES] - self.reach[side] * COS_1) / COS_3;
            normal * self.reach[side] + normal.perp() * along
        })
    }

    /// Draws in the sides that no disc of `radius` inside this space can touch. Every such disc still fits.
    pub fn fitted_to(mut self, radius: f64) -> Space {
        for (spread, cosine) in [(3, COS_3), (2, COS_2), (1, COS_1), (1, COS_1)] {
            for side in 0..SIDES {
                let flanks = self.reach[(side + spread) % SIDES] + self.reach[(side + SIDES - spread) % SIDES];
                self.reach[side] = self.reach[side].min((flanks - 2.0 * radius) / (2.0 * cosine) + radius + 1e-9);
            }
        }
        self
    }

    /// Whether every reach is a number and the space has an inside.
    pub fn is_valid(&self) -> bool {
        (0..SIDES).all(|side| self.reach[side].abs() < 1e7 && self.gap_across(side, self) <= 0.0)
    }
}
