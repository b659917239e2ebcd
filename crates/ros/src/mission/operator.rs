//! `swarm task`.

use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::{Result, anyhow};
use swarm_cli::task::{Options, Task};
use swarm_mission::Job;
use swarm_nav_msgs::msg::TaskState;
use swarm_nav_msgs::srv::{CancelTask, CancelTask_Request, ListTasks, ListTasks_Request, SendTask, SendTask_Request};

use super::{CANCEL_SERVICE, LIST_SERVICE, SEND_SERVICE, tasks};
use crate::ask::ask;
use crate::host;

/// Asks the command centre, and prints its answer. Exits 1 if it refuses, or does not answer.
pub fn run(task: &Task) -> Result<ExitCode> {
    let answer = match (task, task.job()) {
        (_, Some((job, options))) => send(&job, options)?,
        (&Task::Cancel { id }, _) => (ask::<CancelTask>(CANCEL_SERVICE, CancelTask_Request { id }, |_| true)?)
            .map(|answer| if answer.success { Ok(format!("task {id} is cancelled")) } else { Err(answer.message) }),
        _ => ask::<ListTasks>(LIST_SERVICE, ListTasks_Request::default(), |_| true)?.map(|answer| {
            let (lines, list) = (answer.list.tasks.iter().map(|task| format!("{}\n", task.text)), &answer.list);
            let counts =
                format!("{} open, {} done, {} failed, {} cancelled", list.open, list.done, list.failed, list.cancelled);
            Ok(lines.chain([counts]).collect())
        }),
    };
    match answer {
        Some(Ok(text)) => {
            println!("{text}");
            return Ok(ExitCode::SUCCESS);
        }
        Some(Err(text)) => eprintln!("{text}"),
        None => eprintln!("no answer from a command centre: is one up, and in this ROS_DOMAIN_ID?"),
    }
    Ok(ExitCode::FAILURE)
}

fn send(job: &Job, options: &Options) -> Result<Option<Result<String, String>>> {
    job.check().map_err(|cause| anyhow!(cause))?;
    anyhow::ensure!(options.robot.as_deref() != Some(""), "--robot needs a name");
    // The key makes the repeats of this request harmless.
    let (robot, key) = (options.robot.clone().unwrap_or_default(), format!("{:x}", host::random()));
    let request = SendTask_Request { job: tasks::job_message(job), robot, key };
    let Some(answer) = ask::<SendTask>(SEND_SERVICE, request, |_| true)? else { return Ok(None) };
    let (id, accepted) = (answer.id, format!("task {} is accepted", answer.id));
    if !answer.success || !options.wait {
        return Ok(Some(if answer.success { Ok(accepted) } else { Err(answer.message) }));
    }
    println!("{accepted}");
    let is_open =
        move |task: &TaskState| task.id == id && [TaskState::QUEUED, TaskState::ASSIGNED].contains(&task.state);
    let end = ask::<ListTasks>(LIST_SERVICE, ListTasks_Request::default(), move |answer| {
        !answer.list.tasks.iter().any(is_open)
    })?;
    Ok(Some(match end.and_then(|answer| answer.list.tasks.into_iter().find(|task| task.id == id)) {
        Some(task) if task.state == TaskState::DONE => Ok(task.text),
        Some(task) => Err(task.text),
        None => Err(format!("the wait has ended, but task {id} still stands: see `swarm task list`")),
    }))
}
