"""What the clients that `algalc types` writes are made of. It needs Pydantic 2, which `import algal` does not."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, TypeVar

import pydantic

import algal

from ._program import Executors, Path, Tools

_Arguments = TypeVar("_Arguments", bound=Mapping[str, object])
_Result = TypeVar("_Result")
_Program = TypeVar("_Program", bound="Program[Any, Any]")


class _Default:
    def __repr__(self) -> str:
        return "DEFAULT"


DEFAULT: Any = _Default()
"""Stands for an argument that is left out, so that the program's own default applies."""


def _exact(value: object) -> object:
    if isinstance(value, int) and abs(value) > 2**53 and (abs(value) >= 10**21 or Decimal(repr(float(value))) != value):
        raise ValueError("a double cannot hold this integer")
    return value


Number = Annotated[float, pydantic.BeforeValidator(_exact)]
"""A float. An integer is refused if it would be rounded."""


class Record(pydantic.BaseModel):
    """A record, which keeps the fields that it does not declare. An optional field that is None is absent."""

    model_config = pydantic.ConfigDict(extra="allow", populate_by_name=True, protected_namespaces=(), defer_build=True)

    # Pydantic would take a return type for the schema of the whole record.
    @pydantic.model_serializer(mode="wrap")
    def _without_absent(  # type: ignore[no-untyped-def]
        self, dump: pydantic.SerializerFunctionWrapHandler, how: pydantic.SerializationInfo
    ):
        members = dump(self)
        for name, field in type(self).model_fields.items():
            # Only a `json?` field can hold null.
            is_null = field.annotation is Any and name in self.model_fields_set
            if field.default is None and getattr(self, name) is None and not is_null:
                members.pop(field.alias if how.by_alias and field.alias else name, None)
        return members


class ClosedRecord(Record):
    """A record that has no other fields."""

    model_config = pydantic.ConfigDict(extra="forbid")


class Image(ClosedRecord):
    """A picture or a PDF in the store, which `Program.image` makes. `image` is the digest of its bytes."""

    image: str
    media_type: Literal["application/pdf", "image/jpeg", "image/png", "image/webp"]


class Run(Generic[_Result]):
    """A run that gave its result."""

    def __init__(self, result: _Result, untyped: algal.Run) -> None:
        self.result, self.untyped = result, untyped

    @property
    def receipt(self) -> dict[str, Any]:
        return self.untyped.receipt

    @property
    def cost(self) -> algal.Cost:
        return self.untyped.cost

    @property
    def handled(self) -> list[algal.Problem]:
        """The failures that it went on from, as after a `try`."""
        return self.untyped.handled

    def __repr__(self) -> str:
        return f"<algal.typed.Run {self.result!r}>"


