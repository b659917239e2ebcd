use serde::{Deserialize, Serialize};

use crate::Vec2;

/// Red, green, blue and opacity.
pub type Color = [u8; 4];

/// Something to show on the map, such as a light or a victim. It takes no part in the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// What and where, in the map frame.
    pub shape: Shape,
    /// Of the inside, or of the line or the letters.
    pub color: Color,
}

/// The kinds of [`Mark`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(missing_docs, reason = "the fields are the words of their variants' descriptions")]
pub enum Shape {
    /// A filled disc of `radius` about `centre`.
    Disc { centre: Vec2, radius: f64 },
    /// A filled polygon with these `points`.
    Polygon { points: Vec<Vec2> },
    /// A thin line through `points`.
    Line { points: Vec<Vec2> },
    /// One line of `text`, centred `at` a place.
    Label { at: Vec2, text: String },
}
