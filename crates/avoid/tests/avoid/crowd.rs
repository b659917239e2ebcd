//! The crowd library.

use fearless_simd::Level;
use proptest::prelude::*;
use swarm_avoid::{Avoider, Crowd, CrowdError, CrowdSettings, Member, Method, Neighbour, Situation};
use swarm_world::{Floor, Vec2};

use crate::{alone, cases, vector};

const SETTINGS: CrowdSettings =
    CrowdSettings { period: 0.1, horizon: 2.0, wall_horizon: 1.0, neighbour_range: 3.0, max_neighbours: 10 };

fn members(crowd: &Crowd) -> Vec<Member> {
    (0..crowd.len()).map(|agent| crowd.member(agent)).collect()
}

fn walker(position: Vec2, wish: Vec2) -> Member {
    Member { position, velocity: Vec2::ZERO, wish, radius: 0.25, max_speed: 1.0 }
}

/// A square of agents that all walk different ways.
fn milling(side: u32) -> impl Iterator<Item = Member> {
    (0..side * side).map(move |index| {
        walker(Vec2::new((index % side).into(), (index / side).into()), Vec2::from_angle(f64::from(index).powi(2)))
    })
}

/// What one robot would choose, with its neighbours found by sorting everyone.
fn by_avoider(settings: &CrowdSettings, all: &[Member], agent: usize) -> Vec2 {
    let Member { position, velocity, wish, radius, max_speed } = all[agent];
    let others = all.iter().enumerate().filter(|(other, _)| *other != agent);
    let mut neighbours: Vec<_> = others
        .map(|(_, other)| Neighbour {
            position: other.position,
            velocity: other.velocity,
            radius: other.radius,
            share: 0.5,
        })
        .filter(|other| other.position.distance(position) < settings.neighbour_range)
        .collect();
    neighbours.sort_by(|a, b| a.position.distance(position).total_cmp(&b.position.distance(position)));
    neighbours.truncate(settings.max_neighbours);
    Avoider::new(Method::Orca).velocity(&Situation {
        position,
        velocity,
        wish,
        radius,
        max_speed,
        neighbours: &neighbours,
        ..alone()
    })
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn each_agent_chooses_as_a_robot_would(
        agents in prop::collection::vec((vector(10.0), vector(1.5), 0.05..0.4, 0.5..1.5, 0..8), 1..400),
        neighbour_range in prop_oneof![0.0..6.0, Just(f64::INFINITY)],
        max_neighbours in 0..40usize,
        level in prop_oneof![Just(Level::new()), Just(Level::baseline())],
    ) {
        let settings = CrowdSettings { neighbour_range, max_neighbours, ..SETTINGS };
        let mut crowd = Crowd::with_instructions(settings, level)?;
        for (position, wish, radius, max_speed, spread) in agents {
            let position = if spread == 0 { position * 10.0 } else { position };
            crowd.add(Member { radius, max_speed, ..walker(position, wish) })?;
        }
        let mut differing = 0;
        for _ in 0..6 {
            crowd.set_member(0, walker(-crowd.member(0).position, Vec2::X))?;
            let before = members(&crowd);
            crowd.step();
            for (agent, after) in members(&crowd).into_iter().enumerate() {
                differing += usize::from(after.velocity.distance(by_avoider(&settings, &before, agent)) > 1e-3);
                prop_assert!(after.position.distance(before[agent].position + after.velocity * 0.1) < 1e-4);
            }
        }
        // Nearly parallel half-planes magnify the difference between f32 and f64.
        prop_assert!(differing <= crowd.len() / 200, "{differing}");
    }
}

