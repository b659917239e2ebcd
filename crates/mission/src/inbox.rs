//! Each sender's newest transmission.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarm_protocol::RobotId;

use crate::{Sender, Transmission};

/// A sender that has been silent for this long is out of reach, s.
const SILENCE: f64 = 6.0;
/// Centres beyond this many at a time are not listened to.
const MOST_CENTRES: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Inbox {
    /// With the time of arrival. Centres sort first.
    newest: BTreeMap<Sender, (Arc<Transmission>, f64)>,
}

impl Inbox {
    /// Whether it is news from a sender that can exist.
    pub fn take(&mut self, now: f64, transmission: &Arc<Transmission>, robots: usize) -> bool {
        let is_news = match (self.from(&transmission.sender), &transmission.sender) {
            (Some(known), _) => known.incarnation != transmission.incarnation || known.sequence < transmission.sequence,
            (None, Sender::Robot(robot)) => *robot < robots,
            (None, Sender::Centre(_)) => self.centres().count() < MOST_CENTRES,
        };
        if is_news {
            self.newest.insert(transmission.sender.clone(), (transmission.clone(), now));
        }
        is_news
    }

    pub fn forget_silent(&mut self, now: f64) {
        self.newest.retain(|_, (_, arrived)| (0.0..SILENCE).contains(&(now - *arrived)));
    }

    pub fn from(&self, sender: &Sender) -> Option<&Transmission> {
        self.newest.get(sender).map(|(transmission, _)| &**transmission)
    }

    pub fn all(&self) -> impl Iterator<Item = &Transmission> {
        self.newest.values().map(|(transmission, _)| &**transmission)
    }

    pub fn centres(&self) -> impl Iterator<Item = &Transmission> {
        self.all().take_while(|transmission| matches!(transmission.sender, Sender::Centre(_)))
    }

    pub fn robots(&self) -> impl Iterator<Item = (RobotId, &Transmission)> {
        self.all().filter_map(|transmission| match transmission.sender {
            Sender::Robot(robot) => Some((robot, transmission)),
            Sender::Centre(_) => None,
        })
    }
}
