//! The work that is open to a robot, each piece with the features that priorities are learned on.
//!
//! Features are scaled to be of the order of one.

use super::disaster::TANK;
use super::knowledge::Knowledge;
use super::town::Ways;
use super::{AreaKind, FEATURES, Features, Fieryness, Role};
use crate::{AreaId, Job};

/// The speed at which travel is estimated, m/s.
const SPEED: f64 = 0.2;
/// Opening the only way to a junction counts as saving a detour this long, m.
const LONGEST_DETOUR: f64 = 12.0;
/// With nothing else to do, a brigade goes to see a building that nobody has seen for this long, s.
const WATCH_INTERVAL: u32 = 30;

#[derive(Clone, Debug)]
pub(super) struct Work {
    pub job: Job,
    /// By road, m.
    pub distance: f64,
    /// Whether it is only a look at a junction.
    pub is_search: bool,
    pub features: Features,
}

/// All work for a robot at the junction `here`, while the others do the `taken` jobs.
pub(super) fn list(known: &Knowledge, role: Role, here: AreaId, water: f64, taken: &[&Job]) -> Vec<Work> {
    let survey = Survey { known, taken, ways: known.ways_to(here), home: known.ways_to(known.town.refuge) };
    let town = &known.town;
    let mut list: Vec<Work> = match role {
        Role::Police => town.roads.clone().filter_map(|road| survey.clearing(road)).collect(),
        Role::Ambulance => town.buildings.clone().filter_map(|building| survey.rescue(building)).collect(),
        Role::Brigade => town.fire_sites.iter().filter_map(|site| survey.fight(site, water)).collect(),
    };
    list.extend(survey.search(role));
    list.retain(|work| work.distance.is_finite());
    list
}

struct Survey<'a> {
    known: &'a Knowledge,
    taken: &'a [&'a Job],
    /// To the robot, and to the refuge.
    ways: Ways,
    home: Ways,
}

