"""What the shepherd makes of each state of a pull request, read through the real `gh`."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

from world import BASE, HEAD, MERGE, PULL, REVIEWS, RULES, RUNS, STATUS, THREADS, TOKEN, World, serve

FORBIDDEN = (403, {"X-RateLimit-Remaining": "4000"}, {"message": "Resource not accessible by integration"})


def required(context: str, **more: int) -> Any:
    checks = [{"context": context, **more}]
    parameters = {"required_status_checks": checks, "strict_required_status_checks_policy": False}
    return {"type": "required_status_checks", "parameters": parameters}


class Shepherding(unittest.TestCase):
    def setUp(self) -> None:
        self.world, self.started = World(), 0
        self.world.run("test", "success")
        self.server = serve(self.world)
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        proxy = f"http://127.0.0.1:{self.server.server_port}"
        # `gh` speaks plain HTTP to this one host.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GH_HOST": "github.localhost"}
        self.environment |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "GH_TOKEN": TOKEN, "DO_NOT_TRACK": "1"}
        # Settings that would spoil its output.
        self.environment |= {"CLICOLOR_FORCE": "1", "GH_FORCE_TTY": "80", "GH_DEBUG": "api"}

    def algal(self, *words: str) -> Any:
        command = [os.environ["ALGAL"], "shepherd", *words]
        ran = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual((ran.returncode, self.world.faults), (0, []), ran.stderr)
        return json.loads(ran.stdout)

    def expect(self, action: str, reason: str = "", *flags: str) -> Any:
        """Starts a new shepherd on the world as it is now."""
        self.started += 1
        name = f"pr-{self.started}"
        packet = self.algal("start", name, "--repo", "o/r", "--pr", "7", "--gh", os.environ["GH"], *flags)
        self.assertEqual(packet["action"], action, packet)
        self.assertIn(reason, packet["reasons"][0]["message"] if packet["reasons"] else "")
        return packet

    def test_a_ready_revision_verifies_offline_and_no_token_is_kept(self) -> None:
        self.assertEqual(self.expect("review")["revision"], {"head": HEAD, "base": BASE, "merge": MERGE})
        self.assertEqual((self.world.asked[0], self.world.asked[-1]), (PULL, PULL))
        self.world.asked.clear()
        self.assertTrue(self.algal("verify", "pr-1")["ok"] and self.algal("inspect", "pr-1"))
        self.assertEqual(self.world.asked, [])
        files = [file for file in (self.folder / ".algal").rglob("*") if file.is_file()]
        self.assertTrue(files and not any(TOKEN.encode() in file.read_bytes() for file in files))

    def test_the_latest_rerun_counts_from_any_page(self) -> None:
        self.world.run("flaky", "failure")
        for number in range(110):
            self.world.run(f"job {number}", "success")
        self.assertEqual([it["url"] for it in self.expect("repair")["failing"]], ["https://git.example/runs/2"])
        self.world.run("flaky", "queued")
        self.expect("wait", "have not ended")
        self.world.run("flaky", "success")
        self.assertEqual(self.expect("review")["passing"], 112)

    def test_a_namesake_in_another_workflow_hides_no_failure(self) -> None:
        self.world.run("build", "failure", suite=1)
        self.world.run("build", "success", suite=2)
        self.expect("review")
        self.world.pull = {"mergeable_state": "unstable"}
        self.assertEqual(self.expect("repair")["failing"][0]["url"], "https://git.example/runs/2")

    def test_legacy_statuses_and_the_test_merge_count(self) -> None:
        self.world.run("test", "in_progress", MERGE)
        self.expect("wait", "have not ended")
        for number in range(101):
            self.world.status(f"ci-{number}", "success" if number < 100 else "error")
        self.assertEqual(self.expect("repair")["failing"][0]["url"], "https://ci.example/ci-100")

    def test_required_checks_come_from_flags_rulesets_and_protection(self) -> None:
        self.world.run("optional", "failure")
        self.expect("wait", "not reported: lint (a, b)", "--required-checks", "test,lint (a, b)")
        self.world.rules = [{"type": "non_fast_forward"}, required("test", integration_id=2)]
        self.expect("wait", "not reported: test")
        self.world.run("test", "success", app=2)
        self.assertEqual(self.expect("review")["optional_failing"][0]["name"], "optional")
        checks = [{"context": "optional", "app_id": None}]
        self.world.protected = {"enforcement_level": "everyone", "contexts": ["optional"], "checks": checks}
        self.expect("repair", "optional")

    def test_reviews_and_threads_are_read_to_the_end(self) -> None:
        for _ in range(100):
            self.world.review("bot", "COMMENTED")
        self.world.review("one", "CHANGES_REQUESTED")
        self.world.review("one", "COMMENTED")
        self.expect("blocked", "changes are requested: one")
        self.world.review("one", "APPROVED")
        self.world.resolved = [True] * 100 + [False]
        self.expect("blocked", "unresolved: 1")
        self.world.resolved, self.world.decision = [], "REVIEW_REQUIRED"
        self.expect("wait", "more approvals")

    def test_mergeability_is_waited_for(self) -> None:
        self.world.pull = {"mergeable": None, "mergeable_state": "unknown", "merge_commit_sha": "d" * 40}
        self.expect("wait", "working out")
        self.world.pull = {}
        self.assertEqual(self.algal("wake", "pr-1", "--delivery", "1")["action"], "review")
        self.world.pull = {"mergeable": False, "mergeable_state": "dirty", "merge_commit_sha": None}
        self.expect("blocked", "conflicts")
        self.world.pull = {"state": "closed", "merged": True}
        self.expect("blocked", "it is merged")

    def test_a_revision_that_moves_during_a_poll_is_not_ready(self) -> None:
        for end in ("head", "base"):
            self.world.head = HEAD
            self.world.upsets[RULES, 1] = lambda end=end: setattr(self.world, end, "e" * 40)  # type: ignore[misc]
            self.expect("refresh")

    def test_evidence_that_is_lacking_withholds_readiness(self) -> None:
        refusal = {"data": {"repository": None}, "errors": [{"type": "FORBIDDEN", "message": "Not for you"}]}
        cases: list[tuple[str, Any, str, str]] = [
            *((it, FORBIDDEN, "blocked", "HTTP 403") for it in (PULL, RUNS, STATUS, REVIEWS, RULES, THREADS)),
            (PULL, (404, {}, {"message": "Not Found"}), "blocked", "HTTP 404"),
            (THREADS, (200, {}, refusal), "blocked", "Not for you"),
            (RUNS, (502, {"Content-Type": "text/html"}, "<h1>Bad gateway</h1>"), "wait", "HTTP 502"),
            (RUNS, (200, {}, {"total_count": 2, "check_runs": self.world.runs}), "wait", "counts 2"),
            (REVIEWS, (200, {}, '[{"state": "APP'), "wait", "reviews"),
            (REVIEWS, (200, {"Content-Length": "99"}, "[]"), "wait", "reviews"),
        ]
        for template, reply, action, reason in cases:
            with self.subTest(template=template, reply=reply):
                self.world.upsets = {(template, 1): lambda reply=reply: reply}  # type: ignore[misc]
                self.expect(action, reason)

    def test_a_plan_with_no_rulesets_has_none_to_miss(self) -> None:
        message = "Upgrade to GitHub Pro or make this repository public to enable this feature."
        self.world.upsets[RULES, 1] = lambda: (403, {}, {"message": message})
        self.expect("review")

    def test_a_rate_limit_is_kept_even_from_a_delivery(self) -> None:
        used_up = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
        limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
        cases: list[tuple[str, Any]] = [
            (RUNS, (403, used_up, {"message": "API rate limit exceeded"})),
            (PULL, (429, {"Retry-After": "3000"}, {"message": "You have exceeded a secondary rate limit"})),
            (THREADS, (200, used_up, limited)),
        ]
        for template, reply in cases:
            self.world.upsets = {(template, 1): lambda reply=reply: reply}  # type: ignore[misc]
            packet = self.expect("wait", "rate limit", "--interval", "1s")
            self.assertGreater(packet["next_poll"], time.strftime("%FT%T", time.gmtime(time.time() + 2000)))
            self.assertEqual(self.algal("wake", packet["name"], "--delivery", "1")["polls"], 1)
            self.assertEqual(self.world.asked[-1], template)

    def test_an_outage_is_waited_out_and_a_missing_login_is_not(self) -> None:
        self.server.shutdown()
        self.server.server_close()
        self.expect("wait", "gh gave no reply")
        del self.environment["GH_TOKEN"], self.environment["GH_HOST"]
        self.expect("blocked", "gh auth login")


if __name__ == "__main__":
    unittest.main()
