"""The topics, actions and services that a user's own node works with."""

import itertools
import math

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.action import ActionClient
from sensor_msgs.msg import LaserScan
from swarm_nav_msgs.action import Navigate
from swarm_nav_msgs.msg import Status
from swarm_nav_msgs.srv import PlanRoute
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from graph import LATCHED, RELIABLE
from swarm import BRISK, TWO_ROOMS, Swarm, place, pose_at, robot, write_scenario, yaw_of

STARTS = {"a": (-1, 1), "b": (-2, -1), "no": (2, -1)}


@pytest.fixture
def swarm(graph):
    robots = [robot(name, start) for name, start in STARTS.items()]
    robots[2]["model"] = BRISK | {"radius": 0.45}
    swarm = Swarm(graph, write_scenario(graph.folder, robots, obstacles=TWO_ROOMS), "--stay").until_started()
    yield swarm
    swarm.stop()


class Driver:
    def __init__(self, graph, name, kind=Navigate, action="navigate"):
        self.graph, self.kind, self.feedback = graph, kind, []
        self.client = ActionClient(graph.node, kind, f"/{name}/{action}")
        graph.until(self.client.server_is_ready, "the action server")

    def send(self, pose, **fields):
        self.feedback.clear()
        sent = self.client.send_goal_async(
            self.kind.Goal(pose=pose, **fields), lambda it: self.feedback.append(it.feedback)
        )
        return self.graph.result(sent, "the goal to be taken")

    def outcome(self, goal):
        answer = self.graph.result(goal.get_result_async(), "the goal to end")
        return answer.status, answer.result


@pytest.mark.distro
def test_every_robot_is_heard_and_a_goal_is_reached(graph, swarm):
    for name, start in STARTS.items():
        state = swarm.until_status(name, Status.IDLE)
        assert state.header.frame_id == "map"
        assert place(state.pose) == pytest.approx(start)
        assert state.radius == (0.45 if name == "no" else 0.15)

    plans = graph.listen(Path, "/a/plan", LATCHED)
    driver = Driver(graph, "a")
    goal = driver.send(pose_at(1, 0, yaw=2))
    moving = swarm.until_state("a", lambda state: state.twist.linear.y < -0.2, "to turn south")
    assert math.atan2(moving.twist.linear.y, moving.twist.linear.x) == pytest.approx(yaw_of(moving.pose.orientation))
    outcome, result = driver.outcome(goal)
    assert (outcome, result.status.code) == (GoalStatus.STATUS_SUCCEEDED, Status.ARRIVED)
    state = swarm.until_status("a", Status.ARRIVED)
    assert math.dist(place(state.pose), (1, 0)) <= 0.15
    assert yaw_of(state.pose.orientation) == pytest.approx(2, abs=0.15)
    distances = [feedback.distance_remaining for feedback in driver.feedback]
    assert max(distances) > 2 and distances[-1] < 0.6
    assert any(plan.poses and math.dist(place(plan.poses[-1].pose), (1, 0)) < 0.15 for plan in plans)
    swarm.until_report("a: agent", "arrived")


@pytest.mark.distro
def test_a_goal_is_cancelled_replaced_or_failed_with_its_reason(graph, swarm):
    driver = Driver(graph, "b")
    goal = driver.send(pose_at(2, 1), any_heading=True)
    swarm.until_state("b", lambda state: math.dist(place(state.pose), STARTS["b"]) > 0.2, "to set off")
    assert graph.result(goal.cancel_goal_async(), "the cancellation").goals_canceling
    assert driver.outcome(goal)[0] == GoalStatus.STATUS_CANCELED
    swarm.until_state("b", lambda state: state.status.code == Status.IDLE and state.twist.linear.y == 0, "to stand")
    stood = swarm.place("b")
    graph.spin(1)
    assert swarm.place("b") == pytest.approx(stood, abs=0.01)

    first = driver.send(pose_at(2, 1))
    outcome, result = driver.outcome(driver.send(pose_at(2, 1, frame="b/odom")))
    assert outcome == GoalStatus.STATUS_ABORTED and 'must be "map"' in result.status.text
    outcome, result = driver.outcome(driver.send(pose_at(0, -1)))
    assert (outcome, result.status.code) == (GoalStatus.STATUS_ABORTED, Status.GOAL_BLOCKED)
    outcome, result = driver.outcome(first)
    assert outcome == GoalStatus.STATUS_ABORTED and "replaced" in result.status.text


