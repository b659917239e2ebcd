"""`swarm up` and `swarm retire`, from start to exit."""

import csv
import itertools
import math
import os
import signal
import subprocess

import pytest
import yaml
from geometry_msgs.msg import PoseStamped, TwistStamped
from swarm_nav_msgs.msg import Status

from graph import PATIENCE, RELIABLE
from swarm import BRISK, TWO_ROOMS, Swarm, children, is_alive, node_list, pose_at, robot, write_scenario

SWAP = [robot("a", (-1.5, 1), (1.5, 0)), robot("b", (1.5, 1, 3.14), (-1.5, 0))]


def lines_of(count, per_row=10):
    places = [(1.5 * (index % per_row), index // per_row) for index in range(count)]
    return [robot(f"r{index}", (x, y), (x + 0.6, y)) for index, (x, y) in enumerate(places)]


@pytest.mark.distro
def test_robots_swap_rooms_on_a_poor_network(graph):
    folder = graph.folder / "la salle: été #1"
    folder.mkdir()
    poor = {"network": {"delay": 0.2, "jitter": 0.1, "loss": 0.2}, "pose_error": 0.03}
    swarm = Swarm(graph, write_scenario(folder, SWAP, obstacles=TWO_ROOMS, **poor))
    code, summary = swarm.until_end()
    assert (code, summary["clean"], summary["arrived"]) == (0, True, 2)
    assert "2 of 2 robots arrived" in swarm.process.output and "ros2 launch" in swarm.process.output

    rows = list(csv.DictReader((swarm.out / "trajectories.csv").read_text().splitlines()))
    times = [float(row["t"]) for row in rows[::2]]
    tracks = [[(float(row["x"]), float(row["y"])) for row in rows[index::2]] for index in range(2)]
    assert times[0] == 0 and all(0.01 <= later - time <= 0.1 for time, later in itertools.pairwise(times))
    assert min(map(math.dist, *tracks)) > 0.3
    assert all(math.dist(track[-1], it["goal"]) <= 0.15 for track, it in zip(tracks, SWAP, strict=True))


def test_the_network_setting_reaches_the_nodes(graph):
    scenario = write_scenario(graph.folder, [robot("a", (0, 0), (1, 0))], time_limit=5)
    code, summary = Swarm(graph, scenario, "--speed", 2, "--set", "network={loss: 1}").until_end()
    assert code == 1 and summary["timed_out"] and summary["robots"][0]["distance"] == 0
    assert summary["robots"][0]["status"] == "waits for the planner"


def test_faults_happen_to_the_nodes_and_the_fleet_recovers(graph):
    robots = [
        robot("a", (0, 0), (3, 0)),
        robot("b", (0, 2), goals=[[1, 2], [3, 2]]),
        robot("c", (3, 0), clock_offset=-2),
    ]
    faults = [
        {"kind": "radio_off", "robot": "a", "at": 1, "duration": 5},
        {"kind": "agent_down", "robot": "b", "at": 3, "duration": 2},
        {"kind": "carried_off", "robot": "c", "at": 2},
        {"kind": "planner_down", "at": 8, "duration": 1},
    ]
    swarm = Swarm(graph, write_scenario(graph.folder, robots, faults=faults), "--stay").until_started()
    first = swarm.until_state("b", bool, "to be heard").incarnation
    swarm.until_report("c: clock", "the clock of c is 2.0 s behind the station's")
    swarm.until_report("a: at the station", "silent for")
    swarm.until_state("b", lambda state: state.incarnation != first, "to restart")
    swarm.until_report("c: at the station", "retired")
    planner = swarm.states["b"].receipt_planner
    swarm.until_state("a", lambda state: state.receipt_planner != planner, "to hear a new planner")
    graph.until(lambda: "2 of 2 robots arrived" in swarm.process.output, "the result")
    swarm.stop()
    assert swarm.process.returncode == 0


def test_killed_processes_are_started_again(graph):
    swarm = Swarm(graph, write_scenario(graph.folder, SWAP, obstacles=TWO_ROOMS)).until_started()
    swarm.until_state("a", lambda state: state.pose.position.x > -1.2, "to set off")
    for victim in (swarm.pid_of("planner"), swarm.pid_of("agent", "a")):
        os.kill(victim, signal.SIGKILL)
    code, summary = swarm.until_end()
    assert (code, summary["clean"]) == (0, True)
    assert swarm.process.output.count("starting it again") == 2


def test_a_killed_agent_drives_to_no_goal_that_is_done_or_replaced(graph):
    scenario = write_scenario(graph.folder, [robot("a", (0, 0), goals=[[1, 0], [4, 0]])])
    swarm = Swarm(graph, scenario, "--stay").until_started()

    def restart():
        incarnation = swarm.states["a"].incarnation
        os.kill(swarm.pid_of("agent", "a"), signal.SIGKILL)
        swarm.until_state("a", lambda state: state.incarnation != incarnation, "to restart")

    swarm.until_state("a", lambda state: state.pose.position.x > 2, "to pass its first goal")
    restart()
    swarm.until_state("a", lambda state: state.pose.position.x < 1.9 or state.status.code == Status.ARRIVED, "to go on")
    assert swarm.place("a")[0] > 3.8
    graph.publisher(PoseStamped, "/a/goal_pose").publish(pose_at(4, 1))
    swarm.until_state("a", lambda state: state.pose.position.y > 0.5, "to take a new goal")
    restart()
    graph.spin(3)
    assert swarm.states["a"].status.code == Status.IDLE and swarm.place("a")[1] > 0.5


def test_a_goal_that_cannot_be_reached_fails_the_run(graph):
    wide = robot("a", (-2, 0), (2, 0), model=BRISK | {"radius": 0.45})
    swarm = Swarm(graph, write_scenario(graph.folder, [wide], obstacles=TWO_ROOMS))
    assert swarm.until_end()[0] == 1
    assert "a: no route: the gap at (0.0, 1.0) is 0.80 m" in swarm.process.output


def test_a_dead_robot_is_retired_and_a_live_one_is_not(graph):
    robots = [robot("a", (-1, 0)), robot("b", (1, 0))]
    scenario = write_scenario(graph.folder, robots, faults=[{"kind": "dead", "robot": "b", "at": 0.5}])
    swarm = Swarm(graph, scenario, "--stay").until_started()

    def retire(name):
        process = graph.start("swarm", "retire", name)
        graph.until(lambda: process.poll() is not None, "swarm retire")
        return process.returncode, process.output

    code, output = retire("a")
    assert code == 1 and "still heard" in output
    code, output = retire("z")
    assert code == 1 and 'no robot called "z"' in output
    swarm.until_state("a", lambda state: state.absent, "to learn that b is silent")
    # A robot is listed as absent sooner than it may be retired.
    graph.spin(3)
    assert retire("b")[0] == 0
    swarm.until_state("a", lambda state: state.absent[0].retired, "to learn that b is retired")
    graph.publisher(PoseStamped, "/a/goal_pose", listeners=1).publish(pose_at(0, 0))
    swarm.until_status("a", Status.ARRIVED)
    swarm.stop()


@pytest.mark.distro
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_an_ending_stops_the_bases_and_leaves_no_process(graph, ending):
    commands = graph.listen(TwistStamped, "/a/cmd_vel", RELIABLE)
    swarm = Swarm(graph, write_scenario(graph.folder, [robot("a", (0, 0), (40, 0))]))
    graph.until(lambda: commands and commands[-1].twist.linear.x > 0.3, "the robot to drive")
    pids = list(children(swarm.process))
    os.killpg(swarm.process.pid, ending)
    graph.until(lambda: not any(map(is_alive, pids)), "every node to end")
    graph.until(lambda: commands[-1].twist.linear.x == 0, "a zero command")
    code, summary = swarm.until_end()
    assert len(pids) == 5 and code == (1 if ending == signal.SIGINT else -ending) and not summary["clean"]
    assert sorted(path.name for path in swarm.out.iterdir()) == ["report.html", "summary.json", "trajectories.csv"]
    assert ending == signal.SIGKILL or not list((graph.folder / "tmp").iterdir())


def test_a_large_swarm_shares_processes(graph):
    def agents(count):
        programs = node_list(write_scenario(graph.folder, lines_of(count)))["programs"]
        return sum(program["executable"] == "agent" for program in programs)

    assert [agents(count) for count in (24, 100, 25)] == [24, 2, 1]
    swarm = Swarm(graph, graph.folder / "scenario.yaml")
    graph.until(lambda: ("agent", "/r24") in graph.node.get_node_names_and_namespaces(), "a node for each robot")
    assert swarm.until_end()[0] == 0


def test_a_simulation_stays_on_its_machine(graph):
    # Nothing is started with these settings; the list only says what would be.
    wide_open = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    changes = node_list("circle", environment=wide_open)["environment"]
    assert changes["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert changes["ROS_STATIC_PEERS"] is None and changes["ROS_DISCOVERY_SERVER"] is None
    assert node_list("circle", "--on-network", environment=wide_open)["environment"] == {}

    # With discovery off, the nodes would never find each other.
    graph.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "OFF"
    assert Swarm(graph, write_scenario(graph.folder, [robot("a", (0, 0))])).until_end()[0] == 0


def test_bad_input_exits_2_and_destroys_nothing(graph):
    (graph.folder / "summary.json").write_text("my notes")
    too_many = write_scenario(graph.folder, lines_of(401))
    for arguments, cause in [
        (["nowhere"], "no such shipped scenario"),
        ([too_many], "swarm sim"),
        (["circle", "--set", "avoidance=none"], "avoidance=none"),
        (["circle", "--speed", "0"], "speed"),
        (["door", "--out", graph.folder], "in the way"),
    ]:
        process = graph.start("swarm", "up", *arguments)
        assert process.wait(PATIENCE) == 2 and cause in process.output
    assert (graph.folder / "summary.json").read_text() == "my notes"


def test_the_rviz_configuration_shows_every_mesh():
    printed = subprocess.run(["swarm", "rviz", "circle"], capture_output=True, check=True).stdout
    *displays, scans = yaml.safe_load(printed)["Visualization Manager"]["Displays"]
    assert [display["Topic"]["Value"] for display in scans["Displays"]] == [f"/r{n}/scan_mesh" for n in range(12)]
    topics = {display["Topic"]["Value"]: display["Topic"] for display in displays if "Topic" in display}
    assert set(topics) == {"/map", "/swarm/roadmap", "/swarm/markers"}
    assert topics["/map"]["Durability Policy"] == "Transient Local"
