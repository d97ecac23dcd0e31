"""A run fits in Temporal's limits, or is refused before it starts."""

import json

from cluster import OnTemporal

LARGE = """record Sea { text: text }
read tool look(place: text) -> Sea from "board.look.v1"
program large(page: text, models: [number], looks: [number]) -> number {
  budget { max_agent_calls: 64, max_steps: 1024, max_work: WORK, max_context_bytes: 262144, max_output_bytes: 262144 }
  let said = each number in models max_items 64 {
    let answer = generate "Say." using page
    yield len(answer)
  }
  let seen = each number in looks max_items LOOKS {
    let sea = call look using { place: "x" }
    yield len(sea.text)
  }
  return sum(said) + sum(seen)
}"""
MANY = """record Sea { text: text }
read tool look(place: json) -> Sea from "board.look.v1"
program many(items: [number]) -> number {
  budget { max_agent_calls: 0, max_steps: 1024, max_work: 10000000 }
  let seen = each row in items max_items 11 { each place in items max_items 11 { call look using { place } } }
  return len(seen)
}"""
SIZE = 255_000


class Limits(OnTemporal):
    def large(self, looks: int) -> list[str]:
        (self.folder / "large.algal").write_text(LARGE.replace("LOOKS", str(looks)).replace("WORK", "100000000"))
        arguments = {"page": "p" * SIZE, "models": list(range(64)), "looks": list(range(looks))}
        (self.folder / "args.json").write_text(json.dumps(arguments))
        return ["large.algal", "--args", "args.json"]

    def test_the_largest_run_that_is_taken_finishes_and_one_more_call_is_refused(self) -> None:
        self.refuses("BUDGET_EXHAUSTED", "a history has room for 30", "start", "larger", *self.large(51))
        self.refuses("STORE_MISS", "no process", "inspect", "larger")
        self.model.answer = lambda _: "m" * SIZE
        (self.folder / "sea.json").write_text(json.dumps({"text": "s" * SIZE}))
        (self.folder / "look.sh").write_text("cat > /dev/null; cat sea.json")
        self.worker()
        # No receipt has room for all its answers, so it ends there, as it does locally.
        ended = self.remote("start", "largest", *self.large(50), status=1)
        self.assertEqual(
            ended["digest"], self.local("process", "start", "largest", *self.large(50), status=1)["digest"]
        )
        info = self.server.temporal("workflow", "describe", "-w", "largest")["workflowExecutionInfo"]
        self.assertTrue(20e6 < int(info["historySizeBytes"]) < 50e6, info["historySizeBytes"])

    def test_a_run_of_over_a_hundred_calls_finishes(self) -> None:
        (self.folder / "many.algal").write_text(MANY)
        self.worker()
        ended = self.remote("start", "many", "many.algal", "--arg-json", f"items={list(range(11))}")
        self.assertEqual((ended["outputs"]["result"], len(self.lines("looks.log"))), (11, 121))

    def test_what_needs_a_store_or_is_mistaken_is_refused(self) -> None:
        (self.folder / "scan.algal").write_text(
            "program scan(page: image) -> image { budget { max_agent_calls: 0 } return page }"
        )
        (self.folder / "page.pdf").write_text("%PDF-1.7\n")
        self.refuses("MANIFEST_INVALID", "uses an image", "start", "scan", "scan.algal", "--arg", "page=@page.pdf")
        self.refuses("PARSE_FAILED", "cannot name a process", "start", "Pier", "echo.algal", "--arg", "note=x")
        self.refuses("INPUT_MISSING", "`note`", "start", "bare", "echo.algal")
        self.refuses("PARSE_FAILED", "no chat endpoint", "worker", "--rate", "shell=1")

    def test_an_answer_that_no_payload_could_hold_fails_its_run(self) -> None:
        self.model.answer = lambda _: "m" * 2_000_000
        self.worker()
        self.assertEqual(
            self.remote("start", "wordy", "echo.algal", "--arg", "note=x", status=1)["process"]["status"], "failed"
        )
        self.verified("wordy")
