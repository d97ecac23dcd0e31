//! A real child is stopped at every durable step, and then recovered as a person would.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use super::*;
use crate::sandbox::{Ran, files_under};

const THREADS: usize = 4;
const MOST_STEPS: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Crash,
    FullDisk,
}

/// What an undisturbed run gives.
struct Undisturbed {
    approve: String,
    waiting: String,
    complete: String,
}

/// Runs `line` with a fault at `step`. `false` if it has fewer steps, and so got through.
fn disturb(sandbox: &Sandbox, line: &str, fault: Fault, step: u32) -> bool {
    let (variable, code) =
        if fault == Fault::Crash { ("ALGAL_CRASH_AT", 137) } else { ("ALGAL_DISK_FULL_AT", 2) };
    let output = sandbox.command(line).env(variable, step.to_string()).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    // The moment after the last commit is a step too, at which nothing is left to fail.
    if output.status.success() {
        assert!(step > 1, "no fault was injected: `algal` was built without the feature `fault-injection`");
        return false;
    }
    assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{stderr}");
    if fault == Fault::FullDisk {
        let error = json::parse(stderr.lines().last().unwrap()).unwrap();
        assert_eq!(text_at(&error, "error"), "IO_FAILED");
        assert_holds(&text_at(&error, "message"), &["cannot ", ".algal", "no storage space"]);
    }
    true
}

/// Takes the process to its end from wherever it is. Gives the name of the first remedy, if it needs one.
fn mend(sandbox: &Sandbox, known: &Undisturbed) -> &'static str {
    let listed = sandbox.run("algal process list", 0).json();
    let found = listed.get("processes").unwrap().as_list().unwrap().first().cloned();
    let (remedy, mut head) = match found {
        None => ("start", sandbox.run(START, 0).json()),
        Some(head) => match status(&head).as_str() {
            "uncertain" => {
                let explained = sandbox.run("algal process inspect notice", 0).stderr;
                if explained.contains("never sent again") {
                    assert_holds(&explained, &["main.algal:", "process settle notice"]);
                    sandbox.refuses(&recover(&head), "IO_FAILED", &["never sent again"]);
                    settle(sandbox, known, explained.contains("tool:post.v1"));
                    return "settle";
                }
                ("recover", sandbox.run(&recover(&head), 0).json())
            }
            "suspended" => ("approve", head),
            _ => ("none", head),
        },
    };
    if status(&head) == "suspended" {
        assert_eq!(text_at(&head, "digest"), known.waiting);
        head = sandbox.run(&known.approve, 0).json();
    }
    assert_eq!(text_at(&head, "digest"), known.complete);
    assert_eq!(posts(sandbox), ["Pier closed.", "published"]);
    remedy
}

/// Looks whether the call was made, says so, and takes the process to its end.
fn settle(sandbox: &Sandbox, known: &Undisturbed, is_tool: bool) {
    let journal = sandbox.run("algal process journal notice", 0).json();
    let open = journal.get("effects").and_then(Value::as_list).unwrap().last().unwrap();
    let is_it = |call: &Value| text_at(call, "idempotencyKey") == text_at(open, "record.idempotencyKey");
    let outcome = match is_tool {
        true if logged(sandbox, "posts").iter().any(is_it) => vec!["--done", r#"{"ok": true}"#],
        false if !logged(sandbox, "asks").is_empty() => vec!["--done", r#""Pier closed.""#],
        _ => vec!["--not-done"],
    };
    Ran::of(sandbox.command("algal process settle notice").args(outcome), 0);
    assert_eq!(status(&sandbox.run(&known.approve, 0).json()), "complete");
    assert_eq!(posts(sandbox), ["Pier closed.", "published"]);
    sandbox.run("algal process export notice", 0);
}

/// The remedies that were needed, over every step of `start` or of `approve`.
fn at_every_step(fault: Fault, is_in_approve: bool) -> Vec<&'static str> {
    let calm = project(NOTICE);
    let waiting = calm.run(START, 0).json();
    let approve = answer("approve", &waiting);
    // Copying a waiting process is much quicker than starting one.
    let at_rest: Vec<_> = (files_under(&calm.path(".algal")).into_iter())
        .chain(["posts", "asks"].map(|log| calm.path(log)))
        .map(|file| (file.strip_prefix(calm.path("")).unwrap().to_owned(), fs::read(&file).unwrap()))
        .collect();
    let complete = calm.run(&approve, 0).json();
    assert_eq!(status(&complete), "complete");
    let known =
        Undisturbed { approve, waiting: text_at(&waiting, "digest"), complete: text_at(&complete, "digest") };

    let next = AtomicU32::new(1);
    let work = || {
        let mut remedies = Vec::new();
        loop {
            let (step, sandbox) = (next.fetch_add(1, Ordering::Relaxed), project(NOTICE));
            assert!(step < MOST_STEPS);
            println!("step {step}");
            if is_in_approve {
                // With the same program and no `algal.toml`, it is a copy of the project too.
                at_rest.iter().for_each(|(file, bytes)| sandbox.write(file.to_str().unwrap(), bytes));
            }
            if !disturb(&sandbox, if is_in_approve { &known.approve } else { START }, fault, step) {
                return remedies;
            }
            remedies.push(mend(&sandbox, &known));
            assert!(posts(&sandbox).len() <= 2 && logged(&sandbox, "asks").len() <= 1, "step {step}");
        }
    };
    let remedies: BTreeSet<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..THREADS).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    remedies.into_iter().collect()
}

