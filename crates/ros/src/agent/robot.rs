//! One robot: what it hears, and its step.

use std::path::Path;
use std::sync::Arc;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use diagnostic_msgs::msg::DiagnosticStatus;
use geometry_msgs::msg::{PoseArray, PoseStamped, TwistStamped};
use nav_msgs::msg::Odometry;
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use sensor_msgs::msg::LaserScan;
use std_msgs::msg::Bool;
use swarm_agent::Input;
use swarm_nav_msgs::msg;
use swarm_protocol::{AgentState, RobotId, Status};
use swarm_report::recording::TapedAgent;
use swarm_sim::Machine;
use swarm_sim::scenario::{FaultKind, Pilot};
use swarm_world::{Goal, Twist};
use tf2_msgs::msg::TFMessage;

use super::Common;
use super::backup_stop::BackupStop;
use super::goals::{self, Progress, Request, Server};
use super::health::Health;
use super::pose_file::Fix;
use super::script::Script;
use super::senses::Senses;
use crate::clock::Clock;
use crate::convert::{self, MAP_FRAME};
use crate::parameters::Parameters;
use crate::playback::Radio;
use crate::{host, qos, wire};

pub struct Robot {
    pub senses: Senses,
    pub pilot: Pilot,
    id: RobotId,
    name: String,
    node: Node,
    common: Common,
    clock: Clock,
    agent: TapedAgent,
    is_stopped: bool,
    /// Whether a fault of the scenario has killed the agent.
    is_down: bool,
    /// The goals to give the agent once it is up and the scenario has started.
    waiting_goals: Option<Vec<Goal>>,
    goals: Vec<Goal>,
    script: Option<Script>,
    servers: Vec<Box<dyn Server>>,
    /// The action goal being driven to, and since when.
    request: Option<(Box<dyn Request>, f64)>,
    radio: Radio<Input>,
    health: Health,
    commands: Publisher<TwistStamped>,
    backup_stop: Option<BackupStop>,
    /// Only a robot with plain frames has one.
    own_transforms: Option<Publisher<TFMessage>>,
}

impl Robot {
    pub fn new(node: &Node, common: Common, saved: Option<Fix>) -> Result<Self> {
        let (name, site) = (host::robot_name(node), &common.site);
        let id = site.wire.id(&name).context("the node's namespace must be its robot's name")?;
        let help = "Follow cmd_vel_in instead of goals: none, twist or twist_stamped";
        let pilot = match node.parameter("pilot", "none".to_owned(), help)?.as_str() {
            // The worker node drives a robot that has a behaviour.
            "none" if site.scenario.habitat.brains.contains_key(&id) => Pilot::Twist,
            "none" => Pilot::None,
            "twist" => Pilot::Twist,
            "twist_stamped" => Pilot::TwistStamped,
            other => bail!("parameter pilot must be none, twist or twist_stamped, not `{other}`"),
        };
        let with_nav2 = node.parameter("nav2_action", cfg!(nav2), "Offer Nav2's navigate_to_pose")?;
        let folder = node.optional::<String>("record", "Record the agent's inputs into a new file in this folder")?;
        let started = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis();
        let tape = folder.map(|folder| Path::new(&folder).join(format!("{name}-{started}.mcap")));
        let takes_goals = pilot == Pilot::None;
        let progress = node.optional::<String>("progress", "Keep in this folder which scenario goals are done")?;
        let script = (takes_goals && site.playback.is_some())
            .then(|| Script::open(&site.scenario.robots[id], progress.as_deref().map(Path::new)))
            .transpose()?;
        Ok(Self {
            senses: Senses::new(
                node,
                site.scenario.floor.clone(),
                &site.scenario.robots[id].model,
                site.scenario.robots[id].start,
                saved,
            )?,
            pilot,
            id,
            health: Health::new(&name),
            name,
            node: node.clone(),
            clock: Clock::of(node),
            agent: TapedAgent::new(site.agent_config(id), site.scenario.floor.clone(), tape.as_deref())?,
            is_stopped: false,
            is_down: false,
            waiting_goals: script.as_ref().map(Script::goals_left),
            script,
            goals: Vec::new(),
            servers: if takes_goals { goals::servers(node, with_nav2)? } else { Vec::new() },
            request: None,
            radio: Radio::new(Machine::Robot(id)),
            commands: node.create_publisher("cmd_vel_raw".qos(qos::reliable(1)))?,
            backup_stop: BackupStop::new(node)?,
            own_transforms: None,
            common,
        })
    }

