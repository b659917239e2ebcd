//! Turns a point's shortest line into a disc's: a string pulled taut around a circle at each post.

use std::ops::Range;

use swarm_world::{Floor, Segment, Vec2};

use super::channel::Gate;
use super::funnel::{self, sign};
use super::{LEAST_SLACK, Post};

/// A post may come this much of its slack nearer to a straight stretch before the route bends for it.
const TOLERANCE: f64 = 0.25;
/// The least and the most that a route turns at one corner while it rounds a post, rad.
const TURN: (f64, f64) = (0.1, 1.6);
/// How often posts from outside the channel may be added before we give up.
const MOST_REPAIRS: usize = 16;

/// A circle that the string runs around.
#[derive(Clone, Debug)]
struct Pulley {
    centre: Vec2,
    /// Its radius, negative if it is on the right.
    offset: f64,
    /// The gates whose post it is.
    gates: Range<usize>,
}

struct Taut<'a> {
    radius: f64,
    ends: [Vec2; 2],
    gates: &'a [Gate],
}

/// The corners of a route through `gates` on which a disc of `radius` touches no wall.
pub(super) fn route(floor: &Floor, radius: f64, start: Vec2, gates: &[Gate], goal: Vec2) -> Option<Vec<Vec2>> {
    let taut = Taut { radius, ends: [start, goal], gates };
    let end = |centre, gate| Pulley { centre, offset: 0.0, gates: gate..gate };
    let bends = funnel::bends(start, gates, goal).into_iter().map(|(gate, hand)| taut.pulley_at(gate, hand));
    let mut pulleys: Vec<Pulley> = [end(start, 0)].into_iter().chain(bends).chain([end(goal, gates.len())]).collect();

    for _ in 0..MOST_REPAIRS {
        pulleys = taut.tighten(pulleys)?;
        let corners = taut.corners(&pulleys);
        let mut moves = corners.windows(2).map(|pair| (Segment::new(pair[0].0, pair[1].0), pair[0].1));
        let Some((wall, blocked, after)) =
            moves.find_map(|(path, after)| Some((floor.wall_in_the_way(path, radius)?, path, after)))
        else {
            return Some(corners.into_iter().map(|corner| corner.0).collect());
        };
        let is_nearer = blocked.distance_squared(wall.from) < blocked.distance_squared(wall.to);
        let post = Post { position: if is_nearer { wall.from } else { wall.to }, berth: radius + LEAST_SLACK };
        let gate = pulleys[after].gates.end;
        pulleys.insert(after + 1, taut.pulley(post, usize::from(!blocked.faces(post.position)), gate..gate));
    }
    None
}

impl Taut<'_> {
    /// A berth shrinks so that neither end of the route is inside it.
    fn pulley(&self, post: Post, hand: usize, gates: Range<usize>) -> Pulley {
        let to_an_end = self.ends[0].distance_squared(post.position).min(self.ends[1].distance_squared(post.position));
        Pulley { centre: post.position, offset: sign(hand) * post.berth.min(to_an_end.sqrt() - 1e-9), gates }
    }

    fn pulley_at(&self, gate: usize, hand: usize) -> Pulley {
        let post = self.gates[gate][hand];
        let shares = |other: &&Gate| other[hand].position == post.position;
        let (before, after) =
            (self.gates[..gate].iter().rev().take_while(shares), self.gates[gate..].iter().take_while(shares));
        self.pulley(post, hand, gate - before.count()..gate + after.count())
    }

    /// Adds the posts that the string runs into, and drops those that it has lifted off.
    fn tighten(&self, mut ahead: Vec<Pulley>) -> Option<Vec<Pulley>> {
        ahead.reverse();
        let mut behind = Vec::with_capacity(2 * ahead.len());
        behind.extend(ahead.pop());
        for _ in 0..8 * (self.gates.len() + MOST_REPAIRS) {
            let (Some(last), Some(next)) = (behind.last(), ahead.last()) else { return Some(behind) };
            let onward = heading(last, next);
            if let Some(intruder) = self.intruder(last, next, onward) {
                ahead.push(intruder);
            } else if behind.iter().nth_back(1).is_some_and(|before| is_slack(before, last, onward)) {
                behind.pop();
            } else {
                behind.extend(ahead.pop());
            }
        }
        None
    }

    /// The post between two pulleys whose berth the string enters deepest.
    fn intruder(&self, last: &Pulley, next: &Pulley, heading: Vec2) -> Option<Pulley> {
        let (origin, length) = (last.centre - heading.perp() * last.offset, heading.dot(next.centre - last.centre));
        let (mut deepest, mut found) = (0.0, None);
        for gate in last.gates.end.saturating_sub(1)..(next.gates.start + 1).min(self.gates.len()) {
            for (hand, post) in self.gates[gate].iter().enumerate() {
                let distance = heading.perp_dot(post.position - origin) * sign(hand);
                let depth = |berth: f64| berth - TOLERANCE * (berth - self.radius) - distance;
                if depth(post.berth) > deepest
                    && (0.0..length).contains(&heading.dot(post.position - origin))
                    && post.position != last.centre
                    && post.position != next.centre
                {
                    let depth = depth(self.pulley(*post, hand, gate..gate).offset.abs());
                    if depth > deepest {
                        (deepest, found) = (depth, Some((gate, hand)));
                    }
                }
            }
        }
        found.map(|(gate, hand)| self.pulley_at(gate, hand))
    }

    /// A line of corners just outside the pulleys, each with the index of the pulley that it rounds.
    fn corners(&self, pulleys: &[Pulley]) -> Vec<(Vec2, usize)> {
        let mut corners = Vec::with_capacity(2 * pulleys.len());
        corners.push((self.ends[0], 0));
        let (mut inward, mut arcs) = (heading(&pulleys[0], &pulleys[1]), Vec::new());
        for (index, pair) in pulleys.windows(2).enumerate().skip(1) {
            let (Pulley { centre, offset, .. }, onward) = (&pair[0], heading(&pair[0], &pair[1]));
            // A corner may stand out until it leaves only the radius to the other side of the gap.
            let least_cosine =
                (offset.abs() / (2.0 * offset.abs() - self.radius)).clamp((TURN.1 / 2.0).cos(), (TURN.0 / 2.0).cos());
            arcs.push((inward, onward));
            while let Some((from, to)) = arcs.pop() {
                let is_reflex = from.perp_dot(to) * offset < 0.0 && from.dot(to) < 0.0;
                let middle =
                    (if is_reflex { -(from + to) } else { from + to }).normalize_or(from.perp() * offset.signum());
                if from.dot(middle) < least_cosine {
                    arcs.extend([(middle, to), (from, middle)]);
                } else {
                    corners.push((*centre - middle.perp() * (offset / from.dot(middle)), index));
                }
            }
            inward = onward;
        }
        corners.push((self.ends[1], pulleys.len() - 1));
        corners
    }
}

/// The direction of the string from one pulley to the next.
fn heading(from: &Pulley, to: &Pulley) -> Vec2 {
    let (between, shift) = (to.centre - from.centre, to.offset - from.offset);
    let length = (between.length_squared() - shift * shift).max(0.0).sqrt();
    (between * length - between.perp() * shift).normalize_or(Vec2::X)
}

/// Whether the string would have to turn away from `pulley` to touch it.
fn is_slack(before: &Pulley, pulley: &Pulley, onward: Vec2) -> bool {
    let inward = heading(before, pulley);
    inward.perp_dot(onward) * pulley.offset <= 0.0 && inward.dot(onward) > 0.0
}
