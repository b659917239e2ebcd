//! The evenly dense graph: its vertices, and the moves between them.

use swarm_world::{Bounds, Buckets, Floor, Segment, Vec2};

use crate::landmarks::Landmarks;
use crate::{Edge, Scale, Vertex, VertexId, sampling};

#[derive(Debug)]
pub(crate) struct Graph {
    pub vertices: Vec<Vertex>,
    pub index: Buckets<(Vec2, VertexId)>,
    pub landmarks: Landmarks,
    /// Where each vertex's edges begin, and one more entry for the end.
    first_edge: Vec<u32>,
    edges: Vec<Edge>,
}

impl Graph {
    pub fn new(floor: &Floor, area: Bounds, scale: Scale, seed: u64) -> Self {
        let vertices = sampling::sample(floor, area, scale, seed);
        let numbered: Vec<_> = vertices.iter().map(|vertex| vertex.position).zip(0..).collect();
        let index = Buckets::new(&numbered, scale.longest_edge, |entry| entry.0);
        let mut graph =
            Self { vertices, index, landmarks: Landmarks::default(), first_edge: Vec::new(), edges: Vec::new() };
        graph.connect(floor, scale);
        graph.landmarks = Landmarks::choose(&graph, scale.spacing);
        graph
    }

    #[inline]
    pub fn edges(&self, from: VertexId) -> &[Edge] {
        &self.edges[self.first_edge[from as usize] as usize..self.first_edge[from as usize + 1] as usize]
    }

    fn connect(&mut self, floor: &Floor, scale: Scale) {
        let mut moves = Vec::new();
        for (from, vertex) in (0..).zip(&self.vertices) {
            for &(_, to) in self.index.near(Bounds::around(vertex.position, scale.longest_edge)) {
                if to > from
                    && let Some(cost) = cost_of_move(floor, scale, vertex, &self.vertices[to as usize])
                {
                    moves.push((from, to, cost as f32));
                }
            }
        }
        self.first_edge = vec![0; self.vertices.len() + 1];
        for &(from, to, _) in &moves {
            self.first_edge[from as usize] += 1;
            self.first_edge[to as usize] += 1;
        }
        for vertex in 1..self.first_edge.len() {
            self.first_edge[vertex] += self.first_edge[vertex - 1];
        }
        self.edges = vec![Edge { to: 0, cost: 0.0 }; 2 * moves.len()];
        for (from, to, cost) in moves.into_iter().flat_map(|(a, b, cost)| [(a, b, cost), (b, a, cost)]) {
            self.first_edge[from as usize] -= 1;
            self.edges[self.first_edge[from as usize] as usize] = Edge { to, cost };
        }
    }
}

/// The local planner.
fn cost_of_move(floor: &Floor, scale: Scale, from: &Vertex, to: &Vertex) -> Option<f64> {
    let Scale { radius, comfortable, longest_edge, .. } = scale;
    let length = from.position.distance(to.position);
    if length > longest_edge {
        return None;
    }
    let keeps = |clearance: f64| keeps_clear(floor, from, to, clearance);
    if keeps(radius.midpoint(comfortable)) { Some(length) } else { keeps(radius).then_some(1.4 * length) }
}

/// Whether the move between two places stays `clearance` away from every wall.
#[inline]
pub(crate) fn keeps_clear(floor: &Floor, from: &Vertex, to: &Vertex, clearance: f64) -> bool {
    // The free discs around the two ends prove most moves, with no look at the walls.
    let least = from.clearance.min(to.clearance);
    let is_proven = least * least - from.position.distance_squared(to.position) / 4.0 >= clearance * clearance;
    is_proven || (least >= clearance && floor.is_passable(Segment::new(from.position, to.position), clearance))
}
