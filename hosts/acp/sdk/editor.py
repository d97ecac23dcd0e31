"""An editor on the official SDK, which keeps all that it is shown."""

import asyncio
import os
import shlex
from collections.abc import Callable
from typing import Any

import acp
from acp import schema
from project import ALGAL, PATIENCE, Project

# The SDK passes over much that is wrong in a message. Without its leave to do so, these models refuse it.
STRICT = {"session/update": acp.SessionNotification, "session/request_permission": acp.RequestPermissionRequest}


class Editor:
    connection: Any
    process: asyncio.subprocess.Process

    def __init__(self) -> None:
        self.updates: list[tuple[str, Any]] = []
        self.questions: list[tuple[Any, list[Any]]] = []
        # The kind of option to choose for each question, or None to withdraw it.
        self.choices: asyncio.Queue[str | None] = asyncio.Queue()
        self.received: list[dict[str, Any]] = []

    def observe(self, event: Any) -> None:
        if event.direction == "incoming":
            self.received.append(event.message)

    def check(self) -> None:
        for message in self.received:
            if message.get("method") in STRICT:
                STRICT[message["method"]].model_validate(message["params"])

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        self.updates.append((session_id, update))

    async def request_permission(self, session_id: str, tool_call: Any, options: list[Any], **_: Any) -> Any:
        self.questions.append((tool_call, options))
        kind = await self.choices.get()
        if kind is None:
            return acp.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        chosen = next((option.option_id for option in options if option.kind == kind), kind)
        return acp.RequestPermissionResponse(outcome=schema.AllowedOutcome(option_id=chosen))

    async def begin(self) -> str:
        return (await self.connection.new_session(cwd="/", mcp_servers=[])).session_id

    async def load(self, session: str) -> None:
        await self.connection.load_session(cwd="/", session_id=session, mcp_servers=[])

    def prompt(self, session: str, *parts: Any) -> asyncio.Task[Any]:
        blocks = [schema.TextContentBlock(text=part) if isinstance(part, str) else part for part in parts]
        answer = self.connection.prompt(session_id=session, prompt=blocks)
        return asyncio.create_task(asyncio.wait_for(answer, PATIENCE))

    def chunks(self, session: str, kind: str = "agent_message_chunk") -> list[str]:
        return [it.content.text for own, it in self.updates if own == session and it.session_update == kind]

    def text(self, session: str, kind: str = "agent_message_chunk") -> str:
        return "".join(self.chunks(session, kind))

    def calls(self) -> list[list[str]]:
        """The title of each tool call, and then each status that it has had."""
        calls: dict[str, list[str]] = {}
        for _, update in self.updates:
            if update.session_update == "tool_call":
                assert update.tool_call_id not in calls
                calls[update.tool_call_id] = [update.title, update.status or "pending"]
            elif update.session_update == "tool_call_update":
                calls[update.tool_call_id].append(update.status)
        return list(calls.values())


class Served(Project):
    async def editor(self, flags: str = "") -> Editor:
        editor = Editor()
        line = ["acp", "main.algal", *shlex.split(flags)]
        spawned = acp.spawn_agent_process(
            editor, ALGAL, *line, cwd=self.folder, env=os.environ, observers=[editor.observe]
        )
        editor.connection, editor.process = await self.enterAsyncContext(spawned)
        self.addCleanup(editor.check)
        greeting = await editor.connection.initialize(protocol_version=acp.PROTOCOL_VERSION)
        self.assertTrue(greeting.agent_capabilities.load_session)
        self.assertTrue(greeting.agent_capabilities.prompt_capabilities.embedded_context)
        return editor

    def verify(self, response: Any, outcome: str = "complete") -> str:
        address = response.field_meta["receiptDigest"]
        self.assertIn(f"same {outcome} run", self.algal(f"verify {address} main.algal --format text").stdout)
        return address


async def until(holds: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE):
        while not holds():
            await asyncio.sleep(0.02)
