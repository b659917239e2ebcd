//! Which of these nodes a scenario or a fleet needs.

use swarm_sim::Scenario;

use crate::launch::Program;

/// Whether its file asks for a mission or a behaviour.
pub fn has_work(scenario: &Scenario) -> bool {
    scenario.mission.is_some() || !scenario.habitat.brains.is_empty()
}

/// The station's nodes. `program` makes one from its executable's name.
pub fn station(scenario: &Scenario, program: impl Fn(&'static str) -> Program) -> Vec<Program> {
    let (mission, habitat) = (scenario.mission.as_ref(), &scenario.habitat);
    let has_props = !habitat.lights.is_empty()
        || !habitat.lamps.is_empty()
        || mission.is_some_and(|it| it.setting.rescue.is_some());
    let has_centre = mission.map_or(habitat.brains.len() < scenario.robots.len(), |mission| mission.has_centre);
    let needed = [("command_center", has_centre), ("stage", has_props)];
    needed.into_iter().filter(|(_, is_needed)| *is_needed).map(|(executable, _)| program(executable)).collect()
}

/// The nodes of a simulation. One that has only goals gets them if it `takes_more` work while it runs.
pub fn simulation(
    scenario: &Scenario,
    takes_more: bool,
    journal: &str,
    program: impl Fn(&'static str) -> Program,
) -> Vec<Program> {
    if !takes_more && !has_work(scenario) {
        return Vec::new();
    }
    let workers =
        program("worker").parameter("robots", Vec::from_iter(scenario.robots.iter().map(|robot| robot.name.as_str())));
    let keep_tasks = |executable| match executable {
        "command_center" => program(executable).parameter("journal", journal),
        _ => program(executable),
    };
    station(scenario, keep_tasks).into_iter().chain([workers]).collect()
}
