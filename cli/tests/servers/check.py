"""Imports the tools of real MCP servers, calls them, and verifies each receipt. `run` starts this."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

HARBOUR = [sys.executable, str(Path(__file__).with_name("harbour.py"))]
# The server would listen on every interface, at a fixed port.
ON_LOOPBACK = """data:text/javascript,import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    process.stdout.write(this.address().port + String.fromCharCode(10));
  });
};
console.log = () => {};"""


def command(*words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == status, f"{words}: {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def expect(declarations: str, expression: str, wanted: Any, told: str = "") -> None:
    """The expression has the `wanted` value, standard error holds `told`, and the receipt verifies."""
    body = f"budget {{ max_agent_calls: 0 }} let value = {expression} return {{ value }}"
    Path("p.algal").write_text(f"{declarations}\nprogram p() -> json {{ {body} }}\n")
    ran = command("algal", "run", "p.algal")
    (result,) = json.loads(ran.stdout)["cells"]["result"]["outputs"].values()
    assert wanted(result["value"]) if callable(wanted) else result["value"] == wanted, f"{expression}: {result}"
    assert told in ran.stderr if told else not ran.stderr, f"{expression}: {ran.stderr}"
    Path("run.json").write_text(ran.stdout)
    command("algal", "verify", "run.json", "p.algal")


def stored(image: dict[str, str]) -> bytes:
    return subprocess.run(["algal", "store", "get", image["image"]], capture_output=True, check=True).stdout


def picture(size: int) -> dict[str, str]:
    """Writes `picture.png`, which only begins as one, and gives its value."""
    content = b"\x89PNG\r\n\x1a\n" + os.urandom(size)
    Path("picture.png").write_bytes(content)
    return {"image": f"sha256:{hashlib.sha256(content).hexdigest()}", "media_type": "image/png"}


def imported(table: str) -> str:
    """The declarations of all of a server's tools. Each agrees with the server, or the run would be refused."""
    Path("algal.toml").write_text(f"[mcp.s]\n{table}\ntimeout_ms = 90000\n")
    whole = command("algal", "import-mcp", "s")
    assert not whole.stderr, whole.stderr
    Path("main.algal").write_text(whole.stdout)
    command("algalc", "check", "main.algal")
    command("algalc", "fmt", "--check", "main.algal")
    return command("algal", "import-mcp", "s", "--no-program").stdout


def everything(table: str) -> None:
    tools = imported(table)
    expect(tools, "call get_sum using { a: 2, b: 3.5 }", {"mcp_text": "The sum of 2 and 3.5 is 5.5."})
    weather = 'call get_structured_content using { location: "Chicago" }'
    expect(tools, weather, lambda it: sorted(it) == ["conditions", "humidity", "temperature"])
    resource = "call get_resource_reference using { resource_type: null, resource_id: 3 }"
    expect(tools, resource, lambda it: "Resource 3: This is a plaintext resource" in it["mcp_text"])
    expect(tools, "call get_resource_links using { count: 2 }", lambda it: it["mcp_text"].count("demo://") == 2)
    expect(tools, "call get_tiny_image using {}", lambda it: "image" in it["mcp_text"], "no output takes an image")
    blocks = 'record R { mcp_content: [json] }\nread tool t() -> R from "s.get-tiny-image"'
    expect(blocks, "call t using {}", lambda it: it["mcp_content"][1]["mimeType"] == "image/png")
    shot = 'record R { mcp_text: text, shot: image }\nread tool t() -> R from "s.get-tiny-image"'
    expect(shot, "call t using {}", lambda it: stored(it["shot"]).startswith(b"\x89PNG"))
    slow = "call trigger_long_running_operation using { duration: 0.2, steps: 2 }"
    expect(tools, slow, lambda it: "completed" in it["mcp_text"])


def filesystem(table: str) -> None:
    tools, path = imported(table), json.dumps(str(Path("note.txt").resolve()))
    assert "read tool read_text_file" in tools and "write tool write_file" in tools
    expect(
        tools, f'call write_file using {{ path: {path}, content: "High water" }}', lambda it: "wrote" in it["content"]
    )
    edits = '[{ oldText: "High", newText: "Low" }]'
    edit = f"call edit_file using {{ path: {path}, edits: {edits}, dry_run: null }}"
    expect(tools, edit, lambda it: "+Low water" in it["content"])
    read = "call read_text_file using { path: %s, head: null, tail: null }"
    expect(tools, read % path, {"content": "Low water"})
    missing = read % path.replace("note", "none")
    expect(tools, f"try {{ {missing} }} catch e {{ e }}", lambda it: "ENOENT" in it["message"], "handled[")
    large, media = picture(4_000_000), 'record R { shot: image }\nread tool t(path: text) -> R from "s.read-media-file"'
    expect(media, f"call t using {{ path: {path.replace('note.txt', 'picture.png')} }}", {"shot": large})
    assert stored(large) == Path("picture.png").read_bytes()


