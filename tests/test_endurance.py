"""Twelve robots run errands in the office without end, while their processes are killed at random.

`make endurance` runs half an hour, by setting SWARM_MINUTES.
"""

import itertools
import os
import random
import signal
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from geometry_msgs.msg import Point
from swarm_nav_msgs.msg import Job, TaskList, TaskState
from swarm_nav_msgs.srv import SendTask

from graph import LATCHED
from swarm import Swarm, children, robot, write_scenario

MINUTES = float(os.environ.get("SWARM_MINUTES", "0.75"))
MAP, CELL = Path(__file__).parents[1] / "config/maps/office.map", 0.25
RADIUS = 0.125
NAMES = [f"r{index}" for index in range(12)]
# These live through the whole run, so that their memory can be followed. The simulator is the world.
SPARED = {"/simulator", *(f"/{name}/agent" for name in NAMES[::3])}
# A robot alone crosses the office in 80 s. One that has a task for this long is in a jam, s.
JAM = 600


def wall_cells():
    """The centre of each."""
    rows = MAP.read_text().splitlines()[4:]
    return (np.argwhere(np.array([list(row) for row in reversed(rows)]).T != ".") + 0.5) * CELL


def wall_distance(places, cells):
    outside = np.maximum(np.abs(places[:, None] - cells) - CELL / 2, 0)
    return np.linalg.norm(outside, axis=2).min()


def processes(swarm):
    """The id of each process, by its node's full name."""
    found = {}
    for pid, words in children(swarm.process).items():
        rules = dict(word.split(":=", 1) for word in words if word.startswith("__"))
        if rules:
            found[f"{rules['__ns'].rstrip('/')}/{rules['__node']}"] = pid
    return found


def megabytes(pid):
    """Of its own memory. What DDS shares with other processes is left out."""
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines() if "Rss" in line)
    return int(status.get("RssAnon", "0").split()[0]) / 1000


class Errands:
    """Gives each robot a new task anywhere in the office as soon as it has done its last."""

    def __init__(self, graph, draw):
        self.draw, self.cells = draw, wall_cells()
        self.client = graph.node.create_client(SendTask, "/swarm/send_task")
        self.tasks, self.durations, self.failures = [], [], []
        graph.node.create_subscription(TaskList, "/swarm/tasks", lambda it: setattr(self, "tasks", it.tasks), LATCHED)
        self.keys = itertools.count()
        self.open = {name: self.new_task(name) for name in NAMES}

    def new_task(self, name):
        while True:
            x, y = self.draw.uniform(0, 14), self.draw.uniform(0, 9)
            if wall_distance(np.array([[x, y]]), self.cells) > 0.3:
                job = Job(kind=Job.GO, places=[Point(x=x, y=y)])
                return SendTask.Request(job=job, robot=name, key=str(next(self.keys))), time.monotonic()

    def hand_out(self):
        for name, (request, since) in self.open.items():
            task = next((task for task in self.tasks if task.job.places == request.job.places), None)
            assert time.monotonic() - since < JAM, f"a jam holds up {name}: {task}"
            if task is None:
                # The centre may be down. The key makes a repeat harmless.
                self.client.call_async(request)
            elif task.state not in (TaskState.QUEUED, TaskState.ASSIGNED):
                self.failures += [task.text] * (task.state != TaskState.DONE)
                self.durations.append(time.monotonic() - since)
                self.open[name] = self.new_task(name)


def least_gaps(trajectories):
    """Between two robots and between a robot and a wall, and how far each robot drove."""
    tracks = np.loadtxt(trajectories, delimiter=",", skiprows=1, usecols=(2, 3)).reshape(-1, len(NAMES), 2)
    tracks, cells = tracks.transpose(1, 0, 2), wall_cells()
    between = min(np.linalg.norm(one - other, axis=1).min() for one, other in itertools.combinations(tracks, 2))
    to_walls = min(wall_distance(part, cells) for track in tracks for part in np.array_split(track, 50))
    return between - 2 * RADIUS, to_walls - RADIUS, np.linalg.norm(np.diff(tracks, axis=1), axis=2).sum(axis=1)


def test_killed_processes_bring_no_contact_no_jam_and_no_growth(graph):
    robots = [robot(name, (index + 1, 4.5)) for index, name in enumerate(NAMES)]
    scenario = write_scenario(graph.folder, robots, model="burger", map=str(MAP), cell_size=CELL, mission={})
    swarm = Swarm(graph, scenario, "--stay", "--no-report").until_started()
    draw = random.Random(int(os.environ.get("SWARM_SEED", "1")))
    errands, kills, memory = Errands(graph, draw), Counter(), defaultdict(list)
    end = time.monotonic() + 60 * MINUTES
    while time.monotonic() < end:
        for _ in range(draw.randint(3, 12)):
            errands.hand_out()
            graph.spin(1)
        running = processes(swarm)
        for name, pid in running.items():
            memory[name].append(megabytes(pid))
        victim = draw.choice(sorted(set(running) - SPARED))
        os.kill(running[victim], signal.SIGKILL)
        kills[victim.rpartition("/")[2]] += 1
    swarm.process.interrupt()
    _, summary = swarm.until_end()

    between, to_walls, driven = least_gaps(swarm.out / "trajectories.csv")
    print(f"Killed: {dict(kills)}. Tasks: {len(errands.durations)}, the longest {max([0, *errands.durations]):.0f} s.")
    print(f"Least gap {between:.3f} m between robots and {to_walls:.3f} m to walls. Driven: {driven.round()} m.")
    quarters = {name: [part.max() for part in np.array_split(sizes, 4)] for name, sizes in memory.items()}
    print(*(f"{name}: {np.round(sizes, 1)} MB" for name, sizes in quarters.items()), sep="\n")
    assert min(between, to_walls) > 0 and summary["contacts"] == []
    assert errands.failures == [] and driven.mean() > 3 * MINUTES
    assert swarm.process.output.count("has ended") == swarm.process.output.count("SIGKILL"), "a node died by itself"
    assert all(last < 1.1 * second + 1 for name, (_, second, _, last) in quarters.items() if name in SPARED)
