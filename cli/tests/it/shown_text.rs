//! A person sees every character of what they approve, and a file or a pipe gets every character of a value.

use std::io::Read;

use algal_contract::{Value, json, value};

use crate::sandbox::{Sandbox, at, pure, terminal, text_at};

const HIDING: &str = "a\u{e0070}\u{200b}\u{200f}\u{202e}\u{fe01}\u{ad}\u{3164}\u{85}\u{2028}b";
const SPELLED: &str = "a<U+E0070><U+200B><U+200F><U+202E><U+FE01><U+00AD><U+3164><U+0085><U+2028>b";
const ORDINARY: &str = "שלום 日本語 می\u{200c}خواهم 👩\u{200d}💻";
const CONTROLS: &str = "\0\x0c\x1b[31m\x7f\r \r\n\n";

/// What a terminal is sent, with its line ends as they were written.
fn at_terminal(sandbox: &Sandbox, line: &str) -> String {
    let (mut screen, terminal) = terminal();
    let mut child = sandbox.command(line).env("NO_COLOR", "1").stdout(terminal).spawn().unwrap();
    let mut shown = Vec::new();
    _ = screen.read_to_end(&mut shown);
    assert!(child.wait().unwrap().success(), "{line}");
    String::from_utf8(shown).unwrap().replace("\r\n", "\n")
}

#[track_caller]
fn assert_shows(shown: &str, parts: &[&str]) {
    assert!(
        !shown.contains(|c: char| !c.is_ascii() && HIDING.contains(c) || "\r\x1b\x7f".contains(c)),
        "{shown:?}"
    );
    for part in parts {
        assert!(shown.contains(part), "no `{part}` in:\n{shown}");
    }
}

fn write_args(sandbox: &Sandbox, x: impl Into<Value>) {
    sandbox.write("args.json", value!({ "input": { "x": x.into() } }).canonical());
}

/// A program that asks twice.
fn asking(plan: impl Into<Value>) -> Sandbox {
    let sandbox = Sandbox::new();
    let ask = format!("approve \"Send {HIDING}?\" using x");
    let budget = "budget { max_agent_calls: 2 }";
    sandbox.write(
        "p.algal",
        format!("program p(x: json) -> json {{\n{budget}\nlet a = {ask}\nlet b = {ask}\nreturn a && b\n}}"),
    );
    write_args(&sandbox, plan);
    sandbox
}

const START: &str = "algal process start one p.algal --args args.json";

#[test]
fn a_question_a_proposal_and_its_keys_hide_nothing() {
    let sandbox = asking(algal_contract::Map::new().with(HIDING, value!([HIDING, ORDINARY])));
    let (question, key, item) =
        (format!("Send {SPELLED}?"), format!("\"{SPELLED}\": ["), format!("\"{SPELLED}\","));
    let expected = [&question, &key, &item, ORDINARY];
    assert_shows(&at_terminal(&sandbox, START), &expected);
    let proposal = text_at(&sandbox.run("algal process pending", 0).json(), "pending.0.proposal");
    for verb in ["pending", "inspect one", &format!("approve one --proposal {proposal}")] {
        assert_shows(&sandbox.run(&format!("algal process {verb} --format text"), 0).stdout, &expected);
    }
    for line in ["algal diagnose one --format text", "algal report one"] {
        assert_shows(&sandbox.run(line, 0).stdout.replace(r"\u003c", "<"), &[SPELLED]);
    }
}

#[test]
fn a_proposal_of_plain_text_shows_its_controls() {
    let sandbox = asking("pay 9\rpay 1\x1b[8m\r\n<U+200B>\r");
    let expected = "  │ pay 9<U+000D>pay 1<U+001B>[8m\n  │ <U+003C>U+200B><U+000D>\n";
    assert_shows(&at_terminal(&sandbox, START), &[expected]);
}

