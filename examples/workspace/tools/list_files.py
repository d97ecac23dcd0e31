"""Lists the tracked files of one project that are there now."""

import json
import os
import sys

from repository import ROOT, git, within

project = within(ROOT, json.load(sys.stdin)["inputs"]["project"])
paths = git(project, "ls-files", "--deduplicate") if project.is_dir() else []
files = [{"path": it, "is_executable": os.access(project / it, os.X_OK)} for it in paths if (project / it).is_file()]
print(json.dumps({"files": files}))
