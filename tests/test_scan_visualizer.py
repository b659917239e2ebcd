"""The scan visualizer, against RViz's rules and the scan that it was given."""

import math

import pytest
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from graph import BEST_EFFORT, LATCHED, RELIABLE


def laser_scan(ranges, angle_increment=0.01):
    scan = LaserScan(angle_min=-0.5, angle_increment=angle_increment, range_min=0.02, range_max=5.6, ranges=ranges)
    scan.header.frame_id = "laser"
    return scan


WALL = laser_scan([0.5 / math.cos(beam * 0.01 - 0.5) for beam in range(101)])


class View:
    def __init__(self, graph, name, qos=RELIABLE):
        self.graph = graph
        self.scans = graph.publisher(LaserScan, f"/{name}/scan", qos)
        self.arrays = graph.listen(MarkerArray, f"/{name}/scan_mesh", RELIABLE)

    def of(self, scan):
        """The markers that are drawn for `scan`, by key."""
        scan.header.stamp.sec += 1 + len(self.arrays)
        timer = self.graph.node.create_timer(0.1, lambda: self.scans.publish(scan))
        self.graph.until(lambda: self.arrays and self.arrays[-1].markers[0].header.stamp == scan.header.stamp, "a mesh")
        timer.cancel()
        markers = self.arrays[-1].markers
        assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
        drawn = {(marker.ns, marker.id): marker for marker in markers if marker.action == Marker.ADD}
        for marker in drawn.values():
            assert min(marker.scale.x, marker.scale.y, marker.scale.z, marker.color.a) > 0
            assert all(math.isfinite(point.x + point.y + point.z) for point in marker.points)
            if marker.type == Marker.TRIANGLE_LIST:
                assert marker.points
                assert len(marker.points) % 3 == 0
                assert len(marker.colors) in (0, len(marker.points))
        return drawn


@pytest.mark.parametrize("qos", [BEST_EFFORT, RELIABLE], ids=["best effort", "reliable"])
def test_the_mesh_stands_on_the_readings(graph, qos):
    graph.start_node("scan_visualizer", "r0")
    ranges = [1.0, 1.0, 1.0, 3.0, 3.0, math.nan, 5.5, 5.5, math.inf, 0.0, 0.007, -math.inf, 2.0]
    markers = View(graph, "r0", qos).of(laser_scan(ranges))
    mesh = markers["mesh", 0]
    assert mesh.header.frame_id == "laser"
    beams = [round((math.atan2(point.y, point.x) + 0.5) / 0.01) for point in mesh.points]
    assert [sorted(set(beams[first : first + 6])) for first in range(0, len(beams), 6)] == [
        [0, 1],
        [1, 2],
        [3, 4],
        [6, 7],
    ]
    assert [math.hypot(point.x, point.y) for point in mesh.points] == pytest.approx([ranges[beam] for beam in beams])
    assert mesh.colors[0].r > 2 * mesh.colors[0].g
    assert mesh.colors[-1].g > 2 * mesh.colors[-1].r
    assert len(markers["flat", 0].points) == 12
    assert markers["range", 0].text == "1.00 m"


def test_what_is_gone_is_deleted_and_nonsense_is_survived(graph):
    visualizer = graph.start_node("scan_visualizer", robots=["a", "b"], prefix_frames=True)
    a, b = View(graph, "a"), View(graph, "b")
    assert a.of(WALL)["mesh", 0].header.frame_id == "a/laser"
    assert set(a.of(laser_scan([math.nan] * 9))) == {("robot", 0), ("heading", 0)}
    b.of(WALL)
    b.scans.publish(laser_scan([1.0] * 9, math.nan))
    graph.until(lambda: "cannot draw a scan" in visualizer.output, "a complaint")
    assert b.of(WALL)["mesh", 0].header.frame_id == "b/laser"


def test_a_robot_that_drives_at_a_wall_is_warned(graph):
    graph.start_node("scan_visualizer", "r0", radius=0.2)
    view = View(graph, "r0")
    assert ("warning", 0) not in view.of(WALL)

    mount = TransformStamped(child_frame_id="laser")
    mount.header.frame_id = "base"
    mount.transform.translation.x = 0.1
    graph.publisher(TFMessage, "/r0/tf_static", LATCHED).publish(TFMessage(transforms=[mount]))
    odometry = Odometry(child_frame_id="base")
    odometry.twist.twist.linear.x = 0.41
    publisher = graph.publisher(Odometry, "/r0/odom")
    graph.node.create_timer(0.1, lambda: publisher.publish(odometry))
    graph.until(
        lambda: view.of(WALL)["robot", 0].pose.position.x == pytest.approx(-0.1), "the robot behind its scanner"
    )
    assert view.of(WALL)["warning", 0].text == "collision in 1.0 s"


def test_a_lazy_visualizer_takes_scans_only_while_it_is_watched(graph):
    graph.start_node("scan_visualizer", "a", lazy=True)
    scans = graph.publisher(LaserScan, "/a/scan", listeners=0)
    graph.node.create_timer(0.1, lambda: scans.publish(WALL))
    graph.until(lambda: graph.node.count_publishers("/a/scan_mesh"), "the node")
    graph.spin(0.6)
    assert scans.get_subscription_count() == 0
    for _ in range(2):
        meshes = []
        viewer = graph.node.create_subscription(MarkerArray, "/a/scan_mesh", meshes.append, RELIABLE)
        graph.until(lambda meshes=meshes: meshes, "a mesh")
        graph.node.destroy_subscription(viewer)
        graph.until(lambda: scans.get_subscription_count() == 0, "the node to let go of the scans")
