"""One job from Python's side: its messages, its calls and its end. A subclass says how to wait, and where to call."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from . import _native as native
from ._errors import ArgumentError, Error, UncertainWrite
from ._functions import CURRENT, Answer, Failed, Functions, Request, ToolCall, Unavailable
from ._options import Options
from ._records import Event, Json
from ._values import plain

if TYPE_CHECKING:
    import asyncio
    import concurrent.futures

    Future = asyncio.Future[Any] | concurrent.futures.Future[Any]

T = TypeVar("T")
Exceptions = tuple[BaseException, ...]

MOST_EXCEPTIONS = 100
MOST_NOTICES = 20


class Task(Generic[T]):
    """A job that is yet to start. `read` makes its output into a result, and an error if it should be raised."""

    __slots__ = ("functions", "is_parallel", "options", "read", "start")

    def __init__(
        self,
        start: Callable[[Json | None, native.Inbox, int], native.Job],
        read: Callable[[Any, Exceptions], tuple[T, Error | None]],
        functions: Functions,
        options: Options,
        is_parallel: bool = False,
    ) -> None:
        self.start, self.read, self.functions, self.options = start, read, functions, options
        self.is_parallel = is_parallel
        """Whether it makes several runs at once."""


class Begun(NamedTuple):
    """A call whose function is about to be called. Until `call.begin()`, it can still be declined."""

    call: native.Call
    function: partial[Any]
    invocation: ToolCall | Request

    def enter(self) -> None:
        """Run this in the function's own context."""
        if isinstance(self.invocation, ToolCall):
            CURRENT.set(self.invocation)

    def on_thread(self, work: Callable[[], object]) -> None:
        """A pool would have calls queue, and the interpreter's exit wait for those given up. It waits for a write."""
        from threading import Thread

        is_write = isinstance(self.invocation, ToolCall) and self.invocation.effect == "write"
        Thread(target=copy_context().run, args=(work,), name="algal", daemon=not is_write).start()


class Job(Generic[T]):
    has_ended = False
    _result: T
    _error: Error | None = None

    def __init__(self, task: Task[T], inbox: native.Inbox, tag: int, is_followed: bool) -> None:
        self.task = task
        self.native = task.start(task.options.settings(is_followed), inbox, tag)
        self.futures: dict[int, Future] = {}
        self._exceptions: list[BaseException] = []
        self._notices: set[str] = set()
        if task.options.cancel:
            task.options.cancel._watch(self.native)

    def invoke(self, begun: Begun) -> None:
        raise NotImplementedError

    def handle(self, kind: str, content: Any) -> Event | None:
        if kind == "done":
            self._result, self._error = self.task.read(content, tuple(self._exceptions))
            self.close()
        elif kind == "event":
            return Event(content["event"], content)
        elif kind == "call" and self.native.is_cancelled():
            content.decline()
        elif kind == "call":
            self.invoke(self._begin(content))
        elif kind == "withdrawn" and (future := self.futures.pop(content, None)):
            future.cancel()
        elif kind == "notice":
            self._log(content)
        elif kind in ("failed", "lost"):
            self.close()
            self._error = content
        return None

    def close(self) -> None:
        """Nothing more is read of it."""
        self.has_ended = True
        if self.task.options.cancel:
            self.task.options.cancel._jobs.discard(self.native)

    def result(self) -> T:
        """What it gave, even if that is a failure."""
        if hasattr(self, "_result"):
            return self._result
        raise self._error or Error("the run has not ended")

    def checked(self) -> T:
        """The same, but a failure is raised unless the options say otherwise."""
        if self._error and (self.task.options.check is not False or not hasattr(self, "_result")):
            raise self._error from self._cause(self._error)
        return self._result

    def _cause(self, error: Error) -> BaseException | None:
        """The last exception of a function, if the error tells of it."""
        last = self._exceptions[-1] if self._exceptions else None
        sign = str(last) if isinstance(last, Failed) else f"raised {type(last).__name__}"
        return last if error.process or sign in str(error) else None

    def _begin(self, call: native.Call) -> Begun:
        details, functions = call.details(), self.task.functions
        if details["kind"] == "tool":
            tool_call = ToolCall(details, self.native)
            return Begun(call, partial(functions.tools[tool_call.name].function, **tool_call.inputs), tool_call)
        request = Request(details, self.native, call)
        return Begun(call, partial(functions.executors[request.name].function, request), request)

    def follow(self, call: native.Call, future: Future) -> None:
        """Answers the call when the future is done."""

        def answer(done: Future) -> None:
            self.futures.pop(call.id, None)
            if done.cancelled():
                if not call.decline():
                    call.raised("CancelledError")
            elif (exception := done.exception()) is not None:
                self.raised(call, exception)
            else:
                self.returned(call, done.result())

        self.futures[call.id] = future
        future.add_done_callback(answer)

    def returned(self, call: native.Call, value: object) -> None:
        try:
            if isinstance(value, Answer):
                call.returned(value.value, _usage(value))
            else:
                call.returned(value, None)
        except Exception as misfit:
            self.raised(call, misfit)

    def raised(self, call: native.Call, exception: BaseException) -> None:
        self._exceptions.append(exception)
        del self._exceptions[:-MOST_EXCEPTIONS]
        if not isinstance(exception, Failed):
            # Its text may hold a secret.
            call.raised(type(exception).__name__)
            return
        message = str(exception).encode(errors="replace").decode()
        if isinstance(exception, Unavailable):
            call.unavailable(message, exception.retry_after)
        else:
            call.failed(message)

    def _log(self, notice: str) -> None:
        if notice not in self._notices and len(self._notices) < MOST_NOTICES:
            self._notices.add(notice)
            warn(notice)

    def report_hidden_write(self) -> None:
        """For when an interruption is raised in place of the job's own error."""
        if isinstance(self._error, UncertainWrite):
            warn(str(self._error))


def _usage(answer: Answer) -> Json:
    """A count that went unread would make the run look cheaper than it is."""
    counts = {"tokensIn": plain(answer.tokens_in), "tokensOut": plain(answer.tokens_out)}
    for count in counts.values():
        if count is not None and not (type(count) in (int, float) and 0 <= count < 2**53 and count % 1 == 0):
            raise ArgumentError("an answer's `tokens_in` and `tokens_out` must be whole numbers, 0 or more")
    if not isinstance(answer.model, str | None):
        raise ArgumentError("an answer's `model` must be its name")
    return {**counts, "model": answer.model}


def warn(text: str) -> None:
    import logging

    # It may quote a provider, whose control characters must not reach a terminal.
    logging.getLogger("algal").warning("%s", "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text))
