//! What every process does: logs, ROS arguments, signals, and nodes for several robots.

use std::any::Any;
use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context as _, Result, bail};
use futures::channel::oneshot;
use rclrs::{
    Context, CreateBasicExecutor, InitOptions, IntoNodeOptions, MessageCow, Node, Publisher, RclrsErrorFilter,
    SpinOptions,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};
use tracing::level_filters::LevelFilter;

use crate::parameters::Parameters;
use crate::transport::{self, Cargo};

/// The exit code for bad parameters or files.
pub const BAD_INPUT: u8 = 2;
/// How long leaving the graph may take.
const FAREWELL: Duration = Duration::from_secs(2);

/// Keeps the process in the graph until [`leave`].
static LAST_NODE: Mutex<Option<Node>> = Mutex::new(None);

/// The `main` of a node's executable: calls `start`, then spins until a signal or [`Exit::request`].
///
/// What `start` returns is dropped after the last callback, while publishers still work.
pub fn run<Running>(name: &str, cargo: Cargo, start: impl FnOnce(&mut Host) -> Result<Running>) -> ExitCode {
    exit_code(spin(name, cargo, std::env::args(), start).map(|_| ExitCode::SUCCESS))
}

/// Prints an error, turns it into [`BAD_INPUT`], and [leaves](leave).
pub fn exit_code(result: Result<ExitCode>) -> ExitCode {
    leave(result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    }))
}

/// Leaves the graph, as the last thing that a process does. Fast DDS spins for ever if it is shut down just while it
/// discovers something, so the process then ends by force, with the same `code`.
pub fn leave(code: ExitCode) -> ExitCode {
    let Some(node) = LAST_NODE.lock().expect("a panic aborts the process").take() else { return code };
    let number = (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1);
    std::thread::spawn(move || {
        std::thread::sleep(FAREWELL);
        signal_hook::low_level::exit(number.into())
    });
    drop(node);
    code
}

/// Like [`run`], for commands that have their own arguments and exit codes. Gives the signal that ended it, if any.
pub fn spin<Running>(
    name: &str,
    cargo: Cargo,
    arguments: impl IntoIterator<Item = String>,
    start: impl FnOnce(&mut Host) -> Result<Running>,
) -> Result<Option<i32>> {
    // SAFETY: ROS has not started, and the only other threads are rayon's idle ones.
    let profile = unsafe { transport::choose(cargo) }?;
    start_logging();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let exit = Exit(signals.handle());
    let (halt, halted) = oneshot::channel();
    let waiter = std::thread::spawn(move || {
        let signal = signals.forever().next();
        halt.send(()).ok();
        signal
    });

    // rcl would leave an empty log file for each process.
    let quiet = ["--ros-args", "--disable-external-lib-logs"].map(String::from);
    let mut arguments = arguments.into_iter().peekable();
    // A command passes none, and so has no parameters. Their services would be most of what others must discover.
    let has_parameters = arguments.peek().is_some();
    let context = Context::new(arguments.chain(quiet), InitOptions::new()).context("cannot start ROS")?;
    let mut executor = context.create_basic_executor();
    let node = executor.create_node(name.enable_rosout(false).start_parameter_services(has_parameters))?;
    drop(profile);
    *LAST_NODE.lock().expect("a panic aborts the process") = Some(node.clone());
    let mut host = Host { node, role: name.into(), exit: exit.clone(), kept: Vec::new() };
    let running = start(&mut host).with_context(|| host.node.fully_qualified_name())?;
    let errors = executor.spin(SpinOptions::new().until_promise_resolved(halted));

    // An action server must go before its node's clock does.
    drop(running);
    host.kept.clear();
    exit.request();
    errors.first_error()?;
    Ok(waiter.join().unwrap_or_default())
}

fn start_logging() {
    let level = std::env::var("SWARM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let lines = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).with_target(false);
    // The `swarm` command has begun its own log.
    lines.log_internal_errors(false).try_init().ok();
}

/// A process and its nodes.
pub struct Host {
    /// The node that the command line names.
    pub node: Node,
    /// Ends the process.
    pub exit: Exit,
    role: String,
    kept: Vec<Box<dyn Any>>,
}

impl Host {
    /// One node for each robot that this process serves.
    ///
    /// That is [`Host::node`] alone, unless its parameter `robots` lists names. Then each gets a node in its own
    /// namespace, with the command line's parameters and remappings. Those nodes offer no parameter services, which
    /// would be most of a large swarm's discovery traffic.
    pub fn robots(&self) -> Result<Vec<Node>> {
        let Some(names) = self.node.optional::<Vec<String>>("robots", "Serve these robots from one process")? else {
            return Ok(vec![self.node.clone()]);
        };
        let repeated = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name));
        if let Some((_, name)) = repeated {
            bail!("parameter robots names `{name}` twice");
        }
        let create = |name: &String| {
            let (namespace, node) = (format!("__ns:=/{name}"), format!("__node:={}", self.role));
            let options = self.role.arguments(["--ros-args", "-r", &namespace, "-r", &node]);
            (self.node.commands().create_node(options.enable_rosout(false).start_parameter_services(false)))
                .with_context(|| format!("parameter robots: `{name}` cannot be a namespace"))
        };
        names.iter().map(create).collect()
    }

    /// Keeps a subscription, timer, service or worker alive until the process ends.
    pub fn keep(&mut self, entity: impl Any) {
        self.kept.push(Box::new(entity));
    }
}

/// Ends a process from any thread.
#[derive(Clone)]
pub struct Exit(Handle);

impl Exit {
    /// Makes the process stop spinning.
    pub fn request(&self) {
        self.0.close();
    }
}

/// State that several workers share.
pub struct Locked<T>(Arc<Mutex<T>>);

impl<T> Locked<T> {
    /// Shares `state`.
    pub fn new(state: T) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    /// Waits for its turn.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().expect("a panic aborts the process")
    }
}

impl<T> Clone for Locked<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A number that no other call, in any process, gives.
pub fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// The name of the robot that `node` serves: its namespace. Empty in the root namespace.
pub fn robot_name(node: &Node) -> String {
    node.namespace().trim_start_matches('/').into()
}

/// Whether anyone subscribes.
pub fn is_watched<T: rosidl_runtime_rs::Message>(publisher: &Publisher<T>) -> bool {
    publisher.get_subscription_count().is_ok_and(|count| count > 0)
}

/// Publishes, and logs a failure: a periodic sender can do nothing else about it.
pub fn send<'a, T: rosidl_runtime_rs::Message>(publisher: &Publisher<T>, message: impl MessageCow<'a, T>) {
    if let Err(error) = publisher.publish(message) {
        tracing::warn!("cannot publish on {}: {error}", publisher.topic_name());
    }
}
