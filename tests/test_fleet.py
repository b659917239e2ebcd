"""Real robots' nodes, started from a fleet file, among the troubles that real hardware brings."""

import itertools
import json
import math
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TwistStamped
from nav_msgs.msg import Odometry
from swarm_nav_msgs.msg import Status
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from graph import LATCHED, RELIABLE
from lab import MOUNT, RADIUS, Base, Operator, least_gap, transform, write_fleet
from swarm import children, pose_at

YEAR = 365 * 86400


class Fleet(Operator):
    """A station, and robots with stand-in hardware. Each robot is its entry in the fleet file."""

    def __init__(self, graph, *robots, drift=0.05):
        super().__init__(graph)
        self.file = write_fleet(graph.folder, robots)
        graph.start("swarm", "station", self.file)
        self.computers = {it["name"]: graph.start("swarm", "robot", self.file, it["name"]) for it in robots}
        self.bases = {
            it["name"]: Base(
                graph.node, it["name"], it["base"], it["start"], "simulated_scan" if "hokuyo" in it else "scan", drift
            )
            for it in robots
        }

    def until_driving(self, name):
        self.graph.until(lambda: self.bases[name].velocity[0] >= 0.19, f"{name} to drive")

    def until_standing(self, name):
        base = self.bases[name]
        self.graph.until(lambda: abs(np.array(base.track[-20:])[:, 4:]).max() < 0.02, f"{name} to stand")

    def arrives(self, name):
        self.until_status(name, Status.ARRIVED)
        goal = self.states[name].goal.position
        assert math.dist(self.bases[name].pose[:2], (goal.x, goal.y)) < 0.15
        assert least_gap([base.track for base in self.bases.values()], [base.kind for base in self.bases.values()]) > 0

    def process(self, name, executable):
        return next(pid for pid, words in children(self.computers[name]).items() if Path(words[0]).name == executable)

    def run(self, *words):
        command = self.graph.start("swarm", *words)
        self.graph.until(lambda: command.poll() is not None, words[0])
        return command.returncode, command.output


def robot(name="a", base="burger", start=(-2.5, 0, 0), **keys):
    return {"name": name, "base": base, "start": start, **keys}


def test_a_base_that_holds_its_command_stops_within_300_ms_of_its_agents_death(graph):
    fleet = Fleet(graph, robot())
    delays = []
    # A busy machine may hold any one process up, so a slow stop gets another try.
    while len(delays) < 3 and min(delays, default=1) >= 0.3:
        fleet.send("a", 2.5, 0.1 * len(delays))
        fleet.until_driving("a")
        os.kill(fleet.process("a", "agent"), signal.SIGKILL)
        killed_at = time.monotonic()
        graph.until(lambda: fleet.bases["a"].velocity == (0, 0), "the zero")
        delays.append(time.monotonic() - killed_at)
    assert min(delays) < 0.3


def test_a_killed_watchdog_is_replaced_by_one_that_stops_the_base(graph):
    fleet = Fleet(graph, robot())
    fleet.send("a", 2.5, 0)
    fleet.until_driving("a")
    agent = fleet.process("a", "agent")
    os.kill(fleet.process("a", "watchdog"), signal.SIGKILL)
    os.kill(agent, signal.SIGSTOP)
    try:
        graph.until(lambda: fleet.bases["a"].velocity == (0, 0), "the zero", 10)
    finally:
        os.kill(agent, signal.SIGCONT)


def test_the_agent_stops_the_base_when_its_watchdog_hangs(graph):
    fleet = Fleet(graph, robot(base="kobuki"))
    fleet.send("a", -1.0, 0)
    fleet.until_driving("a")
    watchdog = fleet.process("a", "watchdog")
    os.kill(watchdog, signal.SIGSTOP)
    try:
        graph.until(lambda: fleet.bases["a"].velocity == (0, 0), "the zero", 5)
    finally:
        os.kill(watchdog, signal.SIGCONT)
    fleet.arrives("a")
    assert fleet.computers["a"].interrupt() == 0
    assert not list((graph.folder / "tmp").glob("*/pose.json"))