def test_nav2s_action_drives_a_robot(graph, swarm):
    driver = Driver(graph, "a", pytest.importorskip("nav2_msgs.action").NavigateToPose, "navigate_to_pose")
    outcome, result = driver.outcome(driver.send(pose_at(0, -1)))
    assert outcome == GoalStatus.STATUS_ABORTED and "goal blocked" in result.error_msg
    outcome, result = driver.outcome(driver.send(pose_at(0, 1)))
    assert (outcome, result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert math.dist(place(driver.feedback[-1].current_pose.pose), (0, 1)) < 0.3


@pytest.mark.distro
def test_the_planner_finds_routes_and_names_its_failures(graph, swarm):
    def plan(name, goal):
        return graph.call(PlanRoute, "/swarm/plan_route", robot=name, start=Point(x=-2.0, y=-1.0), goal=goal)

    answer = plan("a", Point(x=2.0, y=-1.0))
    route = [place(pose.pose) for pose in answer.path.poses]
    assert answer.found and (route[0], route[-1]) == ((-2, -1), (2, -1))
    assert answer.length == pytest.approx(sum(map(math.dist, route, route[1:])))
    (left, right), *others = [leg for leg in itertools.pairwise(route) if leg[0][0] < 0 <= leg[1][0]]
    assert not others and 0.75 <= left[1] + (right[1] - left[1]) * -left[0] / (right[0] - left[0]) <= 1.25

    for name in ("no", ""):
        failure = plan(name, Point(x=2.0, y=-1.0)).failure
        assert failure.code == Status.TOO_NARROW and failure.width == pytest.approx(0.8, abs=0.05)
    assert plan("a", Point(x=0.0, y=-1.0)).failure.code == Status.GOAL_BLOCKED
    assert plan("a", Point(x=1e300)).failure.code == Status.GOAL_OUTSIDE_MAP
    assert "finite" in plan("a", Point(x=math.nan)).failure.text
    assert 'no robot called "z"' in plan("z", Point()).failure.text


@pytest.mark.distro
def test_a_mesh_stands_on_the_scan_that_it_came_from(graph, swarm):
    scans, arrays = graph.listen(LaserScan, "/b/scan"), graph.listen(MarkerArray, "/b/scan_mesh", RELIABLE)

    def pairs():
        meshes = (marker for array in arrays for marker in array.markers if marker.ns == "mesh")
        return next(((scan, mesh) for mesh in meshes for scan in scans if scan.header == mesh.header), None)

    scan, mesh = graph.until(pairs, "a scan and its mesh")
    assert len(scan.ranges) == 682 and scan.ranges[340] == pytest.approx(1.95, abs=0.1)
    assert mesh.type == Marker.TRIANGLE_LIST and len(mesh.points) % 6 == 0 and len(mesh.points) > 6 * 500
    for first in range(0, len(mesh.points), 6):
        quad = mesh.points[first : first + 6]
        beams = [round((math.atan2(point.y, point.x) - scan.angle_min) / scan.angle_increment) for point in quad]
        assert max(beams) - min(beams) == 1
        assert [math.hypot(it.x, it.y) for it in quad] == pytest.approx([scan.ranges[it] for it in beams], abs=1e-4)


def test_rviz_gets_a_map_robots_and_frames_and_can_send_any_robot(graph, swarm):
    maps, roadmaps = graph.listen(OccupancyGrid, "/map", LATCHED), graph.listen(MarkerArray, "/swarm/roadmap", LATCHED)
    arrays, odometry = (
        graph.listen(MarkerArray, "/swarm/markers", RELIABLE),
        graph.listen(Odometry, "/b/odom", RELIABLE),
    )
    moving, fixed = graph.listen(TFMessage, "/tf", RELIABLE), graph.listen(TFMessage, "/tf_static", LATCHED)

    def drawn():
        return {(it.ns, it.id): it for array in arrays[-1:] for it in array.markers if it.action == Marker.ADD}

    def links():
        return {(link.header.frame_id, link.child_frame_id) for it in moving + fixed for link in it.transforms}

    graph.until(lambda: maps and roadmaps and odometry and ("label", 1) in drawn(), "RViz's topics")
    chain = {("map", "b/odom"), ("b/odom", "b/base_footprint"), ("b/base_footprint", "b/laser")}
    graph.until(lambda: chain <= links(), "a tf chain from the map to the scanner")
    info = maps[0].info

    def cell(x, y):
        column, row = (
            int((at - origin) / info.resolution) for at, origin in zip((x, y), place(info.origin), strict=True)
        )
        return maps[0].data[row * info.width + column]

    assert (cell(0, 0), cell(0, 1), cell(-1, 0)) == (100, 0, 0)
    assert len(roadmaps[0].markers[0].points) > 100
    assert len({(it.ns, it.id) for it in arrays[-1].markers}) == len(arrays[-1].markers)
    assert drawn()["label", 1].text == "b: idle" and place(drawn()["body", 1].pose) == STARTS["b"]

    graph.publisher(PointStamped, "/swarm/select").publish(PointStamped(point=Point(x=-1.9, y=-0.9)))
    graph.until(lambda: ("selected", 1) in drawn(), "b to be selected")
    graph.publisher(PoseStamped, "/swarm/goal_pose").publish(pose_at(-1, -1))
    graph.until(lambda: ("plan", 1) in drawn(), "b's plan")
    assert math.dist(place(swarm.until_status("b", Status.ARRIVED).pose), (-1, -1)) <= 0.15
    assert swarm.place("a") == STARTS["a"]
