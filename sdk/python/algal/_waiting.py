"""The two ways to wait for a job."""

from collections.abc import Awaitable
from functools import cache
from typing import Protocol

from ._blocking import finish
from ._job import T, Task

__all__ = ["afinish", "finish"]


class _Finish(Protocol):
    def __call__(self, task: Task[T]) -> Awaitable[T]: ...


@cache
def _on_loop() -> _Finish:
    from ._loops import finish

    return finish


def afinish(task: Task[T]) -> Awaitable[T]:
    return _on_loop()(task)
