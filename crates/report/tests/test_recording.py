"""Reads `swarm sim --record` with Foxglove's own Python libraries. SWARM names the command."""

import csv
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

SWARM = os.environ.get("SWARM", Path(__file__).parents[3] / "target/debug/swarm")


def read(path, topics=None):
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "ros2"
        return [(channel.topic, message) for _, channel, _, message in reader.iter_decoded_messages(topics)]


def seconds(header):
    return round(header.stamp.sec + header.stamp.nanosec / 1e9, 6)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    result = subprocess.run([SWARM, "sim", "office", "--set", "time_limit=20", "--record", "--out", folder])
    assert result.returncode == 1, "the time is too short to arrive"
    return folder, read(folder / "run.mcap")


def test_every_pose_of_the_trajectories_is_in_odometry_and_tf(run):
    folder, messages = run
    odometry, transforms = {}, {}
    for topic, message in messages:
        if topic.endswith("/odom"):
            pose = message.pose.pose
            odometry[seconds(message.header), topic.split("/")[1]] = pose.position, pose.orientation
        for item in message.transforms if topic == "/tf" else []:
            key = seconds(item.header), item.child_frame_id.removesuffix("/base_link")
            transforms[key] = item.transform.translation, item.transform.rotation

    rows = list(csv.DictReader((folder / "trajectories.csv").read_text().splitlines()))
    assert len(rows) == len(odometry) == len(transforms) == 8 * 201
    for row in rows:
        for poses in (odometry, transforms):
            position, rotation = poses[float(row["t"]), row["robot"]]
            found = [position.x, position.y, 2 * math.atan2(rotation.z, rotation.w)]
            assert found == pytest.approx([float(row[key]) for key in ("x", "y", "yaw")], abs=1e-6)


def test_the_map_scans_plans_and_statuses_decode(run):
    latest = dict(run[1])
    assert len(latest["/map"].data) == latest["/map"].info.width * latest["/map"].info.height > 0
    assert latest["/map"].info.resolution == 0.25
    assert len(latest["/r0/scan"].ranges) == 682
    end = latest["/r0/plan"].poses[-1].pose.position
    assert (end.x, end.y) == pytest.approx((11.5, 2), abs=0.01)
    assert "drives" in [message.data for topic, message in run[1] if topic == "/r0/status_text"]


def test_a_killed_run_opens_up_to_the_cut(tmp_path):
    path = tmp_path / "run.mcap"
    slow = ["--set", "model.max_speed=0.01", "--set", "time_limit=900"]
    with subprocess.Popen([SWARM, "sim", "office", *slow, "--record", "--out", tmp_path]) as process:
        while not (path.exists() and path.stat().st_size > 2e6):
            assert process.poll() is None
            time.sleep(0.002)
        # Unlike a kill, this never lands within a write, which would make the test depend on luck.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.kill()
    times = [seconds(message.header) for _, message in read(path, ["/r7/odom"])]
    assert len(times) > 40
    assert times == pytest.approx([step / 10 for step in range(len(times))])
