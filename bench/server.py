"""Hold 1,000 runs on a slow model at once, and kill the server while it takes processes: server.py ALGAL"""

import asyncio
import json
import os
import random
import re
import resource
import signal
import statistics
import sys
import tempfile
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from pathlib import Path
from typing import Any

RUNS = 1000
KILLS = 10
CLIENTS = 16
PROGRAM = 'program echo(note: text) -> text { budget { max_agent_calls: 1 } return generate "Repeat." using note }'


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, Any]:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"content-length: (\d+)", head)
    return head, json.loads(await reader.readexactly(int(length[1]) if length else 0))


class Model:
    """It answers nothing until it is opened."""

    def __init__(self) -> None:
        self.asked = 0
        self.opened = asyncio.Event()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                _, request = await read_message(reader)
                self.asked += 1
                await self.opened.wait()
                await asyncio.sleep(0.02)
                note = re.findall(r"note-\d+", json.dumps(request))[0]
                body = json.dumps({"choices": [{"finish_reason": "stop", "message": {"content": note}}]})
                writer.write(f"HTTP/1.1 200 OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        except (OSError, asyncio.IncompleteReadError):
            writer.close()


class Server:
    process: Process
    port: int

    def __init__(self, command: list[str]) -> None:
        self.command = command

    async def start(self) -> None:
        environment = os.environ | {"ALGAL_TOKEN": "bench"}
        self.process = await asyncio.create_subprocess_exec(*self.command, env=environment, stdout=DEVNULL, stderr=PIPE)
        assert self.process.stderr
        self.port = int((await self.process.stderr.readline()).rsplit(b":")[-1])

    async def ask(self, line: str, body: str = "", key: str = "none") -> tuple[int, Any]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        head = (
            f"Host: localhost\r\nAuthorization: Bearer bench\r\nIdempotency-Key: {key}\r\nContent-Length: {len(body)}"
        )
        try:
            writer.write(f"{line} HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            status, answer = await read_message(reader)
            return int(status[9:12]), answer
        finally:
            writer.close()

    async def milliseconds(self, line: str, status: int) -> float:
        times = []
        for _ in range(50):
            start = time.perf_counter()
            assert (await self.ask(line))[0] == status
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times)

    def mebibytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024


async def hold(server: Server, model: Model) -> bool:
    line, notes, start = "POST /v1/programs/echo/runs", [f"note-{it}" for it in range(RUNS)], time.perf_counter()
    runs = [asyncio.create_task(server.ask(line, json.dumps({"note": note}))) for note in notes]
    while model.asked < RUNS and not any(run.done() for run in runs) and time.perf_counter() < start + 60:
        await asyncio.sleep(0.01)
    held, filled = model.asked, time.perf_counter() - start
    listing, refusal = await server.milliseconds("GET /v1/approvals", 200), await server.milliseconds(line, 429)
    start = time.perf_counter()
    model.opened.set()
    right = sum(run.get("result") == note for (_, run), note in zip(await asyncio.gather(*runs), notes, strict=True))
    print("| Waiting | After | A list meanwhile | A 429 | Right answers | Stored after | Peak memory |")
    print("| ---: " * 7 + "|")
    times = f"{filled:.2f} s | {listing:.1f} ms | {refusal:.1f} ms | {right} | {time.perf_counter() - start:.2f} s"
    print(f"| {held} | {times} | {server.mebibytes():.0f} MiB |\n")
    return held == right == RUNS


async def kill_under_load(server: Server) -> bool:
    accepted: dict[str, str] = {}
    notes, is_over, seeded = (f"note-{it}" for it in range(10**9)), asyncio.Event(), random.Random(1)

    async def client() -> None:
        """Sends each request until it has an answer."""
        while not is_over.is_set():
            note = next(notes)
            while note not in accepted:
                try:
                    status, process = await server.ask(
                        "POST /v1/programs/echo/processes", json.dumps({"note": note}), note
                    )
                except (OSError, asyncio.IncompleteReadError):
                    await asyncio.sleep(0.01)
                else:
                    assert status in (200, 202), process
                    accepted[note] = process["name"]

    clients, start = [asyncio.create_task(client()) for _ in range(CLIENTS)], time.perf_counter()
    for _ in range(KILLS):
        await asyncio.sleep(seeded.uniform(0.3, 1))
        server.process.send_signal(signal.SIGKILL)
        await server.process.wait()
        await server.start()
    is_over.set()
    await asyncio.gather(*clients)
    loaded, right, stored, after = time.perf_counter() - start, 0, 0, ""
    for note, name in accepted.items():
        while True:
            status, process = await server.ask(f"GET /v1/processes/{name}")
            if status != 200 or process["status"] in ("complete", "failed") or time.perf_counter() > start + 300:
                break
            await asyncio.sleep(0.05)
        right += process.get("result") == note
    while after is not None:
        _, page = await server.ask(f"GET /v1/processes?limit=500&after={after}")
        stored, after = stored + len(page["processes"]), page.get("next")
    print("| Kills | Accepted | In | In the store | Complete, with the right answer |\n" + "| ---: " * 5 + "|")
    print(f"| {KILLS} | {len(accepted)} | {loaded:.1f} s | {stored} | {right} |")
    return len(accepted) == stored == right


async def main(algal: str) -> bool:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    model = Model()
    endpoint = await asyncio.start_server(model.answer, "127.0.0.1", 0, backlog=2 * RUNS)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "echo.algal").write_text(PROGRAM)
        flags = ["--base-url", f"http://127.0.0.1:{endpoint.sockets[0].getsockname()[1]}/v1", "--model", "slow"]
        server = Server([algal, "serve", folder, "--listen", "0", "--max-runs", str(RUNS), *flags])
        await server.start()
        try:
            return all([await hold(server, model), await kill_under_load(server)])
        finally:
            server.process.terminate()
            await server.process.wait()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not asyncio.run(main(sys.argv[1])):
        sys.exit(f"missed: {RUNS} runs waiting at once, and every accepted process complete, once")
