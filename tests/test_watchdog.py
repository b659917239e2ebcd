"""The watchdog and the fleet stop."""

import math
import subprocess
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from swarm_nav_msgs.msg import StopState

from graph import LATCHED, RELIABLE


class Robot:
    """A mind that repeats `wish`, and a base that keeps its last command."""

    def __init__(self, graph, name, kind=TwistStamped):
        self.graph = graph
        self.wish = (0.2, 0.5)
        self.velocity = None
        self.commands = []
        self.publisher = graph.node.create_publisher(TwistStamped, f"/{name}/cmd_vel_raw", RELIABLE)
        graph.node.create_subscription(kind, f"/{name}/cmd_vel", self.obey, RELIABLE)
        graph.node.create_timer(0.05, self.think)

    def think(self):
        if self.wish:
            command = TwistStamped()
            command.twist.linear.x, command.twist.angular.z = self.wish
            self.publisher.publish(command)

    def obey(self, command):
        twist = getattr(command, "twist", command)
        self.velocity = (twist.linear.x, twist.angular.z)
        self.commands.append(command)

    def reaches(self, velocity):
        self.graph.until(lambda: self.velocity == pytest.approx(velocity), f"the velocity {velocity}")

    def stands(self):
        """Only zeros come, from now on."""
        self.reaches((0, 0))
        self.commands.clear()
        self.graph.until(lambda: len(self.commands) >= 20, "more commands")
        assert all(command.twist == Twist() for command in self.commands)


def seconds(command):
    return command.header.stamp.sec + command.header.stamp.nanosec * 1e-9


def test_a_base_stops_within_300_ms_of_the_last_command(graph):
    graph.start_node("watchdog", "r0")
    robot = Robot(graph, "r0")
    delays = []
    # The best of a few, since a busy machine may hold any one process up.
    for _ in range(3):
        robot.wish = (0.2, 0.5)
        robot.reaches((0.2, 0.5))
        robot.wish = None
        graph.spin(0.1)
        robot.reaches((0, 0))
        last = max(index for index, command in enumerate(robot.commands) if command.twist != Twist())
        delays.append(seconds(robot.commands[last + 1]) - seconds(robot.commands[last]))
    assert 0.2 < min(delays) < 0.3


def test_commands_are_clamped_and_those_that_are_not_numbers_dropped(graph):
    graph.start_node("watchdog", "r0", stamped=False, max_reverse_speed=0, max_turn_rate=1)
    robot = Robot(graph, "r0", Twist)
    for wish, velocity in [((9.0, -9.0), (0.22, -1)), ((-0.1, 0.3), (0, 0.3)), ((math.nan, 0.3), (0, 0))]:
        robot.wish = wish
        robot.reaches(velocity)
    assert all(math.isfinite(command.linear.x) for command in robot.commands)


def test_ctrl_c_stops_every_base_even_under_a_stalled_simulated_clock(graph):
    watchdog = graph.start_node("watchdog", robots=["a", "b"], use_sim_time=True)
    a, b = Robot(graph, "a"), Robot(graph, "b")
    a.reaches((0.2, 0.5))
    a.wish = None
    a.reaches((0, 0))
    b.reaches((0.2, 0.5))
    assert watchdog.interrupt() == 0
    b.reaches((0, 0))


@pytest.mark.distro
@pytest.mark.parametrize(("stamped", "kind", "advice"), [(True, Twist, "false"), (False, TwistStamped, "true")])
def test_the_wrong_command_type_names_the_setting(graph, stamped, kind, advice):
    watchdog = graph.start_node("watchdog", "r0", stamped=stamped)
    graph.listen(kind, "/r0/cmd_vel")
    reports = graph.listen(DiagnosticArray, "/diagnostics")
    graph.until(lambda: f"set `stamped: {advice}`" in watchdog.output, "the advice in the log")
    graph.until(lambda: any("stamped" in it.status[0].message for it in reports), "the advice in /diagnostics")


def test_a_stop_outlives_restarts_and_old_messages(graph):
    def start_all():
        robots = [graph.start_node("watchdog", name) for name in "ab"]
        return [*robots, graph.start_node("watchdog", "swarm", fleet=["a", "b"])]

    watchdogs = start_all()
    a, b = Robot(graph, "a"), Robot(graph, "b")
    stopped = graph.listen(Bool, "/a/stopped", LATCHED)
    a.reaches((0.2, 0.5))
    b.reaches((0.2, 0.5))
    assert graph.call(Trigger, "/swarm/stop_fleet").success
    a.stands()
    b.stands()
    assert stopped[-1].data

    for watchdog in watchdogs:
        watchdog.kill()
        watchdog.wait()
    graph.spin(0.3)
    a.velocity = None
    start_all()
    old = graph.publisher(StopState, "/swarm/stop_state")
    graph.node.create_timer(0.1, lambda: old.publish(StopState(released=[1, 2, 3])))
    a.stands()

    graph.call(Trigger, "/b/resume_fleet")
    a.reaches((0.2, 0.5))
    graph.until(lambda: not stopped[-1].data, "word of the resume")


def test_a_stop_on_the_same_machine_needs_no_discovery(graph):
    for name in "ab":
        graph.start_node("watchdog", name)
    robots = [Robot(graph, name) for name in "ab"]
    for robot in robots:
        robot.reaches((0.2, 0.5))
    graph.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "OFF"
    stop = graph.start("swarm", "stop")
    for robot in robots:
        robot.stands()
    assert stop.wait(60) == 1 and "one on this machine was told" in stop.output


def test_the_doctor_finds_a_stop_that_only_the_station_holds(graph):
    graph.start_node("watchdog", "swarm", fleet=["a"])
    graph.call(Trigger, "/swarm/stop_fleet")
    doctor = graph.start("swarm", "doctor")
    assert doctor.wait(60) == 1 and "the fleet is stopped" in doctor.output


def test_a_robot_stands_while_it_does_not_hear_the_station(graph):
    graph.start_node("watchdog", "a", station_timeout=1)
    robot = Robot(graph, "a")
    robot.stands()
    station = graph.start_node("watchdog", "swarm", fleet=["a"])
    robot.reaches((0.2, 0.5))
    station.kill()
    silent_since = time.monotonic()
    graph.until(lambda: time.monotonic() > silent_since + 1.5, "the time-out")
    robot.stands()


def test_a_damaged_state_file_counts_as_a_stop(graph, tmp_path):
    (tmp_path / "stop.json").write_text('{"stops": [12')
    watchdog = graph.start_node("watchdog", "a", state_file=tmp_path / "stop.json")
    Robot(graph, "a").stands()
    assert "stop.json" in watchdog.output


def test_a_bad_parameter_is_named(graph):
    watchdog = graph.start_node("watchdog", max_speed=-1)
    assert watchdog.wait(60) == 2
    assert "max_speed" in watchdog.output


def test_a_command_ends_even_if_the_middleware_hangs_on_the_way_out(graph):
    graph.start_node("watchdog", "a")
    Robot(graph, "a").reaches((0.2, 0.5))
    hang = graph.folder / "hang.so"
    source = "int rcl_node_fini(void) { for (;;); }"
    subprocess.run(["cc", "-shared", "-x", "c", "-o", hang, "-"], input=source, text=True, check=True)
    stop = graph.start("env", f"LD_PRELOAD={hang}", "swarm", "stop")
    assert (stop.wait(60), stop.output) == (0, "Stopped: a\n")
