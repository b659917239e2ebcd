//! Many ideal agents that avoid each other by ORCA.

mod group;
mod input;
mod polygons;
mod search;
mod step;
mod tree;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::ThreadPool;
use rayon::prelude::*;
use swarm_world::Vec2;

use self::group::{Group, LANES, Rows, used_lanes};
pub use self::input::{CrowdError, CrowdSettings, Member};
use self::polygons::Polygons;
use self::search::Search;
use self::step::{Choice, Scene};
use self::tree::{Extent, Placed, Tree};
use crate::lanes::Real;

/// Groups that a thread takes at a time.
const GROUPS_IN_A_TASK: usize = 128;
/// What regrouping costs for each agent, counted in candidates of the neighbour search.
const REGROUPING_COST: usize = 8;
/// Regrouping is never put off for longer, since a thinning crowd can hide that its groups have spread.
const MOST_STEPS_IN_GROUPS: usize = 128;

/// Discs that move among polygons and avoid each other by ORCA, with the velocities that RVO2 would give them.
///
/// Give each agent a wish, [`step`](Self::step), and repeat. Numbers are kept as `f32`, so keep the crowd near the
/// origin: 1 km away, positions are rounded to 0.06 mm. Lengths, speeds and times over a million are refused.
///
/// ```
/// use swarm_avoid::{Crowd, CrowdSettings, Member};
/// use swarm_world::Vec2;
///
/// let settings = CrowdSettings { period: 0.1, horizon: 3.0, wall_horizon: 1.0, neighbour_range: 5.0, max_neighbours: 10 };
/// let mut crowd = Crowd::new(settings)?;
/// crowd.add_polygon(&[Vec2::new(-1.0, 0.5), Vec2::new(1.0, 0.5), Vec2::new(0.0, 2.0)])?;
/// let goals = [Vec2::new(4.0, 0.1), Vec2::new(-4.0, 0.1)];
/// for goal in goals {
///     crowd.add(Member { position: -goal, radius: 0.25, max_speed: 1.0, ..Member::default() })?;
/// }
/// for _ in 0..200 {
///     for (agent, goal) in goals.into_iter().enumerate() {
///         crowd.set_wish(agent, goal - crowd.member(agent).position)?;
///     }
///     crowd.step();
/// }
/// assert!(crowd.member(0).position.distance(goals[0]) < 0.01);
/// # Ok::<(), swarm_avoid::CrowdError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Crowd {
    settings: CrowdSettings,
    level: Level,
    polygons: Polygons,
    groups: Vec<Group>,
    choices: Vec<Choice>,
    /// Each agent's group and lane, as `group * LANES + lane`.
    slots: Vec<u32>,
    tree: Tree,
    search: Search,
    /// Whether an agent was put somewhere since the tree's boxes were fitted.
    moved: bool,
    wear: Wear,
}

/// Agents drift apart, and their groups' searches grow. Regrouping is due once that has cost as much as it does.
#[derive(Clone, Copy, Debug, Default)]
struct Wear {
    steps: usize,
    fewest_candidates: usize,
    extra_candidates: usize,
}

impl Crowd {
    /// A crowd with no agents and no polygons.
    pub fn new(settings: CrowdSettings) -> Result<Self, CrowdError> {
        Self::with_instructions(settings, Level::new())
    }

    /// A crowd that uses the given vector instructions, not the best at hand: for comparing processors.
    pub fn with_instructions(settings: CrowdSettings, level: Level) -> Result<Self, CrowdError> {
        settings.check()?;
        Ok(Self {
            settings,
            level,
            polygons: Polygons::default(),
            groups: Vec::new(),
            choices: Vec::new(),
            slots: Vec::new(),
            tree: Tree::default(),
            search: Search::default(),
            moved: false,
            wear: Wear::default(),
        })
    }

    /// Adds an agent and returns its number. Numbers count up from zero.
    pub fn add(&mut self, member: Member) -> Result<usize, CrowdError> {
        member.check()?;
        let agent = self.slots.len();
        self.slots.push(agent as u32);
        self.groups.resize(agent / LANES + 1, Group::default());
        self.groups[agent / LANES].set(agent % LANES, &member);
        self.wear.steps = MOST_STEPS_IN_GROUPS;
        Ok(agent)
    }

    /// Adds a solid polygon of either winding, convex or not. Two corners make a thin wall.
    pub fn add_polygon(&mut self, corners: &[Vec2]) -> Result<(), CrowdError> {
        self.polygons.add(corners)
    }

    /// How many agents there are.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The state of `agent`. Panics if there is no such agent, as do the setters.
    #[inline]
    pub fn member(&self, agent: usize) -> Member {
        let (group, lane) = self.place_of(agent);
        self.groups[group].get(lane)
    }

