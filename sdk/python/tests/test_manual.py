"""The blocks of docs/python.md, and the commands that the wheel installs."""

import re
import subprocess
import sys
from pathlib import Path

import algal
from support import Case

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "python.md"


class Installed(Case):
    def succeed(self, *command: str | Path) -> str:
        ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(ran.returncode, 0, ran.stdout)
        return ran.stdout

    def test_the_manual_runs_and_passes_strict_mypy(self) -> None:
        blocks = re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
        for _, name, text in blocks:
            if name:
                Path(name).write_text(text)
        script = "\n".join(text for language, _, text in blocks if language == "python")
        Path("manual.py").write_text(script)
        self.assertIn("paying once", self.succeed(sys.executable, "-W", "error", "manual.py"))
        self.succeed(sys.executable, "-m", "mypy", "--strict", "manual.py")

    def test_the_stubs_match_the_native_half(self) -> None:
        self.succeed(sys.executable, "-m", "mypy.stubtest", "algal._native")

    def test_both_commands_are_binaries_of_the_same_version(self) -> None:
        for name in "algal", "algalc":
            command = Path(sys.executable).with_name(name)
            with command.open("rb") as file:
                self.assertNotEqual(file.read(2), b"#!")
            self.assertIn(algal.__version__, self.succeed(command, "--version"))
