"""Runs scenarios as ROS nodes, and watches them."""

import json
import math
import subprocess
from pathlib import Path

import yaml
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from swarm_nav_msgs.msg import AgentState

from graph import BEST_EFFORT, LATCHED, RELIABLE

# Quicker than any TurtleBot, since these tests run in real time.
BRISK = {"radius": 0.15, "max_speed": 0.6, "max_turn_rate": 3, "max_accel": 2, "max_turn_accel": 8}


def box(left, bottom, right, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


FENCE = [box(-3.1, -2.1, 3.1, -2), box(-3.1, 2, 3.1, 2.1), box(-3.1, -2, -3, 2), box(3, -2, 3.1, 2)]
# Joined by a door from y = 0.6 to 1.4.
TWO_ROOMS = [*FENCE, box(-0.05, -2, 0.05, 0.6), box(-0.05, 1.4, 0.05, 2)]


def robot(name, start, goal=None, **rest):
    return {"name": name, "start": [*start, 0][:3], **({"goal": list(goal)} if goal else {}), **rest}


def write_scenario(folder, robots, name="scenario.yaml", **settings):
    path = Path(folder, name)
    path.write_text(yaml.safe_dump(json.loads(json.dumps({"model": BRISK, "robots": robots, **settings}))))
    return path


def node_list(*arguments, environment=None):
    command = ["swarm", "up", "--list", *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True, env=environment).stdout)


def pose_at(x, y, yaw=0.0, frame="map"):
    pose = PoseStamped()
    pose.header.frame_id = frame
    pose.pose.position.x, pose.pose.position.y = float(x), float(y)
    pose.pose.orientation.z, pose.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return pose


def place(pose):
    return pose.position.x, pose.position.y


def yaw_of(orientation):
    return 2 * math.atan2(orientation.z, orientation.w)


def children(process):
    """The living children of a process: their command lines, by process id."""
    pids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return {int(pid): Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in pids}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Watcher:
    """Keeps each robot's newest state, and the newest of each diagnostic."""

    def __init__(self, graph):
        self.graph = graph
        self.states = {}
        self.reports = {}
        graph.node.create_subscription(AgentState, "/swarm/agents", self._hear, BEST_EFFORT)
        graph.node.create_subscription(DiagnosticArray, "/diagnostics", self._note, RELIABLE)

    def _hear(self, state):
        self.states[state.name] = state

    def _note(self, array):
        self.reports.update({report.name: report for report in array.status})

    def place(self, name):
        return place(self.states[name].pose)

    def until_state(self, name, condition, what):
        self.graph.until(lambda: name in self.states and condition(self.states[name]), f"{name} {what}")
        return self.states[name]

    def until_status(self, name, code):
        return self.until_state(name, lambda state: state.status.code == code, f"to have status {code}")

    def until_report(self, name, text):
        self.graph.until(lambda: name in self.reports and text in self.reports[name].message, f"{name} to say {text}")
        return self.reports[name]


class Swarm(Watcher):
    """`swarm up` on a scenario."""

    def __init__(self, graph, scenario, *options):
        super().__init__(graph)
        self.out = graph.folder / "out"
        self.started = graph.listen(Time, "/swarm/started", LATCHED)
        self.process = self._start([scenario, "--out", self.out, *options])

    def _start(self, arguments):
        return self.graph.start("swarm", "up", *arguments)

    def until_started(self):
        self.graph.until(lambda: self.started or self.process.poll() is not None, "the scenario to begin")
        assert self.started
        return self

    def until_end(self, patience=180):
        """The exit code and the summary."""
        self.graph.until(lambda: self.process.poll() is not None, "the run to end", patience)
        return self.process.returncode, json.loads((self.out / "summary.json").read_text())

    def stop(self):
        """Ends a run that stays, which must have had no contact and no crash."""
        self.process.interrupt()
        _, summary = self.until_end()
        assert summary["contacts"] == []
        assert "starting it again" not in self.process.output

    def pid_of(self, executable, namespace=""):
        running = children(self.process).items()
        return next(
            pid for pid, words in running if Path(words[0]).name == executable and f"__ns:=/{namespace}" in words
        )


class TunedSwarm(Swarm):
    """The same nodes started one by one, the agents with other parameters."""

    def __init__(self, graph, scenario, *options, **agent_parameters):
        self.extra = [f"{name}:={json.dumps(value, default=str)}" for name, value in agent_parameters.items()]
        super().__init__(graph, scenario, *options)

    def _start(self, arguments):
        processes = {}
        for program in node_list(*arguments)["programs"]:
            command = [program["executable"], *program["arguments"]]
            if program["executable"] == "agent":
                self.graph.start(*command, *(word for it in self.extra for word in ("-p", it)))
            else:
                processes[program["executable"]] = self.graph.start(*command)
        return processes["simulator"]
