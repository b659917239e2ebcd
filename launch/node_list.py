"""Turns a node list that `swarm` prints into launch actions."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from launch import Action
from launch.actions import GroupAction, LogInfo, SetEnvironmentVariable, Shutdown, UnsetEnvironmentVariable
from launch_ros.actions import Node

PACKAGE = "swarm_nav"
SWITCH = ["true", "false", "True", "False"]
# For the files of this launch. Python removes it at its exit, when every node has ended.
SCRATCH = tempfile.TemporaryDirectory(prefix="swarm_nav-")


def swarm(*arguments: str) -> str:
    """What `swarm` prints. Its complaint about a file becomes the launch's error."""
    executable = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "swarm")
    environment = os.environ | {"TMPDIR": SCRATCH.name}
    result = subprocess.run([executable, *arguments], env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return result.stdout


def start(arguments: list[str], *others: Action) -> list[Action]:
    """Starts the list that `swarm ARGUMENTS` prints, and `others` in the same environment."""
    node_list = json.loads(swarm(*arguments))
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


def rviz(file: str, use_sim_time: bool = False) -> Action:
    """RViz, set up for the robots of a scenario or fleet file."""
    if "rviz2" not in get_packages_with_prefixes():
        return LogInfo(msg="rviz2 is not installed, so there is nothing to watch with")
    configuration = Path(SCRATCH.name, "swarm.rviz")
    configuration.write_text(swarm("rviz", "--", file))
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(configuration)],
        parameters=[{"use_sim_time": use_sim_time}],
    )
