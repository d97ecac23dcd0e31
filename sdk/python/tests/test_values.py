"""Which of Python's values can be arguments."""

import dataclasses
import datetime
import enum
import uuid
from decimal import Decimal
from typing import Any, NamedTuple

import algal
import numpy
import pydantic
from support import SAME, Case


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Line:
    colour: Colour
    sizes: tuple[float, ...]


class Point(NamedTuple):
    x: int


class Order(pydantic.BaseModel):
    origin: str = pydantic.Field(alias="from")
    lines: list[Line]
    anything: Any = None


class Arguments(pydantic.BaseModel):
    value: Order


class Values(Case):
    def test_json_comes_back_as_it_went(self) -> None:
        value: object = [None, True, 0, -(2**53), 10**20, 0.1, 1e300, "é\0😀", {"a": [{}]}]
        same = self.load(SAME)
        run = same.run(value=value)
        self.assertEqual(repr(run.result), repr(value))
        self.assertTrue(algal.verify(run.receipt, same).ok)

    def test_models_dataclasses_and_enums_are_taken(self) -> None:
        same, order = self.load(SAME), Order.model_validate({"from": "here", "lines": [Line(Colour.RED, (1, 2))]})
        plain = {"from": "here", "lines": [{"colour": "red", "sizes": [1, 2]}], "anything": None}
        self.assertEqual(same.run(value=order).result, plain)
        self.assertEqual(same.run(Arguments(value=order)).result, plain)
        others = [Point(1), datetime.date(2020, 2, 29), uuid.UUID(int=0)]
        self.assertEqual(same.run(value=others).result, [{"x": 1}, "2020-02-29", str(uuid.UUID(int=0))])
        self.assertEqual(same.run(value=[numpy.int64(1), numpy.array([[0.5]])]).result, [1, [[0.5]]])

    def test_what_would_be_changed_is_refused_with_its_place(self) -> None:
        cycle: list[object] = []
        cycle.append({"again": cycle})
        deep: list[object] = []
        for _ in range(10_000):
            deep = [deep]
        same = self.load(SAME)
        for value, complaint in [
            ({"id": [2**53 + 1]}, r'^arguments\["value"\]\["id"\]\[0\] is an integer that a double cannot hold'),
            (-(2**63), "cannot hold"),
            (10**5000, "cannot hold"),
            (float("nan"), "NaN"),
            (float("-inf"), "inf"),
            (Order.model_validate({"from": "", "lines": [], "anything": float("nan")}), "anything.*NaN"),
            (cycle, "holds itself"),
            (deep, "deeper"),
            ({1: 2}, "key of type int"),
            ("\ud800", "surrogate"),
            (b"bytes", "type bytes"),
            ({1}, "type set"),
            (Decimal("0.1"), "type Decimal"),
            (Line, "type type"),
        ]:
            with self.subTest(complaint), self.assertRaisesRegex(algal.ArgumentError, complaint):
                same.run(value=value)

    def test_an_image_reaches_an_executor(self) -> None:
        def look(request: algal.Request) -> str:
            return repr(request.image_bytes(request.images[0]["digest"]))

        source = 'program see(scan: image) -> text { budget { max_agent_calls: 1 } return generate "Read." using scan }'
        see = self.load(source, executors={"look": look})
        scan = see.project.image(b"%PDF-1.7")
        self.assertEqual(see.run(scan=scan).result, "b'%PDF-1.7'")
        self.assertEqual(see.project.image_bytes(scan), b"%PDF-1.7")
        self.assertRaises(algal.Error, see.project.image, b"plain text")

    def test_a_url_of_pydantics_is_text(self) -> None:
        url = pydantic.TypeAdapter(pydantic.HttpUrl).validate_python("https://example.com/a")
        self.assertEqual(self.load(SAME).run(value=url).result, "https://example.com/a")
