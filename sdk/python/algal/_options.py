"""How a job is run. These are kept apart from a program's arguments, so that their names never collide."""

from collections.abc import Callable
from typing import NamedTuple

from ._errors import ArgumentError
from ._native import Job
from ._records import Event, Json


class Cancel:
    """Stops the runs that it is given to, from any thread or from a signal's handler. It cannot be taken back."""

    def __init__(self) -> None:
        self._is_cancelled = False
        self._jobs: set[Job] = set()

    def cancel(self) -> None:
        self._is_cancelled = True
        for job in self._jobs.copy():
            job.cancel()

    @property
    def cancelled(self) -> bool:
        return self._is_cancelled

    def _watch(self, job: Job) -> None:
        self._jobs.add(job)
        if self._is_cancelled:
            job.cancel()


class Options(NamedTuple):
    jobs: int | None = None
    cache: bool | None = None
    max_cost: float | None = None
    max_calls: int | None = None
    on_event: Callable[[Event], object] | None = None
    cancel: Cancel | None = None
    check: bool | None = None
    resend: bool | None = None

    def merged(self, changes: "Options") -> "Options":
        """The native half checks the other options."""
        if not isinstance(changes.cancel, Cancel | None):
            raise ArgumentError("cancel must be an `algal.Cancel`")
        if changes.on_event is not None and not callable(changes.on_event):
            raise ArgumentError("on_event must be a function")
        return Options._make(old if new is None else new for old, new in zip(self, changes, strict=True))

    def settings(self, is_followed: bool) -> Json | None:
        """What the native half takes."""
        if self is DEFAULTS and not is_followed:
            return None
        limits = {"maxCost": self.max_cost, "maxCalls": self.max_calls, "resend": self.resend}
        return {"events": is_followed or self.on_event is not None, "jobs": self.jobs, "cache": self.cache, **limits}


DEFAULTS = Options()
