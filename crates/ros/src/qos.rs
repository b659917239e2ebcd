//! The qualities of service in use.

use rclrs::QoSProfile;

/// For streams in which a newer message replaces a lost one. As a subscription, it matches any publisher.
pub fn best_effort(depth: u32) -> QoSProfile {
    QoSProfile::topics_default().best_effort().keep_last(depth)
}

/// For hearing `/swarm/agents`, with room for two states of each robot.
pub fn states(robots: usize) -> QoSProfile {
    best_effort(10 + 2 * robots as u32)
}

/// As a publisher, it matches any volatile subscription, RViz's among them.
pub fn reliable(depth: u32) -> QoSProfile {
    QoSProfile::topics_default().reliable().keep_last(depth)
}

/// For what late joiners must hear too.
pub fn latched(depth: u32) -> QoSProfile {
    reliable(depth).transient_local()
}
