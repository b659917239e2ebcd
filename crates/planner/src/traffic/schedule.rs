//! All plans, indexed by place.
//!
//! Where two plans come too near, the earlier step goes first. Since every wait is for an earlier step, waits form
//! no cycle (Hönig et al. 2019), and however late the robots run, the schedule can be finished.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use swarm_protocol::{RobotId, Space};
use swarm_world::{Segment, Vec2};

use super::plan::Plan;
use super::steps::{STEP_LENGTH, Size, Sweep};

const CELL: f64 = 0.6;
/// Time that plans leave between one robot's use of a place and the next one's, s.
pub const HEADWAY: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Move,
    Wait,
    Rest,
}

/// One robot's use of a piece of floor for some time.
#[derive(Clone, Debug)]
pub struct Booking {
    pub path: Segment,
    pub from: f64,
    pub until: f64,
    pub robot: RobotId,
    /// It ends when the robot reports this waypoint.
    pub waypoint: u32,
    pub kind: Use,
    /// What is released cannot be called back, so nothing may be put before it.
    pub is_released: bool,
    /// The robot's radius and margin.
    reach: f64,
    /// See [`Sweep::room`].
    room: Option<Arc<Space>>,
}

impl Booking {
    /// The distance between the centres of two discs of `radii`, this booking's and that of `sweep`, with as wide a
    /// gap as the two robots have. For footprints, that is the gap between the spaces that they must hold.
    #[inline]
    pub fn distance(&self, sweep: &Sweep, radii: [f64; 2]) -> f64 {
        let path = &sweep.path;
        let centres =
            if path.from == path.to { self.path.distance_squared(path.from).sqrt() } else { self.path.distance(path) };
        if self.room.is_none() && sweep.room.is_none() {
            centres
        } else {
            centres.max(self.gap(sweep, radii) + radii[0] + radii[1])
        }
    }

    #[inline(never)]
    fn gap(&self, sweep: &Sweep, radii: [f64; 2]) -> f64 {
        let round = |path: Segment, radius: f64| Space::disc(path.from, radius).slid(path.to - path.from);
        let own = self.room.as_deref().copied().unwrap_or_else(|| round(self.path, radii[0]));
        own.gap(&sweep.room.unwrap_or_else(|| round(sweep.path, radii[1])))
    }
}

/// Which bookings a query looks at. Rests have no end, so they are in each.
#[derive(Clone, Copy, PartialEq)]
pub enum Layers {
    All,
    Rests,
    /// Those that a use of the floor from one time to another would have to keep clear of.
    During(f64, f64),
}

#[derive(Debug, Default)]
struct Cell {
    /// The rests come first.
    bookings: Vec<Booking>,
    rests: usize,
}

#[derive(Debug)]
pub struct Schedule {
    /// `None` for a robot that takes no part: it is retired, or an obstacle.
    plans: Vec<Option<Plan>>,
    cells: FxHashMap<(i32, i32), Cell>,
    /// The largest radius and margin that any plan has had.
    widest: f64,
    revisions: Vec<u64>,
}

impl Schedule {
    pub fn new(robots: usize) -> Self {
        Self { plans: vec![None; robots], cells: FxHashMap::default(), widest: 0.0, revisions: vec![0; robots] }
    }

    pub fn get(&self, robot: RobotId) -> Option<&Plan> {
        self.plans.get(robot)?.as_ref()
    }

    /// The plan of a robot that is known to have one, such as the robot of a booking.
    pub fn plan(&self, robot: RobotId) -> &Plan {
        self.plans[robot].as_ref().expect("only robots with plans are booked or planned for")
    }

    pub fn plans(&self) -> impl Iterator<Item = (RobotId, &Plan)> {
        self.plans.iter().enumerate().filter_map(|(robot, plan)| Some((robot, plan.as_ref()?)))
    }

    /// How many robots have steps to take in their turn.
    pub fn in_order(&self) -> usize {
        self.plans().filter(|(_, plan)| plan.steps.back().is_some_and(|step| step.ordered)).count()
    }

    pub fn revision(&self, robot: RobotId) -> u64 {
        self.revisions.get(robot).copied().unwrap_or(0)
    }

    /// Puts in a robot's plan, and gives back the one it had.
    pub fn replace(&mut self, robot: RobotId, plan: Option<Plan>) -> Option<Plan> {
        let old = self.plans[robot].take();
        let mut old_cells: Vec<_> =
            old.iter().flat_map(|old| bookings(robot, old)).map(|booking| cell_of(&booking.path)).collect();
        old_cells.dedup();
        for cell in old_cells {
            self.unbook(cell, |booking| booking.robot == robot);
        }
        if let Some(plan) = &plan {
            self.widest = self.widest.max(plan.size.radius + plan.size.margin);
            for booking in bookings(robot, plan) {
                let cell = self.cells.entry(cell_of(&booking.path)).or_default();
                cell.rests += usize::from(booking.kind == Use::Rest);
                cell.bookings.insert(if booking.kind == Use::Rest { 0 } else { cell.bookings.len() }, booking);
            }
        }
        self.plans[robot] = plan;
        self.revisions[robot] += 1;
        old
    }

