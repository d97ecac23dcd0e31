"""Processes."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal
from unittest import mock

import algal
from support import GREET, PATIENCE, Case

REFUND = """record Paid { payment_id: text }
write tool pay(cents: integer) -> Paid from "pay.v1"

program refund(cents: integer) -> text {
  budget { max_agent_calls: 1 }
  let approved = approve "Pay it?" using cents
  let paid = if approved { call pay using { cents } } else { { payment_id: "declined" } }
  return paid.payment_id
}"""


class Processes(Case):
    def test_an_approval_outlasts_its_program_and_is_acted_on_once(self) -> None:
        pay = mock.Mock(return_value={"payment_id": "p1"})
        started = self.load(REFUND, tools={"pay.v1": pay}).start("order-7", cents=5)
        self.assertEqual((started.status, started.result), ("suspended", None))
        processes = algal.Project(tools={"pay.v1": pay}).processes
        (question,) = processes.pending()
        self.assertEqual((question.name, question.question, question.subject), ("order-7", "Pay it?", 5))
        self.assertEqual(question, started.question)
        self.assertRaises(algal.Error, processes.approve, "order-7", "sha256:" + "0" * 64)
        self.assertRaisesRegex(algal.ArgumentError, "proposal", processes.approve, "order-7", "yes")
        for _ in range(2):
            self.assertEqual(processes.approve("order-7", question.proposal, by="ada").result, "p1")
        pay.assert_called_once_with(cents=5)
        self.assertRaises(algal.Error, processes.deny, "order-7", question.proposal)
        self.assertEqual(algal.verify_evidence(processes.evidence("order-7")).outcome, "complete")
        self.assertEqual((processes.receipt("order-7") or {})["outcome"], "complete")

    async def test_a_denial_and_a_listing(self) -> None:
        refund = self.load(REFUND, tools={"pay.v1": print})
        processes = refund.processes
        for name in "abc":
            await refund.astart(name, cents=5)
        self.assertEqual((await processes.adeny("a", processes.pending(limit=1)[0].proposal)).result, "declined")
        processes.abandon("c")
        self.assertEqual([(it.name, it.status) for it in processes.list()], [("a", "complete"), ("b", "suspended")])
        self.assertEqual([it.abandoned for it in processes.list(after="a", abandoned=True)], [False, True])
        self.assertRaisesRegex(algal.Error, "nobody", processes.inspect, "nobody")
        self.assertRaisesRegex(algal.Error, "`a`", refund.start, "a", cents=6)

    def test_an_uncertain_write_waits_to_be_settled(self) -> None:
        def pay(cents: int) -> object:
            keys.append(algal.current_call().idempotency_key)
            if keys.count(keys[-1]) == 1:
                raise TimeoutError
            return {"payment_id": "again"}

        keys: list[str] = []
        refund = self.load(REFUND, tools={"pay.v1": pay})
        cases: list[tuple[Literal["done", "not-done", "failed"], object, object]] = [
            ("done", {"payment_id": "found"}, "found"),
            ("not-done", None, "again"),
            ("failed", None, None),
        ]
        for outcome, given, result in cases:
            refund.start(outcome, cents=5)
            with self.assertRaises(algal.UncertainWrite) as raised:
                refund.processes.approve(outcome, refund.processes.pending()[0].proposal)
            self.assertIsInstance(raised.exception.__cause__, TimeoutError)
            self.assertEqual(raised.exception.process, refund.processes.advance(outcome))
            stopped = refund.processes.inspect(outcome).uncertain
            self.assertEqual(stopped and (stopped.needs_settling, stopped.key), (True, keys[-1]))
            self.assertEqual(refund.processes.settle(outcome, outcome, given, key=keys[-1]).result, result)

    async def test_a_worker_outlasts_an_outage(self) -> None:
        model = mock.Mock(side_effect=[algal.Unavailable("busy"), "Hello"])
        greet, moved = self.load(GREET, executors={"model": model}), asyncio.Queue[algal.Event]()
        self.assertEqual((await greet.astart("first", name="Ada")).status, "suspended")
        worker = asyncio.create_task(greet.processes.with_options(on_event=moved.put).aserve())
        self.assertEqual((await asyncio.wait_for(moved.get(), PATIENCE)).data["process"]["result"], "Hello")
        worker.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await worker

    def test_the_command_can_go_on_with_one_although_the_working_folder_had_changed(self) -> None:
        Path("app/programs").mkdir(parents=True)
        Path("app/algal.toml").write_text(
            '''[tools."pay.v1"]\ncommand = """cat > /dev/null; echo '{"payment-id": "p1"}'"""\neffect = "write"'''
        )
        Path("app/programs/refund.algal").write_text(REFUND)
        refund, app = algal.load("app/programs/refund.algal"), os.path.abspath("app")
        os.chdir("app/programs")
        refund.start("first", cents=5)
        proposal = refund.processes.pending()[0].proposal
        command = [str(Path(sys.executable).with_name("algal")), "process", "approve", "first", "--proposal", proposal]
        printed = subprocess.run(command, cwd=app, check=True, capture_output=True).stdout
        self.assertIn("complete", printed.decode())
        self.assertEqual(refund.processes.inspect("first").result, "p1")
