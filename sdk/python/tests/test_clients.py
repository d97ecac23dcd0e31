"""The clients that `algalc types` writes: under strict mypy, and called for real."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

# Strict mypy reports a `type: ignore` that is not needed, so each one below is an error that it must find.
SCRIPTS = {
    "start": """
import datetime
import unittest

from clients import shapes

check = unittest.TestCase()
order = shapes.Order(
    id="order-1",
    to=shapes.Address(city="Bergen"),
    due=datetime.date(2027, 1, 31),
    marks=["cold"],
    weights=[0.5, None, 1e20],
    grid=[[1], []],
    stars=2,
    actions=[shapes.ActionRefund(cents=5), shapes.ActionEscalate()],
)
""",
    "use_shapes": """
import asyncio
import datetime
import os

import algal
from clients import shapes
from start import check, order

os.chdir("examples")
run = shapes.run(order=order)
assert run.result.order == order and run.cost.calls == 0
assert (run.result.home.city, run.result.title, run.result.since) == ("Oslo", [None], datetime.date(2028, 2, 29))
assert [it.cents if it.kind == "refund" else 0 for it in run.result.order.actions] == [5, 0]
assert asyncio.run(shapes.arun(order=order, tags=[])).result.tags == []
assert shapes.Order.model_validate_json(order.model_dump_json()) == order
assert "cents" in str(shapes.Order.model_json_schema(mode="serialization"))

# A `json?` field keeps a null that is written out, and an open record its other fields.
assert "extra" not in run.untyped.result["order"]
wider = shapes.Order.model_validate({**order.model_dump(), "extra": None, "last": None, "other": None})
assert shapes.run(order=wider).untyped.result["order"].keys() & {"extra", "last", "other"} == {"extra", "other"}

program = shapes.load(store=":memory:").with_options(jobs=2)
assert program.verify(run.receipt).ok and algal.verify(run.receipt, program).ok
scan = program.image(b"%PDF-1.7")
assert program.run(order=order.model_copy(update={"scan": scan})).result.order.scan == scan
assert program.image_bytes(scan) == b"%PDF-1.7"
assert program.result_of(program.start("first", order=order, rush=True)).rush
assert program.result_of(asyncio.run(program.astart("second", order=order))).order == order
assert program.result_of(program.batch([{"order": order}], arguments={"title": "Dr"}).results[0]).title == ["Dr"]
with program.stream(order=order) as stream:
    list(stream)
assert program.result_of(stream.run).order == order
assert shapes.load(algal.Project()).run(order=order).result.tags == ["new"]
check.assertRaises(algal.ArgumentError, lambda: shapes.load(algal.Project(), store="elsewhere"))
""",
    "use_wrongly": """
import algal
import pydantic
from clients import bare, shapes
from start import check, order

check.assertRaises(TypeError, lambda: shapes.run())  # type: ignore[call-arg]
check.assertRaises(TypeError, lambda: bare.run(a=1))  # type: ignore[call-arg]
check.assertRaises(algal.ArgumentError, lambda: shapes.run(order=order, rush="yes"))  # type: ignore[arg-type]
check.assertRaises(AttributeError, lambda: shapes.run(order=order).result.rushed)  # type: ignore[attr-defined]
check.assertRaises(pydantic.ValidationError, lambda: shapes.Address(city="a", zip=1))  # type: ignore[call-arg]
check.assertRaises(pydantic.ValidationError, lambda: shapes.ActionRefund(cents=0))
for number in 2**53 + 1, 10**400:
    check.assertRaises(pydantic.ValidationError, shapes.Order.model_validate, {**order.model_dump(), "rate": number})
for change in {"rate": float("nan")}, {"grid": [[2**53 + 1]]}:
    check.assertRaises(algal.ArgumentError, shapes.run, order=order.model_copy(update=change))
""",
    "use_names": r"""
from clients import bare, names, owners, twins

odd = names.Odd(
    class_="a",
    from__="b",
    from_="c",
    schema_="d",
    model_config_="e",
    json_=None,
    str_="f",
    id_="g",
    typing_="é\n😀\u2028",
    Promise_=names.Promise(then="later"),
    none=names.None_(pass_=True),
    arguments=names.Arguments(self="h"),
    steps=[names.StepNone__(), names.StepGoOn(class_="i")],
)
run = names.run(class_=odd, self_="x", str="y", options=1, on_event=True, Odd=None)
assert run.result == odd
sent = {"class": "a", "from": "b", "from_": "c", "schema": "d", "model_config": "e", "json": None, "_id": "g"}
assert sent.items() <= run.untyped.result.items() and "copy" not in run.untyped.result
assert 'with ""' + '" and a comment with */, holds \\N' in str(names.Odd.__doc__)

