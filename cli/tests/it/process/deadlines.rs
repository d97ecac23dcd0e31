//! `approve … within`.

use std::thread::sleep;
use std::time::Duration;

use algal::process::Time;

use super::*;
use crate::sandbox::{at, manifest};
use crate::waiting::with_enough_time;

/// What `approve "Send?" using "Hello" within time` compiles to, with the label as its result.
pub(super) fn gate(route: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let cells = format!(
        r#""cells": [
        {{"id": "input", "kind": "input", "outputs": {{"context": "text", "within": "text"}}}},
        {{"id": "ask", "kind": "gate", "inputs": {{"context": "text", "within": "text"}}, "prompt": "Send?", {route}
          "view": {{"inputs": ["context", "within"]}}, "output": {{"kind": "choice", "labels": ["approve", "deny", "expired"]}}}}],
        "edges": [{{"from": {{"cell": "input", "port": "context"}}, "to": {{"cell": "ask", "port": "context"}}}},
          {{"from": {{"cell": "input", "port": "within"}}, "to": {{"cell": "ask", "port": "within"}}}}],
        "interface": {{"inputs": {{}}, "outputs": {{"label": {{"cell": "ask", "port": "out"}}}}}}"#
    );
    sandbox.write("gate.json", manifest(&cells));
    sandbox
}

fn start(within: &str) -> String {
    format!("algal process start notice gate.json --arg context=Hello --arg within={within}")
}

fn decide(verb: &str, started: &Value) -> String {
    format!("algal process {verb} notice --proposal {}", text_at(started, "pending.proposal"))
}

fn label(sandbox: &Sandbox) -> String {
    let shown = sandbox.run("algal process inspect notice --format text", 0).stdout;
    shown.lines().last().unwrap().into()
}

