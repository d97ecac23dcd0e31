"""The official client, over both transports and both ways of connecting. It checks each result against its schema."""

import asyncio
import json
import subprocess
import unittest
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from served import ALGAL, project, serve

BILL = {"total": 30, "people": 3, "tags": []}


def algal(folder: Path, *words: str) -> dict:
    return json.loads(subprocess.run([ALGAL, *words], cwd=folder, check=True, capture_output=True).stdout)


class Stdio(unittest.IsolatedAsyncioTestCase):
    mode = "auto"

    def setUp(self) -> None:
        self.folder = project(self)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        started = StdioServerParameters(command=ALGAL, args=["mcp", str(self.folder)], cwd=self.folder.parent)
        async with Client(started, mode=self.mode) as client:
            yield client

    async def test_each_program_is_a_tool_with_its_signature(self) -> None:
        async with self.connect() as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertEqual(list(tools), ["greet", "notice", "scan", "share", "process-status"])
            self.assertEqual(tools["greet"].description, "Greets someone.")
            self.assertEqual(tools["greet"].input_schema["required"], ["full_name"])
            self.assertEqual([tools[it].annotations.read_only_hint for it in ("greet", "notice")], [True, False])
            greeting = (await client.call_tool("greet", {"full_name": "Ada"})).structured_content
            self.assertEqual(greeting["result"], "Hello")
            self.assertTrue(algal(self.folder, "verify", greeting["id"])["ok"])
            plan = {"kind": "remind", "due": "2027-01-31"}
            share = await client.call_tool("share", {"bill": BILL, "plan": plan, "extra": [None]})
            self.assertEqual(share.structured_content["result"], {"each_pays": 10, "plan": plan, "extra": [None]})

    async def test_a_mistake_is_told_to_the_model(self) -> None:
        async with self.connect() as client:
            for name, arguments, words in [
                ("greet", {"name": "Ada"}, "full_name"),
                ("share", {"bill": BILL | {"people": 0}, "plan": None, "extra": 1}, "share.algal:10"),
                ("share", {"bill": BILL | {"people": 2**53 + 1}, "plan": None, "extra": 1}, "9007199254740993"),
                ("process-status", {"name": "nobody"}, "no process"),
            ]:
                result = await client.call_tool(name, arguments)
                self.assertTrue(result.is_error)
                self.assertIn(words, result.content[0].text)
            with self.assertRaisesRegex(MCPError, "no tool `approve`"):
                await client.call_tool("approve", {})

    async def test_an_agent_starts_a_process_and_only_a_person_approves_it(self) -> None:
        async with self.connect() as client:
            started = await client.call_tool("notice", {"line": "Closed"})
            process = started.structured_content
            self.assertEqual((process["waitsFor"], process["question"]["subject"]), ("person", "Closed"))
            [pending] = algal(self.folder, "process", "pending")["pending"]
            self.assertNotIn(pending["proposal"], started.model_dump_json())
            self.assertFalse((self.folder / "board.log").exists())
            algal(self.folder, "process", "approve", process["name"], "--proposal", pending["proposal"])
            ended = await client.call_tool("process-status", {"name": process["name"]})
            self.assertEqual(ended.structured_content["result"], "Posted")

    async def test_a_call_that_is_given_up_cancels_its_run(self) -> None:
        async with self.connect() as client, asyncio.timeout(30):
            call = asyncio.create_task(client.call_tool("greet", {"full_name": "slowly"}))
            while not (self.folder / "begun").exists():
                await asyncio.sleep(0.02)
            call.cancel()
            while not (runs := algal(self.folder, "runs")["runs"]):
                await asyncio.sleep(0.05)
            self.assertEqual(runs[0]["outcome"], "suspended")


class OthersWork(unittest.IsolatedAsyncioTestCase):
    async def test_a_session_runs_no_process_that_it_was_not_asked_about(self) -> None:
        folder = project(self)
        algal(folder, "process", "create", "a-other", "greet.algal", "--arg", "full_name=Ada")
        async with Client(StdioServerParameters(command=ALGAL, args=["mcp", str(folder)])) as client:
            await client.call_tool("notice", {"line": "Closed"})
            self.assertEqual(algal(folder, "process", "inspect", "a-other")["process"]["status"], "ready")
            asked = await client.call_tool("process-status", {"name": "a-other"})
            self.assertEqual(asked.structured_content["result"], "Hello")


class StdioWithHandshake(Stdio):
    mode = "legacy"


class Http(Stdio):
    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        url = f"{serve(self, self.folder)}/mcp"
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer runs"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=self.mode) as client,
        ):
            yield client


class HttpWithHandshake(Http):
    mode = "legacy"
    # Such a client cancels with a second request, which a server without sessions cannot match to the first.
    test_a_call_that_is_given_up_cancels_its_run = None  # type: ignore[assignment]
