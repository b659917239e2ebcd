//! A scan's mesh, as the operator sees it and as a PLY file.

use std::io::{self, Write};

use glam::DVec3;
use swarm_scan::{Mesh, Vertex};
use swarm_world::{Bounds, Color, Vec2};

use crate::drawing::circle;
use crate::{Drawing, SIGNATURE};

const NIGHT: Color = [27, 30, 37, 255];
const FLOOR: Color = [74, 79, 90, 255];
const RING: Color = [108, 115, 128, 255];
const ROBOT: Color = [136, 204, 238, 255];
/// How far the camera looks down, rad.
const PITCH: f64 = 0.7;
/// Its distance, in radii of the scene.
const DISTANCE: f64 = 2.2;

/// The mesh in perspective, from above and behind the scanner, with a ring on the floor for each metre.
pub fn operator_view(mesh: &Mesh, width: f64) -> Drawing {
    let point = |position: [f32; 3]| DVec3::from(position.map(f64::from));
    let corners = || mesh.vertices().iter().map(|vertex| point(vertex.position));
    let scene =
        Bounds::of(corners().map(DVec3::truncate)).into_iter().fold(Bounds::around(Vec2::ZERO, 0.5), Bounds::union);
    let reach = scene.size().length() / 2.0;
    let (forward, up) = (DVec3::new(PITCH.cos(), 0.0, -PITCH.sin()), DVec3::new(PITCH.sin(), 0.0, PITCH.cos()));
    let eye = scene.centre().extend(0.0) - forward * DISTANCE * reach;
    let depth = |point: DVec3| (point - eye).dot(forward);
    let project = |point: DVec3| -Vec2::new(point.y - eye.y, (point - eye).dot(up)) / depth(point).max(1e-3);

    let around_robot = circle(Vec2::ZERO, 0.5).into_iter().map(|point| point.extend(0.0));
    let seen = Bounds::of(corners().chain(around_robot).map(project)).expect("the robot is always there");
    let size = Vec2::new(width, (0.625 * width).round());
    let scale = 0.92 * (size / seen.size()).min_element();
    let place = |point: DVec3| size / 2.0 + (project(point) - seen.centre()) * scale;
    let on_floor = |points: Vec<Vec2>| vec![points.into_iter().map(|point| place(point.extend(0.0))).collect()];

    let mut sheet = Drawing::new(size, NIGHT);
    sheet.area(mesh.floor().map(|triangle| triangle.map(|corner| place(point(corner))).into()).collect(), FLOOR);
    for metres in 1..=(reach as u32).min(30) {
        let ring = circle(Vec2::ZERO, 200.0).into_iter().map(|point| point * f64::from(metres) / 200.0);
        sheet.lines(on_floor(ring.collect()), 1.0, RING);
    }
    sheet.area(on_floor([(0.18, 0.0), (-0.12, 0.12), (-0.05, 0.0), (-0.12, -0.12)].map(Vec2::from).into()), ROBOT);
    let mut quads = mesh.vertices().as_chunks::<4>().0.to_vec();
    quads.sort_by(|a, b| depth(point(b[0].position)).total_cmp(&depth(point(a[0].position))));
    for quad in quads {
        let ([red, green, blue], outline) =
            (bytes(quad[0].shaded_color()), [0, 1, 3, 2, 0].map(|corner| place(point(quad[corner].position))));
        // The line hides the seams between neighbours.
        sheet.area(vec![outline.into()], [red, green, blue, 255]);
        sheet.lines(vec![outline.into()], 1.0, [red, green, blue, 255]);
    }
    sheet
}

/// Writes the mesh as an ASCII PLY file, with normals and colours.
pub fn write_ply(mesh: &Mesh, out: &mut impl Write) -> io::Result<()> {
    let (triangles, _) = mesh.indices().as_chunks::<3>();
    writeln!(out, "ply\nformat ascii 1.0\ncomment {SIGNATURE}\nelement vertex {}", mesh.vertices().len())?;
    ["x", "y", "z", "nx", "ny", "nz"].iter().try_for_each(|name| writeln!(out, "property float {name}"))?;
    ["red", "green", "blue"].iter().try_for_each(|name| writeln!(out, "property uchar {name}"))?;
    writeln!(out, "element face {}\nproperty list uchar uint vertex_indices\nend_header", triangles.len())?;
    for &Vertex { position: [x, y, z], normal: [nx, ny, nz], color } in mesh.vertices() {
        let [red, green, blue] = bytes(color);
        writeln!(out, "{x} {y} {z} {nx} {ny} {nz} {red} {green} {blue}")?;
    }
    triangles.iter().try_for_each(|[a, b, c]| writeln!(out, "3 {a} {b} {c}"))
}

fn bytes(color: [f32; 3]) -> [u8; 3] {
    color.map(|channel| (255.0 * channel).round() as u8)
}
