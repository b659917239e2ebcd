//! The planner node's state.

use std::sync::Arc;

use anyhow::{Result, ensure};
use geometry_msgs::msg::{PointStamped, PoseStamped};
use nav_msgs::msg::Path;
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use swarm_nav_msgs::msg;
use swarm_nav_msgs::srv::{PlanRoute_Request, PlanRoute_Response, Retire_Response};
use swarm_planner::{Planner, PlannerConfig};
use swarm_protocol::{AgentState, RobotId, Status};
use swarm_roadmap::{path_length, route_radius};
use swarm_sim::Machine;
use swarm_sim::scenario::FaultKind;
use swarm_world::{Goal, Pose, Vec2};
use visualization_msgs::msg::MarkerArray;

use super::markers::{self, Portrait};
use super::selection::Selection;
use crate::clock::Clock;
use crate::convert::{self, MAP_FRAME};
use crate::diagnostics::{self, Complaints, Diagnostics, Level, Skew};
use crate::playback::Radio;
use crate::site::Site;
use crate::wire::{self, STATES_TOPIC};
use crate::{host, qos};

/// A robot is shown as silent after this long, s.
const SILENT_AFTER: f64 = 2.0;

/// What the node keeps for each robot.
struct Line {
    orders: Publisher<msg::Orders>,
    plan: Publisher<Path>,
    plan_revision: Option<u64>,
    /// The newest state, and when it arrived.
    heard: Option<(Arc<AgentState>, f64)>,
    is_retired: bool,
    skew: Skew,
}

pub struct Station {
    pub selection: Selection,
    site: Arc<Site>,
    clock: Clock,
    planner: Planner,
    /// Whether a fault of the scenario has killed the planner.
    is_down: bool,
    radio: Radio<Arc<AgentState>>,
    lines: Vec<Line>,
    markers: Publisher<MarkerArray>,
    roadmap: Publisher<MarkerArray>,
    is_roadmap_drawn: bool,
    diagnostics: Diagnostics,
    complaints: Complaints,
}

impl Station {
    pub fn new(node: &Node, site: Arc<Site>) -> Result<Self> {
        let lines = site.wire.roster().iter().map(|member| {
            Ok(Line {
                orders: node.create_publisher(format!("/{}/orders", member.name).qos(qos::best_effort(1)))?,
                plan: node.create_publisher(format!("/{}/plan", member.name).qos(qos::latched(1)))?,
                plan_revision: None,
                heard: None,
                is_retired: false,
                skew: Skew::default(),
            })
        });
        Ok(Self {
            selection: Selection::new(node, site.wire.roster())?,
            clock: Clock::of(node),
            planner: new_planner(&site),
            is_down: false,
            radio: Radio::new(Machine::Planner),
            lines: lines.collect::<Result<_>>()?,
            markers: node.create_publisher("/swarm/markers".qos(qos::reliable(1)))?,
            roadmap: node.create_publisher("/swarm/roadmap".qos(qos::latched(1)))?,
            is_roadmap_drawn: false,
            diagnostics: Diagnostics::new(node)?,
            complaints: Complaints::new("station"),
            site,
        })
    }

    pub fn hear(&mut self, message: &msg::AgentState) {
        let now = self.clock.now();
        let state = match self.site.wire.state(message) {
            Ok(state) => Arc::new(state),
            Err(error) => return self.complaints.add(now, STATES_TOPIC, &error),
        };
        let ahead = convert::seconds(&message.header.stamp) - convert::seconds(&self.clock.stamp());
        self.lines[state.robot].skew.note(ahead);
        let sender = (Machine::Robot(state.robot), state.sequence);
        if let Some(state) = self.radio.receive(self.site.playback.as_ref(), now, sender, state) {
            self.deliver(now, state);
        }
    }

