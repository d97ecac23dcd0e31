"""Time two language servers as an editor sees them: lsp.py ALGALC RUFF WORKLOADS

Exits with 1 if `algalc lsp` misses a target. `bench/run` runs this.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

EDITS = 1000
WARM_UP = 20
FRAME_MS = 1000 / 60
MEMORY_EDITS = 10_000
# The allocator's own pages come and go by this much.
MEMORY_SLACK_MIB = 4


class Server:
    """A client with no optional capability, so that both servers push their diagnostics."""

    def __init__(self, command: list[str], folder: Path):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.last_id = 0
        folders = [{"uri": folder.as_uri(), "name": folder.name}]
        self.request("initialize", {"capabilities": {}, "workspaceFolders": folders})
        self.send("initialized", {})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def send(self, method: str, params: dict, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def wait(self, fits: Callable[[dict], bool]) -> dict:
        while True:
            length = int(self.output.readline().removeprefix(b"Content-Length:"))
            while self.output.readline().strip():
                pass
            message = json.loads(self.output.read(length))
            if fits(message):
                return message

    def request(self, method: str, params: dict) -> Any:
        self.last_id += 1
        self.send(method, params, id=self.last_id)
        return self.wait(lambda message: message.get("id") == self.last_id and "method" not in message)["result"]

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


class Buffer:
    """An open file, in which one word is typed over again and again."""

    def __init__(self, server: Server, path: Path, word: str):
        text = path.read_text()
        before = text[: text.rindex(word)]
        self.server, self.uri, self.word, self.version = server, path.as_uri(), word, 1
        self.start = {"line": before.count("\n"), "character": len(before.rsplit("\n", 1)[-1])}
        language = "python" if path.suffix == ".py" else "algal"
        document = {"uri": self.uri, "languageId": language, "version": 1, "text": text}
        server.send("textDocument/didOpen", {"textDocument": document})
        self.diagnostics()

    def cursor(self) -> dict:
        return {**self.start, "character": self.start["character"] + len(self.word)}

    def type(self, word: str) -> None:
        change = {"range": {"start": self.start, "end": self.cursor()}, "text": word}
        self.word, self.version = word, self.version + 1
        document = {"uri": self.uri, "version": self.version}
        self.server.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def diagnostics(self) -> list[dict]:
        def fits(message: dict) -> bool:
            params = message.get("params") or {}
            return (params.get("uri"), params.get("version")) == (self.uri, self.version)

        return self.server.wait(fits)["params"]["diagnostics"]

    def mistype(self) -> None:
        """Each text is new, so that no server can remember its answer."""
        self.type(f"typo{self.version}")
        if not any(self.word in found["message"] for found in self.diagnostics()):
            sys.exit(f"{self.uri}: the mistake was not reported")

    def mend(self) -> None:
        self.type(f'"{self.version}"' if "tiny" in self.uri else str(self.version))
        if errors := [found for found in self.diagnostics() if found["severity"] == 1]:
            sys.exit(f"{self.uri}: {errors[0]['message']}")

    def complete(self, prefix: str, expected: str) -> None:
        self.type(f"{self.version} + {prefix}")
        params = {"textDocument": {"uri": self.uri}, "position": self.cursor()}
        if all(item["label"] != expected for item in self.server.request("textDocument/completion", params)):
            sys.exit(f"{self.uri}: `{expected}` was not offered")


def python_like_limit(size: int) -> str:
    """Classes, comments and dictionaries, in the proportions of a `limit` file."""
    lines = []
    for record in range(16):
        lines += [f"class R{record}:", *(f"    field_{f}: int = min(0, max(0, {f + 10}))" for f in range(26)), ""]
    lines.append("def m1(a: R0, b):")
    for n in range(24):
        prose = f"    # Step {n} of unit 1: this comment line stands in for ordinary prose"
        fields = ", ".join(f'"k{k}": a.field_{(n + k) % 26} * {k + 2} + b.x' for k in range(5))
        lines += [*(f"{prose} ({c})." for c in range(21)), f"    v{n} = {{{fields}}}"]
    lines += ["    return [" + ", ".join(f'v{n}["k0"]' for n in range(24)) + "]", ""]
    text = "\n".join(lines)
    padding = "# This comment line makes up the size.\n"
    return padding * ((size - len(text)) // len(padding)) + text


def measure(*steps: Callable[[], None]) -> list[tuple[float, float]]:
    """The median and the 99th percentile of each step, in milliseconds. The steps take turns."""
    times: list[list[float]] = [[] for _ in steps]
    for _ in range(WARM_UP + EDITS):
        for step, taken in zip(steps, times, strict=True):
            start = time.perf_counter()
            step()
            taken.append((time.perf_counter() - start) * 1000)
    ranked = [sorted(taken[WARM_UP:]) for taken in times]
    return [(taken[EDITS // 2], taken[EDITS * 99 // 100]) for taken in ranked]


def row(*cells: str | tuple[float, float]) -> None:
    shown = (f"{cell[0]:.2f} / {cell[1]:.2f}" if isinstance(cell, tuple) else cell for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def beside_ruff(algalc: list[str], ruff: list[str], workloads: Path) -> bool:
    python = workloads / "python"
    python.mkdir()
    (python / "ruff.toml").write_text('lint.select = ["E4", "E7", "E9", "F"]\n')
    (python / "tiny.py").write_text(
        'def hello(name: str) -> str:\n    """Greet someone by name."""\n    return "Hello, " + name\n'
    )
    (python / "limit.py").write_text(python_like_limit((workloads / "limit/m1.algal").stat().st_size))
    row("Edit to diagnostics, ms (median / 99th)", "Bytes", "Making a mistake", "Mending it")
    row(*["---"] * 4)
    is_met = True
    for ours, theirs, word in [
        (workloads / "tiny/main.algal", python / "tiny.py", "name"),
        (workloads / "limit/m1.algal", python / "limit.py", "b.x"),
    ]:
        with Server(algalc, ours.parent) as our_server, Server(ruff, python) as their_server:
            a, b = Buffer(our_server, ours, word), Buffer(their_server, theirs, word)
            times = measure(a.mistype, b.mistype, a.mend, b.mend)
        row(f"`algalc lsp`, `{ours.parent.name}/{ours.name}`", f"{ours.stat().st_size:,}", *times[0::2])
        row(f"`ruff server`, `{theirs.name}`", f"{theirs.stat().st_size:,}", *times[1::2])
        is_met &= times[0][0] <= times[1][0] and times[2][0] <= times[3][0]
    return is_met


def at_the_limit(algalc: list[str], limit: Path) -> bool:
    row("`limit`, ms (median / 99th)", "Making a mistake", "Mending it", "Completing a field", "Completing a name")
    row(*["---"] * 5)
    is_met = True
    for title, names in [
        ("`m1.algal`", ["m1"]),
        ("`m0.algal`, which imports the other 15", ["m0"]),
        ("`m1.algal`, with `m0.algal` open", ["m0", "m1"]),
    ]:
        with Server(algalc, limit) as server:
            buffer = [Buffer(server, limit / f"{name}.algal", "b.x") for name in names][-1]
            times = measure(buffer.mistype, buffer.mend)
            times += measure(lambda: buffer.complete("a.", "field_0"), lambda: buffer.complete("v", "v0"))
        row(title, *times)
        is_met &= all(slowest < FRAME_MS for _, slowest in times)
    return is_met


def memory(algalc: list[str], limit: Path) -> bool:
    """Edits `m1.algal` with its importer open, and asks for completions at every third edit."""
    samples = {}
    with Server(algalc, limit) as server:
        Buffer(server, limit / "m0.algal", "b.x")
        buffer = Buffer(server, limit / "m1.algal", "b.x")
        steps = [buffer.mistype, buffer.mend, lambda: buffer.complete("a.", "field_0")]
        for edit in range(1, MEMORY_EDITS + 1):
            steps[edit % 3]()
            if edit in (1000, 2500, 5000, 7500, MEMORY_EDITS):
                samples[edit] = server.resident_mib()
    row("Edits", *(f"{edit:,}" for edit in samples))
    row(*["---"] * (len(samples) + 1))
    row("Resident memory, MiB", *(f"{mib:.1f}" for mib in samples.values()))
    return samples[MEMORY_EDITS] <= samples[1000] + MEMORY_SLACK_MIB


def main(algalc_path: Path, ruff_path: Path, workloads: Path) -> None:
    algalc, ruff, limit = [str(algalc_path), "lsp"], [str(ruff_path), "server"], workloads / "limit"
    missed = []
    for target, run in [
        ("a median no slower than ruff's", lambda: beside_ruff(algalc, ruff, workloads)),
        ("a 99th percentile under one 60 Hz frame", lambda: at_the_limit(algalc, limit)),
        ("flat memory", lambda: memory(algalc, limit)),
    ]:
        if not run():
            missed.append(target)
        print()
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