#[test]
fn json_is_the_same_value_at_a_terminal() {
    let sandbox = asking(format!("{HIDING}{CONTROLS}{ORDINARY}"));
    sandbox.run(START, 0);
    sandbox.write("echo.algal", pure("(x: text) -> text", "x"));
    sandbox.run("algal slot set s args.json", 0);
    let stored = text_at(&sandbox.run("algal store put args.json", 0).json(), "ref");
    for line in [
        "algal process pending --format json",
        "algal process export one",
        "algal run echo.algal --args args.json",
        "algal diagram p.algal --format json",
        "algal slot get s",
        &format!("algal store get {stored}"),
    ] {
        let (shown, piped) = (at_terminal(&sandbox, line), sandbox.run(line, 0).stdout);
        assert_shows(&shown, &[r"a\udb40\udc70\u200b"]);
        assert_eq!(json::parse(shown).unwrap().canonical(), piped.trim_end(), "{line}");
    }
}

#[test]
fn the_demo_hides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("evidence.json", Value::from(algal_contract::Map::new().with(HIDING, 1)).canonical());
    let brief = value!({ "title": HIDING, "summary": ORDINARY, "recommendation": "yes\rno\u{2003}" });
    sandbox.write("answers.json", value!({ "b1-brief": brief }).canonical());
    let expected = [SPELLED, ORDINARY, "yes<U+000D>no<U+2003>"];
    assert_shows(
        &at_terminal(&sandbox, "algal demo start r --evidence evidence.json --responses answers.json"),
        &expected,
    );
    let page = sandbox.read("r/report.html").replace("&lt;", "<").replace("&gt;", ">");
    assert_shows(&page, &[&expected[..], &[&format!("&quot;{SPELLED}&quot;: 1")]].concat());
    assert_eq!(at(&sandbox.run("algal demo inspect r", 0).json(), "proposal.value.title"), HIDING.into());
}

#[test]
fn a_value_is_exact_in_a_pipe_and_masked_at_a_terminal() {
    let (sandbox, text) = (Sandbox::new(), format!("{HIDING}{CONTROLS}"));
    sandbox.write("p.algal", pure("(x: text) -> text", "x"));
    write_args(&sandbox, &text);
    assert!(sandbox.run(&format!("{START} --format text"), 0).stdout.ends_with(&format!("\n{text}\n")));
    sandbox.write("message.json", Value::from(&text).canonical());
    let mailbox = sandbox.run("algal mailbox create box", 0).json();
    for _ in 0..2 {
        sandbox.run(&format!("algal mailbox send {} message.json", text_at(&mailbox, "send")), 0);
    }
    for (line, before) in [
        ("run p.algal --args args.json", ""),
        ("process inspect one", "one: complete, at generation 1 of 64\n\n"),
        (&format!("mailbox receive {}", text_at(&mailbox, "receive")), ""),
    ] {
        let line = format!("algal {line} --format text");
        assert_eq!(sandbox.run(&line, 0).stdout, format!("{before}{text}\n"));
        assert_shows(&at_terminal(&sandbox, &line).replace("\r\n", "\n"), &[SPELLED, "␀␌␛[31m<U+007F>␍ \n"]);
    }
}

#[test]
fn a_written_test_and_a_patch_keep_their_text() {
    let (sandbox, text) = (Sandbox::new(), "a\u{200b}\u{e0070}b");
    let program = pure("(x: text) -> text", &format!("x  +  \"{HIDING}\""));
    sandbox.write("p.algal", &program);
    assert_eq!(sandbox.run("algalc fmt p.algal --diff", 1).stdout.matches(HIDING).count(), 2);
    write_args(&sandbox, text);
    sandbox.write("run.json", sandbox.run("algal run p.algal --args args.json", 0).stdout);
    let test = sandbox.run("algalc test --from-receipt run.json p.algal", 0).stdout;
    assert!(test.contains(text), "{test}");
    sandbox.write("p.algal", program + &test);
    sandbox.run("algalc test p.algal", 0);
}