#[test]
fn threads_change_nothing() {
    let mut alone = Crowd::new(SETTINGS).unwrap();
    milling(100).for_each(|member| _ = alone.add(member).unwrap());
    alone.add_polygon(&[Vec2::splat(10.5), Vec2::new(80.5, 10.5)]).unwrap();
    let (mut shared, pool) = (alone.clone(), rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    for _ in 0..40 {
        alone.step();
        shared.step_on(&pool);
    }
    assert!(members(&alone) == members(&shared));
}

#[test]
fn a_pressing_crowd_stays_out_of_polygons_of_either_winding() {
    let cup = [(-2, -2), (2, -2), (2, 2), (1, 2), (1, -1), (-1, -1), (-1, 2), (-2, 2), (-2, -2)];
    let mut cup = cup.map(|(x, y)| Vec2::new(x.into(), y.into())).to_vec();
    for _ in 0..2 {
        cup.reverse();
        let (mut crowd, floor) = (Crowd::new(SETTINGS).unwrap(), Floor::new(None, vec![cup.clone()]));
        crowd.add_polygon(&cup).unwrap();
        for position in milling(14).map(|member| member.position - 6.5).filter(|position| position.length() > 3.5) {
            crowd.add(walker(position, Vec2::ZERO)).unwrap();
        }
        let mut least = f64::INFINITY;
        for _ in 0..300 {
            (0..crowd.len()).for_each(|agent| crowd.set_wish(agent, -crowd.member(agent).position).unwrap());
            crowd.step();
            least = members(&crowd).iter().map(|member| floor.clearance(member.position, 1.0)).fold(least, f64::min);
        }
        assert!((0.249..0.26).contains(&least), "{least}");
        assert!(members(&crowd).iter().any(|member| member.position.length() < 0.6), "nobody found the way in");
    }
}

#[test]
fn a_thin_wall_holds_from_both_sides() {
    let mut crowd = Crowd::new(SETTINGS).unwrap();
    crowd.add_polygon(&[Vec2::new(0.0, -9.0), Vec2::new(0.0, 9.0)]).unwrap();
    for side in [-1.0, 1.0] {
        crowd.add(walker(Vec2::new(side, 5.0 * side), -Vec2::X * side)).unwrap();
    }
    (0..100).for_each(|_| crowd.step());
    assert!((crowd.member(0).position.x + 0.25).abs() < 1e-3 && (crowd.member(1).position.x - 0.25).abs() < 1e-3);
}

#[test]
fn agents_on_one_spot_spread_out() {
    let mut crowd = Crowd::new(SETTINGS).unwrap();
    (0..40).for_each(|_| _ = crowd.add(walker(Vec2::ONE, Vec2::ZERO)).unwrap());
    (0..400).for_each(|_| crowd.step());
    let all = members(&crowd);
    for (index, member) in all.iter().enumerate() {
        assert!(all[..index].iter().all(|other| other.position.distance(member.position) > 0.45));
    }
}

#[test]
fn agents_and_polygons_may_come_later() {
    let mut crowd = Crowd::new(SETTINGS).unwrap();
    crowd.step();
    for member in milling(6) {
        let agent = crowd.add(Member { position: member.position * 20.0, ..member }).unwrap();
        crowd.step();
        assert!(crowd.member(agent).position.distance(member.position * 20.0 + member.wish * 0.1) < 1e-4);
    }
    let ahead = crowd.member(0).position + Vec2::X;
    crowd.add_polygon(&[ahead - Vec2::Y * 5.0, ahead + Vec2::Y * 5.0]).unwrap();
    (0..50).for_each(|_| crowd.step());
    assert!(crowd.member(0).position.x < ahead.x);
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let error = Crowd::new(CrowdSettings { period: 0.0, ..SETTINGS }).unwrap_err();
    assert_eq!(error.to_string(), "period is 0, but must be between 0.0001 and 1000000");
    let mut crowd = Crowd::new(SETTINGS).unwrap();
    crowd.add(walker(Vec2::ZERO, Vec2::X)).unwrap();
    assert!(crowd.add(walker(Vec2::NAN, Vec2::X)).unwrap_err().to_string().contains("position is NaN"));
    assert!(crowd.set_wish(0, Vec2::INFINITY).unwrap_err().to_string().contains("wish is inf"));
    assert_eq!(crowd.add_polygon(&[Vec2::ONE; 3]), Err(CrowdError::TooFewCorners));
    assert_eq!(members(&crowd), [walker(Vec2::ZERO, Vec2::X)]);
}
