//! MCAP files: a [`Bag`] of ROS 2 messages for the usual tools, and a [`TapedAgent`]'s inputs to [`replay`].

mod bag;
mod container;
mod messages;
mod tape;

use std::path::Path;

pub use bag::Bag;
use swarm_world::Scan;
use swarm_world::yaml::FileError;
pub use tape::{Step, TapedAgent, replay};

/// The first `sensor_msgs/LaserScan` that is `after` or more seconds into the MCAP file at `path`, on `topic` or any.
pub fn find_scan(path: &Path, topic: Option<&str>, after: f64) -> Result<Scan, FileError> {
    let (mut start, mut found, mut topics) = (None, None, std::collections::BTreeSet::new());
    container::read(path, |message| {
        let time = message.time - *start.get_or_insert(message.time);
        if message.schema == messages::LASER_SCAN.name {
            let is_wanted =
                topic.is_none_or(|topic| topic.trim_start_matches('/') == message.topic.trim_start_matches('/'));
            if is_wanted && time + 1e-6 >= after {
                found = Some(messages::decode::<messages::LaserScan>(message.data)?.into());
            }
            topics.insert(message.topic.to_owned());
        }
        Ok(found.is_none())
    })?;
    found.ok_or_else(|| match Vec::from_iter(topics).join(", ") {
        topics if topics.is_empty() => FileError::new(path, "it holds no sensor_msgs/LaserScan"),
        topics => FileError::new(path, format!("no scan on that topic from {after} s on; scans are on {topics}")),
    })
}
