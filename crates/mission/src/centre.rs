//! The command centre: it hands out tasks, follows them to their end, and sends back what the robots have seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use swarm_protocol::RobotId;
use swarm_world::Vec2;

use crate::dispatch::{Dispatcher, WINDOW};
use crate::inbox::Inbox;
use crate::rescue::{Decision, Offices, Policy};
use crate::{Entry, Information, Ledger, Request, Sender, Setting, State, Task, TaskId, Transmission};

/// A centre that has just started only listens for this long, to learn what was done without it, s.
const LISTENING_TIME: f64 = 3.0;
/// A silent robot's task goes to another after this long, s.
const REASSIGN_AFTER: f64 = 10.0;
/// The tasks that only a silent robot may do fail after this long, s.
const GIVE_UP_AFTER: f64 = 120.0;
/// A task fails when this many robots have failed at it.
const MOST_ATTEMPTS: usize = 3;
/// Each later task counts as this much farther away, so that no distant task waits for ever, s.
const SENIORITY: f64 = 0.25;

/// See the module's description.
#[derive(Debug)]
pub struct Centre {
    name: Arc<str>,
    setting: Arc<Setting>,
    incarnation: u64,
    sequence: u64,
    started: f64,
    sent_at: Option<f64>,
    /// When each robot last said that it hears a centre. One that does not is as good as silent.
    heard_at: Vec<f64>,
    ids: BTreeMap<String, RobotId>,
    inbox: Inbox,
    ledger: Ledger,
    dispatcher: Dispatcher,
    offices: Option<Offices>,
}

impl Centre {
    /// A centre that starts at `now` with the ledger that it last saved. `policy` counts in a rescue mission only.
    pub fn new(now: f64, name: &str, setting: Arc<Setting>, ledger: Ledger, policy: Policy, incarnation: u64) -> Self {
        let name: Arc<str> = name.into();
        Self {
            offices: setting.rescue.clone().map(|rescue| Offices::new(name.clone(), rescue, policy, incarnation)),
            name,
            incarnation,
            sequence: 0,
            started: now,
            sent_at: None,
            heard_at: vec![now; setting.roster.len()],
            ids: setting.roster.iter().map(|member| member.name.clone()).zip(0..).collect(),
            inbox: Inbox::default(),
            ledger,
            dispatcher: Dispatcher::new(setting.clone()),
            setting,
        }
    }

    /// Accepts a task and gives its id, or says why not.
    pub fn submit(&mut self, request: Request) -> Result<u64, String> {
        request.robot.as_deref().map(|name| self.setting.find(name)).transpose()?;
        self.ledger.add(request)
    }

    /// See [`Ledger::cancel`]. The robot stops when it next hears the centre.
    pub fn cancel(&mut self, id: u64) -> Result<(), String> {
        self.ledger.cancel(id)
    }

    /// The accepted tasks.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The rescue order that stands for a robot, and what it was based on.
    pub fn decision(&self, robot: RobotId) -> Option<&Decision> {
        self.offices.as_ref()?.decision(robot)
    }

    /// Takes in a transmission that arrived at `now`.
    pub fn hear(&mut self, now: f64, transmission: &Arc<Transmission>) {
        if let Sender::Robot(robot) = transmission.sender
            && self.inbox.take(now, transmission, self.setting.roster.len())
        {
            if transmission.hears_centre {
                self.heard_at[robot] = now;
            }
            if let Some(offices) = &mut self.offices {
                offices.hear(robot, transmission);
            }
        }
    }

