//! The truth of a rescue mission, and what the robots' work does to it.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use swarm_protocol::RobotId;
use swarm_world::Vec2;

use super::{AreaKind, Building, Fires, Rescue, Role, Town};
use crate::{AreaId, Information};

/// A robot works on, and looks into, what adjoins a junction that is this near, m.
pub(super) const REACH: f64 = 1.1;
/// Flames and broken walls are seen from this far, m.
const VIEW: f64 = 5.0;
/// A full tank, in seconds of spraying.
pub(super) const TANK: f64 = 40.0;
const REFILL_RATE: f64 = 5.0;
/// The health that a victim in a burning building loses per second, beyond their damage.
const BURNING: f64 = 60.0;
const BLOCKED_SHARE: f64 = 0.35;
const BUILDINGS_PER_FIRE: usize = 14;
/// Fires break out until this second.
const LAST_IGNITION: u32 = 240;

/// Someone under rubble. No health means that there is nobody to save.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Victim {
    /// Health, up to [`Victim::FULL_HP`].
    pub hp: f64,
    /// The seconds of digging that would free them.
    pub buriedness: f64,
    /// The health that they lose per second until they are at the refuge.
    pub damage: f64,
}

impl Victim {
    /// The health of someone unhurt.
    pub const FULL_HP: f64 = 10_000.0;
}

/// What one robot sees and feels in one second.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sight {
    /// Buildings, blockages and victims.
    pub information: Vec<Information>,
    /// In its tank, in seconds of spraying.
    pub water: f64,
    /// Whether it has a victim on board.
    pub is_carrying: bool,
}

/// How a rescue stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// How many were buried.
    pub victims: usize,
    /// How many are alive, at the refuge or not.
    pub alive: usize,
    /// How many were brought to the refuge alive.
    pub rescued: usize,
    /// The share of floor space that has not burnt.
    pub intact: f64,
    /// RoboCup Rescue's: those alive plus the share of health that is left, times the root of `intact`.
    pub score: f64,
}

#[derive(Clone, Debug, Default)]
struct Load {
    water: f64,
    passenger: Option<Victim>,
}

/// See the module's description.
#[derive(Clone, Debug)]
pub struct Disaster {
    rescue: Rescue,
    second: u32,
    // These three go by area.
    repair_costs: Vec<f64>,
    brokenness: Vec<f64>,
    buried: Vec<Option<Victim>>,
    fires: Fires,
    ignitions: Vec<(u32, AreaId)>,
    loads: BTreeMap<RobotId, Load>,
    victims: usize,
    rescued: Vec<(RobotId, Victim)>,
    sprays: Vec<(RobotId, AreaId)>,
}

impl Disaster {
    /// The earthquake of this seed. It spares the roads at the refuge, where the teams start.
    pub fn new(rescue: Rescue, seed: u64) -> Self {
        let (town, mut random) = (&rescue.town, Pcg64Mcg::seed_from_u64(!seed));
        let count = town.areas.len();
        let (mut repair_costs, mut brokenness, mut buried) = (vec![0.0; count], vec![0.0; count], vec![None; count]);
        for road in town.roads.clone().filter(|road| !town.areas[town.refuge].neighbours.contains(road)) {
            if random.random_bool(BLOCKED_SHARE) {
                repair_costs[road] = random.random_range(10.0..50.0);
            }
        }
        for building in town.buildings.clone() {
            brokenness[building] = random.random();
            buried[building] = random.random_bool(0.8 * brokenness[building]).then(|| {
                let (hp, lifetime) =
                    (Victim::FULL_HP * random.random_range(0.5..1.0), random.random_range(120.0..640.0));
                Victim { hp, buriedness: random.random_range(5.0..70.0), damage: hp / lifetime }
            });
        }
        let ignite = |_| {
            let building = town.buildings.start + random.random_range(0..town.buildings.len() as u32) as usize;
            (random.random_range(0..LAST_IGNITION), building)
        };
        let load = |role: &Role| Load { water: if *role == Role::Brigade { TANK } else { 0.0 }, passenger: None };
        Self {
            second: 0,
            ignitions: (0..town.buildings.len().div_ceil(BUILDINGS_PER_FIRE)).map(ignite).collect(),
            fires: Fires::new(town),
            loads: rescue.roles.iter().map(|(&robot, role)| (robot, load(role))).collect(),
            victims: buried.iter().flatten().count(),
            rescued: Vec::new(),
            sprays: Vec::new(),
            repair_costs,
            brokenness,
            buried,
            rescue,
        }
    }

