//! A robot's side of the protocol: which order it obeys, and what it does when there is none.

use std::cmp::Reverse;
use std::sync::Arc;

use swarm_protocol::{RobotId, Status};
use swarm_world::Goal;

use crate::dispatch::Dispatcher;
use crate::driver::{Driver, Ending};
use crate::inbox::Inbox;
use crate::itinerary::Itinerary;
use crate::rescue::{Rescuer, Sight};
use crate::{AreaId, Body, DEFAULT_CENTRE, Information, Report, Sender, Setting, Task, TaskId, Transmission};

/// A robot that has just started waits this long for a centre before it finds work itself, s.
const WAIT_FOR_CENTRE: f64 = 6.0;
/// A robot that has been unable to drive for this long gives its task back, s.
const PATIENCE: f64 = 20.0;
/// A report is repeated until this many of its issuer's transmissions have left the task out.
const REPORT_REPEATS: u32 = 20;
const MOST_REPORTS: usize = 256;

/// What a step gives the host to pass on.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// For the agent, in place of its goals.
    pub goals: Option<Vec<Goal>>,
    /// The area at which the robot clears, digs, sprays, refills or unloads.
    pub work: Option<AreaId>,
    /// To broadcast.
    pub transmission: Option<Transmission>,
}

#[derive(Debug)]
struct Duty {
    task: Task,
    /// `None` if the robot took the task itself.
    ordered_by: Option<Sender>,
    itinerary: Option<Itinerary>,
}

/// See the module's description.
#[derive(Debug)]
pub struct Worker {
    robot: RobotId,
    setting: Arc<Setting>,
    incarnation: u64,
    sequence: u64,
    started: f64,
    sent_at: Option<f64>,
    fit_at: f64,
    inbox: Inbox,
    duty: Option<Duty>,
    /// Each with the repeats that it has left.
    reports: Vec<(Report, u32)>,
    /// The tasks that waited at its own centre, when that was last heard.
    backlog: Vec<Task>,
    driver: Driver,
    dispatcher: Dispatcher,
    rescuer: Option<Rescuer>,
}

impl Worker {
    /// A worker that starts at `now`. No earlier start of it had this `incarnation`.
    pub fn new(now: f64, robot: RobotId, setting: Arc<Setting>, incarnation: u64) -> Self {
        Self {
            robot,
            incarnation,
            sequence: 0,
            started: now,
            sent_at: None,
            fit_at: now,
            inbox: Inbox::default(),
            duty: None,
            reports: Vec::new(),
            backlog: Vec::new(),
            driver: Driver::default(),
            dispatcher: Dispatcher::new(setting.clone()),
            rescuer: setting.rescue.clone().and_then(|rescue| Rescuer::new(robot, rescue)),
            setting,
        }
    }

    /// The task that it works on.
    pub fn task(&self) -> Option<&Task> {
        self.duty.as_ref().map(|duty| &duty.task)
    }

    /// Takes in a transmission that arrived at `now`.
    pub fn hear(&mut self, now: f64, heard: &Arc<Transmission>) {
        if heard.sender == Sender::Robot(self.robot) || !self.inbox.take(now, heard, self.setting.roster.len()) {
            return;
        }
        if let Some(rescuer) = &mut self.rescuer {
            rescuer.learn(&heard.information);
        }
        if self.rank(&heard.sender) == Rank::OwnCentre {
            self.backlog = heard.tasks.iter().filter(|task| task.robot.is_none()).cloned().collect();
        }
        self.backlog.retain(|task| heard.reports.iter().all(|report| report.task != task.id));
        let name = match &heard.sender {
            Sender::Centre(name) => name,
            Sender::Robot(robot) => self.setting.roster[*robot].name.as_str(),
        };
        for (report, repeats) in &mut self.reports {
            if heard.tasks.iter().any(|task| task.id == report.task) {
                *repeats = REPORT_REPEATS;
            } else if *report.task.issuer == *name {
                *repeats -= 1;
            }
        }
        self.reports.retain(|(_, repeats)| *repeats > 0);
    }

    /// Takes in what the robot sees of the disaster.
    pub fn see(&mut self, sight: &Sight) {
        if let Some(rescuer) = &mut self.rescuer {
            rescuer.see(sight);
        }
    }

