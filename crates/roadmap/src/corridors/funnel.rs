//! The shortest line through a row of gates, for a point (Lee and Preparata 1984).

use std::collections::VecDeque;

use swarm_world::Vec2;

use super::channel::Gate;

/// A post that the line bends around: its gate, and 0 for the left post or 1 for the right.
pub(super) type Bend = (usize, usize);

/// 1 for a post on the left, and -1 for one on the right.
pub(super) fn sign(hand: usize) -> f64 {
    1.0 - 2.0 * hand as f64
}

pub(super) fn bends(start: Vec2, gates: &[Gate], goal: Vec2) -> Vec<Bend> {
    let (mut bends, mut apex) = (Vec::new(), start);
    // The shortest lines from the apex to the latest post on each hand.
    let mut chains = [VecDeque::<(Vec2, usize)>::new(), VecDeque::new()];
    let posts = (0..gates.len()).flat_map(|gate| [(gate, 0), (gate, 1)]);
    let new = posts.filter(|&(gate, hand)| gate == 0 || gates[gate][hand].position != gates[gate - 1][hand].position);
    for (post, gate, hand) in
        new.map(|(gate, hand)| (gates[gate][hand].position, gate, hand)).chain([(goal, gates.len(), 0)])
    {
        let turns_inwards = |from: Vec2, over: Vec2| (over - from).perp_dot(post - over) * sign(hand) > 0.0;
        while let Some(&(over, _)) = chains[hand].back() {
            let from = chains[hand].iter().nth_back(1).map_or(apex, |link| link.0);
            if turns_inwards(from, over) {
                break;
            }
            chains[hand].pop_back();
        }
        // A post that has gone behind the other chain fixes the start of that chain.
        while let Some(&(over, gate)) = chains[1 - hand].front().filter(|_| chains[hand].is_empty()) {
            if (over - apex).perp_dot(post - over) * sign(hand) >= 0.0 {
                break;
            }
            bends.push((gate, 1 - hand));
            apex = over;
            chains[1 - hand].pop_front();
        }
        chains[hand].push_back((post, gate));
    }
    chains[0].pop_back();
    bends.extend(chains[0].iter().map(|&(_, gate)| (gate, 0)));
    bends
}
