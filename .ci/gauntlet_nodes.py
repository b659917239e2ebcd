"""Runs scenes of the gauntlet as real ROS 2 nodes, side by side, and has its referee judge them.

Usage: scripts/ros PYTHON .ci/gauntlet_nodes.py [NAME ...], with the gauntlet on PYTHONPATH.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import referee
import scenes
import yaml

# Apart from the domains that the tests use.
FIRST_DOMAIN = 20
KILLED = "-planner-killed"
USUAL = ["turtlebot3-world", "door-10v10", "one-lane-5v5" + KILLED]


def find_scene(name: str) -> scenes.Scene:
    if name == "turtlebot3-world":
        return scenes.on_map(name, scenes.DATA / "maps/turtlebot3_world/map.yaml", 6, 1.8, 1, scenes.SMALL)
    return next(scene for scene in scenes.all_scenes(1) if scene.name == name)


def kill_planner(supervisor: int) -> None:
    children = Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split()
    (planner,) = (pid for pid in children if Path(f"/proc/{pid}/comm").read_text().strip() == "planner")
    os.kill(int(planner), signal.SIGKILL)


def play(name: str, domain: int) -> bool:
    scene = find_scene(name.removesuffix(KILLED))
    scenario = scene.scenario | {"goal_tolerance": 0.15, "time_limit": round(3 * scene.par + 60)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scenario.yaml")
        file.write_text(yaml.safe_dump(scenario | {"scanners_see_robots": False}))
        command = ["swarm", "up", str(file), "--out", folder, "--no-report"]
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        with subprocess.Popen(
            command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as run:
            assert run.stdout
            if name.endswith(KILLED) and any("the scenario begins" in line for line in run.stdout):
                time.sleep(scene.par / 3)
                kill_planner(run.pid)
            output = run.stdout.read()
        if run.returncode != 0:
            print(f"{name}: exit {run.returncode}\n{output}")
            return False
        verdict = referee.judge(scenario, referee.read_tracks(Path(folder, "trajectories.csv")))
    if output.count("starting it again") != name.endswith(KILLED):
        verdict.faults.append(f"the wrong processes were restarted:\n{output}")
    print(f"{name} as nodes:", "; ".join(verdict.faults) or f"clean in {verdict.makespan:.1f} s, par {scene.par:.1f} s")
    return not verdict.faults


if __name__ == "__main__":
    names = sys.argv[1:] or USUAL
    with ThreadPoolExecutor(len(names)) as pool:
        sys.exit(not all(list(pool.map(play, names, range(FIRST_DOMAIN, FIRST_DOMAIN + len(names))))))
