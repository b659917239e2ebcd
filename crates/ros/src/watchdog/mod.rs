//! The `watchdog` node: passes commands to bases, stops them when commands cease, and carries the fleet stop.

mod base;
mod latch_file;
pub mod operator;
mod shortcut;

use std::time::{Duration, Instant};

use anyhow::Result;
use geometry_msgs::msg::TwistStamped;
use rclrs::{IntoPrimitiveOptions, Publisher};
use std_srvs::srv::{Trigger, Trigger_Request, Trigger_Response};
use swarm_nav_msgs::msg::StopState;
use swarm_watchdog::StopLatch;

use crate::diagnostics::{self, Diagnostics, Level};
use crate::host::{self, Host, Locked};
use crate::parameters::Parameters;
use crate::{convert, qos};
use base::Base;
use latch_file::LatchFile;
use shortcut::Shortcut;

/// Where watchdogs tell each other whether the fleet is stopped.
pub const STOP_TOPIC: &str = "/swarm/stop_state";
/// What every watchdog reports during a fleet stop.
pub const FLEET_IS_STOPPED: &str = "the fleet is stopped, until `swarm resume`";
const TICK: Duration = Duration::from_millis(20);
/// Ticks between two copies of the latch from the station, and from any other watchdog.
const STATION_TICKS: u32 = 5;
const ROBOT_TICKS: u32 = 25;
/// A change is repeated on so many ticks, since any one message may be lost.
const REPEATS: u32 = 4;

/// Starts the node. Dropping the result stops every base.
pub fn start(host: &mut Host) -> Result<impl Sized + use<>> {
    let node = host.node.clone();
    let fleet = node.optional::<Vec<String>>("fleet", "Be the station of these robots, and serve no base")?;
    let robots = if fleet.is_some() { Vec::new() } else { host.robots()? };
    let station_timeout =
        node.optional::<f64>("station_timeout", "Hold the base unless the station was heard within so many seconds")?;
    let file = LatchFile::of(&node)?;
    let watchdog = Watchdog {
        start: Instant::now(),
        bases: robots.iter().map(Base::new).collect::<Result<_>>()?,
        latch: file.load(),
        file,
        sender: node.fully_qualified_name(),
        fleet: fleet.unwrap_or_default(),
        station_timeout,
        station_heard: None,
        copies: node.create_publisher(STOP_TOPIC.qos(qos::best_effort(10)))?,
        ticks: 0,
        repeats: 0,
    };
    let shared = Locked::new(watchdog);

    for (index, robot) in robots.iter().enumerate() {
        let worker = robot.create_worker(shared.clone());
        let relay = move |shared: &mut Shared, command: TwistStamped| shared.lock().command(index, &command);
        host.keep(worker.create_subscription("cmd_vel_raw".qos(qos::best_effort(1)), relay)?);
        host.keep(worker);
    }

    let worker = node.create_worker(shared.clone());
    let hear = |shared: &mut Shared, copy: StopState| shared.lock().hear(copy);
    host.keep(worker.create_subscription(STOP_TOPIC.qos(qos::best_effort(100)), hear)?);
    for (service, change) in [("stop_fleet", stop as fn(&mut StopLatch)), ("resume_fleet", StopLatch::resume)] {
        host.keep(worker.create_service::<Trigger, _>(service, move |shared: &mut Shared, _: Trigger_Request| {
            let mut watchdog = shared.lock();
            change(&mut watchdog.latch);
            watchdog.changed();
            Trigger_Response { success: true, message: describe(&watchdog.latch).into() }
        })?);
    }
    // On the steady clock even under use_sim_time: a /clock that stalls must not leave a base moving.
    host.keep(worker.create_timer_repeating(TICK, |shared: &mut Shared| shared.lock().tick())?);
    if let Ok(shortcut) = Shortcut::open() {
        host.keep(worker.create_timer_repeating(TICK, move |shared: &mut Shared| {
            if let Some(stop) = shortcut.take() {
                shared.lock().hear(StopState { stops: vec![stop], ..StopState::default() });
            }
        })?);
    }
    let diagnostics = Diagnostics::new(&node)?;
    let report = move |shared: &mut Shared| shared.lock().report(&diagnostics);
    host.keep(worker.create_timer_repeating(Duration::from_secs_f64(diagnostics::PERIOD), report)?);
    host.keep(worker);
    Ok(StopOnExit(shared))
}

