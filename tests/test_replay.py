"""What `swarm up --record` leaves behind, and its replay at a desk."""

import csv
import subprocess

from swarm import Swarm, robot, write_scenario


def replay(recording):
    """The steps of a replay, which must give the recorded commands."""
    steps = recording.with_suffix(".csv")
    result = subprocess.run(["swarm", "replay", recording, "--out", steps], capture_output=True, text=True)
    assert (result.returncode, result.stdout.split(": ")[-1]) == (0, "all identical\n"), result
    return list(csv.DictReader(steps.read_text().splitlines()))


def test_a_recorded_circle_replays_to_identical_commands(graph):
    swarm = Swarm(graph, "circle", "--record")
    code, summary = swarm.until_end()
    assert code == 0
    recordings = sorted((swarm.out / "agents").iterdir())
    assert len(recordings) == 12
    for recording in recordings:
        steps = replay(recording)
        assert float(steps[-1]["t"]) >= summary["duration"]
        assert sum(float(step["speed"]) > 0.1 for step in steps) > 100

    assert f"Replay: {swarm.out / 'report.html'}" in swarm.process.output
    subprocess.run(["swarm", "render", swarm.out, "--out", swarm.out / "run.svg"], check=True)
    subprocess.run(["swarm", "scan", swarm.out / "run.mcap", "--out", swarm.out / "scan.ply"], check=True)


def test_a_recording_goes_on_across_a_restart_of_the_agent(graph):
    faults = [{"kind": "agent_down", "robot": "a", "at": 1, "duration": 1}]
    scenario = write_scenario(graph.folder, [robot("a", (0, 0), (2, 0))], faults=faults)
    swarm = Swarm(graph, scenario, "--record", "--no-report")
    assert swarm.until_end()[0] == 0
    [recording] = (swarm.out / "agents").iterdir()
    assert float(replay(recording)[-1]["x"]) > 1.8
    assert not (swarm.out / "report.html").exists()