    /// Drops the released steps up to `waypoint`. Says whether there were any.
    pub fn advance(&mut self, robot: RobotId, waypoint: u32) -> bool {
        let Some(plan) = &mut self.plans[robot] else { return false };
        let count = (waypoint.saturating_sub(plan.reached) as usize).min(plan.released);
        plan.released -= count;
        plan.reached += count as u32;
        let reached = plan.reached;
        let finished: Vec<Segment> = plan.steps.drain(..count).map(|step| step.path).collect();
        plan.length = (plan.length - finished.iter().map(Segment::length).sum::<f64>()).max(0.0);
        for path in finished.into_iter().flat_map(|path| [path, Segment::new(path.from, path.from)]) {
            self.unbook(cell_of(&path), |booking| booking.robot == robot && booking.waypoint <= reached);
        }
        count > 0
    }

    /// Lets a robot drive its steps up to `count`; with `open`, it passes others there by itself.
    pub fn release(&mut self, robot: RobotId, count: usize, open: bool) {
        let Some(plan) = &mut self.plans[robot] else { return };
        let last = plan.reached + count as u32;
        for step in plan.steps.range_mut(plan.released..count) {
            step.open |= open;
            for cell in [cell_of(&step.path), cell_at(step.path.from)] {
                for booking in self.cells.get_mut(&cell).into_iter().flat_map(|cell| &mut cell.bookings) {
                    booking.is_released |= booking.robot == robot && booking.waypoint <= last;
                }
            }
        }
        plan.released = count;
    }

    /// Notes that another plan passes this robot's rest at `gap`, and counts on it to stay.
    pub fn tolerate(&mut self, robot: RobotId, gap: f64) {
        if let Some(plan) = &mut self.plans[robot] {
            plan.tolerated_gap = plan.tolerated_gap.min(gap - 1e-6);
        }
    }

    /// Visits the other robots' bookings that are within the planned distance of `sweep`, with their distance.
    #[inline]
    pub fn near(&self, robot: RobotId, size: &Size, sweep: &Sweep, visit: impl FnMut(&Booking, &Plan, f64)) {
        self.near_in(Layers::All, robot, size, sweep, visit);
    }

