"""A batch on Temporal writes what a local one does."""

import json
import subprocess

from cluster import ALGAL_TEMPORAL, OnTemporal, eventually


class Batches(OnTemporal):
    def rows(self, column: str, count: int) -> list[str]:
        (self.folder / "rows.csv").write_text(column + "\n" + "".join(f"row {it}\n" for it in range(count)))
        return ["--rows", "rows.csv", "--format", "json"]

    def test_a_long_batch_goes_on_after_a_kill_and_continues_as_new(self) -> None:
        self.worker()
        flags = ["batch", "echo.algal", *self.rows("note", 450), "--out"]
        command = [ALGAL_TEMPORAL, *flags, "remote.csv", "--task-queue", self.queue]
        first = subprocess.Popen(command, cwd=self.folder, env=self.server.environment)
        eventually(lambda: len(self.lines("remote.csv")) > 10)
        first.kill()
        first.wait()
        summary = self.remote(*flags, "remote.csv")
        self.assertEqual((summary["complete"], summary["reused"] >= 10, len(self.model.times)), (450, True, 450))
        self.local("verify", self.lines("remote.csv")[-1].split(",")[-1])
        self.local(*flags, "local.csv", "--dir", "other")
        self.assertEqual(self.lines("remote.csv"), self.lines("local.csv"))
        query = f"TaskQueue = '{self.queue}' AND ExecutionStatus = 'ContinuedAsNew'"
        [parent] = eventually(lambda: self.server.temporal("workflow", "list", "-q", query))
        self.assertEqual(parent["type"]["name"], "algal.batch")

    def test_rows_wait_fail_and_are_retried_with_no_write_made_twice(self) -> None:
        self.model.answer = lambda asked: 400 if "row 2" in asked else "Hello"
        self.worker()
        flags = ["batch", "notice.algal", *self.rows("topic", 3), "--out", "out.jsonl"]

        def outcomes(*more: str, status: int) -> list[str]:
            self.remote(*flags, *more, status=status)
            return [json.loads(it)["outcome"] for it in self.lines("out.jsonl")]

        def approve(count: int) -> None:
            eventually(lambda: len(self.remote("pending")["pending"]) == count)
            for asked in self.remote("pending")["pending"]:
                self.remote("approve", asked["name"], "--proposal", asked["proposal"])

        self.assertEqual(outcomes(status=1), ["suspended", "suspended", "failed"])
        self.assertIn("`algal-temporal pending`", self.said)
        query = f"TaskQueue = '{self.queue}' AND WorkflowType = 'algal.batch'"
        [parent] = eventually(lambda: self.server.temporal("workflow", "list", "-q", query))
        self.assertIn("begun somewhere else", self.local(*flags, status=2)["message"])
        approve(2)
        self.model.answer = lambda _: "Hello"
        self.assertEqual(outcomes(status=1), ["complete", "complete", "failed"])
        self.assertEqual(outcomes("--retry-failed", status=1), ["complete", "complete", "suspended"])
        approve(1)
        self.assertEqual(outcomes(status=0), ["complete"] * 3)
        self.assertEqual(len(self.lines("board.log")), 3)
        self.record("batch", parent["execution"]["workflowId"])

    def test_a_row_whose_workflow_has_gone_is_not_started_again(self) -> None:
        self.worker()
        flags = ["batch", "notice.algal", *self.rows("topic", 1), "--out", "out.jsonl"]
        self.remote(*flags, status=1)
        name = json.loads(self.lines("out.jsonl")[0])["process"]
        self.result(["temporal", "workflow", "delete", "-w", name], 0, "y\n")
        eventually(lambda: "STORE_MISS" in self.attempt([ALGAL_TEMPORAL, "inspect", name]).stderr)
        self.remote(*flags, status=1)
        self.assertEqual((json.loads(self.lines("out.jsonl")[0])["outcome"], len(self.model.times)), ("uncertain", 1))

    def test_one_rate_holds_across_workers(self) -> None:
        for _ in range(3):
            self.worker("--rate", "writer=4")
        self.assertEqual(self.remote("batch", "echo.algal", *self.rows("note", 48), "--out", "out.csv")["complete"], 48)
        # The server allows a first burst. A slow machine can only make this longer.
        self.assertGreater(self.model.times[-1] - self.model.times[0], (48 - 12) / 4)
        [call] = self.activities(
            self.server.temporal("workflow", "list", "-q", f"TaskQueue = '{self.queue}' AND AlgalProgram = 'echo'")[0][
                "execution"
            ]["workflowId"]
        )
        self.assertEqual(call["activityTaskScheduledEventAttributes"]["taskQueue"]["name"], f"{self.queue}/writer")
