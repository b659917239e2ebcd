//! How a new planner learns where the robots that it cannot hear may be.

use swarm_protocol::{Absence, RobotId, Space};

/// What is known of one robot during the roll call.
#[derive(Clone, Copy)]
pub(crate) enum Answer<'a> {
    /// It is heard, and repeats this list of absences.
    Heard(&'a [Absence]),
    /// An operator has vouched that it is off the floor.
    Retired,
    Missing,
}

/// The space of each missing robot, or else a robot that must be heard first.
///
/// A list is believed if all the robots that it does not name are heard, and the same holds for their lists. A listed
/// robot is granted space again only after an unlisted one has dropped it, and that one would now contradict the list.
pub(crate) fn account_for_missing(answers: &[Answer]) -> Result<Vec<Absence>, RobotId> {
    let missing: Vec<RobotId> = (0..answers.len()).filter(|&robot| matches!(answers[robot], Answer::Missing)).collect();
    let Some(&(mut awaited)) = missing.first() else { return Ok(Vec::new()) };
    for first in (0..answers.len()).filter(|&robot| matches!(answers[robot], Answer::Heard(_))) {
        match witnesses(answers, &missing, first) {
            Ok(lists) => {
                return Ok(missing.iter().map(|&robot| Absence { robot, space: widest(&lists, robot) }).collect());
            }
            Err(robot) => awaited = robot,
        }
    }
    Err(awaited)
}

/// The lists of `first` and of every robot that they count on, or a missing robot that one of them counts on.
fn witnesses<'a>(answers: &[Answer<'a>], missing: &[RobotId], first: RobotId) -> Result<Vec<&'a [Absence]>, RobotId> {
    let (mut lists, mut to_ask, mut asked) = (Vec::new(), vec![first], Vec::new());
    while let Some(robot) = to_ask.pop() {
        let Answer::Heard(list) = answers[robot] else { continue };
        let is_unlisted = |other: &RobotId| list.iter().all(|absence| absence.robot != *other);
        if let Some(other) = missing.iter().copied().find(is_unlisted) {
            return Err(other);
        }
        asked.resize(answers.len(), false);
        asked[robot] = true;
        to_ask.extend(
            (0..answers.len()).filter(is_unlisted).filter(|&other| !std::mem::replace(&mut asked[other], true)),
        );
        lists.push(list);
    }
    Ok(lists)
}

fn widest(lists: &[&[Absence]], robot: RobotId) -> Option<Space> {
    let entries = lists.iter().flat_map(|list| list.iter()).filter(|absence| absence.robot == robot);
    entries.filter_map(|absence| absence.space).reduce(|a, b| a.hull(&b))
}
