"""Measure the Python package against a mock on loopback, beside BAML: python.py

This needs the packages algal and baml-py. Run it in a network namespace of its own, since BAML may send telemetry.
"""

import asyncio
import importlib
import multiprocessing
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import algal
from batch import AS_REMOTE, BAML, JOBS, PROGRAM, message, raise_loopback, serve

ROUNDS = 5
CALLS = 3_000
IMPORTS = 21


def in_turn(call: Callable[[str], object], expected: str) -> float:
    start = time.process_time()
    for number in range(CALLS):
        if call(message(number)) != expected:
            sys.exit("a call gave another answer")
    return time.process_time() - start


async def at_once(call: Callable[[str], Awaitable[object]], expected: str) -> float:
    numbers = iter(range(CALLS))

    async def work() -> None:
        for number in numbers:
            if await call(message(number)) != expected:
                sys.exit("a call gave another answer")

    start = time.process_time()
    await asyncio.gather(*(work() for _ in range(JOBS)))
    return time.process_time() - start


def seconds_to(statement: str) -> float:
    """In a new interpreter, whose own start is not counted."""
    script = f"import time\nstart = time.perf_counter()\n{statement}\nprint(time.perf_counter() - start)"
    return float(subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout)


def medians(rounds: int, turn: Callable[[], tuple[float, float]], scale: float) -> tuple[float, float]:
    """Ours and theirs, which take turns. The first round only warms them up."""
    turns = [turn() for _ in range(rounds + 1)][1:]
    ours, theirs = (statistics.median(side) * scale for side in zip(*turns, strict=True))
    return ours, theirs


def main() -> None:
    raise_loopback()
    os.environ.update(BAML_LOG="off", NO_PROXY="*")
    # Otherwise BAML's client would be compiled at each import.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    listener = socket.create_server((AS_REMOTE, 0), backlog=1024)
    url = "http://{}:{}/v1".format(*listener.getsockname())
    multiprocessing.Process(target=serve, args=[listener], daemon=True).start()

    Path("main.algal").write_text(PROGRAM)
    Path("algal.toml").write_text(f'[executors.mock]\nbase_url = "{url}"\nmodel = "quick"\n')
    Path("baml_src").mkdir()
    Path("baml_src/main.baml").write_text(BAML.replace("URL", url))
    subprocess.run([Path(sys.executable).with_name("baml-cli"), "generate"], check=True, stdout=subprocess.DEVNULL)
    sys.path.insert(0, os.getcwd())
    blocking, waiting = (importlib.import_module(f"baml_client.{kind}_client").b for kind in ("sync", "async"))
    classify = algal.load("main.algal")

    async def arun(text: str) -> object:
        return (await classify.arun(message=text)).result

    def plain() -> tuple[float, float]:
        return in_turn(lambda text: classify.run(message=text).result, "billing"), in_turn(blocking.Classify, "Billing")

    def concurrent() -> tuple[float, float]:
        return asyncio.run(at_once(arun, "billing")), asyncio.run(at_once(waiting.Classify, "Billing"))

    def imports() -> tuple[float, float]:
        return seconds_to("import algal\nalgal.load('main.algal')"), seconds_to("from baml_client import b")

    figures = [
        ("CPU for each `run`, one at a time", *medians(ROUNDS, plain, 1000 / CALLS), 1 / 3),
        (f"CPU for each `arun`, {JOBS} at a time", *medians(ROUNDS, concurrent, 1000 / CALLS), 1 / 3),
        ("importing, and loading the program", *medians(IMPORTS, imports, 1000), 1 / 5),
    ]
    print("| Measure | `algal` | BAML | Ratio | Target |\n| --- | ---: | ---: | ---: | ---: |")
    for measure, ours, theirs, target in figures:
        print(f"| {measure} | {ours:.3g} ms | {theirs:.3g} ms | {ours / theirs:.2f} | at most {target:.2f} |")
    if missed := [measure for measure, ours, theirs, target in figures if ours / theirs > target]:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
