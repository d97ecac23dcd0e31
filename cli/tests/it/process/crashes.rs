//! A real child is stopped at every durable step, and then recovered as a person would.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use super::*;
use crate::sandbox::files_under;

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

/// Takes the process to its end from wherever it is. Gives the name of the first remedy, or `uncertain`.
fn mend(sandbox: &Sandbox, known: &Undisturbed) -> &'static str {
    let listed = sandbox.run("algal process list", 0).json();
    let found = listed.get("processes").unwrap().as_list().unwrap().first().cloned();
    let (remedy, mut head) = match found {
        None => ("start", sandbox.run(START, 0).json()),
        Some(head) => match status(&head).as_str() {
            "ready" => {
                ("tick", sandbox.run(&format!("algal process tick notice --journal {HOST}"), 0).json())
            }
            "uncertain" => {
                let explained = sandbox.run("algal process inspect notice", 0).stderr;
                if explained.contains("never sent again") {
                    assert_holds(&explained, &["main.algal:", "process abandon notice"]);
                    sandbox.refuses(&recover(&head), "IO_FAILED", &["never sent again"]);
                    assert_eq!(
                        sandbox.run("algal process verify notice", 0).json().get("digest"),
                        head.get("digest")
                    );
                    return "uncertain";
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

const AFTER_START: [&str; 5] = ["approve", "recover", "start", "tick", "uncertain"];
const AFTER_APPROVE: [&str; 4] = ["approve", "none", "recover", "uncertain"];

#[test]
fn a_crash_at_any_step_of_start_loses_and_repeats_nothing() {
    assert_eq!(at_every_step(Fault::Crash, false), AFTER_START);
}

#[test]
fn a_crash_at_any_step_of_approve_loses_and_repeats_nothing() {
    assert_eq!(at_every_step(Fault::Crash, true), AFTER_APPROVE);
}

#[test]
fn a_full_disk_at_any_step_of_start_leaves_a_good_head() {
    assert_eq!(at_every_step(Fault::FullDisk, false), AFTER_START);
}

#[test]
fn a_full_disk_at_any_step_of_approve_leaves_a_good_head() {
    assert_eq!(at_every_step(Fault::FullDisk, true), AFTER_APPROVE);
}

#[test]
fn start_finishes_what_a_killed_start_had_only_created() {
    let sandbox = project(NOTICE);
    let is_created = || sandbox.path(".algal/processes/notice/head.json").exists();
    for step in (1..).take_while(|_| !is_created()) {
        assert!(disturb(&sandbox, START, Fault::Crash, step));
    }
    assert_eq!(status(&inspect(&sandbox)), "ready");
    assert_eq!(status(&sandbox.run(START, 0).json()), "suspended");
}

#[test]
fn a_crash_that_holds_a_mailbox_lock_blocks_nothing_and_delivers_once() {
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
    assert!(crashes.count() >= 4);
}
