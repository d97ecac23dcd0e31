//! Requests, revisions, and writes that are cut short.

use std::fs;
use std::process::Stdio;

use algal::store::{Database, Link, Shelf, Ticket};
use platonik::save::{FOLDER, Save};
use serde_json::{Value, json};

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

/// Adds a revision with these events, each a kind, a name, an object and a charge, under true digests.
fn forge(lab: &Lab, events: &[(&str, &str, &Value, u64)]) {
    let (chain, mut objects) = (Database::at(lab.path(FOLDER)).chain("journal"), Vec::new());
    let mut keep = |object: &Value| {
        objects.push((Shelf::Values, algal::to_value(object).unwrap()));
        objects[objects.len() - 1].1.digest()
    };
    let events = events.iter().map(
        |(kind, name, it, fuel)| json!({ "kind": kind, "name": name, "object": keep(it), "fuel": fuel }),
    );
    let (events, expected) = (Vec::from_iter(events), chain.head().unwrap());
    let head = keep(&json!({
        "format": "platonik.save.v1", "revision": lab.revision() + 1, "previous": expected, "request_id": "forged",
        "events": events, "result": expected,
    }));
    let ticket = Ticket { key: &head.to_string(), input: head, expected };
    chain.advance(ticket, Link { head, objects: &objects, awaited: &[] }).unwrap();
}

#[test]
fn an_edit_that_the_engine_could_not_have_made_is_refused() {
    let lab = Lab::new();
    lab.ok("run moth --chunk 1 --request-id first");
    let trial = Save::open(&lab.path("")).unwrap().trial("first").unwrap();
    let edits = [
        ("/0/suites/0/cases/1/ids/0", json!(255), "cases are not those"),
        ("/0/suites/0/cases/1/wound/from_sweep", json!(0), "cases are not those"),
        ("/0/organisms", json!([]), "1 to 8 organisms"),
        ("/0/organisms/0/genomes", json!([]), "does not fit its policies"),
        ("/1", json!(vec![&trial.outcomes[0]; 13]), "more outcomes than cases"),
        ("/1/0/fuel", json!(1_u64 << 52), "does not fit `train-1-healthy`"),
        ("/1/0/case", json!("x".repeat(70_000)), "does not fit `train-1-healthy`"),
    ];
    for (number, (place, new, cause)) in edits.into_iter().enumerate() {
        let (name, mut parts) = (format!("edit-{number}"), json!([trial.experiment, trial.outcomes]));
        (parts[0]["name"], *parts.pointer_mut(place).unwrap()) = (json!(name), new);
        forge(&lab, &[("started", &name, &parts[0], 0), ("paused", &name, &parts[1], 0)]);
        for command in ["inspect", "observe", "resume"] {
            lab.refuses(&format!("{command} {name}"), "storage", cause);
        }
    }
    let mut hollow = json!(trial.experiment.organisms[0]);
    hollow["genomes"] = json!([]);
    forge(&lab, &[("bred", "moth", &hollow, 0)]);
    for line in ["inspect moth", "breed moth --name child"] {
        lab.refuses(line, "storage", "damaged at `moth`");
    }
    forge(&lab, &[("paused", "first", &json!([]), 1 << 52); 4_096]);
    lab.refuses("status", "storage", "more fuel than can be counted");
}