    /// Replaces all of `agent`'s state.
    pub fn set_member(&mut self, agent: usize, member: Member) -> Result<(), CrowdError> {
        member.check()?;
        let (group, lane) = self.place_of(agent);
        self.groups[group].set(lane, &member);
        self.moved = true;
        Ok(())
    }

    /// Sets the velocity that `agent` would take if alone. It holds until it is set again.
    #[inline]
    pub fn set_wish(&mut self, agent: usize, wish: Vec2) -> Result<(), CrowdError> {
        input::check_vector("a coordinate of wish", wish)?;
        let (group, lane) = self.place_of(agent);
        self.groups[group].wish.set(lane, wish);
        Ok(())
    }

    /// Chooses all velocities, then moves everyone for one period.
    pub fn step(&mut self) {
        self.advance(None);
    }

    /// [`step`](Self::step) on the threads of `pool`, with exactly the same result.
    pub fn step_on(&mut self, pool: &ThreadPool) {
        pool.install(|| self.advance(Some(pool)));
    }

    #[inline]
    fn place_of(&self, agent: usize) -> (usize, usize) {
        (self.slots[agent] as usize / LANES, self.slots[agent] as usize % LANES)
    }

    fn advance(&mut self, pool: Option<&ThreadPool>) {
        let level = self.level;
        if self.wear.steps >= MOST_STEPS_IN_GROUPS || self.wear.extra_candidates > REGROUPING_COST * self.len() {
            self.regroup(pool);
        }
        dispatch!(level, simd => self.prepare(simd));

        let scene = Scene {
            settings: &self.settings,
            range_squared: self.settings.neighbour_range.powi(2) as f32,
            groups: &self.groups,
            count: self.slots.len(),
            tree: &self.tree,
            polygons: &self.polygons,
        };
        let choose = |search: &mut Search, (task, choices): (usize, &mut [Choice])| {
            dispatch!(level, simd => step::choose(simd, &scene, task * GROUPS_IN_A_TASK, choices, search));
        };
        match pool {
            Some(_) => self.choices.par_chunks_mut(GROUPS_IN_A_TASK).enumerate().for_each_init(Search::default, choose),
            None => choose(&mut self.search, (0, &mut self.choices)),
        }
        dispatch!(level, simd => self.move_all(simd));
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S) {
        self.polygons.index(simd);
        if std::mem::take(&mut self.moved) {
            for (index, group) in self.groups.iter().enumerate() {
                let position = group.position.load(simd);
                self.tree.set(index, Extent::around(position, position, used_lanes(index, self.slots.len())));
            }
        }
        self.tree.refit(simd);
    }

    #[inline(always)]
    fn move_all<S: Simd>(&mut self, simd: S) {
        let mut candidates = 0;
        for (index, (group, choice)) in self.groups.iter_mut().zip(&self.choices).enumerate() {
            let velocity = choice.velocity.load(simd);
            let position = group.position.load(simd) + velocity * velocity.x.constant(self.settings.period);
            (group.position, group.velocity) = (Rows::from_wide(position), choice.velocity);
            self.tree.set(index, Extent::around(position, position, used_lanes(index, self.slots.len())));
            candidates += choice.candidates;
        }
        let fewest = if self.wear.steps == 0 { candidates } else { self.wear.fewest_candidates.min(candidates) };
        let extra_candidates = self.wear.extra_candidates + candidates - fewest;
        self.wear = Wear { steps: self.wear.steps + 1, fewest_candidates: fewest, extra_candidates };
    }

    fn regroup(&mut self, pool: Option<&ThreadPool>) {
        let placed = |agent| Placed { point: self.member(agent).position.as_vec2().to_array(), index: agent as u32 };
        let mut order: Vec<Placed> = (0..self.len()).map(placed).collect();
        tree::order(&mut order, pool);

        let first_reach_squared = (self.settings.neighbour_range as f32)
            .min(8.0 * self.groups.first().map_or(0.0, |group| group.radius.0[0]))
            .powi(2);
        let mut groups = vec![Group::default(); self.groups.len()];
        let mut choices = vec![Choice::default(); self.groups.len()];
        for (slot, placed) in order.iter().enumerate() {
            let (group, lane) = self.place_of(placed.index as usize);
            groups[slot / LANES].set(slot % LANES, &self.groups[group].get(lane));
            let reach_squared = self.choices.get(group).map_or(first_reach_squared, |choice| choice.reach_squared);
            choices[slot / LANES].reach_squared += reach_squared / LANES as f32;
            self.slots[placed.index as usize] = slot as u32;
        }
        self.tree = Tree::new(groups.len());
        (self.groups, self.choices, self.moved, self.wear) = (groups, choices, true, Wear::default());
    }
}
