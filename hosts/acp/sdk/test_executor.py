"""`algal` as the client of an agent that the SDK speaks for."""

import json
import os
import pty
import select
import subprocess

from project import ALGAL, PATIENCE, Project, is_running, wait_until

TEXT = 'program p() -> text { budget { max_agent_calls: 3 } return generate "Mend it." using "the pier" %s }'
TYPED = """record Room { number: integer }
program p() -> Room { budget { max_agent_calls: 1 } return generate "Find it." using "Room 12" as Room }"""
WITH_TOOL = """record Tide { height: number }
read tool tide(port: text) -> Tide from "tide.v1"
program p() -> text {
  budget { max_agent_calls: 2 }
  return agent "Look it up." using "Dover" tools [tide] max_turns 2
}"""
DECIDES = """program p() -> json {
  budget { max_agent_calls: 1 }
  return decide "Late?" using "At noon" as noul
}"""
CATCHES = """program p() -> text {
  budget { max_agent_calls: 1 }
  return try { generate "Mend it." using "the pier" } catch { "caught" }
}"""
RUN = "run main.algal --format text"


class Executor(Project):
    def setUp(self) -> None:
        super().setUp()
        self.write("main.algal", TEXT % "")

    def at_terminal(self, answers: list[str]) -> str:
        """What a run shows, when each question gets the next answer."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([ALGAL, *RUN.split()], cwd=self.folder, stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            shown, answered = b"", 0
            while select.select([ours], [], [], PATIENCE)[0]:
                try:
                    shown += os.read(ours, 4096)
                except OSError:
                    break
                if shown.count(b"[y/N]") > answered:
                    os.write(ours, (answers[answered] + "\n").encode())
                    answered += 1
        self.assertEqual(answered, len(answers), shown)
        return shown.decode()

    def test_the_answer_is_what_it_says_and_the_receipt_verifies_without_it(self) -> None:
        self.agent("think=Hmm.", "say=It is mended, señor.")
        self.write("run.json", self.algal("run main.algal").stdout)
        self.assertEqual(self.lines("run.json")[0]["effects"][0]["output"], "It is mended, señor.")
        self.algal("verify run.json main.algal")
        [asked] = self.lines("prompts")
        self.assertRegex(asked["prompt"], r"(?s)^Mend it\..*the pier")
        self.assertFalse(is_running(asked["pid"]))

    def test_a_typed_answer_is_read_from_its_last_message(self) -> None:
        self.write("main.algal", TYPED)
        self.agent('say=It may be {"value":{"number":3}}', "run=ls", 'say=```json\n{"value":{"number":12}}\n```')
        self.assertEqual(json.loads(self.algal(RUN).stdout), {"number": 12})
        self.assertIn("number", self.lines("prompts")[0]["prompt"])

    def test_a_decision_has_the_numbers_that_it_states(self) -> None:
        self.write("main.algal", DECIDES)
        self.agent('say={"value":{"answer":"no","answer_probabilities":{"yes":0.1,"no":0.9}}}')
        self.assertEqual(self.algal(RUN).stdout, "0.1\n")

    def test_a_try_catches_a_break_and_not_a_missing_login(self) -> None:
        self.write("main.algal", CATCHES)
        self.agent("exit")
        self.assertEqual(self.algal(RUN).stdout, "caught\n")
        self.assertIn("caught", self.algal("process start mend main.algal --format text").stdout)
        self.agent("login")
        self.assertIn("EFFECT_UNBOUND", self.algal(RUN, 1).stdout)

    def test_it_can_call_the_tools_of_a_program(self) -> None:
        self.write("main.algal", WITH_TOOL)
        tool = '[tools."tide.v1"]\neffect = "read"\ncommand = """cat > /dev/null; echo \'{"height": 4.25}\'"""'
        self.agent('say={"tool": "tide", "inputs": {"port": "Dover"}}', more=tool)
        # It calls the tool on its last turn too, which is no answer.
        self.algal(RUN, 1)
        first, second = self.lines("prompts")
        self.assertIn("tide", first["prompt"])
        self.assertIn("4.25", second["prompt"])

    def test_with_nobody_there_every_permission_is_refused(self) -> None:
        self.agent("say=First.", "edit=pier.txt=new", "insist=touch ran", "say=Last.")
        ran = self.algal(RUN)
        self.assertEqual(ran.stdout, "First.\n\nLast.\n")
        self.assertIn("refused, since nobody is here to allow it: Write pier.txt", ran.stderr)
        self.assertFalse(self.has("pier.txt") or self.has("ran"))

    def test_a_person_at_the_terminal_allows_one_thing_at_a_time(self) -> None:
        self.agent("edit=yes.txt=new", "edit=\x1b[2Jno.txt=new", "insist=touch ran", "run=touch ran", "say=Done.")
        shown = self.at_terminal(["y", "", "no"])
        self.assertEqual([path.name for path in self.folder.glob("*.txt")], ["yes.txt"])
        self.assertFalse(self.has("ran"))
        self.assertIn(f"path: {self.folder}/yes.txt", shown)
        self.assertIn('input: {"command":"touch ran"}', shown)
        self.assertNotIn("\x1b[2J", shown)

    def test_a_request_is_never_sent_again_or_cached(self) -> None:
        self.write("main.algal", TEXT % "max_attempts 3")
        for count, (step, said) in enumerate(
            [("exit", "the agent gives up"), ("fail", "overloaded"), ("stop=max_tokens", "stopped for max_tokens")], 1
        ):
            self.agent("say=Half", step)
            ran = self.algal(RUN, 1)
            self.assertIn(said, ran.stdout + ran.stderr)
            self.assertEqual(len(self.lines("prompts")), count)
        self.agent("say=Done.")
        for _ in range(2):
            self.algal(RUN + " --cache-effects --jobs 4")
        self.assertEqual(len(self.lines("prompts")), 5)

    def test_a_process_waits_for_a_login_and_is_uncertain_after_a_break(self) -> None:
        for step, status in [("login", "suspended"), ("late-login", "suspended"), ("exit", "uncertain")]:
            self.agent(step)
            started = subprocess.run(
                [ALGAL, "process", "start", step, "main.algal"], cwd=self.folder, capture_output=True
            )
            self.assertEqual(b"needs authentication" in started.stderr, status == "suspended")
            self.assertEqual(json.loads(self.algal(f"process inspect {step}").stdout)["process"]["status"], status)
        self.agent("say=Done.")
        self.algal("process schedule")
        listed = self.algal("process list --format text").stdout
        self.assertEqual((listed.count("complete"), listed.count("uncertain")), (2, 1), listed)

    def test_the_agent_dies_with_algal(self) -> None:
        self.agent("hang")
        with subprocess.Popen([ALGAL, *RUN.split()], cwd=self.folder, stdin=subprocess.DEVNULL) as run:
            wait_until(lambda: self.lines("prompts"))
            run.kill()
        wait_until(lambda: not is_running(self.lines("prompts")[0]["pid"]))

    def test_it_gets_only_its_own_credential_and_cannot_pass_that_on(self) -> None:
        others = 'credential_env = "OWN_KEY"\n[executors.other]\ncommand = "true"\ncredential_env = "OTHER_KEY"'
        self.agent("edit=sk-own-12345=x", "say=It is sk-own-12345", more=others)
        ran = self.algal("run main.algal", 1, OWN_KEY="sk-own-12345", OTHER_KEY="sk-other-12345")
        self.assertIn("answered with a credential", ran.stdout)
        self.assertNotIn("sk-own", ran.stdout + ran.stderr)
        self.assertEqual({"OWN_KEY", "OTHER_KEY"} & set(self.lines("prompts")[0]["env"]), {"OWN_KEY"})
