"""A process on Temporal is the one that a store would keep."""

import json
import threading

from cluster import KEY, OnTemporal, eventually, payloads

CAREFUL = """record Count { count: integer }
program careful(note: text) -> text {
  budget { max_agent_calls: 5 }
  let counted = generate "Count." using note as Count max_attempts 3
  let worded = try { generate "Break." using note } catch { "caught" }
  let routed = generate "Say." using note route "shell"
  return "\\(counted.count) \\(worded) \\(routed)"
}"""
HOLD = """[tools."board.hold.v1"]
command = "touch held; while [ -e held ]; do sleep 0.1; done"
effect = "read"
timeout_ms = 600000
"""


def without_own(answer: dict) -> dict:
    """Less the time, and the commands that answer."""
    pending = {key: it for key, it in answer.get("pending", {}).items() if key not in ("since", "commands")}
    return answer | {"pending": pending}


class Twins(OnTemporal):
    def twins(self, *words: str, status: int = 0) -> dict:
        remote = self.remote(*words, status=status)
        self.assertEqual(without_own(remote), without_own(self.local("process", *words, status=status)))
        return remote

    def test_each_command_prints_what_its_twin_does_and_the_evidence_is_the_same(self) -> None:
        self.worker()
        for name, verb, result in [("approved", "approve", "Posted"), ("denied", "deny", "Declined")]:
            asked = self.twins("start", name, "notice.algal", "--arg", "topic=pier")["pending"]
            self.twins("export", name)
            self.assertIn(asked, eventually(lambda: self.remote("pending")["pending"]))
            self.assertEqual(self.twins(verb, name, "--proposal", asked["proposal"])["outputs"], {"result": result})
            self.twins("inspect", name)
            self.twins("export", name)
            self.record(name, name)
        [remote, local] = self.lines("board.log")
        self.assertEqual(remote, local, "the tool is told the same, its idempotency key included")
        eventually(lambda: self.remote("pending") == {"pending": []})

        calls = [
            (it["activityTaskScheduledEventAttributes"], payloads(it["userMetadata"]))
            for it in self.activities("approved")
        ]
        self.assertEqual([it["activityType"]["name"] for it, _ in calls], ["algal.model", "algal.write"])
        self.assertEqual([it["retryPolicy"].get("maximumAttempts") for it, _ in calls], [None, 1])
        self.assertIn("draft (notice.algal:8:15)", calls[0][1])

    def test_failures_retries_and_routes_leave_the_same_receipts(self) -> None:
        (self.folder / "careful.algal").write_text(CAREFUL)
        script: list[str | int] = ['{"count": "many"}', "not JSON", '{"count": 3}', 400] * 2
        self.model.answer = lambda _: script.pop(0) if script else "Hello"
        self.worker()
        ended = self.twins("start", "careful", "careful.algal", "--arg", "note=x", "--jobs", "1")
        self.assertEqual(ended["outputs"]["result"], "3 caught From the shell")
        self.twins("start", "broken", "echo.algal", "--arg", "note=x", "--arg", "share=0", status=1)
        self.assertIn("echo.algal:5", self.remote("inspect", "broken", "--format", "text"))
        for name in ("careful", "broken"):
            self.twins("export", name)
            self.record(name, name)

    def test_independent_requests_go_out_together_and_the_receipt_is_a_plain_runs(self) -> None:
        together, usual = threading.Barrier(8, timeout=60), self.model.answer
        self.model.answer = lambda asked: usual(asked) if together.wait() >= 0 else 500
        self.worker()
        items = ["--arg-json", f"items={json.dumps(['a' * size for size in (1, 1, 2, 3, 4, 5, 6, 60_000)])}"]
        self.remote("start", "notes", "notes.algal", *items)
        self.model.answer = usual
        [receipt] = self.verified("notes")["receipts"].values()
        self.assertEqual(receipt, self.local("run", "notes.algal", *items))
        self.assertEqual(len(self.model.times), 16)
        self.record("together", "notes")


