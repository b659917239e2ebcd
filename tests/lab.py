"""A lab of two rooms, and stand-ins for the bases that drive in it. Shares no code with the nodes.

As a program, this is one robot's hardware: lab.py NAME BASE X Y YAW TRACK_FILE
"""

import contextlib
import json
import math
import sys
import time

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from graph import BEST_EFFORT, LATCHED, RELIABLE
from swarm import Watcher, pose_at

# Left, bottom, right, top. The door is at x = 0, and is too narrow for two.
WALLS = np.array(
    [
        [-3.1, -1.7, 3.1, -1.6],
        [-3.1, 1.6, 3.1, 1.7],
        [-3.1, -1.6, -3.0, 1.6],
        [3.0, -1.6, 3.1, 1.6],
        [-0.05, -1.6, 0.05, -0.35],
        [-0.05, 0.35, 0.05, 1.6],
        [-3.0, 1.2, -2.4, 1.6],
        [2.6, -1.6, 3.0, -1.1],
    ]
)
RADIUS = {"burger": 0.124, "kobuki": 0.178, "turtlebot4": 0.175}
MOUNT = 0.05
ANGLES = (np.arange(44, 726) - 384) * math.tau / 1024
SWEEP_TIME = 681 * 0.1 / 1024


def wall_distance(x, y):
    across = np.maximum(np.maximum(WALLS[:, 0] - x, x - WALLS[:, 2]), 0)
    along = np.maximum(np.maximum(WALLS[:, 1] - y, y - WALLS[:, 3]), 0)
    return np.hypot(across, along).min()


def write_fleet(folder, robots):
    """Saves the lab as a SLAM map, and a fleet file for it."""
    pixels = [
        0 if wall_distance(x * 0.05 - 3.075, 1.675 - y * 0.05) == 0 else 254 for y in range(68) for x in range(124)
    ]
    (folder / "lab.pgm").write_bytes(b"P5 124 68 255\n" + bytes(pixels))
    (folder / "lab.yaml").write_text(
        "image: lab.pgm\nresolution: 0.05\norigin: [-3.1, -1.7, 0]\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"
    )
    (folder / "fleet.yaml").write_text(json.dumps({"map": "lab.yaml", "fleet": robots}, default=str))
    return folder / "fleet.yaml"


def advance(pose, linear, angular, duration):
    x, y, yaw = pose
    middle = yaw + angular * duration / 2
    return (
        x + linear * duration * math.cos(middle),
        y + linear * duration * math.sin(middle),
        yaw + angular * duration,
    )


def transform(stamp, parent, child, x, y, yaw):
    link = TransformStamped(child_frame_id=child)
    link.header.stamp, link.header.frame_id = stamp, parent
    link.transform.translation.x, link.transform.translation.y = float(x), float(y)
    link.transform.rotation = pose_at(x, y, yaw).pose.orientation
    return link


