"""A robot's computer that names the desk as a static peer, while the desk simulates a robot of the same name.

test_rehearsal.py runs this as the robot's computer.
"""

import os
import sys
from pathlib import Path

from geometry_msgs.msg import TwistStamped

from graph import Graph
from rehearsal import add_host, make_network
from swarm import robot, write_scenario

# Over two of DDS's announcements.
LISTENING = 7


def main(folder):
    make_network()
    desk = add_host("desk", 2)
    os.environ["ROS_STATIC_PEERS"] = "10.77.0.2"
    graph = Graph(0, folder)
    try:
        commands = graph.listen(TwistStamped, "/ada/cmd_vel")
        up = [*desk, "swarm", "up", write_scenario(folder, [robot("ada", (0, 0), (100, 0))])]
        confined = graph.start(*up)
        graph.until(lambda: "the scenario begins" in confined.output, "the simulation")
        graph.spin(LISTENING)
        assert commands == []
        # With the settings of an RViz that is started by hand.
        usual = ["ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET", "FASTDDS_BUILTIN_TRANSPORTS=DEFAULT", "ROS_STATIC_PEERS="]
        neighbour = graph.start(*desk, "env", *usual, "swarm", "retire", "ada")
        graph.until(lambda: "still heard" in neighbour.output, "an answer to a program on the same machine")
        confined.interrupt()
        graph.start(*up, "--on-network")
        graph.until(lambda: commands, "the commands of a simulation that is not confined")
    finally:
        graph.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