    /// The transmission to broadcast, if one is due.
    pub fn step(&mut self, now: f64) -> Option<Transmission> {
        if !Transmission::is_due(&mut self.sent_at, now) {
            return None;
        }
        self.inbox.forget_silent(now);
        self.ledger.drop_oldest_closed();
        self.follow_up(now);
        if now - self.started < LISTENING_TIME {
            return None;
        }
        self.assign(now);

        self.sequence += 1;
        let mut tasks: Vec<Task> = self.assigned().map(|(robot, entry)| self.task(entry, Some(robot))).collect();
        let busy: BTreeSet<RobotId> = tasks.iter().filter_map(|task| task.robot).collect();
        tasks.extend(self.waiting().map(|index| self.task(&self.ledger.entries()[index], None)));
        let position =
            |(robot, heard): (_, &Transmission)| Some(Information::Position { robot, position: heard.position()? });
        let mut information: Vec<Information> = self.inbox.robots().filter_map(position).collect();
        if let Some(offices) = &mut self.offices {
            tasks.extend(offices.orders(self.inbox.robots().filter(|(robot, _)| !busy.contains(robot))));
            information.extend(offices.news(self.sequence));
        }
        Some(Transmission {
            sender: Sender::Centre(self.name.clone()),
            incarnation: self.incarnation,
            sequence: self.sequence,
            available: false,
            hears_centre: false,
            information,
            tasks,
            reports: Vec::new(),
        })
    }

    fn task(&self, entry: &Entry, robot: Option<RobotId>) -> Task {
        Task { id: TaskId { issuer: self.name.clone(), number: entry.number }, robot, job: entry.request.job.clone() }
    }

    fn assigned(&self) -> impl Iterator<Item = (RobotId, &Entry)> {
        self.ledger.entries().iter().filter_map(|entry| match &entry.state {
            State::Assigned(name) => Some((*self.ids.get(name)?, entry)),
            _ => None,
        })
    }

    /// The indices of the oldest tasks that wait for whichever robot suits.
    fn waiting(&self) -> impl Iterator<Item = usize> {
        let is_waiting = |entry: &Entry| entry.state == State::Queued && entry.request.robot.is_none();
        (0..)
            .zip(self.ledger.entries())
            .filter(move |(_, entry)| is_waiting(entry))
            .map(|(index, _)| index)
            .take(WINDOW)
    }

    /// Brings the ledger up to what the robots report, or fail to.
    fn follow_up(&mut self, now: f64) {
        let open = self.ledger.entries().iter().zip(0..).filter(|(entry, _)| entry.state.is_open());
        let mut open: BTreeMap<u64, usize> = open.map(|(entry, index)| (entry.number, index)).collect();
        for (robot, heard) in self.inbox.robots() {
            let name = &self.setting.roster[robot].name;
            for report in heard.reports.iter().filter(|report| report.task.issuer == self.name) {
                let Some(&index) = open.get(&report.task.number) else { continue };
                let Entry { state, request, tried, .. } = &self.ledger.entries()[index];
                match &report.outcome {
                    Ok(()) => self.ledger.set(index, State::Done(name.clone())),
                    Err(_) if matches!(state, State::Assigned(holder) if holder != name) => continue,
                    Err(reason) if request.robot.is_some() || tried.len() + 1 >= MOST_ATTEMPTS => {
                        self.ledger.set(index, State::Failed(format!("{name}: {reason}")));
                    }
                    Err(_) => self.ledger.retry(index, name.clone()),
                }
                open.remove(&report.task.number);
            }
        }
        self.adopt_shared_tasks(&open);

        for index in open.into_values() {
            let Entry { state, request, .. } = &self.ledger.entries()[index];
            let silence = |name: &String| self.ids.get(name).map_or(f64::INFINITY, |&robot| now - self.heard_at[robot]);
            match (&request.robot, state) {
                (Some(name), _) if silence(name) > GIVE_UP_AFTER => {
                    self.ledger
                        .set(index, State::Failed(format!("{name} has been out of touch for {GIVE_UP_AFTER} s")));
                }
                (None, State::Assigned(name)) if silence(name) > REASSIGN_AFTER => {
                    self.ledger.set(index, State::Queued)
                }
                _ => {}
            }
        }
    }

