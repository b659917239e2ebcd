use std::fs::File;
use std::path::Path;

use serde::Serialize;
use swarm_protocol::{Member, PERIOD, Status};

use swarm_sim::{View, World};
use swarm_world::Vec2;
use swarm_world::yaml::FileError;

use super::container::{Container, SIGNATURE};
use super::messages::{self, Header, LaserScan, Type};
use crate::OutputFile;

/// One robot's topics, and what was last said on those that speak only of changes.
struct Topics {
    frame: String,
    odometry: u16,
    scan: u16,
    plan: (u16, Vec<Vec2>),
    status: (u16, Option<Status>),
}

/// A run as ROS 2 messages. Unlike other output it has its name from the start, so that it outlives a crash.
pub struct Bag {
    container: Container,
    roster: Vec<Member>,
    transforms: u16,
    robots: Vec<Topics>,
}

impl Bag {
    /// Begins the file at `path` with the map.
    pub fn create(path: &Path, world: &World) -> Result<Self, FileError> {
        OutputFile::create(path, SIGNATURE.as_bytes())?.finish()?;
        let file = File::create(path).map_err(|error| FileError::new(path, error))?;
        let mut container = Container::new(file, path, "ros2")?;
        let roster = world.scenario().roster();
        let mut add = |topic: &str, kind: Type| container.channel(topic, Some((kind.name, &kind.definition())));
        let transforms = add("/tf", messages::TF_MESSAGE)?;
        let topics = |Member { name, .. }: &Member| {
            Ok(Topics {
                frame: format!("{name}/base_link"),
                odometry: add(&format!("/{name}/odom"), messages::ODOMETRY)?,
                scan: add(&format!("/{name}/scan"), messages::LASER_SCAN)?,
                plan: (add(&format!("/{name}/plan"), messages::PATH)?, Vec::new()),
                status: (add(&format!("/{name}/status_text"), messages::STRING)?, None),
            })
        };
        let robots = roster.iter().map(topics).collect::<Result<_, _>>()?;
        if let Some(grid) = world.scenario().floor.grid() {
            let map = add("/map", messages::OCCUPANCY_GRID)?;
            publish(&mut container, map, 0.0, messages::occupancy_grid(&Header::new(0.0, "map"), grid))?;
        }
        Ok(Self { container, roster, transforms, robots })
    }

    /// Adds every robot as it is now.
    pub fn sample(&mut self, view: &dyn View) -> Result<(), FileError> {
        let (world, container) = (view.world(), &mut self.container);
        let (time, in_map) = (world.time(), Header::new(world.time(), "map"));
        let transform =
            |(robot, topics): (_, &Topics)| (&in_map, topics.frame.clone(), messages::pose(world.pose(robot)));
        publish(container, self.transforms, time, self.robots.iter().enumerate().map(transform).collect::<Vec<_>>())?;
        for (robot, Topics { frame, odometry, scan, plan, status }) in self.robots.iter_mut().enumerate() {
            publish(
                container,
                *odometry,
                time,
                messages::odometry(&in_map, frame, world.pose(robot), world.twist(robot)),
            )?;
            publish(
                container,
                *scan,
                time,
                LaserScan::new(Header::new(time, frame), world.scan(robot), PERIOD as f32),
            )?;
            let (new_plan, new_status) = (view.plan(robot), view.status(robot));
            if new_plan != plan.1 {
                publish(container, plan.0, time, messages::path(&in_map, &new_plan))?;
                plan.1 = new_plan;
            }
            if status.1.replace(new_status) != Some(new_status) {
                publish(container, status.0, time, new_status.describe(&self.roster))?;
            }
        }
        container.checkpoint(time)
    }

    /// Adds the index.
    pub fn finish(self) -> Result<(), FileError> {
        self.container.finish()
    }
}

fn publish(container: &mut Container, channel: u16, time: f64, message: impl Serialize) -> Result<(), FileError> {
    container.write(channel, time, &messages::encode(&message))
}
