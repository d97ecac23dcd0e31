"""One pull request, served as GitHub would. `gh` reaches it as its proxy, so that nothing can go elsewhere."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import description
import graphql

HEAD, BASE, MERGE = "a" * 40, "b" * 40, "c" * 40
BRANCH = "release/1.x"
TOKEN = "ghp_only_gh_may_hold_this"
PULL, REVIEWS = "pulls/{pull_number}", "pulls/{pull_number}/reviews"
RUNS, STATUS = "commits/{ref}/check-runs", "commits/{ref}/status"
RULES, PROTECTION, THREADS = "rules/branches/{branch}", "branches/{branch}", "graphql"

Reply = tuple[int, dict[str, str], Any]


@dataclass
class World:
    head: str = HEAD
    base: str = BASE
    pull: dict[str, Any] = field(default_factory=dict)
    runs: list[Any] = field(default_factory=list)
    statuses: list[tuple[str, Any]] = field(default_factory=list)
    reviews: list[Any] = field(default_factory=list)
    resolved: list[bool] = field(default_factory=list)
    decision: str | None = None
    rules: list[Any] = field(default_factory=list)
    protected: dict[str, Any] = field(default_factory=dict)
    # By template and page: a reply in place of the usual one, or a change to the world before it.
    upsets: dict[tuple[str, int], Callable[[], Reply | None]] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def run(self, name: str, state: str, commit: str = HEAD, app: int = 1, suite: int = 1) -> None:
        run, number = description.example(RUNS)["check_runs"][0], len(self.runs) + 1
        is_over = state not in ("queued", "in_progress")
        run.update(id=number, name=name, head_sha=commit, html_url=f"https://git.example/runs/{number}")
        run.update(status="completed" if is_over else state, conclusion=state if is_over else None)
        run["app"]["id"], run["check_suite"]["id"] = app, suite
        self.runs.insert(0, run)

    def status(self, context: str, state: str) -> None:
        status = description.example(STATUS)["statuses"][0]
        status.update(id=len(self.statuses), context=context, state=state, target_url=f"https://ci.example/{context}")
        self.statuses.append((HEAD, status))

    def review(self, login: str, state: str) -> None:
        review = description.example(REVIEWS)[0]
        review.update(state=state, commit_id=HEAD, user={**review["user"], "login": login})
        self.reviews.append(review)

    def rest(self, template: str, value: str, query: dict[str, str]) -> Reply:
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        reply = description.example(template)
        items: list[Any] = {
            RUNS: [run for run in self.runs if run["head_sha"] == value],
            STATUS: [status for commit, status in self.statuses if commit == value],
            REVIEWS: self.reviews,
            RULES: self.rules if value == BRANCH else [],
        }.get(template, [])
        part = items[(page - 1) * size : page * size]
        if template == PULL:
            reply.update({"merge_commit_sha": MERGE, "mergeable_state": "clean", "merged": False, **self.pull})
            # In GitHub's example, these two do not fit its own schema.
            reply.update(labels=[], requested_teams=[])
            reply["head"]["sha"] = self.head
            reply["base"].update(sha=self.base, ref=BRANCH)
        elif template == RUNS:
            reply.update(total_count=len(items), check_runs=part)
        elif template == STATUS:
            reply.update(sha=value, total_count=len(items), statuses=part)
        elif template == PROTECTION:
            checks = {"enforcement_level": "off", "contexts": [], "checks": [], **self.protected}
            reply["protection"] = {"enabled": True, "required_status_checks": checks}
        else:
            reply = part
        description.check_reply(template, reply)
        link = f'<https://api.git.example/next?page={page + 1}>; rel="next"'
        return 200, {"Link": link} if page * size < len(items) else {}, reply

    def graphql(self, request: Any) -> Reply:
        def threads(_: Any, first: int, after: str | None = None) -> Any:
            start = int(after or 0)
            nodes = [{"isResolved": it} for it in self.resolved[start : start + first]]
            more = start + first < len(self.resolved)
            return {"nodes": nodes, "pageInfo": {"hasNextPage": more, "endCursor": str(start + first)}}

        assert graphql.parse(request["query"]).definitions[0].operation.value == "query"  # type: ignore[attr-defined]
        root = {"repository": {"pullRequest": {"reviewDecision": self.decision, "reviewThreads": threads}}}
        result = graphql.graphql_sync(description.GRAPHQL, request["query"], root, None, request["variables"])
        assert not result.errors, result.errors
        return 200, {}, result.formatted

    def answer(self, method: str, url: str, body: bytes) -> Reply:
        parts = urlsplit(url)
        query, template, values = dict(parse_qsl(parts.query)), THREADS, [""]
        if (method, parts.path) != ("POST", "/graphql"):
            assert method == "GET"
            fits = (
                (it, description.parameters(it, parts.path)) for it in (PULL, REVIEWS, RUNS, STATUS, RULES, PROTECTION)
            )
            template, values = next((it, values) for it, values in fits if values)
            description.check_query(template, query)
        self.asked.append(template)
        upset = self.upsets.get((template, int(query.get("page", 1))), lambda: None)()
        if template == THREADS:
            return upset or self.graphql(json.loads(body))
        return upset or self.rest(template, unquote(values[0]), query)


def serve(world: World) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def handle_request(self) -> None:
            try:
                assert self.headers["Authorization"] == f"token {TOKEN}"
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, headers, reply = world.answer(self.command, self.path, body)
            except Exception as fault:
                world.faults.append(f"{self.command} {self.path}: {fault!r}"[:1000])
                status, headers, reply = 500, {}, {}
            text = reply.encode() if isinstance(reply, str) else json.dumps(reply).encode()
            self.send_response(status)
            usual = {"Content-Type": "application/json; charset=utf-8", "Content-Length": str(len(text))}
            for name, value in (usual | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_request

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server
