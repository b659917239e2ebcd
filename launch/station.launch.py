"""The operator's computer of a real fleet: ros2 launch swarm_nav station.launch.py fleet:=FILE"""

import sys
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

sys.path.insert(0, str(Path(__file__).parent))
import node_list


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    viewer = [node_list.rviz(given["fleet"])] if given["rviz"].lower() == "true" else []
    return node_list.start(["station", "--list", "--", given["fleet"]], *viewer)


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("fleet", description="The fleet file"),
            DeclareLaunchArgument("rviz", default_value="true", description="Open RViz", choices=node_list.SWITCH),
            OpaqueFunction(function=start),
        ]
    )
