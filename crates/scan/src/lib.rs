//! What can be made of a laser scan: a 3D picture for an operator, and a pose on a map.

mod mesh;
mod nearby;

pub use mesh::{Mesh, MeshStyle, Vertex};
pub use nearby::{Collision, Hit, hits, nearest_obstacles, next_collision};
