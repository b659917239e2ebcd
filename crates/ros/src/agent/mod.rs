//! The `agent` node: the topics around one robot's [`swarm_agent::Agent`], or several robots'.

mod backup_stop;
mod goals;
mod health;
mod pose_file;
mod robot;
mod script;
mod senses;

use std::sync::Arc;

use anyhow::Result;
use geometry_msgs::msg::{PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped};
use rclrs::{IntoPrimitiveOptions, Node, Publisher, QoSProfile, Worker};
use rosidl_runtime_rs::Message;
use swarm_agent::Input;
use swarm_nav_msgs::msg::AgentState;
use swarm_protocol::PERIOD;
use swarm_sim::scenario::Pilot;
use tf2_msgs::msg::TFMessage;

use crate::clock::Clock;
use crate::diagnostics::{self, Diagnostics};
use crate::host::{Host, Locked};
use crate::parameters::Parameters;
use crate::site::Site;
use crate::wire::STATES_TOPIC;
use crate::{convert, qos};
use pose_file::PoseFile;
use robot::Robot;
use senses::{PoseSource, Tree};

/// How often the pose is saved, s.
const SAVING_PERIOD: f64 = 1.0;

/// What the robots of one process share.
#[derive(Clone)]
struct Common {
    site: Arc<Site>,
    states: Publisher<AgentState>,
    transforms: Publisher<TFMessage>,
}

/// Starts the node. Dropping the result stops its robots, and ends their action goals.
pub fn start(host: &mut Host) -> Result<impl Sized + use<>> {
    let (node, site) = (host.node.clone(), Site::load(host)?);
    let common = Common {
        site: site.clone(),
        states: node.create_publisher(STATES_TOPIC.qos(qos::best_effort(1)))?,
        transforms: node.create_publisher("/tf".qos(qos::reliable(100)))?,
    };
    let mut robots = Vec::new();
    for node in host.robots()? {
        let file = node.optional::<String>("pose_file", "Keep the pose here, so that a restart resumes from it")?;
        let file = file.map(|path| PoseFile::open(path.as_ref())).transpose()?;
        let robot = Locked::new(Robot::new(&node, common.clone(), file.as_ref().and_then(PoseFile::saved))?);
        if let Some(file) = file {
            keep_saving(host, &node, file, robot.clone())?;
        }
        connect(host, &node, &robot)?;
        robots.push(robot);
    }

    let (clock, worker) = (Clock::of(&node), node.create_worker(robots.clone()));
    let diagnostics = Diagnostics::new(&node)?;
    let report = move |robots: &mut Vec<Locked<Robot>>| {
        diagnostics.publish(robots.iter().flat_map(|robot| robot.lock().reports()).collect());
    };
    host.keep(worker.create_timer_repeating(clock.every(diagnostics::PERIOD), report)?);
    let topic = STATES_TOPIC.qos(qos::states(site.wire.roster().len()));
    // The planner names whatever is wrong with a state.
    host.keep(worker.create_subscription(topic, move |robots: &mut Vec<Locked<Robot>>, message: AgentState| {
        if let Ok(state) = site.wire.state(&message).map(Arc::new) {
            let now = clock.now();
            robots.iter().for_each(|robot| robot.lock().hear_peer(now, &state));
        }
    })?);
    host.keep(worker);
    Ok(HaltOnExit(robots))
}

