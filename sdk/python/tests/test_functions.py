"""Tools and executors in Python."""

import asyncio
import json
import os
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from unittest import mock

import algal
from support import FIND, GREET, PATIENCE, PAY, Case, echo

USER: ContextVar[str] = ContextVar("user")

TRIAGE = """record Ticket { topic: text in ["billing", "bug"], urgent: boolean }
program triage(message: text) -> Ticket {
  budget { max_agent_calls: 2 }
  return generate "Sort it." using message as Ticket max_attempts 2
}"""


def raising(exception: BaseException) -> Callable[..., object]:
    def function(*_: object, **__: object) -> None:
        raise exception

    return function


class Tools(Case):
    def test_a_tool_goes_by_the_names_in_the_source_on_the_callers_thread(self) -> None:
        def find(orderId: str) -> dict[str, object]:
            self.assertIs(threading.current_thread(), threading.main_thread())
            self.assertEqual((algal.current_call().name, algal.current_call().effect), ("find.v1", "read"))
            return {"item_name": f"{USER.get()} {orderId}", "note": None}

        USER.set("ada")
        look = self.load(FIND, tools={"find.v1": find})
        run = look.run(id="7")
        self.assertEqual(run.result["item_name"], "ada 7")
        self.assertTrue(algal.verify(run.receipt, look).ok)
        self.assertRaises(LookupError, algal.current_call)

    async def test_each_task_has_its_own_context_and_an_async_tool_its_loop(self) -> None:
        loop = asyncio.get_running_loop()

        async def on_loop(orderId: str) -> object:
            self.assertIs(asyncio.get_running_loop(), loop)
            await asyncio.sleep(0)
            return {"item_name": USER.get() + algal.current_call().inputs["orderId"]}

        def off_loop(orderId: str) -> object:
            self.assertIsNot(threading.current_thread(), threading.main_thread())
            return {"item_name": USER.get() + algal.current_call().inputs["orderId"]}

        async def as_user(look: algal.Program, user: str) -> object:
            USER.set(user)
            return (await look.arun(id=user)).result["item_name"]

        tools: list[Callable[..., object]] = [on_loop, off_loop, lambda orderId: on_loop(orderId)]
        for tool in tools:
            look = self.load(FIND, tools={"find.v1": tool})
            self.assertEqual(await asyncio.gather(as_user(look, "a"), as_user(look, "b")), ["aa", "bb"])

    async def test_a_plain_run_keeps_one_loop_for_async_tools_even_inside_another(self) -> None:
        loops = set()

        async def find(orderId: str) -> object:
            loops.add(asyncio.get_running_loop())
            return {"item_name": USER.get() + algal.current_call().inputs["orderId"]}

        USER.set("ada")
        look = self.load(FIND, tools={"find.v1": find})
        self.assertEqual([look.run(id=id).result["item_name"] for id in "12"], ["ada1", "ada2"])
        self.assertEqual(len(loops), 1)

    def test_a_tool_can_run_another_program(self) -> None:
        greet = self.load(GREET, executors={"echo": echo})
        look = self.load(FIND, tools={"find.v1": lambda orderId: {"item_name": greet.run(name=orderId).result}})
        self.assertIn("Ada", look.run(id="Ada").result["item_name"])

    def test_a_plain_run_inside_an_async_function_fails_and_does_not_hang(self) -> None:
        async def model(_: algal.Request) -> str:
            return "Hi"

        async def find(orderId: str) -> object:
            return {"item_name": greet.run(name=orderId).result}

        greet = self.load(GREET, executors={"model": model})
        with self.assertRaises(algal.RunFailed) as raised:
            self.load(FIND, tools={"find.v1": find}).run(id="7")
        self.assertIn("await `arun`", str(raised.exception.__cause__ and raised.exception.__cause__.__cause__))
        self.assertEqual(greet.run(name="Ada").result, "Hi")

    def test_a_process_has_what_a_function_raised(self) -> None:
        exception = KeyError("7")
        process = self.load(FIND, tools={"find.v1": raising(exception)}).start("look", id="7")
        self.assertEqual((process.status, process.exceptions), ("failed", (exception,)))

    def test_the_text_of_an_exception_stays_out_of_the_receipt(self) -> None:
        exception = ConnectionError("postgres://admin:hunter2@db")
        with self.assertRaisesRegex(algal.RunFailed, "main.algal:6:10: .*raised ConnectionError") as raised:
            self.load(FIND, tools={"find.v1": raising(exception)}).run(id="7")
        self.assertIs(raised.exception.__cause__, exception)
        self.assertNotIn("hunter2", json.dumps(raised.exception.run.receipt) + str(raised.exception))

    async def test_no_exception_leaves_a_run_waiting(self) -> None:
        for exception in StopIteration(), asyncio.CancelledError(), algal.Failed("\ud800"):
            with self.subTest(exception), self.assertRaises(algal.RunFailed):
                await self.load(FIND, tools={"find.v1": raising(exception)}).arun(id="7")

    def test_a_credential_is_masked_in_a_failure_and_refused_in_an_answer(self) -> None:
        self.endpoint('credential_env = "MOCK_CREDENTIAL"')
        tools: list[Callable[..., object]] = [
            raising(algal.Failed("bad key sk-12345678")),
            lambda orderId: {"item_name": "sk-12345678"},
        ]
        for tool, complaint in zip(tools, [r"bad key \[redacted\]", "holds a credential"], strict=True):
            with mock.patch.dict(os.environ, MOCK_CREDENTIAL="sk-12345678"):
                run = self.load(FIND, tools={"find.v1": tool}).with_options(check=False).run(id="7")
            self.assertRegex(str(run.failure), complaint)
            self.assertNotIn("sk-12345678", json.dumps(run.receipt))

    def test_a_write_that_raises_or_answers_badly_is_uncertain_and_cannot_be_caught(self) -> None:
        tools = [raising(TimeoutError()), lambda cents: None, lambda cents: {"payment_id": 2**63}]
        for tool in tools:
            with self.assertRaises(algal.UncertainWrite) as raised:
                self.load(PAY, tools={"pay.v1": tool}, executors={"echo": echo}).run(cents=5)
            self.assertRegex(raised.exception.place or "", "main.algal:6:")
            self.assertNotIsInstance(raised.exception, algal.RunFailed)

    def test_a_write_that_says_it_failed_can_be_caught(self) -> None:
        failure = algal.Failed("the card has expired")
        run = self.load(PAY, tools={"pay.v1": raising(failure)}, executors={"echo": echo}).run(cents=5)
        self.assertIn("refused", run.result)
        self.assertIn("the card has expired", run.handled[0].message)
        self.assertEqual(run.exceptions, (failure,))

    def test_a_program_cannot_call_a_write_a_read(self) -> None:
        with self.assertRaisesRegex(algal.Error, "it is a `write` tool"):
            self.load(FIND, tools={"find.v1": algal.Tool(print, "write")}).run(id="7")


