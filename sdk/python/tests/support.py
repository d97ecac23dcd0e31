"""A folder for each test, some programs, and a chat endpoint on loopback."""

import asyncio
import json
import os
import queue
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import algal

# Only a test that is failing waits this long.
PATIENCE = 60

GREET = """program greet(name: text) -> text {
  budget { max_agent_calls: 1 }
  return generate "Greet this person." using name
}"""
SAME = """program same(value: json) -> json {
  budget { max_agent_calls: 0 }
  return value
}"""
FIND = """record Order { item_name: text, note: text? }
read tool find(orderId: text) -> Order from "find.v1"

program look(id: text) -> Order {
  budget { max_agent_calls: 0 }
  return call find using { orderId: id }
}"""
PAY = """record Paid { payment_id: text }
write tool pay(cents: integer) -> Paid from "pay.v1"

program refund(cents: integer) -> text {
  budget { max_agent_calls: 1 }
  let paid = try { call pay using { cents } } catch { { payment_id: "refused" } }
  return generate "Report it." using paid
}"""


class Endpoint(ThreadingHTTPServer):
    """Answers "Hello there". While `is_open` is cleared, it holds back each answer, or all but its first word."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests: queue.Queue[dict[str, Any]] = queue.Queue()
        self.is_open = threading.Event()
        self.is_open.set()
        self.status = 200
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def await_request(self) -> dict[str, Any]:
        return self.requests.get(timeout=PATIENCE)

    def handle_error(self, *_: object) -> None:
        """A run that is cancelled hangs up."""

    def close(self) -> None:
        self.is_open.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.put(request)
        is_stream = request.get("stream") and self.server.status == 200
        self.send_response(self.server.status)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        usage = {"prompt_tokens": 1000, "completion_tokens": 100}
        if is_stream:
            self.send_event({"choices": [{"index": 0, "delta": {"content": "Hello"}}]})
            self.server.is_open.wait()
            last = {"index": 0, "delta": {"content": " there"}, "finish_reason": "stop"}
            self.send_event({"choices": [last], "usage": usage})
            self.wfile.write(b"data: [DONE]\n\n")
        elif self.server.status == 200:
            self.server.is_open.wait()
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": "Hello there"}}
            self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())
        else:
            self.wfile.write(json.dumps({"error": {"message": "no such \x1b[2Jplan"}}).encode())

    def send_event(self, data: object) -> None:
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


class Case(unittest.IsolatedAsyncioTestCase):
    """Each test runs in an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    async def asyncSetUp(self) -> None:
        # Its reports of slow callbacks are noise on a busy machine.
        asyncio.get_running_loop().set_debug(False)

    def load(self, source: str, **options: Any) -> algal.Program:
        Path("main.algal").write_text(source)
        return algal.load("main.algal", **options)

    def endpoint(self, more: str = "") -> Endpoint:
        """Starts one, and names it in `algal.toml`."""
        endpoint = Endpoint()
        self.addCleanup(endpoint.close)
        table = f'base_url = "{endpoint.url}"\nmodel = "mock"\nmax_tokens = 100\nprice = {{ input = 1, output = 10 }}'
        Path("algal.toml").write_text(f"[executors.mock]\n{table}\n{more}")
        return endpoint


def echo(request: algal.Request) -> str:
    """An executor that answers with the data that it is given."""
    return str(request.messages[-1]["content"])
