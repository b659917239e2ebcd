use serde::{Deserialize, Serialize};
use swarm_avoid::Method;
use swarm_world::{Color, Mark, Vec2};

use crate::glimpse::{Glimpse, ScanStyle};
use crate::{Points, Scenery, Series};

/// All that the page and the pictures show of a run. Its size is bounded, however long the run was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The scenario's title.
    pub title: String,
    /// How it ended, in words.
    pub verdict: String,
    /// How robots passed each other.
    pub avoidance: Method,
    /// The lower left and the upper right corner of all that there is to see.
    pub bounds: [Vec2; 2],
    /// What never changes.
    pub scenery: Scenery,
    /// Each frame's time, in thousandths of a second.
    pub times: Series,
    /// The robots, and then the people.
    pub tracks: Vec<Track>,
    /// What [`Track::statuses`] index.
    pub statuses: Vec<String>,
    /// The host's marks, and the places of contacts.
    pub marks: Vec<Span>,
    /// Frames from one glimpse to the next.
    pub(crate) glimpse_stride: usize,
    pub(crate) scan_style: ScanStyle,
}

/// One body through a run. Each series has a value for each frame, in thousandths of an SI unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// A robot's name, or "person 1".
    pub name: String,
    /// Tells it from the others.
    pub color: Color,
    /// Its shape, in its own frame.
    pub outline: Points,
    /// Of the circle around its shape, m.
    pub radius: f64,
    /// The centre and radius of a large disc inside its shape, on which its heading is marked.
    pub core: (Vec2, f64),
    /// m/s.
    pub max_speed: f64,
    /// The places that the scenario sends it to.
    pub goals: Points,
    /// Its true positions.
    pub positions: Points,
    /// Its headings.
    pub yaws: Series,
    /// Its forward speeds.
    pub speeds: Series,
    /// The gaps to the nearest thing, up to 1 m.
    pub clearances: Series,
    /// Indices into [`Run::statuses`].
    pub statuses: Series,
    /// None for a person.
    pub(crate) glimpses: Vec<Glimpse>,
}

/// A mark, and when it shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// What.
    pub mark: Mark,
    /// From this time, s.
    pub from: f64,
    /// Until before this time, s; `None` if to the end.
    pub until: Option<f64>,
}

impl Span {
    /// Whether the mark shows at `time`.
    pub fn covers(&self, time: f64) -> bool {
        // Frame times are rounded.
        let time = time + 1e-3;
        self.from <= time && self.until.is_none_or(|until| time < until)
    }
}
