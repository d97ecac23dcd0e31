"""Time an application's commands after few changes and after many: applications.py ALGAL [FEW MANY]"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

COUNTS = [100, 10_000]
RUNS = 31
TARGET = 2.0


class Application:
    """The one that `algal app init` writes. Each edit of its list leads to three changes."""

    def __init__(self, algal: str, folder: Path) -> None:
        self.algal, self.folder, self.open = algal, folder, 2
        self.command("init")
        self.command("start")
        self.sequence = self.command("run")["changes"][-1]["sequence"]

    def command(self, verb: str, *more: str) -> Any:
        words = [self.algal, "app", verb, str(self.folder), "--json", *more]
        return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)

    def edit(self) -> None:
        self.open = self.open % 500 + 1
        (self.folder / "tasks.txt").write_text("[ ] a task\n" * self.open)

    def grow(self, changes: int) -> None:
        while self.sequence < changes:
            self.edit()
            self.sequence = self.command("run")["changes"][-1]["sequence"]

    def timed(self, verb: str, event: str | None = None) -> float:
        start = time.perf_counter()
        answer = self.command(verb)
        elapsed = (time.perf_counter() - start) * 1000
        if event is not None and answer["changes"][0]["event"]["kind"] != event:
            sys.exit(f"expected a change of the kind {event}, and found {answer}")
        return elapsed

    def cycle(self) -> dict[str, float]:
        self.edit()
        return {
            "`step` that finds a scope moved": self.timed("step", "sense"),
            "`step` that runs a probe": self.timed("step", "publish"),
            "`step` that runs a procedure": self.timed("step", "publish"),
            "`status`": self.timed("status"),
        }


def main() -> int:
    algal, counts = sys.argv[1], [int(word) for word in sys.argv[2:]] or COUNTS
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (Application(algal, Path(scratch) / str(count)) for count in counts)
        few.grow(counts[0])
        many.grow(counts[1])
        # They take turns, so that a slow spell falls on both.
        cycles = [(few.cycle(), many.cycle()) for _ in range(RUNS)]
        size = sum(file.stat().st_size for file in (many.folder / ".algal").rglob("*") if file.is_file())
        start = time.perf_counter()
        states = many.command("verify")["states"]
        verifying = time.perf_counter() - start

    print(f"| Work | After {counts[0]:,} changes, ms | After {counts[1]:,}, ms | Ratio | Target |")
    print("| --- | ---: | ---: | ---: | ---: |")
    is_met = True
    for work in cycles[0][0]:
        early, late = (statistics.median(pair[side][work] for pair in cycles) for side in (0, 1))
        is_met &= late <= TARGET * early
        print(f"| {work} | {early:.1f} | {late:.1f} | {late / early:.2f} | {TARGET:g} |")
    print(f"\nIts {states:,} states take {size / 2**20:.0f} MiB, and verify in {verifying:.1f} s.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
