"""Runs one script of a project, with no shell and no arguments, and reports how it ended."""

import json
import subprocess
import sys

from repository import ROOT, within

KEPT_BYTES = 2000

inputs = json.load(sys.stdin)["inputs"]
project = within(ROOT, inputs["project"])
ran = subprocess.run([within(project, inputs["path"])], cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
print(json.dumps({"status": ran.returncode, "output": ran.stdout[-KEPT_BYTES:].decode(errors="replace")}))