class Executors(Case):
    def test_an_answer_is_a_models_text_or_its_value(self) -> None:
        ticket = {"topic": "bug", "urgent": True}
        for answer in ticket, {"value": ticket}, f"Here:\n```json\n{json.dumps({'value': ticket})}\n```":
            triage = self.load(TRIAGE, executors={"fixed": mock.Mock(return_value=answer)})
            self.assertEqual(triage.run(message="It crashed").result, ticket)

    def test_a_further_attempt_is_told_what_was_wrong(self) -> None:
        model = mock.Mock(side_effect=[{"topic": "weather", "urgent": False}, {"topic": "bug", "urgent": False}])
        self.assertEqual(self.load(TRIAGE, executors={"model": model}).run(message="Hm").result["topic"], "bug")
        self.assertIn("weather", str(model.call_args.args[0].messages))

    def test_usage_is_priced(self) -> None:
        model = algal.Executor(lambda _: algal.Answer("Hi", 2000, 100), price={"input": 1, "output": 10})
        self.assertEqual(self.load(GREET, executors={"own": model}).run(name="Ada").cost, (1, 2000, 100, 0.003, 0))

    def test_usage_that_cannot_be_counted_is_refused(self) -> None:
        usages: list[tuple[Any, ...]] = [("2000", 1), (1, -1), (1.5, 1), (True, 1), (1, 1, 7)]
        for usage in usages:
            greet = self.load(GREET, executors={"own": mock.Mock(return_value=algal.Answer("Hi", *usage))})
            with self.subTest(usage), self.assertRaises(algal.RunFailed) as raised:
                greet.run(name="Ada")
            self.assertIsInstance(raised.exception.__cause__, algal.ArgumentError)

    def test_a_plain_run_awaits_an_async_listener(self) -> None:
        async def hear(event: algal.Event) -> None:
            kinds.append(event.kind)

        kinds: list[str] = []
        self.load(GREET, executors={"echo": echo}).with_options(on_event=hear).run(name="Ada")
        self.assertEqual(kinds, ["began", "call", "answered", "ended"])

    def test_a_decision_takes_a_label(self) -> None:
        source = """program sort(email: text) -> text {
          budget { max_agent_calls: 1 }
          let kind = decide "Is this spam?" using email as choice { spam: "Unwanted", mail: "Wanted" }
          return kind.value
        }"""
        self.assertEqual(self.load(source, executors={"model": lambda _: "spam"}).run(email="Win!").result, "spam")

    def test_an_agent_calls_a_tool_through_plain_messages(self) -> None:
        def model(request: algal.Request) -> str:
            self.assertLessEqual({it["role"] for it in request.messages}, {"system", "user", "assistant"})
            has_looked = "kettle" in request.messages[-1]["content"]
            return "It is a kettle." if has_looked else '{"tool": "find", "inputs": {"orderId": "7"}}'

        source = FIND.split("program")[0] + (
            "program help(ticket: text) -> text { budget { max_agent_calls: 3 } "
            'return agent "Help." using ticket tools [find] max_turns 3 }'
        )
        helper = self.load(
            source, executors={"model": model}, tools={"find.v1": lambda orderId: {"item_name": "kettle"}}
        )
        self.assertEqual(helper.run(ticket="What is 7?").result, "It is a kettle.")

    def test_jobs_call_a_plain_function_at_once(self) -> None:
        def model(request: algal.Request) -> str:
            together.wait(PATIENCE)
            return USER.get()

        source = """program both(a: text, b: text) -> [text] {
          budget { max_agent_calls: 2 }
          let first = generate "One." using a
          let second = generate "Two." using b
          return [first, second]
        }"""
        together = threading.Barrier(2)
        USER.set("ada")
        both = self.load(source, executors={"model": model}).with_options(jobs=2)
        self.assertEqual(both.run(a="a", b="b").result, ["ada", "ada"])
