use std::collections::VecDeque;

use swarm_world::{Pose, wrap_angle};

/// How far back poses are kept, s.
const MEMORY: f64 = 2.0;
/// How far past the newest pose the motion is taken to go on, s.
const FORESIGHT: f64 = 0.2;
/// Poses closer in time than this give no usable velocity, s.
const MIN_SPACING: f64 = 0.005;

/// The last moments of odometry.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    poses: VecDeque<(f64, Pose)>,
    newest: Option<(f64, Pose)>,
}

impl Trail {
    pub fn newest(&self) -> Option<(f64, Pose)> {
        self.newest
    }

    pub fn push(&mut self, time: f64, pose: Pose) {
        self.newest = Some((time, pose));
        self.poses.retain(|&(then, _)| (0.0..MEMORY).contains(&(time - then)));
        if self.poses.back().is_none_or(|&(then, _)| time - then >= MIN_SPACING) {
            self.poses.push_back((time, pose));
        }
    }

    /// The pose at `time`. A time far from the trail's is on another clock, and gives the newest pose.
    pub fn at(&self, time: f64) -> Option<Pose> {
        let (newest_time, newest) = self.newest?;
        if self.poses.len() < 2 || !(self.poses[0].0..newest_time + FORESIGHT).contains(&time) {
            return Some(newest);
        }
        let next = self.poses.partition_point(|&(then, _)| then <= time).clamp(1, self.poses.len() - 1);
        let ((start, from), (end, to)) = (self.poses[next - 1], self.poses[next]);
        let share = (time - start) / (end - start);
        Some(Pose {
            position: from.position.lerp(to.position, share),
            yaw: from.yaw + wrap_angle(to.yaw - from.yaw) * share,
        })
    }
}
