"""The agent's pose sources, its frames, and its mode for other people's commands."""

import math

import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import LaserScan
from swarm_nav_msgs.msg import Status
from tf2_msgs.msg import TFMessage

from graph import BEST_EFFORT, LATCHED, PATIENCE, RELIABLE
from swarm import FENCE, TWO_ROOMS, TunedSwarm, Watcher, place, pose_at, robot, write_scenario, yaw_of


def link(parent, child, x=0.0, y=0.0, yaw=0.0):
    transform = TransformStamped(child_frame_id=child)
    transform.header.frame_id = parent
    transform.transform.translation.x, transform.transform.translation.y = float(x), float(y)
    transform.transform.rotation = pose_at(0, 0, yaw).pose.orientation
    return transform


class ParkedRobot(Watcher):
    """A base that stands in the fence at `TRUTH`, far from its odometry's origin, and an agent for it."""

    TRUTH = (1.5, 0.8, 0.5)
    ODOMETRY = (4, -1, 0.5)
    MOUNT = 0.2

    def __init__(self, graph, prefix="", qos=RELIABLE, upside_down=False, start=TRUTH, **parameters):
        super().__init__(graph)
        self.prefix, self.turn, self.has_scans = prefix, -1 if upside_down else 1, True
        self.tf = "/tf" if prefix else "/a/tf"
        scenario = write_scenario(graph.folder, [robot("a", start)], obstacles=FENCE)
        self.parameters = {"scenario": scenario, **parameters}
        self.start_agent()
        self.odometry = graph.node.create_publisher(Odometry, "/a/odom", qos)
        self.scans = graph.node.create_publisher(LaserScan, "/a/scan", qos)
        mount = link(f"{prefix}base", f"{prefix}laser", x=self.MOUNT)
        if upside_down:
            mount.transform.rotation.x, mount.transform.rotation.w = 1.0, 0.0
        graph.node.create_publisher(TFMessage, f"{self.tf}_static", LATCHED).publish(TFMessage(transforms=[mount]))
        graph.node.create_timer(0.1, self.publish)

    def start_agent(self):
        self.agent = self.graph.start_node("agent", "a", **self.parameters)

    def publish(self):
        odometry = Odometry(child_frame_id=f"{self.prefix}base")
        odometry.header.stamp = self.graph.node.get_clock().now().to_msg()
        odometry.header.frame_id = f"{self.prefix}odom"
        odometry.pose.pose = pose_at(*self.ODOMETRY).pose
        self.odometry.publish(odometry)

        scan = LaserScan(angle_min=-2.0, angle_increment=0.02, range_min=0.02, range_max=8.0)
        scan.header.stamp, scan.header.frame_id = odometry.header.stamp, f"{self.prefix}laser"
        x, y, yaw = self.TRUTH
        x, y = x + self.MOUNT * math.cos(yaw), y + self.MOUNT * math.sin(yaw)
        for beam in range(201):
            angle = yaw + self.turn * (beam * 0.02 - 2) + 1e-9
            dx, dy = math.cos(angle), math.sin(angle)
            scan.ranges.append(min((math.copysign(3, dx) - x) / dx, (math.copysign(2, dy) - y) / dy))
        if self.has_scans:
            self.scans.publish(scan)

    def until_found(self):
        def is_found(state):
            return state.status.code == Status.IDLE and math.dist(place(state.pose), self.TRUTH[:2]) < 0.03

        return self.until_state("a", is_found, "to know where it is")


@pytest.mark.parametrize(
    ("prefix", "qos", "upside_down"), [("a/", BEST_EFFORT, False), ("", RELIABLE, True)], ids=["prefixed", "plain"]
)
def test_scan_matching_with_either_kind_of_frames(graph, prefix, qos, upside_down):
    shared, own = graph.listen(TFMessage, "/tf", RELIABLE), graph.listen(TFMessage, "/a/tf", RELIABLE)
    parked = ParkedRobot(graph, prefix, qos, upside_down, start=(1.3, 0.9, 0.4))
    assert 0 < parked.until_found().pose_error < 0.2
    shared.clear()
    own.clear()
    graph.until(lambda: shared and (prefix or own), "transforms")

    origin = (shared if prefix else own)[-1].transforms[0]
    assert (origin.header.frame_id, origin.child_frame_id) == ("map", f"{prefix}odom")
    assert (origin.transform.translation.x, origin.transform.translation.y) == pytest.approx((-2.5, 1.8), abs=0.06)
    children = [transform.child_frame_id for transform in shared[-1].transforms]
    assert children == (["a/odom"] if prefix else ["a/odom", "a/base", "a/laser"])

    parked.has_scans = False
    parked.until_status("a", Status.BLIND)


def test_a_wrong_start_is_lost_until_it_gets_an_initial_pose(graph):
    parked = ParkedRobot(graph, start=(-1, -0.5, 1.5))
    parked.until_report("a: agent", "the scan disagrees with the map")
    assert not parked.states
    given = PoseWithCovarianceStamped()
    given.pose.pose = pose_at(1.4, 0.7, 0.6).pose
    graph.publisher(PoseWithCovarianceStamped, "/a/initialpose").publish(given)
    parked.until_found()


