//! A scan as upright rectangles, after Kot, Mostýn and Novák, "Application of a 3D representation of 2D laser
//! scanner data in operator controlled mobile robots", 2009.

use std::f32::consts::TAU;

use glam::Vec2;
use swarm_world::Scan;

/// Two neighbouring readings of one surface may differ by this much through noise alone, m.
const NOISE_JUMP: f32 = 0.06;
/// A wall seen more steeply than this slope (83°) cannot be told from the gap behind an edge.
const STEEPEST_SLOPE: f32 = 8.0;
/// No scanner reaches further, and squares of ranges below it cannot overflow, m.
const FARTHEST: f32 = 1e4;

/// How a mesh is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshStyle {
    /// Of every rectangle, m.
    pub height: f32,
    /// Readings that differ by more are never joined, m. Near the scanner, where beams are dense, the limit is less.
    pub max_jump: f32,
    /// The range that is drawn pure green, m; the scanner's longest range if that is less.
    pub green_range: f32,
}

impl Default for MeshStyle {
    fn default() -> Self {
        Self { height: 0.3, max_jump: 0.25, green_range: 30.0 }
    }
}

/// A corner of a rectangle, in the scanner's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Metres; z is 0 or the style's height.
    pub position: [f32; 3],
    /// Of unit length, level, and on the scanner's side.
    pub normal: [f32; 3],
    /// Red, green and blue, from 0 to 1: red when near, through yellow, to green when far.
    pub color: [f32; 3],
}

impl Vertex {
    /// The colour under a fixed light, for viewers that do not light coloured vertices.
    pub fn shaded_color(&self) -> [f32; 3] {
        // Not along an axis, so that the two walls of a corner differ.
        let lit = (0.94 * self.normal[0] + 0.34 * self.normal[1]).abs();
        self.color.map(|channel| channel * (0.65 + 0.35 * lit).min(1.0))
    }
}

/// One upright rectangle between each two neighbouring readings of the same surface.
///
/// Keep one for each scanner and [`update`](Mesh::update) it: that allocates nothing and computes no sine.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    quads: Vec<[Vertex; 4]>,
    /// Enough for the largest mesh so far, since they depend on nothing else.
    indices: Vec<u32>,
    /// The first angle and the increment that `directions` was made for.
    fan: (f32, f32),
    directions: Vec<Vec2>,
}

impl Mesh {
    /// The mesh of `scan`.
    pub fn new(scan: &Scan, style: &MeshStyle) -> Self {
        let mut mesh = Self::default();
        mesh.update(scan, style);
        mesh
    }

    /// Four for each rectangle: the foot and the top of one side, then those of the other.
    pub fn vertices(&self) -> &[Vertex] {
        self.quads.as_flattened()
    }

    /// Six for each rectangle. Triangles wind counter-clockwise as the scanner sees them.
    pub fn indices(&self) -> &[u32] {
        &self.indices[..6 * self.quads.len()]
    }

    /// The flat scan: for each rectangle, the triangle of floor between it and the scanner, facing up.
    pub fn floor(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.quads.iter().map(|quad| [[0.0; 3], quad[0].position, quad[2].position])
    }

    /// Makes this the mesh of `scan`.
    pub fn update(&mut self, scan: &Scan, style: &MeshStyle) {
        self.aim(scan);
        self.quads.clear();

        let step = scan.angle_increment.abs();
        let red_range = scan.range_min.max(0.0);
        let per_metre = 2.0 / (scan.range_max.min(style.green_range) - red_range).max(1e-3);
        let side = |(range, direction): (f32, Vec2), normal: Vec2| {
            let (foot, warmth) = (direction * range, (range - red_range) * per_metre);
            let color = [(2.0 - warmth).clamp(0.0, 1.0), warmth.clamp(0.0, 1.0), 0.0];
            [0.0, style.height].map(|z| Vertex {
                position: [foot.x, foot.y, z],
                normal: [normal.x, normal.y, 0.0],
                color,
            })
        };
        let mut join = |first: usize, second: usize| {
            let (right, left) = if scan.angle_increment > 0.0 { (first, second) } else { (second, first) };
            let [right, left] = [right, left].map(|beam| (scan.ranges[beam], self.directions[beam]));
            let nearer = right.0.min(left.0);
            let limit = (NOISE_JUMP + STEEPEST_SLOPE * step * nearer).min(style.max_jump);
            if !(scan.is_hit(right.0) && scan.is_hit(left.0) && (right.0 - left.0).abs() <= limit && nearer < FARTHEST)
            {
                return;
            }
            // There is no normal when the angles are equal or not numbers.
            if let Some(normal) = (left.1 * left.0 - right.1 * right.0).perp().try_normalize() {
                let ([a, b], [c, d]) = (side(right, normal), side(left, normal));
                self.quads.push([a, b, c, d]);
            }
        };
        let beams = scan.ranges.len();
        (1..beams).for_each(|beam| join(beam - 1, beam));
        // In a full circle the last beam is the first one's neighbour.
        if beams > 2 && (step * beams as f32 - TAU).abs() < step / 2.0 {
            join(beams - 1, 0);
        }

        for quad in self.indices.len() / 6..self.quads.len() {
            self.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| 4 * quad as u32 + corner));
        }
    }

    fn aim(&mut self, scan: &Scan) {
        let fan = (scan.angle_min, scan.angle_increment);
        if fan != self.fan {
            self.fan = fan;
            self.directions.clear();
        }
        let missing = self.directions.len()..scan.ranges.len();
        self.directions.extend(missing.map(|beam| Vec2::from_angle(scan.angle(beam))));
    }
}
