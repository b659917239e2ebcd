"""The driver's node, on a pseudo-terminal. crates/scip and crates/urg test the protocol and the ports."""

import math
import os
import select
import tty

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import LaserScan

from graph import RELIABLE


def plug_in(graph, port):
    emulator = graph.start_node("urg_emulator", "r0", serial_port=port)
    graph.until(port.exists, "the port")
    return emulator


def ask(port, command):
    """Talks to the scanner as another program would, and gives its reply."""
    with open(os.open(port, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as terminal:
        tty.setraw(terminal)
        terminal.write(command + b"\n")
        reply = b""
        while b"\n\n" not in reply.partition(command + b"\n")[2]:
            assert select.select([terminal], [], [], 60)[0]
            reply += terminal.read(4096)
        return reply


@pytest.fixture
def port(graph, tmp_path):
    room = graph.node.create_publisher(LaserScan, "/r0/simulated_scan", RELIABLE)
    scan = LaserScan(ranges=[0.0, 0.007, math.inf, math.nan] + [1.5] * 678)
    graph.node.create_timer(0.1, lambda: room.publish(scan))
    return tmp_path / "urg"


@pytest.mark.parametrize("history", [[], [b"SCIP2.0", b"TM0"], [b"SCIP2.0", b"MS0100020001000"]], ids=str)
def test_scans_come_from_any_state_and_the_laser_goes_out(graph, port, history):
    plug_in(graph, port)
    for command in history:
        ask(port, command)
    driver = graph.start_node("urg_driver", "r0", serial_port=port, laser_frame_id="hokuyo", calibrate_time=True)
    scans = graph.listen(LaserScan, "/r0/scan", RELIABLE)
    scan = graph.until(lambda: scans, "a scan")[0]
    assert scan.header.frame_id == "hokuyo"
    assert (scan.angle_min, scan.angle_max, scan.scan_time) == pytest.approx((-2.08621, 2.09235, 0.1), abs=1e-5)
    assert list(scan.ranges) == pytest.approx([math.inf, math.nan, math.inf, math.nan] + [1.5] * 678, nan_ok=True)
    assert 0.06 < graph.node.get_clock().now().nanoseconds * 1e-9 - scan.header.stamp.sec < 10
    assert driver.interrupt() == 0
    assert "calibrate_time of urg_node is not supported" in driver.output
    assert b"LASR:OFF" in ask(port, b"II")


def test_diagnostics_follow_a_scanner_that_comes_and_goes(graph, port):
    driver = graph.start_node("urg_driver", "r0", serial_port=port)
    reports = graph.listen(DiagnosticArray, "/diagnostics")

    def reported(level, words):
        reports.clear()
        graph.until(lambda: any(it.status[0].level == level and words in it.status[0].message for it in reports), words)

    for _ in range(2):
        reported(DiagnosticStatus.ERROR, "plug the scanner in")
        emulator = plug_in(graph, port)
        reported(DiagnosticStatus.OK, "streaming")
        emulator.kill()
    assert driver.poll() is None


def test_a_bad_parameter_is_named(graph):
    driver = graph.start_node("urg_driver", cluster=100)
    assert driver.wait(60) == 2
    assert "cluster must be from 1 to 99" in driver.output
