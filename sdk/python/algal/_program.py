"""Projects, and the programs that are loaded in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any, Protocol
from weakref import WeakSet

from . import _errors as errors
from . import _native as native
from . import _records as records
from ._errors import ArgumentError, Error
from ._functions import Executor, Functions, Request, Tool
from ._job import MOST_NOTICES, Exceptions, Task, warn
from ._options import DEFAULTS, Cancel, Options
from ._processes import Processes, read_process
from ._records import Batch, Diagnostic, Event, Json, Process, Run, Verification
from ._streams import AsyncStream, Stream
from ._values import plain
from ._waiting import afinish, finish

Path = str | os.PathLike[str]
Tools = Mapping[str, Callable[..., object] | Tool]
Executors = Mapping[str, Callable[[Request], object] | Executor]

IN_MEMORY = ":memory:"


def load(
    path: Path,
    *,
    signature: str | None = None,
    tools: Tools | None = None,
    executors: Executors | None = None,
    model: str | Mapping[str, object] | None = None,
    responses: Path | None = None,
    store: Path | None = None,
) -> Program:
    """Loads a program under the nearest `algal.toml`. `Project` and `Project.load` explain the options."""
    folder = os.path.dirname(path)
    project = Project(folder, tools=tools, executors=executors, model=model, responses=responses, store=store)
    return project._load(path, signature)


class _Client(Protocol):
    """What the `load` of a typed client gives."""

    untyped: Program


def verify(receipt: Mapping[str, Any], program: Program | _Client) -> Verification:
    """Replays a receipt, calling nothing, or raises `ReceiptMismatch`. It does not show that answers are right."""
    untyped = getattr(program, "untyped", program)
    if not isinstance(untyped, Program):
        raise ArgumentError(f"give the receipt and then a program from `load`, and not a {type(program).__name__}")
    found = untyped._native.verify(receipt)
    if not found["ok"]:
        message = f"the receipt is not a run of this program: {'; '.join(found['mismatches'])}"
        raise errors.make(errors.ReceiptMismatch, message, code="RECEIPT_MISMATCH", mismatches=found["mismatches"])
    return Verification(True, found["digest"], found["outcome"])


def verify_evidence(evidence: Mapping[str, Any]) -> Verification:
    """Checks a process's evidence with no program and no store, or raises `Error`."""
    found = native.verify_evidence(evidence)
    return Verification(True, found["digest"], found["status"])


class Project:
    """The models, tools and store of the nearest `algal.toml` at or above `folder`. Its programs share connections.

    `tools` are functions by the names that programs declare after `from`. `executors` are functions that stand for
    models, by route; the first gets the requests that have none. `model` gets those before any other, and is a name
    such as "openai/NAME" or a table as in `algal.toml`. `responses` is a file of scripted answers. `store` is a
    folder, by default `.algal` beside `algal.toml`, or ":memory:".
    """

    def __init__(
        self,
        folder: Path = ".",
        *,
        tools: Tools | None = None,
        executors: Executors | None = None,
        model: str | Mapping[str, object] | None = None,
        responses: Path | None = None,
        store: Path | None = None,
    ) -> None:
        for option, given in ("tools", tools), ("executors", executors):
            if not isinstance(given, Mapping | None):
                raise ArgumentError(f"{option} must be a dict that has a function for each name")
        self._functions = functions = Functions(
            {name: it if isinstance(it, Tool) else Tool(it) for name, it in (tools or {}).items()},
            {name: it if isinstance(it, Executor) else Executor(it) for name, it in (executors or {}).items()},
        )
        for name, (function, _) in [*functions.tools.items(), *functions.executors.items()]:
            if not callable(function):
                raise ArgumentError(f"{name!r} must be a function, and is a {type(function).__name__}")
        settings = {
            "tools": [{"name": name, "effect": it.effect} for name, it in functions.tools.items()],
            "executors": [{"name": name, "price": it.price} for name, it in functions.executors.items()],
            "model": {"model": model} if isinstance(model, str) else model,
            "responses": responses and os.fspath(responses),
            "store": None if store == IN_MEMORY else store and os.fspath(store),
            "storeInMemory": store == IN_MEMORY,
        }
        self._folder = os.path.abspath(folder)
        self._native = native.Project(folder, settings)
        self.processes = Processes(self._native, functions, DEFAULTS)
        _projects.add(self._native)

    def load(self, path: Path, *, signature: str | None = None) -> Program:
        """Reads a `.algal` file, a manifest or a bundle, at a path from the project's `folder`.

        It raises `SourceError` if that does not compile, and `SignatureChanged` if `signature` is not the program's.
        """
        return self._load(os.path.join(self._folder, path), signature)

    def _load(self, path: Path, signature: str | None) -> Program:
        return Program(self, self._native.load(path, signature), DEFAULTS)

    def image(self, source: bytes | Path) -> Json:
        """Keeps a PNG, JPEG, WebP or PDF in the store, and gives the value for a parameter of type `image`."""
        if isinstance(source, bytes):
            return self._native.image(source)
        with open(source, "rb") as file:
            return self._native.image(file.read())

    def image_bytes(self, image: object) -> bytes | None:
        """The bytes of such a value, if the store has them."""
        return self._native.image_bytes(image)


