//! Numbers as short text that compresses well. `page/src/run.js` holds the page's decoder.

use serde::{Deserialize, Serialize};
use swarm_world::Vec2;

const FIRST_LETTER: u8 = b'?';
/// Each letter holds five bits, and this one if more letters follow.
const MORE: u8 = 32;

/// Whole numbers, each stored as its difference from the one before, as in an encoded polyline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series(String);

impl Series {
    /// Stores `values` to the nearest thousandth.
    pub fn of_thousandths(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().map(|value| (value * 1e3).round() as i64).collect()
    }

    /// What [`Series::of_thousandths`] was given.
    pub fn thousandths(&self) -> impl Iterator<Item = f64> {
        self.values().map(|value| value as f64 / 1e3)
    }

    /// The numbers.
    pub fn values(&self) -> impl Iterator<Item = i64> {
        let numbers = self.0.as_bytes().split_inclusive(|letter| letter.wrapping_sub(FIRST_LETTER) < MORE);
        numbers.scan(0, |value: &mut i64, letters| {
            let bits = |letter: &u8| u64::from(letter.wrapping_sub(FIRST_LETTER) % MORE);
            let folded = letters.iter().rev().fold(0, |folded, letter| folded << 5 | bits(letter));
            *value = value.wrapping_add((folded >> 1) as i64 ^ -((folded & 1) as i64));
            Some(*value)
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.len() + r#""","#.len()
    }
}

impl FromIterator<i64> for Series {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let (mut text, mut last) = (String::new(), 0);
        for value in values {
            let step = value.wrapping_sub(std::mem::replace(&mut last, value));
            let mut folded = (step << 1 ^ step >> 63) as u64;
            while folded >= u64::from(MORE) {
                text.push(char::from(FIRST_LETTER + MORE + folded as u8 % MORE));
                folded >>= 5;
            }
            text.push(char::from(FIRST_LETTER + folded as u8));
        }
        Self(text)
    }
}

/// Points in the plane, to the millimetre.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Points(Series, Series);

impl Points {
    /// Stores `points`.
    pub fn new(points: &[Vec2]) -> Self {
        let along = |axis: usize| Series::of_thousandths(points.iter().map(|point| point[axis]));
        Self(along(0), along(1))
    }

    /// The points.
    pub fn to_vec(&self) -> Vec<Vec2> {
        self.0.thousandths().zip(self.1.thousandths()).map(Vec2::from).collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes() + self.1.bytes()
    }
}