fn outlast(deadline: &str) {
    while Time::now().to_string().as_str() <= deadline {
        sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_decision_in_time_stands_and_the_deadline_never_moves() {
    let sandbox = gate("");
    let started = sandbox.run(&start("48h"), 0).json();
    let deadline = text_at(&started, "pending.deadline");
    assert_eq!(text_at(&started, "pending.subject"), "Hello");
    assert_eq!(at(&sandbox.run("algal process schedule", 0).json(), "ticks"), 0.into());
    assert_eq!(at(&sandbox.run("algal process tick notice", 0).json(), "digest"), at(&started, "digest"));
    let shown = sandbox.run("algal process pending --format text", 0).stdout;
    assert_holds(&shown, &[&format!("expires at {deadline}\n  proposal:\n  │ Hello\n  to approve")]);
    sandbox.run(&decide("deny", &started), 0);
    assert_eq!(label(&sandbox), "deny");
}

#[test]
fn a_late_decision_is_refused_before_and_after_the_expiry_is_recorded() {
    let sandbox = gate("");
    let started = sandbox.run(&start("1s"), 0).json();
    let deadline = text_at(&started, "pending.deadline");
    outlast(&deadline);
    for verb in ["approve", "deny"] {
        sandbox.refuses(&decide(verb, &started), "CAPABILITY_DENIED", &["expired at", &deadline]);
    }
    assert_eq!(at(&sandbox.run("algal process pending", 0).json(), "pending.0.expired"), true.into());
    assert_eq!(at(&sandbox.run("algal process schedule", 0).json(), "ticks"), 1.into());
    sandbox.refuses(&decide("approve", &started), "CAPABILITY_DENIED", &["has expired"]);
    assert_eq!(label(&sandbox), "expired");
    let events = sandbox.run("algal process tail notice --format text", 0).stdout;
    assert_eq!(events.matches(&format!("notice  expired at {deadline}")).count(), 1, "{events}");
    sandbox.run("algal process verify notice", 0);
    sandbox.run("algal store check", 0);
}

#[test]
fn an_approval_and_a_worker_never_both_win() {
    for early in [0, 10, 20, 40, 80] {
        let sandbox = gate("");
        let started = sandbox.run(&start("500ms"), 0).json();
        let due = sandbox.store().read(|tx| tx.cell("SELECT due_at FROM processes", [])).unwrap().unwrap();
        let mut worker = sandbox.command("algal worker").stdout(std::process::Stdio::null()).spawn().unwrap();
        sleep(Time::now().until(Time(due)).saturating_sub(Duration::from_millis(early)));
        let is_approved = sandbox.command(&decide("approve", &started)).output().unwrap().status.success();
        let events = sandbox.run("algal process tail notice --format text", 0).stdout;
        worker.kill().and_then(|()| worker.wait()).unwrap();
        assert_eq!(label(&sandbox), if is_approved { "approve" } else { "expired" });
        assert_eq!(
            [events.contains("  approved"), events.contains("  expired")],
            [is_approved, !is_approved]
        );
    }
}

#[test]
fn a_routed_executor_has_only_so_long() {
    let routed = || gate(r#""route": {"provider": "desk"},"#);
    let (sandbox, run) = (routed(), "algal run gate.json --arg context=Hello --arg within=200ms");
    sandbox.write("silent.json", r#"{"desk": "sleep 100; touch awaited"}"#);
    assert_eq!(sandbox.run(&format!("{run} --executors silent.json --format text"), 0).stdout, "expired\n");
    assert!(!sandbox.path("awaited").exists());

    let (sandbox, deadline) = with_enough_time(|limit| {
        let (sandbox, start) = (routed(), start(&format!("{limit}ms")));
        sandbox.write("later.json", r#"{"desk": "exit 75"}"#);
        let shown = sandbox.run(&format!("{start} --executors later.json --format text"), 0).stdout;
        Some((sandbox, shown.split_once("expires at ")?.1[..24].to_owned()))
    });
    sandbox.run("algal process schedule", 0);
    outlast(&deadline);
    sandbox.run("algal process schedule", 0);
    assert_eq!(label(&sandbox), "expired");
}

#[test]
fn a_plain_run_keeps_its_deadline_through_each_resume_and_takes_no_late_approval() {
    let sandbox = gate(r#""route": {"provider": "desk"},"#);
    sandbox.write("later.json", r#"{"desk": "exit 75"}"#);
    sandbox.write("yes.json", r#"{"desk": "touch asked; echo '\"approve\"'"}"#);
    sandbox.write("script.json", r#"{"ask": "approve"}"#);
    let suspend = |command: &str| {
        let printed =
            sandbox.command(&format!("algal {command} --executors later.json")).output().unwrap().stdout;
        sandbox.write("paused.json", &printed);
        let receipt = json::parse(printed).unwrap();
        (text_at(&receipt, "outcome") == "suspended").then(|| {
            text_at(&receipt, "effects.0.error.message").split_once("expires at ").unwrap().1.to_owned()
        })
    };
    let resume = |flag: &str| {
        let ran = sandbox.run(&format!("algal resume paused.json gate.json {flag}"), 0);
        assert!(!ran.stdout.contains("expires at"));
        text_at(&ran.json(), "cells.ask.outputs.out")
    };

    let deadline = suspend("run gate.json --arg context=Hello --arg within=48h").unwrap();
    assert_eq!(suspend("resume paused.json gate.json"), Some(deadline));
    assert_eq!(resume("--executors yes.json"), "approve");

    std::fs::remove_file(sandbox.path("asked")).unwrap();
    outlast(&with_enough_time(|limit| {
        suspend(&format!("run gate.json --arg context=Hello --arg within={limit}ms"))
    }));
    assert_eq!([resume("--executors yes.json"), resume("--responses script.json")], ["expired"; 2]);
    assert!(!sandbox.path("asked").exists());
}

#[test]
fn source_sees_an_expiry_as_no_approval() {
    let sandbox = project(&NOTICE.replace("filed.ok }", "filed.ok } within \"1s\""));
    let started = sandbox.run(START, 0).json();
    assert_eq!(text_at(&started, "pending.subject.draft"), "Pier closed.");
    outlast(&text_at(&started, "pending.deadline"));
    sandbox.run("algal process schedule", 0);
    assert_eq!((status(&inspect(&sandbox)).as_str(), posts(&sandbox).len()), ("complete", 1));
}

#[test]
fn an_unreadable_length_fails_the_cell() {
    let shown = gate("").run(&format!("{} --format text", start("soon")), 1).stdout;
    assert_holds(&shown, &["`within`: \"soon\" is no length of time"]);
}
