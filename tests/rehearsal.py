"""Three robots and a station, each on a network host of its own. test_rehearsal.py runs this as the station.

The hosts are network namespaces on one bridge, with no route to anything else.
"""

import math
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from swarm_nav_msgs.msg import Status

from graph import Graph
from lab import MOUNT, Operator, least_gap, write_fleet

# Base, start and goal.
ROBOTS = {
    "ada": ("burger", [-1.5, 0.0, 0.0], [1.6, 0.9]),
    "bo": ("kobuki", [-2.0, -0.9, 0.0], [1.6, -0.9]),
    "cy": ("turtlebot4", [2.2, 0.3, 3.14], [-1.7, 0.8]),
}
CUT = 30
# Before reassembly, so that a large message is lost more often, as on a real network.
LOSS = """table ip loss { chain input {
    type filter hook prerouting priority -450; iifname "lan" numgen random mod 100 < 20 counter drop;
}; }"""


def shell(host, script):
    subprocess.run([*host, "sh", "-ec", script], check=True)


def connect(host, number):
    shell(host, f"ip link set lo up; ip address add 10.77.0.{number}/24 dev lan; ip link set lan up")
    shell(host, f"ip route add 224.0.0.0/4 dev lan; echo '{LOSS}' | nft -f -")


def make_network():
    """With this host as number 1."""
    shell([], "mount -t tmpfs none /dev/shm; ip link add lan address 02:00:00:00:00:01 type bridge mcast_snooping 0")
    connect([], 1)


def add_host(name, number):
    """Gives the words that run a command on the new host."""
    # With shared memory of its own, or DDS would bypass the network.
    script = "mount -t tmpfs none /dev/shm && echo && exec sleep infinity"
    holder = subprocess.Popen(["unshare", "--net", "--mount", "sh", "-c", script], stdout=subprocess.PIPE)
    assert holder.stdout.readline()
    shell([], f"ip link add to_{name} type veth peer name lan netns {holder.pid}; ip link set to_{name} master lan up")
    host = ["nsenter", f"--target={holder.pid}", "--net", "--mount"]
    connect(host, number)
    return host


def rehearse(graph, desk, hosts, folder):
    entries = [
        {
            "name": name,
            "base": kind,
            "start": start,
            "hokuyo": {"serial_port": folder / name},
            "scanner_mount": [MOUNT, 0, 0],
        }
        for name, (kind, start, _) in ROBOTS.items()
    ]
    fleet = write_fleet(folder, entries)
    graph.start("swarm", "station", fleet)
    bases = []
    for name, (kind, start, _) in ROBOTS.items():
        hardware = [sys.executable, Path(__file__).with_name("lab.py"), name, kind, *start, folder / f"{name}.npy"]
        bases.append(graph.start(*hosts[name], *hardware))
        graph.start(
            *hosts[name], "urg_emulator", "--ros-args", "-r", f"__ns:=/{name}", "-p", f"serial_port:={folder / name}"
        )
        graph.start(*hosts[name], "swarm", "robot", fleet, name)

    # Under loss, discovery can take as long as the drive. A goal on the spot gets it done, so all set off together.
    for name, (_, start, _) in ROBOTS.items():
        desk.send(name, *start[:2])
    began = time.monotonic()
    for name, (_, _, goal) in reversed(ROBOTS.items()):
        desk.send(name, *goal)

    graph.until(lambda: desk.place("ada")[0] > -0.5, "ada to near the door", 120)
    shell([], "ip link set to_ada down")
    cut_at, cut_stamp = time.monotonic(), time.time()
    graph.spin(CUT)
    assert desk.states["ada"].header.stamp.sec <= cut_stamp, "the link was not really cut"
    shell([], "ip link set to_ada up")

    def have_arrived():
        return all(state.status.code == Status.ARRIVED for state in desk.states.values())

    graph.until(have_arrived, "every robot to arrive", 240)
    took = time.monotonic() - began
    stop = graph.start("swarm", "stop")
    for name in ROBOTS:
        desk.until_status(name, Status.STOPPED)
    stop.wait()

    assert [base.interrupt() for base in bases] == [0] * len(bases)
    tracks = [np.load(folder / f"{name}.npy") for name in ROBOTS]
    gap = least_gap(tracks, [kind for kind, _, _ in ROBOTS.values()])
    misses = [math.dist(track[-1, 1:3], goal) for track, (_, _, goal) in zip(tracks, ROBOTS.values(), strict=True)]
    moving = tracks[0][tracks[0][:, 4:].any(axis=1) & (tracks[0][:, 0] < cut_at + CUT), 0]
    print(f"Arrived after {took:.0f} s, within {max(misses):.2f} m. Least gap {gap:.2f} m.", end=" ")
    print(f"ada stood {moving[-1] - cut_at:.1f} s after the cut.")
    assert gap > 0
    assert max(misses) < 0.15
    assert cut_at - 5 < moving[-1] < cut_at + 2


def main(folder):
    make_network()
    hosts = {name: add_host(name, number) for number, name in enumerate(ROBOTS, 2)}
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    graph = Graph(0, folder)
    desk = Operator(graph)
    try:
        rehearse(graph, desk, hosts, folder)
    finally:
        for name, state in desk.states.items():
            print(f"{name} at {desk.place(name)}, {state.status.text}; orders heard: {state.receipt_sequence}")
        print(*(f"{name}: {report.message}" for name, report in desk.reports.items()), sep="\n")
        graph.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
