"""Write a first corpus for each fuzz target, from the vectors and examples: seeds.py FOLDER"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
VECTORS = REPOSITORY / "spec/conformance"


def vectors(name: str, *keys: str) -> Iterator[dict[str, Any]]:
    for line in (VECTORS / f"{name}.jsonl").read_bytes().splitlines():
        yield {key: value for key, value in json.loads(line).items() if key in keys}


def seeds() -> dict[str, list[str]]:
    files = [*(REPOSITORY / "examples").rglob("*.algal"), *(REPOSITORY / "stdlib").rglob("*.algal")]
    sources = [path.read_text() for path in files] + [vector["input"] for vector in vectors("format", "input")]
    draw = random.Random(0)
    places = ["".join(chr(draw.randrange(1, most)) for most in (12, 40, 12, 40)) for _ in sources]
    evidence = [vector["text"] for vector in vectors("evidence", "text")]
    runs = list(vectors("run", "manifest", "modules", "args", "responses"))
    expressions = [*vectors("expr", "program", "env"), *vectors("expr-ext", "program", "env")]
    receipts = [
        *vectors("run", "manifest", "modules", "receipt"),
        *vectors("verify", "manifest", "modules", "tools", "receipt"),
    ]
    return {
        "source": sources,
        "formatter": sources,
        "server": [f"{text}\0{place}." for text, place in zip(sources, places, strict=True)],
        "rules": [path.read_text() for path in (REPOSITORY / "examples").rglob("*.dl")],
        "manifest": [json.dumps(run) for run in runs],
        "receipt": [json.dumps(receipt) for receipt in receipts],
        "bundle": [json.dumps(json.loads(text)["program"]) for text in evidence],
        "evidence": evidence,
        "expression": [json.dumps(vector) for vector in expressions],
    }


def main(folder: Path) -> None:
    for target, texts in seeds().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts):
            (folder / target / f"seed-{number}").write_bytes(text.encode(errors="replace"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
