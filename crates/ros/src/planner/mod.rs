//! The `planner` node: the topics and services around [`swarm_planner::Planner`], and the operator's view.

mod map;
mod markers;
pub mod operator;
mod selection;
mod station;

use anyhow::Result;
use geometry_msgs::msg::{PointStamped, PoseStamped, PoseWithCovarianceStamped};
use nav_msgs::msg::OccupancyGrid;
use rclrs::IntoPrimitiveOptions;
use swarm_nav_msgs::msg::AgentState;
use swarm_nav_msgs::srv::{PlanRoute, PlanRoute_Request, Retire, Retire_Request};
use swarm_protocol::PERIOD;

use crate::clock::Clock;
use crate::host::{self, Host, Locked};
use crate::site::Site;
use crate::wire::STATES_TOPIC;
use crate::{diagnostics, qos};
use station::Station;

const RETIRE_SERVICE: &str = "/swarm/retire";
/// How often the markers are drawn, s.
const DRAWING_PERIOD: f64 = 0.2;

type Shared = Locked<Station>;

/// Starts the node.
pub fn start(host: &mut Host) -> Result<()> {
    let (node, site) = (host.node.clone(), Site::load(host)?);
    let clock = Clock::of(&node);
    let map = node.create_publisher::<OccupancyGrid>("/map".qos(qos::latched(1)))?;
    host::send(&map, map::message(&site, clock.stamp()));
    host.keep(map);

    let states = STATES_TOPIC.qos(qos::states(site.wire.roster().len()));
    let station = Locked::new(Station::new(&node, site)?);
    let worker = node.create_worker(station.clone());
    host.keep(worker.create_subscription(states, |it: &mut Shared, state: AgentState| it.lock().hear(&state))?);
    host.keep(worker);

    // Apart from the states, so that none of this is polled for each one that arrives.
    let worker = node.create_worker(station);
    host.keep(worker.create_timer_repeating(clock.every(PERIOD), |it: &mut Shared| it.lock().step())?);
    host.keep(worker.create_timer_repeating(clock.every(DRAWING_PERIOD), |it: &mut Shared| it.lock().draw())?);
    host.keep(worker.create_timer_repeating(clock.every(diagnostics::PERIOD), |it: &mut Shared| it.lock().report())?);

    let plan = |it: &mut Shared, request: PlanRoute_Request| it.lock().plan_route(&request);
    host.keep(worker.create_service::<PlanRoute, _>("/swarm/plan_route", plan)?);
    let retire = |it: &mut Shared, request: Retire_Request| it.lock().retire(&request.name);
    host.keep(worker.create_service::<Retire, _>(RETIRE_SERVICE, retire)?);

    let select = |it: &mut Shared, click: PointStamped| it.lock().select(&click);
    host.keep(worker.create_subscription("/swarm/select".qos(qos::reliable(10)), select)?);
    let send = |it: &mut Shared, goal: PoseStamped| it.lock().selection.send(goal);
    host.keep(worker.create_subscription("/swarm/goal_pose".qos(qos::reliable(10)), send)?);
    let place = |it: &mut Shared, pose: PoseWithCovarianceStamped| it.lock().selection.place(pose);
    host.keep(worker.create_subscription("/swarm/initialpose".qos(qos::reliable(10)), place)?);
    host.keep(worker);
    Ok(())
}
