//! Tasks and the disaster, for RViz and the replay page.

use swarm_world::{Bounds, Color, Mark, Shape, Vec2};

use crate::dispatch::WINDOW;
use crate::rescue::{Area, Disaster, Fieryness, Victim};
use crate::{Job, Ledger, State};

const ASSIGNED: Color = [47, 111, 237, 220];
const QUEUED: Color = [140, 140, 150, 110];
const RUBBLE: Color = [140, 100, 60, 200];
const REFUGE: Color = [46, 174, 82, 110];

impl Ledger {
    /// Each assigned task with its id, and the oldest that wait.
    pub fn marks(&self) -> Vec<Mark> {
        let assigned = self.entries().iter().filter(|entry| matches!(entry.state, State::Assigned(_)));
        let queued = self.entries().iter().filter(|entry| entry.state == State::Queued).take(WINDOW);
        let mut marks = Vec::new();
        for (entry, color) in queued.map(|entry| (entry, QUEUED)).chain(assigned.map(|entry| (entry, ASSIGNED))) {
            let mut points = match &entry.request.job {
                Job::Go(goal) => vec![goal.position],
                Job::Patrol { places, .. } => places.iter().map(|goal| goal.position).collect(),
                Job::Search(corners) if corners.len() == 2 => {
                    Bounds { min: corners[0], max: corners[1] }.corners().to_vec()
                }
                Job::Search(corners) => corners.clone(),
                _ => Vec::new(),
            };
            let Some(&first) = points.first() else { continue };
            if color == ASSIGNED {
                marks.push(Mark {
                    shape: Shape::Label { at: first + Vec2::Y * 0.25, text: format!("#{}", entry.id) },
                    color,
                });
            }
            points.push(first);
            let shape =
                if points.len() == 2 { Shape::Disc { centre: first, radius: 0.08 } } else { Shape::Line { points } };
            marks.push(Mark { shape, color });
        }
        marks
    }
}

impl Disaster {
    /// The refuge, the rubble, the fires, and each victim by their health.
    pub fn marks(&self) -> Vec<Mark> {
        let town = self.town();
        let fill = |area: &Area, margin: f64, color| Mark {
            shape: Shape::Polygon { points: area.bounds.grown(margin).corners().to_vec() },
            color,
        };
        let mut marks = vec![fill(&town.areas[town.refuge], 0.0, REFUGE)];
        marks.extend(
            town.roads.clone().filter(|&road| self.is_blocked(road)).map(|road| fill(&town.areas[road], -0.25, RUBBLE)),
        );
        for building in town.buildings.clone() {
            let fire = match self.fires().fieryness(building) {
                Fieryness::Unburnt => None,
                Fieryness::Heating => Some([250, 200, 60, 255]),
                Fieryness::Burning => Some([245, 130, 30, 255]),
                Fieryness::Inferno => Some([220, 40, 30, 255]),
                Fieryness::PutOut => Some([90, 160, 220, 255]),
                Fieryness::BurntOut => Some([15, 15, 15, 255]),
            };
            marks.extend(fire.map(|color| fill(&town.areas[building], -0.04, color)));
            marks.extend(self.victim(building).map(|victim| {
                let color = match victim.hp / Victim::FULL_HP {
                    0.0 => [170, 170, 170, 255],
                    ..0.25 => [205, 60, 200, 255],
                    _ => [80, 230, 120, 255],
                };
                Mark { shape: Shape::Disc { centre: town.areas[building].position, radius: 0.13 }, color }
            }));
        }
        marks
    }
}
