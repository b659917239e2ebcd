//! The node lists of a real fleet: one for each robot's computer, and one for the station.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result};
use serde_json::Value;
use swarm_cli::live::Start;
use swarm_sim::scenario::{Fleet, Robot, Wiring};

use crate::launch::{NodeList, Program, absolute};
use crate::scratch::Scratch;
use crate::{mission, supervisor, tf};

/// A robot stands once it has not heard the station for so long, s. The station speaks ten times in that time.
const STATION_TIMEOUT: f64 = 1.0;

/// Runs the nodes of the robot `name`, or else of the station, until Ctrl-C.
pub fn run(start: &Start, name: Option<&str>) -> Result<ExitCode> {
    let (fleet, file) = (Fleet::load(&start.fleet)?, absolute(&start.fleet)?);
    let names: Vec<&str> = fleet.scenario.robots.iter().map(|robot| robot.name.as_str()).collect();
    let mut members = fleet.scenario.robots.iter().zip(&fleet.wiring);
    let scratch = Scratch::new(start.list)?;
    let has_work = mission::programs::has_work(&fleet.scenario);
    let programs = match name {
        Some(name) => {
            let unknown = || format!("{file} has no robot {name:?}; its robots are {}", names.join(", "));
            let (robot, wiring) = members.find(|(robot, _)| robot.name == name).with_context(unknown)?;
            let on_board = [watchdog(robot, wiring), agent(&file, &scratch, robot, wiring)?];
            let worker = has_work.then(|| Program::new("worker", name, "worker").parameter("fleet", file.as_str()));
            on_board.into_iter().chain(scanner_driver(robot, wiring)?).chain(worker).collect()
        }
        None => {
            let planner = Program::new("planner", "", "planner").parameter("fleet", file.as_str());
            let stop = Program::new("watchdog", "swarm", "watchdog").parameter("fleet", names);
            let program = |node| Program::new(node, "", node).parameter("fleet", file.as_str());
            let centre = mission::programs::station(&fleet.scenario, program).into_iter().filter(|_| has_work);
            // Meshes are made here, since they are a hundred times the size of their scans.
            [planner, stop]
                .into_iter()
                .chain(centre)
                .chain(members.map(|(robot, wiring)| visualizer(robot, wiring)))
                .collect()
        }
    };
    let list = NodeList { programs, ..NodeList::default() };
    if start.list {
        println!("{}", serde_json::to_string_pretty(&list)?);
        return Ok(ExitCode::SUCCESS);
    }
    supervisor::run(&list)
}

fn watchdog(Robot { name, model, .. }: &Robot, Wiring { base, .. }: &Wiring) -> Program {
    Program::new("watchdog", name, "watchdog")
        .remap("cmd_vel", &base.command_topic)
        .parameter("stamped", base.stamped)
        .parameter("command_step", base.command_step)
        .parameter("max_speed", model.max_speed)
        .parameter("max_reverse_speed", if base.reverses { model.max_speed } else { 0.0 })
        .parameter("max_turn_rate", model.max_turn_rate)
        .parameter("station_timeout", STATION_TIMEOUT)
}

/// A node that listens to a robot's base and scanner.
fn listener(executable: &'static str, robot: &Robot, wiring: &Wiring) -> Program {
    let program = Program::new(executable, &robot.name, executable);
    let program = program.remap("odom", &wiring.odom_topic).remap("scan", &wiring.scan_topic);
    if_given(program, "scanner_mount", wiring.scanner_mount)
}

fn agent(file: &str, scratch: &Scratch, robot: &Robot, wiring: &Wiring) -> Result<Program> {
    let mut agent = (listener("agent", robot, wiring).parameter("fleet", file))
        .parameter("pose_source", serde_json::to_value(wiring.pose_source)?)
        .parameter("pose_file", scratch.file("pose.json")?)
        .parameter("backup_stop", true)
        .parameter("stamped", wiring.base.stamped)
        .remap("cmd_vel", &wiring.base.command_topic)
        .parameter("pilot", serde_json::to_value(wiring.pilot)?);
    if let Some(topic) = &wiring.pose_topic {
        agent = agent.remap("pose", topic);
    }
    Ok(if_given(agent, "pose_error", wiring.pose_error))
}

fn scanner_driver(robot: &Robot, wiring: &Wiring) -> Result<Option<Program>> {
    let Value::Object(settings) = serde_json::to_value(&wiring.hokuyo)? else { return Ok(None) };
    let driver = (Program::new("urg_driver", &robot.name, "urg_driver").remap("scan", &wiring.scan_topic))
        .parameter("laser_frame_id", tf::shared_frame(&robot.name, "laser"));
    Ok(Some(settings.into_iter().fold(driver, |driver, (name, value)| if_given(driver, &name, value))))
}

fn visualizer(robot: &Robot, wiring: &Wiring) -> Program {
    let visualizer = listener("scan_visualizer", robot, wiring).parameter("radius", robot.model.radius);
    visualizer.parameter("prefix_frames", true).parameter("lazy", true)
}

fn if_given(program: Program, name: &str, value: impl Into<Value>) -> Program {
    match value.into() {
        Value::Null => program,
        value => program.parameter(name, value),
    }
}
