"""Three workers, 200 processes with an approval and a write each, and kills of the workers and of the server."""

import json
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from cluster import ALGAL_TEMPORAL, OnTemporal

PROCESSES = 200


class Kills(OnTemporal):
    def test_no_write_is_made_twice_and_every_process_ends(self) -> None:
        self.edit("post.sh", "# AFTER", "sleep 0.5")
        workers, seeded, is_over = [self.worker() for _ in range(3)], random.Random(26), threading.Event()
        tally: Counter[str] = Counter()
        until = time.monotonic() + 900

        def kill_at_random() -> None:
            for turn in range(1, 13):
                while len(self.lines("board.log")) < turn * PROCESSES // 14:
                    if is_over.wait(0.05):
                        return
                if turn == 6:
                    self.server.kill()
                    self.server.start()
                    tally["kills of the server"] += 1
                victim = seeded.randrange(3)
                workers[victim].kill()
                workers[victim] = self.worker()
                tally["kills of workers"] += 1

        def attempt(*words: str) -> tuple[dict, str]:
            """Any command may meet the server's kill."""
            ran = self.attempt([ALGAL_TEMPORAL, *words, "--task-queue", self.queue])
            return json.loads(ran.stdout or "{}"), ran.stderr

        def see_through(name: str) -> None:
            while time.monotonic() < until:
                snapshot, said = attempt("inspect", name)
                status = snapshot.get("process", {}).get("status")
                if status == "complete" and (evidence := attempt("export", name)[0]):
                    self.local("process", "verify-evidence", "-", text=json.dumps(evidence))
                    return
                if "STORE_MISS" in said:
                    attempt("start", name, "notice.algal", "--arg", f"topic={name}")
                elif status == "suspended":
                    question = self.attempt([ALGAL_TEMPORAL, "inspect", name, "--format", "text"]).stdout
                    for proposal in question.partition("--proposal ")[2].split()[:1]:
                        attempt("approve", name, "--proposal", proposal)
                elif "may or may not have happened" in said:
                    is_posted = any(f'"{name}: ' in line for line in self.lines("board.log"))
                    attempt("settle", name, *(["--done", '{"ok": true}'] if is_posted else ["--not-done"]))
                    tally["settled as done" if is_posted else "settled as not done"] += 1
                else:
                    time.sleep(1)
            self.fail(f"{name} never ended")

        with ThreadPoolExecutor(1) as killer, ThreadPoolExecutor(48) as clients:
            kills = killer.submit(kill_at_random)
            try:
                list(clients.map(see_through, [f"p{it}" for it in range(PROCESSES)]))
            finally:
                is_over.set()
            kills.result()
        writes = Counter(json.loads(line)["inputs"]["line"].split(":")[0] for line in self.lines("board.log"))
        self.assertEqual((len(writes), set(writes.values())), (PROCESSES, {1}))
        self.assertEqual((tally["kills of workers"], tally["kills of the server"]), (12, 1))
        print(dict(tally), file=sys.stderr)
