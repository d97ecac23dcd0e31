"""Reads the spans of `algal` with OpenTelemetry's own protobufs, and holds their names against its conventions."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

SOURCE = """record Found { fact: text }
read tool search(query: text) -> Found from "search.v1"

program ask() -> json {
  budget { max_agent_calls: 8 }
  let found = call search using { query: "tides" }
  return each n in [1, 2, 3, 4, 5, 6, 7, 8] max_items 8 { generate "Explain." using { n, found } }
}
"""
OPTIONS = """[executors.m]
base_url = "{url}/v1"
model = "small"
max_tokens = 50
price = {{ input = 3, cached_input = 0.3, output = 15 }}
[tools."search.v1"]
effect = "read"
command = '''cat >/dev/null; echo '{{"fact": "the moon"}}' '''
"""
REPLY = {
    "model": "small-1",
    "choices": [{"finish_reason": "stop", "message": {"content": "It pulls."}}],
    "usage": {"prompt_tokens": 30, "completion_tokens": 8, "prompt_tokens_details": {"cached_tokens": 20}},
}
exported: list[Any] = []


class Handler(BaseHTTPRequestHandler):
    """Both the model and the collector."""

    def do_POST(self) -> None:
        body, reply = self.rfile.read(int(self.headers["content-length"])), json.dumps(REPLY).encode()
        if self.path == "/v1/traces":
            assert self.headers["content-type"] == "application/x-protobuf"
            body, reply = gzip.decompress(body) if self.headers["content-encoding"] == "gzip" else body, b""
            exported.extend(ExportTraceServiceRequest.FromString(body).resource_spans)
        self.send_response(200)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: Any) -> None:
        pass


def attributes(holder: Any) -> dict[str, Any]:
    return {it.key: getattr(it.value, it.value.WhichOneof("value")) for it in holder.attributes}


def check(algal: str, url: str, service: str, variables: dict[str, str]) -> dict[str, Any]:
    """Gives the attributes of a model call."""
    exported.clear()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ask.algal").write_text(SOURCE)
        Path(folder, "algal.toml").write_text(OPTIONS.format(url=url))
        command = [algal, "run", "ask.algal", "--jobs", "4"]
        subprocess.run(command, cwd=folder, env={**os.environ, **variables}, check=True, capture_output=True)
    assert {attributes(it.resource)["service.name"] for it in exported} == {service}
    spans = sorted((span for it in exported for span in it.scope_spans[0].spans), key=lambda span: span.name)
    assert [span.name for span in spans] == ["chat small"] * 8 + ["execute_tool search.v1", "invoke_agent ask"]
    *calls, run = spans
    for call in calls:
        assert (call.trace_id, call.parent_span_id) == (run.trace_id, run.span_id)
        assert run.start_time_unix_nano <= call.start_time_unix_nano < call.end_time_unix_nano <= run.end_time_unix_nano
    known = {name for name in vars(gen_ai_attributes).values() if isinstance(name, str)}
    used = {key for span in spans for key in attributes(span) if key.startswith("gen_ai.")}
    assert used <= known, used - known
    operations = {attributes(span)["gen_ai.operation.name"] for span in spans}
    assert operations <= {it.value for it in gen_ai_attributes.GenAiOperationNameValues}
    assert attributes(run)["algal.run.cost"] == 0.001248
    assert calls[0].kind == calls[0].SPAN_KIND_CLIENT
    return attributes(calls[0])


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    plain = check(sys.argv[1], url, "algal", {"OTEL_EXPORTER_OTLP_ENDPOINT": url})
    assert (plain["gen_ai.usage.input_tokens"], plain["gen_ai.usage.cache_read.input_tokens"]) == (30, 20)
    assert "gen_ai.input.messages" not in plain
    variables = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{url}/v1/traces",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_SERVICE_NAME": "desk",
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true",
    }
    answers = json.loads(check(sys.argv[1], url, "desk", variables)["gen_ai.output.messages"])
    assert answers[0]["parts"] == [{"type": "text", "content": "It pulls."}]
    print("spans: ok")


if __name__ == "__main__":
    main()
