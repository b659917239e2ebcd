"""Gives each test a ROS domain of its own, on this machine only."""

import fcntl
import os
import random
import tempfile
from pathlib import Path

import pytest

from graph import Graph

DOMAINS = range(*map(int, os.environ.get("SWARM_TEST_DOMAINS", "30..100").split("..")))

# Before rclpy or any node starts.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
for setting in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(setting, None)


@pytest.fixture
def domain():
    """A domain that no other test run on this machine uses now."""
    for number in random.sample(DOMAINS, len(DOMAINS)):
        path = Path(tempfile.gettempdir(), f"swarm_nav-domain-{os.getuid()}-{number}")
        with path.open("a") as claim:
            try:
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield number
            return
    pytest.fail("every test domain is taken")


@pytest.fixture
def graph(domain, tmp_path):
    graph = Graph(domain, tmp_path)
    yield graph
    graph.close()