fn connect(host: &mut Host, node: &Node, robot: &Locked<Robot>) -> Result<()> {
    let (source, needs_static_transforms, pilot) = {
        let robot = robot.lock();
        (robot.senses.source, robot.senses.needs_static_transforms(), robot.pilot)
    };
    let mut inputs = Inputs { host, worker: node.create_worker(robot.clone()) };
    let (newest, reliable) = (qos::best_effort(1), qos::reliable(10));
    inputs.add("odom", newest, Robot::hear_odometry)?;
    inputs.add("scan", newest, Robot::hear_scan)?;
    inputs.add("orders", newest, Robot::hear_orders)?;
    inputs.add("stopped", qos::latched(1), Robot::hear_watchdog)?;
    match pilot {
        Pilot::None => {
            inputs.add("goal_pose", reliable, Robot::hear_goal)?;
            inputs.add("goals", reliable, Robot::hear_goals)?;
        }
        Pilot::Twist => inputs.add("cmd_vel_in", newest, |robot, twist: Twist| steer(robot, &twist))?,
        Pilot::TwistStamped => inputs.add("cmd_vel_in", newest, |robot, it: TwistStamped| steer(robot, &it.twist))?,
    }

    let hear_pose = |robot: &mut Robot, it: PoseWithCovarianceStamped| {
        robot.senses.pose(&it.header, &it.pose.pose, &it.pose.covariance)
    };
    match source {
        PoseSource::Scan => inputs.add("initialpose", reliable, hear_pose)?,
        PoseSource::Topic => {
            inputs.add("pose", newest, |robot, it: PoseStamped| robot.senses.pose(&it.header, &it.pose, &[0.0; 36]))?;
            inputs.add("pose_with_covariance", newest, hear_pose)?;
        }
        PoseSource::Tf | PoseSource::Odom => {}
    }
    for (tree, moving, fixed) in [(Tree::Own, "tf", "tf_static"), (Tree::Shared, "/tf", "/tf_static")] {
        let hear = move |robot: &mut Robot, message: TFMessage| {
            robot.senses.transforms(tree, &message);
            Ok(())
        };
        if needs_static_transforms {
            inputs.add(fixed, qos::latched(100), hear)?;
        }
        if source == PoseSource::Tf {
            inputs.add(moving, qos::best_effort(100), hear)?;
        }
    }

    let Inputs { host, worker } = inputs;
    let step = |robot: &mut Locked<Robot>| robot.lock().step();
    host.keep(worker.create_timer_repeating(Clock::of(node).every(PERIOD), step)?);
    host.keep(worker);
    Ok(())
}

/// On a worker of its own, so that a slow disk never holds up a step.
fn keep_saving(host: &mut Host, node: &Node, file: PoseFile, robot: Locked<Robot>) -> Result<()> {
    let (worker, mut has_failed) = (node.create_worker(file), false);
    let save = move |file: &mut PoseFile| {
        let fix = robot.lock().senses.fix();
        if let Some(Err(error)) = fix.map(|fix| file.save(fix))
            && !std::mem::replace(&mut has_failed, true)
        {
            tracing::error!("cannot write pose_file: {error:#}");
        }
    };
    host.keep(worker.create_timer_repeating(Clock::of(node).every(SAVING_PERIOD), save)?);
    host.keep(worker);
    Ok(())
}

fn steer(robot: &mut Robot, twist: &Twist) -> Result<()> {
    let twist = convert::twist(twist);
    anyhow::ensure!(twist.is_finite(), "it is not finite");
    robot.tell(Input::Pilot(twist))
}

/// Subscribes a robot to topics, and reports the messages that it refuses.
struct Inputs<'a> {
    host: &'a mut Host,
    worker: Worker<Locked<Robot>>,
}

impl Inputs<'_> {
    fn add<T: Message>(
        &mut self,
        topic: &'static str,
        qos: QoSProfile,
        hear: impl Fn(&mut Robot, T) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let hear = move |robot: &mut Locked<Robot>, message: T| {
            let mut robot = robot.lock();
            if let Err(error) = hear(&mut robot, message) {
                robot.complain(topic, &error);
            }
        };
        self.host.keep(self.worker.create_subscription(topic.qos(qos), hear)?);
        Ok(())
    }
}

struct HaltOnExit(Vec<Locked<Robot>>);

impl Drop for HaltOnExit {
    fn drop(&mut self) {
        self.0.iter().for_each(|robot| robot.lock().halt());
    }
}
