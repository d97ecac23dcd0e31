"""Compares the prompts of `algal` with those that a person would write, on a llama.cpp server.

usage: measure.py URL ALGAL...

Each task is run through each binary, and then sent as a plain prompt. A relay notes what the server counted. The right
answers are model-labelled.
"""

import json
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

MAX_TOKENS = 120
ROUNDS = 3
RUBRIC = "Say whether the review is positive or negative. " + " ".join(
    f"A review that calls the {thing} {good} is positive, and one that calls it {poor} is negative."
    for thing in ["room", "food", "staff", "view", "bed", "price"]
    for good, poor in [("lovely", "awful"), ("great", "poor"), ("perfect", "terrible")]
)


@dataclass
class Task:
    instruction: str
    declared: str
    cases: dict[str, Any]
    is_right: Callable[[Any, Any], bool]
    plain_form: str = ""
    records: str = ""


TASKS = {
    "text": Task(
        "Answer in one sentence. The shop is open from 9 to 5.",
        "text",
        {
            "When do you open?": "9",
            "When do you close?": "5",
            "What are your hours?": "5",
            "Are you open at 10?": "yes",
        },
        lambda answer, wanted: wanted in answer.lower(),
    ),
    "label": Task(
        RUBRIC,
        'text in ["positive", "negative"]',
        {
            "The room was lovely.": "positive",
            "Awful food, never again.": "negative",
            "Great staff and a perfect view.": "positive",
            "The bed was terrible.": "negative",
            "We loved every minute.": "positive",
            "Dirty, loud and rude.": "negative",
        },
        lambda answer, wanted: answer.strip(' ."').lower() == wanted,
        " Reply with one word.",
    ),
    "record": Task(
        "Extract the guest's name and the number of nights.",
        "Guest",
        {
            f"{name} stays for {nights} nights.": {"name": name, "nights": nights}
            for name, nights in zip(
                ["Oslo Tours", "Acme", "Team Blue", "Globex", "Choir North", "Initech"], range(2, 8), strict=True
            )
        },
        lambda answer, wanted: (json.loads(answer) if isinstance(answer, str) else answer) == wanted,
        ' Reply with JSON: {"name": string, "nights": integer}',
        "record Guest { name: text, nights: integer }",
    ),
}


class Relay(BaseHTTPRequestHandler):
    """Passes requests on, and keeps each reply's count of tokens."""

    upstream = ""
    usage: list[dict[str, Any]] = []  # noqa: RUF012

    def do_POST(self) -> None:
        reply = complete(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def complete(request: dict[str, Any]) -> dict[str, Any]:
    body = json.dumps({**request, "seed": len(Relay.usage)}).encode()
    sent = urllib.request.Request(f"{Relay.upstream}/chat/completions", body, {"content-type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent) as response:
        reply: dict[str, Any] = json.load(response)
    Relay.usage.append(reply["usage"])
    return reply


def through(algal: str, form: str, relay: str, task: Task, data: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "algal.toml").write_text(
            f'[executors.local]\nbase_url = "{relay}"\nmodel = "m"\n'
            f'max_tokens = {MAX_TOKENS}\nresponse_format = "{form}"'
        )
        Path(folder, "p.algal").write_text(
            f"{task.records}\nprogram p(message: text) -> json {{\nbudget {{ max_agent_calls: 1 }}\n"
            f"let answer = generate {json.dumps(task.instruction)} using message as {task.declared}\n"
            "return { answer }\n}"
        )
        words = [algal, "run", "p.algal", "--arg", f"message={data}", "--format", "text"]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["answer"] if done.returncode == 0 else None


def by_hand(task: Task, data: str) -> Any:
    messages = [{"role": "system", "content": task.instruction + task.plain_form}, {"role": "user", "content": data}]
    (choice,) = complete({"messages": messages, "max_tokens": MAX_TOKENS})["choices"]
    return choice["message"]["content"] if choice["finish_reason"] == "stop" else None


def is_right(task: Task, answer: Any, wanted: Any) -> bool:
    try:
        return answer is not None and task.is_right(answer, wanted)
    except ValueError:
        return False


def row(name: str, asker: str, task: Task, ask: Callable[[Task, str], Any]) -> None:
    Relay.usage.clear()
    answers = [(ask(task, data), wanted) for _ in range(ROUNDS) for data, wanted in task.cases.items()]
    later = Relay.usage[1:]
    tokens = sum(usage["prompt_tokens"] for usage in later) / len(later)
    reused = sum(usage["prompt_tokens_details"]["cached_tokens"] for usage in later) / len(later)
    taken = sum(answer is not None for answer, _ in answers)
    right = sum(is_right(task, *pair) for pair in answers)
    print(f"| {name} | {asker} | {tokens:.0f} | {reused:.0f} | {taken} of {len(answers)} | {right} |", flush=True)


def main() -> None:
    Relay.upstream, *binaries = sys.argv[1:]
    server = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    relay = f"http://127.0.0.1:{server.server_port}/v1"
    print("| Task | Asked by | Tokens in | Reused | Answers | Right |\n| --- | --- | ---: | ---: | ---: | ---: |")
    for name, task in TASKS.items():
        for algal in binaries:
            for form in ["json_schema"] if name == "text" else ["json_schema", "prompt"]:
                asker = f"{algal}, {form}" if len(binaries) > 1 else f"`algal`, {form}"
                row(name, asker, task, partial(through, algal, form, relay))
        row(name, "a plain prompt", task, by_hand)


if __name__ == "__main__":
    main()