def agent(table: str) -> None:
    """A scripted model meets the server's own error, and writes only once a person has approved."""
    tools, note = imported(table), Path("note.txt").resolve()
    request = 'agent "Keep the note." using null tools [read_text_file, write_file] max_turns 4'
    Path("p.algal").write_text(f"{tools}\nprogram p() -> text {{ budget {{ max_agent_calls: 7 }} return {request} }}\n")
    read = {"tool": "read_text_file", "inputs": {"path": str(note)}}
    write = {"tool": "write_file", "inputs": {"path": str(note), "content": "High water"}}
    Path("answers.json").write_text(json.dumps({"p": [read, write, read, "Kept."]}))
    started = command("algal", "process", "start", "keeper", "p.algal", "--responses", "answers.json")
    pending = json.loads(started.stdout)["pending"]
    assert "High water" in json.dumps(pending) and not note.exists(), pending
    ended = json.loads(command("algal", "process", "approve", "keeper", "--proposal", pending["proposal"]).stdout)
    assert ended["process"]["status"] == "complete" and note.read_text() == "High water", ended
    evidence = command("algal", "process", "export", "keeper").stdout
    assert "ENOENT" in evidence and '"output":{"content":"High water"}' in evidence
    Path("evidence.json").write_text(evidence)
    command("algal", "process", "verify-evidence", "evidence.json")


def harbour(table: str) -> None:
    tools = imported(table)
    expect(tools, 'call greet using { name: "Ada", times: null }', {"result": "Ahoy Ada!"})
    expect(tools, "call fleet using {}", {"boats": [{"name": "Tern"}, {"name": "Skua", "berth": 4}]})
    expect(tools, 'call find using { name: "Tern" }', {"result": {"name": "Tern"}})
    expect(tools, 'call find using { name: "Auk" }', {})
    expect(tools, 'call tally using { boats: [{ name: "Tern" }], unit: "hulls" }', {"mcp_json": {"hulls": 1}})
    expect(tools, "call ring using {}", {"mcp_text": ""})
    refund = "try { call refund using { cents: 9999 } } catch e { e }"
    expect(tools, refund, lambda it: it["message"].endswith("at most 4200"), "handled[")
    by_hand = """record Said { words: text } record Boat { name: text, berth: integer? }
        record Row { id: integer } record Rows { rows: [Row] }
        read tool greet(name: text) -> Said from "s.greet"
        read tool find(name: text) -> Boat from "s.find"
        read tool rows(count: integer) -> Rows from "s.rows"
    """
    expect(by_hand, 'call greet using { name: "Ada" }', {"words": "Ahoy Ada!"})
    expect(by_hand, 'call find using { name: "Tern" }', {"name": "Tern"})
    for count in range(3):
        expect(by_hand, f"call rows using {{ count: {count} }}", {"rows": [{"id": n} for n in range(count)]})
    sent = picture(100_000)
    command("algal", "store", "put", "picture.png")
    mirror = 'record R { said: text, all: [image] }\nread tool mirror(picture: image) -> R from "s.mirror"'
    value = f'{{ image: "{sent["image"]}", media_type: "image/png" }}'
    expect(mirror, f"call mirror using {{ picture: {value} }}", {"said": "Here it is", "all": [sent]})


@contextmanager
def reached(words: list[str], over_http: bool) -> Iterator[str]:
    """The line of `algal.toml` that leads to a server. One that speaks HTTP prints its port."""
    if not over_http:
        yield f"command = {json.dumps(shlex.join(words))}"
        return
    # `server-everything` has a tool that gives its environment to anyone.
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env={"PATH": os.environ["PATH"]}) as server:
        try:
            assert server.stdout
            yield f'url = "http://127.0.0.1:{int(server.stdout.readline())}/mcp"'
        finally:
            server.kill()


def main() -> None:
    script = shutil.which("mcp-server-everything") or sys.exit("start this with `run`")
    for check, transport, words in [
        (everything, "stdio", [script]),
        (everything, "HTTP", ["node", "--import", ON_LOOPBACK, script, "streamableHttp"]),
        (filesystem, "stdio", ["mcp-server-filesystem", "."]),
        (agent, "stdio", ["mcp-server-filesystem", "."]),
        (harbour, "stdio", HARBOUR),
        (harbour, "HTTP with events", [*HARBOUR, "events"]),
        (harbour, "HTTP with JSON", [*HARBOUR, "json"]),
    ]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), reached(words, transport != "stdio") as table:
            check(table)
        print(f"ok: {check.__name__} over {transport}", flush=True)


main()
