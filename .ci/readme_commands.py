"""Runs the commands that the README shows, as they stand there."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOT_RUN = {
    "make test": "the other steps of .ci/run are its parts",
    "scripts/ros ros2 launch": "the private copy of ROS has no `ros2`; the tests start the same node lists",
}


def main() -> None:
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.DOTALL | re.MULTILINE)
    commands = "".join(blocks).splitlines()
    assert commands
    with tempfile.TemporaryDirectory() as installed:
        path = f"{installed}/bin:{os.environ['PATH']}"
        environment = {"ROS_DOMAIN_ID": "25", **os.environ, "CARGO_INSTALL_ROOT": installed, "PATH": path}
        for command in commands:
            reason = next((reason for start, reason in NOT_RUN.items() if command.startswith(start)), None)
            print(f"$ {command}" + (f"\nNot run: {reason}" if reason else ""), flush=True)
            if not reason:
                # The tests have built that profile, and another would take minutes.
                command = command.replace("cargo install", "cargo install --debug")
                subprocess.run(["bash", "-c", command], cwd=ROOT, env=environment, check=True)


if __name__ == "__main__":
    main()
