//! Between the Information messages and the protocol's types.

use swarm_mission::rescue::{Building, Fieryness, Role, Victim};
use swarm_mission::{AreaId, Information};
use swarm_nav_msgs::msg;

use crate::convert;
use crate::wire::Wire;

const TEAMS: [(Role, u8); 3] = [
    (Role::Police, msg::TeamInfo::POLICE_FORCE),
    (Role::Ambulance, msg::TeamInfo::AMBULANCE_TEAM),
    (Role::Brigade, msg::TeamInfo::FIRE_BRIGADE),
];

pub fn message(wire: &Wire, information: &[Information]) -> msg::Information {
    let name = |robot: usize| wire.roster()[robot].name.clone();
    let mut message = msg::Information::default();
    for information in information.iter().cloned() {
        match information {
            Information::Building { area, seen, building: Building { fieryness, brokenness } } => {
                message.buildings.push(msg::BuildingInfo {
                    area: area as u32,
                    seen,
                    fieryness: fieryness as u8,
                    brokenness,
                });
            }
            Information::Blockage { road, seen, repair_cost } => {
                message.blockages.push(msg::BlockageInfo {
                    road: road as u32,
                    seen,
                    repair_cost,
                    barycentre: Default::default(),
                });
            }
            Information::Victim { area, seen, victim: Victim { hp, buriedness, damage } } => {
                message.victims.push(msg::VictimInfo {
                    area: area as u32,
                    seen,
                    hp,
                    buriedness,
                    damage,
                    position: Default::default(),
                });
            }
            Information::Position { robot, position } => {
                message
                    .positions
                    .push(msg::PositionInfo { robot: name(robot), position: convert::point_message(position) });
            }
            Information::Transfer { robot, areas } => {
                message.transfers.push(msg::TransferInfo { robot: name(robot), areas: area_numbers(&areas) });
            }
            Information::Team { robot, role, area, water } => {
                message.teams.extend(TEAMS.iter().find(|team| team.0 == role).map(|&(_, team)| msg::TeamInfo {
                    robot: name(robot),
                    team,
                    area: area as u32,
                    hp: Victim::FULL_HP,
                    buriedness: 0.0,
                    damage: 0.0,
                    water,
                }));
            }
        }
    }
    message
}

/// What names an unknown robot, team or fieryness, or no place, is left out.
pub fn information(wire: &Wire, message: &msg::Information) -> Vec<Information> {
    let buildings = message.buildings.iter().filter_map(|it| {
        let fieryness = Fieryness::ALL.into_iter().find(|&known| known as u8 == it.fieryness)?;
        Some(Information::Building {
            area: it.area as AreaId,
            seen: it.seen,
            building: Building { fieryness, brokenness: it.brokenness },
        })
    });
    let blockages = (message.blockages.iter()).map(|it| Information::Blockage {
        road: it.road as AreaId,
        seen: it.seen,
        repair_cost: it.repair_cost,
    });
    let victims = message.victims.iter().map(|&msg::VictimInfo { area, seen, hp, buriedness, damage, .. }| {
        Information::Victim { area: area as AreaId, seen, victim: Victim { hp, buriedness, damage } }
    });
    let positions = message.positions.iter().filter_map(|it| {
        let position = Some(convert::point(&it.position)).filter(|&position| swarm_world::is_place(position))?;
        Some(Information::Position { robot: wire.id(&it.robot).ok()?, position })
    });
    let transfers = (message.transfers.iter())
        .filter_map(|it| Some(Information::Transfer { robot: wire.id(&it.robot).ok()?, areas: area_ids(&it.areas) }));
    let teams = message.teams.iter().filter_map(|it| {
        let &(role, _) = TEAMS.iter().find(|team| team.1 == it.team)?;
        Some(Information::Team { robot: wire.id(&it.robot).ok()?, role, area: it.area as AreaId, water: it.water })
    });
    positions.chain(teams).chain(transfers).chain(buildings).chain(blockages).chain(victims).collect()
}

pub fn area_numbers(areas: &[AreaId]) -> Vec<u32> {
    areas.iter().map(|&area| area as u32).collect()
}

pub fn area_ids(areas: &[u32]) -> Vec<AreaId> {
    areas.iter().map(|&area| area as AreaId).collect()
}
