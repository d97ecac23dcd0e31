"""`algal acp` as the agent of an editor that the SDK speaks for: prompts, text and sessions."""

import contextlib
import json
import sqlite3
from typing import Any

import acp
from acp import schema
from editor import Editor, Served, until
from project import is_running

MESSAGE = 'record Message { role: text in ["user", "assistant"], content: text }\n'
CHAT = """program p(history: [Message], shop: text = "Pier") -> text {
  budget { max_agent_calls: 1 }
  let reply = generate "Help." using shop history history
  return trim(reply)
}"""
TWO_STEPS = """program p(question: text) -> text {
  budget { max_agent_calls: 2 }
  let draft = generate "Draft." using question
  let better = generate "Improve." using draft
  return upper(better)
}"""
MIRROR = """program p(question: text, history: [Message]) -> json {
  budget { max_agent_calls: 0 }
  return { asked: len(question), earlier: len(history) }
}"""
ECHO = "program p(question: text) -> text { budget { max_agent_calls: 0 } return question }"


class Conversations(Served):
    async def serve(self, source: str, flags: str = "") -> tuple[Editor, str]:
        self.write("main.algal", (MESSAGE if "[Message]" in source else "") + source)
        editor = await self.editor(flags)
        return editor, await editor.begin()

    def history(self, response: Any) -> list[str]:
        address = response.field_meta["receiptDigest"]
        with contextlib.closing(sqlite3.connect(self.folder / ".algal/sqlite/store.db")) as store:
            [(body,)] = store.execute("SELECT body FROM objects WHERE digest = ?", [address])
        receipt = json.loads(body)
        return [message["content"] for message in receipt["args"]["input"]["history"]]

    async def test_text_streams_once_and_the_reply_carries_its_receipt(self) -> None:
        self.agent("say=We open at nine. ")
        editor, session = await self.serve(CHAT)
        response = await editor.prompt(session, "When?")
        self.assertEqual(response.stop_reason, "end_turn")
        self.assertEqual(editor.chunks(session)[:2], ["We ", "ope"])
        self.assertEqual(editor.text(session), f"We open at nine. \n\nReceipt: `{self.verify(response)}`")

    async def test_a_draft_is_a_thought_and_a_changed_answer_is_shown_once(self) -> None:
        self.agent("say=tide")
        editor, session = await self.serve(TWO_STEPS)
        await editor.prompt(session, "When?")
        self.assertEqual(editor.text(session, "agent_thought_chunk"), "tide\n\ntide")
        self.assertRegex(editor.text(session), "^TIDE\n\nReceipt")

    async def test_a_conversation_goes_on_after_a_restart_without_its_failed_turn(self) -> None:
        self.write("answers.json", '{"reply": ["One.", 2, "Three."]}')
        editor, session = await self.serve(CHAT, "--responses answers.json")
        await editor.prompt(session, "a")
        with self.assertRaisesRegex(acp.RequestError, r"main\.algal:4") as failure:
            await editor.prompt(session, "b")
        self.algal(f"verify {failure.exception.data['receiptDigest']} main.algal")
        await editor.prompt(session, "c")
        editor.process.kill()

        again = await self.editor("--responses answers.json")
        await again.load(session)
        self.assertEqual(again.chunks(session, "user_message_chunk"), ["a", "b", "c"])
        self.assertEqual(again.text(session), editor.text(session))
        self.assertEqual(self.history(await again.prompt(session, "d")), ["a", "One.", "c", "Three.", "d"])

    async def test_a_long_conversation_is_compacted_and_a_long_prompt_is_refused(self) -> None:
        self.write("answers.json", '{"reply": "Noted."}')
        editor, session = await self.serve(CHAT, "--responses answers.json")
        await editor.prompt(session, "The pier")
        for letter in "abcdef":
            response = await editor.prompt(session, letter * 20_000)
        asked = self.history(response)[::2]
        self.assertEqual((asked[0], asked[-2:]), ("The pier", ["e" * 20_000, "f" * 20_000]))
        self.assertEqual(asked[1], "a" * 1500 + "\n[18500 more bytes are left out]")
        self.assertIn("shortened", editor.text(session, "agent_thought_chunk"))
        for letter in "ghijklmnopqrstuvwxyzABCDEFGHIJ":
            response = await editor.prompt(session, letter * 3000)
        self.assertEqual((self.history(response)[-1][0], "The pier" in self.history(response)), ("J", False))
        for size, words in [(200_000, "too long"), (300_000, "the limit is 262144")]:
            with self.assertRaisesRegex(acp.RequestError, words):
                await editor.prompt(session, "x" * size)

    async def test_a_prompt_fills_a_text_parameter_beside_the_earlier_turns(self) -> None:
        editor, session = await self.serve(MIRROR)
        self.assertEqual(self.history(await editor.prompt(session, "abc")), [])
        self.assertEqual(self.history(await editor.prompt(session, "d")), ["abc", '{"asked":3,"earlier":0}'])
        self.assertIn('```json\n{\n  "asked": 1,\n  "earlier": 2\n}\n```', editor.text(session))

    async def test_mentions_stay_in_their_sentence(self) -> None:
        editor, session = await self.serve(ECHO)
        link = schema.ResourceContentBlock(name="a.rs", uri="file:///src/a.rs")
        contents = schema.TextResourceContents(uri="file:///src/b.md#L2:3", text="```\nb\n```\n")
        blob = schema.BlobResourceContents(uri="file:///c.bin", blob="AAAA")
        embedded = [schema.EmbeddedResourceContentBlock(resource=it) for it in (contents, blob)]
        await editor.prompt(session, "Compare ", link, " with ", embedded[0], " and ", embedded[1], ".")
        self.assertEqual(
            editor.chunks(session)[0],
            "Compare [a.rs](file:///src/a.rs) with [b.md#L2:3](file:///src/b.md#L2:3) and [c.bin](file:///c.bin)."
            "\n\nfile:///src/b.md#L2:3:\n````\n```\nb\n```\n````\n\nfile:///c.bin is not text, and is left out.",
        )
        with self.assertRaisesRegex(acp.RequestError, "no image"):
            await editor.prompt(session, schema.ImageContentBlock(data="AAAA", mime_type="image/png"))

    async def test_one_session_is_cancelled_and_another_goes_on(self) -> None:
        self.agent("say=Well", "hang")
        editor, first = await self.serve(CHAT)
        second = await editor.begin()
        turns = [editor.prompt(session, session) for session in (first, second)]
        await until(lambda: editor.text(first) == editor.text(second) == "Well")
        with self.assertRaisesRegex(acp.RequestError, "still running"):
            await editor.prompt(first, "And?")

        await editor.connection.cancel(session_id=first)
        self.assertEqual((await turns[0]).stop_reason, "cancelled")
        self.verify(await turns[0], "suspended")
        [ended, waiting] = sorted(self.lines("prompts"), key=lambda it: second in it["prompt"])
        await until(lambda: not is_running(ended["pid"]))
        self.assertTrue(is_running(waiting["pid"]) and not turns[1].done())

        other = await self.editor()
        await other.load(second)
        with self.assertRaisesRegex(acp.RequestError, "another editor"):
            await other.prompt(second, "And?")
        await editor.connection.cancel(session_id=second)
        await turns[1]

    async def test_two_editors_take_turns_in_one_conversation(self) -> None:
        editor, session = await self.serve(MIRROR)
        other = await self.editor()
        await other.load(session)
        await editor.prompt(session, "a")
        await other.prompt(session, "b")
        self.assertEqual(self.history(await editor.prompt(session, "c"))[::2], ["a", "b"])