def test_a_restarted_agent_drives_on_from_where_the_robot_is(graph):
    fleet = Fleet(graph, robot(base="kobuki"))
    fleet.send("a", -0.8, 0.6)
    graph.until(lambda: fleet.bases["a"].pose[0] > -1.5, "a metre's drive")
    before = fleet.states["a"].incarnation
    os.kill(fleet.process("a", "agent"), signal.SIGKILL)
    graph.until(lambda: fleet.states["a"].incarnation != before, "the new agent")
    fleet.send("a", -0.7, 0.6)
    fleet.arrives("a")


@pytest.mark.distro
def test_unlike_robots_with_wrong_clocks_work_and_show_in_one_tree(graph):
    """Plain and prefixed frames, best effort and reliable, Twist and TwistStamped."""
    fleet = Fleet(
        graph,
        robot("a", start=(-2, -0.6, 0)),
        robot("b", "turtlebot4", (-0.8, -0.6, 3.1)),
        robot("c", "kobuki", (1, 0, 0)),
    )
    offsets = {"a": 2, "b": -2, "c": YEAR}
    for name, offset in offsets.items():
        fleet.bases[name].clock_offset = offset
    links = [graph.listen(TFMessage, "/tf"), graph.listen(TFMessage, "/tf_static", LATCHED)]
    for name, goal in {"a": (-0.8, -0.6), "b": (-2, -0.6), "c": (2, 0.5)}.items():
        fleet.send(name, *goal)
    for name, offset in offsets.items():
        fleet.arrives(name)
        fleet.until_report(f"{name}: base clock", "ahead of" if offset > 0 else "behind")

    parents = {link.child_frame_id: link.header.frame_id for it in itertools.chain(*links) for link in it.transforms}
    for name in offsets:
        meshes = graph.listen(MarkerArray, f"/{name}/scan_mesh", RELIABLE)
        frame = graph.until(meshes.copy, "a mesh")[0].markers[0].header.frame_id
        assert [frame, parents[frame], parents[parents[frame]]] == [
            f"{name}/{it}" for it in ("base_scan", "base_link", "odom")
        ]
        assert parents[f"{name}/odom"] == "map"


def test_a_jump_of_the_map_frame_makes_no_spike_and_frees_no_space(graph):
    fleet = Fleet(graph, robot(start=(-1.5, 0, 0), pose_source="tf", pose_error=0.03), drift=0)
    base, origin = fleet.bases["a"], [-1.5, 0, 0]
    graph.node.create_timer(
        0.1, lambda: base.transforms.publish(TFMessage(transforms=[transform(base.stamp(), "map", "a/odom", *origin)]))
    )
    commands = graph.listen(TwistStamped, "/a/cmd_vel_raw", RELIABLE)
    fleet.send("a", 1.0, 0)
    graph.until(lambda: base.pose[0] > -0.2, "the doorway")
    origin[0] += 0.5
    fleet.until_status("a", Status.LOST)
    fleet.until_standing("a")
    directions = np.arange(16) * math.tau / 16
    body = base.pose[0] * np.cos(directions) + base.pose[1] * np.sin(directions) + RADIUS["burger"]
    assert (body <= fleet.states["a"].held.reach).all()
    origin[0] -= 0.5
    fleet.arrives("a")
    speeds = np.array([command.twist.linear.x for command in commands])
    assert np.diff(speeds).max() < 0.11
    assert speeds.max() <= 0.21


