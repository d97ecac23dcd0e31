"""Compare `algal memory` with clingo on seeded random programs, written as .dl text and as JSON."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import clingo

# Each atom is its JSON text. Some differ only in their type, and some sort differently as text and as numbers.
ATOMS = ['"a"', '"b"', '"a b"', '"é\\""', '"1"', "1", "10", "-2", "0.5", "true", '"true"', "false", "null"]
VARIABLES = ["A", "B", "C", "D"]
SOURCES = ["sha256:" + digit * 64 for digit in "01"]


@dataclass(frozen=True)
class Literal:
    relation: str
    terms: tuple[str, ...]

    def written(self, terms: list[str]) -> str:
        return f"{self.relation}({', '.join(terms)})" if terms else self.relation

    def for_algal(self) -> str:
        return self.written(list(self.terms))

    def for_clingo(self) -> str:
        """Clingo has no fractions and no null, so it gets each atom's number in ATOMS."""
        return self.written([str(ATOMS.index(term)) if term in ATOMS else term for term in self.terms])

    def as_json(self, place: int) -> Any:
        def term(at: int, text: str) -> Any:
            return json.loads(text) if text in ATOMS else {"var": f"v{place}-{at}" if text == "_" else text.lower()}

        return {"relation": self.relation.replace("_", "-"), "terms": [term(*it) for it in enumerate(self.terms)]}


@dataclass
class Case:
    facts: list[Literal]
    rules: list[tuple[Literal, list[Literal]]]
    query: Literal
    # A tuple of any relation, to ask `why` about.
    goal: Literal


def random_case(rng: random.Random) -> Case:
    atoms = rng.sample(ATOMS, rng.randint(2, 6))
    arities = {f"r_{number}": rng.choice([0, 1, 1, 2, 2, 2, 3]) for number in range(rng.randint(2, 5))}

    def literal(variables: list[str], relation: str | None = None) -> Literal:
        relation = relation or rng.choice(list(arities))
        pools = (variables if variables and rng.random() < 0.88 else atoms for _ in range(arities[relation]))
        return Literal(relation, tuple(rng.choice(pool) for pool in pools))

    def rule() -> tuple[Literal, list[Literal]]:
        body = [literal([*VARIABLES, *VARIABLES, "_"]) for _ in range(rng.choice([1, 2, 2, 2, 3, 4]))]
        return literal([name for name in VARIABLES if any(name in it.terms for it in body)]), body

    facts = [literal([]) for _ in range(rng.randint(0, 30))]
    rules = [rule() for _ in range(rng.randint(1, 8))]
    return Case(facts, rules, literal([*VARIABLES, "_"], rng.choice(rules)[0].relation), literal([]))


def solve(case: Case) -> set[Literal]:
    """All that holds, by clingo. The query's rows are the relation `row`."""
    terms = tuple(f"Any{at}" if term == "_" else term for at, term in enumerate(case.query.terms))
    rules = [*case.rules, (Literal("row", terms), [Literal(case.query.relation, terms)])]
    lines = [f"{head.for_clingo()} :- {', '.join(it.for_clingo() for it in body)}." for head, body in rules]
    control = clingo.Control(["--warn=none"])
    control.add("\n".join([*lines, *(f"{fact.for_clingo()}." for fact in case.facts)]))
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        symbols = next(iter(models)).symbols(atoms=True)
        return {Literal(it.name, tuple(ATOMS[number.number] for number in it.arguments)) for it in symbols}


def write(case: Case, folder: Path, rng: random.Random) -> None:
    def fact(literal: Literal) -> Any:
        parts = literal.as_json(0)
        return {"relation": parts["relation"], "tuple": parts["terms"], "sources": [rng.choice(SOURCES)]}

    snapshot = {"contract": "algal.memory.v1", "facts": [fact(it) for it in case.facts]}
    lines = [f"{head.for_algal()} :- {', '.join(it.for_algal() for it in body)}." for head, body in case.rules]
    # These ids put the rules in another order than the text has them, which may change proofs but never rows.
    rules = [
        {"id": f"r{number}", "head": head.as_json(0), "body": [it.as_json(at) for at, it in enumerate(body)]}
        for number, (head, body) in zip(rng.sample(range(20), len(case.rules)), case.rules)
    ]
    program = {"contract": "algal.query.v1", "rules": rules, "query": case.query.as_json(0)}
    (folder / "facts.json").write_text(json.dumps(snapshot))
    (folder / "rules.json").write_text(json.dumps(program))
    (folder / "rules.dl").write_text("\n".join([*lines, f"?- {case.query.for_algal()}."]), encoding="utf-8")


def compare(algal: Path, seed: int, folder: Path) -> str:
    """What kind of case it was. Exits if the two disagree."""

    def run(command: str, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        line = [str(algal), "memory", command, "facts.json", *arguments]
        return subprocess.run(line, cwd=folder, input=given, capture_output=True, timeout=60)

    def expect(what: str, got: object, want: object) -> None:
        if got != want:
            inputs = "\n".join((folder / name).read_text(encoding="utf-8") for name in ("rules.dl", "facts.json"))
            sys.exit(f"seed {seed}: {what}: got {got}, want {want}\n{inputs}")

    rng = random.Random(seed)
    case = random_case(rng)
    write(case, folder, rng)
    model = solve(case)
    rows = sorted((f"[{','.join(it.terms)}]" for it in model if it.relation == "row"), key=str.encode)
    base = len(set(case.facts))
    derived = len(model) - len(rows) - base
    for program in ("rules.dl", "rules.json"):
        answer = run("query", program)
        if b"BUDGET_EXHAUSTED" in answer.stderr:
            return "past a limit"
        complaints = [
            line for line in answer.stderr.splitlines() if not line.startswith(b"warning: no fact and no rule")
        ]
        expect(f"the query of {program}", (answer.returncode, complaints), (0, []))
        result = json.loads(answer.stdout)
        tuples = [json.dumps(row["tuple"], separators=(",", ":"), ensure_ascii=False) for row in result["rows"]]
        expect(f"the rows of {program}", tuples, rows)
        expect(f"the counts of {program}", (result["baseFacts"], result["derivedFacts"]), (base, derived))
        expect(f"checking the proofs of {program}", run("check", program, "-", given=answer.stdout).returncode, 0)

    why = run("why", "rules.dl", case.goal.for_algal(), "--json")
    expect(f"why {case.goal.for_algal()}", why.returncode, 0 if case.goal in model else 1)
    for gap in json.loads(why.stdout)["gaps"]:
        terms = tuple(json.dumps(term, ensure_ascii=False) for term in gap["terms"])
        expect(f"whether {gap['text']} holds", Literal(gap["relation"].replace("-", "_"), terms) in model, False)
        for attempt in gap["attempts"]:
            expect(f"a missing premise of {gap['text']}", any("missing" in it for it in attempt["premises"]), True)
    return "with derived rows" if rows and derived else "with none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algal", type=Path, help="the binary under test")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(options.first, options.first + options.count)
        kinds = Counter(compare(options.algal.resolve(), seed, Path(folder)) for seed in seeds)
    print(f"clingo {clingo.__version__}, {options.count} programs:", ", ".join(f"{n} {it}" for it, n in kinds.items()))
    if kinds["past a limit"] > options.count // 20 or kinds["with derived rows"] < options.count // 3:
        sys.exit("too few of the programs tested anything")


if __name__ == "__main__":
    main()
