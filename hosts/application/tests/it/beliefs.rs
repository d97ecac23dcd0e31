//! What the memory holds, and the statuses that follow from it.

use algal_application::FILE_NAME;
use algal_application::account::Sight;
use algal_application::stored::Kind;
use algal_application::stored::Status::*;

use crate::depot::{Depot, any};

#[test]
fn nothing_is_shipped_until_what_could_oppose_it_has_been_seen() {
    let depot = Depot::new();
    depot.edit(FILE_NAME, "\nbans = { program", "\nz-bans = { program").edit(
        FILE_NAME,
        r#""south", "bans""#,
        r#""south", "z-bans""#,
    );
    assert_eq!(depot.start().statuses(), [Unknown, Unknown]);
    depot.step();
    assert_eq!(depot.statuses(), [Supported, Unknown]);
    depot.run();
    assert_eq!(depot.statuses(), [Supported, Supported]);
    depot.write("bans.txt", "tea").step();
    assert_eq!(depot.statuses(), [Supported, Stale]);
    depot.run();
    assert_eq!(depot.statuses(), [Supported, Conflicted]);
    depot.write("north.txt", "").run();
    assert_eq!(depot.statuses(), [Unknown, Opposed]);
    assert_eq!(depot.calls("send"), ["tea"]);
    depot.assert_verifies();
}

#[test]
fn an_objection_stops_only_the_rows_that_it_agrees_with() {
    let depot = Depot::new();
    depot.write("north.txt", "tea jam").write("bans.txt", "jam").start().run();
    assert_eq!((depot.statuses()[1], depot.calls("send")), (Supported, vec!["tea".to_owned()]));
    depot.withdraw("bans").unwrap();
    depot.run();
    assert_eq!(depot.calls("send"), ["tea", "jam"]);
}

#[test]
fn a_conclusion_outlives_one_of_its_supports_and_the_history_keeps_both() {
    let depot = Depot::new();
    depot.write("south.txt", "tea").start().run();
    let before = depot.account().head;
    depot.withdraw("north").unwrap();
    assert_eq!(depot.statuses()[0], Supported);
    depot.write("south.txt", "tea ").step();
    assert_eq!(depot.statuses()[0], Stale);
    depot.run();
    depot.withdraw("south").unwrap();
    assert_eq!(
        (depot.run(), depot.statuses()[0]),
        (vec![], Unknown),
        "a withdrawn fact is not fetched again"
    );
    assert!(depot.withdraw("south").unwrap_err().message.contains("is a withdrawal"));

    let then = depot.application().account(before).unwrap();
    assert_eq!(then.goals[0].status, Supported);
    assert!(then.records.iter().all(|held| held.record.kind == Kind::Observation && held.is_current));
    depot.write("south.txt", "tea").run();
    assert_eq!((depot.statuses()[0], depot.calls("send").len()), (Supported, 1));
    depot.assert_verifies();
}

