//! What one robot or centre knows of the disaster. Of two reports on one thing, the later look wins.

use std::sync::Arc;

use super::town::Ways;
use super::{Building, Town, Victim};
use crate::{AreaId, Information};

/// What has changed within this many seconds is in every transmission.
const FRESH: u32 = 3;
/// The rest takes turns, in this many parts.
const PARTS: u64 = 16;

#[derive(Clone, Copy, Debug)]
struct Fact<T> {
    value: T,
    seen: u32,
    changed: u32,
}

/// Each list goes by area.
#[derive(Debug)]
pub(super) struct Knowledge {
    pub town: Arc<Town>,
    /// The latest second at which anyone is known to have looked.
    now: u32,
    buildings: Vec<Option<Fact<Building>>>,
    repair_costs: Vec<Option<Fact<f64>>>,
    victims: Vec<Option<Fact<Victim>>>,
}

impl Knowledge {
    pub fn new(town: Arc<Town>) -> Self {
        let count = town.areas.len();
        Self { town, now: 0, buildings: vec![None; count], repair_costs: vec![None; count], victims: vec![None; count] }
    }

    /// Whatever names no such area, or holds a number out of range, is dropped.
    pub fn learn(&mut self, information: &[Information]) {
        let is_sound = |numbers: &[f64]| numbers.iter().all(|number| (0.0..1e9).contains(number));
        let Town { buildings, roads, .. } = &*self.town;
        for information in information {
            let seen = match *information {
                Information::Building { area, seen, building }
                    if buildings.contains(&area) && is_sound(&[building.brokenness]) =>
                {
                    note(&mut self.buildings[area], seen, building)
                }
                Information::Blockage { road, seen, repair_cost }
                    if roads.contains(&road) && is_sound(&[repair_cost]) =>
                {
                    note(&mut self.repair_costs[road], seen, repair_cost)
                }
                Information::Victim { area, seen, victim }
                    if buildings.contains(&area) && is_sound(&[victim.hp, victim.buriedness, victim.damage]) =>
                {
                    note(&mut self.victims[area], seen, victim)
                }
                _ => continue,
            };
            self.now = self.now.max(seen);
        }
    }

    /// What to put into the transmission of this sequence number.
    pub fn news(&self, sequence: u64) -> Vec<Information> {
        let mut news = Vec::new();
        for area in self.town.roads.start..self.town.buildings.end {
            let is_due = |changed: u32| self.now - changed < FRESH || area as u64 % PARTS == sequence % PARTS;
            if let Some(Fact { value, seen, .. }) = self.buildings[area].filter(|fact| is_due(fact.changed)) {
                news.push(Information::Building { area, seen, building: value });
            }
            if let Some(Fact { value, seen, .. }) = self.repair_costs[area].filter(|fact| is_due(fact.changed)) {
                news.push(Information::Blockage { road: area, seen, repair_cost: value });
            }
            if let Some(Fact { value, seen, .. }) = self.victims[area].filter(|fact| is_due(fact.changed)) {
                news.push(Information::Victim { area, seen, victim: value });
            }
        }
        news
    }

    pub fn building(&self, area: AreaId) -> Option<Building> {
        self.buildings[area].map(|fact| fact.value)
    }

    /// The strength of a building's fire.
    pub fn fire(&self, area: AreaId) -> f64 {
        self.building(area).map_or(0.0, |building| building.fieryness.strength())
    }

    /// For how long nobody has seen a building, s.
    pub fn unwatched_for(&self, area: AreaId) -> u32 {
        self.now - self.buildings[area].map_or(0, |fact| fact.seen)
    }

    /// `None` if nobody has looked.
    pub fn repair_cost(&self, road: AreaId) -> Option<f64> {
        self.repair_costs[road].map(|fact| fact.value)
    }

    /// A road that nobody has seen is taken to be open.
    pub fn is_open(&self, road: AreaId) -> bool {
        self.repair_cost(road).is_none_or(|cost| cost == 0.0)
    }

    pub fn is_searched(&self, building: AreaId) -> bool {
        self.victims[building].is_some()
    }

    /// The victim in a building as they will be by now, if that is alive.
    pub fn survivor(&self, building: AreaId) -> Option<Victim> {
        let Fact { value, seen, .. } = self.victims[building]?;
        let hp = value.hp - value.damage * f64::from(self.now - seen);
        (hp > 0.0).then_some(Victim { hp, ..value })
    }

    pub fn ways_to(&self, junction: AreaId) -> Ways {
        self.town.ways_to(junction, |road| self.is_open(road))
    }
}

fn note<T: PartialEq>(known: &mut Option<Fact<T>>, seen: u32, value: T) -> u32 {
    match known {
        Some(fact) if fact.seen >= seen => {}
        Some(fact) if fact.value == value => fact.seen = seen,
        _ => *known = Some(Fact { value, seen, changed: seen }),
    }
    seen
}
