//! Heads, keys, and the processes that intents become.

use std::time::Duration;

use algal::process::{Ended, Settlement};
use algal::value;
use algal_application::account::Progress;
use algal_application::stored::{Consequence, Kind};
use algal_application::{FILE_NAME, Operation};

use crate::depot::{Depot, any};

#[test]
fn a_retry_gives_the_first_result_and_any_other_use_of_its_key_or_head_is_refused() {
    let depot = Depot::new();
    let (application, head) = (depot.start().application(), depot.account().head);
    let keyed = |key: &str| Operation::new(Some(key.into()), Some(head)).unwrap();
    let first = application.step(&keyed("one")).unwrap().unwrap();
    depot.run();
    let (again, reads) = (application.step(&keyed("one")).unwrap().unwrap(), depot.calls("read").len());
    assert!(again.is_repeat && !first.is_repeat && again.moment.head == first.moment.head);
    assert!(application.observe(&keyed("one"), &[]).unwrap_err().message.contains("used for another change"));
    assert!(application.observe(&keyed("two"), &[]).unwrap_err().message.starts_with("stale head"));
    assert!(application.step(&keyed("two")).unwrap_err().message.starts_with("stale head"));
    assert!(application.start(&any()).unwrap_err().to_string().contains("already has an application"));
    assert_eq!(depot.calls("read").len(), reads);
}

#[test]
fn observing_again_under_one_key_runs_the_probe_once() {
    let depot = Depot::running();
    let observe =
        || depot.application().observe(&Operation::new(Some("k".into()), None).unwrap(), &["north".into()]);
    let [first, second] =
        [observe(), observe()].map(|it| Vec::from_iter(it.unwrap().changes.iter().map(|it| it.moment.head)));
    assert_eq!((first.len(), &first, depot.calls("read north").len()), (2, &second, 2));
}

#[test]
fn work_that_has_not_begun_is_dropped_when_its_premise_goes_stale() {
    let depot = Depot::new();
    depot.start();
    while depot.account().work.iter().any(|work| work.intent.name != "ship") {
        depot.step();
    }
    assert_eq!(depot.account().work.len(), 1);
    let consequences = depot.write("north.txt", "jam").run();
    assert!(consequences.iter().any(|it| matches!(it, Consequence::Dropped { name, .. } if name == "ship")));
    assert_eq!(depot.calls("send"), ["jam"]);
}

#[test]
fn a_row_is_acted_on_once_until_it_has_gone_and_come_back() {
    let depot = Depot::running();
    depot.write("north.txt", "jam tea").run();
    assert_eq!(depot.calls("send"), ["tea", "jam"]);
    // A list that cannot be read does not show that a row has gone.
    depot.remove("north.txt").run();
    depot.write("north.txt", "tea").run();
    depot.write("north.txt", "tea jam").run();
    assert_eq!(depot.calls("send"), ["tea", "jam", "jam"]);
}

#[test]
fn a_write_that_failed_is_repeated_only_when_someone_says_so() {
    let depot = Depot::new();
    depot.edit(FILE_NAME, "program = \"ship.algal\"", "program = \"ship.algal\"\nscopes = [\"south\"]");
    depot.write("down", "refuses").start().run();
    depot.remove("down").write("south.txt", " ").run();
    assert_eq!(depot.calls("send"), ["tea"]);
    assert!(depot.account().records.iter().any(|held| held.record.kind == Kind::Failure));
    depot.application().retry(&any(), "ship").unwrap();
    depot.run();
    depot.write("south.txt", "  ").run();
    assert_eq!(depot.calls("send").len(), 3, "once for the retry, and once for its scope");
}

#[test]
fn an_uncertain_write_stays_so_through_an_activation_and_a_rollback() {
    let depot = Depot::new();
    depot.write("down", "").start().run();
    depot.remove("down").mend().adopt();
    depot.run();
    depot.application().roll_back(&any()).unwrap();
    depot.run();
    let work = depot.account().work.remove(0);
    assert_eq!((work.progress, depot.calls("send").len()), (Progress::Uncertain, 1));
    let done = Settlement::Done(value!({ "ok": true }));
    depot.host.processes().settle(&work.intent.process, None, done).unwrap();
    depot.run();
    assert_eq!((depot.account().work.len(), depot.calls("send").len()), (0, 1));
    depot.assert_verifies();
}

#[test]
fn a_process_keeps_its_revision_and_its_result_says_so() {
    let depot = Depot::asking();
    let old = depot.account().revision;
    depot.mend().adopt();
    depot.run();
    let work = depot.account().work.remove(0);
    assert_eq!((work.progress, work.intent.revision, work.is_wanted), (Progress::Asking, old, false));
    depot.approve_all();
    assert!(depot.run().contains(&Consequence::Outlived { name: "ship".into(), revision: old }));
    assert_eq!(depot.calls("send"), ["tea"]);
    depot.assert_verifies();
}

#[test]
fn an_old_probes_result_is_set_aside() {
    let depot = Depot::new();
    depot.edit("look.algal", "calls: 0", "calls: 1");
    depot
        .edit(
            "look.algal",
            "let page",
            "let yes = approve \"Look?\" using file\nassert yes else \"No.\"\nlet page",
        )
        .start()
        .run();
    depot.mend().adopt();
    depot.approve_all();
    let consequences = depot.run();
    assert_eq!(consequences.iter().filter(|it| matches!(it, Consequence::SetAside { .. })).count(), 3);
    assert!(depot.account().records.is_empty());
    depot.assert_verifies();
}