def test_a_confident_pose_that_is_a_metre_off_stops_the_robot(graph):
    fleet = Fleet(graph, robot(start=(-1.5, 0, 0), pose_source="topic", pose_error=0.02))
    base, error = fleet.bases["a"], [0.0]
    poses = graph.node.create_publisher(PoseWithCovarianceStamped, "/a/pose_with_covariance", RELIABLE)

    def publish():
        message = PoseWithCovarianceStamped()
        message.header.stamp, message.header.frame_id = base.stamp(), "map"
        message.pose.pose = pose_at(base.pose[0] + error[0], *base.pose[1:]).pose
        message.pose.covariance[0] = message.pose.covariance[7] = 1e-9
        poses.publish(message)

    graph.node.create_timer(0.1, publish)
    fleet.send("a", 2, 0)
    fleet.until_driving("a")
    error[0] = -1.0
    fleet.until_report("a: agent", "the scan disagrees with the map")
    fleet.until_standing("a")
    assert fleet.states["a"].status.code == Status.LOST


def test_readings_follow_rep_117_and_a_blind_robot_stops(graph):
    fleet = Fleet(graph, robot())
    base = fleet.bases["a"]

    def mix(*codes):
        base.spoil = lambda ranges: np.where(np.arange(682) % 5 == 0, np.resize(codes, 682), ranges)

    mix(0, math.nan, math.inf)
    fleet.send("a", 2.5, 0)
    fleet.until_driving("a")
    # Something is too near to measure.
    mix(0, math.nan, math.inf, -math.inf)
    fleet.until_standing("a")
    assert base.pose[0] < 0
    mix(0, math.nan, math.inf)
    fleet.until_driving("a")
    base.spoil = lambda ranges: np.resize([0, math.nan], 682)
    fleet.until_status("a", Status.BLIND)
    fleet.until_standing("a")


def test_a_scanner_that_falls_silent_vanishes_and_returns(graph, tmp_path):
    fleet = Fleet(graph, robot(hokuyo={"serial_port": tmp_path / "urg"}, scanner_mount=[MOUNT, 0, 0]))
    scanner = graph.start_node("urg_emulator", "a", serial_port=tmp_path / "urg")
    fleet.send("a", -1.2, 0)
    fleet.until_driving("a")
    driver = fleet.process("a", "urg_driver")
    fleet.bases["a"].spoil = lambda ranges: None
    fleet.until_status("a", Status.BLIND)
    fleet.until_standing("a")
    scanner.interrupt()
    fleet.until_report("a: scanner", "plug the scanner in")
    fleet.bases["a"].spoil = lambda ranges: ranges
    graph.start_node("urg_emulator", "a", serial_port=tmp_path / "urg")
    fleet.arrives("a")
    assert fleet.process("a", "urg_driver") == driver
    assert fleet.run("doctor") == (0, "Robots: a\nNothing is wrong.\n")


VIEWER = """
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray
rclpy.init()
node = rclpy.create_node("viewer")
for kind, topic in [(MarkerArray, "/a/scan_mesh"), (TFMessage, "/tf"), (DiagnosticArray, "/diagnostics")]:
    node.create_subscription(kind, topic, lambda _, topic=topic: print(topic, flush=True), 5)
rclpy.spin(node)
"""


def test_a_frozen_or_killed_viewer_does_not_change_the_control_period(graph):
    fleet = Fleet(graph, robot())
    fleet.until_status("a", Status.IDLE)
    viewer = graph.start(sys.executable, "-c", VIEWER)
    graph.until(lambda: all(topic in viewer.output for topic in ("mesh", "tf", "diagnostics")), "the viewer")
    commands = graph.listen(TwistStamped, "/a/cmd_vel_raw", RELIABLE)
    # Frozen for longer than the queue of /tf lasts.
    for misfortune, count in [(signal.SIGSTOP, 130), (signal.SIGKILL, 30)]:
        viewer.send_signal(misfortune)
        commands.clear()
        graph.until(lambda count=count: len(commands) >= count, "commands")
        periods = np.diff([command.header.stamp.sec + command.header.stamp.nanosec * 1e-9 for command in commands])
        assert np.median(periods[-25:]) == pytest.approx(0.1, abs=0.005)
        assert periods.mean() < 0.11


