"""The exceptions. Each can be pickled, so that it can leave a worker process."""

from typing import Any

from . import _records as records
from ._records import Batch, Diagnostic, Json, Process, Run


class Error(Exception):
    """Anything that ALGAL raises."""

    code: str | None = None
    """Such as `TYPE_MISMATCH`."""
    place: str | None = None
    """`PATH:LINE:COLUMN` in the source."""
    help: str | None = None
    """What might be done about it."""
    process: Process | None = None
    """The process as it was left, if it stopped half-way."""
    unstored_receipt: Json | None = None
    """The only copy of a process's receipt, if the store could not keep it."""


class SourceError(Error):
    """The program does not compile."""

    diagnostics: list[Diagnostic]


class SignatureChanged(Error):
    """The program's parameters or result are not those that the caller was written for."""

    expected: str
    found: str


class ArgumentError(Error, ValueError):
    """An argument or an option is wrong. Nothing was run."""


class RunFailed(Error):
    """The run ended with no result."""

    run: Run


class RunSuspended(Error):
    """The run waits, and can be resumed from its receipt."""

    run: Run


class Cancelled(RunSuspended):
    """The run was cancelled."""


class UncertainWrite(Error):
    """Nobody knows whether a write was made. It is no `RunFailed`, so that code which retries those leaves it alone."""

    run: Run | None = None
    """None if it was a process."""


class BatchStopped(Error):
    """A batch stopped before its last row."""

    batch: Batch


class ReceiptMismatch(Error):
    """The receipt is not a run of the program."""

    mismatches: list[str]


_OPTIONS = {"maxCost": "max_cost", "maxCalls": "max_calls", "retryFailed": "retry_failed"}


def make(kind: type[Error], message: str, **members: Any) -> Error:
    error = kind(message)
    vars(error).update(members)
    return error


def of_failure(json: Json) -> Error:
    """The native half calls this."""
    members: Json = {name: json[name] for name in ("code", "place", "help", "expected", "found") if name in json}
    kind = {"source": SourceError, "signature": SignatureChanged, "argument": ArgumentError}.get(json["kind"], Error)
    if "diagnostics" in json:
        members["diagnostics"] = [records.diagnostic(found) for found in json["diagnostics"]]
    if "receipt" in json:
        members["unstored_receipt"] = json["receipt"]
    if "process" in json:
        members["process"] = process = records.process(json["process"])
        if process.uncertain and process.uncertain.needs_settling:
            kind, members["place"] = UncertainWrite, process.uncertain.place
    subject, colon, rest = json["message"].partition(":")
    return make(kind, _OPTIONS.get(subject, subject) + colon + rest, **members)


def of_run(run: Run) -> Error:
    """For a run that did not complete."""
    kind: type[Error] = RunSuspended if run.outcome == "suspended" else RunFailed
    kind = UncertainWrite if "uncertain" in run._summary else Cancelled if "cancelled" in run._summary else kind
    failure = run.failure or records.problem({"message": f"the run is {run.outcome}"})
    return make(kind, str(failure), code=failure.code, place=failure.place, help=failure.help, run=run)
