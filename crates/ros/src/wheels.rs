//! The topic on which a base takes its commands.

use anyhow::Result;
use geometry_msgs::msg::{self as geometry, TwistStamped};
use rclrs::{IntoPrimitiveOptions, Node, Publisher};
use swarm_world::Twist;

use crate::clock::Clock;
use crate::parameters::Parameters;
use crate::{convert, host, qos};

/// `cmd_vel`, in the type that the parameter `stamped` picks.
pub enum Wheels {
    /// With the clock for its stamps.
    Stamped(Publisher<TwistStamped>, Clock),
    /// For older bases.
    Plain(Publisher<geometry::Twist>),
}

impl Wheels {
    /// Advertises the topic.
    pub fn new(node: &Node) -> Result<Self> {
        let topic = "cmd_vel".qos(qos::reliable(1));
        Ok(match node.parameter("stamped", true, "Send TwistStamped, or else Twist")? {
            true => Self::Stamped(node.create_publisher(topic)?, Clock::of(node)),
            false => Self::Plain(node.create_publisher(topic)?),
        })
    }

    /// Commands the base.
    pub fn send(&self, twist: Twist) {
        let twist = convert::twist_message(twist);
        match self {
            Self::Stamped(publisher, clock) => host::send(publisher, TwistStamped { header: clock.header(""), twist }),
            Self::Plain(publisher) => host::send(publisher, twist),
        }
    }
}
