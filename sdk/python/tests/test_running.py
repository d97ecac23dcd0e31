"""Loading, running and verifying, and how each goes wrong."""

import asyncio
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import algal
from support import FIND, GREET, SAME, Case, Endpoint

SHARE = """program share(cents: integer, people: integer = 2) -> number {
  budget { max_agent_calls: 0 }
  return cents / people
}"""


class Loading(Case):
    def test_the_nearest_options_are_found_and_a_run_writes_nothing(self) -> None:
        endpoint = self.endpoint()
        Path("deep").mkdir()
        Path("deep/greet.algal").write_text(GREET)
        run = algal.load(Path("deep/greet.algal")).run(name="Ada")
        self.assertEqual((run.result, run.outcome, run.failure), ("Hello there", "complete", None))
        self.assertEqual(run.cost, algal.Cost(1, 1000, 100, 0.002, 0))
        self.assertNotIn("stream", endpoint.await_request())
        self.assertEqual(sorted(map(str, Path().rglob("*"))), ["algal.toml", "deep", "deep/greet.algal"])

    def test_source_that_does_not_compile_raises_with_its_diagnostics(self) -> None:
        with self.assertRaisesRegex(algal.SourceError, r"main.algal:3:10: error\[unknown-name\]") as raised:
            self.load(SHARE.replace("return cents", "return cent"))
        found = raised.exception.diagnostics[0]
        self.assertEqual((found.code, found.path, found.line, found.column), ("unknown-name", "main.algal", 3, 10))
        self.assertEqual(raised.exception.place, "main.algal:3:10")

    def test_a_missing_file_and_a_mistake_in_the_options_are_named(self) -> None:
        self.assertRaisesRegex(algal.Error, "nothing.algal", algal.load, "nothing.algal")
        self.assertRaisesRegex(algal.Error, "nowhere", algal.load, "nowhere/main.algal")
        self.assertRaisesRegex(algal.ArgumentError, "modle", self.load, SHARE, model={"modle": "x"})
        self.assertRaisesRegex(algal.ArgumentError, "must be a function", self.load, SHARE, tools={"a": 1})
        self.assertRaisesRegex(algal.ArgumentError, "must be a dict", self.load, SHARE, tools=[print])
        Path("algal.toml").write_text("strcit = true")
        self.assertRaisesRegex(algal.Error, "algal.toml:1:1", self.load, SHARE)

    def test_only_a_change_of_types_changes_the_signature(self) -> None:
        signature = self.load(SHARE).signature
        self.assertEqual(self.load(f"/// Splits.\n{SHARE}", signature=signature).description, "Splits.")
        with self.assertRaisesRegex(algal.SignatureChanged, "algalc types") as raised:
            self.load(SHARE.replace("cents: integer", "cents: number"), signature=signature)
        self.assertEqual(raised.exception.expected, signature)
        self.assertNotEqual(raised.exception.found, signature)

    def test_a_program_describes_itself(self) -> None:
        share = self.load(SHARE.replace("return", "let spare = 1\n  return"))
        self.assertEqual((share.name, share.input_schema["required"]), ("share", ["cents"]))
        self.assertEqual([(it.severity, it.line) for it in share.warnings], [("warning", 3)])
        self.assertEqual(share.run(cents=4).receipt["manifestDigest"], share.digest)
        self.assertEqual((share.bounds or {})["digest"], share.digest)

    def test_a_model_or_a_script_can_be_given_in_place_of_the_options(self) -> None:
        endpoint = Endpoint()
        self.addCleanup(endpoint.close)
        greet = self.load(GREET, model={"base_url": endpoint.url, "model": "given"})
        self.assertEqual((greet.run(name="Ada").result, endpoint.await_request()["model"]), ("Hello there", "given"))
        Path("answers.json").write_text('{"greet": ["First", "Second"]}')
        greet = self.load(GREET, responses="answers.json")
        self.assertEqual([greet.run(name="Ada").result for _ in range(2)], ["First", "First"])

    def test_what_is_lacking_is_placed_and_nothing_is_run(self) -> None:
        with self.assertRaisesRegex(algal.Error, "main.algal:3:10: .*`executors`"):
            self.load(GREET).run(name="Ada")
        with self.assertRaisesRegex(algal.Error, "main.algal:2:11: .*find.v1.*`tools`"):
            self.load(FIND, tools={"fnid.v1": print}).run(id="1")


