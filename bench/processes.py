"""Time `process schedule` and `process pending` over waiting processes: processes.py ALGAL [COUNT COUNT...]"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

COUNTS = [100, 300, 1000]
RUNS = 7
# How much dearer one process may be in the largest store than in the smallest. Quadratic growth would give 10.
MOST_GROWTH = 2
ASK = """program ask(note: text) -> json {
  budget { max_agent_calls: 1 }
  return approve "Go on?" using note
}"""
LISTEN = """record Letter { id: text, message: json }
write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"
program listen(inbox: cap "mailbox-receive") -> json {
  budget { max_agent_calls: 0 }
  return call receive using { mailbox: inbox }
}"""


def run(algal: str, store: Path, *words: str) -> Any:
    return json.loads(subprocess.run([algal, *words, "--dir", store], check=True, stdout=subprocess.PIPE).stdout)


def add_waiters(algal: str, folder: Path, number: int) -> None:
    """Each command gets its worst case: `pending` a question, and `schedule` a mailbox to look into."""
    name, asking, listening = f"p{number}", folder / "asking", folder / "listening"
    run(algal, asking, "process", "start", name, str(folder / "ask.algal"), "--arg", f"note={name}")
    inbox = run(algal, listening, "mailbox", "create", name)["receive"]
    run(algal, listening, "process", "start", name, str(folder / "listen.algal"), "--arg", f"inbox={inbox}")


def milliseconds(algal: str, store: Path, command: str, member: str, expected: int) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        listed = run(algal, store, "process", command)[member]
        times.append((time.perf_counter() - start) * 1000)
        if len(listed) != expected:
            sys.exit(f"{command} listed {len(listed)} processes, and not {expected}")
    return statistics.median(times)


def main(algal: str, counts: list[int]) -> None:
    print("| Waiting processes | `schedule` | `pending` |\n| ---: | ---: | ---: |")
    each: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(4) as pool:
        folder = Path(name)
        (folder / "ask.algal").write_text(ASK)
        (folder / "listen.algal").write_text(LISTEN)
        for made, count in zip([0, *counts[:-1]], counts, strict=True):
            list(pool.map(partial(add_waiters, algal, folder), range(made, count)))
            schedule = milliseconds(algal, folder / "listening", "schedule", "processes", 0)
            pending = milliseconds(algal, folder / "asking", "pending", "pending", count)
            print(f"| {count:,} | {schedule:.0f} ms | {pending:.0f} ms |", flush=True)
            each.append((schedule / count, pending / count))
    if any(last > first * MOST_GROWTH for first, last in zip(each[0], each[-1], strict=True)):
        sys.exit(f"missed: a process may cost at most {MOST_GROWTH} times as much in the largest store")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not all(word.isdigit() and int(word) > 0 for word in sys.argv[2:]):
        sys.exit(__doc__)
    main(sys.argv[1], sorted({int(word) for word in sys.argv[2:]}) or COUNTS)
