//! Route queries: search, then smoothing.

use swarm_world::{Failure, Segment, Vec2};

use crate::{Edge, Queue, Roadmap, Vertex, VertexId, bottleneck};

/// The length of the line through `points`.
pub fn path_length(points: &[Vec2]) -> f64 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// A far index below `count` that is in sight of `from`, or else the next. It strides out, and then closes in on the
/// first that is not.
pub(crate) fn farthest(from: usize, count: usize, mut is_in_sight: impl FnMut(usize) -> bool) -> usize {
    let (mut to, mut stride, mut growing) = (from + 1, 1, true);
    while stride > 0 {
        let reached = to + stride < count && is_in_sight(to + stride);
        to += if reached { stride } else { 0 };
        growing &= reached;
        stride = if growing { stride * 2 } else { stride / 2 };
    }
    to
}

impl Roadmap {
    /// The corners of a smoothed route, from `start` to `goal`. A start too near a wall is led away from it.
    pub fn route(&self, start: Vec2, goal: Vec2) -> Result<Vec<Vec2>, Failure> {
        let measure = |position| Vertex { position, clearance: self.floor.clearance(position, self.roomy()) };
        let (first, last) = (measure(start), measure(goal));
        if !self.floor.contains(start) {
            return Err(Failure::StartOutsideMap);
        } else if !self.floor.contains(goal) {
            return Err(Failure::GoalOutsideMap);
        } else if first.clearance < self.radius() / 2.0 {
            return Err(Failure::StartBlocked);
        } else if last.clearance < self.radius() {
            return Err(Failure::GoalBlocked);
        } else if self.allows_shortcut(Segment::new(start, goal), first.clearance.min(last.clearance)) {
            return Ok(vec![start, goal]);
        }
        let corridors = self.corridors.as_ref().filter(|_| first.clearance >= self.radius());
        if let Some(route) = corridors.and_then(|corridors| corridors.route(&self.floor, start, goal)) {
            return Ok(route);
        }
        let between = (self.search(&self.links(start), &self.links(goal)))
            .ok_or_else(|| bottleneck::explain(&self.floor, self.area, self.radius(), start, goal))?;
        let between = between.into_iter().map(|vertex| self.vertices()[vertex as usize]);
        let path: Vec<Vertex> = std::iter::once(first).chain(between).chain([last]).collect();
        Ok(self.straighten(&path, |_, _| true).into_iter().map(|index| path[index].position).collect())
    }

    /// The indices of the points of `path` that remain when every shortcut is taken that the walls allow, and that
    /// `accept` allows for its two indices.
    pub fn straighten(&self, path: &[Vertex], mut accept: impl FnMut(usize, usize) -> bool) -> Vec<usize> {
        let mut allowed = |from: usize, to: usize| {
            let clearance = path[from..=to].iter().map(|vertex| vertex.clearance).fold(f64::INFINITY, f64::min);
            self.allows_shortcut(Segment::new(path[from].position, path[to].position), clearance) && accept(from, to)
        };
        let (mut corners, mut from) = (vec![0], 0);
        while from + 1 < path.len() {
            from = farthest(from, path.len(), |to| allowed(from, to));
            corners.push(from);
        }
        corners
    }

    /// A* from the ends of `entries` to the ends of `exits`.
    fn search(&self, entries: &[Edge], exits: &[Edge]) -> Option<Vec<VertexId>> {
        let joined = |exit: &&Edge| entries.iter().any(|entry| self.estimate(entry.to, exit.to).is_finite());
        let beacon = exits.iter().find(joined)?.to;
        let mut best = vec![(f32::INFINITY, VertexId::MAX); self.vertices().len()];
        let mut closed = vec![false; self.vertices().len()];
        let mut queue = Queue::default();
        let (mut vertex, mut cost, mut edges) = (VertexId::MAX, 0.0, entries);
        loop {
            for edge in edges {
                if cost + edge.cost < best[edge.to as usize].0 && !closed[edge.to as usize] {
                    best[edge.to as usize] = (cost + edge.cost, vertex);
                    queue.push(cost + edge.cost + self.estimate(edge.to, beacon) as f32, edge.to);
                }
            }
            vertex = std::iter::from_fn(|| queue.pop()).find(|&(_, next)| !closed[next as usize])?.1;
            closed[vertex as usize] = true;
            if vertex == beacon {
                let parent =
                    |&vertex: &VertexId| Some(best[vertex as usize].1).filter(|&parent| parent != VertexId::MAX);
                let mut path: Vec<VertexId> = std::iter::successors(Some(vertex), parent).collect();
                path.reverse();
                return Some(path);
            }
            (cost, edges) = (best[vertex as usize].0, self.edges(vertex));
        }
    }
}
