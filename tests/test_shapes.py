"""A robot with a footprint, as ROS nodes."""

import pytest
from geometry_msgs.msg import Point
from swarm_nav_msgs.srv import PlanRoute
from visualization_msgs.msg import Marker, MarkerArray

from graph import RELIABLE
from swarm import Swarm


def test_the_cart_takes_its_door_and_is_drawn_as_it_is(graph):
    arrays = graph.listen(MarkerArray, "/swarm/markers", RELIABLE)
    swarm = Swarm(graph, "cart-door", "--speed", 2).until_started()
    graph.until(lambda: arrays, "the markers")
    (body,) = (marker for marker in arrays[-1].markers if marker.ns == "body")
    assert body.type == Marker.TRIANGLE_LIST
    assert max(point.x for point in body.points) == pytest.approx(0.45)
    assert max(point.y for point in body.points) == pytest.approx(0.2)

    ends = {"start": Point(x=-1.5, y=-1.0), "goal": Point(x=1.5, y=1.0)}
    assert graph.call(PlanRoute, "/swarm/plan_route", robot="cart", **ends).found
    assert not graph.call(PlanRoute, "/swarm/plan_route", **ends).found

    code, summary = swarm.until_end()
    assert (code, summary["clean"], summary["robots"][0]["goals_reached"]) == (0, True, 2)
