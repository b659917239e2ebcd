use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anstream::println;
use anyhow::Context;
use swarm_picture::map::{self, Trip};
use swarm_report::Scenery;
use swarm_roadmap::{Roadmaps, path_length, route_radius};
use swarm_sim::Scenario;
use swarm_sim::scenario::{FileKind, preset};
use swarm_world::{Bounds, Floor, Goal, Pose, RobotModel, Vec2, load_map};

use crate::picture_file::{PictureFile, Width};

/// Draw a map's roadmap and one route, as an SVG or PNG
///
/// Exits 1 when there is no route, and says why.
#[derive(clap::Args)]
pub struct Plan {
    /// A map, a fleet, or a scenario, whose first robot with a goal then gives the defaults
    map: PathBuf,
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    from: Option<Vec2>,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    to: Option<Vec2>,
    /// Of the robot, in metres [default: a Burger's]
    #[arg(long, value_parser = length)]
    radius: Option<f64>,
    /// Of a MovingAI map, in metres
    #[arg(long, default_value_t = 1.0, value_parser = length)]
    cell_size: f64,
    /// Picks the roadmap's samples
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The picture; its ending picks the format
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    width: Width,
}

impl Plan {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let file = PictureFile::create(&self.out, &[])?;
        let scenario =
            (FileKind::of(&self.map)? != FileKind::Map).then(|| Scenario::load_or_fleet(&self.map)).transpose()?;
        let floor = match &scenario {
            Some(scenario) => scenario.floor.clone(),
            None => Arc::new(Floor::new(Some(load_map(&self.map, self.cell_size)?), Vec::new())),
        };
        let robot = scenario.iter().flat_map(|scenario| &scenario.robots).find(|robot| !robot.goals.is_empty());
        let start = self.from.or(robot.map(|robot| robot.start.position)).context("give a start with --from X,Y")?;
        let goal = self.to.or(robot.map(|robot| robot.goals[0].position)).context("give a goal with --to X,Y")?;
        let burger = preset("burger").map_err(anyhow::Error::msg)?;
        let model = match self.radius {
            Some(radius) => RobotModel { radius, ..burger },
            None => robot.map_or(burger, |robot| robot.model.clone()),
        };
        let (radius, pose_error) = (model.core_radius(), scenario.as_ref().map_or(0.0, |scenario| scenario.pose_error));

        let mut roadmaps = Roadmaps::new(floor.clone(), self.seed);
        let from = Pose { position: start, yaw: robot.map_or(0.0, |robot| robot.start.yaw) };
        let yaw = robot.filter(|_| self.to.is_none()).and_then(|robot| robot.goals[0].yaw);
        let route = roadmaps.route_of(&model, pose_error, from, Goal { position: goal, yaw });
        let roadmap =
            roadmaps.latest().unwrap_or_else(|| roadmaps.covering(route_radius(radius, pose_error), &[start, goal]));
        let outcome =
            route.as_ref().map_or_else(ToString::to_string, |route| format!("a route of {:.2} m", path_length(route)));
        let caption = format!("{} vertices, {} edges, {outcome}", roadmap.vertices().len(), roadmap.segments().count());
        let area = [start, goal].map(|end| Bounds::around(end, radius)).into_iter().fold(roadmap.area(), Bounds::union);
        let trip = Trip { ends: [start, goal], route: route.unwrap_or_default(), radius, footprint: model.footprint };
        file.draw(&map::roadmap(
            &Scenery::new(&floor, &[], Some(&roadmap)),
            area,
            &trip,
            &caption,
            self.width.pixels(),
        ))?;
        println!("{caption}");
        Ok(ExitCode::from(u8::from(trip.route.is_empty())))
    }
}

fn point(text: &str) -> Result<Vec2, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e5);
    text.split_once(',').and_then(|(x, y)| Some(Vec2::new(number(x)?, number(y)?))).ok_or("a point is X,Y in metres")
}

fn length(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|length| (0.01..=100.0).contains(length)).ok_or("this must be 0.01 to 100 m")
}
