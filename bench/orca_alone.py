"""The gauntlet's scenes with guard and traffic order, and with ORCA and waypoints alone, as a Markdown table.

PYTHONPATH=../shared/gauntlet python bench/orca_alone.py target/release/swarm
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gauntlet
import scenes

SEED = 1


def outcome(swarm: str, scenario: dict[str, Any]) -> str:
    """Arrivals, contacts and makespan."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scenario.yaml")
        file.write_text(json.dumps(scenario))
        command = [swarm, "sim", str(file), "--seed", str(SEED), "--out", scratch, "--no-report"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        summary = json.loads(Path(scratch, "summary.json").read_text())
    makespan = "jam" if summary["makespan"] is None else f"{summary['makespan']:.0f} s"
    return f"{summary['arrived']}/{summary['expected']}, {len(summary['contacts'])}, {makespan}"


def main(swarm: str) -> None:
    print("| Scene | Perfect: ours | Perfect: ORCA alone | Poor: ours | Poor: ORCA alone |\n|---|---|---|---|---|")
    for scene in scenes.all_scenes(SEED):
        cells = []
        for settings, factor in gauntlet.CONDITIONS.values():
            rules = {"time_limit": round(3 * scene.par * factor + 60), "scanners_see_robots": False}
            for is_on in (True, False):
                cells.append(outcome(swarm, scene.scenario | settings | rules | {"guard": is_on, "traffic": is_on}))
        print(f"| {scene.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
