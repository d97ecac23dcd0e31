"""A temporary project, and `algal` in it."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

ALGAL = os.environ["ALGAL"]
# Only a test that would otherwise hang waits this long.
PATIENCE = 60


class Project(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def lines(self, name: str) -> list[Any]:
        """Those of a file of JSON lines, which need not exist."""
        text = (self.folder / name).read_text() if self.has(name) else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def agent(self, *steps: str, more: str = "") -> None:
        """Makes the scripted agent the project's model. It notes each prompt in `prompts`."""
        command = shlex.join([sys.executable, "-B", str(Path(__file__).with_name("agent.py")), "note=prompts", *steps])
        self.write("algal.toml", f"[executors.coder]\nacp = {json.dumps(command)}\n{more}")

    def algal(self, line: str, status: int = 0, **env: str) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run(
            [ALGAL, *shlex.split(line)],
            cwd=self.folder,
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.02)


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
