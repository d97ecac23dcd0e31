"""Signals, forks, exits and imports, each in an interpreter of its own."""

import signal
import subprocess
import sys
import textwrap
from pathlib import Path

from support import GREET, PATIENCE, PAY, Case

OPENING = "import algal\ngreet = algal.load('main.algal')\n"


class Interpreter(Case):
    def setUp(self) -> None:
        super().setUp()
        self.model = self.endpoint()
        Path("main.algal").write_text(GREET)

    def spawn(self, script: str) -> subprocess.Popen[str]:
        # A shell starts a background job with Ctrl-C ignored.
        heed = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        Path("script.py").write_text(heed + OPENING + textwrap.dedent(script))
        pipe = subprocess.PIPE
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "script.py"]
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self.addCleanup(child.kill)
        return child

    def assert_prints(self, child: subprocess.Popen[str], expected: str) -> None:
        self.assertEqual((*child.communicate(timeout=PATIENCE), child.returncode), (expected, "", 0))

    def test_a_plain_run_imports_nothing_slow(self) -> None:
        script = """
            import sys
            greet.run(name="Ada")
            print({"asyncio", "concurrent", "dataclasses", "inspect", "json", "logging", "pydantic"} & set(sys.modules))
        """
        self.assert_prints(self.spawn(script), "set()\n")

    def test_ctrl_c_stops_a_wait(self) -> None:
        self.model.is_open.clear()
        for call in [
            "greet.run(name='Ada')",
            "greet.with_options(jobs=2).run(name='Ada')",
            "asyncio.run(greet.arun(name='Ada'))",
            "greet.batch([{'name': 'Ada'}])",
        ]:
            child = self.spawn(f"import asyncio\ntry:\n  {call}\nexcept KeyboardInterrupt:\n  print('stopped')")
            self.model.await_request()
            child.send_signal(signal.SIGINT)
            self.assert_prints(child, "stopped\n")

    def test_ctrl_c_stops_a_command_that_stands_for_a_model(self) -> None:
        script = """
            import os
            try:
                algal.load("main.algal", model={"command": f"kill -INT {os.getpid()}; sleep 600"}).run(name="Ada")
            except KeyboardInterrupt:
                print("stopped")
        """
        self.assert_prints(self.spawn(script), "stopped\n")

    def test_a_plain_function_that_was_given_up_does_not_hold_the_exit(self) -> None:
        script = """
            import asyncio, os, threading

            def model(request):
                os.kill(os.getpid(), signal.SIGINT)
                threading.Event().wait()

            greet = algal.load("main.algal", executors={"model": model})
            for call in lambda: greet.batch([{"name": "Ada"}]), lambda: asyncio.run(greet.arun(name="Ada")):
                try:
                    call()
                except KeyboardInterrupt:
                    print("stopped")
        """
        self.assert_prints(self.spawn(script), "stopped\nstopped\n")

    def test_only_a_second_ctrl_c_leaves_a_write(self) -> None:
        script = """
            import asyncio, os

            async def pay(cents):
                os.kill(os.getpid(), signal.SIGINT)
                while not algal.current_call().cancelled:
                    await asyncio.sleep(0.01)
                await asyncio.sleep(0.2)
                print("still writing", flush=True)
                os.kill(os.getpid(), signal.SIGINT)
                await asyncio.Event().wait()

            try:
                algal.load("pay.algal", tools={"pay.v1": pay}).run(cents=5)
            except KeyboardInterrupt:
                print("stopped")
        """
        Path("pay.algal").write_text(PAY)
        self.assert_prints(self.spawn(script), "still writing\nstopped\n")

    def test_ctrl_c_as_a_write_is_handed_to_the_loop_leaves_no_doubt(self) -> None:
        script = """
            import asyncio, threading, warnings

            warnings.simplefilter("ignore")
            hand_over, has_begun = asyncio.run_coroutine_threadsafe, threading.Event()

            async def pay(cents):
                has_begun.set()
                while not algal.current_call().cancelled:
                    await asyncio.sleep(0.01)
                return {"payment_id": "P-1"}

            def just_before(coroutine, loop):
                raise KeyboardInterrupt

            def just_after(coroutine, loop):
                hand_over(coroutine, loop)
                has_begun.wait()
                raise KeyboardInterrupt

            program = algal.load("pay.algal", tools={"pay.v1": pay})
            for name, asyncio.run_coroutine_threadsafe in ("before", just_before), ("after", just_after):
                try:
                    program.start(name, cents=5)
                except KeyboardInterrupt:
                    print(has_begun.is_set(), program.project.processes.inspect(name).status)
        """
        Path("pay.algal").write_text(PAY)
        self.assert_prints(self.spawn(script), "False suspended\nTrue suspended\n")

    def test_a_handler_that_does_not_raise_is_run_and_stops_nothing(self) -> None:
        script = """
            signal.signal(signal.SIGUSR1, lambda *_: print("heard", flush=True))
            print(greet.run(name="Ada").result)
        """
        self.model.is_open.clear()
        child = self.spawn(script)
        self.model.await_request()
        child.send_signal(signal.SIGUSR1)
        self.assertEqual(child.stdout and child.stdout.readline(), "heard\n")
        self.model.is_open.set()
        self.assert_prints(child, "Hello there\n")

    def test_an_interruption_at_any_moment_leaves_nothing_waiting(self) -> None:
        script = """
            import logging, random
            logging.disable()
            open("pay.algal", "w").write('''record Paid { ok: boolean }
            write tool pay() -> Paid from "pay.v1"
            program once() -> Paid { budget { max_agent_calls: 0 } return call pay using {} }''')
            once = algal.load("pay.algal", tools={"pay.v1": lambda: {"ok": True}})
            once.run()
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            for _ in range(500):
                try:
                    signal.setitimer(signal.ITIMER_REAL, random.uniform(0.0001, 0.003))
                    while True:
                        once.run()
                except KeyboardInterrupt:
                    pass
            print(once.run().result)
        """
        self.assert_prints(self.spawn(script), "{'ok': True}\n")

    def test_a_program_that_has_run_works_on_both_sides_of_a_fork(self) -> None:
        script = """
            import asyncio, multiprocessing

            async def own(request):
                return "Hi"

            local = algal.load("main.algal", executors={"own": own})

            def work(name):
                runs = greet.run(name=name), asyncio.run(greet.arun(name=name)), local.run(name=name)
                return [run.result for run in runs], greet.start(name, name=name).status

            first = work("before")
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(pool.map(work, ["a", "b", "c"]) == [first] * 3, work("after") == first)
            print(len(greet.processes.list()))
        """
        self.assert_prints(self.spawn(script), "True True\n5\n")

    def test_a_child_keeps_its_processes_when_its_parent_exits(self) -> None:
        script = """
            import os, sys
            greet.start("parent", name="Ada")
            (begun, begin), (orphaned, alive) = os.pipe(), os.pipe()
            if os.fork():
                os.read(begun, 1)
                sys.exit()
            os.close(alive)
            greet.start("early", name="Ada")
            os.write(begin, b".")
            os.read(orphaned, 1)
            greet.start("late", name="Ada")
            os._exit(0)
        """
        self.assert_prints(self.spawn(script), "")
        self.assert_prints(self.spawn("print(*(it.name for it in greet.processes.list()))"), "early late parent\n")

    def test_exiting_with_runs_under_way_is_quiet(self) -> None:
        script = """
            import asyncio, threading

            def run_for_ever(program):
                while True:
                    program.run(name="Ada")

            busy = algal.load("main.algal", executors={"own": lambda _: "Hi"})
            for program in greet, busy, busy:
                threading.Thread(target=run_for_ever, args=(program,), daemon=True).start()
            stream = greet.stream(name="Ada")
            input()
        """
        self.model.is_open.clear()
        for _ in range(3):
            child = self.spawn(script)
            self.model.await_request()
            self.model.await_request()
            self.assertEqual((*child.communicate("\n", PATIENCE), child.returncode), ("", "", 0))
