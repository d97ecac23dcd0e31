"""A coding agent on the official SDK, which takes the steps in its arguments for each prompt.

say=TEXT         says TEXT, in chunks of three characters
think=TEXT       thinks it
edit=PATH=TEXT   asks leave to write TEXT to PATH in the session's folder, and does so if it may
run=COMMAND      the same for a shell command
insist=COMMAND   the same, offering only the options that last
note=PATH        adds the prompt to PATH, as a line of JSON
stop=REASON      ends the turn so
hang             never ends its turn
exit, fail       exits, or answers with an error
login, late-login  wants authentication for a session, or for the prompt
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import acp
from acp import schema

STEPS = sys.argv[1:]
# A client that takes the first option that allows or rejects would choose one that lasts.
KINDS = ["allow_always", "reject_always", "allow_once", "reject_once"]


class Scripted:
    def on_connect(self, client: Any) -> None:
        self.client = client

    async def initialize(self, protocol_version: int, **_: Any) -> Any:
        return acp.InitializeResponse(protocol_version=acp.PROTOCOL_VERSION)

    async def new_session(self, cwd: str, **_: Any) -> Any:
        if "login" in STEPS:
            raise acp.RequestError.auth_required()
        self.folder = Path(cwd)
        assert self.folder.is_absolute()
        return acp.NewSessionResponse(session_id="only")

    async def cancel(self, session_id: str, **_: Any) -> None:
        """It goes on, so that the client has to end it."""

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> Any:
        for number, step in enumerate(STEPS):
            verb, _equals, rest = step.partition("=")
            if verb == "stop":
                return acp.PromptResponse(stop_reason=rest)
            await self.take(f"call-{number}", verb, rest, "".join(block.text for block in prompt))
        return acp.PromptResponse(stop_reason="end_turn")

    async def take(self, call: str, verb: str, rest: str, prompt: str) -> None:
        match verb:
            case "say" | "think":
                chunk = schema.AgentMessageChunk if verb == "say" else schema.AgentThoughtChunk
                for at in range(0, len(rest), 3):
                    await self.tell(chunk(content=schema.TextContentBlock(text=rest[at : at + 3])))
            case "edit":
                name, _, text = rest.partition("=")
                path = self.folder / name
                place = schema.ToolCallLocation(path=str(path))
                diff = schema.FileEditToolCallContent(path=str(path), new_text=text)
                if await self.may(call, KINDS, title=f"Write {name}", kind="edit", locations=[place], content=[diff]):
                    path.write_text(text)
            case "run" | "insist":
                kinds = KINDS if verb == "run" else KINDS[:2]
                if await self.may(call, kinds, title="Run a command", kind="execute", raw_input={"command": rest}):
                    subprocess.run(rest, shell=True, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=sys.stderr)
            case "note":
                with (self.folder / rest).open("a") as notes:
                    notes.write(json.dumps({"prompt": prompt, "pid": os.getpid(), "env": list(os.environ)}) + "\n")
            case "hang":
                await asyncio.Event().wait()
            case "exit":
                print("the agent gives up", file=sys.stderr, flush=True)
                os._exit(3)
            case "fail":
                raise acp.RequestError.internal_error({"details": "the model is overloaded"})
            case "late-login":
                raise acp.RequestError.auth_required()
            case _:
                raise ValueError(f"no step is called {verb}")

    async def tell(self, update: Any) -> None:
        await self.client.session_update(session_id="only", update=update)

    async def may(self, call: str, kinds: list[str], **details: Any) -> bool:
        """The request names the call by its id alone, as the protocol allows."""
        await self.tell(schema.ToolCallStart(tool_call_id=call, status="pending", **details))
        options = [schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in kinds]
        wish = schema.ToolCallUpdate(tool_call_id=call)
        answer = await self.client.request_permission(session_id="only", tool_call=wish, options=options)
        chosen = getattr(answer.outcome, "option_id", "")
        assert not chosen.endswith("always"), "the client chose an option that lasts"
        is_allowed = chosen == "allow_once"
        await self.tell(schema.ToolCallProgress(tool_call_id=call, status="completed" if is_allowed else "failed"))
        return is_allowed


asyncio.run(acp.run_agent(Scripted()))