    pub fn tell(&mut self, input: Input) -> Result<()> {
        self.agent.handle(self.clock.now(), input);
        Ok(())
    }

    pub fn hear_watchdog(&mut self, Bool { data: is_stopped }: Bool) -> Result<()> {
        self.backup_stop.iter_mut().for_each(|backup| backup.hear_watchdog(self.clock.now()));
        if std::mem::replace(&mut self.is_stopped, is_stopped) == is_stopped {
            return Ok(());
        }
        self.tell(Input::Stop(is_stopped))
    }

    pub fn hear_odometry(&mut self, message: Odometry) -> Result<()> {
        self.health.note_base_stamp(convert::seconds(&message.header.stamp) - convert::seconds(&self.clock.stamp()));
        let input = self.senses.odometry(self.clock.now(), message)?;
        self.tell(input)
    }

    pub fn hear_scan(&mut self, message: LaserScan) -> Result<()> {
        let now = self.clock.now();
        if let Some(input) = self.senses.scan(message)? {
            self.agent.handle(now, input);
        }
        Ok(())
    }

    pub fn hear_orders(&mut self, message: msg::Orders) -> Result<()> {
        let orders = Input::Orders(Arc::new(self.common.site.wire.orders(&message)?));
        self.receive(self.clock.now(), (Machine::Planner, message.sequence), orders);
        Ok(())
    }

    pub fn hear_peer(&mut self, now: f64, state: &Arc<AgentState>) {
        self.receive(now, (Machine::Robot(state.robot), state.sequence), Input::Peer(state.clone()));
    }

    pub fn hear_goal(&mut self, message: PoseStamped) -> Result<()> {
        self.go_to(goals::goal(&message)?);
        Ok(())
    }

    pub fn hear_goals(&mut self, PoseArray { header, poses }: PoseArray) -> Result<()> {
        let goals = poses.into_iter().map(|pose| goals::goal(&PoseStamped { header: header.clone(), pose }));
        let goals = goals.collect::<Result<_>>()?;
        self.end_request(wire::refusal("newer goals have replaced it".into()));
        self.set_goals(goals);
        Ok(())
    }

    pub fn complain(&mut self, topic: &'static str, error: &anyhow::Error) {
        self.health.complaints.add(self.clock.now(), topic, error);
    }

    pub fn step(&mut self) {
        let began = Instant::now();
        let now = self.clock.now();
        let arrivals = self.radio.arrivals(now);
        if !self.follow_scenario() {
            return;
        }
        for (time, input) in arrivals {
            self.agent.handle(time, input);
        }
        self.take_requests(now);
        let (time, pose) = self.senses.locate(now);
        self.agent.handle(time, pose);

        let output = self.agent.step(now);
        self.health.note_step(began.elapsed());
        self.backup_stop.iter().for_each(|backup| backup.poll(now));
        self.command(output.command);
        self.health.note_status(output.state.as_ref().map_or(Status::Lost, |state| state.status));
        if let Some(state) = &output.state {
            let mut header = self.clock.header(MAP_FRAME);
            if let Some(playback) = &self.common.site.playback {
                header.stamp = convert::later(&header.stamp, playback.scenario.robots[self.id].clock_offset);
            }
            host::send(&self.common.states, self.common.site.wire.state_message(header, state));
            self.answer_request(now, state);
        }
        self.broadcast();
    }

    pub fn reports(&mut self) -> Vec<DiagnosticStatus> {
        let now = self.clock.now();
        if self.is_down {
            return Vec::new();
        }
        self.health.reports(now, self.common.site.wire.roster(), self.senses.trouble(now))
    }

