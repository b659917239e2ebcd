//! The scenes of the `orca-*` rows.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_avoid::{CrowdSettings, Member};
use swarm_world::{Floor, Vec2};

/// The parameters of RVO2's Circle example.
pub const SETTINGS: CrowdSettings =
    CrowdSettings { period: 0.25, horizon: 10.0, wall_horizon: 10.0, neighbour_range: 15.0, max_neighbours: 10 };
const RADIUS: f64 = 1.5;
const MAX_SPEED: f64 = 2.0;
/// That example has 250 agents on a circle of 200 m.
const CIRCLE_RADIUS_FOR_EACH: f64 = 0.8;
const PACKING: f64 = 0.2;
/// There is one polygon in each square of this side.
const BLOCK: f64 = 40.0;

/// Agents with goals, among polygons.
pub struct Scene {
    pub name: String,
    pub steps: usize,
    pub agents: Vec<(Member, Vec2)>,
    pub polygons: Vec<Vec<Vec2>>,
}

impl Scene {
    /// Agents on a circle, each bound for the opposite side.
    pub fn circle(count: usize, steps: usize) -> Self {
        let start = |index| Vec2::from_angle(TAU * index as f64 / count as f64) * CIRCLE_RADIUS_FOR_EACH * count as f64;
        let agents = (0..count).map(start).map(|start| (member(start, RADIUS), -start)).collect();
        Self { name: format!("{count} agents, {steps} steps"), steps, agents, polygons: Vec::new() }
    }

    /// Agents at random in a square, each bound for a random place.
    pub fn crowd(count: usize, steps: usize) -> Self {
        Self::scattered(count, steps, false)
    }

    /// Such a crowd with radii from 0.5 to 2.5 m, among polygons of 3 to 8 corners, convex or not.
    pub fn among_polygons(count: usize, steps: usize) -> Self {
        Self::scattered(count, steps, true)
    }

    fn scattered(count: usize, steps: usize, mixed: bool) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(count as u64);
        let side = (count as f64 * PI * RADIUS * RADIUS / PACKING).sqrt();
        let blocks = if mixed { (side / BLOCK) as usize } else { 0 };
        let centre = |index| (Vec2::new((index % blocks) as f64, (index / blocks) as f64) + 0.5) * BLOCK - side / 2.0;
        let polygons: Vec<_> = (0..blocks * blocks).map(|index| star(centre(index), &mut random)).collect();
        let floor = Floor::new(None, polygons.clone());

        let mut spread = crate::spread::Spread::new(5.0);
        let mut agents = Vec::new();
        while agents.len() < count {
            let [start, goal] = [(); 2].map(|()| (Vec2::new(random.random(), random.random()) - 0.5) * side);
            let radius = if mixed { random.random_range(0.5..2.5) } else { RADIUS };
            if floor.clearance(start, radius) >= radius && spread.try_add(start, radius) {
                agents.push((member(start, radius), goal));
            }
        }
        Self { name: format!("{count} agents, {steps} steps"), steps, agents, polygons }
    }

    /// The scene as `peers/rvo2.cpp` reads it.
    pub fn text(&self) -> String {
        let point = |point: &Vec2| format!("{} {} ", point.x as f32, point.y as f32);
        let CrowdSettings { period, horizon, wall_horizon, neighbour_range, max_neighbours } = SETTINGS;
        let mut text = format!(
            "{} {max_neighbours} {period} {horizon} {wall_horizon} {neighbour_range}\n{}\n",
            self.steps,
            self.agents.len()
        );
        for (member, goal) in &self.agents {
            text +=
                &format!("{}{}{} {}\n", point(&member.position), point(goal), member.radius as f32, member.max_speed);
        }
        text += &format!("{}\n", self.polygons.len());
        for polygon in &self.polygons {
            text += &format!("{} {}\n", polygon.len(), polygon.iter().map(point).collect::<String>());
        }
        text
    }
}

fn member(position: Vec2, radius: f64) -> Member {
    Member { position, radius, max_speed: MAX_SPEED, ..Member::default() }
}

/// Counter-clockwise, as RVO2 needs it.
fn star(centre: Vec2, random: &mut Pcg64Mcg) -> Vec<Vec2> {
    let (corners, turn) = (random.random_range(3..=8), random.random_range(0.0..TAU));
    let spoke = |corner| Vec2::from_angle(turn + TAU * f64::from(corner) / f64::from(corners));
    (0..corners).map(|corner| centre + spoke(corner) * random.random_range(4.0..12.0)).collect()
}
