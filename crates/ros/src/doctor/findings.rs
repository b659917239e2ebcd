//! What the doctor makes of it.

use anyhow::Result;
use rclrs::Node;
use swarm_protocol::Status;

use super::evidence::{Evidence, ODOMETRY, Robot, SCAN, Sensor};
use crate::convert::MAP_FRAME;
use crate::diagnostics::Level;
use crate::tf::{self, Frames};
use crate::watchdog::FLEET_IS_STOPPED;

/// One line for each thing that is wrong.
pub fn of(node: &Node, evidence: &mut Evidence) -> Result<Vec<String>> {
    let nodes = node.get_node_names()?;
    let runs = |namespace: &str, name: &str| nodes.iter().any(|node| node.namespace == namespace && node.name == name);
    let is_simulated = node.count_publishers("/clock")? > 0;
    let mut findings = Vec::new();
    if evidence.robots.is_empty() {
        findings.push(format!("no robot is in ROS domain {}: check ROS_DOMAIN_ID and the network", node.domain_id()));
    }
    if !runs("/", "planner") {
        findings.push("the planner is not running: start station.launch.py".into());
    }
    for (name, robot) in &mut evidence.robots {
        let missing = ["agent", "watchdog"].into_iter().filter(|part| !runs(&format!("/{name}"), part));
        let mut faults: Vec<_> =
            missing.map(|part| format!("its {part} is not running, or not reachable: start robot.launch.py")).collect();
        if robot.has_twin {
            faults.push("two robots have this name: give each its own in the fleet file".into());
        }
        faults.extend(sensor_fault(node, &robot.odometry, ODOMETRY, "odom_topic")?);
        faults.extend(sensor_fault(node, &robot.scan, SCAN, "scan_topic")?);
        faults.extend(broken_chain(name, robot, &evidence.frames));
        let skews =
            [("agent", robot.skew.take()), ("base", robot.odometry.skew.take()), ("scanner", robot.scan.skew.take())];
        for (part, skew) in skews.into_iter().filter(|_| !is_simulated) {
            faults.extend(
                skew.map(|skew| format!("the clock of its {part} is {skew} this machine's: run chrony on both")),
            );
        }
        findings.extend(faults.iter().map(|fault| format!("{name}: {fault}")));
    }
    // Nodes know best what they cannot do, such as reach a base of another type or QoS.
    let reports = evidence.reports.values().filter(|report| report.level != Level::Ok as u8);
    let is_stopped = reports.clone().any(|report| report.message == FLEET_IS_STOPPED);
    findings.extend(is_stopped.then(|| FLEET_IS_STOPPED.into()));
    let of_the_stop = [FLEET_IS_STOPPED.into(), Status::Stopped.describe(&[])];
    let reports = reports.filter(|report| !(is_stopped && of_the_stop.contains(&report.message)));
    // The station repeats what an agent says of itself.
    let reports = reports.filter(|report| {
        let own =
            report.name.strip_suffix("at the station").and_then(|robot| evidence.reports.get(&format!("{robot}agent")));
        own.is_none_or(|own| own.message != report.message)
    });
    findings
        .extend(reports.map(|report| format!("{}: {}", report.name, report.message).replace(char::is_control, " ")));
    Ok(findings)
}

fn sensor_fault(node: &Node, sensor: &Sensor, kind: &str, key: &str) -> Result<Option<String>> {
    let Some(topic) = &sensor.topic else { return Ok(None) };
    let publishers = node.get_publishers_info_by_topic(topic)?;
    let (right, wrong): (Vec<_>, Vec<_>) = publishers.iter().partition(|publisher| publisher.topic_type == kind);
    Ok(match (&right[..], &wrong[..]) {
        ([], [other, ..]) => {
            Some(format!("{} publishes {} on {topic}, but {kind} is needed", other.node_name, other.topic_type))
        }
        ([], []) => {
            let mut others: Vec<_> = (node.get_topic_names_and_types()?.into_iter())
                .filter(|(other, kinds)| {
                    kinds.iter().any(|it| it == kind) && node.count_publishers(other).is_ok_and(|count| count > 0)
                })
                .map(|(other, _)| other)
                .collect();
            others.sort();
            let hint = if others.is_empty() { String::new() } else { format!(" (there is {})", others.join(", ")) };
            Some(format!("nothing publishes {topic}: start its driver in the robot's namespace, or set `{key}`{hint}"))
        }
        ([one, another, ..], _) => {
            Some(format!("both {} and {} publish {topic}: stop one, or set `{key}`", one.node_name, another.node_name))
        }
        ([only], _) => {
            sensor.frame.is_none().then(|| format!("{} offers {topic}, but no message arrives", only.node_name))
        }
    })
}

/// The lowest missing link between the map and the scanner, as RViz would need them.
fn broken_chain(name: &str, robot: &Robot, shared: &Frames) -> Option<String> {
    let (odom, scanner) = (robot.odometry.frame.as_deref()?, robot.scan.frame.as_deref()?);
    let joins = |parent: &str, child: &str| {
        let on_shared = |frame: &str| if frame == MAP_FRAME { frame.into() } else { tf::shared_frame(name, frame) };
        robot
            .frames
            .lookup(parent, child)
            .or(shared.lookup(parent, child))
            .or(shared.lookup(&on_shared(parent), &on_shared(child)))
            .is_some()
    };
    let links = [
        (robot.base_frame.as_str(), scanner, "set `scanner_mount`, or publish it on tf_static as transient local"),
        (odom, &robot.base_frame, "the base's driver should publish it"),
        (MAP_FRAME, odom, "the agent publishes it once it has a pose, or AMCL with `pose_source: tf`"),
    ];
    let (parent, child, advice) = links.into_iter().find(|(parent, child, _)| !joins(parent, child))?;
    Some(format!("the tf chain is broken between {parent:?} and {child:?}: {advice}"))
}
