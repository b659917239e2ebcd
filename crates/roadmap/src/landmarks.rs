//! Lower bounds on route costs from the triangle inequality (Goldberg and Harrelson 2005).

use crate::VertexId;
use crate::graph::Graph;

const COUNT: usize = 8;

/// Each vertex's cost to a few far-flung vertices of its own component.
#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    component: Vec<u32>,
    costs: Vec<[f32; COUNT]>,
}

impl Landmarks {
    pub fn choose(graph: &Graph, spacing: f64) -> Self {
        let (component, mut sources) = components(graph);
        let mut costs = vec![[0.0; COUNT]; component.len()];
        let mut to_nearest = vec![f32::INFINITY; component.len()];
        for landmark in 0..COUNT {
            let found = costs_from(graph, &sources, spacing as f32);
            for ((to_each, to_nearest), cost) in costs.iter_mut().zip(&mut to_nearest).zip(found) {
                (to_each[landmark], *to_nearest) = (cost, to_nearest.min(cost));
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
fn components(graph: &Graph) -> (Vec<u32>, Vec<VertexId>) {
    let mut component = vec![u32::MAX; graph.vertices.len()];
    let mut firsts = Vec::new();
    for first in 0..component.len() as VertexId {
        if component[first as usize] != u32::MAX {
            continue;
        }
        let mut stack = vec![first];
        while let Some(vertex) = stack.pop() {
            if std::mem::replace(&mut component[vertex as usize], firsts.len() as u32) == u32::MAX {
                stack.extend(
                    graph.edges(vertex).iter().map(|edge| edge.to).filter(|&to| component[to as usize] == u32::MAX),
                );
            }
        }
        firsts.push(first);
    }
    (component, firsts)
}

/// Dijkstra's search with bands of cost for its queue. Order within a band is free, as a vertex whose cost falls
/// is queued again.
fn costs_from(graph: &Graph, sources: &[VertexId], band: f32) -> Vec<f32> {
    let mut costs = vec![f32::INFINITY; graph.vertices.len()];
    sources.iter().for_each(|&source| costs[source as usize] = 0.0);
    let (mut now, mut later): (Vec<_>, _) = (sources.iter().map(|&source| (source, 0.0)).collect(), Vec::new());
    let mut ceiling = band;
    while !now.is_empty() {
        let mut next = 0;
        while let Some(&(vertex, cost)) = now.get(next) {
            next += 1;
            if cost > costs[vertex as usize] {
                continue;
            } else if cost > ceiling {
                later.push((vertex, cost));
                continue;
            }
            // Writing every entry and keeping only the better ones spares a branch that no processor can predict.
            let (edges, mut kept) = (graph.edges(vertex), now.len());
            now.resize(kept + edges.len(), (0, 0.0));
            for edge in edges {
                let (known, offered) = (&mut costs[edge.to as usize], cost + edge.cost);
                now[kept] = (edge.to, offered);
                kept += usize::from(offered < *known);
                *known = if offered < *known { offered } else { *known };
            }
            now.truncate(kept);
        }
        now.clear();
        (now, later, ceiling) = (later, now, ceiling + band);
    }
    costs
}
