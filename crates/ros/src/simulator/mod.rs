//! The `simulator` node: a scenario's bases and scanners, and the judge of the run.

mod bases;
mod referee;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anstream::eprintln;
use anyhow::{Result, bail, ensure};
use builtin_interfaces::msg::Time;
use geometry_msgs::msg::TwistStamped;
use nav_msgs::msg::Path;
use rclrs::{IntoPrimitiveOptions, Publisher};
use swarm_nav_msgs::msg::{AgentState, Orders, Rescue, TaskList};
use swarm_protocol::Status;
use swarm_report::Extras;
use swarm_sim::World;
use swarm_world::{Twist, Vec2};

use crate::clock::Clock;
use crate::host::{self, Exit, Host, Locked};
use crate::mission::{RESCUE_TOPIC, TASKS_TOPIC};
use crate::parameters::Parameters;
use crate::playback::STARTED_TOPIC;
use crate::transport::Cargo;
use crate::wire::{STATES_TOPIC, Wire};
use crate::{convert, qos, site};
use bases::Bases;
use referee::Referee;

/// Bodies move, and odometry is published, this often, s.
const TICK: f64 = 0.05;
/// After a hold-up, no more than so many ticks are made good, since no robot could react to them.
const CATCH_UP: u32 = 3;
/// When the nodes that have not come up are named, and when they are given up.
const SLOW_START: Duration = Duration::from_secs(30);
const FAILED_START: Duration = Duration::from_secs(180);

/// What the simulator has last heard of a robot.
#[derive(Clone, Default)]
struct Heard {
    command: Option<Twist>,
    status: Option<Status>,
    hears_planner: bool,
    /// A plan that the referee has yet to be told.
    plan: Option<Vec<Vec2>>,
}

#[derive(Default)]
struct News {
    robots: Vec<Heard>,
    /// Whether the planner has heard every robot.
    is_roll_called: bool,
    /// Each until the referee has seen it.
    tasks: Option<TaskList>,
    rescue: Option<Rescue>,
}

/// The `main` of the executable. Exits 0 if the run was clean, 1 if not, 2 on bad input.
pub fn main() -> ExitCode {
    let mut simulator = None;
    let run = host::spin("simulator", Cargo::Control, std::env::args(), |host| {
        simulator = Some(start(host)?);
        Ok(())
    });
    host::exit_code(run.and_then(|_| simulator.map_or(Ok(ExitCode::FAILURE), |it| it.lock().finish())))
}

/// Refuses a factor on real time that no machine could keep, or nobody would wait for.
pub fn check_speed(speed: f64) -> Result<()> {
    ensure!((0.01..=100.0).contains(&speed), "the speed must be from 0.01 to 100, not {speed}");
    Ok(())
}

fn start(host: &mut Host) -> Result<Locked<Simulator>> {
    let (node, scenario, seed) = (host.node.clone(), site::scenario(host)?, site::seed(host)?);
    let out = node.optional::<String>("out", "Write summary.json and trajectories.csv into this folder")?;
    let extras = Extras {
        page: node.parameter("report", true, "With out, write report.html too")?,
        recording: node.parameter("record", false, "With out, write run.mcap too")?,
    };
    let stay = node.parameter("stay", false, "Keep running after the scenario's end")?;
    let speed = node.positive("speed", 1.0, "How many times as fast as real time /clock goes")?;
    let clock = Clock::of(&node);
    ensure!(speed == 1.0 || clock.is_simulated(), "parameter speed needs use_sim_time");
    check_speed(speed)?;

    let news = Locked::new(News { robots: vec![Heard::default(); scenario.robots.len()], ..News::default() });
    for (index, robot) in scenario.robots.iter().enumerate() {
        let worker = node.create_worker(news.clone());
        let command = move |news: &mut Locked<News>, command: TwistStamped| {
            news.lock().robots[index].command = Some(convert::twist(&command.twist));
        };
        host.keep(worker.create_subscription(format!("/{}/cmd_vel", robot.name).qos(qos::best_effort(1)), command)?);
        if out.is_some() {
            let plan = move |news: &mut Locked<News>, plan: Path| {
                let points = plan.poses.iter().map(|it| convert::point(&it.pose.position));
                news.lock().robots[index].plan = Some(points.collect());
            };
            host.keep(worker.create_subscription(format!("/{}/plan", robot.name).qos(qos::latched(1)), plan)?);
        }
        if index == 0 {
            let hear = |news: &mut Locked<News>, orders: Orders| news.lock().is_roll_called = orders.knows_absent;
            host.keep(worker.create_subscription(format!("/{}/orders", robot.name).qos(qos::best_effort(1)), hear)?);
        }
        host.keep(worker);
    }
    let (worker, wire) = (node.create_worker(news.clone()), Arc::new(Wire::new(scenario.roster())));
    let states = STATES_TOPIC.qos(qos::states(scenario.robots.len()));
    host.keep(worker.create_subscription(states, move |news: &mut Locked<News>, message: AgentState| {
        if let Ok(state) = wire.state(&message) {
            let heard = &mut news.lock().robots[state.robot];
            (heard.status, heard.hears_planner) = (Some(state.status), state.receipt.is_some());
        }
    })?);
    host.keep(worker);
    if scenario.mission.is_some() {
        let worker = node.create_worker(news.clone());
        let tasks = |news: &mut Locked<News>, tasks: TaskList| news.lock().tasks = Some(tasks);
        host.keep(worker.create_subscription(TASKS_TOPIC.qos(qos::latched(1)), tasks)?);
        let rescue = |news: &mut Locked<News>, rescue: Rescue| news.lock().rescue = Some(rescue);
        host.keep(worker.create_subscription(RESCUE_TOPIC.qos(qos::latched(1)), rescue)?);
        host.keep(worker);
    }

    let world = World::new(&scenario, seed);
    let period = Duration::from_secs_f64(TICK / speed);
    let simulator = Locked::new(Simulator {
        referee: Referee::new(&world, seed, out.map(PathBuf::from), extras, stay)?,
        bases: Bases::new(&node, &scenario, &clock.stamp())?,
        world,
        news,
        simulated_clock: clock
            .is_simulated()
            .then(|| node.create_publisher("/clock".qos(qos::reliable(1))))
            .transpose()?,
        clock,
        started: node.create_publisher(STARTED_TOPIC.qos(qos::latched(1)))?,
        stage: Stage::Waiting { since: Instant::now(), has_warned: false },
        period,
        due: Instant::now(),
        ticks: 0,
        lost_ticks: 0,
        stay,
        exit: host.exit.clone(),
    });
    let worker = node.create_worker(simulator.clone());
    host.keep(worker.create_timer_repeating(period, |simulator: &mut Locked<Simulator>| simulator.lock().wake())?);
    host.keep(worker);
    Ok(simulator)
}

