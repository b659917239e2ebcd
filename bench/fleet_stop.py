"""Measures how long a fleet stop takes to become a zero on every base, and writes target/bench/fleet_stop.json.

Usage: scripts/ros python bench/fleet_stop.py [ROBOTS]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

RESULTS = Path("target/bench/fleet_stop.json")
PATIENCE = 60


class Fleet:
    """Minds that always want to drive, and bases that note when they are told to stand."""

    def __init__(self, names: list[str]) -> None:
        self.node = rclpy.create_node("bench")
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.standing_since: dict[str, float | None] = dict.fromkeys(names, 0.0)
        self.minds = [self.node.create_publisher(TwistStamped, f"/{name}/cmd_vel_raw", 1) for name in names]
        for name in names:
            self.node.create_subscription(TwistStamped, f"/{name}/cmd_vel", partial(self.obey, name), 10)
        self.node.create_timer(0.1, self.think)
        self.stop, self.resume = (self.node.create_client(Trigger, f"/swarm/{it}_fleet") for it in ("stop", "resume"))
        self.until(lambda: self.stop.service_is_ready() and self.resume.service_is_ready())

    def think(self) -> None:
        command = TwistStamped()
        command.twist.linear.x = 0.2
        for mind in self.minds:
            mind.publish(command)

    def obey(self, name: str, command: TwistStamped) -> None:
        self.standing_since[name] = None if command.twist.linear.x else self.standing_since[name] or time.monotonic()

    def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("the watchdogs do not answer")
            self.executor.spin_once(timeout_sec=0.01)

    def delay(self, stop: Callable[[], object]) -> float:
        """Milliseconds from the call of `stop` until the last base has its zero."""
        self.resume.call_async(Trigger.Request())
        # At any phase of the nodes' timers.
        moment = time.monotonic() + random.uniform(0.5, 0.6)
        self.until(lambda: time.monotonic() > moment and set(self.standing_since.values()) == {None})
        began = time.monotonic()
        stop()
        self.until(lambda: all(self.standing_since.values()))
        return 1000 * (max(since or 0 for since in self.standing_since.values()) - began)


def summary(delays: list[float]) -> dict[str, float]:
    return {"stops": len(delays), "median_ms": round(statistics.median(delays), 1), "worst_ms": round(max(delays), 1)}


def measure(names: list[str], processes: list["subprocess.Popen[bytes]"]) -> dict[str, object]:
    def start(*command: str) -> None:
        processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))

    start("watchdog", "--ros-args", "-r", "__ns:=/swarm", "-p", f"fleet:={json.dumps(names)}")
    for name in names:
        start("watchdog", "--ros-args", "-r", f"__ns:=/{name}", "-p", "station_timeout:=1")
    fleet = Fleet(names)
    by_service = [fleet.delay(lambda: fleet.stop.call_async(Trigger.Request())) for _ in range(50)]
    by_command = []
    for _ in range(10):
        by_command.append(fleet.delay(lambda: start("swarm", "stop")))
        fleet.until(lambda: processes[-1].poll() is not None)
    load = round(os.getloadavg()[0], 1)
    return {"robots": len(names), "service": summary(by_service), "command": summary(by_command), "load": load}


def main() -> None:
    random.seed(1)
    processes: list[subprocess.Popen[bytes]] = []
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            ROS_HOME=home, ROS_DOMAIN_ID="28", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", SWARM_LOG="error"
        )
        for setting in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            os.environ.pop(setting, None)
        rclpy.init()
        try:
            results = measure([f"r{index}" for index in range(int(sys.argv[1]) if sys.argv[1:] else 12)], processes)
        finally:
            for process in processes:
                process.terminate()
                process.wait()
    RESULTS.parent.mkdir(parents=True, exist_ok=True)
    RESULTS.write_text(json.dumps(results, indent=2))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