#[test]
fn a_result_that_has_not_been_published_cannot_be_pruned() {
    let depot = Depot::asking();
    depot.approve_all();
    let (processes, name) = (depot.host.processes(), depot.account().work.remove(0).intent.process);
    let prunable = || processes.prunable(&[Ended::Complete], Duration::ZERO).unwrap();
    assert_eq!(prunable().len(), 3);
    depot.run();
    assert!(prunable().iter().any(|it| it.name == name));
    processes.prune(&prunable()).unwrap();
    depot.assert_verifies();
}

#[test]
fn the_folder_can_be_broken_while_the_application_runs_but_not_be_another() {
    let depot = Depot::running();
    depot.write(FILE_NAME, "name = ").remove("ship.algal").write("north.txt", "jam").run();
    assert_eq!(depot.calls("send"), ["tea", "jam"]);
    depot.write(FILE_NAME, &crate::depot::DEFINITION.replace("depot", "other"));
    assert!(depot.application().step(&any()).unwrap_err().message.contains("holds the application `depot`"));
}

#[test]
fn a_write_that_moves_its_own_scope_is_not_repeated_for_ever() {
    let depot = Depot::new();
    depot.edit(FILE_NAME, "[scopes]", "[scopes]\nlog = { files = [\"calls.log\"] }");
    depot
        .edit(FILE_NAME, "program = \"ship.algal\"", "program = \"ship.algal\"\nscopes = [\"log\"]")
        .start()
        .run();
    assert_eq!(depot.calls("send").len(), 2);
    depot.application().retry(&any(), "ship").unwrap();
    depot.step();
    assert_eq!(depot.calls("send").len(), 3);
}

#[test]
fn a_scope_that_always_moves_holds_up_only_what_depends_on_it() {
    let depot = Depot::new();
    depot.write("clock.algal", &crate::depot::LOOK.replace("[text]", "json"));
    depot
        .edit(
            FILE_NAME,
            "[scopes]",
            "[scopes]\nclock = { program = \"clock.algal\", args = { file = \"calls.log\" } }",
        )
        .start();
    (0..10).for_each(|_| _ = depot.step());
    assert_eq!(depot.calls("send"), ["tea"]);
}

#[test]
fn a_run_under_a_used_key_does_no_new_work() {
    let depot = Depot::new();
    let run = || {
        depot.application().run(&Operation::new(Some("k".into()), None).unwrap(), 99, |_| {}).unwrap().changes
    };
    depot.start();
    let first = run().len();
    depot.write("north.txt", "jam");
    assert_eq!((run().len(), depot.calls("send").len()), (first, 1));
}

#[test]
fn observing_runs_the_probe_although_its_intent_was_out_of_date() {
    let depot = Depot::new();
    let observe = || depot.application().observe(&any(), &["north".into()]).unwrap().has_observed();
    depot.start().write("north.txt", "jam");
    assert!(observe() && depot.account().goals[0].rows.len() == 1);
    depot.remove("north.txt");
    assert!(!observe());
}

#[test]
fn a_run_stops_at_a_probe_whose_scope_never_rests() {
    let depot = Depot::new();
    depot.edit(FILE_NAME, "[\"north.txt\"]", "[\"calls.log\"]").start();
    assert_eq!(depot.application().run(&any(), 99, |_| {}).unwrap().restless.as_deref(), Some("north"));
}

#[test]
fn what_one_intent_does_to_the_world_is_seen_before_the_next_begins() {
    // `first` makes a call, which moves the scope of the lists, and then waits.
    let depot = Depot::new();
    let first = crate::depot::SHIP
        .replace("calls: 0", "calls: 1")
        .replace("return sent.ok", "return approve \"Go on?\" using sent");
    depot.write("first.algal", &first).edit(FILE_NAME, "[\"north.txt\"]", "[\"north.txt\", \"sent\"]");
    depot.edit(FILE_NAME, "[procedures.ship]", "[procedures.first]\nwhen = \"seen.dl\"\nunless = \"banned.dl\"\nprobes = [\"north\", \"south\", \"bans\"]\nprogram = \"first.algal\"\n[procedures.ship]").start();
    while depot.account().work.iter().any(|work| work.intent.premise.is_none()) {
        depot.step();
    }
    let consequences = depot.step().moment.consequences;
    assert!(consequences.iter().any(|it| matches!(it, Consequence::Dropped { name, .. } if name == "ship")));
    assert_eq!(depot.calls("send").len(), 1);
}

#[test]
fn a_failed_write_is_remembered_when_its_row_goes_and_comes_back() {
    let depot = Depot::new();
    depot.write("down", "refuses").start().run();
    depot.remove("down").write("north.txt", "").run();
    depot.write("north.txt", "tea").run();
    assert_eq!(depot.calls("send").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_scope_sees_through_links() {
    let depot = Depot::new();
    ["watched", "real"].iter().for_each(|name| std::fs::create_dir(depot.path(name)).unwrap());
    for (link, target) in [("watched/link", "real"), ("real/back", "watched")] {
        std::os::unix::fs::symlink(depot.path(target), depot.path(link)).unwrap();
    }
    depot.edit(FILE_NAME, "[\"north.txt\"]", "[\"watched\"]").start().run();
    assert!(depot.write("real/new", "").run().contains(&Consequence::Moved { scope: "north".into() }));
}