fn stop(latch: &mut StopLatch) {
    latch.stop(host::random());
}

fn describe(latch: &StopLatch) -> &'static str {
    if latch.is_stopped() { FLEET_IS_STOPPED } else { "the fleet may move" }
}

fn latch_of(copy: &StopState) -> StopLatch {
    StopLatch { stops: copy.stops.iter().copied().collect(), released: copy.released.clone() }
}

fn copy_of(latch: &StopLatch, sender: String) -> StopState {
    StopState {
        sender,
        stops: latch.stops.iter().copied().collect(),
        released: latch.released.clone(),
        ..StopState::default()
    }
}

type Shared = Locked<Watchdog>;

struct StopOnExit(Shared);

impl Drop for StopOnExit {
    fn drop(&mut self) {
        // The lock keeps any late command out, and the pauses let the zeros leave before the process does.
        let mut watchdog = self.0.lock();
        for _ in 0..REPEATS {
            watchdog.bases.iter().for_each(Base::halt);
            std::thread::sleep(TICK);
        }
        watchdog.bases.clear();
    }
}

struct Watchdog {
    start: Instant,
    bases: Vec<Base>,
    latch: StopLatch,
    file: LatchFile,
    sender: String,
    /// Empty, unless this is the station.
    fleet: Vec<String>,
    station_timeout: Option<f64>,
    station_heard: Option<f64>,
    copies: Publisher<StopState>,
    ticks: u32,
    repeats: u32,
}

impl Watchdog {
    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// Why the bases must stand, if they must.
    fn hold(&self) -> Option<&'static str> {
        // The station's every message carries the latch, so a robot either hears of a stop or hears nothing.
        let is_cut_off = |timeout: f64| !self.station_heard.is_some_and(|heard| self.now() - heard <= timeout);
        match self.latch.is_stopped() {
            true => Some(describe(&self.latch)),
            false => self.station_timeout.is_some_and(is_cut_off).then_some("held, because the station is not heard"),
        }
    }

    fn command(&mut self, index: usize, command: &TwistStamped) {
        let (now, held) = (self.now(), self.hold().is_some());
        if let Some(base) = self.bases.get_mut(index) {
            base.command(now, convert::twist(&command.twist), held);
        }
    }

    fn hear(&mut self, copy: StopState) {
        if self.bases.iter().any(|base| copy.fleet.contains(&base.robot)) {
            self.station_heard = Some(self.now());
        }
        if self.latch.merge(&latch_of(&copy)) {
            self.changed();
        }
    }

    fn changed(&mut self) {
        self.repeats = REPEATS;
        self.tick();
        // Last, since a disk may be slow.
        self.file.save(&self.latch);
        tracing::info!("{}", describe(&self.latch));
    }

    fn tick(&mut self) {
        let (now, held) = (self.now(), self.hold().is_some());
        self.bases.iter_mut().for_each(|base| base.poll(now, held));

        let period = if self.fleet.is_empty() { ROBOT_TICKS } else { STATION_TICKS };
        if self.repeats > 0 || self.ticks == 0 {
            let robots = self.bases.iter().map(|base| base.robot.clone()).collect();
            host::send(
                &self.copies,
                StopState {
                    robots,
                    fleet: self.fleet.clone(),
                    has_station: self.station_timeout.is_some(),
                    ..copy_of(&self.latch, self.sender.clone())
                },
            );
        }
        (self.ticks, self.repeats) = ((self.ticks + 1) % period, self.repeats.saturating_sub(1));
    }

    fn report(&mut self, diagnostics: &Diagnostics) {
        let hold = self.hold();
        let mut reports: Vec<_> = self.bases.iter_mut().map(|base| base.report(hold)).collect();
        let owner = self.sender.trim_start_matches('/');
        if !self.fleet.is_empty() {
            let level = if self.latch.is_stopped() { Level::Warn } else { Level::Ok };
            reports.push(diagnostics::report(owner, "station", level, describe(&self.latch).into(), &[]));
        }
        reports.extend(
            self.file.failure.clone().map(|text| diagnostics::report(owner, "fleet stop", Level::Error, text, &[])),
        );
        diagnostics.publish(reports);
    }
}