    /// Decides what the robot does next. To be called several times a second.
    pub fn step(&mut self, now: f64, body: &Body) -> Output {
        self.inbox.forget_silent(now);
        let is_due = Transmission::is_due(&mut self.sent_at, now);
        let hears_centre = self.inbox.centres().next().is_some();
        let is_lent = self.driver.is_lent(body);
        let available = !body.status.ignores_routes()
            && !is_lent
            && self.rescuer.as_ref().is_none_or(|rescuer| !rescuer.has_chore());

        self.drop_withdrawn_duty(hears_centre);
        self.obey();
        if self.duty.is_none() && is_due && available && !hears_centre && now - self.started > WAIT_FOR_CENTRE {
            self.find_work(body);
        }
        let (goal, work) = self.act(now, body).unwrap_or_else(|reason| {
            self.finish(Err(reason));
            (None, None)
        });
        self.driver.want(goal.filter(|_| self.duty.is_some() || !is_lent));
        let transmission = is_due.then(|| self.transmission(body, available, hears_centre));
        Output { goals: self.driver.request(now, body), work, transmission }
    }

    fn rank(&self, sender: &Sender) -> Rank {
        let own = self.setting.own_centres.get(&self.robot).map_or(DEFAULT_CENTRE, String::as_str);
        match sender {
            Sender::Centre(name) if **name == *own => Rank::OwnCentre,
            Sender::Centre(_) => Rank::OtherCentre,
            Sender::Robot(_) => Rank::Peer,
        }
    }

    fn is_reported(&self, task: &TaskId) -> bool {
        self.reports.iter().any(|(report, _)| report.task == *task)
    }

    fn drop_withdrawn_duty(&mut self, hears_centre: bool) {
        let Some(Duty { task, ordered_by, .. }) = &self.duty else { return };
        let lists_it = |heard: &Transmission| heard.tasks.iter().any(|t| t.id == task.id && t.robot == task.robot);
        // Of two robots that took one task, the one that comes first in the roster keeps it.
        let has_it_first = |(robot, heard): (RobotId, &Transmission)| {
            robot < self.robot && heard.own_task().is_some_and(|theirs| theirs.id == task.id)
        };
        let is_withdrawn = match ordered_by.as_ref().and_then(|sender| self.inbox.from(sender)) {
            Some(heard) => !lists_it(heard),
            None if ordered_by.is_none() && hears_centre => !self.inbox.centres().any(lists_it),
            None => self.inbox.robots().any(has_it_first),
        };
        if is_withdrawn {
            self.duty = None;
        }
    }

    /// Takes the order of the highest rank. Among equals it keeps to the one that it has.
    fn obey(&mut self) {
        let current = self.task().map(|task| &task.id);
        let orders = self.inbox.all().flat_map(|heard| heard.tasks.iter().map(|task| (&heard.sender, task)));
        let best = (orders.filter(|(_, task)| task.robot == Some(self.robot) && !self.is_reported(&task.id)))
            .min_by_key(|(sender, task)| Reverse((self.rank(sender), Some(&task.id) == current)));
        let Some((sender, task)) = best.map(|(sender, task)| (sender.clone(), task.clone())) else { return };
        let is_centre = |sender: &Sender| matches!(sender, Sender::Centre(_));
        match &mut self.duty {
            // A centre's order stands against a peer's even when that centre is out of reach.
            Some(duty) if duty.ordered_by.as_ref().is_some_and(is_centre) && !is_centre(&sender) => {}
            Some(duty) if duty.task.id == task.id => duty.ordered_by = Some(sender),
            _ => self.begin(task, Some(sender)),
        }
    }

    fn find_work(&mut self, body: &Body) {
        if let Some(task) = self.share_of_backlog(body) {
            self.begin(Task { robot: Some(self.robot), ..task }, None);
        } else if let Some(rescuer) = &self.rescuer
            && let Some(job) = rescuer.choose(self.inbox.robots().filter_map(|(_, heard)| Some(&heard.own_task()?.job)))
        {
            let issuer = self.setting.roster[self.robot].name.as_str().into();
            let id = TaskId { issuer, number: self.incarnation.wrapping_add(self.sequence) };
            self.begin(Task { id, robot: Some(self.robot), job }, None);
        }
    }