    /// As [`Schedule::near`], for some kinds of booking.
    #[inline]
    pub fn near_in(
        &self,
        layers: Layers,
        robot: RobotId,
        size: &Size,
        sweep: &Sweep,
        mut visit: impl FnMut(&Booking, &Plan, f64),
    ) {
        let (path, own_reach) = (&sweep.path, size.radius + size.margin);
        let bounds = path.bounds().grown(own_reach + self.widest + STEP_LENGTH / 2.0);
        let (min, max) = (cell_at(bounds.min), cell_at(bounds.max));
        let (middle, rough_reach) = (path.from.midpoint(path.to), own_reach + (path.length() + STEP_LENGTH) / 2.0);
        let (since, until) = match layers {
            Layers::During(from, until) => (from - HEADWAY, until + HEADWAY),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        for x in min.0..max.0 + 1 {
            for y in min.1..max.1 + 1 {
                let Some(cell) = self.cells.get(&(x, y)) else { continue };
                for booking in &cell.bookings[..if layers == Layers::Rests { cell.rests } else { cell.bookings.len() }]
                {
                    let apart = booking.path.from.midpoint(booking.path.to).distance_squared(middle);
                    let is_then = (booking.until > since) & (booking.is_released | (booking.from < until));
                    if is_then & (apart < (rough_reach + booking.reach).powi(2)) && booking.robot != robot {
                        let other = self.plan(booking.robot);
                        let distance = booking.distance(sweep, [other.size.radius, size.radius]);
                        if distance < own_reach + booking.reach {
                            visit(booking, other, distance);
                        }
                    }
                }
            }
        }
    }

    /// Visits the unfinished steps that must be finished before a robot takes one of its own.
    pub fn predecessors(&self, robot: RobotId, step: usize, mut visit: impl FnMut(&Booking, &Plan)) {
        let plan = self.plan(robot);
        let step = &plan.steps[step];
        if step.ordered {
            let before = Layers::During(f64::NEG_INFINITY, step.depart);
            self.near_in(before, robot, &plan.size, &plan.sweep(step.path, step.yaws), |booking, other, distance| {
                if booking.kind == Use::Move
                    && (booking.from, booking.robot) < (step.depart, robot)
                    && distance < plan.size.conflict_distance(&other.size)
                {
                    visit(booking, other);
                }
            });
        }
    }

    /// When another plan first needs the place of a robot's rest; infinite if none does.
    pub fn rest_needed_at(&self, robot: RobotId) -> f64 {
        let plan = self.plan(robot);
        let mut needed_at = f64::INFINITY;
        self.near(robot, &plan.size, &plan.resting(), |booking, other, distance| {
            if booking.kind == Use::Move && booking.until > plan.end_time() && overruns(plan, other, distance) {
                needed_at = needed_at.min(booking.from);
            }
        });
        needed_at
    }

    /// Gives every step the earliest times that its order allows from `now`, so that new plans see the fleet as late
    /// as it really is.
    pub fn retime(&mut self, now: f64) {
        let mut order: Vec<(f64, RobotId, usize)> = self
            .plans()
            .flat_map(|(robot, plan)| {
                plan.steps.iter().enumerate().map(move |(index, step)| (step.depart, robot, index))
            })
            .collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let mut retimed = self.plans.clone();
        let arrival = |plans: &[Option<Plan>], robot: RobotId, step: usize| {
            plans[robot].as_ref().map_or(now, |plan| plan.steps[step].arrive)
        };
        for (_, robot, index) in order {
            let mut depart = index.checked_sub(1).map_or(now, |previous| arrival(&retimed, robot, previous));
            self.predecessors(robot, index, |booking, other| {
                depart = depart.max(arrival(&retimed, booking.robot, other.step_to(booking.waypoint)));
            });
            if let Some(plan) = &mut retimed[robot] {
                let step = &mut plan.steps[index];
                (step.depart, step.arrive) =
                    (depart, depart + plan.size.time_for(step.path.length(), step.yaws[1] - step.yaws[0]));
            }
        }
        let revisions = self.revisions.clone();
        for (robot, plan) in retimed.into_iter().enumerate() {
            self.replace(robot, plan);
        }
        self.revisions = revisions;
    }

    fn unbook(&mut self, cell: (i32, i32), is_over: impl Fn(&Booking) -> bool) {
        if let Some(Cell { bookings, rests }) = self.cells.get_mut(&cell) {
            bookings.retain(|booking| !is_over(booking));
            *rests = bookings.partition_point(|booking| booking.kind == Use::Rest);
            if bookings.is_empty() {
                self.cells.remove(&cell);
            }
        }
    }
}

/// Whether a path at `distance` from the rest of `resting` needs that robot to leave.
pub fn overruns(resting: &Plan, passing: &Plan, distance: f64) -> bool {
    distance
        < resting
            .size
            .conflict_distance(&passing.size)
            .min(resting.size.radius + passing.size.radius + resting.tolerated_gap)
}

fn bookings(robot: RobotId, plan: &Plan) -> impl Iterator<Item = Booking> {
    let reach = plan.size.radius + plan.size.margin;
    let steps = plan.steps.iter().enumerate().filter(|(_, step)| step.ordered).flat_map(move |(index, step)| {
        let moving = Booking {
            path: step.path,
            from: step.depart,
            until: step.arrive,
            robot,
            waypoint: plan.waypoint_after(index),
            kind: Use::Move,
            is_released: index < plan.released,
            reach,
            room: plan.sweep(step.path, step.yaws).room.map(Arc::new),
        };
        let since = index.checked_sub(1).map_or(f64::NEG_INFINITY, |previous| plan.steps[previous].arrive);
        let waiting = || Booking {
            path: Segment::new(step.path.from, step.path.from),
            from: since,
            until: step.depart,
            kind: Use::Wait,
            room: plan.standing_at(step.path.from, step.yaws[0]).room.map(Arc::new),
            ..moving
        };
        (since < step.depart - 1e-6).then(waiting).into_iter().chain([moving])
    });
    let path = Segment::new(plan.rest, plan.rest);
    steps.chain([Booking {
        path,
        from: plan.end_time(),
        until: f64::INFINITY,
        robot,
        waypoint: u32::MAX,
        kind: Use::Rest,
        is_released: false,
        reach,
        room: plan.resting().room.map(Arc::new),
    }])
}

fn cell_of(path: &Segment) -> (i32, i32) {
    cell_at(path.from.midpoint(path.to))
}

fn cell_at(point: Vec2) -> (i32, i32) {
    // The shift makes truncation round down, which spares a call on plain x86-64.
    (point / CELL + f64::from(1 << 24)).as_ivec2().into()
}
