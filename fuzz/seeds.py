"""Write a first corpus for each fuzz target, from the vectors and examples: seeds.py FOLDER BINARIES"""

import base64
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
VECTORS = REPOSITORY / "spec/conformance"


def vectors(name: str, *keys: str) -> Iterator[dict[str, Any]]:
    for line in (VECTORS / f"{name}.jsonl").read_bytes().splitlines():
        yield {key: value for key, value in json.loads(line).items() if key in keys}


def texts(folder: str, pattern: str) -> list[str]:
    return [path.read_text() for path in sorted((REPOSITORY / folder).rglob(pattern))]


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\b.*?\n(.*?)^```", "".join(texts("docs", "*.md")), re.MULTILINE | re.DOTALL)


def application(name: str) -> str:
    folder = REPOSITORY / "examples" / name
    files = [path for path in sorted(folder.rglob("*")) if path.suffix in {".toml", ".algal", ".dl"}]
    return "\0".join(f"{path.relative_to(folder)}\n{path.read_text()}" for path in files)


def changes(parts: list[Any]) -> list[str]:
    """One for each set of keys, since these targets are slow."""
    kinds = {frozenset(part): {"at": at, "put": part} for at, part in enumerate(parts) if isinstance(part, dict)}
    return [json.dumps(change) for change in kinds.values()]


def written(seed: Any) -> str:
    """A list in `seeds.json` is an input's lines."""
    if isinstance(seed, list):
        return "\n".join(map(written, seed))
    return seed if isinstance(seed, str) else json.dumps(seed)


def told(history: str) -> Iterator[Any]:
    """What a recorded workflow was told, in the form that `relay` takes."""

    def first(holder: Any, **marks: str) -> Any:
        text = base64.b64decode(holder["payloads"][0]["data"]).decode()
        for key, mark in marks.items():
            text = re.sub(rf'"{key}":"[^"]*"', f'"{key}":"{mark}"', text)
        return json.loads(text)

    for event in json.loads(history)["events"]:
        match next((key.removesuffix("EventAttributes"), it) for key, it in event.items() if "Attributes" in key):
            case "workflowExecutionStarted", {"input": start}:
                yield first(start)
            case "workflowExecutionSignaled", {"signalName": "mail", "input": letter}:
                yield {"mail": first(letter, mailbox="@mailbox")}
            case "workflowExecutionUpdateAccepted", {"acceptedRequest": {"input": update}}:
                yield {update["name"]: first(update["args"], proposal="@proposal", key="@key")}
            case "timerFired", _:
                yield {"wait": None}
            case ("activityTaskCompleted", {"result": result}) | ("markerRecorded", {"details": {"result": result}}):
                match first(result, requestDigest="@request"):
                    case {"Ok": {"signatures": _} as tools}:
                        yield {"tools": tools}
                    case {"Err": lack}:
                        yield {"lack": lack}
                    case performed if "Ok" not in performed:
                        yield {"performed": performed}


def recorded(store: Path, binaries: Path) -> dict[str, list[str]]:
    """What the commands themselves write. The runs that the reports name go to the store."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for example in ["classify", "foundry"]:
            shutil.copytree(REPOSITORY / "examples" / example, folder / example)
        cases = folder / "classify/cases.csv"
        cases.write_text("".join(cases.read_text().splitlines(keepends=True)[:13]))
        (folder / "classify/widen.algal").write_text(
            'program widen(source: text) -> text { budget { max_agent_calls: 0 } return replace(source, "shop", "x") }'
        )

        def run(place: str, binary: str, *words: str) -> None:
            subprocess.run([binaries / binary, *words], cwd=folder / place, check=True, capture_output=True)

        scored = "main.algal --cases cases.csv --responses responses.json"
        for number, (place, words) in enumerate(
            [
                ("classify", f"eval {scored}"),
                ("classify", f"improve {scored} --proposer widen.algal --max-calls 99 --rounds 1"),
                ("foundry", "foundry foundry.json --responses answers.json"),
                ("foundry", "foundry search search.json --responses answers.json"),
            ]
        ):
            run(place, "algal", *words.split(), "--dir", str(store), "--out", f"../report-{number}.json")
        for words in [
            "init --world wound --seed 7",
            "run starter-a --suite wound-training --fuel-limit 200000 --request-id trial",
            "export trial --output expedition.json",
        ]:
            run(".", "platonik", *words.split())
        return {
            target: [json.dumps(json.loads(path.read_text())) for path in folder.glob(f"{target}*.json")]
            for target in ["report", "expedition"]
        }


def seeds() -> dict[str, list[str]]:
    sources = texts("examples", "*.algal") + texts("stdlib", "*.algal") + texts("compiler/clients", "*.algal")
    sources += blocks("algal") + [vector["input"] for vector in vectors("format", "input")]
    old_files = json.loads((REPOSITORY / "cli/tests/it/process/released/store.json").read_text())["files"]
    history = json.loads((REPOSITORY / "hosts/application/tests/history.v1.json").read_text())
    searches = [vector["program"] for vector in vectors("expr-ext", "program")]
    searches = [it for it in searches if isinstance(it, list) and len(it) == 3 and it[0] in ("matches", "findAll")]
    draw = random.Random(0)
    places = ["".join(chr(draw.randrange(1, most)) for most in (12, 40, 12, 40)) for _ in sources]
    evidence = [vector["text"] for vector in vectors("evidence", "text")]
    runs = list(vectors("run", "manifest", "modules", "args", "responses"))
    expressions = [*vectors("expr", "program", "env"), *vectors("expr-ext", "program", "env")]
    receipts = [
        *vectors("run", "manifest", "modules", "receipt"),
        *vectors("verify", "manifest", "modules", "tools", "receipt"),
    ]
    listed = json.loads((REPOSITORY / "fuzz/seeds.json").read_text())
    listed["relay"] += [list(told(history)) for history in texts("hosts/temporal/histories", "*.json")]
    return {
        "source": sources,
        "formatter": sources,
        "server": [f"{text}\0{place}." for text, place in zip(sources, places, strict=True)],
        "rules": texts("examples", "*.dl"),
        "manifest": [json.dumps(run) for run in runs],
        "receipt": [json.dumps(receipt) for receipt in receipts],
        "bundle": [json.dumps(json.loads(text)["program"]) for text in evidence],
        "evidence": evidence,
        "expression": [json.dumps(vector) for vector in expressions],
        "pattern": [f"{pattern}\n{text}" for _, text, pattern in searches],
        "memory": [json.dumps(vector) for vector in vectors("memory", "snapshot", "program", "expect")],
        "options": texts("examples", "algal.toml") + blocks("toml"),
        "application": [application("inventory"), application("workspace")]
        + [f"application.toml\n{text}" for text in texts("examples", "application.toml")],
        "foundry": texts("examples/foundry", "*.json"),
        "export": changes(history["objects"]),
        "migration": changes([json.loads(text) if path.endswith(".json") else None for path, text in old_files]),
        "save": texts("fuzz", "save.jsonl"),
    } | {target: list(map(written, inputs)) for target, inputs in listed.items()}


def main(out: Path, binaries: Path) -> None:
    folder = out / "corpus"
    for target, inputs in (seeds() | recorded(out / "store", binaries)).items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(text.encode(errors="replace"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
