"""The processes in a project's store."""

import builtins
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from . import _native as native
from . import _records as records
from ._errors import Error
from ._functions import Functions
from ._job import Exceptions, T, Task
from ._options import DEFAULTS, Cancel, Options
from ._records import Event, Json, Process, Question
from ._waiting import afinish, finish

Fate = Literal["done", "not-done", "failed"]


class Processes:
    """Runs that outlast this interpreter. A method that moves one on has an async twin, whose name starts with `a`."""

    def __init__(self, project: native.Project, functions: Functions, options: Options) -> None:
        self._project, self._functions, self._options = project, functions, options

    def with_options(
        self,
        *,
        jobs: int | None = None,
        cache: bool | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
        on_event: Callable[[Event], object] | None = None,
        cancel: Cancel | None = None,
    ) -> "Processes":
        """The same processes, moved on with these options, as for `Program.with_options`."""
        changes = Options(jobs, cache, max_cost, max_calls, on_event, cancel)
        return Processes(self._project, self._functions, self._options.merged(changes))

    def inspect(self, name: str) -> Process:
        return self._read(records.process, do="inspect", name=name)

    def list(self, *, after: str = "", limit: int | None = None, abandoned: bool = False) -> builtins.list[Process]:
        """Each process by name, from the first after `after`. Only `inspect` gives its result and its question."""
        order = {"after": after, "limit": limit, "all": abandoned}
        return self._read(lambda page: [records.process(json) for json in page], do="list", **order)

    def pending(self, *, after: str = "", limit: int | None = None) -> builtins.list[Question]:
        """The questions that wait for a person, by the names of their processes."""
        return self._read(
            lambda page: [records.question(json) for json in page], do="pending", after=after, limit=limit
        )

    def receipt(self, name: str) -> Json | None:
        """Its latest receipt, if it has one."""
        return self._read(lambda json: None if json is None else dict(json), do="receipt", name=name)

    def evidence(self, name: str) -> Json:
        """All of it as one document, which `algal.verify_evidence` checks anywhere."""
        return self._read(dict, do="evidence", name=name)

    def abandon(self, name: str) -> None:
        """Retires it. It keeps its records, and is never moved on again."""
        self._read(lambda _: None, do="abandon", name=name)

    def approve(self, name: str, proposal: str, *, by: str | None = None, note: str | None = None) -> Process:
        """Says yes to the question with this `proposal`, and runs the process until it ends or waits again."""
        return finish(self._move(do="approve", name=name, proposal=proposal, by=by, note=note))

    async def aapprove(self, name: str, proposal: str, *, by: str | None = None, note: str | None = None) -> Process:
        return await afinish(self._move(do="approve", name=name, proposal=proposal, by=by, note=note))

    def deny(self, name: str, proposal: str, *, by: str | None = None, note: str | None = None) -> Process:
        """Says no, and runs the process until it ends or waits again."""
        return finish(self._move(do="deny", name=name, proposal=proposal, by=by, note=note))

    async def adeny(self, name: str, proposal: str, *, by: str | None = None, note: str | None = None) -> Process:
        return await afinish(self._move(do="deny", name=name, proposal=proposal, by=by, note=note))

    def settle(
        self,
        name: str,
        outcome: Fate,
        result: object = None,
        *,
        key: str | None = None,
        by: str | None = None,
        note: str | None = None,
    ) -> Process:
        """Says what became of an uncertain write, and goes on. One that is "not-done" is made again.

        One that is "done" needs the tool's `result`. With a `key`, it must be the call with that idempotency key.
        """
        return finish(self._move(do="settle", name=name, outcome=outcome, result=result, key=key, by=by, note=note))

    async def asettle(
        self,
        name: str,
        outcome: Fate,
        result: object = None,
        *,
        key: str | None = None,
        by: str | None = None,
        note: str | None = None,
    ) -> Process:
        task = self._move(do="settle", name=name, outcome=outcome, result=result, key=key, by=by, note=note)
        return await afinish(task)

    def advance(self, name: str) -> Process:
        """Moves it on as far as it can go with nobody's help, as after an outage or a kill."""
        return finish(self._move(do="advance", name=name))

    async def aadvance(self, name: str) -> Process:
        return await afinish(self._move(do="advance", name=name))

    def serve(self) -> None:
        """Moves on every process that is due, as `algal worker` does, until it is cancelled."""
        finish(self._serve())

    async def aserve(self) -> None:
        await afinish(self._serve())

    def _read(self, read: Callable[[Any], T], **order: object) -> T:
        start = partial(self._project.processes, order)
        return finish(Task(start, lambda json, _: (read(json), None), self._functions, DEFAULTS))

    def _move(self, **order: object) -> Task[Process]:
        return Task(partial(self._project.processes, order), read_process, self._functions, self._options)

    def _serve(self) -> Task[None]:
        start = partial(self._project.processes, {"do": "serve"})
        return Task(start, lambda *_: (None, None), self._functions, self._options, is_parallel=True)


def read_process(json: Json, exceptions: Exceptions) -> tuple[Process, Error | None]:
    return records.process(json)._replace(exceptions=exceptions), None