enum Stage {
    /// The world stands at time zero until every node is up.
    Waiting {
        since: Instant,
        has_warned: bool,
    },
    Running,
    Broken(anyhow::Error),
}

struct Simulator {
    world: World,
    referee: Referee,
    bases: Bases,
    news: Locked<News>,
    clock: Clock,
    simulated_clock: Option<Publisher<rosgraph_msgs::msg::Clock>>,
    started: Publisher<Time>,
    stage: Stage,
    /// Of a tick, in real time.
    period: Duration,
    due: Instant,
    ticks: u64,
    lost_ticks: u32,
    stay: bool,
    exit: Exit,
}

impl Simulator {
    fn wake(&mut self) {
        let late = (self.due.elapsed().div_duration_f64(self.period) + 0.5) as u32;
        self.due += self.period * late;
        // A simulated clock just waits, and so loses nothing.
        let most = if self.simulated_clock.is_some() { 1 } else { CATCH_UP };
        if matches!(self.stage, Stage::Running) && self.simulated_clock.is_none() {
            self.lost_ticks += late.saturating_sub(most);
        }
        for _ in 0..late.min(most) {
            if let Err(error) = self.tick() {
                self.stage = Stage::Broken(error);
                self.exit.request();
            }
        }
    }

    fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        let mut stamp = self.clock.stamp();
        if let Some(publisher) = &self.simulated_clock {
            stamp = convert::later(&Time::default(), self.ticks as f64 * TICK);
            host::send(publisher, rosgraph_msgs::msg::Clock { clock: stamp.clone() });
        }
        match self.stage {
            Stage::Waiting { .. } => self.await_nodes(&stamp)?,
            Stage::Running if self.referee.is_over() && !self.stay => self.exit.request(),
            Stage::Running => {
                for (robot, heard) in self.news.lock().robots.iter_mut().enumerate() {
                    self.world.command(robot, heard.command.unwrap_or_default());
                    self.referee.note_status(robot, heard.status.unwrap_or_default());
                    if let Some(plan) = heard.plan.take() {
                        self.referee.note_plan(robot, plan);
                    }
                }
                let mut news = self.news.lock();
                self.referee.note_mission(news.tasks.take(), news.rescue.take());
                drop(news);
                self.world.advance(TICK);
                self.referee.observe(&self.world)?;
            }
            Stage::Broken(_) => {}
        }
        self.bases.publish(&self.world, &stamp, self.ticks);
        Ok(())
    }

    fn await_nodes(&mut self, stamp: &Time) -> Result<()> {
        let Stage::Waiting { since, has_warned } = &mut self.stage else { return Ok(()) };
        let news = self.news.lock();
        let robots = news.robots.iter().zip(&self.world.scenario().robots);
        let mut missing = robots.filter_map(|(heard, robot)| match heard {
            Heard { status: None | Some(Status::Lost | Status::Blind), .. } => {
                Some(format!("the agent of {}", robot.name))
            }
            Heard { command: None, .. } => Some(format!("the watchdog of {}", robot.name)),
            Heard { hears_planner, .. } => (!(*hears_planner && news.is_roll_called)).then(|| "the planner".into()),
        });
        match missing.next() {
            None => {
                tracing::info!("every node is up after {:.1} s; the scenario begins", since.elapsed().as_secs_f64());
                host::send(&self.started, stamp.clone());
                self.stage = Stage::Running;
            }
            Some(node) if since.elapsed() > FAILED_START && !self.stay => bail!("{node} has not come up"),
            Some(node) if since.elapsed() > SLOW_START && !std::mem::replace(has_warned, true) => {
                tracing::warn!("still waiting for {node}");
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<ExitCode> {
        let lost = f64::from(self.lost_ticks) * TICK;
        if lost > 0.01 * self.world.time() {
            tracing::warn!("this machine was too busy: the simulation fell {lost:.1} s behind real time");
        }
        if let Stage::Broken(error) = &self.stage {
            eprintln!("error: {error:#}");
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::from(u8::from(!self.referee.finish(&self.world)?)))
    }
}
