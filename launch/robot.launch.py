"""One real robot's nodes: ros2 launch swarm_nav robot.launch.py fleet:=FILE name:=NAME"""

import sys
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

sys.path.insert(0, str(Path(__file__).parent))
import node_list


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    return node_list.start(["robot", "--list", "--", given["fleet"], given["name"]])


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("fleet", description="The fleet file"),
            DeclareLaunchArgument("name", description="This robot's name in it"),
            OpaqueFunction(function=start),
        ]
    )