class Program(Generic[_Arguments, _Result]):
    """An `algal.Program` with types. A client adds the methods that take the program's arguments."""

    def __init__(self, untyped: algal.Program, parse: Callable[[object], _Result]) -> None:
        self.untyped, self._parse = untyped, parse

    def with_options(
        self: _Program,
        *,
        jobs: int | None = None,
        cache: bool | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
        on_event: Callable[[algal.Event], object] | None = None,
        cancel: algal.Cancel | None = None,
    ) -> _Program:
        """The same program, run in another way, as `algal.Program.with_options` explains."""
        untyped = self.untyped.with_options(
            jobs=jobs, cache=cache, max_cost=max_cost, max_calls=max_calls, on_event=on_event, cancel=cancel
        )
        return type(self)(untyped, self._parse)

    def result_of(self, ended: algal.Run | algal.Process | algal.Row) -> _Result:
        """The result of a stream's run, of a process or of a batch's row. It raises `ValueError` if there is none."""
        state = ended.status if isinstance(ended, algal.Process) else ended.outcome
        if state != "complete":
            raise ValueError(f"there is no result: it is {state}" + (f": {ended.failure}" if ended.failure else ""))
        return self._parse(ended.result)

    def resume(self, receipt: Mapping[str, Any], *, resend: bool = False) -> Run[_Result]:
        """Continues a suspended run."""
        return self._typed(self.untyped.resume(receipt, resend=resend))

    async def aresume(self, receipt: Mapping[str, Any], *, resend: bool = False) -> Run[_Result]:
        return self._typed(await self.untyped.aresume(receipt, resend=resend))

    def verify(self, receipt: Mapping[str, Any]) -> algal.Verification:
        """Replays a receipt, calling nothing, or raises `ReceiptMismatch`."""
        return algal.verify(receipt, self.untyped)

    def batch(
        self,
        rows: Iterable[_Arguments] | Path,
        *,
        out: Path | None = None,
        arguments: _Arguments | None = None,
        retry_failed: bool = False,
        restart: bool = False,
    ) -> algal.Batch:
        """Makes a run for each row, as `algal.Program.batch` does."""
        return self.untyped.batch(rows, out=out, arguments=arguments, retry_failed=retry_failed, restart=restart)

    async def abatch(
        self,
        rows: Iterable[_Arguments] | Path,
        *,
        out: Path | None = None,
        arguments: _Arguments | None = None,
        retry_failed: bool = False,
        restart: bool = False,
    ) -> algal.Batch:
        return await self.untyped.abatch(rows, out=out, arguments=arguments, retry_failed=retry_failed, restart=restart)

    @property
    def processes(self) -> algal.Processes:
        return self.untyped.processes

    def image(self, source: bytes | Path) -> Image:
        """Keeps a PNG, JPEG, WebP or PDF in the store."""
        return Image.model_validate(self.untyped.project.image(source))

    def image_bytes(self, image: Image) -> bytes | None:
        return self.untyped.project.image_bytes(image)

    def _run(self, arguments: dict[str, object]) -> Run[_Result]:
        return self._typed(self.untyped.run(_given(arguments)))

    async def _arun(self, arguments: dict[str, object]) -> Run[_Result]:
        return self._typed(await self.untyped.arun(_given(arguments)))

    def _stream(self, arguments: dict[str, object]) -> algal.Stream:
        return self.untyped.stream(_given(arguments))

    def _astream(self, arguments: dict[str, object]) -> algal.AsyncStream:
        return self.untyped.astream(_given(arguments))

    def _start(self, name: str, arguments: dict[str, object]) -> algal.Process:
        return self.untyped.start(name, _given(arguments))

    async def _astart(self, name: str, arguments: dict[str, object]) -> algal.Process:
        return await self.untyped.astart(name, _given(arguments))

    def _typed(self, run: algal.Run) -> Run[_Result]:
        return Run(self._parse(run.result), run)


def _given(arguments: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value is not DEFAULT}


class Link(Generic[_Program]):
    """Leads from a client's file to its program, and reads nothing until that is needed."""

    def __init__(self, kind: type[_Program], result: Any, client: str, relative: str, signature: str) -> None:
        self._kind, self._result, self._signature = kind, result, signature
        self._path = os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(client)), relative))

    def load(
        self,
        project: algal.Project | None = None,
        *,
        path: Path | None = None,
        tools: Tools | None = None,
        executors: Executors | None = None,
        model: str | Mapping[str, object] | None = None,
        responses: Path | None = None,
        store: Path | None = None,
    ) -> _Program:
        """Loads the program in a project, or with the options of `algal.load`. `path` is for one that has moved.

        It raises `algal.SignatureChanged` if the client is out of date.
        """
        path = os.path.abspath(path or self._path)
        if project is None:
            folder = os.path.dirname(path)
            project = algal.Project(
                folder, tools=tools, executors=executors, model=model, responses=responses, store=store
            )
        elif any(option is not None for option in (tools, executors, model, responses, store)):
            raise algal.ArgumentError("give these options to the project, or give no project")
        untyped = project.load(path, signature=self._signature)
        return self._kind(untyped, pydantic.TypeAdapter(self._result).validate_python)

    @cached_property
    def default(self) -> _Program:
        """The program with no options but those of its `algal.toml`."""
        return self.load()