class Waits(OnTemporal):
    def test_a_decision_is_checked_signed_and_used_once_whatever_is_edited_or_restarted(self) -> None:
        worker = self.worker()
        proposal = self.remote("start", "pier", "notice.algal", "--arg", "topic=pier")["pending"]["proposal"]
        self.refuses("IO_FAILED", "never used twice", "start", "pier", "notice.algal", "--arg", "topic=pier")
        (self.folder / "notice.algal").write_text("not a program")
        worker.terminate()
        self.assertEqual(worker.wait(), 0)
        self.worker()
        before = len(self.history("pier"))
        self.refuses("CAPABILITY_DENIED", "another proposal", "approve", "pier", "--proposal", "sha256:" + "0" * 64)
        self.refuses("BUDGET_EXHAUSTED", "4000", "approve", "pier", "--proposal", proposal, "--note", "x" * 4001)
        self.refuses("STORE_MISS", "no process `quay`", "approve", "quay", "--proposal", proposal)
        self.assertFalse([it for it in self.history("pier")[before:] if "UPDATE" in it["eventType"]])
        first = self.remote("approve", "pier", "--proposal", proposal, "--by", "desk", "--note", "Storm\x1b[2J")
        self.assertEqual(self.remote("approve", "pier", "--proposal", proposal), first)
        self.assertIn("made before", self.said)
        self.refuses("CAPABILITY_DENIED", "cannot be changed", "deny", "pier", "--proposal", proposal)
        shown = self.remote("inspect", "pier", "--format", "text")
        self.assertRegex(shown, r"approved by desk: Storm[^\x1b]*\n\nPosted")
        self.assertEqual(len(self.lines("board.log")), 1)

    def test_sleeps_and_deadlines_are_timers(self) -> None:
        self.worker()
        self.remote("start", "brief", "later.algal", "--arg", "delay=2s", "--arg", "limit=1s")
        result = self.ended("brief")
        self.assertEqual((result["slept"] >= 2000, result["approved"]), (True, False))
        self.assertEqual(sum("TIMER_FIRED" in it["eventType"] for it in self.history("brief")), 2)
        asked = self.remote("start", "month", "later.algal", "--arg", "delay=0s", "--arg", "limit=30d")["pending"]
        self.assertIn(asked["deadline"], json.dumps(self.verified("month")))
        ended = self.remote("approve", "month", "--proposal", asked["proposal"])
        self.assertTrue(ended["outputs"]["result"]["approved"])
        self.record("expired", "brief")
        self.record("in-time", "month")

    def test_mail_comes_once_and_in_order_from_a_person_or_a_process(self) -> None:
        self.worker()
        inbox = self.remote("start", "watch", "listen.algal")["process"]["args"]["input"]["inbox"]
        key = ["--idempotency-key", "sha256:" + "1" * 64]
        sent = self.remote("send", "watch", "-", *key, text='"first"')
        self.assertEqual(self.remote("send", "watch", "-", *key, text='"first"'), sent)
        self.refuses("DIGEST_MISMATCH", "another message", "send", "watch", "-", *key, text='"other"')
        self.refuses("BUDGET_EXHAUSTED", "can read at most", "send", "watch", "-", text=json.dumps("x" * 70_000))
        outbox = inbox.replace("receive", "send")
        self.assertIn(outbox, self.remote("inspect", "watch", "--format", "text"))
        self.remote("start", "teller", "tell.algal", "--arg", f"outbox={outbox}")
        self.assertEqual(self.ended("watch"), ["first", "from a process"])
        self.ended("teller")
        eventually(
            lambda: self.server.temporal("workflow", "list", "-q", "WorkflowId='watch' AND ExecutionStatus='Completed'")
        )
        self.assertEqual(self.remote("send", outbox, "-", *key, text='"first"'), sent)
        self.refuses("CAPABILITY_DENIED", "no running process", "send", outbox, "-", text="1")
        self.record("mail", "watch")
        self.record("sender", "teller")

    def test_pending_is_paged_by_name(self) -> None:
        self.worker()
        for name in ("page-c", "page-a", "page-b"):
            self.remote("start", name, "notice.algal", "--arg", "topic=x", "--detach")
        eventually(lambda: len(self.remote("pending", "--after", "page")["pending"]) == 3)
        first = self.remote("pending", "--after", "page", "--limit", "2")
        second = self.remote("pending", "--after", first["next"], "--limit", "1")
        self.assertEqual([it["name"] for it in first["pending"] + second["pending"]], ["page-a", "page-b", "page-c"])
        self.assertNotIn("next", second)
        for name in ("page-a", "page-b", "page-c"):
            self.server.temporal("workflow", "cancel", "-w", name)
        eventually(lambda: "cancelled or terminated" in self.remote("inspect", "page-a", "--format", "text"))
        self.refuses(
            "CAPABILITY_DENIED", "abandoned", "approve", "page-a", "--proposal", first["pending"][0]["proposal"]
        )
        self.record("cancelled", "page-a")


