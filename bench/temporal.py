"""What Temporal adds to a call and a run, and what a batch gains from workers: temporal.py ALGAL ALGAL_TEMPORAL"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "hosts/temporal/tests"))
from cluster import Model, Server  # noqa: E402

CALLS = 33
RUNS = 7
SLOTS = 4
ROWS = 96
SLOW_SECONDS = 2
QUICK_ROWS = 600
LEAST_GAIN = 3.5
PROGRAM = """program notes(items: [text]) -> json {
  budget { max_agent_calls: 64 }
  return each item in items max_items 64 { generate "Note this." using item }
}"""
ECHO = 'program echo(note: text) -> text { budget { max_agent_calls: 1 } return generate "Repeat." using note }'


def cpu_seconds(process: subprocess.Popen) -> float:
    times = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(self, algal: str, algal_temporal: str, folder: Path, server: Server) -> None:
        self.algal, self.remote, self.folder, self.server, self.model = algal, algal_temporal, folder, server, Model()
        (folder / "notes.algal").write_text(PROGRAM)
        (folder / "echo.algal").write_text(ECHO)
        url = f"http://127.0.0.1:{self.model.server_port}/v1"
        (folder / "algal.toml").write_text(f'[executors.mock]\nbase_url = "{url}"\nmodel = "mock"\n')

    def seconds(self, *command: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, cwd=self.folder, env=self.server.environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    @contextmanager
    def workers(self, count: int, queue: str, slots: int) -> Iterator[list[subprocess.Popen]]:
        command = [self.remote, "worker", str(self.folder), "--task-queue", queue, "--slots", str(slots)]
        started = [subprocess.Popen(command, env=self.server.environment, stderr=subprocess.PIPE) for _ in range(count)]
        try:
            for worker in started:
                assert worker.stderr and b"serving" in worker.stderr.readline()
            yield started
        finally:
            for worker in started:
                worker.kill()
                worker.communicate()

    def process(self, calls: int) -> list[float]:
        """Milliseconds here and on Temporal, and the events and the bytes of a history."""
        flags = ["notes.algal", "--arg-json", f"items={json.dumps(['note'] * calls)}", "--jobs", "1"]
        names = [f"p{calls}-{it}" for it in range(RUNS)]
        local = statistics.median(self.seconds(self.algal, "process", "start", it, *flags) for it in names)
        remote = statistics.median(self.seconds(self.remote, "start", it, *flags) for it in names)
        history = self.server.temporal("workflow", "describe", "-w", names[0])["workflowExecutionInfo"]
        return [1000 * local, 1000 * remote, int(history["historyLength"]), int(history["historySizeBytes"])]

    def batch(self, queue: str, rows: int) -> float:
        (self.folder / "rows.csv").write_text("note\n" + "".join(f"row {it}\n" for it in range(rows)))
        flags = ["--rows", "rows.csv", "--out", f"{queue}.csv", "--task-queue", queue]
        return self.seconds(self.remote, "batch", "echo.algal", *flags)

    def overhead(self) -> None:
        with self.workers(1, "algal", 64) as [worker]:
            one, many = self.process(1), self.process(CALLS)
            print("| | A local process, ms | On Temporal, ms | Events | History, bytes |\n| --- " + "| ---: " * 4 + "|")
            print("| a run of one call | {:.1f} | {:.1f} | {:.0f} | {:.0f} |".format(*one))
            each = [(more - first) / (CALLS - 1) for first, more in zip(one, many, strict=True)]
            print("| each further call | {:.1f} | {:.1f} | {:.0f} | {:.0f} |\n".format(*each))
            before = [cpu_seconds(it) for it in (worker, self.server.process)]
            rate = QUICK_ROWS / self.batch("algal", QUICK_ROWS)
            spent = [cpu_seconds(it) - used for it, used in zip((worker, self.server.process), before, strict=True)]
        print("| Rows a second | The worker's CPU for a row, ms | The server's, ms |\n" + "| ---: " * 3 + "|")
        print(f"| {rate:.0f} | {1000 * spent[0] / QUICK_ROWS:.1f} | {1000 * spent[1] / QUICK_ROWS:.1f} |\n")

    def gain(self) -> float:
        def slowly(asked: str) -> str:
            time.sleep(SLOW_SECONDS)
            return asked

        self.model.answer, times = slowly, []
        for count in (1, 4):
            with self.workers(count, f"of-{count}", SLOTS):
                times.append(self.batch(f"of-{count}", ROWS))
        print("| One worker | Four | Gain |\n" + "| ---: " * 3 + "|")
        print(f"| {times[0]:.1f} s | {times[1]:.1f} s | {times[0] / times[1]:.2f} |")
        return times[0] / times[1]


def main(algal: str, algal_temporal: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            bench = Bench(algal, algal_temporal, Path(folder), server)
            bench.overhead()
            if bench.gain() < LEAST_GAIN:
                sys.exit(f"missed: a gain of {LEAST_GAIN}")
        finally:
            server.kill()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(os.path.abspath, sys.argv[1:]))
