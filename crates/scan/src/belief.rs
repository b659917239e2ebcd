//! An extended Kalman filter over the pose and the odometry's own errors.
//!
//! Wheels are wrong in the same way metre after metre. With those errors in the state they are learnt while walls
//! are in sight, and where none are, the bound grows with the distance and not with its root.

use glam::{DMat3, DVec3};
use swarm_world::{Pose, Vec2, wrap_angle};

/// Standard deviations of the odometry's errors before any is learnt: of distance, of turns, and turn per metre.
const BIAS: DVec3 = DVec3::new(0.04, 0.04, 0.04);
/// How far those wander in a metre, as floors and loads change.
const BIAS_WANDER: f64 = 0.003;
/// Slip in a metre of driving: m, and rad.
const SLIP_PER_METRE: (f64, f64) = (0.015, 0.015);
/// Slip in a radian of turning: m, and rad.
const SLIP_PER_RADIAN: (f64, f64) = (0.004, 0.025);
/// Scans from one place repeat their errors, so no number of them makes a pose surer than this: m, and rad.
const SUREST: (f64, f64) = (0.003, 0.003);

/// A pose and its uncertainty. Vectors are x, y and yaw in the map frame.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub pose: Pose,
    pub covariance: DMat3,
    bias: DVec3,
    bias_covariance: DMat3,
    /// Rows are the pose, columns the bias.
    cross: DMat3,
}

impl Belief {
    pub fn new(pose: Pose, position_deviation: f64, yaw_deviation: f64) -> Self {
        Self {
            pose,
            covariance: variances(DVec3::new(position_deviation, position_deviation, yaw_deviation)),
            bias: DVec3::ZERO,
            bias_covariance: variances(BIAS),
            cross: DMat3::ZERO,
        }
    }

    /// The standard deviation of the position along its least certain direction.
    pub fn deviation(&self) -> f64 {
        principal_axes(self.covariance)[1].0.sqrt()
    }

    /// Moves by `step`, as odometry measured it in the robot's frame.
    pub fn drive(&mut self, step: Pose) {
        let (distance, turn) = (step.position.length(), step.yaw.abs());
        let measured = self.pose.heading().rotate(step.position);
        let shift = measured * (1.0 + self.bias.x);
        self.pose.position += shift;
        self.pose.yaw = wrap_angle(self.pose.yaw + step.yaw * (1.0 + self.bias.y) + step.position.x * self.bias.z);

        let by_pose = DMat3::from_cols(DVec3::X, DVec3::Y, shift.perp().extend(1.0));
        let by_bias = DMat3::from_cols(measured.extend(0.0), DVec3::Z * step.yaw, DVec3::Z * step.position.x);
        let slip = |(linear, angular): (f64, f64)| variances(DVec3::new(linear, linear, angular));
        let cross = by_pose * self.cross + by_bias * self.bias_covariance;
        self.covariance = (by_pose * self.covariance + by_bias * self.cross.transpose()) * by_pose.transpose()
            + cross * by_bias.transpose()
            + slip(SLIP_PER_METRE) * distance
            + slip(SLIP_PER_RADIAN) * turn;
        self.cross = cross;
        self.bias_covariance += variances(DVec3::splat(BIAS_WANDER)) * (distance + 0.2 * turn);
    }

    /// Takes `pose`, the best fit to this belief and to a scan that gave `information`.
    pub fn correct(&mut self, pose: Pose, information: DMat3) {
        let prior_information = self.covariance.inverse();
        let covariance = (prior_information + information).inverse();
        let gain = self.cross.transpose() * prior_information;
        self.bias = (self.bias + gain * difference(pose, self.pose)).clamp(-4.0 * BIAS, 4.0 * BIAS);
        self.bias_covariance =
            symmetric(self.bias_covariance - gain * (self.covariance - covariance) * gain.transpose());
        self.cross = covariance * gain.transpose();
        (self.pose, self.covariance) = (pose, symmetric(covariance));

        for (variance, axis) in principal_axes(covariance) {
            self.covariance += outer(axis.extend(0.0)) * (SUREST.0.powi(2) - variance).max(0.0);
        }
        self.covariance.z_axis.z = covariance.z_axis.z.max(SUREST.1.powi(2));
    }
}

/// `to` less `from`.
pub fn difference(to: Pose, from: Pose) -> DVec3 {
    (to.position - from.position).extend(wrap_angle(to.yaw - from.yaw))
}

/// `vector` times its transpose.
pub fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The eigenvalues and eigenvectors of the position's part of a symmetric matrix, the smaller first.
pub fn principal_axes(matrix: DMat3) -> [(f64, Vec2); 2] {
    let mean = (matrix.x_axis.x + matrix.y_axis.y) / 2.0;
    let skew = Vec2::new(matrix.x_axis.x - mean, matrix.x_axis.y);
    let major = Vec2::from_angle(skew.to_angle() / 2.0);
    [(mean - skew.length(), major.perp()), (mean + skew.length(), major)]
}

fn variances(deviations: DVec3) -> DMat3 {
    DMat3::from_diagonal(deviations * deviations)
}

fn symmetric(matrix: DMat3) -> DMat3 {
    (matrix + matrix.transpose()) * 0.5
}
