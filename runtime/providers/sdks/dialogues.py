"""Requests with earlier messages, earlier attempts and tools."""

import json
from typing import Any

Json = dict[str, Any]
ANSWER_PROMPT = (
    "Algal source dialogue envelope v1. Follow the instruction in inputs.instruction, with inputs.context as task "
    "context. inputs.history, if present, is the conversation so far: give its next turn. inputs.steps, if present, "
    "lists your earlier tool calls and refused answers. Call no tool: return the answer."
)
TURN_PROMPT = (
    "Algal source agent envelope v1. Follow the instruction in inputs.instruction, with inputs.context as task "
    "context. inputs.history, if present, is the conversation so far. inputs.steps lists your earlier tool calls and "
    'refused answers. Either call one of inputs.tools by returning {"tool": NAME, "inputs": {...}}, or return the '
    "answer, which must fit the schema inputs.answer."
)
PARAMETERS = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
TOOLS = [{"name": "order", "parameters": PARAMETERS | {"additionalProperties": False}}]
SAID = [("assistant", "Hello."), ("user", ""), ("user", "Where is order 7?")]
HISTORY = {"turns": [{"role": role, "content": text} for role, text in SAID], "omitted": 2}
STEPS = [
    {"tool": "order", "inputs": {"id": 7}, "output": {"state": "sent"}},
    {"tool": "no such", "inputs": "{id", "error": "unknown tool", "invalid": True},
    {"answer": "Soon.", "error": "Name the state."},
    {"tool": "order", "inputs": {"id": 8}, "error": "denied"},
]
CALL = {"tool": "order", "inputs": {"id": 9}}


def manifest(prompt: str, **inputs: Any) -> str:
    """One request, as the compiler makes it."""
    inputs = {"instruction": "Help the customer.", "context": {"shop": "Lamps"}, **inputs}
    anything = {"kind": "json", "schema": {"type": ["object", "string"]}}
    cells = [
        {"id": "given", "kind": "const", "outputs": {k: {"type": "json", "value": v} for k, v in inputs.items()}},
        {
            "id": "result",
            "kind": "agent",
            "prompt": prompt,
            "inputs": {name: {"type": "json"} for name in inputs},
            "output": anything if prompt == TURN_PROMPT else {"kind": "text"},
        },
    ]
    edges = [{"from": {"cell": "given", "port": name}, "to": {"cell": "result", "port": name}} for name in inputs]
    head = {"contract": "algal.organism.v1", "key": "organism:p", "name": "p"}
    return json.dumps({**head, "cells": cells, "edges": edges})


# Each manifest, and what the model writes or calls, which is also the result.
CASES: list[tuple[str, str | Json]] = [
    (manifest(ANSWER_PROMPT, history=HISTORY, steps=STEPS[2:3]), "It is sent."),
    (manifest(TURN_PROMPT, history=HISTORY, steps=STEPS, tools=TOOLS, answer={"type": "string"}), CALL),
    (manifest(ANSWER_PROMPT, steps=STEPS, tools=TOOLS), "It is sent."),
]
