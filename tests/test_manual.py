"""The manual names every topic, service and parameter that the running nodes have."""

import re
from pathlib import Path

from rcl_interfaces.srv import ListParameters

from swarm import Swarm, robot, write_scenario

MANUAL = (Path(__file__).parents[1] / "docs/nodes.md").read_text()
NODES = {"agent", "planner", "watchdogs", "scan_visualizers", "simulator", "command_center", "worker", "stage"}
# Every ROS node has these.
STANDARD = re.compile("parameter|use_sim_time|type_description|/rosout|/_action/")


def is_named(name):
    last = name.replace("/a/", "").removeprefix("a.")
    return any(f"`{form}`" in MANUAL for form in (last, f"/NAME/{last}"))


def test_nodes_md_leaves_nothing_out(graph):
    scenario = write_scenario(graph.folder, [robot("a", (0, 0))], mission={}, lights=[{"at": [1, 1]}])
    swarm = Swarm(graph, scenario, "--stay", "--urg-driver").until_started()
    find_nodes = graph.node.get_node_names_and_namespaces
    graph.until(lambda: {name for name, _ in find_nodes()} >= NODES | {"urg_driver", "urg_emulator"}, "every node")
    services = [name for name, _ in graph.node.get_service_names_and_types()]
    names = {name for name, _ in graph.node.get_topic_names_and_types()} | set(services)
    for service in services:
        if service.endswith("/list_parameters"):
            names.update(graph.call(ListParameters, service).result.names)
    assert {"pose_source", "/swarm/agents", "/swarm/send_task"} <= names
    assert [name for name in sorted(names) if not STANDARD.search(name) and not is_named(name)] == []
    swarm.stop()