class Base:
    """A base and its scanner, with the habits of the real one.

    A Burger truncates its commands and keeps the last for ever. A Kobuki takes Twist on a topic of its own. A
    TurtleBot 4 is best effort, does not reverse, and has plain frames on its own tf topics.
    """

    def __init__(self, node, name, kind, start, scan_topic="scan", drift=0.05):
        self.node, self.name, self.kind, self.drift = node, name, kind, drift
        self.pose, self.odometry = tuple(start), (0.0, 0.0, 0.0)
        self.velocity, self.commanded_at = (0.0, 0.0), 0.0
        # Each entry is a time, the true pose and the velocity.
        self.track = [(time.monotonic(), *self.pose, 0.0, 0.0)]
        self.clock_offset = 0.0
        # Changes each scan's ranges; None is no scan.
        self.spoil = lambda ranges: ranges
        self.random = np.random.default_rng(1)

        is_plain = kind == "turtlebot4"
        qos = BEST_EFFORT if is_plain else RELIABLE
        self.prefix, self.tf_topic = ("", f"/{name}/tf") if is_plain else (f"{name}/", "/tf")
        if kind == "kobuki":
            node.create_subscription(Twist, f"/{name}/commands/velocity", self.obey, qos)
        else:
            node.create_subscription(TwistStamped, f"/{name}/cmd_vel", lambda command: self.obey(command.twist), qos)
        self.odometries = node.create_publisher(Odometry, f"/{name}/odom", qos)
        self.scans = node.create_publisher(LaserScan, f"/{name}/{scan_topic}", qos)
        self.transforms = node.create_publisher(TFMessage, self.tf_topic, RELIABLE)
        self.mounts = node.create_publisher(TFMessage, f"{self.tf_topic}_static", LATCHED)
        mount = transform(self.stamp(), f"{self.prefix}base_link", f"{self.prefix}base_scan", MOUNT, 0, 0)
        self.mounts.publish(TFMessage(transforms=[mount]))
        node.create_timer(0.05, self.publish_odometry)
        node.create_timer(0.1, self.publish_scan)

    def stamp(self, age=0.0):
        return (self.node.get_clock().now() + Duration(nanoseconds=int((self.clock_offset - age) * 1e9))).to_msg()

    def obey(self, twist):
        self.move()
        linear, angular = twist.linear.x, twist.angular.z
        if self.kind == "burger":
            linear, angular = int(linear * 100) / 100, int(angular * 100) / 100
        self.velocity = (max(linear, 0.0) if self.kind == "turtlebot4" else linear, angular)
        self.commanded_at = time.monotonic()

    def move(self):
        now = time.monotonic()
        duration, (linear, angular) = now - self.track[-1][0], self.velocity
        self.pose = advance(self.pose, linear, angular, duration)
        felt = (linear * (1 + self.drift), angular * (1 - self.drift) + linear * self.drift)
        self.odometry = advance(self.odometry, *felt, duration)
        self.track.append((now, *self.pose, linear, angular))
        if self.kind != "burger" and now - self.commanded_at > 0.5:
            self.velocity = (0.0, 0.0)

    def publish_odometry(self):
        self.move()
        odometry = Odometry(child_frame_id=f"{self.prefix}base_link")
        odometry.header.stamp, odometry.header.frame_id = self.stamp(), f"{self.prefix}odom"
        odometry.pose.pose = pose_at(*self.odometry).pose
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self.velocity
        self.odometries.publish(odometry)
        link = transform(odometry.header.stamp, odometry.header.frame_id, odometry.child_frame_id, *self.odometry)
        self.transforms.publish(TFMessage(transforms=[link]))

    def publish_scan(self):
        self.move()
        # Each beam leaves from where the robot was at its moment of the sweep.
        recent = np.array(self.track[-12:])
        moments = recent[-1, 0] + np.linspace(-SWEEP_TIME, 0, len(ANGLES))
        x, y, yaw = (np.interp(moments, recent[:, 0], recent[:, column]) for column in (1, 2, 3))
        origins = np.stack([x + MOUNT * np.cos(yaw), y + MOUNT * np.sin(yaw)], axis=1)[:, None]
        directions = np.stack([np.cos(yaw + ANGLES), np.sin(yaw + ANGLES)], axis=1)[:, None] + 1e-12
        low, high = (WALLS[:, :2] - origins) / directions, (WALLS[:, 2:] - origins) / directions
        enters, leaves = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
        ranges = np.where((enters <= leaves) & (enters > 0), enters, np.inf).min(axis=1)
        ranges += self.random.uniform(-0.01, 0.01, len(ranges)) * np.clip(ranges, 1, 6)
        ranges = self.spoil(np.where(ranges > 5.6, np.inf, ranges))
        if ranges is not None:
            scan = LaserScan(range_min=0.02, range_max=5.6, scan_time=0.1, ranges=ranges.tolist())
            scan.header.stamp, scan.header.frame_id = self.stamp(SWEEP_TIME), f"{self.prefix}base_scan"
            scan.angle_min, scan.angle_max = float(ANGLES[0]), float(ANGLES[-1])
            scan.angle_increment, scan.time_increment = math.tau / 1024, 0.1 / 1024
            self.scans.publish(scan)


class Operator(Watcher):
    def __init__(self, graph):
        super().__init__(graph)
        self.goals = {}

    def send(self, name, x, y):
        """Gives a goal, as often as it takes to be heard."""
        goal, node = pose_at(x, y), self.graph.node
        if name not in self.goals:
            self.goals[name] = node.create_publisher(PoseStamped, f"/{name}/goal_pose", RELIABLE)
        timer = node.create_timer(0.3, lambda: self.goals[name].publish(goal))
        self.until_state(name, lambda state: state.goal.position == goal.pose.position, "to take its goal")
        timer.cancel()


def least_gap(tracks, kinds):
    """The nearest that any robot came to a wall or to another, m."""
    times = np.arange(min(track[0][0] for track in tracks), max(track[-1][0] for track in tracks), 0.02)
    paths = [
        np.stack([np.interp(times, *np.array(track)[:, [0, axis]].T) for axis in (1, 2)], axis=1) for track in tracks
    ]
    gaps = []
    for one, (path, kind) in enumerate(zip(paths, kinds, strict=True)):
        gaps.append(min(wall_distance(x, y) for x, y in np.unique(path, axis=0)) - RADIUS[kind])
        gaps += [np.hypot(*(path - paths[other]).T).min() - RADIUS[kind] - RADIUS[kinds[other]] for other in range(one)]
    return min(gaps)


if __name__ == "__main__":
    name, kind, *start, track_file = sys.argv[1:]
    rclpy.init()
    node = rclpy.create_node("base", namespace=name, start_parameter_services=False, enable_rosout=False)
    base = Base(node, name, kind, [float(number) for number in start], "simulated_scan")
    with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        rclpy.spin(node)
    np.save(track_file, base.track)
