"""Behaviours, tasks and the rescue, on real nodes."""

import json
import math
import sys
from pathlib import Path

from geometry_msgs.msg import Point
from swarm_nav_msgs.msg import AgentState, Job, TaskList, TaskState, Town, Transmission
from swarm_nav_msgs.srv import ListTasks, SendTask
from visualization_msgs.msg import MarkerArray

from graph import LATCHED, PATIENCE, RELIABLE

PAIR = """
obstacles: [[[3, -1], [4, -1], [4, 1], [3, 1]]]
robots: [{name: a, start: [0, 0, 0]}, {name: b, start: [0, 2, 0]}]
"""


def scenario(graph, text):
    path = graph.folder / "scenario.yaml"
    path.write_text(text)
    return path


def finish(graph, process, patience=PATIENCE):
    graph.until(lambda: process.poll() is not None, "a command's end", patience)
    return process.returncode, process.output


def task(graph, *words):
    return finish(graph, graph.start("swarm", "task", *words))


def distance(states, name, x, y):
    position = next(state for state in reversed(states) if state.name == name).pose.position
    return math.hypot(position.x - x, position.y - y)


def namespaces(drawings):
    return {marker.ns for drawing in drawings for marker in drawing.markers}


def test_swarm_task_sends_lists_and_cancels(graph):
    states, drawings = graph.listen(AgentState, "/swarm/agents"), graph.listen(MarkerArray, "/swarm/markers", RELIABLE)
    graph.start("swarm", "up", scenario(graph, PAIR), "--stay")
    graph.until(lambda: states, "the robots")

    code, output = task(graph, "go", "-0.5,2", "--wait")
    assert (code, output.splitlines()[-1]) == (0, "task 1, go to (-0.5, 2.0): done by b")
    assert distance(states, "b", -0.5, 2) < 0.15
    assert task(graph, "patrol", "1,0", "-1,0", "--laps", "0", "--robot", "a") == (0, "task 2 is accepted\n")
    graph.until(lambda: distance(states, "a", 0, 0) > 0.3 and "tasks" in namespaces(drawings), "the patrol")
    assert task(graph, "cancel", "2")[0] == 0
    graph.until(lambda: not any(state.has_goal for state in states[-10:]), "the patrol's end")

    code, output = task(graph, "go", "3.5,0", "--wait")
    assert code == 1
    assert "goal blocked" in output
    assert task(graph, "go", "1,1", "--robot", "c") == (1, 'there is no robot "c"\n')
    assert task(graph, "list")[1].splitlines()[-1] == "0 open, 1 done, 1 failed, 1 cancelled"


def test_a_killed_centre_loses_no_accepted_task(graph):
    parameters = {"scenario": scenario(graph, PAIR), "journal": graph.folder / "tasks.json"}
    job = Job(kind=Job.GO, places=[Point(x=1.0)])
    centre = graph.start_node("command_center", **parameters)
    assert graph.call(SendTask, "/swarm/send_task", job=job, key="k").id == 1
    code, output = finish(graph, graph.start_node("command_center", **parameters))
    assert code == 2
    assert "another centre uses it" in output
    centre.kill()
    centre.wait()

    graph.start_node("command_center", namespace="second", remap=["/swarm/list_tasks:=/list"], **parameters)
    [kept] = graph.call(ListTasks, "/list").list.tasks
    assert (kept.id, kept.state, kept.job.places) == (1, TaskState.QUEUED, job.places)


def test_a_journal_that_cannot_be_read_is_left_alone(graph):
    journal = graph.folder / "tasks.json"
    journal.write_text('{"swarm_tasks": 2}')
    code, output = finish(graph, graph.start_node("command_center", scenario="circle", journal=journal))
    assert (code, journal.read_text()) == (2, '{"swarm_tasks": 2}')
    assert "has version 2" in output


def test_a_centre_in_rclpy_commands_the_agents(graph):
    states = graph.listen(AgentState, "/swarm/agents")
    graph.start("swarm", "up", scenario(graph, PAIR + "mission: {centre: false}"), "--stay")
    centre = graph.start(sys.executable, Path(__file__).with_name("own_center.py"), "a", 1, 0, "b", 3.5, 0)
    code, output = finish(graph, centre)
    assert code == 1
    assert "a: done" in output
    assert "b: goal blocked" in output
    assert distance(states, "a", 1, 0) < 0.15


def test_a_scenarios_tasks_end_the_run_despite_its_faults(graph):
    keys = """
network: {delay: 0.2, jitter: 0.1, loss: 0.2}
faults: [{kind: centre_down, at: 5, duration: 4}, {kind: dead, at: 5, robot: b}]
mission: {tasks: [{go: [1, 0]}, {go: [1.5, 1.4]}]}
"""
    lists = graph.listen(TaskList, "/swarm/tasks", LATCHED)
    code, output = finish(graph, graph.start("swarm", "up", scenario(graph, PAIR + keys)), 2 * PATIENCE)
    assert code == 0
    assert "2 done" in output
    assert any(listed.tasks[1].robot == "b" for listed in lists)
    assert lists[-1].tasks[1].robot == "a"


def test_a_vehicle_drives_to_a_lamp_that_another_robot_carries(graph):
    keys = "time_limit: 12\nvehicles: [{robots: [a], preset: speculatrix}, {robots: [b], lights: [{colour: red}]}]"
    states, drawings = graph.listen(AgentState, "/swarm/agents"), graph.listen(MarkerArray, "/swarm/markers", RELIABLE)
    assert finish(graph, graph.start("swarm", "up", scenario(graph, PAIR + keys)))[0] == 0
    assert distance(states, "a", 0, 2) < 1.3
    assert "stage" in namespaces(drawings)


def test_the_police_clear_a_road_that_they_have_found(graph):
    text = """
time_limit: 300
robots: [{name: p, start: [0, 0, 0]}]
mission: {rescue: {town: 1, police: [p], priorities: nearest}}
"""
    towns, radio = graph.listen(Town, "/swarm/town", LATCHED), graph.listen(Transmission, "/swarm/radio")
    up = graph.start("swarm", "up", scenario(graph, text), "--speed", 4, "--out", graph.folder / "run")

    def roads(are_open):
        news = (road for heard in radio if heard.is_centre for road in heard.information.blockages)
        return {road.road for road in news if (road.repair_cost == 0) == are_open}

    [cleared, *_] = graph.until(lambda: roads(True) & roads(False), "a road to be opened", 2 * PATIENCE)
    assert len(towns[0].areas[cleared].junctions) == 2
    up.interrupt()
    assert json.loads((graph.folder / "run/summary.json").read_text())["mission"]["rescue"]["victims"] > 0
