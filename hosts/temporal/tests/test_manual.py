"""Runs the first process of docs/temporal.md. A line that begins with `# ` is what the one before prints."""

import os
import re
import subprocess
from pathlib import Path

from cluster import ALGAL, ALGAL_TEMPORAL, OnTemporal

PAGE = Path(__file__).parents[3] / "docs/temporal.md"


class Manual(OnTemporal):
    def test_commands_print_what_it_shows(self) -> None:
        script, folder = "set -e\ntrap 'kill $(jobs -p)' EXIT\n", self.folder / "manual"
        folder.mkdir()
        for language, name, text in re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", PAGE.read_text(), re.M | re.S):
            if name:
                (folder / name).write_text(text)
            elif language == "sh" and not text.startswith("cargo install"):
                script += text
        path = os.pathsep.join([*(str(Path(it).parent) for it in (ALGAL_TEMPORAL, ALGAL)), os.environ["PATH"]])
        environment = self.server.environment | {"PATH": path}
        ran = subprocess.run(
            ["bash", "-c", script], cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        shown, printed = re.findall(r"^# (.*)", script, re.M), iter(ran.stdout.splitlines())
        self.assertGreater(len(shown), 4)
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            self.assertTrue(any(re.fullmatch(pattern, it) for it in printed), f"{line}\n{ran.stdout}")