    /// One second, in which each of these robots is at a position and works at an area. Work that is out of reach,
    /// or not its team's, does nothing.
    pub fn step(&mut self, work: impl IntoIterator<Item = (RobotId, Vec2, AreaId)>) {
        self.sprays.clear();
        for (robot, position, area) in work {
            if area < self.town().areas.len() && self.is_in_reach(position, area) {
                self.work(robot, area);
            }
        }
        for &(_, building) in self.ignitions.iter().filter(|(second, _)| *second == self.second) {
            self.fires.ignite(building);
        }
        self.fires.step(&self.rescue.town, self.sprays.iter().map(|&(_, building)| building));
        for (building, victim) in self.buried.iter_mut().enumerate() {
            if let Some(victim) = victim {
                let burning = if self.fires.fieryness(building).strength() > 0.0 { BURNING } else { 0.0 };
                victim.hp = (victim.hp - victim.damage - burning).max(0.0);
            }
        }
        for victim in self.loads.values_mut().filter_map(|load| load.passenger.as_mut()) {
            victim.hp = (victim.hp - victim.damage).max(0.0);
        }
        self.second += 1;
    }

    /// What a robot at `position` sees.
    pub fn look(&self, robot: RobotId, position: Vec2) -> Sight {
        let (town, seen, mut information) = (self.town(), self.second, Vec::new());
        for road in town.roads.clone().filter(|&road| self.is_in_reach(position, road)) {
            information.push(Information::Blockage { road, seen, repair_cost: self.repair_costs[road] });
        }
        for area in
            town.buildings.clone().filter(|&id| town.areas[id].position.distance_squared(position) < VIEW * VIEW)
        {
            let building = Building { fieryness: self.fires.fieryness(area), brokenness: self.brokenness[area] };
            information.push(Information::Building { area, seen, building });
            if self.is_in_reach(position, area) {
                information.push(Information::Victim { area, seen, victim: self.buried[area].unwrap_or_default() });
            }
        }
        let Load { water, passenger } = self.loads.get(&robot).cloned().unwrap_or_default();
        Sight { information, water, is_carrying: passenger.is_some() }
    }

    /// How it stands now.
    pub fn outcome(&self) -> Outcome {
        let carried = self.loads.values().filter_map(|load| load.passenger.as_ref());
        let all = self.buried.iter().flatten().chain(carried).chain(self.rescued.iter().map(|(_, victim)| victim));
        let (alive, hp) =
            all.filter(|victim| victim.hp > 0.0).fold((0, 0.0), |(n, hp), victim| (n + 1, hp + victim.hp));
        let (health, intact) = (hp / Victim::FULL_HP / self.victims.max(1) as f64, self.fires.intact(self.town()));
        let score = (alive as f64 + health) * intact.sqrt();
        Outcome { victims: self.victims, alive, rescued: self.rescued.len(), intact, score }
    }

    /// Where it happens.
    pub fn town(&self) -> &Town {
        &self.rescue.town
    }

    /// Each robot's team.
    pub fn roles(&self) -> &BTreeMap<RobotId, Role> {
        &self.rescue.roles
    }

    /// The seconds since the earthquake.
    pub fn second(&self) -> u32 {
        self.second
    }

    /// The fires.
    pub fn fires(&self) -> &Fires {
        &self.fires
    }

    /// Whether rubble lies on a road.
    pub fn is_blocked(&self, road: AreaId) -> bool {
        self.repair_costs[road] > 0.0
    }

    /// Who lies in a building, alive or not.
    pub fn victim(&self, building: AreaId) -> Option<Victim> {
        self.buried[building]
    }

    /// How many a robot has brought to the refuge alive.
    pub fn rescued_by(&self, robot: RobotId) -> usize {
        self.rescued.iter().filter(|(by, _)| *by == robot).count()
    }

    /// Who sprayed which building in the last second.
    pub fn sprays(&self) -> &[(RobotId, AreaId)] {
        &self.sprays
    }

    fn is_in_reach(&self, position: Vec2, area: AreaId) -> bool {
        let town = self.town();
        let is_near = |junction: AreaId| town.areas[junction].position.distance_squared(position) < REACH * REACH;
        is_near(town.entrance(area)) || matches!(town.areas[area].kind, AreaKind::Road(_, end) if is_near(end))
    }

    fn work(&mut self, robot: RobotId, area: AreaId) {
        let (Some(role), Some(load)) = (self.rescue.roles.get(&robot), self.loads.get_mut(&robot)) else { return };
        let town = &self.rescue.town;
        match (role, &mut self.buried[area]) {
            (Role::Police, _) => self.repair_costs[area] = (self.repair_costs[area] - 1.0).max(0.0),
            (Role::Brigade, _) if area == town.refuge => load.water = (load.water + REFILL_RATE).min(TANK),
            (Role::Brigade, _) if load.water > 0.0 && town.buildings.contains(&area) => {
                load.water = (load.water - 1.0).max(0.0);
                self.sprays.push((robot, area));
            }
            (Role::Ambulance, _) if area == town.refuge => {
                self.rescued
                    .extend(load.passenger.take().filter(|victim| victim.hp > 0.0).map(|victim| (robot, victim)));
            }
            (Role::Ambulance, Some(victim)) if victim.buriedness > 0.0 => {
                victim.buriedness = (victim.buriedness - 1.0).max(0.0);
            }
            (Role::Ambulance, victim) if load.passenger.is_none() => load.passenger = victim.take_if(|v| v.hp > 0.0),
            _ => {}
        }
    }
}
