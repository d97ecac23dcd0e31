"""GitHub's published descriptions of its REST and GraphQL APIs."""

import copy
import json
import os
import re
from pathlib import Path
from typing import Any

import graphql
from openapi_schema_validator import OAS30Validator


def allowing_null(part: dict[str, Any]) -> dict[str, Any]:
    """GitHub leaves null out of the values that a nullable member may have."""
    return {**part, "enum": [*part["enum"], None]} if part.get("nullable") is True and "enum" in part else part


FOLDER = Path(os.environ["DESCRIPTIONS"])
REST = json.loads((FOLDER / "generated/api.github.com.json").read_text(), object_hook=allowing_null)
GRAPHQL = graphql.build_schema((FOLDER / "schema.graphql").read_text(), assume_valid=True)
PREFIX = "/repos/{owner}/{repo}/"


def resolved(part: Any) -> Any:
    if "$ref" not in part:
        return part
    *_, kind, name = part["$ref"].split("/")
    return REST["components"][kind][name]


def operation(template: str) -> Any:
    return REST["paths"][PREFIX + template]["get"]


def content(template: str) -> Any:
    return resolved(operation(template)["responses"]["200"])["content"]["application/json"]


def example(template: str) -> Any:
    """A copy of GitHub's own example of a reply."""
    return copy.deepcopy(resolved(next(iter(content(template)["examples"].values())))["value"])


def parameters(template: str, path: str) -> list[str] | None:
    """The values in a path of the repository o/r, if it fits the template."""
    found = re.fullmatch("/repos/o/r/" + re.sub(r"\{\w+\}", "([^/]+)", template), path)
    return list(found.groups()) if found else None


def check_query(template: str, query: dict[str, str]) -> None:
    declared = {it["name"]: it["schema"] for it in map(resolved, operation(template)["parameters"])}
    for name, value in query.items():
        OAS30Validator(declared[name]).validate(int(value) if value.isdigit() else value)


def check_reply(template: str, reply: Any) -> None:
    OAS30Validator({**content(template)["schema"], "components": REST["components"]}).validate(reply)
