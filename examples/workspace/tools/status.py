"""Reports the commit, and how the tracked files differ from it."""

import json

from repository import ROOT, git

print(json.dumps({"entries": git(ROOT, "status", "--porcelain=v2", "--branch", "--untracked-files=no")}))
