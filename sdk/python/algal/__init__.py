"""Run ALGAL programs as functions.

triage = algal.load("triage.algal")
run = triage.run(message="Charged twice")
algal.verify(run.receipt, triage)
"""

from ._errors import (
    ArgumentError,
    BatchStopped,
    Cancelled,
    Error,
    ReceiptMismatch,
    RunFailed,
    RunSuspended,
    SignatureChanged,
    SourceError,
    UncertainWrite,
)
from ._functions import Answer, Executor, Failed, Request, Tool, ToolCall, Unavailable, current_call
from ._native import VERSION as _VERSION
from ._options import Cancel
from ._processes import Processes
from ._program import Program, Project, load, verify, verify_evidence
from ._records import (
    Batch,
    Cost,
    Diagnostic,
    Event,
    Interruption,
    Problem,
    Process,
    Question,
    Row,
    Run,
    Verification,
)
from ._streams import AsyncStream, Stream

__version__ = _VERSION

__all__ = [
    "Answer",
    "ArgumentError",
    "AsyncStream",
    "Batch",
    "BatchStopped",
    "Cancel",
    "Cancelled",
    "Cost",
    "Diagnostic",
    "Error",
    "Event",
    "Executor",
    "Failed",
    "Interruption",
    "Problem",
    "Process",
    "Processes",
    "Program",
    "Project",
    "Question",
    "ReceiptMismatch",
    "Request",
    "Row",
    "Run",
    "RunFailed",
    "RunSuspended",
    "SignatureChanged",
    "SourceError",
    "Stream",
    "Tool",
    "ToolCall",
    "Unavailable",
    "UncertainWrite",
    "Verification",
    "current_call",
    "load",
    "verify",
    "verify_evidence",
]

# So that a traceback shows the name by which an exception is caught.
for _name in __all__:
    if isinstance(_item := globals()[_name], type) and issubclass(_item, Exception):
        _item.__module__ = __name__
