"""Batches."""

import asyncio
import json
import threading
from pathlib import Path

import algal
from support import GREET, PATIENCE, Case, echo


class Batches(Case):
    def test_rows_run_at_once_and_come_back_in_order(self) -> None:
        def model(request: algal.Request) -> str:
            together.wait(PATIENCE)
            return echo(request)

        together, progress = threading.Barrier(3), list[int]()
        greet = self.load(GREET, executors={"model": model})
        greet = greet.with_options(jobs=3, on_event=lambda event: progress.append(event.data["done"]))
        batch = greet.batch({"name": name} for name in "abc")
        self.assertEqual([row.result for row in batch.results], [f"<name>{name}</name>" for name in "abc"])
        self.assertEqual((batch.rows, batch.complete, batch.cost.calls, progress), (3, 3, 3, [1, 2, 3]))

    async def test_a_loops_own_pool_does_not_limit_plain_functions(self) -> None:
        together = threading.Barrier(40)
        greet = self.load(GREET, executors={"model": lambda _: str(together.wait(PATIENCE))})
        self.assertEqual((await greet.with_options(jobs=40).abatch([{"name": "Ada"}] * 40)).complete, 40)

    async def test_a_row_that_fails_is_reported_and_stops_no_other(self) -> None:
        async def model(request: algal.Request) -> str:
            await asyncio.sleep(0)
            return {"<name>a</name>": "Hi"}[echo(request)]

        batch = await self.load(GREET, executors={"model": model}).abatch([{"name": "b"}, {"name": "a"}])
        self.assertEqual([(row.outcome, row.result) for row in batch.results], [("failed", None), ("complete", "Hi")])
        self.assertIn("raised KeyError", str(batch.results[0].failure))
        self.assertIsInstance(batch.exceptions[0], KeyError)

    def test_a_batch_that_was_stopped_goes_on_from_its_output(self) -> None:
        self.endpoint()
        Path("rows.csv").write_text("name\na\nb\nc\n")
        greet = self.load(GREET)
        with self.assertRaisesRegex(algal.BatchStopped, "1 of 3 rows left") as raised:
            greet.with_options(jobs=1, max_calls=2).batch("rows.csv", out="out.jsonl")
        self.assertEqual(raised.exception.batch.stopped, "budget")
        batch = greet.batch("rows.csv", out="out.jsonl")
        self.assertEqual((batch.complete, batch.reused, batch.cost.calls), (3, 2, 1))
        lines = Path("out.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line)["result"] for line in lines], ["Hello there"] * 3)

    def test_no_rows_give_no_results_and_bad_ones_are_refused(self) -> None:
        greet = self.load(GREET, executors={"echo": echo})
        self.assertEqual(greet.batch([]).results, [])
        self.assertRaisesRegex(algal.ArgumentError, r"rows\[1\]", greet.batch, [{"name": "a"}, "b"])
        self.assertRaisesRegex(algal.ArgumentError, "a list", greet.batch, {"name": ["a"]})
        self.assertRaisesRegex(algal.ArgumentError, "cannot hold", greet.batch, [{"name": 2**60}])
        self.assertRaisesRegex(algal.Error, "`name`", greet.batch, [{"nmae": "a"}])

    def test_an_input_is_never_the_output(self) -> None:
        Path("rows.csv").write_text("name\na\n")
        greet = self.load(GREET, executors={"echo": echo})
        for out in "rows.csv", "main.algal":
            self.assertRaisesRegex(algal.ArgumentError, "also an input", greet.batch, "rows.csv", out=out, restart=True)
