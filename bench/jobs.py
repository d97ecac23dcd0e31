"""Time a 16-item `each` with --jobs 1 and --jobs 8, against a mock that takes 200 ms a reply: jobs.py ALGAL"""

import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DELAY_SECONDS = 0.2
RUNS = 3
LEAST_GAIN = 7
PROGRAM = """program notes(items: [text]) -> json {
  budget { max_agent_calls: 16 }
  return each item in items max_items 16 { generate "Note this." using item }
}"""


class SlowModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        task = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]["content"]
        time.sleep(DELAY_SECONDS)
        body = json.dumps({"choices": [{"finish_reason": "stop", "message": {"content": task}}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def main(algal: str) -> None:
    server = Server(("127.0.0.1", 0), SlowModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    items = json.dumps([f"item {number}" for number in range(16)])
    endpoint = ["--base-url", f"http://127.0.0.1:{server.server_port}/v1", "--model", "slow"]
    receipts: set[bytes] = set()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "notes.algal")
        program.write_text(PROGRAM)

        def seconds(jobs: int) -> float:
            command = [algal, "run", str(program), "--arg-json", f"items={items}", *endpoint, "--jobs", str(jobs)]
            start = time.perf_counter()
            receipts.add(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            return time.perf_counter() - start

        alone, together = (statistics.median(seconds(jobs) for _ in range(RUNS)) for jobs in (1, 8))
    print("| `--jobs 1` | `--jobs 8` | Gain |\n| ---: | ---: | ---: |")
    print(f"| {alone:.2f} s | {together:.2f} s | {alone / together:.1f} |")
    if len(receipts) != 1 or alone / together < LEAST_GAIN:
        sys.exit(f"missed: one receipt, and a gain of {LEAST_GAIN}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
