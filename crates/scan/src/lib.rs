//! What can be made of a laser scan: a 3D picture for an operator, and a pose on a map.

mod belief;
mod localizer;
mod matching;
mod mesh;
mod nearby;
mod trail;

pub use localizer::{Estimate, Localizer, Lost};
pub use mesh::{Mesh, MeshStyle, Vertex};
pub use nearby::{Collision, Hit, hits, nearest_obstacles, next_collision};
