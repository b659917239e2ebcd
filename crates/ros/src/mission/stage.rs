//! The `stage` node plays what is not really there, in a simulation or among real robots: lights and the disaster.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rclrs::{IntoPrimitiveOptions, Publisher};
use std_msgs::msg::UInt32;
use swarm_mission::AreaId;
use swarm_mission::rescue::{Area, AreaKind, Disaster, Sight, Town};
use swarm_nav_msgs::msg;
use swarm_protocol::RobotId;
use swarm_world::Pose;

use super::markers::Canvas;
use super::{RESCUE_TOPIC, has_begun, information, tasks};
use crate::clock::Clock;
use crate::host::{self, Host, Locked};
use crate::site::Site;
use crate::wire::STATES_TOPIC;
use crate::{convert, qos};

const DRAWING_PERIOD: f64 = 0.2;
/// A robot works for this long after it last said so, s.
const WORK_LIFE: f64 = 0.9;

type Shared = Locked<Stage>;

/// Starts the node.
pub fn start(host: &mut Host) -> Result<()> {
    let (node, site) = (host.node.clone(), Site::load(host)?);
    let (clock, rescue) = (Clock::of(&node), site.mission.setting.rescue.clone());
    let stage = Locked::new(Stage {
        disaster: rescue.clone().map(|rescue| Disaster::new(rescue, site.seed)),
        began: None,
        poses: BTreeMap::new(),
        work: BTreeMap::new(),
        sights: BTreeMap::new(),
        score: node.create_publisher(RESCUE_TOPIC.qos(qos::latched(1)))?,
        canvas: Canvas::new(&node, "stage")?,
        site: site.clone(),
        clock: clock.clone(),
    });
    let worker = node.create_worker(stage.clone());
    if let Some(rescue) = rescue {
        let town = node.create_publisher("/swarm/town".qos(qos::latched(1)))?;
        host::send(&town, town_message(&rescue.town));
        host.keep(town);
        for &robot in rescue.roles.keys() {
            let [sight, work] = ["sight", "work"].map(|topic| format!("/{}/{topic}", site.wire.roster()[robot].name));
            stage.lock().sights.insert(robot, node.create_publisher(sight.qos(qos::best_effort(1)))?);
            let clock = clock.clone();
            let note = move |stage: &mut Shared, area: UInt32| {
                _ = stage.lock().work.insert(robot, (area.data as AreaId, clock.now()))
            };
            host.keep(worker.create_subscription(work.qos(qos::best_effort(1)), note)?);
        }
    }
    host.keep(worker.create_timer_repeating(clock.every(DRAWING_PERIOD), |stage: &mut Shared| stage.lock().step())?);
    host.keep(worker);

    let (worker, states) = (node.create_worker(stage), STATES_TOPIC.qos(qos::states(site.wire.roster().len())));
    host.keep(worker.create_subscription(states, move |stage: &mut Shared, message: msg::AgentState| {
        if let Ok(state) = site.wire.state(&message) {
            stage.lock().poses.insert(state.robot, state.pose);
        }
    })?);
    host.keep(worker);
    Ok(())
}

struct Stage {
    site: Arc<Site>,
    clock: Clock,
    disaster: Option<Disaster>,
    began: Option<f64>,
    poses: BTreeMap<RobotId, Pose>,
    /// Each with its time of arrival.
    work: BTreeMap<RobotId, (AreaId, f64)>,
    sights: BTreeMap<RobotId, Publisher<msg::Sight>>,
    score: Publisher<msg::Rescue>,
    canvas: Canvas,
}

impl Stage {
    fn step(&mut self) {
        let now = self.clock.now();
        if let Some(disaster) = self.disaster.as_mut().filter(|_| has_begun(&self.site))
            && f64::from(disaster.second()) <= now - *self.began.get_or_insert(now)
        {
            self.work.retain(|_, (_, arrived)| now - *arrived < WORK_LIFE);
            disaster.step(
                self.work.iter().filter_map(|(&robot, work)| Some((robot, self.poses.get(&robot)?.position, work.0))),
            );
            host::send(&self.score, tasks::rescue_message(disaster.outcome()));
            for (robot, publisher) in &self.sights {
                let Some(pose) = self.poses.get(robot) else { continue };
                let Sight { information, water, is_carrying } = disaster.look(*robot, pose.position);
                let information = information::message(&self.site.wire, &information);
                host::send(publisher, msg::Sight { information, water, is_carrying });
            }
        }
        let lights = self.site.scenario.habitat.marks(self.poses.iter().map(|(&robot, &pose)| (robot, pose)));
        self.canvas.draw(&self.clock, self.disaster.iter().flat_map(Disaster::marks).chain(lights).collect());
    }
}

fn town_message(town: &Town) -> msg::Town {
    let area = |area: &Area| {
        let (kind, junctions) = match area.kind {
            AreaKind::Junction => (msg::Area::JUNCTION, vec![]),
            AreaKind::Road(from, to) => (msg::Area::ROAD, vec![from, to]),
            AreaKind::Building(entrance) => (msg::Area::BUILDING, vec![entrance]),
        };
        let (position, junctions) = (convert::point_message(area.position), information::area_numbers(&junctions));
        msg::Area { kind, position, size: area.size, junctions }
    };
    msg::Town { areas: town.areas.iter().map(area).collect(), refuge: town.refuge as u32 }
}