assert bare.run().result is None
assert owners.run(facts=owners.Snapshot(contract="algal.memory.v1", facts=[])).result.rows == []

parcel = twins.Parcel(items=[twins.ShippingItemsItem(grams=9)])
program = twins.load(tools={"scales.weigh.v1": lambda parcel_id, gross: parcel})
item = program.run(bill=twins.Bill(items=[twins.BillingItemsItem(cents=1)])).result
assert (item.bill.items[0].cents, item.parcel.items[0].grams) == (1, 9)
""",
    "use_changed": """
from pathlib import Path

import algal
from clients import shapes
from start import check, order

source, changed = Path("awkward/shapes.algal").read_text(), Path("changed.algal")
changed.write_text(source.replace("Checks an order", "Looks").replace('["new"]', '["old"]'))
assert shapes.load(path=changed).run(order=order).result.tags == ["old"]
changed.write_text(source.replace("cents:", "pence:"))
check.assertRaisesRegex(algal.SignatureChanged, "algalc types", shapes.load, path=changed)
""",
    "use_examples": """
import importlib
import json
from pathlib import Path

ran = 0
for file in Path("clients").glob("examples_*.py"):
    client = importlib.import_module(f"clients.{file.stem}")
    client.load()
    folder = Path("examples", file.stem.removeprefix("examples_").removesuffix("_main"))
    # The arguments of `scan` name a file, as only the command's can.
    if (folder / "args.json").exists() and (folder / "responses.json").exists() and folder.name != "scan":
        given = json.loads((folder / "args.json").read_text())
        assert client.load(responses=folder / "responses.json").run(**given.get("input", given)).result
        ran += 1
assert ran > 10
""",
}


class Clients(unittest.TestCase):
    folder: Path
    shown: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, folder)
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "compiler/clients/awkward", folder / "awkward")
        (folder / "clients").mkdir()
        (folder / "clients/__init__.py").touch()
        for program in (folder / "awkward").glob("*.*"):
            cls.generate(program, f"clients/{program.stem}.py")
        for program in (folder / "examples").rglob("*.algal"):
            if re.search("^program ", program.read_text(), re.MULTILINE) and "misspelt-name" not in program.parts:
                name = re.sub(r"\W", "_", str(program.relative_to(folder).with_suffix("")))
                cls.generate(program, f"clients/{name}.py")
        for name, script in SCRIPTS.items():
            (folder / f"{name}.py").write_text(script)

        page = (ROOT / "docs/types.md").read_text()
        (source,) = re.findall(r"```algal file=route.algal\n(.*?)```", page, re.DOTALL)
        ((script, cls.shown),) = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL)
        (folder / "route.algal").write_text(source)
        (folder / "manual.py").write_text(script)
        cls.generate(folder / "route.algal", "route_client.py")

    @classmethod
    def generate(cls, program: Path, out: str) -> None:
        cls.succeed(Path(sys.executable).with_name("algalc"), "types", program, "--lang", "python", "--out", out)

    @classmethod
    def succeed(cls, *command: str | Path) -> str:
        ran = subprocess.run(command, cwd=cls.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert ran.returncode == 0, ran.stdout
        return ran.stdout

    def python(self, script: str) -> str:
        return self.succeed(sys.executable, "-W", "error", f"{script}.py")

    def test_every_client_and_its_use_passes_strict_mypy(self) -> None:
        self.succeed(sys.executable, "-m", "mypy", "--strict", "clients", *self.folder.glob("*.py"))

    def test_records_unions_defaults_and_images_go_through(self) -> None:
        self.python("use_shapes")

    def test_what_the_types_refuse_a_call_refuses_too(self) -> None:
        self.python("use_wrongly")

    def test_awkward_names_are_kept_in_json(self) -> None:
        self.python("use_names")

    def test_only_a_change_of_signature_is_refused(self) -> None:
        self.python("use_changed")

    def test_every_example_loads_and_those_with_answers_run(self) -> None:
        self.python("use_examples")

    def test_the_manual_prints_what_it_shows(self) -> None:
        self.assertEqual(self.python("manual"), self.shown)
