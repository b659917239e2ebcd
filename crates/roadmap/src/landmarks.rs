//! Lower bounds on route costs from the triangle inequality (Goldberg and Harrelson 2005).

use crate::{Queue, Roadmap, VertexId};

const COUNT: usize = 8;

/// Each vertex's cost to a few far-flung vertices of its own component.
#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    component: Vec<u32>,
    costs: Vec<[f32; COUNT]>,
}

impl Landmarks {
    pub fn choose(roadmap: &Roadmap) -> Self {
        let (component, mut sources) = components(roadmap);
        let mut costs = vec![[0.0; COUNT]; component.len()];
        let mut to_nearest = vec![f32::INFINITY; component.len()];
        for landmark in 0..COUNT {
            for (vertex, cost) in costs_from(roadmap, &sources).into_iter().enumerate() {
                costs[vertex][landmark] = cost;
                to_nearest[vertex] = to_nearest[vertex].min(cost);
            }
            // The next landmark of each component is its vertex farthest from those so far.
            for (vertex, &component) in component.iter().enumerate() {
                let source = &mut sources[component as usize];
                if to_nearest[vertex] > to_nearest[*source as usize] {
                    *source = vertex as VertexId;
                }
            }
        }
        Self { component, costs }
    }

    #[inline]
    pub fn lower_bound(&self, from: VertexId, to: VertexId) -> f64 {
        if self.component[from as usize] != self.component[to as usize] {
            return f64::INFINITY;
        }
        let pairs = self.costs[from as usize].iter().zip(&self.costs[to as usize]);
        pairs.map(|(from, to)| (from - to).abs()).fold(0.0, |most, gap| if gap > most { gap } else { most }).into()
    }
}

/// Each vertex's component, and each component's first vertex.
fn components(roadmap: &Roadmap) -> (Vec<u32>, Vec<VertexId>) {
    let mut component = vec![u32::MAX; roadmap.vertices().len()];
    let mut firsts = Vec::new();
    for first in 0..component.len() as VertexId {
        if component[first as usize] != u32::MAX {
            continue;
        }
        let mut stack = vec![first];
        while let Some(vertex) = stack.pop() {
            if std::mem::replace(&mut component[vertex as usize], firsts.len() as u32) == u32::MAX {
                stack.extend(
                    roadmap.edges(vertex).iter().map(|edge| edge.to).filter(|&to| component[to as usize] == u32::MAX),
                );
            }
        }
        firsts.push(first);
    }
    (component, firsts)
}

fn costs_from(roadmap: &Roadmap, sources: &[VertexId]) -> Vec<f32> {
    let mut costs = vec![f32::INFINITY; roadmap.vertices().len()];
    let mut queue = Queue::default();
    for &source in sources {
        costs[source as usize] = 0.0;
        queue.push(0.0, source);
    }
    while let Some((cost, vertex)) = queue.pop() {
        if cost > costs[vertex as usize] {
            continue;
        }
        for edge in roadmap.edges(vertex) {
            if cost + edge.cost < costs[edge.to as usize] {
                costs[edge.to as usize] = cost + edge.cost;
                queue.push(cost + edge.cost, edge.to);
            }
        }
    }
    costs
}
