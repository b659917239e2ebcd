"""No message crashes a node, or moves a robot that should stand."""

import copy
import math

import pytest
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from swarm_nav_msgs.msg import Absence, AgentState, Orders, Status

from swarm import TWO_ROOMS, Swarm, place, pose_at, robot, write_scenario

NONSENSE = [math.nan, math.inf, -1e300]


@pytest.fixture
def swarm(graph):
    scenario = write_scenario(graph.folder, [robot("a", (-1, 1)), robot("b", (-1, 0))], obstacles=TWO_ROOMS)
    swarm = Swarm(graph, scenario, "--stay").until_started()
    yield swarm
    assert swarm.place("b") == (-1, 0)
    graph.publisher(PoseStamped, "/a/goal_pose").publish(pose_at(-0.4, 1))
    swarm.until_state("a", lambda state: state.status.code == Status.ARRIVED, "to work as before")
    swarm.stop()


def send_all(graph, topic, messages):
    publisher = graph.publisher(type(messages[0]), topic)
    for message in messages:
        publisher.publish(message)
        graph.spin(0.05)


def test_bad_goals_odometry_and_scans(graph, swarm):
    goals = [pose_at(x, 0) for x in NONSENSE] + [pose_at(0, 1, math.nan), pose_at(0, 1, frame="odom" * 10_000)]
    send_all(graph, "/a/goal_pose", goals)
    send_all(graph, "/swarm/select", [PointStamped(point=Point(x=x)) for x in NONSENSE])
    swarm.until_report("a: agent input", "goal_pose")

    odometry = [Odometry() for _ in NONSENSE]
    for message, x in zip(odometry, NONSENSE, strict=True):
        message.header.stamp.sec = 2**31 - 1
        message.pose.pose.position.x = message.twist.twist.linear.x = x
    send_all(graph, "/a/odom", odometry)

    usual = {"angle_min": -1.0, "angle_increment": 0.01, "range_min": 0.02, "range_max": 5.0, "ranges": [5.0] * 100}
    changes = [
        {"ranges": []},
        {"ranges": [math.nan] * 100},
        {"ranges": [-1.0] * 100, "time_increment": math.nan},
        {"ranges": [1.0] * 100_001, "angle_increment": 1e-5},
        {"angle_increment": 0.0},
        {"angle_min": math.nan},
        {"range_max": math.nan},
    ]
    scans = [LaserScan(**usual | change) for change in changes]
    scans[2].header.stamp.sec = 2**31 - 1
    send_all(graph, "/a/scan", scans)
    swarm.until_report("a: agent input", "a message on scan is ignored")
    graph.spin(0.5)
    assert swarm.place("a") == (-1, 1)


def test_bad_states_and_orders(graph, swarm):
    real = swarm.until_status("b", Status.IDLE)

    def forged(**fields):
        state = copy.deepcopy(real)
        state.sequence += 10**6
        for name, value in fields.items():
            setattr(state, name, value)
        return state

    states = [forged(pose=pose_at(x, 0).pose) for x in NONSENSE] + [
        forged(name="stranger"),
        forged(radius=-1.0),
        forged(status=Status(code=99)),
        forged(status=Status(code=Status.GOAL_TAKEN, robot="stranger")),
        forged(obstacles=[Point()] * 1000),
        forged(absent=[Absence(name="a")] * 1000),
        forged(has_goal=True, goal=pose_at(1, 1, math.nan).pose, goal_has_heading=True),
        forged(has_goal=True, goal=pose_at(1, 1).pose, goal_tolerance=math.nan),
        AgentState(),
    ]
    send_all(graph, "/swarm/agents", states)
    swarm.until_report("station: planner input", "/swarm/agents")

    ours = swarm.until_status("a", Status.IDLE)
    binding = {"planner": ours.receipt_planner, "sequence": 2**64 - 1, "has_session": True, "session": ours.session}
    orders = [Orders(**binding, waypoints=[Point(x=x)], open=[True]) for x in NONSENSE] + [
        Orders(**binding, waypoints=[Point()] * 1000, open=[True] * 1000),
        Orders(**binding, waypoints=[Point()]),
        Orders(**binding, first=2**32 - 1),
    ]
    send_all(graph, "/a/orders", orders)
    swarm.until_report("a: agent input", "orders")
    swarm.until_state("b", lambda state: place(state.pose) == (-1, 0), "to be heard again")
    assert swarm.place("a") == (-1, 1)


def test_a_flood_of_states(graph, swarm):
    old = swarm.until_status("b", Status.IDLE)
    flood = graph.publisher(AgentState, "/swarm/agents", listeners=5)
    graph.publisher(PoseStamped, "/a/goal_pose").publish(pose_at(-2, 1))
    for _ in range(100):
        for _ in range(200):
            flood.publish(old)
        graph.executor.spin_once(timeout_sec=0)
    swarm.until_status("a", Status.ARRIVED)
    graph.publisher(PoseStamped, "/a/goal_pose").publish(pose_at(-1, 1))
    swarm.until_status("a", Status.DRIVING)
