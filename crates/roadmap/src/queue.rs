use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A priority queue of indices that gives the least cost first, and the least index among equals.
#[derive(Debug, Default)]
pub struct Queue(BinaryHeap<Reverse<u64>>);

impl Queue {
    /// Adds an entry. `cost` is not negative, so its bits sort as it does.
    #[inline]
    pub fn push(&mut self, cost: f32, index: u32) {
        self.0.push(Reverse(u64::from(cost.to_bits()) << 32 | u64::from(index)));
    }

    /// Takes the cheapest entry.
    #[inline]
    pub fn pop(&mut self) -> Option<(f32, u32)> {
        self.0.pop().map(|Reverse(key)| (f32::from_bits((key >> 32) as u32), key as u32))
    }
}
