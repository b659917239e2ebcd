//! `swarm up`, and the node list of a simulation.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, ensure};
use swarm_cli::live::Up;
use swarm_sim::Scenario;
use swarm_sim::scenario::Robot;
use swarm_watchdog::Relay;

use crate::launch::{NodeList, Program, absolute};
use crate::scratch::Scratch;
use crate::{mission, rviz, simulator, site, supervisor, tf, transport};

/// Up to so many robots each have an agent process. A viewer may look for only 32 processes on its machine, and
/// the cost of discovery grows with the square of their number.
const MOST_SEPARATE: usize = 24;
/// With `--urg-driver` a robot takes three of those processes.
const MOST_EMULATED: usize = MOST_SEPARATE / 3;
/// With more robots, each agent process serves up to so many.
const GROUP: usize = 50;
/// Each robot costs a thread in each of four processes, and some forty DDS endpoints.
const MOST_ROBOTS: usize = 400;

/// Runs a scenario's nodes to its end.
pub fn run(up: &Up) -> Result<ExitCode> {
    let scenario = site::load_scenario(&up.scenario, &up.set)?;
    let scratch = Scratch::new(up.list)?;
    let list = node_list(&scenario, up, &scratch)?;
    if up.list {
        println!("{}", serde_json::to_string_pretty(&list)?);
        return Ok(ExitCode::SUCCESS);
    }
    let view = scratch.file("swarm.rviz")?;
    std::fs::write(&view, rviz::configuration(&scenario.roster(), &scenario.floor)?)?;
    println!("{}: a fleet of {} as {} ROS 2 processes", scenario.title, scenario.robots.len(), list.programs.len());
    let clock = if up.speed.is_some() { " --ros-args -p use_sim_time:=true" } else { "" };
    println!("To watch it now, where RViz2 is installed: rviz2 -d {view}{clock}");
    let code = supervisor::run(&list)?;
    let quoted = up.scenario.display().to_string().replace('\'', r"'\''");
    println!("To watch it in RViz2: ros2 launch swarm_nav swarm.launch.py scenario:='{quoted}'");
    Ok(code)
}

