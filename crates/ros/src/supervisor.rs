//! Runs a node list where there is no `ros2 launch`.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anstream::eprintln;
use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal, setsid};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::host::BAD_INPUT;
use crate::launch::{NodeList, Program};

const RESPAWN_DELAY: Duration = Duration::from_millis(500);
/// How long a process may take to end before it is killed.
const GRACE: Duration = Duration::from_secs(10);

/// Starts every program, and restarts those that die, until an essential one ends or any refuses its input.
///
/// Gives that program's exit code. A signal ends them all, and gives the code of the first essential one, or 0.
/// No process outlives the caller, even if that is killed.
pub fn run(list: &NodeList) -> Result<ExitCode> {
    let mut signals = Signals::new([SIGCHLD, SIGINT, SIGTERM, SIGHUP])?;
    let mut children = Children(Vec::new());
    for program in &list.programs {
        children.0.push(start(list, program)?);
    }
    while signals.wait().all(|signal| signal == SIGCHLD) {
        let mut dead = Vec::new();
        for (index, (program, child)) in list.programs.iter().zip(&mut children.0).enumerate() {
            let Some(status) = child.try_wait()? else { continue };
            if !program.respawn || status.code() == Some(BAD_INPUT.into()) {
                if status.code().is_none() {
                    eprintln!("{} has died ({status})", program.label);
                }
                return Ok(ExitCode::from(status.code().unwrap_or(1) as u8));
            }
            dead.push((index, status));
        }
        if !dead.is_empty() {
            std::thread::sleep(RESPAWN_DELAY);
        }
        for (index, status) in dead {
            eprintln!("{} has ended ({status}); starting it again", list.programs[index].label);
            children.0[index] = start(list, &list.programs[index])?;
        }
    }
    children.stop();
    let Some(essential) = list.programs.iter().position(|program| !program.respawn) else {
        return Ok(ExitCode::SUCCESS);
    };
    Ok(ExitCode::from(children.0[essential].wait()?.code().unwrap_or(1) as u8))
}

fn start(list: &NodeList, program: &Program) -> Result<Child> {
    let path = std::env::current_exe()?.with_file_name(program.executable);
    let mut command = Command::new(&path);
    command.args(&program.arguments).stdin(Stdio::null());
    for (name, value) in &list.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    // In a session of its own, it does not get the terminal's Ctrl-C, and so is not mistaken for dead.
    let detach = || Ok(setsid().and_then(|_| set_parent_process_death_signal(Some(Signal::TERM)))?);
    // SAFETY: the closure makes two system calls, and allocates nothing.
    unsafe { command.pre_exec(detach) };
    command.spawn().with_context(|| format!("cannot start {}", path.display()))
}

struct Children(Vec<Child>);

impl Children {
    fn stop(&mut self) {
        let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
        for child in &mut self.0 {
            if is_running(child) {
                kill_process(Pid::from_child(child), Signal::INT).ok();
            }
        }
        let deadline = Instant::now() + GRACE;
        for child in &mut self.0 {
            while is_running(child) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(20));
            }
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        self.stop();
    }
}
