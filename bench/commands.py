"""Time whole commands beside /bin/true, Ruff and Gleam: commands.py ALGAL_BIN TOOLS_BIN WORKLOADS

Exits with 1 if a target is missed. `bench/run` runs this.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = 30
MANY_RECEIPTS = 1000
QUIET = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]


@dataclass
class Work:
    title: str
    folder: Path
    command: list[str]
    # The runs in each round. Quick commands get more.
    repeats: int = 10
    most_ratio: float | None = None
    most_mib: int | None = None
    times: list[float] = field(default_factory=list)

    def time(self) -> None:
        os.chdir(self.folder)
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(self.command[0], self.command, os.environ, file_actions=QUIET), 0)
        self.times.append(time.perf_counter() - start)
        if status != 0:
            sys.exit(f"failed: {' '.join(self.command)}")

    def median(self) -> float:
        return statistics.median(self.times)

    def peak_mib(self) -> float:
        """A child's peak starts from its parent's size, so a small parent, GNU time, has to measure it."""
        command = [shutil.which("time") or "/usr/bin/time", "--format", "%M", *self.command]
        ran = subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True)
        return int(ran.stderr.split()[-1]) / 1024


def prepare(algal: str, workloads: Path) -> list[str]:
    """Writes what the other tools and `verify` read, and gives the arguments that run `each`."""
    (workloads / "tiny.py").write_text('def hello(name: str) -> str:\n    return "Hello, " + name\n')
    (workloads / "gleam/src").mkdir(parents=True)
    (workloads / "gleam/gleam.toml").write_text('name = "hello"\nversion = "1.0.0"\ntarget = "javascript"\n')
    (workloads / "gleam/src/hello.gleam").write_text('pub fn hello(name: String) -> String {\n  "Hello, " <> name\n}\n')
    subprocess.run(["rustc", "-O", "-o", workloads / "nothing", "-"], input=b"fn main() {}", check=True)
    shutil.copy(workloads / "tiny/main.algal", workloads / "formatted.algal")
    subprocess.run([f"{algal}c", "fmt", "formatted.algal"], cwd=workloads, check=True, capture_output=True)
    run = [algal, "run", "main.algal", "--args", "args.json", "--responses", "responses.json"]
    receipt = subprocess.run(run, cwd=workloads / "each", check=True, stdout=subprocess.PIPE).stdout
    (workloads / "each/receipts").mkdir()
    for number in range(MANY_RECEIPTS):
        (workloads / f"each/receipts/{number}.json").write_bytes(receipt)
    bench = Path(__file__).resolve().parent
    subprocess.run([bench / "make", workloads / "large", "10000"], check=True)
    shutil.copy(bench.parent / "spec/conformance/source/limit-64-cells/main.algal", workloads / "cells.algal")
    return run


def main(binaries: Path, tools: Path, at: Path) -> None:
    algal, algalc = str(binaries / "algal"), str(binaries / "algalc")
    run = prepare(algal, at)
    verify = [algal, "verify", "receipts/0.json", "main.algal"]
    works = [
        true := Work("`/bin/true`", at, ["/bin/true"]),
        Work("a Rust program that does nothing", at, [str(at / "nothing")]),
        Work("`algalc --version`", at, [algalc, "--version"]),
        Work("`algal version`", at, [algal, "version"]),
        tiny := Work("`algalc check` of `tiny`", at / "tiny", [algalc, "check", "main.algal"], 10, 2.2, 8),
        ruff := Work("`ruff check` of a like file", at, [str(tools / "ruff"), "check", "--no-cache", "tiny.py"]),
        gleam := Work("`gleam check` of a like project", at / "gleam", [str(tools / "gleam"), "check"]),
        Work("`algalc fmt --check` of `tiny`", at, [algalc, "fmt", "--check", "formatted.algal"], 10, 3),
        Work("`algalc compile` of `limit`", at / "limit", [algalc, "compile", "m0.algal"], 3, 20, 25),
        Work("`algal run` of `each`", at / "each", run, 10, 4, 12),
        Work("`algal verify` of that run", at / "each", verify, 10, 4, 12),
        Work("`algal diagram` of 64 cells, as SVG", at, [algal, "diagram", "cells.algal", "--format", "svg"], 3, 100),
        small := Work("`algalc check` of 1,000 projects", at / "workspace", [algalc, "check"], 1, 120, 100),
    ]
    slow = [
        large := Work("`algalc check` of 10,000 projects", at / "large/workspace", [algalc, "check"], 1, None, 500),
        Work("`algal verify` of 1,000 such runs", at / "each", [algal, "verify", "receipts", "main.algal"], 1),
    ]
    # The commands take turns, so that a slow spell of the machine falls on all of them.
    for number in range(ROUNDS):
        for work in works + (slow if number % 6 == 0 else []):
            for _ in range(work.repeats):
                work.time()

    missed = []
    print("| Work | Median, ms | × `/bin/true` | Target | Peak memory, MiB | Target |\n| --- |" + " ---: |" * 5)
    for work in works + slow:
        ratio, mib = work.median() / true.median(), work.peak_mib()
        figures = f"{work.median() * 1000:.2f} | {ratio:.1f} | {work.most_ratio or ''} | {mib:.1f}"
        print(f"| {work.title} | {figures} | {work.most_mib or ''} |")
        if ratio > (work.most_ratio or ratio) or mib > (work.most_mib or mib):
            missed.append(work.title)
    if tiny.median() > ruff.median() / 4:
        missed.append("a quarter of Ruff's time")
    if tiny.median() >= gleam.median():
        missed.append("faster than Gleam")
    if large.median() > 12 * small.median():
        missed.append("at most 12 times as long for 10 times the projects")
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
