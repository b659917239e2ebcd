//! What is too bulky to keep for every frame: a robot's plan, its velocity obstacles and the mesh of its scan.

use serde::{Deserialize, Serialize};
use swarm_avoid::{Cone, HalfPlane, Method, Neighbour, Situation};
use swarm_protocol::{PERIOD, RobotId};
use swarm_scan::{Mesh, MeshStyle, Vertex};
use swarm_sim::View;
use swarm_world::{Footprint, Scan, Segment, Vec2, edges};

use crate::{Points, Series};

/// How far ahead the velocity obstacles look, s.
pub(crate) const HORIZON: f64 = 3.0;
/// Half the side of the square of velocities that is drawn, in top speeds.
const VELOCITY_REACH: f64 = 1.5;
const MOST_CONES: usize = 10;
/// Half of the scanner's accuracy, m.
const RANGE_STEP: f32 = 0.005;
const RAMP_COLORS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Glimpse {
    plan: Points,
    /// Polygons of velocities, in the map frame.
    cones: Vec<Points>,
    /// The mesh is strips of rectangles that share sides. These are the beams at which each begins and ends.
    strips: Series,
    /// The range of each side of each strip, in steps.
    ranges: Series,
}

impl Glimpse {
    /// Each of `others` comes with its index, which for a person is past the robots'.
    pub fn new(view: &dyn View, robot: RobotId, others: &mut [(usize, Neighbour)], mesh: &mut Mesh) -> Self {
        let world = view.world();
        let (scenario, pose, scan) = (world.scenario(), world.pose(robot), world.scan(robot));
        let model = &scenario.robots[robot].model;
        let distance = |other: &Neighbour| other.position.distance_squared(pose.position);
        others.sort_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)));
        let shape = |body: usize, radius: f64| {
            let footprint = scenario.robots.get(body).and_then(|robot| robot.model.footprint.as_ref());
            let outline = |footprint: &Footprint| footprint.turned_outline(world.pose(body).yaw, world.pose(body).yaw);
            footprint.map_or((radius, Vec::new()), |footprint| (0.0, outline(footprint)))
        };
        let shaped = others.iter().take(MOST_CONES).map(|&(body, other)| {
            let (radius, outline) = shape(body, other.radius);
            (Neighbour { radius, ..other }, outline)
        });
        let ((neighbours, outlines), (radius, outline)): ((Vec<_>, Vec<_>), _) =
            (shaped.unzip(), shape(robot, model.radius));
        let velocity = pose.heading() * world.twist(robot).linear;
        let us = Situation {
            position: pose.position,
            velocity,
            radius,
            wish: velocity,
            max_speed: model.max_speed,
            max_accel: model.max_accel,
            period: PERIOD,
            horizon: HORIZON,
            neighbours: &neighbours,
            outline: &outline,
            outlines: &outlines,
            wall_radius: radius,
            wall_horizon: HORIZON,
            walls: &[],
        };
        mesh.update(&scan, &MeshStyle::default());
        let (strips, ranges) = strips(mesh, &scan);
        Self { plan: Points::new(&view.plan(robot)), cones: cones(scenario.avoidance, &us), strips, ranges }
    }

    /// About how long it is as JSON.
    pub fn bytes(&self) -> usize {
        let polygons: usize = self.cones.iter().chain([&self.plan]).map(Points::bytes).sum();
        polygons + self.strips.bytes() + self.ranges.bytes() + 40
    }
}

/// What the page needs to make rectangles of the strips again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScanStyle {
    angle_min: f32,
    angle_increment: f32,
    range_step: f32,
    height: f32,
    /// The mesh's colours at evenly spaced ranges up to `range_max`.
    ramp: Vec<[f32; 3]>,
    range_max: f32,
}

impl ScanStyle {
    pub fn of_simulated_scanner() -> Self {
        let (mut scan, style) = (Scan::urg_04lx(), MeshStyle::default());
        // The mesh of a spiral has every colour.
        scan.ranges = (1..=RAMP_COLORS).map(|step| scan.range_max * step as f32 / RAMP_COLORS as f32).collect();
        let ramp = Mesh::new(&scan, &style).vertices().iter().step_by(4).map(|vertex| vertex.color).collect();
        let Scan { angle_min, angle_increment, range_max, .. } = scan;
        Self { angle_min, angle_increment, range_step: RANGE_STEP, height: style.height, ramp, range_max }
    }
}

fn strips(mesh: &Mesh, scan: &Scan) -> (Series, Series) {
    let beam = |Vertex { position: [x, y, _], .. }: &Vertex| (y.atan2(*x) - scan.angle_min) / scan.angle_increment;
    let (quads, _) = mesh.vertices().as_chunks::<4>();
    let strips = quads.chunk_by(|right, left| right[2].position == left[0].position).map(|strip| {
        let first = beam(&strip[0][0]).round() as usize;
        [first, first + strip.len()]
    });
    let strips: Vec<_> = strips.collect();
    let ranges = strips.iter().flat_map(|&[first, last]| &scan.ranges[first..=last]);
    (
        strips.iter().flatten().map(|&beam| beam as i64).collect(),
        ranges.map(|range| (range / RANGE_STEP + 0.5) as i64).collect(),
    )
}

fn cones(method: Method, us: &Situation) -> Vec<Points> {
    let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|corner| Vec2::from(corner) * VELOCITY_REACH * us.max_speed);
    let polygon = |index| Cone::new(method, us, index).sides.iter().fold(square.to_vec(), forbidden_part);
    let polygons = (0..us.neighbours.len()).map(polygon);
    polygons.filter(|corners| !corners.is_empty()).map(|corners| Points::new(&corners)).collect()
}

/// What lies on the wrong side of `side`, of a convex polygon.
fn forbidden_part(corners: Vec<Vec2>, side: &HalfPlane) -> Vec<Vec2> {
    let kept = edges(&corners).flat_map(|Segment { from, to }| {
        let (here, there) = (side.violation(from), side.violation(to));
        let crossing = ((here > 0.0) != (there > 0.0)).then(|| from.lerp(to, here / (here - there)));
        (here > 0.0).then_some(from).into_iter().chain(crossing)
    });
    kept.collect()
}
