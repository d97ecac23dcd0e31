"""A real Temporal server on loopback, its workers, and a model for them to ask."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
import uuid
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
ALGAL = os.environ.get("ALGAL", "algal")
ALGAL_TEMPORAL = os.environ.get("ALGAL_TEMPORAL", "algal-temporal")
KEY = "sk-test-4f9a7c2e81d3"


def eventually(look: Callable[[], T], seconds: float = 120) -> T:
    until = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.1)
    return found


class Server:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = str(free.getsockname()[1])
        self.database = folder / "temporal.db"
        others = {name: value for name, value in os.environ.items() if not name.startswith("TEMPORAL_")}
        self.environment = others | {"TEMPORAL_ADDRESS": f"127.0.0.1:{self.port}", "MODEL_KEY": KEY}
        self.start()

    def start(self) -> None:
        command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", self.port]
        command += ["--db-filename", str(self.database)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        probe = ["temporal", "workflow", "count"]
        eventually(
            lambda: subprocess.run(probe, env=self.environment, capture_output=True, check=False).returncode == 0
        )

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def temporal(self, *words: str) -> Any:
        """Temporal's own command."""
        ran = subprocess.run(["temporal", *words, "-o", "json"], env=self.environment, capture_output=True, check=True)
        return json.loads(ran.stdout) if ran.stdout.startswith((b"{", b"[")) else None


class Model(ThreadingHTTPServer):
    """It gives what `answer` makes of a request's last message: a text, or a status."""

    request_queue_size = 256
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Chat)
        self.answer: Callable[[str], str | int] = lambda asked: f"{len(asked)} characters"
        self.times: list[float] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Workers are killed in the middle of requests."""


class Chat(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.times.append(time.monotonic())
        answer = self.server.answer(request["messages"][-1]["content"])
        choices = [{"finish_reason": "stop", "message": {"content": answer}}]
        body = json.dumps({"choices": choices, "usage": {"prompt_tokens": 9, "completion_tokens": 2}}).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def payloads(history: Any) -> str:
    """All that a history holds, with its payloads decoded."""
    if isinstance(history, dict):
        parts = (
            base64.b64decode(it).decode() if key == "data" and isinstance(it, str) else payloads(it)
            for key, it in history.items()
        )
        return " ".join(parts)
    return " ".join(map(payloads, history)) if isinstance(history, list) else str(history)


class OnTemporal(unittest.TestCase):
    """Each class has a server, and each test a copy of `project`, a model and a task queue."""

    server: Server

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        cls.addClassCleanup(cls.server.kill)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "project")
        shutil.copytree(Path(__file__).with_name("project"), self.folder)
        self.model, self.queue = self.enterContext(Model()), uuid.uuid4().hex[:8]
        self.addCleanup(self.model.shutdown)
        self.edit("algal.toml", ":0/", f":{self.model.server_port}/")

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / name).write_text(text.replace(old, new))

    def lines(self, name: str) -> list[str]:
        return (self.folder / name).read_text().splitlines() if (self.folder / name).exists() else []

    def worker(self, *flags: str, **variables: str) -> subprocess.Popen:
        log = self.folder / f"worker-{uuid.uuid4().hex}.log"
        with log.open("w") as errors:
            command = [ALGAL_TEMPORAL, "worker", str(self.folder), "--task-queue", self.queue, *flags]
            worker = subprocess.Popen(command, env=self.server.environment | variables, stderr=errors)
        self.addCleanup(worker.wait)
        self.addCleanup(worker.kill)
        eventually(lambda: "serving" in log.read_text() or worker.poll() is not None)
        self.assertIsNone(worker.poll(), log.read_text())
        return worker

    def attempt(self, command: list[str], text: str = "") -> subprocess.CompletedProcess:
        environment = self.server.environment
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            input=text,
            capture_output=True,
            text=True,
            check=False,
            timeout=400,
        )

    def remote(self, *words: str, status: int = 0, text: str = "") -> Any:
        return self.result([ALGAL_TEMPORAL, *words, "--task-queue", self.queue], status, text)

    def local(self, *words: str, status: int = 0, text: str = "") -> Any:
        return self.result([ALGAL, *words], status, text)

    def result(self, command: list[str], status: int, text: str) -> Any:
        """Its JSON or its text; of one that could not run, its error."""
        ran = self.attempt(command, text)
        self.assertEqual(ran.returncode, status, ran.stdout[:2000] + ran.stderr)
        self.said = ran.stderr
        printed = ran.stderr.splitlines()[-1] if status == 2 else ran.stdout
        return json.loads(printed) if printed.startswith("{") else printed

    def refuses(self, code: str, message: str, *words: str, text: str = "") -> None:
        error = self.remote(*words, status=2, text=text)
        self.assertEqual(error["error"], code, error)
        self.assertIn(message, error["message"])

    def ended(self, name: str) -> Any:
        """Its result, once its evidence has verified."""
        eventually(lambda: self.remote("inspect", name)["process"]["status"] in ("complete", "failed"))
        return self.verified(name) and self.server.temporal("workflow", "result", "-w", name)["result"]

    def verified(self, name: str) -> Any:
        evidence = self.remote("export", name)
        self.assertTrue(self.local("process", "verify-evidence", "-", text=json.dumps(evidence))["ok"])
        return evidence

    def history(self, name: str, *flags: str) -> list[Any]:
        return self.server.temporal("workflow", "show", "-w", name, *flags)["events"]

    def activities(self, name: str) -> list[Any]:
        return [it for it in self.history(name) if it["eventType"] == "EVENT_TYPE_ACTIVITY_TASK_SCHEDULED"]

    def record(self, file: str, name: str, *flags: str) -> None:
        """A history that is there is never replaced: it is what an earlier release has left."""
        path = Path(__file__).parents[1] / "histories" / f"{file}.json"
        if os.environ.get("ALGAL_RECORD") and not path.exists():
            events = ",\n".join(json.dumps(it, separators=(",", ":")) for it in self.history(name, *flags))
            path.write_text('{"events":[\n' + events.replace(socket.gethostname(), "host") + "\n]}\n")