    pub fn step(&mut self) {
        let now = self.clock.now();
        for (time, state) in self.radio.arrivals(now) {
            self.deliver(time, state);
        }
        if !self.follow_scenario(now) {
            return;
        }
        let orders = self.planner.step(now);
        for (line, orders) in self.lines.iter().zip(&orders) {
            host::send(&line.orders, self.site.wire.orders_message(orders));
        }
        let absent = orders.first().and_then(|orders| orders.absent.as_deref()).unwrap_or_default();
        for robot in 0..self.lines.len() {
            self.lines[robot].is_retired = absent.iter().any(|it| it.robot == robot && it.space.is_none());
            let revision = Some(self.planner.plan_revision(robot));
            if std::mem::replace(&mut self.lines[robot].plan_revision, revision) != revision {
                host::send(&self.lines[robot].plan, self.path(&self.planner.plan(robot)));
            }
        }
    }

    pub fn draw(&mut self) {
        let (now, header) = (self.clock.now(), self.clock.header(MAP_FRAME));
        if host::is_watched(&self.markers) {
            let portraits = (0..self.lines.len()).map(|robot| self.portrait(now, robot));
            host::send(&self.markers, markers::fleet(&header, portraits));
        }
        // Only a robot can say how much pose error its routes must allow for.
        if !self.is_roadmap_drawn
            && host::is_watched(&self.roadmap)
            && self.lines.iter().any(|line| line.heard.is_some())
        {
            let radius = self.widest();
            let roadmap = self.planner.roadmaps_mut().covering(radius, &self.site.places());
            host::send(&self.roadmap, markers::roadmap(header, &roadmap));
            self.is_roadmap_drawn = true;
        }
    }

    pub fn report(&mut self) {
        let now = self.clock.now();
        let mut reports = Vec::from_iter(self.complaints.report(now, "planner input"));
        for (robot, member) in self.site.wire.roster().iter().enumerate() {
            let (level, text) = self.condition(now, robot);
            reports.push(diagnostics::report(&member.name, "at the station", level, text, &[]));
            if let Some(skew) = self.lines[robot].skew.take() {
                let text = format!("the clock of {} is {skew} the station's", member.name);
                reports.push(diagnostics::report(&member.name, "clock", Level::Warn, text, &[]));
            }
        }
        self.diagnostics.publish(reports);
    }

    pub fn plan_route(&mut self, request: &PlanRoute_Request) -> PlanRoute_Response {
        let failure = |failure| PlanRoute_Response { failure, ..PlanRoute_Response::default() };
        let (start, goal) = (convert::point(&request.start), convert::point(&request.goal));
        let mut plan = || {
            ensure!(start.is_finite() && goal.is_finite(), "start and goal must be finite");
            let named = (!request.robot.is_empty()).then(|| self.site.wire.id(&request.robot)).transpose()?;
            let widest = self.widest();
            let Some(robot) = named else { return Ok(self.planner.roadmaps_mut().route(widest, start, goal)) };
            let start = Pose { position: start, ..self.pose(robot) };
            let (model, goal) = (&self.site.wire.roster()[robot].model, Goal { position: goal, yaw: None });
            let pose_error = self.pose_error(robot);
            Ok(self.planner.roadmaps_mut().route_of(model, pose_error, start, goal))
        };
        match plan() {
            Ok(Ok(route)) => PlanRoute_Response {
                found: true,
                length: path_length(&route),
                path: self.path(&route),
                failure: msg::Status::default(),
            },
            Ok(Err(why)) => failure(self.site.wire.status_message(Status::Failed(why))),
            Err(error) => failure(wire::refusal(error.to_string())),
        }
    }

    pub fn retire(&mut self, name: &str) -> Retire_Response {
        let retired = self.site.wire.id(name).and_then(|robot| Ok(self.planner.retire(self.clock.now(), robot)?));
        let message = match &retired {
            Ok(()) => format!("{name} is retired: its space is free, and it rejoins when it is heard again"),
            Err(error) => format!("{name:.64} is not retired: {error}"),
        };
        tracing::info!("{message}");
        Retire_Response { success: retired.is_ok(), message }
    }

