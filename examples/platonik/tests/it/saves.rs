//! Requests, revisions, and writes that are cut short.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::lab::{Lab, policy};

const CHANGES: [&str; 7] = [
    "init --seed 7",
    "breed starter-a starter-b --name moth",
    "add policy.algal --name idler",
    "run moth --chunk 2",
    "resume r3 --chunk 1",
    "compare moth --fuel-limit 50000",
    "note sorted --trial r3 --case train-1-healthy",
];

fn lab() -> Lab {
    let lab = Lab::empty();
    lab.write("policy.algal", policy(r#"{ swap: "none" }"#));
    lab
}

fn request(revision: usize) -> String {
    format!("{} --request-id r{revision} --expect-revision {revision}", CHANGES[revision])
}

#[test]
fn a_retry_gives_the_first_result_and_other_uses_of_an_id_or_revision_fail() {
    let lab = lab();
    let first: Vec<Value> = (0..CHANGES.len()).map(|revision| lab.reply(&request(revision))).collect();
    for (revision, reply) in first.iter().enumerate() {
        assert!(reply["revision"] == revision + 1 && lab.reply(&request(revision)) == *reply, "{reply}");
        let other = (revision + 1) % CHANGES.len();
        lab.refuses(&format!("{} --request-id r{other}", CHANGES[revision]), "request-reused", "other input");
        let stale = format!("{} --request-id new --expect-revision 6", CHANGES[revision]);
        lab.refuses(&stale, "stale-revision", "at revision 7, not 6");
    }
    lab.refuses("run moth --chunk 3 --request-id r3", "request-reused", "`r3`");
    lab.write("policy.algal", policy(r#"{ swap: "left" }"#));
    lab.refuses(&request(2), "request-reused", "`r2`");
    assert_eq!(lab.revision(), 7);
}

#[test]
fn a_kill_or_a_full_disk_at_any_write_leaves_the_old_save_or_the_new() {
    let undisturbed = lab();
    let replies: Vec<Value> =
        (0..CHANGES.len()).map(|revision| undisturbed.reply(&request(revision))).collect();
    for (fault, status) in [("ALGAL_CRASH_AT", 137), ("ALGAL_DISK_FULL_AT", 1)] {
        let mut stopped = 0;
        for step in 1.. {
            let (lab, before) = (lab(), stopped);
            for (revision, reply) in replies.iter().enumerate() {
                let output = lab.command(&request(revision)).env(fault, step.to_string()).output().unwrap();
                assert!(output.status.success() || output.status.code() == Some(status), "{output:?}");
                stopped += usize::from(!output.status.success());
                let found = lab.reply("status");
                let now =
                    if found["error"]["code"] == "no-save" { 0 } else { found["revision"].as_u64().unwrap() };
                assert!((revision..=revision + 1).contains(&(now as usize)), "{found}");
                assert_eq!(lab.reply(&request(revision)), *reply, "{fault}={step}");
            }
            assert_eq!(lab.ok("status --journal"), undisturbed.ok("status --journal"));
            if stopped == before {
                break;
            }
        }
        assert!(stopped >= CHANGES.len(), "{fault} stopped only {stopped} commands");
    }
}

#[test]
fn of_racing_changes_from_one_revision_just_one_is_made() {
    let lab = Lab::new();
    let start = |name| {
        lab.command(&format!("breed moth --name {name} --expect-revision 2"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    let racers = ["x", "y", "z"].map(|name| start(name).unwrap());
    let made =
        racers.into_iter().filter_map(|mut racer| racer.wait().unwrap().success().then_some(())).count();
    assert_eq!((made, lab.revision()), (1, 3));
}

#[test]
fn the_save_is_where_dir_says_and_is_never_replaced() {
    let lab = Lab::empty();
    for line in ["status", "run starter-a", "inspect starter-a"] {
        lab.refuses(line, "no-save", "platonik init");
    }
    assert_eq!(fs::read_dir(lab.path("")).unwrap().count(), 0);
    let first = lab.reply("init --seed 7 --dir a/b");
    assert_eq!(lab.reply("init --seed 7 --dir a/b"), first);
    lab.refuses("init --seed 8 --dir a/b", "exists", "has a save already");
    assert_eq!(lab.ok("--dir a/b status")["world"]["seed"], 7);
    lab.refuses("status", "no-save", "");
    lab.refuses("run starter-a --dir a/b --request-id starter-b", "exists", "is taken");
    lab.refuses("run --fuel-limit many", "usage", "--fuel-limit");
}