def test_a_restarted_agent_remembers_where_it_is(graph):
    # The fence looks the same from the opposite corner, so only memory can tell.
    parked = ParkedRobot(graph, start=(-1.5, -0.8, 0.5 - math.pi), pose_file=graph.folder / "pose.json")
    parked.until_status("a", Status.IDLE)
    given = PoseWithCovarianceStamped()
    given.pose.pose = pose_at(*parked.TRUTH).pose
    graph.publisher(PoseWithCovarianceStamped, "/a/initialpose").publish(given)
    first = parked.until_found().incarnation
    graph.spin(2.5)
    parked.agent.kill()
    parked.start_agent()
    state = parked.until_state("a", lambda state: state.incarnation != first, "to be back")
    assert place(state.pose) == pytest.approx(parked.TRUTH[:2], abs=0.03)


@pytest.mark.parametrize("prefix", ["a/", ""], ids=["prefixed", "plain"])
def test_a_pose_from_tf(graph, prefix):
    parked = ParkedRobot(graph, prefix, pose_source="tf", pose_error=0.07)
    parked.until_report("a: agent", "no transform from `map`")
    transforms = graph.publisher(TFMessage, parked.tf)
    origin = TFMessage(transforms=[link("map", f"{prefix}odom", -2.5, 1.8)])
    graph.node.create_timer(0.1, lambda: transforms.publish(origin))
    state = parked.until_found()
    assert state.pose_error == pytest.approx(0.07, abs=0.005) and yaw_of(state.pose.orientation) == pytest.approx(0.5)
    origin.transforms[0].transform.translation.x -= 1
    parked.until_status("a", Status.LOST)


def test_a_pose_from_a_topic_is_checked_against_the_scan(graph):
    parked = ParkedRobot(graph, pose_source="topic", pose_error=0.02)
    graph.publisher(PoseStamped, "/a/pose").publish(pose_at(*parked.TRUTH))
    poses, sure = graph.publisher(PoseWithCovarianceStamped, "/a/pose_with_covariance"), PoseWithCovarianceStamped()
    sure.pose.pose = pose_at(*parked.TRUTH).pose
    sure.pose.covariance[0] = 0.03**2
    graph.node.create_timer(0.1, lambda: poses.publish(sure))
    parked.until_found()
    parked.until_state("a", lambda state: state.pose_error == pytest.approx(0.09, abs=0.005), "to use the covariance")
    sure.pose.pose.position.x += 1
    sure.pose.covariance[0] = 1e-8
    parked.until_status("a", Status.LOST)
    parked.until_report("a: agent", "the scan disagrees with the map")


def test_robots_that_localise_themselves_swap_rooms(graph):
    robots = [robot("a", (-1.5, 1), (1.5, 0)), robot("b", (1.5, 1, 3.14), (-1.5, 0))]
    swarm = TunedSwarm(graph, write_scenario(graph.folder, robots, obstacles=TWO_ROOMS), pose_source="scan")
    assert swarm.until_end()[0] == 0


@pytest.mark.parametrize(("pilot", "kind"), [("twist", Twist), ("twist_stamped", TwistStamped)])
def test_a_pilot_cannot_drive_into_a_wall(graph, pilot, kind):
    scenario = write_scenario(graph.folder, [robot("a", (1.8, 0))], obstacles=FENCE)
    swarm = TunedSwarm(graph, scenario, "--stay", pilot=pilot).until_started()
    commands, command = graph.publisher(kind, "/a/cmd_vel_in"), kind()
    getattr(command, "twist", command).linear.x = 5.0
    timer = graph.node.create_timer(0.1, lambda: commands.publish(command))
    swarm.until_state("a", lambda state: state.pose.position.x > 2.5, "to near the wall")
    graph.spin(2)
    timer.cancel()
    swarm.until_status("a", Status.IDLE)
    swarm.stop()


def test_parameters_and_remapping_work_as_in_any_node(graph):
    commands = graph.listen(TwistStamped, "/elsewhere")
    graph.start_node("agent", "r0", remap=["cmd_vel_raw:=/elsewhere"], scenario="circle", pose_error=1)
    values = graph.call(GetParameters, "/r0/agent/get_parameters", names=["scenario", "pose_source"]).values
    assert [value.string_value for value in values] == ["circle", "scan"]
    assert graph.until(lambda: commands, "a command")[0].twist == Twist()


@pytest.mark.parametrize(
    ("namespace", "parameters", "cause"),
    [
        ("r0", {"scenario": "nowhere"}, "no such file"),
        ("stranger", {}, "namespace must be its robot's name"),
        ("r0", {"pose_source": "gps"}, "pose_source must be"),
        ("r0", {"pose_error": "small"}, "pose_error must be a finite number"),
        ("r0", {"scanner_mount": [1, 2]}, "[x, y, yaw]"),
        ("", {"robots": ["r0", "r0"]}, "twice"),
    ],
)
def test_bad_parameters_are_named(graph, namespace, parameters, cause):
    agent = graph.start_node("agent", namespace, **{"scenario": "circle"} | parameters)
    assert agent.wait(PATIENCE) == 2 and cause in agent.output
