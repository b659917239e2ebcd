"""A simulated swarm, with RViz: ros2 launch swarm_nav swarm.launch.py scenario:=circle"""

import shlex
import sys
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

sys.path.insert(0, str(Path(__file__).parent))
import node_list


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    options = [f"--{name}={given[name]}" for name in ("out", "seed", "speed") if given[name]]
    options += [f"--{name.replace('_', '-')}" for name in ("stay", "on_network") if given[name].lower() == "true"]
    options += [f"--set={setting}" for setting in shlex.split(given["set"])]
    viewer = [node_list.rviz(given["scenario"], bool(given["speed"]))] if given["rviz"].lower() == "true" else []
    return node_list.start(["up", "--list", *options, "--", given["scenario"]], *viewer)


def generate_launch_description() -> LaunchDescription:
    arguments = [
        ("scenario", "circle", "A scenario file, or the name of a shipped one", None),
        ("set", "", "Changes to its keys, parted by spaces, such as avoidance=rvo", None),
        ("rviz", "true", "Open RViz", node_list.SWITCH),
        ("stay", "true", "Keep the nodes up for more goals after the scenario's end", node_list.SWITCH),
        ("out", "", "Write summary.json and trajectories.csv into this folder", None),
        ("seed", "1", "Seeds the roadmap, the sensors and the network", None),
        ("speed", "", "Run on a simulated /clock that goes so many times as fast as the real one", None),
        ("on_network", "false", "Let other machines see the simulation, real robots included", node_list.SWITCH),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description, choices=choices)
        for name, default, description, choices in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])
