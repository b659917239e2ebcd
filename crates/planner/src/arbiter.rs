//! Grants space so that no two robots' spaces ever meet. `docs/safety.md` gives the argument.

use std::collections::VecDeque;
use std::sync::Arc;

use swarm_protocol::{Absence, AgentState, Member, PERIOD, RobotId, Roster, Space};
use swarm_world::Buckets;

use crate::RetireError;
use crate::roll_call::{Answer, account_for_missing};

/// A robot that has been unheard for this long is not coming back at once, s.
const SILENCE: f64 = 3.0;
/// A robot is listed as absent sooner if this many of its usual gaps have passed. The sooner it is, the shorter the
/// time in which a restart of the planner would lose track of it.
const MISSED_REPORTS: f64 = 10.0;
/// A request older than this is not answered, so that a silent robot's space does not grow, s.
const REQUEST_LIFE: f64 = 0.75;
/// Beyond this many unacknowledged grants, the oldest are merged.
const MOST_GRANTS: usize = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Standing {
    #[default]
    Unaccounted,
    Present,
    /// Listed in the orders, and granted nothing.
    Absent,
    /// Heard again, and off the list from this sequence number on; granted nothing until a witness confirms that.
    Returning(u64),
}

#[derive(Debug, Default)]
struct Account {
    standing: Standing,
    report: Option<Arc<AgentState>>,
    heard_at: f64,
    /// The usual time from one report to the next.
    usual_gap: f64,
    /// When any message of its was last seen, even one meant for another planner.
    seen_at: Option<f64>,
    /// Grants that the robot may still take, with their sequence numbers.
    grants: VecDeque<(u64, Space)>,
    /// Whether its body is a disc.
    is_round: bool,
    /// Covers what it holds and what it may take.
    space: Option<Space>,
}

impl Account {
    fn acknowledged(&self) -> u64 {
        self.report.as_ref().and_then(|report| report.receipt).map_or(0, |receipt| receipt.sequence)
    }

    fn is_silent(&self, now: f64) -> bool {
        now - self.heard_at > SILENCE.min(MISSED_REPORTS * self.usual_gap)
    }

    fn record(&mut self, sequence: u64, grant: Space) {
        if self.grants.len() == MOST_GRANTS
            && let Some((_, oldest)) = self.grants.pop_front()
        {
            self.grants[0].1 = self.grants[0].1.hull(&oldest);
        }
        self.grants.push_back((sequence, grant));
        self.space = self.space.map(|space| space.hull(&grant));
    }

    fn has_dropped(&self, robot: RobotId, since: u64) -> bool {
        self.acknowledged() >= since
            && self.report.iter().flat_map(|report| &*report.absent).all(|absence| absence.robot != robot)
    }
}

#[derive(Debug)]
pub(crate) struct Arbiter {
    incarnation: u64,
    accounts: Vec<Account>,
    roll_called: bool,
    absent: Arc<[Absence]>,
}

impl Arbiter {
    pub fn new(incarnation: u64, roster: &Roster) -> Self {
        let account = |member: &Member| Account { is_round: member.model.footprint.is_none(), ..Account::default() };
        let accounts = roster.iter().map(account).collect();
        Self { incarnation, accounts, roll_called: false, absent: Arc::default() }
    }

    pub fn hear(&mut self, now: f64, sequence: u64, state: Arc<AgentState>) {
        if !state.is_valid(self.accounts.len()) {
            return;
        }
        let account = &mut self.accounts[state.robot];
        account.seen_at = Some(now);
        // Until a robot has turned to this planner, it may still take what the last one granted.
        let Some(receipt) =
            state.receipt.filter(|receipt| receipt.planner == self.incarnation && receipt.sequence <= sequence)
        else {
            return;
        };
        let follows =
            |known: &Arc<AgentState>| known.incarnation == state.incarnation && known.sequence < state.sequence;
        let acknowledged = account.acknowledged();
        if receipt.sequence < acknowledged || (receipt.sequence == acknowledged && !account.report.iter().all(follows))
        {
            return;
        }
        account.grants.retain(|(granted_in, _)| *granted_in > receipt.sequence);
        account.space = Some(account.grants.iter().fold(state.held, |space, (_, grant)| space.hull(grant)));
        account.usual_gap = match account.report {
            Some(_) => account.usual_gap + 0.2 * ((now - account.heard_at).clamp(PERIOD, 1.0) - account.usual_gap),
            None => 2.0 * PERIOD,
        };
        (account.report, account.heard_at) = (Some(state), now);
        if account.standing == Standing::Absent {
            account.standing = Standing::Returning(sequence + 1);
        }
    }

    pub fn retire(&mut self, now: f64, robot: RobotId) -> Result<(), RetireError> {
        let account = self.accounts.get_mut(robot).ok_or(RetireError::Unknown)?;
        if account.seen_at.is_some_and(|seen| now - seen < SILENCE) {
            return Err(RetireError::StillHeard);
        }
        (account.standing, account.space) = (Standing::Absent, None);
        account.grants.clear();
        Ok(())
    }

