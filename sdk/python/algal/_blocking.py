"""Waiting for a job on the caller's thread."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Awaitable
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any

from ._functions import Request
from ._job import Begun, Job, T, Task
from ._native import Call, Inbox
from ._records import Event

if TYPE_CHECKING:
    from concurrent.futures import Future

CO_COROUTINE = 0x80


def finish(task: Task[T]) -> T:
    job = BlockingJob(task, is_followed=False)
    while job.next_event():
        pass
    return job.checked()


class BlockingJob(Job[T]):
    _own_call: int | None = None
    """The last call that was made on the caller's thread. Any other that has begun gets its answer elsewhere."""

    def __init__(self, task: Task[T], is_followed: bool) -> None:
        self._inbox, self._caller = Inbox(False), get_ident()
        super().__init__(task, self._inbox, 0, is_followed)

    def next_event(self) -> Event | None:
        """None once it has ended."""
        content = None
        try:
            while not self.has_ended:
                _, kind, content = self._inbox.wait()
                event, content = self.handle(kind, content), None
                if event:
                    listener = self.task.options.on_event
                    if listener and isinstance(heard := listener(event), Awaitable):
                        self._in_background(heard).result()
                    return event
        except BaseException as interruption:
            self.native.cancel()
            if isinstance(content, Call) and not content.decline() and content.id == self._own_call:
                content.raised(type(interruption).__name__)
            self.stop()
            raise
        return None

    def stop(self) -> None:
        """Cancels it, and waits for a write that is under way. Another Ctrl-C ends that wait."""
        if self.has_ended:
            return
        self.native.cancel()
        try:
            while not self.has_ended:
                self.handle(*self._inbox.wait()[1:])
        finally:
            self.close()
        self.report_hidden_write()

    def invoke(self, begun: Begun) -> None:
        context = copy_context()
        context.run(begun.enter)
        if _is_async(begun.function.func):
            context.run(self._hand_over, begun)
        elif self._needs_thread(begun):
            context.run(begun.on_thread, partial(self._call, begun, may_raise=False))
        else:
            self._own_call = begun.call.id
            context.run(self._call, begun, may_raise=True)

    def _needs_thread(self, begun: Begun) -> bool:
        """The caller's thread suits code that is not thread-safe, but can do only one thing at a time."""
        jobs, invocation = self.task.options.jobs, begun.invocation
        if self.task.is_parallel:
            return jobs != 1
        return isinstance(invocation, Request) and (invocation.wants_text or jobs not in (None, 1))

    def _hand_over(self, begun: Begun) -> None:
        """The loop both begins the call and answers it, so an interruption here leaves it unmade or in good hands."""
        from asyncio import CancelledError

        async def make() -> None:
            try:
                if begun.call.begin():
                    self.returned(begun.call, await begun.function())
            except CancelledError:
                begun.call.raised("CancelledError")
                raise
            except BaseException as exception:
                self.raised(begun.call, exception)

        try:
            future = self.futures[begun.call.id] = self._in_background(make())
        except Exception as exception:
            self.raised(begun.call, exception)
        else:
            future.add_done_callback(lambda _: self.futures.pop(begun.call.id, None))

    def _call(self, begun: Begun, may_raise: bool) -> None:
        if not begun.call.begin():
            return
        try:
            value: Any = begun.function()
            future = self._in_background(value) if isinstance(value, Awaitable) else None
        except Exception as exception:
            self.raised(begun.call, exception)
        except BaseException as interruption:
            # Cancelled first, so that the program cannot catch this and go on.
            self.native.cancel()
            self.raised(begun.call, interruption)
            if may_raise:
                raise
        else:
            if future:
                self.follow(begun.call, future)
            else:
                self.returned(begun.call, value)

    def _in_background(self, awaitable: Awaitable[Any]) -> Future[Any]:
        from ._loops import in_background

        return in_background(awaitable, self._caller)


def _is_async(function: object) -> bool:
    """Whether it is an `async def`. `inspect` could tell, but importing that is slow."""
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & CO_COROUTINE)
