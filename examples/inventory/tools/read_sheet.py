"""Reads one file of `stock` as a spreadsheet or an editor has saved it, and gives its cells as text."""

import codecs
import csv
import io
import json
import sys
from pathlib import Path

STOCK = Path(__file__).parent.parent / "stock"


def decode(saved: bytes) -> str:
    is_wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return saved.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is neither UTF-8 nor UTF-16") from None


def read_rows(place: str) -> list[dict[str, object]]:
    path = {path.stem: path for path in STOCK.glob("*.csv")}.get(place)
    if path is None:
        raise ValueError("there is no such file")
    text = decode(path.read_bytes())
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    filled = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip()]
    if not filled:
        raise ValueError("it is empty")
    header = [name.lower() for name in filled[0][1]]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"it has two columns called {repeated[0]}")
    for line, cells in filled:
        if len(cells) != len(header):
            raise ValueError(f"line {line} has {len(cells)} cells, and the header has {len(header)}")
    return [{"line": line, "cells": dict(zip(header, cells))} for line, cells in filled[1:]]


# A problem is part of the answer, since what a tool says as it fails enters no receipt.
try:
    print(json.dumps({"rows": read_rows(json.load(sys.stdin)["inputs"]["place"]), "problem": ""}))
except (ValueError, OSError, csv.Error) as problem:
    print(json.dumps({"rows": [], "problem": str(problem)}))