def test_stop_and_resume_from_the_command_line(graph):
    fleet = Fleet(graph, robot(), robot("b", "kobuki", (2, 0, 0)))
    fleet.send("a", -0.7, 1.0)
    fleet.until_driving("a")
    assert fleet.run("stop") == (0, "Stopped: a, b\n")
    fleet.until_status("a", Status.STOPPED)
    fleet.until_standing("a")
    assert fleet.run("doctor") == (1, "Robots: a, b\n- the fleet is stopped, until `swarm resume`\n")
    assert fleet.run("resume") == (0, "Resumed: a, b\n")
    fleet.arrives("a")
    assert fleet.computers["b"].interrupt() == 0
    code, output = fleet.run("stop")
    assert (code, "Not confirmed: b" in output) == (1, True)


def test_the_doctor_names_what_is_wrong(graph):
    names = ["typed", "picky", "deaf", "loose", "late", "twin", "absent"]
    extras = {"typed": {"stamped": False}, "picky": {"command_topic": "go"}, "deaf": {"scan_topic": "lidar"}}
    extras["loose"] = {"pose_source": "tf"}
    robots = [robot(name, start=(-2.5 + 0.7 * index, 0, 0), **extras.get(name, {})) for index, name in enumerate(names)]
    fleet = Fleet(graph, *robots)
    graph.listen(TwistStamped, "/picky/go", LATCHED)
    fleet.bases["late"].clock_offset = -30
    graph.start("swarm", "robot", fleet.file, "twin")
    graph.node.create_publisher(Odometry, "/twin/odom", RELIABLE)
    fleet.until_report("picky: watchdog", "QoS")
    fleet.until_status("twin", Status.IDLE)
    fleet.computers["absent"].interrupt()

    code, output = fleet.run("doctor", "--seconds=8")
    assert code == 1
    for finding in [
        "typed: watchdog: test takes TwistStamped on /typed/cmd_vel, but the watchdog sends Twist: set `stamped: true`",
        "picky: watchdog: QoS mismatch",
        "deaf: nothing publishes /deaf/lidar",
        'loose: the tf chain is broken between "map" and "loose/odom"',
        "late: the clock of its base is 30.0 s behind",
        "twin: two robots have this name",
        "twin: both test and test publish /twin/odom",
        "absent: its agent is not running",
    ]:
        assert finding in output


def test_node_lists_restart_everything_and_name_a_wrong_robot(graph):
    file = write_fleet(graph.folder, [robot(hokuyo={"serial_port": "/dev/hokuyo"}, scanner_mount=[0, 0, 0])])
    listing = graph.start("swarm", "robot", file, "a", "--list")
    assert listing.wait(60) == 0
    programs = {program["executable"]: program["respawn"] for program in json.loads(listing.output)["programs"]}
    assert programs == {"watchdog": True, "agent": True, "urg_driver": True}
    wrong = graph.start("swarm", "robot", file, "b")
    assert wrong.wait(60) == 2
    assert 'no robot "b"; its robots are a' in wrong.output


def test_a_scenario_can_run_its_scans_through_the_driver(graph, tmp_path):
    scenario = {"unmapped": [[[0.6, -0.1], [0.8, -0.1], [0.8, 0.3], [0.6, 0.3]]]}
    scenario["robots"] = [{"name": "a", "start": [0, 0, 0], "goal": [1.4, 0]}]
    (tmp_path / "box.yaml").write_text(json.dumps(scenario))
    run = graph.start("swarm", "up", tmp_path / "box.yaml", "--urg-driver")
    graph.until(lambda: run.poll() is not None, "the run's end", 120)
    assert run.returncode == 0
    assert "streaming from SOKUIKI Sensor URG-04LX" in run.output
