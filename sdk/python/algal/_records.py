"""What runs, batches and processes give. Each is made from the JSON that all of ALGAL's clients get."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

from ._native import Finished

Json = dict[str, Any]
Outcome = Literal["complete", "failed", "suspended", "stuck"]


class Cost(NamedTuple):
    """What live model calls cost. `usd` leaves out the `unpriced` calls, and is None if no call has a price."""

    calls: int
    tokens_in: int
    tokens_out: int
    usd: float | None
    unpriced: int


def cost(json: Json) -> Cost:
    return Cost(json["calls"], json["tokensIn"], json["tokensOut"], json.get("usd"), json.get("unpriced", 0))


class Problem(NamedTuple):
    """A failure or a wait. `place` is `PATH:LINE:COLUMN`, and `cell` is its path in the receipt."""

    message: str
    code: str | None
    place: str | None
    cell: str | None
    help: str | None

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place else self.message
        return f"{text}\nhelp: {self.help}" if self.help else text


def problem(json: Json) -> Problem:
    return Problem(json["message"], json.get("code"), json.get("place"), json.get("cell"), json.get("help"))


def _failure(json: Json) -> Problem | None:
    return problem(json["failure"]) if "failure" in json else None


class Diagnostic(NamedTuple):
    """What the compiler says of one place. `algalc rule CODE` explains it."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    path: str
    line: int
    column: int
    help: str | None


def diagnostic(json: Json) -> Diagnostic:
    start = json["span"]["start"]
    place = json["source"], start["line"], start["column"]
    return Diagnostic(json["severity"], json["code"], json["message"], *place, json.get("help"))


class Run:
    """A run that has ended or is suspended."""

    def __init__(self, result: Any, finished: Finished, exceptions: tuple[BaseException, ...]) -> None:
        self._finished = finished
        self.result = result
        """What the program returned, or None if it did not complete."""
        self.exceptions = exceptions
        """What your functions raised, also where the program went on."""

    @cached_property
    def _summary(self) -> Json:
        return self._finished.summary()

    @property
    def outcome(self) -> Outcome:
        outcome: Outcome = self._summary["outcome"]
        return outcome

    @cached_property
    def receipt(self) -> Json:
        """Its record, as JSON. It verifies offline, and a suspended run is resumed from it."""
        return self._finished.receipt()

    @property
    def cost(self) -> Cost:
        return cost(self._summary["cost"])

    @property
    def failure(self) -> Problem | None:
        """Why it has no result."""
        return _failure(self._summary)

    @property
    def handled(self) -> list[Problem]:
        """The failures that it went on from, as after a `try`."""
        return [problem(json) for json in self._summary.get("handled", ())]

    def __getstate__(self) -> Json:
        # Not every exception can be pickled.
        return {"result": self.result, "exceptions": (), "_summary": self._summary, "receipt": self.receipt}

    def __repr__(self) -> str:
        return f"<algal.Run {self.outcome}: {self.failure.message if self.failure else repr(self.result)}>"


class Verification(NamedTuple):
    """A receipt or evidence is consistent. `outcome` is how its run ended, or the status of its process."""

    ok: bool
    digest: str
    outcome: str


class Event(NamedTuple):
    """Something that has just happened. `data` has all its members."""

    kind: Literal["began", "call", "text", "answered", "ended", "progress", "process"]
    data: Json

    @property
    def path(self) -> str | None:
        """The cell that makes the call."""
        return self.data.get("path")

    @property
    def text(self) -> str:
        """More of a text answer, or "" for any other kind of event."""
        return str(self.data.get("text", ""))


class Row(NamedTuple):
    """One row of a batch, counted from 1. `receipt` is its address in the store."""

    row: int
    outcome: Literal["complete", "failed", "suspended", "uncertain"]
    result: Any
    failure: Problem | None
    receipt: str | None
    process: str | None


class Batch(NamedTuple):
    """How a batch ended. `results` is empty if they went to a file, and lacks the rows that are `left`."""

    rows: int
    complete: int
    failed: int
    waiting: int
    left: int
    reused: int
    cost: Cost
    stopped: Literal["budget", "outage", "cancelled"] | None
    results: list[Row]
    exceptions: tuple[BaseException, ...]


def batch(json: Json, exceptions: tuple[BaseException, ...]) -> Batch:
    return Batch(
        rows=json["rows"],
        complete=json["complete"],
        failed=json["failed"],
        waiting=json["waiting"],
        left=json["left"],
        reused=json["reused"],
        cost=cost(json["cost"]),
        stopped=json.get("stopped", {}).get("reason"),
        results=[
            Row(row["row"], row["outcome"], row.get("result"), _failure(row), row.get("receipt"), row.get("process"))
            for row in json.get("results", ())
        ],
        exceptions=exceptions,
    )


class Question(NamedTuple):
    """An approval that the process `name` waits for. `proposal` is the digest of exactly what is asked."""

    name: str
    program: str
    proposal: str
    question: str
    subject: Any
    since: str
    place: str | None
    deadline: str | None
    expired: bool
    if_approved: list[Json] | None
    if_denied: list[Json] | None


def question(json: Json) -> Question:
    return Question(
        name=json["name"],
        program=json["program"],
        proposal=json["proposal"],
        question=json["question"],
        subject=json["subject"],
        since=json["since"],
        place=json.get("location"),
        deadline=json.get("deadline"),
        expired=json.get("expired", False),
        if_approved=json.get("ifApproved"),
        if_denied=json.get("ifDenied"),
    )


class Interruption(NamedTuple):
    """Where an uncertain process stopped. `key` is the idempotency key of the call that never ended."""

    needs_settling: bool
    executor: str | None
    key: str | None
    place: str | None


class Process(NamedTuple):
    """A process, as it stood when it was read."""

    name: str
    program: str
    status: Literal["ready", "suspended", "uncertain", "complete", "failed", "stuck"]
    since: str
    waits_for: str | None
    reason: str | None
    running: bool
    abandoned: bool
    result: Any
    failure: Problem | None
    question: Question | None
    uncertain: Interruption | None
    exceptions: tuple[BaseException, ...] = ()
    """What your functions raised during the call that gave this."""


def process(json: Json) -> Process:
    stopped = json.get("uncertain")
    call = stopped.get("call", {}) if stopped else {}
    return Process(
        name=json["name"],
        program=json["program"],
        status=json["status"],
        since=json["since"],
        waits_for=json.get("waitsFor"),
        reason=json.get("reason"),
        running=json.get("running", False),
        abandoned=json.get("abandoned", False),
        result=json.get("result"),
        failure=_failure(json),
        question=question(json["question"]) if "question" in json else None,
        uncertain=stopped
        and Interruption(stopped["needsSettling"], call.get("executor"), call.get("key"), call.get("place")),
    )
