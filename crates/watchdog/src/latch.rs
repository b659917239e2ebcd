use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Whether the fleet is stopped. Every watchdog keeps a copy, repeats it, and merges the copies that it hears.
///
/// Each stop has a random name, and a resume releases only the stops that it names (an observed-remove set). So a
/// stop needs no knowledge of the past, and no old, lost, repeated or reordered message can release a newer one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StopLatch {
    /// The stops in force.
    pub stops: BTreeSet<u64>,
    /// The stops most recently released, oldest first. One that drops out can only stop the fleet again.
    pub released: Vec<u64>,
}

impl StopLatch {
    /// The most stops that a latch remembers, of either kind.
    pub const CAPACITY: usize = 64;

    /// Whether any stop is in force.
    pub fn is_stopped(&self) -> bool {
        !self.stops.is_empty()
    }

    /// Stops the fleet. `name` is a random number.
    pub fn stop(&mut self, name: u64) {
        self.stops.insert(name);
        self.trim();
    }

    /// Releases the stops that this copy knows.
    pub fn resume(&mut self) {
        self.released.extend(std::mem::take(&mut self.stops));
        self.trim();
    }

    /// Takes in another copy. Says whether the stops in force changed, which is worth saving and passing on at once.
    pub fn merge(&mut self, other: &StopLatch) -> bool {
        let before = self.stops.clone();
        for &name in other.released.iter().rev().take(Self::CAPACITY).rev() {
            // Once full, only a release that ends a stop displaces another, or two copies would trade them for ever.
            let is_news = self.stops.remove(&name) || self.released.len() < Self::CAPACITY;
            if is_news && !self.released.contains(&name) {
                self.released.push(name);
            }
        }
        self.stops.extend(other.stops.iter().filter(|name| !self.released.contains(name)));
        self.trim();
        self.stops != before
    }

    fn trim(&mut self) {
        self.released.drain(..self.released.len().saturating_sub(Self::CAPACITY));
        while self.stops.len() > Self::CAPACITY {
            self.stops.pop_last();
        }
    }
}