    /// Stops the base, and ends the action goal and the servers.
    pub fn halt(&mut self) {
        self.command(Twist::ZERO);
        self.end_request(wire::refusal("the agent has ended".into()));
        self.servers.clear();
        self.agent.finish();
    }

    fn receive(&mut self, now: f64, sender: (Machine, u64), input: Input) {
        if let Some(input) = self.radio.receive(self.common.site.playback.as_ref(), now, sender, input) {
            self.agent.handle(now, input);
        }
    }

    /// Kills and restarts the agent as the scenario says, and gives it its goals. Says whether it is up.
    fn follow_scenario(&mut self) -> bool {
        let site = self.common.site.clone();
        let Some(playback) = site.playback.as_ref().filter(|playback| playback.time().is_some()) else { return true };
        let was_down = std::mem::replace(&mut self.is_down, playback.suffers(&FaultKind::of_agent(self.id)));
        if was_down && !self.is_down {
            let reached = self.goals.len().saturating_sub(self.agent.goals_left().max(1));
            self.waiting_goals.get_or_insert(self.goals.split_off(reached));
            self.agent.restart(site.agent_config(self.id));
            self.agent.handle(self.clock.now(), Input::Stop(self.is_stopped));
        }
        if let Some(goals) = self.waiting_goals.take_if(|_| !self.is_down) {
            self.give_goals(goals);
        }
        if let Some(script) = self.script.as_mut().filter(|_| !self.is_down) {
            script.note(self.agent.goals_left().max(1));
        }
        !self.is_down
    }

    /// Takes goals from outside, in place of the scenario's.
    fn set_goals(&mut self, goals: Vec<Goal>) {
        self.script.iter_mut().for_each(|script| script.note(0));
        self.give_goals(goals);
    }

    fn give_goals(&mut self, goals: Vec<Goal>) {
        (self.waiting_goals, self.goals) = (None, goals.clone());
        self.agent.handle(self.clock.now(), Input::Goals(goals));
    }

    fn go_to(&mut self, goal: Goal) {
        self.end_request(wire::refusal("a newer goal has replaced it".into()));
        self.set_goals(vec![goal]);
    }

    fn take_requests(&mut self, now: f64) {
        while let Some((goal, request)) = self.servers.iter_mut().find_map(|server| server.accept()) {
            match goal {
                Ok(goal) => {
                    self.go_to(goal);
                    self.request = Some((request, now));
                }
                Err(error) => request.finish(wire::refusal(format!("the goal is refused: {error}"))),
            }
        }
        if self.request.as_ref().is_some_and(|(request, _)| request.is_cancelled()) {
            self.end_request(self.common.site.wire.status_message(Status::Idle));
            self.set_goals(Vec::new());
        }
    }

    fn answer_request(&mut self, now: f64, state: &AgentState) {
        let Some((request, since)) = &self.request else { return };
        let wire = &self.common.site.wire;
        let status = wire.status_message(if state.has_arrived() { Status::Arrived } else { state.status });
        if state.has_arrived() || matches!(state.status, Status::Failed(_)) {
            return self.end_request(status);
        }
        request.report(Progress {
            pose: PoseStamped { header: self.clock.header(MAP_FRAME), pose: convert::pose_message(state.pose) },
            distance_remaining: self.agent.distance_remaining(),
            status,
            elapsed: now - since,
            max_speed: wire.roster()[self.id].model.max_speed,
        });
    }

    fn end_request(&mut self, status: msg::Status) {
        if let Some((request, _)) = self.request.take() {
            request.finish(status);
        }
    }

    fn command(&self, twist: Twist) {
        host::send(
            &self.commands,
            TwistStamped { header: self.clock.header(""), twist: convert::twist_message(twist) },
        );
    }

    fn broadcast(&mut self) {
        let [own, shared] = self.senses.broadcast(&self.name);
        if !shared.is_empty() {
            host::send(&self.common.transforms, TFMessage { transforms: shared });
        }
        if !own.is_empty() {
            match &self.own_transforms {
                Some(publisher) => host::send(publisher, TFMessage { transforms: own }),
                None => self.own_transforms = self.node.create_publisher("tf".qos(qos::reliable(100))).ok(),
            }
        }
    }
}