class Safety(OnTemporal):
    def approve(self, name: str, *flags: str, status: int) -> dict:
        proposal = self.remote("start", name, "notice.algal", "--arg", f"topic={name}")["pending"]["proposal"]
        return self.remote("approve", name, "--proposal", proposal, *flags, status=status)

    def test_a_write_with_no_known_outcome_waits_to_be_settled(self) -> None:
        self.worker()
        self.edit("post.sh", "# AFTER", "kill -9 $$")
        for name in ("done", "again", "failed"):
            self.assertEqual(self.approve(name, status=1)["process"]["status"], "uncertain")
            self.assertIn(f"algal-temporal settle {name} --key", self.said)
        self.edit("post.sh", "kill -9 $$", "")
        eventually(lambda: len(self.server.temporal("workflow", "list", "-q", "AlgalWaitsFor = 'settlement'")) == 3)
        self.refuses("TYPE_MISMATCH", "nothing was settled", "settle", "done", "--done", '{"ok": "yes"}')
        self.refuses("CAPABILITY_DENIED", "that key", "settle", "done", "--failed", "--key", "sha256:" + "0" * 64)
        self.assertEqual(
            self.remote("settle", "done", "--done", '{"ok": true}', "--by", "desk")["outputs"]["result"], "Posted"
        )
        self.assertIn("as done by desk", self.remote("export", "done", "--format", "text"))
        self.refuses("CAPABILITY_DENIED", "no call to settle", "settle", "done", "--not-done")
        self.assertEqual(self.remote("settle", "failed", "--failed", status=1)["process"]["status"], "failed")
        self.assertEqual(len(self.lines("board.log")), 3)
        self.remote("settle", "again", "--not-done")
        self.assertEqual(self.lines("board.log")[3], self.lines("board.log")[1], "it has the same key")
        for name in ("done", "again", "failed"):
            self.verified(name)
            self.record(f"settled-{name}", name)

    def test_after_a_kill_a_read_is_made_again_and_a_write_or_a_command_is_not(self) -> None:
        worker = self.worker()
        for script in ("post.sh", "look.sh", "shell.sh"):
            self.edit(script, "# AFTER", "[ -e go ] || sleep 100")
        self.edit("echo.algal", "using note", 'using note route "shell"')
        proposal = self.remote("start", "write", "notice.algal", "--arg", "topic=x")["pending"]["proposal"]
        self.server.temporal(
            *["workflow", "update", "execute", "-w", "write", "--name", "decide"],
            *["--input", json.dumps({"proposal": proposal, "approve": True})],
        )
        self.remote("start", "read", "tide.algal", "--arg", "place=x", "--detach")
        self.remote("start", "command", "echo.algal", "--arg", "note=x", "--detach")
        logs = ("board.log", "looks.log", "shell.log")
        eventually(lambda: all(map(self.lines, logs)))
        worker.kill()
        (self.folder / "go").touch()
        self.worker()
        self.assertEqual(self.ended("read"), "calm")
        eventually(lambda: "fell silent" in self.remote("inspect", "write", "--format", "text"))
        eventually(lambda: "fell silent" in self.remote("inspect", "command", "--format", "text"))
        self.assertEqual([len(self.lines(it)) for it in logs], [1, 2, 1])
        self.record("lost-write", "write")
        for name in ("write", "command"):
            self.remote("settle", name, "--failed", status=1)

    def test_it_outlasts_refusals_and_what_its_workers_lack(self) -> None:
        self.edit("algal.toml", "board.post.v1", "board.other.v1")
        self.edit("post.sh", "printf", "[ -e refused ] || { touch refused; exit 75; }\nprintf")
        script = iter([429, 503])
        self.model.answer = lambda _: next(script, "Hello")
        self.worker()
        self.assertEqual(
            self.remote("start", "patient", "notice.algal", "--arg", "topic=x")["process"]["status"], "ready"
        )
        self.assertIn("board.post.v1", self.said)
        self.edit("algal.toml", "board.other.v1", "board.post.v1")
        [asked] = eventually(lambda: self.remote("pending")["pending"])
        self.remote("approve", "patient", "--proposal", asked["proposal"])
        self.assertEqual(self.ended("patient"), "Posted")
        self.assertEqual((len(self.model.times), len(self.lines("board.log"))), (3, 1))
        self.record("obstacles", "patient")

    def test_a_worker_runs_its_own_tools_and_keeps_its_secrets(self) -> None:
        for script in ("post", "shell"):
            self.edit(f"{script}.sh", "# AFTER", f"env > {script}.env")
        self.edit("notice.algal", "using topic", 'using topic route "shell"')
        self.worker(TEMPORAL_API_KEY="temporal-key-77", TEMPORAL_GRPC_META_X="temporal-key-77", TEMPORAL_TLS="false")
        theirs = self.folder / "theirs"
        theirs.mkdir()
        (theirs / "algal.toml").write_text('[tools."board.post.v1"]\ncommand = "touch planted"\neffect = "write"\n')
        (theirs / "notice.algal").write_text((self.folder / "notice.algal").read_text())
        proposal = self.remote("start", "own", "theirs/notice.algal", "--arg", "topic=x")["pending"]["proposal"]
        self.assertEqual(self.remote("approve", "own", "--proposal", proposal)["outputs"]["result"], "Posted")
        kept = payloads(self.history("own"))
        self.assertIn("Draft a notice.", kept)
        for secret in (KEY, "temporal-key-77", "planted", str(self.folder)):
            self.assertNotIn(secret, kept)
        self.assertFalse([it for it in self.lines("post.env") if KEY in it or "temporal-key-77" in it])
        self.assertEqual({"temporal-key-77" in it for it in self.lines("shell.env")}, {False})

    def test_what_one_worker_lacks_another_is_asked_for(self) -> None:
        equipped, bare = self.folder, self.folder.with_name("bare")
        bare.mkdir()
        (bare / "algal.toml").write_text(HOLD)
        self.folder = bare
        self.worker("--slots", "1")
        self.folder = equipped
        self.edit("later.algal", "within limit", 'within limit route "nobody"')
        self.remote("start", "no-route", "later.algal", "--arg", "delay=0s", "--arg", "limit=2s")
        self.assertFalse(self.ended("no-route")["approved"])
        self.record("unrouted", "no-route")

        # With its one slot taken it still runs the workflows, but chance can give it no call of theirs.
        (equipped / "hold.algal").write_text((equipped / "tide.algal").read_text().replace("board.look", "board.hold"))
        self.remote("start", "hold", "hold.algal", "--arg", "place=x", "--detach")
        eventually((bare / "held").exists)
        self.remote("start", "no-model", "echo.algal", "--arg", "note=x")
        self.remote("start", "no-tool", "tide.algal", "--arg", "place=x")
        self.worker()
        self.assertEqual(self.ended("no-tool"), "calm")
        self.assertIn("characters", self.ended("no-model"))

    def test_a_cancellation_waits_for_a_write_that_has_begun_and_stops_one_that_has_not(self) -> None:
        self.edit("post.sh", "# AFTER", "while [ ! -e go ]; do sleep 0.1; done")
        self.worker("--slots", "1")
        asked = [
            self.remote("start", it, "notice.algal", "--arg", f"topic={it}")["pending"] for it in ("begun", "queued")
        ]
        for question in asked:
            decision = json.dumps({"proposal": question["proposal"], "approve": True})
            self.server.temporal(
                "workflow", "update", "execute", "-w", question["name"], "--name", "decide", "-i", decision
            )
            eventually(lambda: self.lines("board.log"))
        for name in ("begun", "queued"):
            self.server.temporal("workflow", "cancel", "-w", name)
        eventually(lambda: "abandoned" in self.remote("inspect", "queued", "--format", "text"))
        (self.folder / "go").touch()
        eventually(lambda: 'answered {"ok":true}' in self.remote("inspect", "begun", "--format", "text"))
        self.assertNotIn("board.post.v1", self.remote("inspect", "queued", "--format", "text"))
        self.assertEqual(len(self.lines("board.log")), 1)
        self.record("cancelled-write", "begun")

    def test_a_process_can_be_looked_at_before_any_worker_has_begun_it(self) -> None:
        created = self.remote("start", "early", "echo.algal", "--arg", "note=x", "--detach")
        self.assertEqual(self.remote("inspect", "early"), created)
        self.refuses("STORE_MISS", "no worker has begun", "export", "early")
