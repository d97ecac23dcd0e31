"""Waiting for a job on the caller's thread."""

from __future__ import annotations

from collections.abc import Awaitable
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from ._functions import Request
from ._job import Begun, Job, T, Task
from ._native import Call, Inbox
from ._records import Event

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

# Twice the most jobs, since a function that was given up may still hold a thread.
MOST_THREADS = 128


def finish(task: Task[T]) -> T:
    job = BlockingJob(task, is_followed=False)
    while job.next_event():
        pass
    return job.checked()


class BlockingJob(Job[T]):
    _pool: ThreadPoolExecutor | None = None

    def __init__(self, task: Task[T], is_followed: bool) -> None:
        self._inbox = Inbox(False)
        super().__init__(task, self._inbox, 0, is_followed)

    def next_event(self) -> Event | None:
        """None once it has ended."""
        content = None
        try:
            while not self.has_ended:
                _, kind, content = self._inbox.wait()
                event, content = self.handle(kind, content), None
                if event:
                    if self.task.options.on_event:
                        self.task.options.on_event(event)
                    return event
        except BaseException as interruption:
            self.native.cancel()
            if isinstance(content, Call):
                content.abandon(type(interruption).__name__)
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

    def close(self) -> None:
        super().close()
        if self._pool:
            self._pool.shutdown(wait=False)

    def invoke(self, begun: Begun) -> None:
        context = copy_context()
        context.run(begun.enter)
        if not self._needs_thread(begun):
            context.run(self._call, begun)
            return
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(MOST_THREADS, "algal")
        self._pool.submit(context.run, self._call, begun)

    def _needs_thread(self, begun: Begun) -> bool:
        """The caller's thread suits code that is not thread-safe, but can do only one thing at a time."""
        jobs, invocation = self.task.options.jobs, begun.invocation
        if self.task.is_parallel:
            return jobs != 1
        return isinstance(invocation, Request) and (invocation.wants_text or jobs not in (None, 1))

    def _call(self, begun: Begun) -> None:
        try:
            value: Any = begun.function()
        except Exception as exception:
            self.raised(begun.call, exception)
        except BaseException as interruption:
            # Cancelled first, so that the program cannot catch this and go on.
            self.native.cancel()
            self.raised(begun.call, interruption)
            raise
        else:
            if isinstance(value, Awaitable):
                from ._loops import in_background

                self.follow(begun.call, in_background(value))
            else:
                self.returned(begun.call, value)
