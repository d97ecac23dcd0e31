"""What tools and executors in Python are given, and what they can give back."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple

from ._native import Call, Job
from ._records import Json


class Tool(NamedTuple):
    """A tool whose effect is yours to state. A program that declares another is refused."""

    function: Callable[..., object]
    effect: Literal["read", "write"] | None = None


class Executor(NamedTuple):
    """An executor with a price in dollars for a million tokens, such as `{"input": 3, "output": 15}`."""

    function: Callable[["Request"], object]
    price: Mapping[str, float] | None = None


class Answer(NamedTuple):
    """What an executor returns to report its usage too."""

    value: object
    tokens_in: int | None = None
    tokens_out: int | None = None
    model: str | None = None


class Failed(Exception):
    """Raise it from a function that has changed nothing. Its text goes in the receipt, and the program can catch it."""


class Unavailable(Failed):
    """The same for an outage. A process or a batch tries again, no sooner than after `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = float(retry_after)


class _Invocation:
    def __init__(self, details: Json, job: Job) -> None:
        self._job = job
        self.name: str = details["name"]
        self.path: str = details["path"]
        """The cell that makes the call."""
        self.timeout: float | None = details["timeoutMs"] / 1000 if "timeoutMs" in details else None
        """The seconds after which an answer is discarded."""

    @property
    def cancelled(self) -> bool:
        """Whether the run has been cancelled. A model or a read may then give up. A write should finish."""
        return self._job.is_cancelled()


class ToolCall(_Invocation):
    """One call of a tool, which `current_call` gives."""

    def __init__(self, details: Json, job: Job) -> None:
        super().__init__(details, job)
        self.inputs: Json = details["inputs"]
        self.effect: Literal["read", "write"] = details["effect"]
        self.idempotency_key: str = details["idempotencyKey"]
        """The same whenever this call is repeated, as when a run is resumed."""


class Request(_Invocation):
    """What an executor is asked."""

    def __init__(self, details: Json, job: Job, call: Call) -> None:
        super().__init__(details, job)
        self._call = call
        self.messages: list[Any] = details["messages"]
        """Each `{"role", "content"}`, ready for a chat endpoint."""
        self.schema: Json | None = details.get("schema")
        """The JSON Schema that the reply can be held to. Plain text has none."""
        self.images: list[Json] = details["images"]
        """Each `{"digest", "mediaType"}` that the messages mention."""
        self.wants_text: bool = details["wantsText"]
        """Whether anyone would hear `emit`."""
        self.document: Json = details["document"]
        """The request as a command gets it, with `prompt`, `context` and `output`."""

    def emit(self, text: str) -> None:
        """Passes on more of a text answer as it comes. The function must still return all of it."""
        self._call.text(text)

    def image_bytes(self, digest: str) -> bytes | None:
        return self._call.image(digest)


CURRENT: ContextVar[ToolCall] = ContextVar("algal.current_call")


def current_call() -> ToolCall:
    """The call that the running tool serves. Outside a tool it raises `LookupError`."""
    return CURRENT.get()


class Functions(NamedTuple):
    tools: dict[str, Tool]
    executors: dict[str, Executor]
