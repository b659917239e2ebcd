//! The roadmap that one robot is planned for on, whatever its shape.

use std::sync::Arc;

use swarm_roadmap::{PoseRoadmap, Roadmap, Vertex, VertexId};

pub struct Chart {
    /// For the robot's disc, or the largest disc inside its footprint.
    pub core: Arc<Roadmap>,
    /// For its footprint. The chart's vertices are then this roadmap's.
    pub poses: Option<Arc<PoseRoadmap>>,
    /// Whether the robot has no goal that it must be able to go on to.
    pub is_idle: bool,
}

impl Chart {
    #[inline]
    pub fn vertex(&self, vertex: VertexId) -> Vertex {
        self.poses.as_ref().map_or_else(|| self.core.vertices()[vertex as usize], |poses| poses.vertex(vertex))
    }

    /// The vertex of the core's roadmap that stands for one of the chart.
    #[inline]
    pub fn on_core(&self, vertex: VertexId) -> Option<VertexId> {
        self.poses.as_ref().map_or(Some(vertex), |poses| poses.on_core(vertex))
    }

    /// About the least cost from a vertex to one of the core's; infinite if nothing joins them.
    #[inline]
    pub fn estimate(&self, from: VertexId, beacon: VertexId) -> f64 {
        self.poses.as_ref().map_or_else(|| self.core.estimate(from, beacon), |poses| poses.estimate(from, beacon))
    }

    /// From 0 where another robot can get past, towards 1 beside a wall.
    pub fn narrowness(&self, vertex: VertexId) -> f64 {
        1.0 - self.vertex(vertex).clearance / self.poses.as_ref().map_or(self.core.roomy(), |poses| poses.roomy())
    }
}
