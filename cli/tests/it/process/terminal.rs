//! A plain `run` asks at the prompt.

use std::io::{Read, Write};
use std::process::Stdio;

use super::*;
use crate::sandbox::terminal;
use crate::waiting::with_enough_time;

/// Runs the notice at a terminal at which `typed` is typed, and gives the screen and the receipt.
fn run_typing(sandbox: &Sandbox, typed: &str) -> (String, Value) {
    type_into(sandbox, "algal run main.algal --arg topic=pier --tools tools.json", typed)
}

fn type_into(sandbox: &Sandbox, line: &str, typed: &str) -> (String, Value) {
    let (mut screen, terminal) = terminal();
    sandbox.write(
        "algal.toml",
        "[executors.model]\ncommand = \"cat > /dev/null; echo '\\\"Pier closed.\\\"'\"\n",
    );
    let mut command = sandbox.command(line);
    command.stdin(terminal.try_clone().unwrap()).stderr(terminal).stdout(Stdio::piped());
    let child = command.spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    screen.write_all(typed.as_bytes()).unwrap();
    _ = screen.read_to_end(&mut shown);
    (String::from_utf8(shown).unwrap(), json::parse(child.wait_with_output().unwrap().stdout).unwrap())
}

#[test]
fn run_asks_until_it_is_answered() {
    for (typed, outcome, questions, writes) in
        [("maybe\nyes\n", "complete", 2, 2), ("deny\n", "complete", 1, 1), ("\x04", "suspended", 1, 1)]
    {
        let sandbox = project(NOTICE);
        let (shown, receipt) = run_typing(&sandbox, typed);
        assert_holds(&shown, &[r#""draft": "Pier closed.""#]);
        assert_eq!(shown.matches("Publish this notice? [approve/deny]").count(), questions, "{shown}");
        assert_eq!((text_at(&receipt, "outcome").as_str(), posts(&sandbox).len()), (outcome, writes));
    }
}

#[test]
fn the_time_counts_at_the_prompt_too() {
    let ask = |within: &str, typed| {
        let line = format!("algal run gate.json --arg context=Hello --arg within={within}");
        type_into(&deadlines::gate(""), &line, typed)
    };
    let unanswered = with_enough_time(|limit| {
        Some(ask(&format!("{limit}ms"), "")).filter(|it| it.0.contains("[approve/deny]"))
    });
    for ((shown, receipt), label) in [(ask("1h", "expired\ny\n"), "approve"), (unanswered, "expired")] {
        assert_holds(&shown, &["│ Hello", "expires at 2", "Send? [approve/deny]"]);
        assert_eq!(text_at(&receipt, "effects.0.output"), label);
    }
}