class Running(Case):
    def test_a_failure_has_its_place_and_its_run_and_can_be_pickled(self) -> None:
        share = self.load(SHARE)
        with self.assertRaisesRegex(algal.RunFailed, "main.algal:3:.*zero") as raised:
            share.run(cents=1, people=0)
        for error in raised.exception, pickle.loads(pickle.dumps(raised.exception)):
            self.assertEqual((error.code, error.place), ("EXPR_FAILED", "main.algal:3:10"))
            self.assertEqual(algal.verify(error.run.receipt, share).outcome, "failed")
        self.assertEqual(share.with_options(check=False).run(cents=1, people=0).outcome, "failed")

    def test_wrong_arguments_are_refused_by_name(self) -> None:
        share = self.load(SHARE)
        for arguments, complaint in [({}, "`cents`"), ({"cent": 1}, "cents"), ({"cents": "1"}, "cents")]:
            self.assertRaisesRegex(algal.ArgumentError, complaint, share.run, arguments)
        self.assertRaisesRegex(algal.ArgumentError, "twice", share.run, {"cents": 1}, cents=2)
        self.assertRaisesRegex(algal.ArgumentError, "by name", share.run, 1)
        self.assertRaisesRegex(algal.ArgumentError, "jobs", share.with_options(jobs=0).run, cents=1)
        self.assertRaisesRegex(algal.ArgumentError, "^cancel", share.with_options, cancel=object())
        self.assertRaisesRegex(algal.ArgumentError, "^on_event", share.with_options, on_event=[])
        self.assertRaisesRegex(algal.ArgumentError, "^max_cost", share.with_options(max_cost=-1).run, cents=1)
        self.assertEqual(share.run(cents=5, people=None).result, 2.5)

    def test_no_name_of_a_parameter_is_taken(self) -> None:
        names = ["self", "arguments", "named", "name", "jobs", "cancel", "check", "lambda"]
        parameters = ", ".join(f"{name}: text" for name in names)
        body = f"budget {{ max_agent_calls: 0 }} return [{', '.join(names)}]"
        source = f"program all_names({parameters}) -> [text] {{ {body} }}"
        program, arguments = self.load(source), {name: name for name in names}
        self.assertEqual(program.run(**arguments).result, names)
        self.assertEqual(program.start("first", **arguments).result, names)

    def test_a_receipt_verifies_here_and_with_the_command_unless_it_is_changed(self) -> None:
        self.endpoint()
        greet = self.load(GREET)
        receipt = greet.run(name="Ada").receipt
        self.assertEqual(algal.verify(receipt, greet), (True, receipt["digest"], "complete"))
        Path("run.json").write_text(json.dumps(receipt))
        command = Path(sys.executable).with_name("algal")
        subprocess.run([command, "verify", "run.json", "main.algal"], check=True, capture_output=True)
        receipt["effects"][0]["output"] = "Go away"
        self.assertRaises(algal.ReceiptMismatch, algal.verify, receipt, greet)
        self.assertRaisesRegex(algal.ArgumentError, "receipt", algal.verify, {}, greet)
        self.assertRaisesRegex(algal.ArgumentError, "from `load`", algal.verify, {}, "main.algal")

    def test_a_limit_suspends_a_run_before_the_request(self) -> None:
        endpoint, greet = self.endpoint(), self.load(GREET)
        with self.assertRaises(algal.RunSuspended) as raised:
            greet.with_options(max_cost=0.0001).run(name="Ada")
        self.assertTrue(endpoint.requests.empty())
        self.assertEqual(greet.with_options(max_cost=1).resume(raised.exception.run.receipt).result, "Hello there")

    def test_a_cached_answer_is_free(self) -> None:
        self.endpoint()
        greet = self.load(GREET, store=":memory:").with_options(cache=True)
        self.assertEqual([greet.run(name="Ada").cost.calls for _ in range(2)], [1, 0])
        self.assertFalse(os.path.exists(".algal"))

    def test_a_providers_reason_is_logged_as_plain_text(self) -> None:
        self.endpoint().status = 403
        with self.assertLogs("algal") as logged, self.assertRaises(algal.RunFailed):
            self.load(GREET).run(name="Ada")
        self.assertRegex(logged.output[0], "no such .*plan")
        self.assertNotIn("\x1b", logged.output[0])

    def test_threads_wait_at_once(self) -> None:
        endpoint, greet = self.endpoint(), self.load(GREET)
        endpoint.is_open.clear()
        with ThreadPoolExecutor(8) as pool:
            runs = [pool.submit(greet.run, name="Ada") for _ in range(8)]
            for _ in runs:
                endpoint.await_request()
            endpoint.is_open.set()
        self.assertEqual({run.result().result for run in runs}, {"Hello there"})

    async def test_tasks_wait_at_once_and_each_gets_its_own_result(self) -> None:
        endpoint, greet = self.endpoint(), self.load(GREET)
        endpoint.is_open.clear()
        runs = asyncio.gather(*(greet.arun(name=str(number)) for number in range(100)))
        for _ in range(100):
            await asyncio.to_thread(endpoint.await_request)
        endpoint.is_open.set()
        names = [run.receipt["args"]["input"]["name"] for run in await runs]
        self.assertEqual(names, [str(number) for number in range(100)])

    def test_loops_come_and_go_without_leaving_descriptors(self) -> None:
        same = self.load(SAME)

        def descriptors_after(rounds: int) -> int:
            with ThreadPoolExecutor(1) as pool:
                for number in range(rounds):
                    self.assertEqual(pool.submit(asyncio.run, same.arun(value=number)).result().result, number)
            return len(os.listdir("/dev/fd"))

        before = descriptors_after(1)
        self.assertLess(descriptors_after(50), before + 10)