    /// Leaves with each robot the task that it took for itself while the centre was away.
    fn adopt_shared_tasks(&mut self, open: &BTreeMap<u64, usize>) {
        let busy: BTreeSet<RobotId> = self.assigned().map(|(robot, _)| robot).collect();
        for (robot, heard) in self.inbox.robots().filter(|(robot, _)| !busy.contains(robot)) {
            if let Some(task) = heard.own_task().filter(|task| task.id.issuer == self.name)
                && let Some(&index) = open.get(&task.id.number)
                && self.ledger.entries()[index].state == State::Queued
            {
                self.ledger.set(index, State::Assigned(self.setting.roster[robot].name.clone()));
            }
        }
    }

    fn assign(&mut self, now: f64) {
        let mut busy: BTreeSet<RobotId> = self.assigned().map(|(robot, _)| robot).collect();
        busy.extend((0..self.heard_at.len()).filter(|&robot| now - self.heard_at[robot] > REASSIGN_AFTER));
        for index in 0..self.ledger.entries().len() {
            let Entry { state, request, .. } = &self.ledger.entries()[index];
            if let (State::Queued, Some(name)) = (state, &request.robot)
                && let Some(&robot) = self.ids.get(name)
                && self.inbox.from(&Sender::Robot(robot)).is_some_and(|heard| heard.available)
                && busy.insert(robot)
            {
                self.ledger.set(index, State::Assigned(name.clone()));
            }
        }
        let is_free = |(robot, heard): &(RobotId, &Transmission)| {
            heard.available && !busy.contains(robot) && heard.own_task().is_none_or(|task| task.id.issuer == self.name)
        };
        let free = self.inbox.robots().filter(is_free).filter_map(|(robot, heard)| Some((robot, heard.position()?)));
        self.assign_by_route_cost(free.collect());
    }

    /// Takes the cheapest pair of robot and task, again and again. A route is planned only once its straight line
    /// is the cheapest.
    fn assign_by_route_cost(&mut self, mut free: BTreeMap<RobotId, Vec2>) {
        let waiting: Vec<usize> = self.waiting().collect();
        let mut pairs = BTreeSet::new();
        for &index in &waiting {
            let entry = &self.ledger.entries()[index];
            let is_untried = |robot: RobotId| !entry.tried.contains(&self.setting.roster[robot].name);
            let all_tried = !self.inbox.robots().any(|(robot, heard)| heard.available && is_untried(robot));
            for (&robot, &from) in free.iter().filter(|(robot, _)| all_tried || is_untried(**robot)) {
                let least = self.dispatcher.least_cost(robot, from, &entry.request.job);
                pairs.insert((self.rank(least, index, waiting[0]), false, index, robot));
            }
        }
        while let Some((_, is_routed, index, robot)) = pairs.pop_first() {
            let entry = &self.ledger.entries()[index];
            let (Some(&from), State::Queued) = (free.get(&robot), &entry.state) else { continue };
            if is_routed {
                free.remove(&robot);
                self.ledger.set(index, State::Assigned(self.setting.roster[robot].name.clone()));
                continue;
            }
            match self.dispatcher.cost(robot, from, &entry.request.job) {
                Ok(cost) => _ = pairs.insert((self.rank(cost, index, waiting[0]), true, index, robot)),
                Err(reason) => {
                    let mut others = self.inbox.robots().filter_map(|(robot, heard)| Some((robot, heard.position()?)));
                    if others.all(|(robot, from)| self.dispatcher.cost(robot, from, &entry.request.job).is_err()) {
                        self.ledger.set(index, State::Failed(reason));
                    }
                }
            }
        }
    }

    /// Whole milliseconds, which sort.
    fn rank(&self, cost: f64, index: usize, oldest: usize) -> u64 {
        let later = self.ledger.entries()[index].id.saturating_sub(self.ledger.entries()[oldest].id);
        (1000.0 * (cost + SENIORITY * later as f64)) as u64
    }
}
