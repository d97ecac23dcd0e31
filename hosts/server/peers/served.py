"""A copy of `project`, and a server for it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

ALGAL = os.environ["ALGAL"]
TOKENS = {"ALGAL_TOKEN": "all", "ALGAL_TOKEN_RUN_AGENT": "runs"}


def project(test: unittest.TestCase) -> Path:
    folder = Path(test.enterContext(tempfile.TemporaryDirectory()), "project")
    return Path(shutil.copytree(Path(__file__).with_name("project"), folder))


def serve(test: unittest.TestCase, folder: Path) -> str:
    """Gives its URL. The test fails unless it stops cleanly, with no panic."""
    command = [ALGAL, "serve", str(folder), "--listen", "0"]
    server = subprocess.Popen(
        command, env=os.environ | TOKENS, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )

    def stop() -> None:
        server.terminate()
        said = server.communicate()[1]
        test.assertEqual((server.returncode, "panicked" in said), (0, False), said)

    test.addCleanup(stop)
    first = server.stderr.readline() if server.stderr else ""
    found = re.search(r"http://\S+", first)
    assert found, first
    return found[0]


def ask(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, {"Authorization": "Bearer all"})) as reply:
        return json.load(reply)
