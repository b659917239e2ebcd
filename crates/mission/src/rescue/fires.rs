//! How fire grows, spreads and is put out.

use crate::AreaId;

use super::Town;

/// A building catches fire at a heat of 1, and gets no hotter than this.
const FULL_HEAT: f64 = 3.0;
/// Of a burning building's heat, per second.
const GROWTH: f64 = 0.015;
/// The heat per second that a fire of size 1 and heat 1 gives a building 1 m away.
const RADIATION: f64 = 0.005;
/// The share of its heat that a building which is not burning loses per second.
const COOLING: f64 = 0.003;
/// The heat per second that one hose takes from a building of size 1.
const QUENCHING: f64 = 0.35;
/// How long a building lasts at full heat, s.
const BURN_TIME: f64 = 150.0;

/// How a building burns, with RoboCup Rescue's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fieryness {
    Unburnt = 0,
    Heating = 1,
    Burning = 2,
    Inferno = 3,
    PutOut = 5,
    BurntOut = 8,
}

impl Fieryness {
    /// Every one.
    pub const ALL: [Self; 6] =
        [Self::Unburnt, Self::Heating, Self::Burning, Self::Inferno, Self::PutOut, Self::BurntOut];

    /// From 1 to 3 while it burns, and else 0.
    pub fn strength(self) -> f64 {
        if matches!(self, Self::Heating | Self::Burning | Self::Inferno) { f64::from(self as u8) } else { 0.0 }
    }
}

/// What can be seen of a building from afar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Building {
    /// How it burns.
    pub fieryness: Fieryness,
    /// From 0 to 1. The more broken it is, the likelier it is that someone is buried there.
    pub brokenness: f64,
}

#[derive(Clone, Copy, Debug)]
struct Hearth {
    heat: f64,
    /// The share of the building that is left.
    fuel: f64,
    is_alight: bool,
}

/// The fires of a town.
#[derive(Clone, Debug)]
pub struct Fires {
    /// By area.
    hearths: Vec<Hearth>,
}

impl Fires {
    pub(super) fn new(town: &Town) -> Self {
        Self { hearths: vec![Hearth { heat: 0.0, fuel: 1.0, is_alight: false }; town.areas.len()] }
    }

    pub(super) fn ignite(&mut self, building: AreaId) {
        self.hearths[building].heat = self.hearths[building].heat.max(1.1);
    }

    /// One second, with one hose on a building for each time that it is in `sprayed`.
    pub fn step(&mut self, town: &Town, sprayed: impl IntoIterator<Item = AreaId>) {
        for building in town.buildings.clone() {
            let (Hearth { heat, is_alight, .. }, area) = (self.hearths[building], &town.areas[building]);
            for &other in area.neighbours.iter().take_while(|_| is_alight) {
                if !self.hearths[other].is_alight {
                    let distance_squared = area.position.distance_squared(town.areas[other].position);
                    self.hearths[other].heat += RADIATION * heat * area.size / distance_squared;
                }
            }
        }
        for building in sprayed {
            self.hearths[building].heat -= QUENCHING / town.areas[building].size;
        }
        for Hearth { heat, fuel, is_alight } in &mut self.hearths[town.buildings.clone()] {
            *is_alight = *fuel > 0.0 && *heat > if *is_alight { 0.0 } else { 1.0 };
            *heat = (*heat + if *is_alight { GROWTH } else { -COOLING * *heat }).clamp(0.0, FULL_HEAT);
            if *is_alight {
                *fuel = (*fuel - *heat / FULL_HEAT / BURN_TIME).max(0.0);
            }
        }
    }

    /// The share of the town's floor space that has not burnt.
    pub fn intact(&self, town: &Town) -> f64 {
        let sum = |share: &dyn Fn(AreaId) -> f64| {
            town.buildings.clone().map(|id| share(id) * town.areas[id].size).sum::<f64>()
        };
        sum(&|building| self.hearths[building].fuel) / sum(&|_| 1.0)
    }

    /// How a building burns.
    pub fn fieryness(&self, building: AreaId) -> Fieryness {
        match self.hearths[building] {
            Hearth { fuel: 0.0, .. } => Fieryness::BurntOut,
            Hearth { is_alight: true, heat: ..1.7, .. } => Fieryness::Heating,
            Hearth { is_alight: true, heat: ..2.5, .. } => Fieryness::Burning,
            Hearth { is_alight: true, .. } => Fieryness::Inferno,
            Hearth { fuel: 1.0, .. } => Fieryness::Unburnt,
            _ => Fieryness::PutOut,
        }
    }
}
