"""Time a whole `algal memory query` against clingo, on reachability at the format's limits: memory.py ALGAL"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import clingo

RUNS = 101
FACTS = 2048
ROWS = 256
ROUNDS = 32
SOURCE = "sha256:" + "5" * 64

Fact = tuple[str, tuple[str, ...]]


@dataclass
class Workload:
    name: str
    facts: list[Fact]
    rules: str
    query: str


def from_one_node() -> Workload:
    """The most facts, rounds and rows. No edge skips a layer, so each round reaches one more."""
    rng = random.Random(21)
    depth = ROUNDS - 2
    layer = {0: 0} | {node: 1 + (node - 1) * depth // (ROWS - 1) for node in range(1, ROWS)}
    edges = {(rng.choice([a for a in layer if layer[a] == layer[b] - 1]), b) for b in range(1, ROWS)}
    while len(edges) < FACTS - 1:
        a, b = rng.sample(range(ROWS), 2)
        if layer[b] <= layer[a] + 1:
            edges.add((a, b))
    facts: list[Fact] = [("e", (f"n{a:x}", f"n{b:x}")) for a, b in rng.sample(sorted(edges), len(edges))]
    rules = "reach(A) :- start(A).\nreach(B) :- reach(A), e(A, B).\n"
    return Workload("from one node", [("start", ("n0",)), *facts], rules, "reach(B)")


def all_pairs() -> Workload:
    """The most facts and rows, and nearly the most derived tuples: 16 chains from a root, and edges apart from them."""
    edges = [(node - 1 if node % 16 != 1 else 0, node) for node in range(1, ROWS + 1)]
    edges += [(300 + 2 * pair, 301 + 2 * pair) for pair in range(FACTS - ROWS)]
    random.Random(21).shuffle(edges)
    rules = "path(A, B) :- e(A, B).\npath(A, C) :- path(A, B), e(B, C).\n"
    return Workload("all pairs", [("e", (f"n{a:x}", f"n{b:x}")) for a, b in edges], rules, 'path("n0", B)')


def time_clingo(text: str) -> tuple[list[float], set[str]]:
    """Seconds to parse, to ground and to solve, in this process. Reading the rows is not timed."""
    control = clingo.Control()
    marks = [time.perf_counter()]
    control.add(text)
    marks.append(time.perf_counter())
    control.ground([("base", [])])
    marks.append(time.perf_counter())
    control.solve()
    marks.append(time.perf_counter())
    rows = {atom.symbol.arguments[0].string for atom in control.symbolic_atoms.by_signature("row", 1)}
    return [after - before for before, after in zip(marks, marks[1:])], rows


def time_command(*command: str | Path) -> tuple[float, bytes]:
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, printed


def measure(algal: str, workload: Workload, folder: Path) -> bool:
    """Prints the workload's row, and tells whether it meets the target."""
    facts = [{"relation": name, "tuple": atoms, "sources": [SOURCE]} for name, atoms in workload.facts]
    snapshot, program = folder / "facts.json", folder / "rules.dl"
    snapshot.write_text(json.dumps({"contract": "algal.memory.v1", "facts": facts}, separators=(",", ":")))
    program.write_text(f"{workload.rules}?- {workload.query}.\n")
    text = "".join(f"{name}({json.dumps(atoms)[1:-1]}).\n" for name, atoms in workload.facts)
    text += f"{workload.rules}row(B) :- {workload.query}.\n"

    samples = []
    # They take turns, so that a slow spell falls on both.
    for _ in range(RUNS):
        start_up, _ = time_command(algal, "version")
        whole, printed = time_command(algal, "memory", "query", snapshot, program)
        (parse, ground, solve), rows = time_clingo(text)
        samples.append((whole, start_up, ground + solve, solve, parse))
    result = json.loads(printed)
    if {row["tuple"][-1] for row in result["rows"]} != rows or len(rows) != ROWS:
        sys.exit(f"{workload.name}: the rows differ from clingo's")
    medians = [statistics.median(column) for column in zip(*samples)]
    counts = [f"{result[key]:,}" for key in ("derivedFacts", "rounds", "work")]
    print(f"| {' | '.join([workload.name, *counts, *(f'{seconds * 1000:.2f}' for seconds in medians)])} |")
    return medians[0] < medians[2]


def main(algal: str) -> None:
    print(
        "| Reachability | Derived | Rounds | Work | `algal memory query`, ms | `algal version`, ms "
        "| clingo `ground` + `solve`, ms | `solve` alone, ms | clingo's parsing, ms |"
    )
    print("| --- |" + " ---: |" * 8)
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(algal, workload, Path(folder)) for workload in (from_one_node(), all_pairs())]
    if not all(met):
        sys.exit("missed: a whole query in less time than clingo grounds and solves")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