_projects: WeakSet[native.Project] = WeakSet()


def _before_fork() -> None:
    for project in list(_projects):
        project.before_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)


class Program:
    """A program, as a function. Threads and tasks can share one.

    Its methods take the program's arguments by keyword, or as one mapping, dataclass or Pydantic model.
    """

    def __init__(self, project: Project, loaded: native.Program, options: Options) -> None:
        self.project, self._native, self._options = project, loaded, options
        self._runs_here = options is DEFAULTS and loaded.can_run_here()

    def with_options(
        self,
        *,
        jobs: int | None = None,
        cache: bool | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
        on_event: Callable[[Event], object] | None = None,
        cancel: Cancel | None = None,
        check: bool | None = None,
    ) -> Program:
        """The same program, run in another way. An option that is left out stays as it is.

        `jobs` is how many model requests, or rows of a batch, may be under way at once. `cache` keeps the answers of
        endpoints in the store. `max_cost` in dollars and `max_calls` limit each run or batch. `on_event` hears each
        event. With `check=False`, a run that has no result is returned, and not raised.
        """
        changes = Options(jobs, cache, max_cost, max_calls, on_event, cancel, check)
        return Program(self.project, self._native, self._options.merged(changes))

    def run(self, arguments: object = None, /, **named: object) -> Run:
        """Runs it. A run with no result raises `RunFailed`, `RunSuspended` or `UncertainWrite`."""
        if not self._runs_here:
            return finish(self._run(arguments, named))
        run, error = _read_run(self._native.run_here(_joined(arguments, named), _log), ())
        if error:
            raise error
        return run

    async def arun(self, arguments: object = None, /, **named: object) -> Run:
        """The same on the running loop. Cancelling the task cancels the run."""
        return await afinish(self._run(arguments, named))

    def stream(self, arguments: object = None, /, **named: object) -> Stream:
        """Starts a run whose events and text can be followed. Use it in a `with`."""
        return Stream(self._run(arguments, named))

    def astream(self, arguments: object = None, /, **named: object) -> AsyncStream:
        """The same for an `async with`."""
        return AsyncStream(self._run(arguments, named))

    def resume(self, receipt: Mapping[str, Any], *, resend: bool = False) -> Run:
        """Continues a suspended run. No call that has an answer in the receipt is made again. A request that was
        cancelled while a command or a coding agent had it may have taken effect, and is sent again only with `resend`.
        """
        return finish(self._resume(receipt, resend))

    async def aresume(self, receipt: Mapping[str, Any], *, resend: bool = False) -> Run:
        return await afinish(self._resume(receipt, resend))

    def start(self, name: str, arguments: object = None, /, **named: object) -> Process:
        """Makes a process, and runs it until it ends or waits. `name` is lower-case letters, digits and `-`."""
        return finish(self._start(name, arguments, named))

    async def astart(self, name: str, arguments: object = None, /, **named: object) -> Process:
        return await afinish(self._start(name, arguments, named))

    def batch(
        self,
        rows: Iterable[object] | Path,
        *,
        out: Path | None = None,
        arguments: object = None,
        retry_failed: bool = False,
        restart: bool = False,
    ) -> Batch:
        """Makes a run for each row, as `algal batch` does. `rows` are arguments, or a file of CSV or JSON lines.

        With the file `out`, the results go there, and the same call goes on where it stopped. `arguments` are for the
        parameters that a row lacks. A row that fails raises nothing, but stopping early raises `BatchStopped`.
        """
        return finish(self._batch(rows, out, arguments, retry_failed, restart))

    async def abatch(
        self,
        rows: Iterable[object] | Path,
        *,
        out: Path | None = None,
        arguments: object = None,
        retry_failed: bool = False,
        restart: bool = False,
    ) -> Batch:
        return await afinish(self._batch(rows, out, arguments, retry_failed, restart))

    @property
    def processes(self) -> Processes:
        """All those of its project, with this program's options."""
        return Processes(self.project._native, self.project._functions, self._options)

    @property
    def name(self) -> str:
        return str(self._description["name"])

    @property
    def description(self) -> str:
        """The `///` comment above the program."""
        return str(self._description["description"])

    @property
    def digest(self) -> str:
        """What receipts know it by."""
        return str(self._description["digest"])

    @property
    def signature(self) -> str:
        """A digest of its parameters and its result. Comments and prompts do not change it."""
        return str(self._description["signature"])

    @property
    def input_schema(self) -> Json:
        return dict(self._description["inputSchema"])

    @property
    def output_schema(self) -> Json:
        return dict(self._description["outputSchema"])

    @property
    def bounds(self) -> Json | None:
        """The most that a run can use, as `algalc bounds --json` prints it. None without source."""
        return self._description.get("bounds")

    @property
    def warnings(self) -> list[Diagnostic]:
        """What `algalc check` says of it."""
        return [records.diagnostic(json) for json in self._description["warnings"]]

    def __repr__(self) -> str:
        return f"<algal.Program {self.name}>"

    @cached_property
    def _description(self) -> Json:
        return self._native.describe()

    def _run(self, arguments: object, named: Json) -> Task[Run]:
        start = partial(self._native.run, _joined(arguments, named))
        return Task(start, _read_run, self.project._functions, self._options)

    def _resume(self, receipt: Mapping[str, Any], resend: bool) -> Task[Run]:
        options = self._options._replace(resend=resend)
        return Task(partial(self._native.resume, receipt), _read_run, self.project._functions, options)

    def _start(self, name: str, arguments: object, named: Json) -> Task[Process]:
        start = partial(self._native.start, name, _joined(arguments, named))
        return Task(start, read_process, self.project._functions, self._options)

    def _batch(
        self, rows: Iterable[object] | Path, out: Path | None, arguments: object, retry_failed: bool, restart: bool
    ) -> Task[Batch]:
        if isinstance(rows, Mapping):
            raise ArgumentError("the rows must be a list of mappings or models, or the path of a file")
        given = os.path.abspath(rows) if isinstance(rows, str | os.PathLike) else list(rows)
        plan = {
            "out": None if out is None else os.path.abspath(out),
            "arguments": arguments,
            "retryFailed": retry_failed,
            "restart": restart,
        }
        start = partial(self._native.batch, given, plan)
        return Task(start, _read_batch, self.project._functions, self._options, is_parallel=True)


def _joined(arguments: object, named: Json) -> Json:
    if arguments is None:
        return named
    members = plain(arguments)
    if not isinstance(members, dict):
        message = f"give the arguments by name, or as one mapping or model, and not as a {type(arguments).__name__}"
        raise ArgumentError(message)
    if twice := members.keys() & named.keys():
        raise ArgumentError(f"the parameter `{min(twice)}` is given twice")
    return {**members, **named}


def _log(notices: list[str]) -> None:
    for notice in list(dict.fromkeys(notices))[:MOST_NOTICES]:
        warn(notice)


def _read_run(finished: native.Finished, exceptions: Exceptions) -> tuple[Run, Error | None]:
    is_complete, result = finished.result()
    run = Run(result, finished, exceptions)
    return run, None if is_complete else errors.of_run(run)


def _read_batch(json: Json, exceptions: Exceptions) -> tuple[Batch, Error | None]:
    batch = records.batch(json, exceptions)
    if batch.stopped is None:
        return batch, None
    message = f"the batch stopped with {batch.left} of {batch.rows} rows left, since {json['stopped']['message']}"
    return batch, errors.make(errors.BatchStopped, message, batch=batch)