#[test]
fn a_crash_at_any_step_of_start_loses_and_repeats_nothing() {
    assert_eq!(at_every_step(Fault::Crash, false), ["approve", "recover", "settle", "start"]);
}

#[test]
fn a_crash_at_any_step_of_approve_loses_and_repeats_nothing() {
    assert_eq!(at_every_step(Fault::Crash, true), ["approve", "none", "recover", "settle"]);
}

#[test]
fn a_full_disk_at_any_step_of_start_leaves_a_good_head() {
    assert_eq!(at_every_step(Fault::FullDisk, false), ["recover", "settle", "start"]);
}

#[test]
fn a_full_disk_at_any_step_of_approve_leaves_a_good_head() {
    assert_eq!(at_every_step(Fault::FullDisk, true), ["approve", "recover", "settle"]);
}

#[test]
fn start_runs_what_was_only_created() {
    let sandbox = project(NOTICE);
    sandbox.run(&(START.replace("start", "create") + " --max-generations 64"), 0);
    assert_eq!(status(&sandbox.run(START, 0).json()), "suspended");
}

#[test]
fn a_send_that_is_killed_and_repeated_delivers_once() {
    let sandbox = Sandbox::new();
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    let receive = format!("algal mailbox receive {}", text_at(&mailbox, "receive"));
    sandbox.write("one.json", "1");
    let send = |step| {
        format!(
            "algal mailbox send {} one.json --idempotency-key sha256:{step:064}",
            text_at(&mailbox, "send")
        )
    };
    let crashes = (1..).take_while(|&step| disturb(&sandbox, &send(step), Fault::Crash, step)).map(|step| {
        let id = text_at(&sandbox.run(&send(step), 0).json(), "id");
        assert_eq!(text_at(&sandbox.run(&receive, 0).json(), "id"), id);
        sandbox.refuses(&receive, "EFFECT_SUSPENDED", &[]);
    });
    assert_eq!(crashes.count(), 2);
}

#[test]
fn a_kill_at_any_step_of_mail_leaves_nothing_to_settle() {
    let relay = r#"record Sent { id: text }
    record Letter { id: text, message: json }
    write tool send(mailbox: cap "mailbox-send", message: json) -> Sent from "mailbox.send.v1"
    write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"
    program relay(inbox: cap "mailbox-receive", outbox: cap "mailbox-send") -> json {
      budget { max_agent_calls: 0 }
      let letter = call receive using { mailbox: inbox }
      return call send using { mailbox: outbox, message: [letter.message] }
    }"#;
    let is_killed = |step: &u32| {
        let sandbox = project(relay);
        let mailbox = sandbox.run("algal mailbox create desk", 0).json();
        let (outbox, inbox) = (text_at(&mailbox, "send"), text_at(&mailbox, "receive"));
        sandbox.run(
            &format!("algal process start notice main.algal --arg inbox={inbox} --arg outbox={outbox}"),
            0,
        );
        super::reference::deliver(&sandbox, &mailbox);
        let is_killed = disturb(&sandbox, "algal process schedule", Fault::Crash, *step);
        if status(&inspect(&sandbox)) == "uncertain" {
            sandbox.run(&recover(&inspect(&sandbox)), 0);
        }
        sandbox.run("algal process schedule", 0);
        let receive = format!("algal mailbox receive {inbox}");
        assert_eq!(text_at(&sandbox.run(&receive, 0).json(), "message.0"), "hello");
        sandbox.refuses(&receive, "EFFECT_SUSPENDED", &[]);
        is_killed
    };
    assert_eq!((1..).take_while(is_killed).count(), 6);
}
