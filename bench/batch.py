"""Measure `algal batch` against a mock on loopback, beside BAML: batch.py ALGAL

This needs the package baml-py. Run it in a network namespace of its own, since BAML may send telemetry.
"""

import asyncio
import fcntl
import importlib
import json
import multiprocessing
import os
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 5
JOBS = 64
CALLS = 5_000
FEW, MANY = 10_000, 100_000
SLOW_ROWS, DELAY_SECONDS = 2_560, 0.2
# `algal` keeps its connections to any host but 127.0.0.1, as BAML does to all.
AS_REMOTE = "127.0.0.2"
PROGRAM = """program classify(message: text) -> text in ["billing", "bug", "other"] {
  budget { max_agent_calls: 1 }
  return generate "Classify the message." using message as text in ["billing", "bug", "other"]
}"""
BAML = """enum Topic {
  Billing
  Bug
  Other
}
client<llm> Mock {
  provider "openai-generic"
  options {
    base_url "URL"
    model "baml"
  }
}
function Classify(message: string) -> Topic {
  client Mock
  prompt #"Classify the message. {{ ctx.output_format }} {{ _.role("user") }} {{ message }}"#
}
generator python {
  output_type "python/pydantic"
  output_dir "../"
  version "0.226.3"
}"""


class Used(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


class Model(asyncio.Protocol):
    """Answers at once, or after a delay if the model is called `slow`. It keeps each connection open."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport, self.received = transport, b""

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, is_whole, body = self.received.partition(b"\r\n\r\n")
        if not is_whole or len(body) < int(head.lower().split(b"content-length:")[1].split()[0]):
            return
        self.received, model = b"", json.loads(body)["model"]
        content = "Billing" if model == "baml" else '{"value":"billing"}'
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        usage = {"prompt_tokens": 60, "completion_tokens": 5, "total_tokens": 65}
        document = {"id": "1", "object": "chat.completion", "created": 1, "model": model}
        text = json.dumps({**document, "choices": [choice], "usage": usage}).encode()
        reply = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (len(text), text)
        asyncio.get_running_loop().call_later(DELAY_SECONDS if model == "slow" else 0, self.transport.write, reply)


def serve(*listeners: socket.socket) -> None:
    loop = asyncio.new_event_loop()
    for listener in listeners:
        loop.run_until_complete(loop.create_server(Model, sock=listener, backlog=1024))
    loop.run_forever()


def raise_loopback() -> None:
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as probe:
        _, flags = struct.unpack("16sh22x", fcntl.ioctl(probe, get_flags, struct.pack("16sh22x", b"lo", 0)))
        if not flags & up:
            fcntl.ioctl(probe, set_flags, struct.pack("16sh22x", b"lo", flags | up))


def message(number: int) -> str:
    return f"I was charged twice for order {number} and would like one of the payments back."


def batch(algal: str, url: str, rows: int, model: str) -> Used:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.algal").write_text(PROGRAM)
        (folder / "rows.csv").write_text("message\n" + "".join(f"{message(number)}\n" for number in range(rows)))
        command = [algal, "batch", "main.algal", "--rows", "rows.csv", "--out", "out.jsonl", "--jobs", str(JOBS)]
        # A child of this process would begin with its peak memory.
        timed = ["/usr/bin/time", "--format", "%e %U %S %M", "--output", "used"]
        endpoint = ["--base-url", url, "--model", model]
        subprocess.run([*timed, *command, *endpoint], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with (folder / "out.jsonl").open() as lines:
            if sum(json.loads(line)["result"] == "billing" for line in lines) != rows:
                sys.exit("the batch left rows out")
        seconds, user, system, kib = map(float, (folder / "used").read_text().split())
        return Used(seconds, user + system, kib / 1024)


def baml_client(url: str) -> Any:
    """The client that BAML generates for its users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "baml_src").mkdir()
        Path(folder, "baml_src", "main.baml").write_text(BAML.replace("URL", url))
        subprocess.run([Path(sys.executable).with_name("baml-cli"), "generate"], cwd=folder, check=True)
        sys.path.insert(0, folder)
        return importlib.import_module("baml_client.async_client").b


async def baml_cpu_seconds(client: Any) -> float:
    numbers = iter(range(CALLS))

    async def work() -> None:
        for number in numbers:
            if await client.Classify(message(number)) != "Billing":
                sys.exit("BAML gave another answer")

    start = time.process_time()
    await asyncio.gather(*(work() for _ in range(JOBS)))
    return time.process_time() - start


def main(algal: str) -> None:
    raise_loopback()
    os.environ["BAML_LOG"] = "off"
    os.environ["NO_PROXY"] = "*"
    listeners = [socket.create_server((host, 0), backlog=1024) for host in (AS_REMOTE, "127.0.0.1")]
    url, local = ("http://{}:{}/v1".format(*listener.getsockname()) for listener in listeners)
    multiprocessing.Process(target=serve, args=listeners, daemon=True).start()
    client = baml_client(url)

    def turn() -> list[float]:
        batches = [batch(algal, address, CALLS, "quick").cpu_seconds for address in (url, local)]
        return [*batches, asyncio.run(baml_cpu_seconds(client))]

    turns = [turn() for _ in range(ROUNDS)]
    ours, anew, theirs = (statistics.median(side) / CALLS * 1000 for side in zip(*turns, strict=True))
    ideal, slow = SLOW_ROWS / JOBS * DELAY_SECONDS, batch(algal, url, SLOW_ROWS, "slow").seconds
    few, many = (batch(algal, url, rows, "quick").peak_mib for rows in (FEW, MANY))
    figures = [
        (f"CPU for each row, {ours:.3f} ms, against BAML's for each call, {theirs:.3f} ms", ours / theirs, 0.25, True),
        (f"the same with a new connection for each request, {anew:.3f} ms", anew / theirs, 0.25, True),
        (f"the ideal time for 200 ms replies, {ideal:.2f} s, against ours, {slow:.2f} s", ideal / slow, 0.9, False),
        (f"peak memory for {MANY:,} rows, {many:.1f} MiB, against {FEW:,}, {few:.1f} MiB", many / few, 2, True),
    ]
    print("| Measure | Ratio | Target |\n| --- | ---: | ---: |")
    for measure, ratio, target, is_ceiling in figures:
        print(f"| {measure} | {ratio:.2f} | {'at most' if is_ceiling else 'at least'} {target} |")
    missed = [name for name, ratio, target, is_ceiling in figures if (ratio > target if is_ceiling else ratio < target)]
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]))
