"""What another client sends by mistake is refused or passed over, and never stops a process."""

import json
import random
from typing import Any

from cluster import OnTemporal, eventually, payloads

ODD: list[Any] = [None, -1, 1e300, "", "é", "sha256:" + "0" * 64, [], {}]


def mistakes(right: dict[str, Any], draw: random.Random) -> list[list[str]]:
    """Flags for Temporal's own command: no input, two, one that is no JSON or too deep, and each member gone wrong."""
    inputs = [[], [right, right], [draw.choice(ODD)], [right | {"message": json.loads("[" * 200 + "]" * 200)}]]
    inputs += [[right | {key: draw.choice(ODD)}] for key in right]
    flags = [[f"--input={json.dumps(it)}" for it in each] for each in inputs]
    return [*flags, ["--input=not JSON", "--input-meta=encoding=binary/plain"]]


class Payloads(OnTemporal):
    def assert_no_task_failed(self, name: str) -> None:
        self.assertNotIn("EVENT_TYPE_WORKFLOW_TASK_FAILED", [it["eventType"] for it in self.history(name)])

    def test_a_process_outlasts_wrong_signals_updates_and_queries(self) -> None:
        self.worker()
        draw, other = random.Random(28), "sha256:" + "1" * 64
        self.remote("start", "watch", "listen.algal")
        requests: list[tuple[str, dict[str, Any]]] = [
            ("signal --name mail", {"mailbox": other, "key": other, "message": "astray"}),
            ("update execute --name decide", {"proposal": other, "approve": True, "note": "n"}),
            ("update execute --name settle", {"key": other, "outcome": {"done": 1}}),
            ("query --name read", {"errand": 1}),
            ("query --name expects", {}),
        ]
        for words, right in requests:
            for flags in mistakes(right, draw):
                ran = self.attempt(["temporal", "workflow", *words.split(), "-w", "watch", *flags])
                self.assertEqual(ran.returncode == 0, words.startswith("signal"), (words, flags, ran.stderr))
                self.assert_no_task_failed("watch")
        for message in ('"first"', '"second"'):
            self.remote("send", "watch", "-", text=message)
        self.assertEqual(self.ended("watch"), ["first", "second"])

    def test_a_batch_refuses_wrong_rows_and_closes_whatever_its_signal_holds(self) -> None:
        self.worker()
        self.remote("start", "model", "listen.algal")
        start = self.history("model")[0]
        [payload] = start["workflowExecutionStartedEventAttributes"]["input"]["payloads"]
        opening = {"start": json.loads(payloads({"data": payload["data"]})), "taskSeconds": 10, "started": 3}
        begin = ["start", "--type", "algal.batch", "--task-queue", self.queue, "--input", json.dumps(opening)]
        self.server.temporal("workflow", *begin, "-w", "rows")
        rows = ["temporal", "workflow", "update", "execute", "-w", "rows", "--name", "rows", "--input", "[1]"]
        self.assertNotEqual(self.attempt(rows).returncode, 0)
        self.server.temporal("workflow", "signal", "-w", "rows", "--name", "close", "--input", '"now"')
        eventually(lambda: self.history("rows")[-1]["eventType"].endswith(("EXECUTION_COMPLETED", "TASK_FAILED")))
        self.assert_no_task_failed("rows")
