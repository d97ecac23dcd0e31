//! The target that takes GitHub's replies, as an object with one for each kind of request, and their `head`.

use std::sync::LazyLock;

use algal::store::Database;
use algal::{Host, Options, Outcome, Program, Value};
use algal_shepherd::{PROGRAM, Request, Shepherd, equip};

use crate::documents::parse;
use crate::scratch::Scratch;

const KINDS: [&str; 7] = ["check-runs", "status", "reviews", "graphql", "rules", "branches", "pulls"];

static SHEPHERD: LazyLock<Program> = LazyLock::new(|| {
    crate::scratch::host("").build().unwrap().compile("main.algal", PROGRAM.to_vec()).unwrap()
});

/// No reply makes a shepherd fail: it waits, or ends with a verdict.
pub(crate) fn poll(data: &[u8]) {
    let (Some(replies), scratch) = (parse(data), Scratch::new()) else { return };
    let head = replies.get("head").and_then(Value::as_str).unwrap_or("HTTP/2.0 200 OK");
    for kind in KINDS {
        scratch.write(kind, format!("{head}\n\n{}", replies.get(kind).unwrap_or(&Value::Null).canonical()));
    }
    let arms = KINDS.map(|kind| format!("*{kind}*) exec cat \"${{0%/*}}/{kind}\";;")).concat();
    let gh = scratch.write("gh", format!("#!/bin/sh\ncase $2 in {arms} esac\n"));
    #[cfg(unix)]
    std::fs::set_permissions(&gh, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let store = Database::in_memory();
    let host = equip(Host::builder(Options::default()), &store).store(store).build().unwrap();
    let (name, repo, required_checks) = ("watch".into(), "o/r".parse().unwrap(), vec!["test".into()]);
    let request =
        Request { name, gh, repo, pr: 1, required_checks, max_polls: 2, interval_ms: 60_000, follow: false };
    let shepherd = Shepherd::start(&host, SHEPHERD.clone(), request).unwrap();
    let run = shepherd.process.run().unwrap().unwrap();
    assert_ne!(run.outcome(), Outcome::Failed, "{:?}", run.diagnosis());
    shepherd.packet().unwrap();
    shepherd.process.verify().unwrap();
}
