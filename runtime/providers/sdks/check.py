"""Takes the providers' SDKs as the description of their protocols.

A server on loopback gives replies that the SDK's own types accept. Each request of `algal` must fit the SDK's type for
it. The SDK then sends the same request: it must go to the same path with the same credential, and read the same text.
"""

import json
import os
import pty
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

import anthropic
import dialogues
import openai
from anthropic.types import Message, RawMessageStreamEvent, message_create_params
from openai.types.chat import ChatCompletion, ChatCompletionChunk, completion_create_params
from pydantic import BaseModel, TypeAdapter

Json = dict[str, Any]
KEY = "sk-check-0123456789"
# Each request, and what the model writes at each attempt.
CASES = {
    'generate "Greet." using "a guest"': ["Good day."],
    'generate "Extract." using "Room 12" as Room max_attempts 2': ['{"value":{"number":0}}', '{"value":{"number":12}}'],
    'decide "Late?" using "At noon" as noul': ['{"value":{"answer":"no","answer_probabilities":{"yes":0.1,"no":0.9}}}'],
}
RESULTS = ["Good day.", {"number": 12}, 0.1]


def plain(value: Any) -> Any:
    """Pydantic checks a list only as it is read, and drops a member that a request's type lacks."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {name: plain(member) for name, member in value.items()}
    return [plain(item) for item in value] if isinstance(value, Iterable) and not isinstance(value, str) else value


def fits(kind: Any, document: Json) -> Json:
    adapter: TypeAdapter[Any] = TypeAdapter(kind)
    written = plain(adapter.validate_python(document))
    assert written == document, f"{kind} makes\n{written}\nof\n{document}"
    return document


def chat_completion(text: str | Json, streams: bool) -> list[Json]:
    details = {"prompt_tokens_details": {"cached_tokens": 20}, "completion_tokens_details": {"reasoning_tokens": 3}}
    usage = {"prompt_tokens": 30, "completion_tokens": 8, "total_tokens": 38, **details}
    head = {"id": "1", "created": 1, "model": "m"}
    if not streams:
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        if isinstance(text, dict):
            function = {"name": text["tool"], "arguments": json.dumps(text["inputs"])}
            calls = [{"id": "c", "type": "function", "function": function}]
            choice |= {"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": calls}}
        return [fits(ChatCompletion, {**head, "object": "chat.completion", "choices": [choice], "usage": usage})]
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in text)]
    choices: list[Json] = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    parts: list[Json] = [*({"choices": [choice]} for choice in choices), {"choices": [], "usage": usage}]
    return [fits(ChatCompletionChunk, {**head, "object": "chat.completion.chunk", **part}) for part in parts]


def message(text: str | Json, streams: bool) -> list[Json]:
    read = {"input_tokens": 6, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 4}
    written = {"output_tokens": 8, "output_tokens_details": {"thinking_tokens": 3}}
    head = {"id": "1", "type": "message", "role": "assistant", "model": "m"}
    if not streams:
        last, stop = {"type": "text", "text": text}, "end_turn"
        if isinstance(text, dict):
            last, stop = {"type": "tool_use", "id": "c", "name": text["tool"], "input": text["inputs"]}, "tool_use"
        content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, last]
        return [fits(Message, {**head, "content": content, "stop_reason": stop, "usage": read | written})]
    events: list[Json] = [
        {"type": "message_start", "message": {**head, "content": [], "usage": {**read, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": it}} for it in text),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": written},
        {"type": "message_stop"},
    ]
    return [fits(RawMessageStreamEvent, event) for event in events]


class Server(BaseHTTPRequestHandler):
    texts: ClassVar[list[str | Json]] = []
    # The path, the headers that matter, the body and the text of each exchange.
    seen: ClassVar[list[tuple[str, list[str | None], Json, str | Json]]] = []

    def do_POST(self) -> None:
        body, text = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.texts.pop(0)
        self.seen.append(
            (self.path, [self.headers[name] for name in ["authorization", "anthropic-version"]], body, text)
        )
        streams = body.get("stream", False)
        if self.path.endswith("/messages"):
            parts = message(text, streams)
            events = [f"event: {part['type']}\ndata: {json.dumps(part)}\n\n" for part in parts]
        else:
            parts = chat_completion(text, streams)
            events = [*(f"data: {json.dumps(part)}\n\n" for part in parts), "data: [DONE]\n\n"]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write(("".join(events) if streams else json.dumps(parts[0])).encode())

    def log_message(self, *_: Any) -> None:
        pass


def through_openai(url: str, body: Json) -> str | Json:
    fits(completion_create_params.CompletionCreateParams, body)
    reply = openai.OpenAI(base_url=url, api_key=KEY).chat.completions.create(**body)
    if body.get("stream"):
        return "".join(choice.delta.content or "" for chunk in reply for choice in chunk.choices)
    for call in reply.choices[0].message.tool_calls or []:
        return {"tool": call.function.name, "inputs": json.loads(call.function.arguments)}
    return str(reply.choices[0].message.content)


def through_anthropic(url: str, body: Json) -> str | Json:
    fits(message_create_params.MessageCreateParams, body)
    reply = anthropic.Anthropic(base_url=url, api_key=KEY).messages.create(**body)
    if body.get("stream"):
        return "".join(event.delta.text for event in reply if event.type == "content_block_delta")
    last = reply.content[-1]
    return {"tool": last.name, "inputs": last.input} if last.type == "tool_use" else str(last.text)


def program(request: str) -> str:
    return (
        "record Room {\n  /// As on the door.\n  number: integer min 1,\n  view: text?,\n}\n"
        f"program p() -> json {{\n  budget {{ max_agent_calls: 2 }}\n  let x = {request}\n  return {{ x }}\n}}"
    )


def run(algal: str, provider: str, url: str, source: str) -> tuple[Json, str]:
    """The receipt, and what was shown at the terminal, which also makes text stream."""
    with tempfile.TemporaryDirectory() as folder:
        name = "p.json" if source.startswith("{") else "p.algal"
        Path(folder, name).write_text(source)
        Path(folder, "algal.toml").write_text(f'[executors.main]\nmodel = "{provider}/m"\nmax_tokens = 900')
        variables = {f"{provider.upper()}_BASE_URL": url, f"{provider.upper()}_API_KEY": KEY}
        screen, terminal = pty.openpty()
        words = [algal, "run", name]
        done = subprocess.run(words, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=terminal, check=False)
        shown = os.read(screen, 1 << 16).decode()
    assert done.returncode == 0, shown
    return json.loads(done.stdout), shown


def main() -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    server = ThreadingHTTPServer(("127.0.0.1", 0), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    root = f"http://127.0.0.1:{server.server_port}"
    cases: list[tuple[str, Any, Any]] = [
        *((program(it), texts, {"x": result}) for (it, texts), result in zip(CASES.items(), RESULTS, strict=True)),
        *((manifest, [reply], reply) for manifest, reply in dialogues.CASES),
    ]
    for provider, url, through in [("openai", f"{root}/v1", through_openai), ("anthropic", root, through_anthropic)]:
        streamed = 0
        for source, texts, result in cases:
            Server.texts, Server.seen = list(texts), []
            receipt, shown = run(sys.argv[1], provider, url, source)
            assert receipt["cells"]["result"]["outputs"]["out"] == result, receipt
            calls = len(texts)
            assert f"{30 * calls} tokens in ({20 * calls} cached), {8 * calls} out ({3 * calls} reasoning)" in shown, (
                shown
            )
            for exchange in list(Server.seen):
                _, _, body, text = exchange
                Server.texts = [text]
                assert through(url, body) == text
                assert Server.seen[-1] == exchange, (Server.seen[-1], exchange)
                streamed += bool(body.get("stream"))
        assert streamed == 2
        print(f"{provider}: ok")


if __name__ == "__main__":
    main()