/// The processes that play `scenario`.
fn node_list(scenario: &Scenario, up: &Up, scratch: &Scratch) -> Result<NodeList> {
    let robots = &scenario.robots;
    ensure!(!scenario.ideal, "`ideal` agents have no base for a node to drive, so use `swarm sim`");
    ensure!(
        robots.len() <= MOST_ROBOTS,
        "{} robots are too many for ROS nodes on one machine: {MOST_ROBOTS} is the most, so use `swarm sim`",
        robots.len()
    );
    let file = if up.scenario.is_file() { absolute(&up.scenario)? } else { up.scenario.display().to_string() };
    let program = |executable, namespace: &str, name: &str| {
        Program::new(executable, namespace, name).parameter("use_sim_time", up.speed.is_some())
    };
    let player = |executable, namespace: &str, name: &str| {
        let player =
            program(executable, namespace, name).parameter("scenario", file.as_str()).parameter("seed", up.seed);
        // ROS has no empty lists.
        if up.set.is_empty() { player } else { player.parameter("set", up.set.as_slice()) }
    };

    let mut simulator = player("simulator", "", "simulator").parameter("stay", up.stay).essential();
    if let Some(speed) = up.speed {
        simulator::check_speed(speed)?;
        simulator = simulator.parameter("speed", speed);
    }
    if let Some(out) = &up.out {
        simulator = simulator
            .parameter("out", absolute(out)?)
            .parameter("report", !up.no_report)
            .parameter("record", up.record);
    }
    let tapes = up.out.as_ref().filter(|_| up.record).map(|out| absolute(&out.join("agents"))).transpose()?;

    // A stop must outlive the watchdogs' process, but not the simulation.
    let mut watchdogs =
        serving(program("watchdog", "", "watchdogs"), robots).parameter("state_file", scratch.file("stop.json")?);
    // A watchdog goes by the real clock.
    watchdogs = watchdogs.parameter("timeout", Relay::DEFAULT_TIMEOUT / up.speed.unwrap_or(1.0));
    for service in ["stop_fleet", "resume_fleet"] {
        watchdogs = watchdogs.remap(service, &format!("/swarm/{service}"));
    }
    let mut visualizers = serving(program("scan_visualizer", "", "scan_visualizers"), robots)
        .parameter("scanner_mount", vec![0.0; 3])
        .parameter("lazy", true);
    for Robot { name, model, .. } in robots {
        watchdogs = (watchdogs.parameter(&format!("{name}.max_speed"), model.max_speed))
            .parameter(&format!("{name}.max_turn_rate"), model.max_turn_rate);
        visualizers = visualizers.parameter(&format!("{name}.radius"), model.radius);
    }

    let agents: Vec<Program> = if robots.len() <= MOST_SEPARATE {
        robots.iter().map(|robot| player("agent", &robot.name, "agent")).collect()
    } else {
        let groups = robots.chunks(robots.len().div_ceil(robots.len().div_ceil(GROUP))).enumerate();
        groups.map(|(index, group)| serving(player("agent", "", &format!("agents_{index}")), group)).collect()
    };
    let progress = scratch.file("progress")?;
    let agents = agents.into_iter().map(|agent| {
        let agent = tapes.iter().fold(agent, |agent, folder| agent.parameter("record", folder.as_str()));
        (agent.parameter("pose_source", "odom").parameter("pose_error", scenario.pose_error))
            .parameter("scanner_mount", vec![0.0; 3])
            .parameter("backup_stop", true)
            .parameter("progress", progress.as_str())
    });

    let mut scanners = Vec::new();
    for Robot { name, .. } in robots.iter().filter(|_| up.urg_driver) {
        ensure!(robots.len() <= MOST_EMULATED, "--urg-driver takes up to {MOST_EMULATED} robots");
        simulator = simulator.remap(&format!("/{name}/scan"), &format!("/{name}/simulated_scan"));
        scanners.extend(emulated_scanner(name, &scratch.file(&format!("{name}.urg"))?));
    }

    let programs = [simulator, player("planner", "", "planner"), watchdogs, visualizers].into_iter().chain(agents);
    let takes_tasks = up.stay && robots.len() <= MOST_SEPARATE;
    let journal = scratch.file("tasks.json")?;
    let programs =
        programs.chain(mission::programs::simulation(scenario, takes_tasks, &journal, |node| player(node, "", node)));
    let list = NodeList { programs: programs.chain(scanners).collect(), ..NodeList::default() };
    if up.on_network { Ok(list) } else { confined(list) }
}

fn emulated_scanner(robot: &str, port: &str) -> [Program; 2] {
    let [emulator, driver] =
        ["urg_emulator", "urg_driver"].map(|node| Program::new(node, robot, node).parameter("serial_port", port));
    // A simulated scan is of one instant, which belongs in the middle of the sweep that the driver takes it for.
    [
        emulator,
        driver.parameter("laser_frame_id", tf::shared_frame(robot, "laser")).parameter("default_user_latency", 0.033),
    ]
}

fn serving(program: Program, robots: &[Robot]) -> Program {
    program.parameter("robots", Vec::from_iter(robots.iter().map(|robot| robot.name.as_str())))
}

/// Keeps discovery on this machine, and removes each setting that would take it further.
fn confined(mut list: NodeList) -> Result<NodeList> {
    let middleware = std::env::var("RMW_IMPLEMENTATION").unwrap_or_default();
    ensure!(
        ["", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp"].contains(&middleware.as_str()),
        "with RMW_IMPLEMENTATION={middleware} a simulation cannot be kept from real robots: unset it, or pass --on-network"
    );
    list.environment.insert(transport::RANGE, Some("LOCALHOST".into()));
    list.environment.extend(transport::USER_SETTINGS.map(|name| (name, None)));
    // Else Fast DDS reads a profile from the working folder.
    list.environment.insert("SKIP_DEFAULT_XML_FILE", Some("1".into()));
    Ok(list)
}