#[test]
fn a_models_output_is_never_a_premise() {
    let depot = Depot::new();
    let guess = r#"program guess() -> [text] { budget { max_agent_calls: 1 } return generate "Guess." using {} as [text] }"#;
    depot.write("guess.algal", guess).write("answer.json", r#"["gold"]"#).write("north.txt", "");
    depot.edit(
        FILE_NAME,
        "[probes]",
        "[probes]\nguess = { program = \"guess.algal\", decoder = \"seen.algal\", scopes = [] }",
    );
    depot.start().run();
    depot.application().suppose(&any(), &depot.application().fact("seen(silk)").unwrap()).unwrap();
    depot.run();
    let account = depot.account();
    assert_eq!(account.records.iter().filter(|held| held.record.kind == Kind::Hypothesis).count(), 2);
    assert_eq!((depot.statuses(), depot.calls("send").len(), depot.calls("ask").len()), ([Unknown; 2], 0, 1));
    assert_eq!(account.costs.acquisition.models.calls, 1);
    depot.assert_verifies();
}

#[test]
fn a_probe_that_tests_hypotheses_runs_again_for_a_new_one() {
    let depot = Depot::new();
    let test = crate::depot::LOOK.replace("look(file: text)", "look(hypotheses: json)").replace(
        "{ file }",
        r#"{ file: join(concat(["="], map over it in hypotheses.seen using it.item), " ") }"#,
    );
    depot.write("test.algal", &test).write("north.txt", "");
    depot.edit(
        FILE_NAME,
        r#""look.algal", decoder = "seen.algal", args = { file = "south.txt" }"#,
        r#""test.algal", decoder = "seen.algal""#,
    );
    depot.start().run();
    depot.application().suppose(&any(), &depot.application().fact("seen(silk)").unwrap()).unwrap();
    assert_eq!(depot.statuses()[0], Stale);
    depot.run();
    assert_eq!(depot.calls("send"), ["silk"]);
}

#[test]
fn an_investigation_is_bounded_in_each_scope() {
    let depot = Depot::new();
    depot.remove("north.txt").start().run();
    let reads = || depot.calls("read north").len();
    assert_eq!((depot.statuses()[0], reads()), (Failed, 3));
    assert!(depot.account().goals[0].reason.as_ref().unwrap().contains("no such file"));
    depot.application().retry(&any(), "north").unwrap();
    depot.run();
    assert_eq!(reads(), 6);
    depot.write("north.txt", "tea").run();
    assert_eq!((depot.statuses()[0], reads()), (Supported, 7));
    assert!(depot.account().records.iter().all(|held| held.record.kind == Kind::Observation));
    depot.assert_verifies();
}

#[test]
fn a_query_past_its_limit_is_exhausted_and_nothing_is_done_on_part_of_it() {
    let depot = Depot::new();
    let items = Vec::from_iter((0..257).map(|n| format!("item{n}"))).join(" ");
    depot.write("north.txt", &items).start().run();
    assert_eq!((depot.statuses(), depot.calls("send").len()), ([Exhausted; 2], 0));
}

#[test]
fn a_fact_that_does_not_fit_is_a_failure_with_its_cause() {
    let depot = Depot::new();
    depot.write("north.txt", &"x".repeat(1_100)).start().run();
    let reason = depot.account().goals[0].reason.clone().unwrap();
    assert!(reason.contains("seen.algal: `seen[0]`: `item` takes more than 1024 bytes"), "{reason}");
}

#[test]
fn what_was_seen_while_its_scope_moved_never_counts() {
    let depot = Depot::new();
    let asking = crate::depot::LOOK
        .replace("calls: 0", "calls: 1")
        .replace("let page", "let yes = approve \"Look?\" using file\nassert yes else \"No.\"\nlet page");
    depot.write("look.algal", &asking).start().run();
    depot.write("north.txt", "gold").run();
    depot.approve_all();
    // The scope is as it was when the probe began, and the probe saw something else.
    depot.write("north.txt", "tea").run();
    let account = depot.account();
    assert_eq!(account.probes.iter().find(|it| it.name == "north").unwrap().status, Sight::Stale);
    assert!(account.goals[0].rows.is_empty() && depot.calls("send").is_empty());
}

/// `vet` is a procedure that reads the bans, in place of the probe.
pub(crate) fn vetting() -> Depot {
    let depot = Depot::new();
    depot.edit(FILE_NAME, "\nbans = { program", "\n# bans = { program").edit(FILE_NAME, ", \"bans\"]", "]");
    let vet = r#"[procedures.vet]
when = "seen.dl"
probes = ["north", "south"]
program = "look.algal"
decoder = "banned.algal"
args = { file = "bans.txt" }
scopes = ["bans"]
[evaluation.cases]"#;
    depot.edit(FILE_NAME, "[evaluation.cases]", vet).write("bans.txt", "tea");
    depot
}

#[test]
fn nothing_is_shipped_while_a_procedure_that_could_oppose_it_has_a_result_to_come() {
    let depot = vetting();
    depot.start().run();
    assert_eq!(depot.statuses()[1], Conflicted);
    depot.write("bans.txt", "tea ").step();
    assert_eq!(
        (depot.statuses()[1], &depot.account().procedures[0].waits_for),
        (Stale, &vec!["vet".to_owned()])
    );
    depot.run();
    depot.remove("bans.txt").run();
    assert_eq!((depot.statuses()[1], depot.calls("send").len()), (Failed, 0));
    depot.write("bans.txt", "").run();
    assert_eq!(depot.calls("send"), ["tea"]);

    let both = depot
        .edit(FILE_NAME, "[procedures.vet]", "[procedures.vet]\nunless = \"shipped.dl\"")
        .write("shipped.dl", "?- shipped(Item).");
    both.write("shipped.algal", &crate::depot::decoder("shipped").replace("output: [text]", "output: json"));
    both.edit(FILE_NAME, "\"ship.algal\"", "\"ship.algal\"\ndecoder = \"shipped.algal\"");
    assert!(
        algal_application::check_folder(&both.path(""))[0].message.contains("waits for the result of `vet`")
    );
}
