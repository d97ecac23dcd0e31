"""The description is valid, and the server keeps to it under generated requests."""

import subprocess
import sys
import unittest
from pathlib import Path

from openapi_spec_validator import validate
from served import ask, project, serve

CHECKS = [
    "not_a_server_error",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
    "unsupported_method",
]


class Description(unittest.TestCase):
    def test_is_valid_and_kept_to(self) -> None:
        folder = project(self)
        url = serve(self, folder)
        validate(ask(f"{url}/openapi.json"))
        # Made-up names find nothing, so some requests are pointed at things that are there.
        ask(f"{url}/v1/programs/notice/processes?name=pier", {"line": "Closed"})
        ask(f"{url}/v1/mailboxes", {"name": "pier"})
        run = ask(f"{url}/v1/programs/greet/runs", {"full_name": "Ada"})
        known = folder / "known.toml"
        known.write_text(f'[parameters]\n"path.name" = "pier"\n"path.id" = "{run["id"]}"\n')
        for settings, chosen in [([], []), (["--config-file", str(known)], ["--include-path-regex", "[{]"])]:
            command = [str(Path(sys.executable).with_name("st")), *settings, "run", f"{url}/openapi.json", *chosen]
            command += ["-H", "Authorization: Bearer all", "--checks", ",".join(CHECKS), "--seed", "1", "-n", "25"]
            command += ["--suppress-health-check", "all", "--generation-database", "none"]
            ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
            self.assertRegex(ran.stdout, r"\d{3,} generated")
