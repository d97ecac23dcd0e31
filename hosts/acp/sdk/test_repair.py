"""`algal repair --acp`, with an agent that the SDK speaks for."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from project import Project


class Repairing(Project):
    def setUp(self) -> None:
        super().setUp()
        script = "git init -q repo; git -C repo -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m 1"
        subprocess.run(["sh", "-ec", script], cwd=self.folder, check=True)

    def repair(self, name: str, steps: list[str], status: int, flags: str = "") -> Any:
        agent = [sys.executable, "-B", str(Path(__file__).with_name("agent.py")), f"note={self.folder}/prompts", *steps]
        start = f"repair start {name} --repo repo --task Mend --check 'grep -q 06:40 tides'"
        ran = self.algal(f"{start} --acp {shlex.quote(shlex.join(agent))} {flags}", status, TMPDIR=str(self.folder))
        return json.loads(ran.stdout)

    def test_it_may_edit_its_checkout_and_nothing_else(self) -> None:
        steps = ["edit=tides=06:40", f"edit={self.folder}/outside=x", "run=touch ran", "say=Done"]
        packet = self.repair("a", steps, 0)
        self.assertEqual((packet["patch"]["files"], self.has("outside")), (["tides"], False))
        self.assertEqual(packet["agent"]["output"].count("refused permission"), 2)
        self.assertEqual(self.repair("b", steps, 0, "--acp-allow-all")["patch"]["files"], ["ran", "tides"])

    def test_a_further_round_is_a_new_prompt(self) -> None:
        self.assertEqual(self.repair("a", ["edit=tides=07:00"], 1, "--rounds 1")["launches"], 2)
        self.assertEqual(["still fail" in json.dumps(prompt) for prompt in self.lines("prompts")], [False, True])

    def test_a_turn_that_does_not_end_well_is_not_for_review(self) -> None:
        self.assertEqual(self.repair("a", ["edit=tides=06:40", "stop=refusal"], 1)["agent"]["ending"], "failed")
        self.assertIn("authentication", self.repair("b", ["login"], 1)["agent"]["output"])
        self.assertEqual(self.repair("c", ["edit=tides=06:40", "exit"], 2)["status"], "uncertain")
        self.algal("repair resume c", 2)
        self.assertEqual(len(self.lines("prompts")), 2)
