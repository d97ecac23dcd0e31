//! Whole histories: random ones, forged ones, and one that an earlier version wrote.

use std::collections::BTreeSet;
use std::path::Path;

use algal::contract::json;
use algal::{Digest, Value};
use algal_application::stored::Status;
use algal_application::verify;

use crate::depot::{Depot, any};

#[test]
fn whatever_happens_it_comes_to_rest_on_what_the_files_say() {
    const ITEMS: [&str; 4] = ["tea", "jam", "oil", "rye"];
    for seed in 0..4 {
        let (mut random, depot) = (fastrand::Rng::with_seed(seed), Depot::new());
        let mut lists = [BTreeSet::from(["tea"]), BTreeSet::new(), BTreeSet::new()];
        let application = depot.start().mend().application();
        for _ in 0..40 {
            let sent = depot.calls("send").len();
            match random.u8(..10) {
                0..3 => {
                    let at = random.usize(..3);
                    lists[at] = ITEMS.into_iter().filter(|_| random.u8(..3) == 0).collect();
                    depot.write(
                        ["north.txt", "south.txt", "bans.txt"][at],
                        &Vec::from_iter(lists[at].clone()).join(" "),
                    );
                }
                3 if depot.account().earlier.is_empty() => _ = depot.adopt(),
                3 => _ = application.roll_back(&any()).unwrap(),
                4 => _ = application.observe(&any(), &["south".into()]).unwrap(),
                _ => _ = application.step(&any()).unwrap(),
            }
            for item in &depot.calls("send")[sent..] {
                let [north, south, bans] = lists.each_ref().map(|list| list.contains(item.as_str()));
                assert!((north || south) && !bans, "seed {seed}: {item} was sent on a stale premise");
            }
        }
        depot.run();
        let (account, sent) = (depot.account(), depot.calls("send"));
        let due =
            BTreeSet::from_iter(lists[0].union(&lists[1]).filter(|it| !lists[2].contains(*it)).copied());
        let rows = account.procedures[0].applicable().map(|it| it.row.get("item").unwrap().as_str().unwrap());
        assert_eq!(BTreeSet::from_iter(rows), due, "seed {seed}");
        assert!(
            due.iter().all(|item| sent.iter().any(|it| it == item)) && account.work.is_empty(),
            "seed {seed}"
        );
        assert_ne!(account.goals[0].status, Status::Stale);
        depot.assert_verifies();
    }
}

/// Replaces text in an export, and then mends every digest that this changes, as a forger would.
fn forge(export: &str, old: &str, new: &str) -> String {
    assert!(export.contains(old), "{old}");
    let digests = |text: &str| {
        let objects = json::parse(text).unwrap().get("objects").and_then(Value::as_list).cloned().unwrap();
        Vec::<Digest>::from_iter(objects.iter().map(Value::digest))
    };
    let (mut known, mut text) = (digests(export), export.replace(old, new));
    loop {
        let now = digests(&text);
        if now == known {
            return text;
        }
        for (was, is) in known.iter().zip(&now).filter(|(was, is)| was != is) {
            text = text.replace(&was.hex(), &is.hex());
        }
        known = now;
    }
}

#[test]
fn a_forgery_is_found_even_with_every_digest_mended() {
    let depot = Depot::running();
    let verdict = depot.edit("look.algal", "page.words", "trim(page.words)").propose().remove(0);
    let (application, head) = (depot.application(), depot.account().head);
    let export = application.export(head).unwrap();
    let problems = algal::report::document(&verdict.problems).canonical();
    let check = |text: &str| {
        verify(&depot.write("forged.json", text).path("forged.json")).unwrap().mismatches.concat()
    };
    for (old, new, expected) in [
        (r#"{"seen":[{"item":"tea"}]}"#, r#"{"seen":[{"item":"gold"}]}"#, "does not follow from its change"),
        (r#""stocked":"unknown""#, r#""stocked":"supported""#, "does not follow from its change"),
        (r#""toolCalls":3"#, r#""toolCalls":2"#, "does not follow from its change"),
        (r#""output":{"words":"tea"}"#, r#""output":{"words":"gold"}"#, "north-0-"),
        (&*problems, "[]", "verdicts do not follow"),
    ] {
        let found = check(&forge(&export, old, new));
        assert!(found.contains(expected), "{old}: {found}");
    }
    assert!(check(&export.replacen(r#""tea""#, r#""jam""#, 1)).contains("is missing, or has been changed"));
    assert!(
        check(&export.replacen("\"objects\":[", "\"objects\":[7,", 1)).contains("no part of the history")
    );
    let pretty = serde_json::to_string_pretty(&json::parse(&export).unwrap()).unwrap();
    assert_eq!(check(&format!("\u{feff}{}", pretty.replace('\n', "\r\n"))), "");
}

/// A change to the rules of a transition that breaks this needs a new version of the formats.
#[test]
fn a_history_of_version_1_still_verifies() {
    let audit = verify(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/history.v1.json")).unwrap();
    assert!(audit.ok && audit.states > 10, "{audit:?}");
}