    /// Selects the robot nearest to the click.
    pub fn select(&mut self, click: &PointStamped) {
        let point = convert::point(&click.point);
        let distances = (0..self.lines.len()).map(|it| (it, self.pose(it).position.distance(point)));
        let nearest = distances.filter(|(_, distance)| distance.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
        self.selection.robot = nearest.map(|(robot, _)| robot);
    }

    fn deliver(&mut self, now: f64, state: Arc<AgentState>) {
        self.lines[state.robot].heard = Some((state.clone(), now));
        self.planner.hear(now, state);
    }

    /// Kills and restarts the planner, and retires robots, as the scenario says. Says whether the planner is up.
    fn follow_scenario(&mut self, now: f64) -> bool {
        let Some(playback) = &self.site.playback else { return true };
        if std::mem::replace(&mut self.is_down, playback.suffers(&[FaultKind::PlannerDown])) && !self.is_down {
            self.planner = new_planner(&self.site);
        }
        for fault in playback.time().into_iter().flat_map(|time| playback.scenario.faults_at(time)) {
            if let FaultKind::CarriedOff(robot) = *fault {
                // Refused until the robot has been silent for a while, so the operator keeps trying.
                self.planner.retire(now, robot).ok();
            }
        }
        !self.is_down
    }

    /// The disc that routes are planned for, for the widest robot.
    fn widest(&self) -> f64 {
        let roster = self.site.wire.roster().iter().enumerate();
        roster.map(|(robot, member)| route_radius(member.model.radius, self.pose_error(robot))).fold(0.0, f64::max)
    }

    fn pose_error(&self, robot: RobotId) -> f64 {
        self.lines[robot].heard.as_ref().map_or(0.0, |(state, _)| state.pose_error)
    }

    fn pose(&self, robot: RobotId) -> Pose {
        self.lines[robot].heard.as_ref().map_or(self.site.scenario.robots[robot].start, |(state, _)| state.pose)
    }

    fn condition(&self, now: f64, robot: RobotId) -> (Level, String) {
        match &self.lines[robot].heard {
            _ if self.lines[robot].is_retired => (Level::Ok, "retired".into()),
            None => (Level::Warn, "not heard yet".into()),
            Some((_, time)) if now - time > SILENT_AFTER => (Level::Error, format!("silent for {:.0} s", now - time)),
            Some((state, _)) => (diagnostics::level_of(state.status), state.status.describe(self.site.wire.roster())),
        }
    }

    fn portrait(&self, now: f64, robot: RobotId) -> Option<Portrait> {
        let (member, line) = (&self.site.wire.roster()[robot], &self.lines[robot]);
        let (level, text) = self.condition(now, robot);
        (!line.is_retired).then(|| Portrait {
            pose: self.pose(robot),
            radius: member.model.radius,
            footprint: member.model.footprint.clone(),
            label: format!("{}: {text}", member.name),
            level,
            is_selected: self.selection.robot == Some(robot),
            goal: line.heard.as_ref().and_then(|(state, _)| state.errand).map(|errand| errand.goal.position),
            space: self.planner.space(robot),
            plan: self.planner.plan(robot),
        })
    }

    /// Each pose faces along the route.
    fn path(&self, route: &[Vec2]) -> Path {
        let (header, mut yaw) = (self.clock.header(MAP_FRAME), 0.0);
        let poses = route.iter().enumerate().map(|(index, &position)| {
            yaw = route.get(index + 1).map_or(yaw, |next| (*next - position).to_angle());
            PoseStamped { header: header.clone(), pose: convert::pose_message(Pose { position, yaw }) }
        });
        Path { poses: poses.collect(), header }
    }
}

fn new_planner(site: &Site) -> Planner {
    let config = PlannerConfig { incarnation: host::random(), seed: site.seed, traffic: site.scenario.traffic };
    Planner::new(config, site.scenario.floor.clone(), site.wire.roster())
}
