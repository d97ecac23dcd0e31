"""`algal acp` as the agent of an editor that the SDK speaks for: tools, approvals, and writes that are cut off."""

import asyncio
import contextlib
from typing import Any

import acp
from editor import Editor, Served, until

NOTICE = """record Done { ok: boolean }
read tool look(line: text) -> Done from "look.v1"
write tool post(line: text) -> Done from "post.v1"

program notice(line: text) -> text {
  budget { max_agent_calls: 2 }
  let seen = call look using { line }
  let approved = approve "Post this?" using line %s
  return if seen.ok && approved {
    let posted = call post using { line }
    yield generate "Report." using posted
  } else { "Declined" }
}"""
ASKS = 'program p(task: text) -> text { budget { max_agent_calls: 1 } return generate "Do it." using task %s }'
TOOLS = """[tools."look.v1"]
effect = "read"
command = '''cat > /dev/null; echo '{"ok": true}' '''
[tools."post.v1"]
effect = "write"
command = '''cat >> posts; echo >> posts; while [ -e hold ]; do sleep 0.02; done; echo '{"ok": true}' '''
"""


class Writes(Served):
    async def serve(self, *steps: str, clause: str = "", source: str = NOTICE) -> tuple[Editor, str]:
        self.write("main.algal", source % clause)
        self.agent(*steps, "say=Posted.", more=TOOLS)
        editor = await self.editor()
        return editor, await editor.begin()

    def posts(self) -> int:
        return (self.folder / "posts").read_text().count("idempotencyKey") if self.has("posts") else 0

    async def begin_write(self, editor: Editor, session: str) -> asyncio.Task[Any]:
        """The turn, once its write is under way. That lasts until the file `hold` goes."""
        self.write("hold", "")
        editor.choices.put_nowait("allow_once")
        turn = editor.prompt(session, "Closed")
        await until(self.posts)
        return turn

    async def test_an_approval_is_a_permission_request_and_calls_are_shown(self) -> None:
        editor, session = await self.serve()
        editor.choices.put_nowait("reject_once")
        self.verify(await editor.prompt(session, "Closed\u202e ```"))
        [(call, options)] = editor.questions
        self.assertEqual([option.kind for option in options], ["allow_once", "reject_once"])
        self.assertRegex(call.content[0].content.text, "^````\nClosed[ -~⟨⟩]*202[Ee].* ```\n````$")
        self.assertEqual((self.posts(), editor.chunks(session)[0]), (0, "Declined"))

        editor.choices.put_nowait("allow_once")
        self.verify(await editor.prompt(session, "Open"))
        look, post = (["look.v1", "in_progress", "completed"], ["post.v1", "in_progress", "completed"])
        denied, approved = (["Post this?", "pending", status] for status in ("failed", "completed"))
        self.assertEqual((self.posts(), editor.calls()), (1, [look, denied, look, approved, post]))

        no, yes = (["Post this?", "in_progress", status] for status in ("failed", "completed"))
        again = await self.editor()
        await again.load(session)
        self.assertEqual((self.posts(), again.calls(), again.questions), (1, [look, no, look, yes, post], []))

    async def test_cancelling_ends_the_wait_for_an_approval_and_a_late_yes_does_nothing(self) -> None:
        editor, session = await self.serve()
        turn = editor.prompt(session, "Closed")
        await until(lambda: editor.questions)
        await editor.connection.cancel(session_id=session)
        self.assertEqual((await turn).stop_reason, "cancelled")
        self.verify(await turn, "suspended")

        for choice in ("allow_once", None):
            editor.choices.put_nowait(choice)
        self.assertEqual((await editor.prompt(session, "Closed")).stop_reason, "cancelled")
        editor.choices.put_nowait("an option that was not offered")
        with self.assertRaisesRegex(acp.RequestError, "no answer"):
            await editor.prompt(session, "Closed")
        self.assertEqual(self.posts(), 0)

    async def test_an_approval_expires(self) -> None:
        editor, session = await self.serve(clause='within "1s"')
        self.verify(await editor.prompt(session, "Closed"))
        self.assertEqual((self.posts(), editor.chunks(session)[0]), (0, "Declined"))

    async def test_the_editor_answers_a_coding_agent(self) -> None:
        editor, session = await self.serve("edit=yes.txt=new", "edit=no.txt=new")
        for choice in ("allow_once", "allow_once", "reject_once"):
            editor.choices.put_nowait(choice)
        await editor.prompt(session, "Closed")
        self.assertEqual([call.title for call, _ in editor.questions[1:]], ["Write yes.txt", "Write no.txt"])
        self.assertEqual((self.has("yes.txt"), self.has("no.txt")), (True, False))
        self.assertIn("\n+new", editor.questions[1][0].content[0].content.text)

    async def test_what_a_coding_agent_was_allowed_is_not_repeated_unasked(self) -> None:
        editor, session = await self.serve("edit=a.txt=new", "exit", source=ASKS)
        # The second turn is allowed, and fails before it changes anything.
        for choices in (["allow_once"], ["allow_once", "reject_once"]):
            for choice in choices:
                editor.choices.put_nowait(choice)
            with self.assertRaisesRegex(acp.RequestError, "broke off"):
                await editor.prompt(session, "Mend")
        editor.choices.put_nowait("reject_once")
        self.assertEqual((await editor.prompt(session, "Mend")).stop_reason, "cancelled")
        self.assertIn("Write a.txt may or may not", editor.questions[-1][0].content[0].content.text)

    async def test_a_last_write_that_outlasts_a_cancel_is_not_repeated_unasked(self) -> None:
        editor, session = await self.serve(source=NOTICE.replace('generate "Report." using posted', "to_text(posted)"))
        turn = await self.begin_write(editor, session)
        await editor.connection.cancel(session_id=session)
        await editor.begin()
        (self.folder / "hold").unlink()
        self.assertEqual((await turn).stop_reason, "cancelled")
        editor.choices.put_nowait("reject_once")
        await editor.prompt(session, "Closed")
        self.assertIn("may repeat the writes", editor.questions[-1][0].title)

    async def test_a_write_outlasts_a_cancel_and_is_not_repeated_unasked(self) -> None:
        editor, session = await self.serve()
        turn = await self.begin_write(editor, session)
        await editor.connection.cancel(session_id=session)
        # Messages are taken in order, so the cancellation has been heard once this is answered.
        await editor.begin()
        (self.folder / "hold").unlink()
        self.assertEqual((await turn).stop_reason, "cancelled")
        self.assertIn('post.v1 took effect, with {"line":"Closed"}', editor.text(session))

        editor.choices.put_nowait("reject_once")
        self.assertEqual((await editor.prompt(session, "Closed")).stop_reason, "cancelled")
        self.assertIn("may repeat the writes", editor.questions[-1][0].title)
        self.assertEqual(self.posts(), 1)

    async def test_a_write_that_a_kill_cuts_off_is_on_record_and_is_not_repeated_unasked(self) -> None:
        editor, session = await self.serve()
        turn = await self.begin_write(editor, session)
        editor.process.kill()
        with contextlib.suppress(ConnectionError, acp.RequestError):
            await turn
        (self.folder / "hold").unlink()

        again = await self.editor()
        await again.load(session)
        self.assertIn("post.v1 may or may not have taken effect", again.text(session))
        again.choices.put_nowait("reject_once")
        await again.prompt(session, "Closed")
        self.assertEqual(self.posts(), 1)
        for _ in range(2):
            again.choices.put_nowait("allow_once")
        self.verify(await again.prompt(session, "Closed"))
        self.assertEqual(self.posts(), 2)

    async def test_when_the_editor_leaves_a_write_is_finished_and_stored(self) -> None:
        editor, session = await self.serve()
        turn = await self.begin_write(editor, session)
        assert editor.process.stdin
        editor.process.stdin.close()
        await editor.process.stdin.wait_closed()
        (self.folder / "hold").unlink()
        with contextlib.suppress(ConnectionError, acp.RequestError):
            await turn
        self.assertEqual(await editor.process.wait(), 0)

        again = await self.editor()
        await again.load(session)
        self.assertEqual((self.posts(), again.calls()[-1]), (1, ["post.v1", "in_progress", "completed"]))
        self.assertIn("Receipt: ", again.text(session))
