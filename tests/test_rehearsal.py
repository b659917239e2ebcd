"""Several computers on a bad network: the whole hardware path, and a simulation that must keep to itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Every process and network device of the rehearsal ends with these namespaces.
ISOLATED = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]


def run_isolated(script, folder):
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
    missing = [tool for tool in ("unshare", "nsenter", "ip", "nft") if not shutil.which(tool, path=environment["PATH"])]
    if missing or subprocess.run([*ISOLATED, "ip", "link", "add", "lan", "type", "bridge"], env=environment).returncode:
        reason = f"needs {', '.join(missing) or 'the right to make network namespaces'}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the rehearsal {reason}")
    command = [sys.executable, Path(__file__).with_name(script), folder]
    return subprocess.run([*ISOLATED, *command], env=environment, timeout=600).returncode


def test_three_robots_swap_rooms_under_loss_and_a_cut(tmp_path):
    assert run_isolated("rehearsal.py", tmp_path) == 0


@pytest.mark.distro
def test_a_simulation_does_not_drive_a_robot_that_names_its_machine_as_a_peer(tmp_path):
    assert run_isolated("confinement.py", tmp_path) == 0
