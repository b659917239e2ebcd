//! `swarm stop` and `swarm resume`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anstream::{eprintln, println};
use anyhow::Result;
use rclrs::{IntoPrimitiveOptions, Node};
use swarm_nav_msgs::msg::StopState;
use swarm_watchdog::StopLatch;

use super::{STOP_TOPIC, TICK, copy_of, latch_of, shortcut};
use crate::host::{self, Locked};
use crate::qos;
use crate::transport::Cargo;

/// Once one watchdog is heard, the others are within this time. A station says whom to wait for.
const ROLL_CALL: Duration = Duration::from_millis(1500);
/// How long to wait for the first watchdog, and then for the last.
const PATIENCE: Duration = Duration::from_secs(5);

/// What an operator wants of the fleet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Stop every base, until further notice.
    Stop,
    /// Release the stops in force.
    Resume,
}

/// Repeats `order` until every watchdog confirms it, and says who did. Fails if any did not.
pub fn give(order: Order) -> Result<ExitCode> {
    let mut round =
        Round { order, latch: StopLatch::default(), heard: BTreeMap::new(), first_heard: None, is_given: false };
    if order == Order::Stop {
        super::stop(&mut round.latch);
        round.is_given = true;
    }
    let went_by_shortcut = round.latch.stops.first().is_some_and(|&stop| shortcut::send(stop).is_ok());
    let round = Locked::new(round);
    let name = format!("swarm_operator_{}", std::process::id());
    host::spin(&name, Cargo::Control, [], |host| {
        let (node, exit, start) = (host.node.clone(), host.exit.clone(), Instant::now());
        let copies = node.create_publisher(STOP_TOPIC.qos(qos::best_effort(10)))?;
        let worker = node.create_worker(round.clone());
        let hear = |round: &mut Locked<Round>, copy: StopState| round.lock().hear(copy);
        let subscription = worker.create_subscription(STOP_TOPIC.qos(qos::best_effort(100)), hear)?;
        let timer = worker.create_timer_repeating(TICK, move |round: &mut Locked<Round>| {
            let mut round = round.lock();
            if round.is_complete(&node) || round.first_heard.unwrap_or(start).elapsed() > PATIENCE {
                exit.request();
            }
            host::send(&copies, copy_of(&round.latch, node.fully_qualified_name()));
        })?;
        Ok((worker, subscription, timer))
    })?;
    Ok(round.lock().conclude(went_by_shortcut))
}

struct Round {
    order: Order,
    latch: StopLatch,
    /// The newest copy from each watchdog.
    heard: BTreeMap<String, StopState>,
    first_heard: Option<Instant>,
    is_given: bool,
}

impl Round {
    fn hear(&mut self, copy: StopState) {
        if copy.robots.is_empty() && copy.fleet.is_empty() {
            return;
        }
        // A resume is given once, so that it cannot release a stop that comes while it is being repeated.
        if !self.is_given {
            self.latch.merge(&latch_of(&copy));
        }
        self.first_heard.get_or_insert_with(Instant::now);
        self.heard.insert(copy.sender.clone(), copy);
    }

    fn obeys(&self, copy: &StopState) -> bool {
        match self.order {
            Order::Stop => self.latch.stops.iter().all(|stop| copy.stops.contains(stop)),
            Order::Resume => copy.stops.is_empty(),
        }
    }

    fn is_complete(&mut self, node: &Node) -> bool {
        if !self.has_heard_whole_fleet() && self.first_heard.is_none_or(|first| first.elapsed() < ROLL_CALL) {
            return false;
        }
        if !std::mem::replace(&mut self.is_given, true) {
            self.latch.resume();
        }
        // Every watchdog in the graph, and this node, publish on the topic.
        let all_heard = node.count_publishers(STOP_TOPIC).is_ok_and(|count| count <= self.heard.len() + 1);
        all_heard
            && !self.lacks_station()
            && self.heard.values().all(|copy| self.obeys(copy))
            && self.robots().1.is_empty()
    }

    fn has_heard_whole_fleet(&self) -> bool {
        let mut fleet = self.heard.values().flat_map(|copy| &copy.fleet).peekable();
        fleet.peek().is_some() && fleet.all(|robot| self.heard.values().any(|copy| copy.robots.contains(robot)))
    }

    /// Only the station knows which robots there should be.
    fn lacks_station(&self) -> bool {
        self.heard.values().any(|copy| copy.has_station) && self.heard.values().all(|copy| copy.fleet.is_empty())
    }

    /// The robots that have confirmed, and those that have not.
    fn robots(&self) -> (BTreeSet<&str>, BTreeSet<&str>) {
        let obedient = self.heard.values().filter(|copy| self.obeys(copy));
        let confirmed: BTreeSet<&str> = obedient.flat_map(|copy| &copy.robots).map(String::as_str).collect();
        let known = self.heard.values().flat_map(|copy| copy.robots.iter().chain(&copy.fleet)).map(String::as_str);
        let missing = known.filter(|robot| !confirmed.contains(robot)).collect();
        (confirmed, missing)
    }

    fn conclude(&self, went_by_shortcut: bool) -> ExitCode {
        if self.heard.is_empty() {
            let outcome =
                if went_by_shortcut { "though one on this machine was told" } else { "so nothing has changed" };
            eprintln!("error: no watchdog answers, {outcome}. Check ROS_DOMAIN_ID and the network.");
            return ExitCode::FAILURE;
        }
        let list = |robots: &BTreeSet<&str>| {
            let names: Vec<_> = robots.iter().map(|&robot| if robot.is_empty() { "/" } else { robot }).collect();
            if names.is_empty() { "no robot".into() } else { names.join(", ") }
        };
        let (confirmed, missing) = self.robots();
        let (done, otherwise) = match self.order {
            Order::Stop => {
                ("Stopped", "A robot that is cut off stands by itself, and learns of the stop on its return.")
            }
            Order::Resume => ("Resumed", "They are cut off, or someone has stopped the fleet again."),
        };
        println!("{done}: {}", list(&confirmed));
        if self.lacks_station() {
            println!("The station does not answer, so there may be more robots. Without it they all stand.");
            return ExitCode::FAILURE;
        }
        if missing.is_empty() {
            return ExitCode::SUCCESS;
        }
        println!("Not confirmed: {}. {otherwise}", list(&missing));
        ExitCode::FAILURE
    }
}
