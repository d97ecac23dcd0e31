"""An MCP server on the official Python SDK, with a tool for each shape of result that the SDK makes.

It speaks over stdio or, given `events` or `json`, over HTTP with replies of that kind. It then prints its port.
"""

import base64
import socket
import sys
from typing import Any, Literal

import uvicorn
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

server = MCPServer("harbour", log_level="ERROR")


class Boat(BaseModel):
    name: str
    berth: int | None = None


class Fleet(BaseModel):
    boats: list[Boat]


@server.tool()
def greet(name: str, times: int = 1) -> str:
    """Greets a skipper."""
    return f"Ahoy {name}!" * times


@server.tool()
def fleet() -> Fleet:
    return Fleet(boats=[Boat(name="Tern"), Boat(name="Skua", berth=4)])


@server.tool()
def find(name: str) -> Boat | None:
    return Boat(name=name) if name == "Tern" else None


@server.tool()
def tally(boats: list[Boat], unit: Literal["hulls", "masts"]) -> dict[str, Any]:
    return {unit: len(boats)}


@server.tool(structured_output=False)
def rows(count: int) -> list[dict[str, int]]:
    return [{"id": number} for number in range(count)]


@server.tool(structured_output=False)
def ring() -> None:
    return None


@server.tool()
def refund(cents: int) -> int:
    if cents > 4200:
        raise ToolError("at most 4200")
    return cents


@server.tool(structured_output=False)
def mirror(picture: str) -> list[str | Image]:
    """Gives back a PNG that it is sent in base64."""
    return ["Here it is", Image(data=base64.b64decode(picture), format="png")]


if len(sys.argv) == 1:
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.streamable_http_app(json_response=sys.argv[1] == "json")
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
