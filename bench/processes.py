"""Time one process beside LangGraph, and stores of many that wait: processes.py ALGAL LIBRARY [FEW MANY]

LIBRARY is the example `processes` of the crate `algal`. This needs the packages langgraph and
langgraph-checkpoint-sqlite.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

CYCLES = 200
COUNTS = [100, 100_000]
RUNS = 31
ASK = """program ask(note: text) -> text {
  budget { max_agent_calls: 1 }
  let approved = approve "Go on?" using note
  return if approved { "shipped" } else { "held" }
}"""
LISTEN = """record Letter { id: text, message: json }
write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"
program listen(inbox: cap "mailbox-receive") -> json {
  budget { max_agent_calls: 0 }
  return call receive using { mailbox: inbox }
}"""


class State(TypedDict, total=False):
    note: str
    approved: bool
    result: str


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"expected {wanted!r}, and found {found!r}")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return (time.perf_counter() - start) * 1000, result


def command(algal: str, store: Path, *words: str, given: bytes | None = None) -> Any:
    done = subprocess.run([algal, *words, "--dir", store], check=True, input=given, capture_output=True)
    return json.loads(done.stdout)


def langgraph(folder: Path) -> Callable[[str], str]:
    """The same program. Its graph is compiled, and its database open, before the clock starts."""
    graph = StateGraph(State)
    graph.add_node("ask", lambda state: {"approved": interrupt({"question": "Go on?", "subject": state["note"]})})
    graph.add_node("finish", lambda state: {"result": "shipped" if state["approved"] else "held"})
    for edge in [(START, "ask"), ("ask", "finish"), ("finish", END)]:
        graph.add_edge(*edge)
    compiled = graph.compile(checkpointer=SqliteSaver(sqlite3.connect(folder / "graph.db", check_same_thread=False)))

    def cycle(name: str) -> str:
        thread = {"configurable": {"thread_id": name}}
        expect("__interrupt__" in compiled.invoke({"note": name}, thread, durability="sync"), True)
        return str(compiled.invoke(Command(resume=True), thread, durability="sync")["result"])

    return cycle


def one_process(algal: str, library: str, folder: Path) -> list[str]:
    """The three take turns, so that a slow moment of the disk falls on all."""
    program, store, peer = str(folder / "ask.algal"), folder / "commands", langgraph(folder)
    words = [library, "cycle", str(folder / "library"), program]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def in_library(name: str) -> tuple[float, str]:
            assert child.stdin and child.stdout
            print(name, file=child.stdin, flush=True)
            took, result = child.stdout.readline().split()
            return float(took), result

        def by_commands(name: str) -> str:
            asked = command(algal, store, "process", "start", name, program, "--arg", f"note={name}")["pending"]
            ended = command(algal, store, "process", "approve", name, "--proposal", asked["proposal"])
            return str(ended["outputs"]["result"])

        def all_three(name: str) -> list[tuple[float, str]]:
            return [timed(lambda: peer(name)), in_library(name), timed(lambda: by_commands(name))]

        rounds = [all_three(f"p{number}") for number in range(CYCLES)]
    expect({result for each in rounds for _, result in each}, {"shipped"})
    theirs, ours, commands = (statistics.median(took for took, _ in column) for column in zip(*rounds, strict=True))
    print("| Start, approve and finish | Median | Of LangGraph's | Target |\n| --- | ---: | ---: | ---: |")
    print(f"| LangGraph | {theirs:.2f} ms | | |")
    rows = [("the library", ours, 0.5), ("the two commands", commands, 1.0)]
    for label, took, target in rows:
        print(f"| {label} | {took:.2f} ms | {took / theirs:.2f} | {target} |")
    print(f"\nThe commands' store is {sum(path.is_file() for path in store.rglob('*'))} files.\n", flush=True)
    return [label for label, took, target in rows if took > theirs * target]


def many_processes(algal: str, library: str, folder: Path, counts: list[int]) -> list[str]:
    """Each command gets its worst case: `pending` a question in every process, and `schedule` a mailbox for each."""

    def fill(kind: str, count: int, start: int, end: int) -> None:
        words = [f"{folder}/{kind}{count}", f"{folder}/{kind}.algal", str(start), str(end)]
        subprocess.run([library, "fill", *words], check=True)

    def measure(count: int, run: int) -> tuple[float, float]:
        listening = folder / f"listen{count}"
        # One more comes, and then gets its message.
        fill("listen", count, count + run, count + run + 1)
        outbox = command(algal, listening, "mailbox", "create", f"p{count + run}")["send"]
        command(algal, listening, "mailbox", "send", outbox, "-", given=b"1")
        schedule, woken = timed(lambda: command(algal, listening, "process", "schedule"))
        pending, page = timed(lambda: command(algal, folder / f"ask{count}", "process", "pending"))
        expect((woken["ticks"], len(page["pending"])), (1, min(count, 100)))
        return schedule, pending

    for count in counts:
        fill("ask", count, 0, count)
        fill("listen", count, 0, count)
    runs = [[measure(count, run) for count in counts] for run in range(RUNS)]
    medians = [[statistics.median(it) for it in zip(*times, strict=True)] for times in zip(*runs, strict=True)]
    print("| Waiting processes | `schedule`, with one message | `pending`, its first page | Store |")
    print("| ---: | ---: | ---: | ---: |")
    for count, (schedule, pending) in zip(counts, medians, strict=True):
        size = (folder / f"ask{count}/sqlite/store.db").stat().st_size / 2**20
        print(f"| {count:,} | {schedule:.1f} ms | {pending:.1f} ms | {size:.1f} MiB |")
    growth = zip(["`schedule`", "`pending`"], medians[0], medians[-1], strict=True)
    return [f"{label} in the largest store" for label, few, many in growth if many > 2 * few]


def main(algal: str, library: str, counts: list[int]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ask.algal").write_text(ASK)
        (folder / "listen.algal").write_text(LISTEN)
        missed = one_process(algal, library, folder) + many_processes(algal, library, folder, counts)
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not all(word.isdigit() and int(word) > 0 for word in sys.argv[3:]):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], sorted({int(word) for word in sys.argv[3:]}) or COUNTS)
