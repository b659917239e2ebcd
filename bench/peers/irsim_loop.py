"""Runs the swarm_nav scenario on standard input in ir-sim, and prints the CPU seconds of each step."""

import json
import math
import sys
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any

PERIOD = 0.1
URG_04LX = {"number": 682, "angle_range": math.radians(240), "range_max": 5.6, "noise": True, "std": 0.01}


def world_of(scenario: dict[str, Any]) -> dict[str, Any]:
    model = scenario["model"]
    limits = [model["max_speed"], model["max_turn_rate"]]
    speed = model["max_speed"]
    robots = [
        {
            "kinematics": {"name": "diff"},
            "shape": {"name": "circle", "radius": model["radius"]},
            "state": robot["start"],
            "goal": [*robot["goal"], 0],
            "vel_min": [-limit for limit in limits],
            "vel_max": limits,
            "acce": [model["max_accel"], model["max_turn_accel"]],
            "behavior": {"name": "rvo", "vxmax": speed, "vymax": speed},
            "sensors": [{"name": "lidar2d", **URG_04LX}],
        }
        for robot in scenario["robots"]
    ]
    obstacles = [
        {"shape": {"name": "polygon", "vertices": corners}, "state": [0, 0, 0]} for corners in scenario["obstacles"]
    ]
    side = max(coordinate for corners in scenario["obstacles"] for corner in corners for coordinate in corner) + 2
    return {"world": {"width": side, "height": side, "step_time": PERIOD}, "robot": robots, "obstacle": obstacles}


def main() -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file, redirect_stdout(sys.stderr):
        import irsim  # Here, because it prints as it loads.

        json.dump(world_of(json.load(sys.stdin)), file)
        file.flush()
        simulation = irsim.make(file.name, headless=True, log_level="ERROR", seed=1)
    for _ in range(int(sys.argv[1])):
        start = time.thread_time()
        simulation.step()
        print(time.thread_time() - start)


if __name__ == "__main__":
    main()
