"""Prints the processor time and peak memory of each ROS-free command, on a usual input and on ten times as much.

Usage: scripts/ros python scripts/time_commands.py [WORD ...], to run only the rows whose names hold a word.
"""

import json
import math
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

# In seconds of processor time.
PATIENCE = 20


def write(name: str, content: Any) -> str:
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def hall(robots: int) -> str:
    """Robots among pillars, at one density, each with a goal up to 3 m away."""
    side, draw = math.ceil(math.sqrt(robots)), random.Random(1)
    places = [(1.5 * (index % side), 1.5 * (index // side)) for index in range(robots)]
    pillars = [[[x + 0.6, y + 0.6], [x + 0.9, y + 0.6], [x + 0.75, y + 0.9]] for x, y in places]
    fleet = [
        {"name": f"r{index}", "start": [x, y, draw.uniform(-3, 3)], "goal": [x + 3, y + 0.2]}
        for index, (x, y) in enumerate(places)
    ]
    return write("hall.yaml", {"obstacles": pillars, "robots": fleet, "time_limit": 60})


def rooms(cells: int) -> str:
    """A ROS map of 3 m rooms, with a door in each wall."""
    side = 60 * round(math.sqrt(cells) / 60) + 2
    across = bytes(254 if 22 <= x % 60 < 40 else 0 for x in range(side))
    between = bytes(254 if x % 60 >= 2 else 0 for x in range(side))
    rows = (across if y % 60 < 2 else bytes([254]) * side if 22 <= y % 60 < 40 else between for y in range(side))
    with Path("rooms.pgm").open("wb") as image:
        image.write(f"P5 {side} {side} 255\n".encode())
        image.writelines(rows)
    keys = {"resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.2}
    return write("rooms.yaml", {"image": "rooms.pgm", **keys})


def in_rooms(cells: int) -> str:
    robot = {"name": "a", "start": [1.5, 1.5], "goal": [10.5, 7]}
    return write("trip.yaml", {"map": rooms(cells), "robots": [robot]})


def star(points: int) -> str:
    """One ragged polygon, whose edges are of one length however many there are."""
    radius = points / 60
    corners = [((radius + 0.1 * (index % 2)), math.tau * index / points) for index in range(points)]
    outline = [[round(reach * math.cos(angle), 4), round(reach * math.sin(angle), 4)] for reach, angle in corners]
    robot = {"name": "a", "start": [radius + 0.4, -2], "goal": [radius + 0.4, 2]}
    return write("star.yaml", {"obstacles": [outline], "robots": [robot]})


def errands(tasks: int) -> str:
    draw = random.Random(1)
    robots = [{"name": f"r{index}", "start": [index, 0]} for index in range(10)]
    work = [{"go": [draw.uniform(0, 10), draw.uniform(0, 10)]} for _ in range(tasks)]
    return write("errands.yaml", {"robots": robots, "mission": {"tasks": work}, "time_limit": 120})


def echo(beams: int) -> str:
    ranges = [round(2 + math.sin(60 * beam / beams), 3) for beam in range(beams)]
    keys = {"angle_min": -2, "angle_increment": 4 / beams, "range_min": 0.02, "range_max": 5.6}
    return write("echo.yaml", {**keys, "ranges": ranges})


def recording(seconds: int) -> str:
    run(f"sim braitenberg --set time_limit={seconds} --no-report --record --out recorded")
    return "recorded/run.mcap"


ROWS: list[tuple[str, int, Callable[[int], str]]] = [
    ("`check`, robots", 400, lambda size: f"check {hall(size)}"),
    ("`check`, map cells", 4_000_000, lambda size: f"check {rooms(size)}"),
    ("`check`, map cells with a goal", 1_000_000, lambda size: f"check {in_rooms(size)}"),
    ("`check`, polygon points", 2_000, lambda size: f"check {star(size)}"),
    ("`sim`, robots", 40, lambda size: f"sim {hall(size)}"),
    ("`sim --out`, robots", 40, lambda size: f"sim {hall(size)} --out run"),
    ("`sim --record`, robots", 10, lambda size: f"sim {hall(size)} --out run --record"),
    ("`sim --out`, seconds", 300, lambda size: f"sim braitenberg --set time_limit={size} --out run"),
    ("`sim --out`, map cells", 1_000_000, lambda size: f"sim {in_rooms(size)} --out run"),
    ("`sim`, polygon points", 2_000, lambda size: f"sim {star(size)}"),
    ("`sim`, tasks", 1_000, lambda size: f"sim {errands(size)}"),
    ("`plan`, map cells", 1_000_000, lambda size: f"plan {in_rooms(size)} -o plan.png"),
    ("`render` to PNG, robots", 20, lambda size: f"render {hall(size)} -o run.png"),
    ("`render` to GIF, robots", 20, lambda size: f"render {hall(size)} -o run.gif"),
    ("`sweep`, seeds", 20, lambda size: f"sweep paper-2 --seeds {size} --out sweep{size}"),
    ("`scan` to PNG, beams", 5_000, lambda size: f"scan {echo(size)} -o scan.png"),
    ("`scan` of a recording, seconds", 30, lambda size: f"scan {recording(size)} --at {size - 1} -o scan.ply"),
]


def run(words: str) -> str:
    process = subprocess.Popen(["swarm", *words.split()], stdout=subprocess.DEVNULL)
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (PATIENCE, PATIENCE))
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) == -signal.SIGKILL:
        return f"over {PATIENCE} s"
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"`swarm {words}` failed")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss / 1000:.0f} MB"


def main() -> None:
    print("| Command, and what grows | Usual size | Takes | Ten times as much |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, size, command in ROWS:
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                print(f"| {name} | {size:,} | {run(command(size))} | {run(command(10 * size))} |", flush=True)


if __name__ == "__main__":
    main()