    /// Updates who is present. Gives the robot that the roll call waits for, if it is not over.
    pub fn review(&mut self, sequence: u64) -> Option<RobotId> {
        if !self.roll_called
            && let Err(awaited) = self.call_roll(sequence)
        {
            return Some(awaited);
        }
        for robot in 0..self.accounts.len() {
            let Standing::Returning(since) = self.accounts[robot].standing else { continue };
            let mut witnesses = self.accounts.iter().filter(|account| account.standing == Standing::Present).peekable();
            let confirmed = match witnesses.peek() {
                Some(_) => witnesses.any(|witness| witness.has_dropped(robot, since)),
                None => (self.accounts.iter())
                    .all(|other| other.standing == Standing::Absent || other.has_dropped(robot, since)),
            };
            if confirmed {
                self.accounts[robot].standing = Standing::Present;
            }
        }
        // Measured against the other robots, so that the planner's own outage leaves witnesses.
        let present = self.accounts.iter().filter(|account| account.standing == Standing::Present);
        let latest = present.map(|account| account.heard_at).fold(f64::NEG_INFINITY, f64::max);
        for account in self.accounts.iter_mut().filter(|account| account.is_silent(latest)) {
            account.standing = Standing::Absent;
        }
        let absent: Vec<Absence> = (self.accounts.iter().enumerate())
            .filter(|(_, account)| account.standing == Standing::Absent)
            .map(|(robot, account)| Absence { robot, space: account.space })
            .collect();
        if *absent != *self.absent {
            self.absent = absent.into();
        }
        None
    }

    fn call_roll(&mut self, sequence: u64) -> Result<(), RobotId> {
        let answers = self.accounts.iter().map(|account| match (&account.report, account.standing) {
            (_, Standing::Absent) => Answer::Retired,
            (Some(report), _) => Answer::Heard(&report.absent),
            (None, _) => Answer::Missing,
        });
        let missing = account_for_missing(&answers.collect::<Vec<_>>())?;
        let reports = self.accounts.iter().filter_map(|account| account.report.as_ref());
        let listed: Vec<RobotId> = reports.flat_map(|report| &*report.absent).map(|absence| absence.robot).collect();
        for (robot, account) in self.accounts.iter_mut().enumerate() {
            if let Some(absence) = missing.iter().find(|absence| absence.robot == robot) {
                (account.standing, account.space) = (Standing::Absent, absence.space);
            } else if account.standing != Standing::Absent {
                account.standing =
                    if listed.contains(&robot) { Standing::Returning(sequence) } else { Standing::Present };
            }
        }
        self.roll_called = true;
        Ok(())
    }

    /// For each robot, as much of the space that it wants as no other robot can be in.
    pub fn grant(&mut self, now: f64, sequence: u64) -> Vec<Option<Space>> {
        let count = self.accounts.len();
        let mut grants = vec![None; count];
        let reach_of = |account: &Account| {
            Some(account.report.iter().fold(account.space?, |space, report| space.hull(&report.wanted)).bounds())
        };
        let reaches: Vec<_> = (0..count).filter_map(|robot| Some((robot, reach_of(&self.accounts[robot])?))).collect();
        let widest = reaches.iter().map(|(_, bounds)| bounds.size().max_element()).fold(0.0, f64::max);
        let index = Buckets::new(&reaches, widest.max(0.5), |(_, bounds)| bounds.centre());

        // Who is served first goes round.
        for robot in (0..count).map(|turn| (turn + sequence as usize) % count) {
            let account = &self.accounts[robot];
            let (Some(report), Some(space)) = (&account.report, account.space) else { continue };
            if account.standing != Standing::Present
                || now - account.heard_at > REQUEST_LIFE
                || report.held == report.wanted
            {
                continue;
            }
            let mut grant = report.wanted;
            let bounds = space.hull(&grant).bounds();
            for &(other, _) in index.near(bounds.grown(widest / 2.0)).filter(|(other, _)| *other != robot) {
                if let Some(others) = &self.accounts[other].space {
                    keep_apart(&mut grant, &space, others);
                }
            }
            let bluntness = report.pose_error + if account.is_round { report.radius } else { 0.0 };
            let grant = grant.hull(&report.held).fitted_to(bluntness).intersection(&grant);
            if grant.is_valid() {
                grants[robot] = Some(grant);
                self.accounts[robot].record(sequence, grant);
            }
        }
        grants
    }

    pub fn absent(&self) -> &Arc<[Absence]> {
        &self.absent
    }

    pub fn report(&self, robot: RobotId) -> Option<&AgentState> {
        self.accounts[robot].report.as_deref()
    }

    pub fn space(&self, robot: RobotId) -> Option<Space> {
        self.accounts.get(robot)?.space
    }

    /// A robot's newest report, unless it has long been silent.
    pub fn live_report(&self, now: f64, robot: RobotId) -> Option<&AgentState> {
        self.report(robot)
            .filter(|_| now - self.accounts[robot].heard_at < SILENCE && self.accounts[robot].space.is_some())
    }
}

/// Cuts `grant` back to a line that parts `own` from `other` now, choosing the line that costs least.
fn keep_apart(grant: &mut Space, own: &Space, other: &Space) {
    let grown = own.hull(grant);
    if grown.gap(other) >= 0.0 {
        return;
    }
    let widest_by = |space: &Space, sides: &mut dyn Iterator<Item = usize>| {
        sides.max_by(|&a, &b| space.gap_across(a, other).total_cmp(&space.gap_across(b, other)))
    };
    if let Some(side) = widest_by(&grown, &mut (0..Space::SIDES).filter(|&side| own.gap_across(side, other) >= 0.0)) {
        grant.reach[side] = grant.reach[side].min(-other.reach[Space::opposite(side)]);
    } else if let Some(side) = widest_by(own, &mut (0..Space::SIDES)) {
        // Robots that were put down within each other's margins may only draw apart.
        for side in [side + Space::SIDES - 1, side, side + 1].map(|side| side % Space::SIDES) {
            grant.reach[side] = grant.reach[side].min(own.reach[side]);
        }
    }
}
