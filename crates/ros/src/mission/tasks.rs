//! Between the messages about jobs and results, and the mission's types.

use swarm_mission::rescue::Outcome;
use swarm_mission::{Entry, Job, Ledger, State, Tally};
use swarm_nav_msgs::msg;
use swarm_world::{Goal, Vec2};

use super::information::{area_ids, area_numbers};
use crate::convert;

/// A job, as it is sent.
pub fn job_message(job: &Job) -> msg::Job {
    let points = |points: &[Vec2]| points.iter().copied().map(convert::point_message).collect();
    let of_kind = |kind| msg::Job { kind, ..msg::Job::default() };
    let visiting = |kind, goals: &[Goal]| msg::Job {
        places: goals.iter().map(|goal| convert::point_message(goal.position)).collect(),
        headings: goals.iter().map(|goal| goal.yaw.unwrap_or(f64::NAN)).collect(),
        ..of_kind(kind)
    };
    let within = |kind, areas: &[usize]| msg::Job { areas: area_numbers(areas), ..of_kind(kind) };
    match job {
        Job::Go(goal) => visiting(msg::Job::GO, &[*goal]),
        Job::Patrol { places, laps } => msg::Job { laps: *laps, ..visiting(msg::Job::PATROL, places) },
        Job::Search(outline) => msg::Job { places: points(outline), ..of_kind(msg::Job::SEARCH) },
        Job::ClearRoute(from, to) => within(msg::Job::CLEAR_ROUTE, &[*from, *to]),
        Job::RescueArea(areas) => within(msg::Job::RESCUE_AREA, areas),
        Job::ExtinguishArea(areas) => within(msg::Job::EXTINGUISH_AREA, areas),
        Job::Garbled(_) => of_kind(u8::MAX),
    }
}

/// The job that a message asks for.
pub fn job(message: &msg::Job) -> Job {
    let goal = |(index, place)| Goal {
        position: convert::point(place),
        yaw: message.headings.get::<usize>(index).copied().filter(|yaw| !yaw.is_nan()),
    };
    let (places, areas): (Vec<Goal>, _) =
        (message.places.iter().enumerate().map(goal).collect(), area_ids(&message.areas));
    match message.kind {
        msg::Job::GO if places.len() == 1 => Job::Go(places[0]),
        msg::Job::GO => Job::Garbled(format!("GO takes one place, not {}", places.len())),
        msg::Job::PATROL => Job::Patrol { places, laps: message.laps },
        msg::Job::SEARCH => Job::Search(places.iter().map(|goal| goal.position).collect()),
        msg::Job::CLEAR_ROUTE if areas.len() == 2 => Job::ClearRoute(areas[0], areas[1]),
        msg::Job::CLEAR_ROUTE => Job::Garbled(format!("CLEAR_ROUTE takes two areas, not {}", areas.len())),
        msg::Job::RESCUE_AREA => Job::RescueArea(areas),
        msg::Job::EXTINGUISH_AREA => Job::ExtinguishArea(areas),
        kind => Job::Garbled(format!("there is no job of kind {kind}")),
    }
}

/// A ledger, as it is shown.
pub fn list_message(ledger: &Ledger) -> msg::TaskList {
    let Tally { open, done, failed, cancelled } = ledger.tally();
    let [open, done, failed, cancelled] = [open, done, failed, cancelled].map(|count| count as u64);
    msg::TaskList { tasks: ledger.entries().iter().map(state_message).collect(), open, done, failed, cancelled }
}

/// The counts of a list, and a line for each failure.
pub fn tally(list: msg::TaskList) -> (Tally, Vec<String>) {
    let [open, done, failed, cancelled] =
        [list.open, list.done, list.failed, list.cancelled].map(|count| count as usize);
    let failures = list.tasks.into_iter().filter(|task| task.state == msg::TaskState::FAILED).map(|task| task.text);
    (Tally { open, done, failed, cancelled }, failures.collect())
}

/// How a rescue stands, as it is sent.
pub fn rescue_message(Outcome { victims, alive, rescued, intact, score }: Outcome) -> msg::Rescue {
    msg::Rescue { victims: victims as u32, alive: alive as u32, rescued: rescued as u32, intact, score }
}

/// How a rescue stands.
pub fn rescue(msg::Rescue { victims, alive, rescued, intact, score }: msg::Rescue) -> Outcome {
    Outcome { victims: victims as usize, alive: alive as usize, rescued: rescued as usize, intact, score }
}

fn state_message(entry: &Entry) -> msg::TaskState {
    let asked = entry.request.robot.as_deref().unwrap_or_default();
    let (state, robot, reason) = match &entry.state {
        State::Queued => (msg::TaskState::QUEUED, asked, ""),
        State::Assigned(robot) => (msg::TaskState::ASSIGNED, robot.as_str(), ""),
        State::Done(robot) => (msg::TaskState::DONE, robot.as_str(), ""),
        State::Failed(reason) => (msg::TaskState::FAILED, asked, reason.as_str()),
        State::Cancelled => (msg::TaskState::CANCELLED, asked, ""),
    };
    let (job, text) = (job_message(&entry.request.job), entry.to_string());
    msg::TaskState { id: entry.id, job, state, robot: robot.into(), reason: reason.into(), text }
}
