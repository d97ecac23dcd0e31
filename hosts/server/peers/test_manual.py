"""Runs the shell blocks of docs/server.md in one shell. A line that begins with `# ` is what the one before prints."""

import os
import re
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from served import ALGAL

PAGE = Path(__file__).parents[3] / "docs/server.md"


class Manual(unittest.TestCase):
    def test_commands_print_what_it_shows(self) -> None:
        folder, script = Path(self.enterContext(tempfile.TemporaryDirectory())), "set -e\ntrap 'kill $(jobs -p)' EXIT\n"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        for language, name, text in re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", PAGE.read_text(), re.M | re.S):
            if name:
                (folder / name).write_text(text)
            elif language == "sh":
                script += text.replace("7070", port)
        path = f"{Path(ALGAL).parent}:{os.environ['PATH']}"
        ran = subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        shown = re.findall(r"^# (.*)", script, re.M)
        self.assertGreater(len(shown), 5)
        printed = iter(ran.stdout.splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            self.assertTrue(any(re.fullmatch(pattern, it) for it in printed), f"{line}\n{ran.stdout}")