impl Survey<'_> {
    fn distance(&self, area: AreaId) -> f64 {
        self.ways.length[self.known.town.entrance(area)]
    }

    /// How many robots have been sent to `area`.
    fn sent_to(&self, area: AreaId) -> usize {
        let names_it = |job: &&&Job| match job {
            Job::ClearRoute(from, to) if from == to => *from == area,
            Job::ClearRoute(from, to) => {
                self.known.town.areas[area].kind == AreaKind::Road(*from.min(to), *from.max(to))
            }
            Job::RescueArea(areas) => areas.contains(&area),
            Job::ExtinguishArea(areas) => *areas == [area] && self.known.town.junctions.contains(&area),
            _ => false,
        };
        self.taken.iter().filter(names_it).count()
    }

    /// The nearest junction with a building that nobody has looked into.
    fn search(&self, role: Role) -> Option<Work> {
        let (known, town) = (self.known, &self.known.town);
        let nearest = |is_wanted: &dyn Fn(AreaId) -> bool| {
            (town.buildings.clone().filter(|&building| is_wanted(building)).map(|building| town.entrance(building)))
                .filter(|&junction| self.distance(junction).is_finite() && self.sent_to(junction) == 0)
                .min_by(|&a, &b| self.distance(a).total_cmp(&self.distance(b)))
        };
        let junction = nearest(&|building| !known.is_searched(building))
            .or_else(|| nearest(&|building| role == Role::Brigade && known.unwatched_for(building) > WATCH_INTERVAL))?;
        let job = match role {
            Role::Police => Job::ClearRoute(junction, junction),
            Role::Ambulance => Job::RescueArea(vec![junction]),
            Role::Brigade => Job::ExtinguishArea(vec![junction]),
        };
        let mut features = [0.0; FEATURES];
        features[0] = 1.0;
        Some(Work { job, distance: self.distance(junction), is_search: true, features })
    }

    fn clearing(&self, road: AreaId) -> Option<Work> {
        let (known, town) = (self.known, &self.known.town);
        let cost = known.repair_cost(road).filter(|&cost| cost > 0.0 && self.sent_to(road) == 0)?;
        let AreaKind::Road(first, second) = town.areas[road].kind else { return None };
        let (from, to) = if self.distance(first) <= self.distance(second) { (first, second) } else { (second, first) };
        let opened = town.ways_to(town.refuge, |other| other == road || known.is_open(other));
        let saving = |junction: AreaId| match opened.length[junction] {
            f64::INFINITY => 0.0,
            length => (self.home.length[junction] - length).min(LONGEST_DETOUR) / LONGEST_DETOUR,
        };
        let beyond = |weight: &dyn Fn(AreaId) -> f64| {
            town.buildings
                .clone()
                .map(|building| weight(building) * saving(town.entrance(building)))
                .sum::<f64>()
                .ln_1p()
        };
        let likely_victims = |building| match known.building(building) {
            _ if known.is_searched(building) => 0.0,
            seen => seen.map_or(0.5, |building| building.brokenness),
        };
        let distance = self.distance(from);
        let features = [
            0.0,
            distance / 10.0,
            cost / 50.0,
            beyond(&|building| f64::from(known.survivor(building).is_some())),
            beyond(&|building| known.fire(building).min(1.0)),
            beyond(&likely_victims),
            beyond(&|building| town.areas[building].size / 4.0),
            opened.length[from].min(opened.length[to]).min(30.0) / 10.0,
        ];
        Some(Work { job: Job::ClearRoute(from, to), distance, is_search: false, features })
    }

    fn rescue(&self, building: AreaId) -> Option<Work> {
        let (known, town) = (self.known, &self.known.town);
        let victim = known.survivor(building).filter(|_| self.sent_to(building) == 0)?;
        let (distance, to_refuge) = (self.distance(building), self.home.length[town.entrance(building)].min(100.0));
        let time_to_spare = victim.hp / victim.damage.max(1.0) - victim.buriedness - (distance + to_refuge) / SPEED;
        let heat = |&other: &AreaId| known.fire(other) / town.distance(building, other).powi(2);
        let features = [
            0.0,
            distance / 10.0,
            to_refuge / 10.0,
            victim.buriedness / 50.0,
            f64::from(time_to_spare < 0.0),
            time_to_spare.clamp(0.0, 400.0) / 200.0,
            known.fire(building).min(1.0),
            town.areas[building].neighbours.iter().map(heat).sum::<f64>().ln_1p(),
        ];
        Some(Work { job: Job::RescueArea(vec![building]), distance, is_search: false, features })
    }

    fn fight(&self, site: &[AreaId], water: f64) -> Option<Work> {
        let (known, town) = (self.known, &self.known.town);
        let burning = || site.iter().copied().filter(|&building| known.fire(building) > 0.0);
        let distance = burning().map(|building| self.distance(building)).reduce(f64::min)?;
        let size = |building: AreaId| town.areas[building].size;
        let is_fuel = |building: &AreaId| {
            known
                .building(*building)
                .is_none_or(|seen| matches!(seen.fieryness, Fieryness::Unburnt | Fieryness::PutOut))
        };
        let exposed = |building: AreaId| {
            let fuel = town.areas[building].neighbours.iter().copied().filter(is_fuel);
            fuel.map(|other| size(other) / town.distance(building, other).powi(2)).sum::<f64>()
        };
        let count = burning().count() as f64;
        let crews = self.taken.iter().filter(|job| matches!(job, Job::ExtinguishArea(areas) if areas == site)).count();
        let features = [
            0.0,
            distance / 10.0,
            burning().map(size).sum::<f64>().ln_1p(),
            burning().map(|building| known.fire(building)).sum::<f64>() / count / 3.0,
            site.iter().copied().filter(is_fuel).map(size).sum::<f64>().ln_1p(),
            (burning().map(exposed).sum::<f64>() / count).ln_1p(),
            crews as f64,
            water / TANK,
        ];
        Some(Work { job: Job::ExtinguishArea(site.to_vec()), distance, is_search: false, features })
    }
}
