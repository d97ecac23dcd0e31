"""Waiting for jobs on an event loop. Importing asyncio is slow, so this is imported only when it is needed."""

import asyncio
import concurrent.futures
import contextlib
import inspect
import itertools
import os
import threading
from collections import deque
from collections.abc import Awaitable
from typing import Any
from weakref import WeakKeyDictionary, ref

from ._errors import Error
from ._job import Begun, Job, T, Task
from ._native import Inbox
from ._records import Event


async def finish(task: Task[T]) -> T:
    job = AsyncJob(task, is_followed=False)
    while await job.next_event():
        pass
    return job.checked()


class AsyncJob(Job[T]):
    _waiter: asyncio.Future[None] | None = None

    def __init__(self, task: Task[T], is_followed: bool) -> None:
        self._loop = loop = asyncio.get_running_loop()
        self._hub = _hub_of(loop)
        self._letters: deque[tuple[str, Any]] = deque()
        self._tag = next(_tags)
        super().__init__(task, self._hub.inbox, self._tag, is_followed)
        self._hub.jobs[self._tag] = self

    def deliver(self, kind: str, content: Any) -> None:
        self._letters.append((kind, content))
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    async def next_event(self) -> Event | None:
        """None once it has ended."""
        try:
            while not self.has_ended:
                if event := await self._step():
                    listener = self.task.options.on_event
                    if listener and isinstance(heard := listener(event), Awaitable):
                        await heard
                    return event
        except GeneratorExit:
            self.native.cancel()
            self.close()
            raise
        except BaseException:
            await self.stop()
            raise
        return None

    async def stop(self) -> None:
        """Cancels it, and waits for a write that is under way. If the wait is cancelled too, the write goes on."""
        if self.has_ended:
            return
        self.native.cancel()
        try:
            while not self.has_ended:
                await self._step()
        finally:
            self.close()
        self.report_hidden_write()

    async def _step(self) -> Event | None:
        if not self._letters:
            self._waiter = self._loop.create_future()
            await self._waiter
        return self.handle(*self._letters.popleft())

    def close(self) -> None:
        super().close()
        self._hub.jobs.pop(self._tag, None)
        while self._letters:
            kind, content = self._letters.popleft()
            if kind == "withdrawn":
                self.handle(kind, content)

    def invoke(self, begun: Begun) -> None:
        task = self._loop.create_task(_call(begun))
        # A loop holds its tasks only weakly.
        self._hub.tasks.add(task)
        task.add_done_callback(self._hub.tasks.discard)
        self.follow(begun.call, task)


async def _call(begun: Begun) -> Any:
    if not begun.call.begin():
        return None
    begun.enter()
    function = begun.function
    value = function() if inspect.iscoroutinefunction(function) else await _plainly(begun)
    return await value if isinstance(value, Awaitable) else value


def _plainly(begun: Begun) -> asyncio.Future[Any]:
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(begun.function())
        except StopIteration as stop:
            # A loop's future cannot hold this one, and would never be done.
            error = RuntimeError("the function raised StopIteration")
            error.__cause__ = stop
            future.set_exception(error)
        except BaseException as exception:
            future.set_exception(exception)

    begun.on_thread(work)
    return asyncio.wrap_future(future)


class _Hub:
    """All the jobs of one loop share an inbox, and so one file descriptor."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.inbox = Inbox(True)
        self.jobs: dict[int, AsyncJob[Any]] = {}
        self.tasks: set[asyncio.Task[Any]] = set()
        loop.add_reader(self.inbox.fileno(), self._deliver)

    def _deliver(self) -> None:
        for tag, kind, content in self.inbox.take():
            if job := self.jobs.get(tag):
                job.deliver(kind, content)


# The loop keeps its hub alive, until it is closed.
_hubs: WeakKeyDictionary[asyncio.AbstractEventLoop, ref[_Hub]] = WeakKeyDictionary()
_tags = itertools.count()
_background: dict[int, asyncio.AbstractEventLoop] = {}
_background_thread: dict[int, int] = {}
_background_tasks: set[asyncio.Task[Any] | None] = set()


def _hub_of(loop: asyncio.AbstractEventLoop) -> _Hub:
    known = _hubs.get(loop)
    if (hub := known() if known else None) is None:
        hub = _Hub(loop)
        _hubs[loop] = ref(hub)
    return hub


def in_background(awaitable: Awaitable[T], caller: int) -> concurrent.futures.Future[T]:
    """For the thread `caller`, which blocks. It is always one loop, since an async client is tied to its first."""
    if caller == _background_thread.get(os.getpid()):
        if inspect.iscoroutine(awaitable):
            awaitable.close()
        raise Error("a plain run inside an async function would wait for the loop that it holds up; await `arun`")

    async def wait() -> T:
        # The loop holds it only weakly, and a caller may leave a write unfinished.
        _background_tasks.add(task := asyncio.current_task())
        try:
            return await awaitable
        finally:
            _background_tasks.discard(task)

    # A thread does not survive a fork.
    if (loop := _background.get(os.getpid())) is None:
        made = asyncio.new_event_loop()
        if (loop := _background.setdefault(os.getpid(), made)) is made:
            threading.Thread(target=_serve, args=(loop,), name="algal", daemon=True).start()
        else:
            made.close()
    return asyncio.run_coroutine_threadsafe(wait(), loop)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    _background_thread[os.getpid()] = threading.get_ident()
    while True:
        # A function that raises one of these stops the loop. Its task has it too, and others still need the loop.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()
