//! The command line of `swarm task`.

use swarm_mission::Job;
use swarm_world::yaml::Angle;
use swarm_world::{Goal, Vec2};

/// What to ask of the command centre.
#[derive(clap::Subcommand)]
pub enum Task {
    /// Send a robot to a place
    Go {
        /// X,Y or X,Y,YAW, in metres and radians
        #[arg(value_parser = place)]
        place: Goal,
        #[command(flatten)]
        #[allow(missing_docs)]
        options: Options,
    },
    /// Have a robot visit places in order
    Patrol {
        /// Each X,Y or X,Y,YAW
        #[arg(value_parser = place, num_args = 2.., required = true)]
        places: Vec<Goal>,
        /// How often; 0 is until it is cancelled
        #[arg(long, default_value_t = 1)]
        laps: u32,
        #[command(flatten)]
        #[allow(missing_docs)]
        options: Options,
    },
    /// Have a robot cover an area
    Search {
        /// Each X,Y: two opposite corners of a rectangle, or all those of a polygon
        #[arg(value_parser = place, num_args = 2.., required = true)]
        corners: Vec<Goal>,
        #[command(flatten)]
        #[allow(missing_docs)]
        options: Options,
    },
    /// List the open tasks and the latest closed ones
    List,
    /// Take back a task that is queued or under way
    Cancel {
        /// As `swarm task list` shows it
        id: u64,
    },
}

/// What each new task can be given.
#[derive(clap::Args)]
pub struct Options {
    /// The one robot that may do it; by default, whichever has the cheapest route
    #[arg(long, value_name = "NAME")]
    pub robot: Option<String>,
    /// Wait for its end, and exit 1 unless it is done
    #[arg(long)]
    pub wait: bool,
}

impl Task {
    /// The job to send, if this is a new task.
    pub fn job(&self) -> Option<(Job, &Options)> {
        match self {
            Self::Go { place, options } => Some((Job::Go(*place), options)),
            Self::Patrol { places, laps, options } => {
                Some((Job::Patrol { places: places.clone(), laps: *laps }, options))
            }
            Self::Search { corners, options } => {
                Some((Job::Search(corners.iter().map(|corner| corner.position).collect()), options))
            }
            Self::List | Self::Cancel { .. } => None,
        }
    }
}

/// Puts a space before each place that begins with a minus sign, which would else be read as an option.
pub(crate) fn shield_places(arguments: impl Iterator<Item = std::ffi::OsString>) -> Vec<std::ffi::OsString> {
    let arguments: Vec<_> = arguments.collect();
    let is_task = arguments.get(1).is_some_and(|verb| verb == "task");
    let shield = |argument: std::ffi::OsString| match argument.to_str() {
        Some(text) if is_task && text.starts_with('-') && !text.starts_with("--") && text.contains(',') => {
            format!(" {text}").into()
        }
        _ => argument,
    };
    arguments.into_iter().map(shield).collect()
}

fn place(text: &str) -> Result<Goal, &'static str> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[_, _, yaw]) if yaw.abs() > Angle::MOST => Err("YAW is in radians"),
        Ok(&[x, y, ref yaw @ ..]) if yaw.len() < 2 => Ok(Goal { position: Vec2::new(x, y), yaw: yaw.first().copied() }),
        _ => Err("a place is X,Y or X,Y,YAW, such as 1.5,-2"),
    }
}
