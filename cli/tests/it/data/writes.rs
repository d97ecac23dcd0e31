//! Batches that write, or wait for a person.
#![cfg(unix)]

use algal_contract::value;

use super::{column, lines, words};
use crate::sandbox::{Sandbox, text_at};

const BATCH: &str = "algal batch main.algal --rows rows.csv --out out.jsonl --jobs 1";

/// `send` logs its input, after `before` and before `after`.
fn project(body: &str, before: &str, after: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let declarations = "record Sent { ok: boolean }\nwrite tool send(word: text) -> Sent from \"send.v1\"";
    sandbox.write("main.algal", format!("{declarations}\nprogram p(word: text) -> boolean {{\n{body}\n}}\n"));
    let script = format!(
        "word=$(grep -o '\"w[0-9]\"'); {before}; echo $word >> sent; {after}; echo '{{\"ok\": true}}'"
    );
    sandbox.write("send.sh", script);
    sandbox.write("algal.toml", "[tools.\"send.v1\"]\ncommand = \". ./send.sh\"\neffect = \"write\"\n");
    sandbox.write("rows.csv", words(3));
    sandbox
}

fn sent(sandbox: &Sandbox) -> String {
    sandbox.read("sent").replace(['"', '\n'], "")
}

const SENDS: &str = "budget { max_agent_calls: 0 }\nlet sent = call send using { word }\nreturn sent.ok";

#[test]
fn a_write_that_a_kill_cut_off_is_never_made_again() {
    let sandbox = project(SENDS, ":", r#"if [ $word = '"w2"' ]; then echo > reached; sleep 60; fi"#);
    assert!(sandbox.spawner("mkfifo").arg("reached").status().unwrap().success());
    let mut batch = sandbox.command(BATCH).spawn().unwrap();
    sandbox.read("reached");
    batch.kill().and_then(|()| batch.wait()).unwrap();

    for flag in ["", "--retry-failed"] {
        let ran = sandbox.run(&format!("{BATCH} {flag}"), 1);
        assert!(
            ran.stderr.contains("row 2 (line 3): a call may or may not have been made"),
            "{}",
            ran.stderr
        );
        assert_eq!(
            (sent(&sandbox), column(&sandbox, "outcome")),
            ("w1w2w3".into(), value!(["complete", "uncertain", "complete"]))
        );
    }
    let process = text_at(&lines(&sandbox, "out.jsonl")[1], "process");
    sandbox.run(&format!(r#"algal process settle {process} --done {{"ok":true}}"#), 0);
    sandbox.run(BATCH, 0);
    assert_eq!((sent(&sandbox), column(&sandbox, "result")), ("w1w2w3".into(), value!([true, true, true])));
}

#[test]
fn a_retry_takes_a_write_that_failed_and_not_a_row_that_failed_after_one() {
    let body = SENDS.replace("return", "assert word != \"w3\" else \"Too late.\"\nreturn");
    let body = body.replace("word != ", "sent.ok && word != ");
    let sandbox = project(&body, r#"if [ $word = '"w2"' ] && [ ! -e mended ]; then exit 1; fi"#, ":");
    sandbox.run(BATCH, 1);
    sandbox.run(&format!("{BATCH} --retry-failed"), 1);
    assert_eq!(sent(&sandbox), "w1w3");
    sandbox.write("mended", "");
    let ran = sandbox.run(&format!("{BATCH} --retry-failed"), 1);
    assert!(ran.stderr.contains("Too late.; not run again, since it has made a write"), "{}", ran.stderr);
    assert_eq!(
        (sent(&sandbox), column(&sandbox, "outcome")),
        ("w1w3w2".into(), value!(["complete", "complete", "failed"]))
    );
}

#[test]
fn a_write_that_was_settled_as_done_is_not_made_again_by_a_retry() {
    let body = SENDS.replace("return", "assert sent.ok else \"Refused.\"\nreturn");
    let sandbox = project(&body, ":", "[ -e mended ] || kill -9 $$");
    sandbox.write("rows.csv", words(1));
    sandbox.run(BATCH, 1);
    let process = text_at(&lines(&sandbox, "out.jsonl")[0], "process");
    sandbox.run(&format!(r#"algal process settle {process} --done {{"ok":false}}"#), 1);
    sandbox.write("mended", "");
    for _ in 0..2 {
        let ran = sandbox.run(&format!("{BATCH} --retry-failed"), 1);
        assert!(ran.stderr.contains("not run again, since it has made a write"), "{}", ran.stderr);
    }
    assert_eq!((sent(&sandbox), column(&sandbox, "outcome")), ("w1".into(), value!(["failed"])));
}

#[test]
fn a_change_that_would_make_every_row_a_new_one_is_refused() {
    let sandbox = project(SENDS, ":", ":");
    sandbox.write("rows.csv", "word,lang\nw1,en\n");
    sandbox.run(BATCH, 0);
    let source = sandbox.read("main.algal");
    sandbox.write("main.algal", source.replace("p(word: text)", "p(word: text, tone: text = \"\")"));
    sandbox.run(&format!("{BATCH} --retry-failed"), 0);
    sandbox.refuses(&format!("{BATCH} --arg tone=warm"), "IO_FAILED", &["each write would be made again"]);
    sandbox.write("main.algal", source.replace("p(word: text)", "p(word: text, lang: text = \"\")"));
    sandbox.refuses(&format!("{BATCH} --retry-failed"), "IO_FAILED", &["each write would be made again"]);
    assert_eq!(sent(&sandbox), "w1");
}

#[test]
fn a_row_waits_for_its_approval_while_the_others_go_on() {
    let body = r#"budget { max_agent_calls: 1 }
        let ok = if word == "w2" { approve "Send it?" using word } else { true }
        let sent = if ok { call send using { word } } else { { ok: false } }
        return sent.ok"#;
    let sandbox = project(body, ":", ":");
    assert!(sandbox.run(BATCH, 1).stdout.contains("2 complete, 1 waiting"));
    let pending = sandbox.run("algal process pending --json", 0).stdout;
    let process = text_at(&lines(&sandbox, "out.jsonl")[1], "process");
    assert!(pending.contains(&process) && sent(&sandbox) == "w1w3", "{pending}");
    let proposal = crate::sandbox::at(&algal_contract::json::parse(&pending).unwrap(), "pending.0.proposal");
    sandbox.run(&format!("algal process approve {process} --proposal {}", proposal.as_str().unwrap()), 0);
    sandbox.run(BATCH, 0);
    assert_eq!(sent(&sandbox), "w1w3w2");
}
