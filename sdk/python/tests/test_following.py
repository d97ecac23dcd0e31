"""Events, streamed text and cancelling."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import algal
from support import FIND, GREET, PATIENCE, PAY, Case, echo


class Events(Case):
    def test_text_comes_before_the_answer_is_whole(self) -> None:
        endpoint, pieces = self.endpoint(), []
        endpoint.is_open.clear()
        with self.load(GREET).stream(name="Ada") as stream:
            for piece in stream.text():
                pieces.append(piece)
                endpoint.is_open.set()
        self.assertEqual((pieces, stream.run.result), (["Hello", " there"], "Hello there"))

    async def test_the_same_on_a_loop(self) -> None:
        endpoint, kinds = self.endpoint(), []
        endpoint.is_open.clear()
        async with self.load(GREET).astream(name="Ada") as stream:
            async for event in stream:
                kinds.append(event.kind)
                if event.text:
                    endpoint.is_open.set()
        self.assertEqual(kinds, ["began", "call", "text", "text", "answered", "ended"])
        self.assertEqual(stream.run.result, "Hello there")

    def test_a_plain_executor_streams_too(self) -> None:
        def model(request: algal.Request) -> str:
            request.emit("Hel")
            return "Hello" if heard.wait(PATIENCE) else "unheard"

        heard = threading.Event()
        greet = self.load(GREET, executors={"model": model})
        run = greet.with_options(on_event=lambda event: heard.set() if event.text else None).run(name="Ada")
        self.assertEqual(run.result, "Hello")

    def test_a_stream_ends_with_the_failure(self) -> None:
        with self.assertRaises(algal.RunFailed), self.load(FIND, tools={"find.v1": dict}).stream(id="7") as stream:
            list(stream)
        self.assertEqual(stream.run.outcome, "failed")

    async def test_a_listeners_exception_stops_the_run_and_is_raised(self) -> None:
        async def listen(event: algal.Event) -> None:
            raise KeyError(event.kind)

        self.endpoint().is_open.clear()
        with self.assertRaisesRegex(KeyError, "began"):
            await self.load(GREET).with_options(on_event=listen).arun(name="Ada")


class Cancelling(Case):
    def test_a_run_that_is_cancelled_from_another_thread_can_be_resumed(self) -> None:
        endpoint, greet, cancel = self.endpoint(), self.load(GREET), algal.Cancel()
        endpoint.is_open.clear()
        with ThreadPoolExecutor(1) as pool, self.assertRaises(algal.Cancelled) as raised:
            run = pool.submit(greet.with_options(cancel=cancel).run, name="Ada")
            endpoint.await_request()
            cancel.cancel()
            run.result()
        endpoint.is_open.set()
        self.assertEqual(greet.resume(raised.exception.run.receipt).result, "Hello there")
        self.assertRaises(algal.Cancelled, greet.with_options(cancel=cancel).run, name="Ada")

    def test_leaving_a_stream_cancels_its_run(self) -> None:
        self.endpoint().is_open.clear()
        with self.load(GREET).stream(name="Ada") as stream:
            self.assertEqual(next(stream.text()), "Hello")
        self.assertEqual(stream.run.outcome, "suspended")

    def test_a_write_that_had_not_begun_is_made_on_resuming(self) -> None:
        def pay(cents: int) -> object:
            paid.append(cents)
            return {"payment_id": "p1"}

        paid: list[int] = []
        refund = self.load(PAY, tools={"pay.v1": pay}, executors={"echo": echo})
        with refund.stream(cents=5) as stream:
            next(event for event in stream if event.kind == "call")
        self.assertEqual((stream.run.outcome, paid), ("suspended", []))
        self.assertIn("p1", refund.resume(stream.run.receipt).result)
        self.assertEqual(paid, [5])

    async def test_cancelling_the_task_cancels_a_read(self) -> None:
        async def find(orderId: str) -> None:
            begun.set()
            try:
                await asyncio.Event().wait()
            finally:
                stopped.set()

        begun, stopped = asyncio.Event(), asyncio.Event()
        task = asyncio.create_task(self.load(FIND, tools={"find.v1": find}).arun(id="7"))
        await begun.wait()
        task.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(stopped.wait(), PATIENCE)

    async def test_cancelling_the_task_waits_for_a_write(self) -> None:
        async def pay(cents: int) -> object:
            task.cancel()
            while not algal.current_call().cancelled:
                await asyncio.sleep(0)
            await asyncio.sleep(0.05)
            return {"payment_id": "p1"}

        async def follow() -> None:
            async with stream:
                async for _ in stream:
                    pass

        refund = self.load(PAY, tools={"pay.v1": pay}, executors={"echo": echo})
        stream = refund.astream(cents=5)
        task = asyncio.create_task(follow())
        with self.assertRaises(asyncio.CancelledError):
            await task
        self.assertEqual(stream.run.receipt["effects"][0]["output"], {"payment-id": "p1"})
        self.assertIn("p1", (await refund.aresume(stream.run.receipt)).result)

    def test_an_interruption_inside_a_write_is_raised_and_the_doubt_is_logged(self) -> None:
        def pay(cents: int) -> None:
            raise KeyboardInterrupt

        with self.assertLogs("algal") as logged, self.assertRaises(KeyboardInterrupt):
            self.load(PAY, tools={"pay.v1": pay}, executors={"echo": echo}).run(cents=5)
        self.assertIn("pay.v1", logged.output[0])
