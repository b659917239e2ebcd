"""Measures the ROS 2 nodes in real time. `make bench` makes its `nodes-*` rows of the result."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from swarm_nav_msgs.msg import AgentState, Orders

# UDP, IP and RTPS headers around one small message.
PACKET_OVERHEAD = 96
# Processor time is measured over so many seconds.
WINDOW = 15


@dataclass
class Usage:
    executable: str
    cpu_seconds: float
    megabytes: float


def circles(robots: int) -> dict[str, Any]:
    """Rings of up to 25 Burgers, a metre apart, each of which crosses its ring."""
    rings = math.ceil(robots / 25)
    size = math.ceil(robots / rings)
    radius = size / math.tau

    def robot(index: int) -> dict[str, Any]:
        centre, angle = index // size * (2 * radius + 1), math.tau * (index % size) / size
        x, y = radius * math.cos(angle), radius * math.sin(angle)
        return {"name": f"r{index}", "start": [centre + x, y, angle - math.pi], "goal": [centre - x, -y]}

    return {"robots": [robot(index) for index in range(robots)]}


def usage(supervisor: int) -> dict[str, Usage]:
    found = {}
    for pid in Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split():
        name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(") ")
        fields = rest.split()
        ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
        found[pid] = Usage(name, ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
    return found


def listen() -> dict[str, float]:
    """Joins the graph for a few seconds, for the agents' own step counts and the size of their messages."""
    context = rclpy.Context()
    context.init(initialize_logging=False)
    node = rclpy.create_node("bench", context=context, start_parameter_services=False)
    executor = rclpy.executors.SingleThreadedExecutor(context=context)
    executor.add_node(node)
    reports: dict[str, dict[str, str]] = {}
    sizes: dict[str, int] = {}

    def note(array: DiagnosticArray) -> None:
        for report in array.status:
            if report.name.endswith(": agent"):
                reports[report.name] = {entry.key: entry.value for entry in report.values}

    node.create_subscription(DiagnosticArray, "/diagnostics", note, 100)
    for kind, topic in ((AgentState, "/swarm/agents"), (Orders, "/r0/orders")):

        def measure(message: bytes, topic: str = topic) -> None:
            sizes[topic] = max(sizes.get(topic, 0), len(message))

        node.create_subscription(kind, topic, measure, qos_profile_sensor_data, raw=True)
    start = time.monotonic()
    while time.monotonic() - start < (4 if reports and len(sizes) == 2 else 30):
        executor.spin_once(timeout_sec=0.1)
    node.destroy_node()
    context.shutdown()
    steps, slow = (sum(int(report[key]) for report in reports.values()) for key in ("steps", "steps over 1 ms"))
    return {
        "percent of steps under 1 ms": 100 * (1 - slow / steps),
        "state bytes/s to each listener": 10 * (sizes["/swarm/agents"] + PACKET_OVERHEAD),
        "orders bytes/s": 10 * (sizes["/r0/orders"] + PACKET_OVERHEAD),
    }


def run(robots: int, folder: Path) -> dict[str, Any]:
    file = folder / "scenario.yaml"
    file.write_text(json.dumps(circles(robots)))
    command = ["swarm", "up", str(file), "--out", str(folder), "--stay", "--no-report"]
    launched = time.time()
    with subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as swarm:
        assert swarm.stdout
        if not any("the scenario begins" in line for line in swarm.stdout):
            sys.exit(f"{robots} robots did not come up")
        began, before = time.time(), usage(swarm.pid)
        time.sleep(WINDOW)
        after = usage(swarm.pid)
        next(line for line in swarm.stdout if "robots arrived" in line)
        lasted = (folder / "summary.json").stat().st_mtime - began
        # The exit writes it again, for the longer time.
        summary = json.loads((folder / "summary.json").read_text())
        heard = listen()
        swarm.terminate()
        swarm.stdout.read()
    percent = {pid: 100 * (it.cpu_seconds - before[pid].cpu_seconds) / WINDOW for pid, it in after.items()}
    by_executable: Counter[str] = Counter()
    for pid, it in after.items():
        by_executable[it.executable] += round(percent[pid] * 10)
    agents = [pid for pid, it in after.items() if it.executable == "agent"]
    return {
        "robots": robots,
        "agent processes": len(agents),
        "clean": summary["clean"],
        "start-up s": began - launched,
        "makespan s": summary["duration"],
        "simulated s per real s": summary["duration"] / lasted,
        "percent of a core, busiest agent process": max(percent[pid] for pid in agents),
        "MB, largest agent process": max(after[pid].megabytes for pid in agents),
        **{f"percent of a core, all of {name}": tenths / 10 for name, tenths in by_executable.items()},
        "MB, all": sum(it.megabytes for it in after.values()),
        **heard,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", type=int, default=[12, 24, 100])
    parser.add_argument("--out", type=Path, default=Path("target/bench/nodes.json"))
    options = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ.setdefault("ROS_DOMAIN_ID", "19")
    results = []
    for robots in options.robots:
        with tempfile.TemporaryDirectory() as folder:
            results.append(run(robots, Path(folder)))
        for name, value in results[-1].items():
            print(f"  {name:44} {round(value, 2) if isinstance(value, float) else value}")
        print(flush=True)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