    /// The cheapest waiting task that no peer has.
    fn share_of_backlog(&mut self, body: &Body) -> Option<Task> {
        // A robot that is merely cut off would do what the centre is handing to others.
        let without_centre = 1 + self.inbox.robots().filter(|(_, heard)| !heard.hears_centre).count();
        if 2 * without_centre <= self.setting.roster.len() {
            return None;
        }
        let taken: Vec<&TaskId> = self.inbox.robots().filter_map(|(_, heard)| Some(&heard.own_task()?.id)).collect();
        let mut costs = Vec::new();
        self.backlog.retain(|task| {
            if taken.contains(&&task.id) {
                return true;
            }
            let cost = task.job.check().and_then(|()| self.dispatcher.cost(self.robot, body.position, &task.job));
            cost.map(|cost| costs.push((cost, task.clone()))).is_ok()
        });
        costs.retain(|(_, task)| !self.is_reported(&task.id));
        costs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, task)| task)
    }

    fn begin(&mut self, task: Task, ordered_by: Option<Sender>) {
        let checked = task.job.check();
        let radius = self.setting.route_radius(self.robot);
        let itinerary = checked.as_ref().ok().and_then(|()| Itinerary::new(&task.job, &self.setting.floor, radius));
        if let Some(rescuer) = &mut self.rescuer {
            rescuer.begin(itinerary.is_some());
        }
        // What becomes of the last task's goal is no news about this one.
        self.driver.want(None);
        self.duty = Some(Duty { task, ordered_by, itinerary });
        if checked.is_err() {
            self.finish(checked);
        }
    }

    /// The goal to have and the area to work at; or why the task cannot be done.
    fn act(&mut self, now: f64, body: &Body) -> Result<(Option<Goal>, Option<AreaId>), String> {
        if !body.status.ignores_routes() || body.status == Status::Stopped {
            self.fit_at = now;
        } else if now - self.fit_at > PATIENCE {
            return Err(body.status.describe(&self.setting.roster));
        }
        let mut itinerary = self.duty.as_mut().and_then(|duty| duty.itinerary.as_mut());
        match (self.driver.observe(now, body), &mut itinerary) {
            (Some(Ending::Overruled), _) => return Err("its goal was changed or cancelled".into()),
            (Some(Ending::Arrived), Some(itinerary)) => itinerary.arrive(),
            (Some(Ending::Failed(failure)), Some(itinerary)) => itinerary.miss(failure)?,
            (Some(Ending::Failed(failure)), None) => return Err(failure.to_string()),
            _ => {}
        }
        let next = match (itinerary, &mut self.rescuer) {
            (Some(itinerary), _) => itinerary.next()?.map(|goal| (Some(goal), None)),
            (None, Some(rescuer)) => rescuer.act(body.position, self.duty.as_ref().map(|duty| &duty.task.job))?,
            (None, None) => return Err("it is in no rescue team".into()),
        };
        if next.is_none() {
            self.finish(Ok(()));
        }
        Ok(next.unwrap_or_default())
    }

    fn finish(&mut self, outcome: Result<(), String>) {
        let Some(Duty { task, .. }) = self.duty.take() else { return };
        if *task.id.issuer != self.setting.roster[self.robot].name {
            self.reports.drain(..self.reports.len().saturating_sub(MOST_REPORTS - 1));
            self.reports.push((Report { task: task.id, outcome }, REPORT_REPEATS));
        }
    }

    fn transmission(&mut self, body: &Body, available: bool, hears_centre: bool) -> Transmission {
        self.sequence += 1;
        let mut information = vec![Information::Position { robot: self.robot, position: body.position }];
        information.extend(self.rescuer.iter().flat_map(|rescuer| rescuer.news(self.sequence)));
        Transmission {
            sender: Sender::Robot(self.robot),
            incarnation: self.incarnation,
            sequence: self.sequence,
            available,
            hears_centre,
            information,
            tasks: self.task().cloned().into_iter().collect(),
            reports: self.reports.iter().map(|(report, _)| report.clone()).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Peer,
    OtherCentre,
    OwnCentre,
}
