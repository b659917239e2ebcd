//! How a robot does an everyday job: the goals that it visits.

use swarm_world::{Bounds, Failure, Floor, Goal, Vec2};

use crate::Job;

/// The most distance between neighbouring viewpoints of a search, m.
const SEARCH_SPACING: f64 = 1.0;

#[derive(Debug)]
pub(crate) struct Itinerary {
    stops: Vec<Goal>,
    /// How many visits make the job; `None` for no end.
    visits: Option<usize>,
    made: usize,
    /// In a search, the viewpoints that could not be reached. Any other job ends at the first.
    missed: Option<usize>,
}

impl Itinerary {
    /// For a disc of `radius`. `None` for a job of the rescue mission.
    pub fn new(job: &Job, floor: &Floor, radius: f64) -> Option<Self> {
        let (stops, laps) = match job {
            Job::Go(goal) => (vec![*goal], 1),
            Job::Patrol { places, laps } => (places.clone(), *laps as usize),
            Job::Search(outline) => (viewpoints(outline, floor, radius), 1),
            _ => return None,
        };
        let missed = matches!(job, Job::Search(_)).then_some(0);
        Some(Self { visits: (laps > 0).then(|| laps.saturating_mul(stops.len())), stops, made: 0, missed })
    }

    /// The goal to drive to, or `None` when the job is done.
    pub fn next(&self) -> Result<Option<Goal>, String> {
        if self.missed == Some(self.stops.len()) {
            return Err("no place in the area can be reached".into());
        }
        Ok((self.visits != Some(self.made)).then(|| self.stops[self.made % self.stops.len()]))
    }

    pub fn arrive(&mut self) {
        self.made += 1;
    }

    pub fn miss(&mut self, failure: Failure) -> Result<(), String> {
        *self.missed.as_mut().ok_or_else(|| failure.to_string())? += 1;
        self.made += 1;
        Ok(())
    }
}

/// Rows of free places, to and fro.
fn viewpoints(outline: &[Vec2], floor: &Floor, radius: f64) -> Vec<Goal> {
    let Some(area) = Bounds::of(outline.iter().copied()) else { return Vec::new() };
    let polygon = Floor::new(None, vec![outline.to_vec()]);
    let is_usable = |place: &Vec2| {
        (outline.len() == 2 || !polygon.is_free(*place)) && floor.clearance(*place, 2.0 * radius) > radius
    };
    let counts = (area.size() / SEARCH_SPACING).ceil().max(Vec2::ONE);
    let (cell, columns) = (area.size() / counts, counts.x as usize);
    let cells = (0..counts.y as usize).flat_map(|row| {
        (0..columns).map(move |step| Vec2::new(if row % 2 == 0 { step } else { columns - 1 - step } as f64, row as f64))
    });
    // Where furniture stands on a cell's middle, another part of the cell will do.
    let spots = [(0.5, 0.5), (0.5, 0.15), (0.5, 0.85), (0.15, 0.5), (0.85, 0.5)].map(Vec2::from);
    (cells.filter_map(|index| spots.iter().map(|spot| area.min + (index + spot) * cell).find(is_usable)))
        .map(|position| Goal { position, yaw: None })
        .collect()
}
