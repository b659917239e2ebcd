"""The whole hardware path, over a bad network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Every process and network device of the rehearsal ends with these namespaces.
ISOLATED = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]


def test_three_robots_swap_rooms_under_loss_and_a_cut(tmp_path):
    environment = {**os.environ, "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
    missing = [tool for tool in ("unshare", "nsenter", "ip", "nft") if not shutil.which(tool, path=environment["PATH"])]
    if missing or subprocess.run([*ISOLATED, "ip", "link", "add", "lan", "type", "bridge"], env=environment).returncode:
        reason = f"needs {', '.join(missing) or 'the right to make network namespaces'}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the rehearsal {reason}")
    rehearsal = [sys.executable, Path(__file__).with_name("rehearsal.py"), tmp_path]
    subprocess.run([*ISOLATED, *rehearsal], env=environment, check=True, timeout=600)
