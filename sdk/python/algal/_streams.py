"""A run whose events are read one by one."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from ._blocking import BlockingJob
from ._job import Task
from ._records import Event, Run

if TYPE_CHECKING:
    from ._loops import AsyncJob


class Stream:
    """Gives a run's events, and at their end raises as `run` would. Leaving its `with` early cancels the run."""

    def __init__(self, task: Task[Run]) -> None:
        self._job = BlockingJob(task, is_followed=True)

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        self._job.stop()

    def __iter__(self) -> Iterator[Event]:
        while event := self._job.next_event():
            yield event
        self._job.checked()

    def text(self) -> Iterator[str]:
        """Only the text of its answers, as it comes."""
        return (event.text for event in self if event.kind == "text")

    def cancel(self) -> None:
        """Stops the run, from any thread. The events then end with `Cancelled`."""
        self._job.native.cancel()

    @property
    def run(self) -> Run:
        """The run, however it ended, once the events have ended or the `with` has been left."""
        return self._job.result()


class AsyncStream:
    """A `Stream` for `async with` and `async for`."""

    def __init__(self, task: Task[Run]) -> None:
        from . import _loops

        self._job: AsyncJob[Run] = _loops.AsyncJob(task, is_followed=True)

    async def __aenter__(self) -> AsyncStream:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._job.stop()

    def __aiter__(self) -> AsyncStream:
        return self

    async def __anext__(self) -> Event:
        if event := await self._job.next_event():
            return event
        self._job.checked()
        raise StopAsyncIteration

    async def text(self) -> AsyncIterator[str]:
        """Only the text of its answers, as it comes."""
        async for event in self:
            if event.kind == "text":
                yield event.text

    def cancel(self) -> None:
        """Stops the run, from any thread. The events then end with `Cancelled`."""
        self._job.native.cancel()

    @property
    def run(self) -> Run:
        """The run, however it ended, once the events have ended or the `async with` has been left."""
        return self._job.result()
