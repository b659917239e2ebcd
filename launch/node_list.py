"""Turns a node list that `swarm_live` prints into launch actions."""

import json
import subprocess
from pathlib import Path

from ament_index_python.packages import get_package_prefix
from launch import Action
from launch.actions import GroupAction, SetEnvironmentVariable, Shutdown, UnsetEnvironmentVariable
from launch_ros.actions import Node

PACKAGE = "swarm_nav"


def swarm_live(*arguments: str) -> str:
    """What `swarm_live` prints. Its complaint about a file becomes the launch's error."""
    executable = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "swarm_live")
    result = subprocess.run([executable, *arguments], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return result.stdout


def start(arguments: list[str], *others: Action) -> list[Action]:
    """Starts the list that `swarm_live ARGUMENTS` prints, and `others` in the same environment."""
    node_list = json.loads(swarm_live(*arguments))
    environment = [
        UnsetEnvironmentVariable(name) if value is None else SetEnvironmentVariable(name, value)
        for name, value in node_list["environment"].items()
    ]
    nodes = [
        Node(
            package=PACKAGE,
            executable=program["executable"],
            exec_name=program["label"].strip("/").replace("/", "."),
            arguments=program["arguments"],
            output="screen",
            respawn=program["respawn"],
            respawn_delay=0.5,
            on_exit=None if program["respawn"] else Shutdown(reason=f"{program['label']} has ended"),
        )
        for program in node_list["programs"]
    ]
    # Not scoped: a process that is respawned reads the environment after the group has ended.
    return [GroupAction([*environment, *nodes, *others], scoped=False)]
