//! Tests made from the receipts of runs with tools, approvals and loops.

use algal_compiler::{Compiler, Dialect, Program};
use algal_contract::{Receipt, value};
use algal_runtime::{MemoryStore, Reply, Runtime, ToolCall};
use algal_testing::{Irreproducible, Subject};

const ENTRY: &str = "main.algal";
const PROGRAM: &str = r#"record Sent { message_id: text }
write tool send(box: cap "mailbox-send", note: text) -> Sent from "mailbox.send.v1"
program main(notes: [text], box: cap "mailbox-send") -> json {
  budget { max_agent_calls: 4 }
  return each note in notes max_items 2 {
    let sent = try { call send using { box, note } } catch { { message_id: "" } }
    let tone = decide "Tone?" using note as choice { calm: "Calm", angry: "Angry" }
    let kept = approve "Keep it?" using note
    yield [sent.message_id, tone.confidence, kept]
  }
}
"#;

fn compiled(text: String) -> (Compiler, Program) {
    let compiler = Compiler::new(vec![(ENTRY, text)]);
    let compilation = compiler.compile(ENTRY, Dialect::Extended);
    (compiler, compilation.program.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics)))
}

fn receipt_of(test: &str) -> Receipt {
    let (compiler, program) = compiled(format!("{PROGRAM}{test}"));
    let verdict =
        Subject { compiler: &compiler, entry: ENTRY, program: &program }.run(&compiler.tests(ENTRY)[0]);
    assert!(verdict.passed(), "{:?}", verdict.faults);
    verdict.receipt.unwrap()
}

#[test]
fn the_written_test_gives_the_very_same_receipt() {
    let recorded = receipt_of(
        r#"test "it" using { notes: ["a", "b"] } {
  answer send with fail, wait, { message_id: "m" }
  answer tone with "calm", { value: "angry", confidence: 0.7, probabilities: { calm: 0.3, angry: 0.7 } }
  answer kept with wait, true, false
  expect result == [["", 1, true], ["m", 0.7, false]]
}"#,
    );
    let (compiler, program) = compiled(PROGRAM.into());
    let test = Subject { compiler: &compiler, entry: ENTRY, program: &program }.reproduce(&recorded).unwrap();
    assert!(test.contains("answer send with fail, { message_id: \"m\" }\n"), "{test}");
    assert_eq!(receipt_of(&test), recorded);
}

#[test]
fn a_run_that_still_waits_is_refused() {
    let (compiler, program) = compiled(PROGRAM.into());
    let tool = &program.tools[0];
    let wait = |_: &ToolCall| Reply::suspend("later").result;
    let runtime = Runtime::new()
        .with_executor(algal_runtime::ScriptedExecutor::new(&value!({})).unwrap())
        .with_tool(&tool.name, tool.signature.clone(), wait);
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    let handle = format!("cap:mailbox-send:{}", value!(null).digest());
    let arguments = value!({ "input": { "notes": ["a"], "box": handle } });
    let receipt = runtime.run(&program.manifest, &arguments, &mut MemoryStore::new()).unwrap();
    let refusal = Subject { compiler: &compiler, entry: ENTRY, program: &program }.reproduce(&receipt);
    assert!(
        matches!(refusal, Err(Irreproducible::Inexpressible(reason)) if reason.contains("still waiting"))
    );
}
