//! The `command_center` node: the radio, the services and the journal around [`swarm_mission::Centre`].

use std::sync::Arc;

use anyhow::Result;
use rclrs::{IntoPrimitiveOptions, Publisher};
use swarm_mission::{Centre, Ledger, Request, Transmission};
use swarm_nav_msgs::msg::TaskList;
use swarm_nav_msgs::srv::{
    CancelTask, CancelTask_Request, CancelTask_Response, ListTasks, ListTasks_Request, ListTasks_Response, SendTask,
    SendTask_Request, SendTask_Response,
};
use swarm_protocol::PERIOD;
use swarm_sim::Machine;
use swarm_sim::scenario::FaultKind;

use super::journal::Journal;
use super::markers::Canvas;
use super::radio::{self, Transmitter};
use super::{CANCEL_SERVICE, LIST_SERVICE, SEND_SERVICE, TASKS_TOPIC, has_begun, tasks};
use crate::clock::Clock;
use crate::host::{self, Host, Locked};
use crate::playback::Radio;
use crate::qos;
use crate::site::Site;

type Shared = Locked<Desk>;

/// Starts the node. The node's name is the centre's.
pub fn start(host: &mut Host) -> Result<()> {
    let (node, site) = (host.node.clone(), Site::load(host)?);
    let (mut journal, ledger) = Journal::open(&node, site.playback.is_some())?;
    let ledger = ledger.unwrap_or_else(|| site.mission.ledger(host::random()));
    journal.save(&ledger)?;
    let (clock, name) = (Clock::of(&node), node.name());
    let desk = Desk {
        centre: new_centre(&site, &name, clock.now(), ledger),
        is_up: false,
        is_shown: false,
        is_failing: false,
        name,
        site: site.clone(),
        clock: clock.clone(),
        journal,
        radio: Radio::new(Machine::Planner),
        transmitter: Transmitter::new(&node)?,
        list: node.create_publisher(TASKS_TOPIC.qos(qos::latched(1)))?,
        canvas: Canvas::new(&node, "tasks")?,
    };
    let worker = node.create_worker(Locked::new(desk));
    host.keep(radio::listen(&worker, site, |desk: &mut Shared, heard| desk.lock().hear(heard))?);
    host.keep(worker.create_timer_repeating(clock.every(PERIOD), |desk: &mut Shared| desk.lock().step())?);

    let send = |desk: &mut Shared, request: SendTask_Request| {
        let result = desk.lock().submit(request);
        SendTask_Response {
            success: result.is_ok(),
            id: *result.as_ref().unwrap_or(&0),
            message: result.err().unwrap_or_default(),
        }
    };
    let cancel = |desk: &mut Shared, request: CancelTask_Request| {
        let mut desk = desk.lock();
        let result = desk.centre.cancel(request.id).and_then(|()| desk.save());
        CancelTask_Response { success: result.is_ok(), message: result.err().unwrap_or_default() }
    };
    let list = |desk: &mut Shared, _: ListTasks_Request| ListTasks_Response {
        list: tasks::list_message(desk.lock().centre.ledger()),
    };
    host.keep(worker.create_service::<SendTask, _>(SEND_SERVICE, send)?);
    host.keep(worker.create_service::<CancelTask, _>(CANCEL_SERVICE, cancel)?);
    host.keep(worker.create_service::<ListTasks, _>(LIST_SERVICE, list)?);
    host.keep(worker);
    Ok(())
}

fn new_centre(site: &Site, name: &str, now: f64, ledger: Ledger) -> Centre {
    Centre::new(now, name, site.mission.setting.clone(), ledger, site.mission.policy.clone(), host::random())
}

struct Desk {
    centre: Centre,
    /// Not before a scenario begins, nor while one of its faults has killed the centre.
    is_up: bool,
    /// Whether the latest change of the ledger is published.
    is_shown: bool,
    /// Whether the last save failed.
    is_failing: bool,
    name: String,
    site: Arc<Site>,
    clock: Clock,
    journal: Journal,
    radio: Radio<Arc<Transmission>>,
    transmitter: Transmitter,
    list: Publisher<TaskList>,
    canvas: Canvas,
}

impl Desk {
    fn hear(&mut self, heard: Arc<Transmission>) {
        let now = self.clock.now();
        if let Some(heard) = radio::receive(&mut self.radio, &self.site, now, heard) {
            self.centre.hear(now, &heard);
        }
    }

    fn step(&mut self) {
        let now = self.clock.now();
        for (time, heard) in self.radio.arrivals(now) {
            self.centre.hear(time, &heard);
        }
        let is_killed = self.site.playback.as_ref().is_some_and(|playback| playback.suffers(&[FaultKind::CentreDown]));
        let was_up = std::mem::replace(&mut self.is_up, has_begun(&self.site) && !is_killed);
        if !self.is_up {
            return;
        } else if !was_up {
            self.centre = new_centre(&self.site, &self.name, now, self.centre.ledger().clone());
        }
        let Some(transmission) = self.centre.step(now) else { return };
        // A full disk must not keep a cancellation from the robots.
        self.save().ok();
        self.transmitter.send(&self.site.wire, &transmission);
        if !std::mem::replace(&mut self.is_shown, true) {
            host::send(&self.list, tasks::list_message(self.centre.ledger()));
        }
        self.canvas.draw(&self.clock, self.centre.ledger().marks());
    }

    fn submit(&mut self, request: SendTask_Request) -> Result<u64, String> {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        let before = self.centre.ledger().revision();
        let id = self.centre.submit(Request {
            job: tasks::job(&request.job),
            robot: given(request.robot),
            key: given(request.key),
        })?;
        if self.centre.ledger().revision() != before {
            // A task that is refused must not be done.
            self.save().inspect_err(|_| _ = self.centre.cancel(id))?;
        }
        Ok(id)
    }

    fn save(&mut self) -> Result<(), String> {
        let result = self.journal.save(self.centre.ledger()).map_err(|error| format!("{error:#}"));
        if let (Err(error), false) = (&result, std::mem::replace(&mut self.is_failing, result.is_err())) {
            tracing::error!("{error}");
        }
        self.is_shown &= result == Ok(false);
        result.map(drop)
    }
}
