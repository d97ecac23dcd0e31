//! Which candidates can be activated.

use algal_application::stored::{Kind, Status};
use algal_application::{Candidate, FILE_NAME};
use algal_foundry::improve::Budget;

use crate::depot::{CASES, Depot, LOOK, any, decoder};

#[test]
fn a_better_probe_is_activated_and_looks_again() {
    let depot = Depot::new();
    depot.write("north.txt", "tea JAM").start().run();
    let (old, verdict) = (depot.account().revision, depot.mend().propose().remove(0));
    assert_eq!((verdict.validation, verdict.holdout), (Some(1.0), Some(1.0)));
    assert_eq!(depot.account().revision, old, "a proposal activates nothing");
    depot.application().activate(&any(), None).unwrap();
    assert_eq!((depot.account().revision, depot.statuses()[0]), (verdict.revision, Status::Stale));
    depot.run();
    assert_eq!(depot.calls("send"), ["JAM", "tea", "jam"]);

    depot.application().roll_back(&any()).unwrap();
    let account = depot.account();
    assert_eq!((account.revision, account.retained), (old, vec![verdict.revision]));
    assert_eq!(account.costs.evaluation.tool_calls, 8);
    assert!(depot.application().roll_back(&any()).is_err());
    depot.run();
    assert_eq!(depot.calls("send").len(), 3, "the world is as it was, so nothing is sent again");
    depot.assert_verifies();
}

#[test]
fn each_rule_rejects_a_candidate_that_keeps_all_the_others() {
    let send = "write tool send(item: text) -> Page from \"send.v1\"\nprogram";
    type Edit<'a> = (&'a str, &'a str, &'a str);
    let rules: [(&[Edit], &str); 20] = [
        (&[(FILE_NAME, "unless = \"banned.dl\"", "")], "queries, decoder, `args` or `scopes` of `ship`"),
        (
            &[(FILE_NAME, "scopes = [\"south\"]", "scopes = []")],
            "of `south`, on which the write of `ship` depends",
        ),
        (
            &[("seen.algal", "{ item }", "{ item: item + \"s\" }")],
            "of `north`, on which the write of `ship` depends",
        ),
        (&[("look.algal", "lower(", "trim(")], "is no better than"),
        (&[("look.algal", "word != \"\"", "word != \"\" && word != \"jam\"")], "loses the case `plain`"),
        (&[("look.algal", "word != \"\"", "word != \"\" && word != \"oil\"")], "scores 0.00 on the holdout"),
        (&[("look.algal", "read.v1", "other.v1")], "a new tool"),
        (
            &[
                ("look.algal", "calls: 0", "calls: 1"),
                ("look.algal", "return", "let yes = approve \"?\" using page\nassert yes else \"\"\nreturn"),
            ],
            "more model calls",
        ),
        (
            &[("look.algal", "look(file: text)", "look(file: text, deep: boolean = true)")],
            "has other parameters",
        ),
        (&[("ship.algal", "-> boolean", "-> json")], "has another signature"),
        (
            &[("ship.algal", "using { item }", "using { item: upper(item) }")],
            "`ship`, which writes, and has no cases",
        ),
        (
            &[
                ("seen.dl", "Item", "Item_Name"),
                ("ship.algal", "ship(item:", "ship(item_name:"),
                ("ship.algal", "{ item }", "{ item: item_name }"),
            ],
            "other variables",
        ),
        (
            &[("banned.dl", "?- banned(Item).", "no(Item) :- banned(Item), banned(never).\n?- no(Item).")],
            "queries, decoder, `args` or `scopes` of `ship`",
        ),
        (&[(FILE_NAME, "[goals.stocked]", "[goals.other]")], "are not the same"),
        (
            &[(FILE_NAME, "\"ship.algal\"", "\"ship.algal\"\nscopes = [\"bans\"]")],
            "`args` or `scopes` of `ship`",
        ),
        (
            &[(FILE_NAME, "[evaluation.cases]", "[evaluation]\nholdout_score = 0.5\n[evaluation.cases]")],
            "lowers `holdout_score`",
        ),
        (
            &[(FILE_NAME, "[evaluation.cases]", "[policies]\nscorer = \"kind.algal\"\n[evaluation.cases]")],
            "changes the scorer",
        ),
        (
            &[(FILE_NAME, "[memory.relations]", "[memory]\nversion = 2\n[memory.relations]")],
            "names no `migration`",
        ),
        (
            &[(
                FILE_NAME,
                "[scopes]",
                "[scopes]\nweb = { program = \"web.algal\", args = { file = \"x\" } }",
            )],
            "than any probe or scope",
        ),
        (&[("cases.jsonl", "=Jam oil", "=jam oil")], "drops or changes the case `mixed`"),
    ];
    for (edits, expected) in rules {
        let depot = Depot::new();
        depot.write("north.txt", "tea jam").write("bans.txt", "jam").start().run();
        depot.write("kind.algal", "program kind() -> boolean { budget { max_agent_calls: 0 } return true }");
        depot.write("web.algal", &LOOK.replace("read.v1", "web.v1")).mend();
        edits.iter().for_each(|(file, old, new)| _ = depot.edit(file, old, new));
        let problems = depot.propose().remove(0).problems;
        assert!(problems.iter().any(|problem| problem.contains(expected)), "{expected}: {problems:?}");
        assert!(depot.application().activate(&any(), None).unwrap_err().message.contains("was not accepted"));
        assert_eq!(depot.calls("send"), ["tea"], "{expected}");
    }
    let depot = Depot::running();
    depot.mend().edit("look.algal", "program", send).edit(
        "look.algal",
        "call read using { file }",
        "call send using { item: file }",
    );
    let refusal = depot.application().propose(&any(), Candidate::Folder, &Default::default()).unwrap_err();
    assert!(refusal.to_string().contains("a probe may only read"), "{refusal}");
}

#[test]
fn the_best_of_failures_cannot_be_activated() {
    let depot = Depot::new();
    let scorer = "program half(result: json) -> number { budget { max_agent_calls: 0 } return if result == [\"TEA\"] { 0.1 } else { 0.5 } }";
    depot.write("half.algal", scorer);
    depot.edit(
        FILE_NAME,
        "[evaluation.cases]",
        "[policies]\nscorer = \"half.algal\"\n[evaluation]\nholdout_score = 0.1\n[evaluation.cases]",
    );
    assert_eq!(depot.start().mend().propose()[0].problems, ["it passes no validation case"]);
}

#[test]
fn a_rejected_candidate_never_meets_the_holdout() {
    let depot = Depot::running();
    assert_eq!(depot.edit("look.algal", "page.words", "trim(page.words)").propose()[0].holdout, None);
    assert!(depot.calls("read =Jam").is_empty() && !depot.calls("read =TEA").is_empty());
}

#[test]
fn evidence_serves_only_the_next_change_and_the_revision_that_it_tried() {
    let depot = Depot::running();
    let first = depot.mend().propose().remove(0).revision;
    depot.write("north.txt", "jam").step();
    assert!(depot.application().activate(&any(), None).unwrap_err().message.contains("propose again"));

    // A worse candidate, beside which the earlier one is tried again.
    let verdicts = depot.edit("look.algal", "lower(", "upper(").propose();
    assert!(
        !verdicts[0].problems.is_empty() && verdicts[1].problems.is_empty() && verdicts[1].revision == first
    );
    depot.edit("look.algal", "upper(page.words)", "page.words + \" gold\"");
    depot.application().activate(&any(), Some(&first.hex()[..12])).unwrap();
    depot.run();
    assert_eq!(
        (depot.account().revision, depot.calls("send")),
        (first, vec!["tea".to_owned(), "jam".to_owned()])
    );
    depot.assert_verifies();
}

#[test]
fn a_candidate_may_bring_a_case_that_the_incumbent_fails() {
    let depot = Depot::running();
    depot.mend().adopt();
    let case =
        r#"{"id": "commas", "split": "validation", "args": {"file": "=tea,jam"}, "expect": ["tea", "jam"]}"#;
    depot.write("cases.jsonl", &format!("{CASES}{case}"));
    depot.edit("look.algal", "lower(page.words)", "replace(lower(page.words), \",\", \" \")").adopt();
    assert_eq!(depot.account().earlier.len(), 2);
}

/// Its candidate renames `seen` to `listed`. What it improves is the goal's program, so that no probe changes.
fn migrating(migration: &str) -> Depot {
    let depot = Depot::new();
    let label = "program label(item: text) -> text { budget { max_agent_calls: 0 } return item }";
    depot.write("label.algal", label).write("labels.csv", "split,item,expect\nvalidation,a,A\nholdout,b,B\n");
    depot.edit(FILE_NAME, "[goals.stocked]", "[goals.stocked]\nprogram = \"label.algal\"");
    depot
        .edit(FILE_NAME, "north = \"cases.jsonl\"", "stocked = \"labels.csv\"")
        .write("north.txt", "old tea")
        .start()
        .run();
    depot.write("north.txt", "tea").run();
    depot
        .edit("label.algal", "return item", "return upper(item)")
        .write("seen.algal", &decoder("listed"))
        .edit("seen.dl", "seen", "listed");
    depot.edit(
        FILE_NAME,
        "[memory.relations]\nseen",
        "[memory]\nmigration = \"migrate.algal\"\n[memory.relations]\nlisted",
    );
    let source = format!(
        "record Item {{ item: text }}
        record Facts {{ listed: [Item], banned: [Item] }}
        program migrate(facts: json) -> Facts {{ budget {{ max_agent_calls: 0 }} return {{ listed: {migration}, banned: facts.banned }} }}"
    );
    depot.write("migrate.algal", &source);
    depot
}

#[test]
fn a_migration_carries_observations_over_and_repeats_nothing() {
    let depot = migrating("facts.seen");
    let calls = || (depot.calls("read").len(), depot.calls("send").len());
    let before = calls();
    depot.adopt();
    assert_eq!((depot.run(), depot.statuses(), calls()), (vec![], [Status::Supported; 2], before));
    let account = depot.account();
    let north = &account.records.iter().find(|held| held.record.name() == "north").unwrap().record;
    assert!(
        north.kind == Kind::Observation && north.facts.contains_key("listed") && north.replaces.is_some()
    );

    depot.application().roll_back(&any()).unwrap();
    assert_eq!((depot.run(), depot.statuses(), calls()), (vec![], [Status::Supported; 2], before));
    depot.assert_verifies();
}

#[test]
fn a_migration_is_tried_on_memories_that_are_no_longer_current() {
    for (migration, expected) in [
        (
            r#"filter over it in facts.seen using it.item != "old""#,
            r#"would no longer hold for {"item":"old"}"#,
        ),
        (
            r#"map over it in facts.seen using { item: if it.item == "old" { it.item[5] } else { it.item } }"#,
            "fails on a record of `north`",
        ),
    ] {
        let problems = migrating(migration).propose().remove(0).problems;
        assert!(problems[0].contains(expected), "{problems:?}");
    }
}

/// It fails a training case, and its model answers with the mended `look`.
fn improvable() -> Depot {
    let depot = Depot::new();
    let case = r#"{"id": "shout", "split": "train", "args": {"file": "=OIL"}, "expect": ["oil"]}"#;
    depot.write("cases.jsonl", &format!("{CASES}{case}")).start().run();
    depot.write(
        "answer.json",
        &algal::Value::from(LOOK.replace("page.words", "lower(page.words)")).canonical(),
    );
    depot
}

#[test]
fn the_proposer_can_write_the_candidate() {
    let depot = improvable();
    let budget = Budget { cost: None, calls: Some(3) };
    let rewrite = Candidate::Rewrite { name: "north", budget, rounds: 2, on_round: &|_| {} };
    depot.application().propose(&any(), rewrite, &Default::default()).unwrap();
    let revision = depot.application().activate(&any(), None).unwrap().moment.revision;
    assert_eq!(depot.application().differences(revision).unwrap()[0].0, "look.algal");
    assert_eq!(depot.account().costs.evaluation.models.calls, 1);
    depot.assert_verifies();
}

#[test]
fn no_exam_can_be_written_for_an_alternative() {
    let depot = Depot::running();
    assert!(
        !depot.edit("look.algal", "page.words", "\"junk\" + slice(page.words, 0, 0)").propose()[0]
            .problems
            .is_empty()
    );
    let case =
        |split| format!(r#"{{"split": "{split}", "args": {{"file": "={split}"}}, "expect": ["junk"]}}"#);
    let verdicts = depot.write("cases.jsonl", &[case("validation"), case("holdout")].join("\n")).propose();
    assert_eq!((verdicts.len(), verdicts[0].validation), (1, None));
}

#[test]
fn a_call_that_fails_once_is_not_held_against_the_incumbent() {
    let depot = Depot::running();
    depot.edit("look.algal", "page.words", "trim(page.words)").write("hiccup", "=");
    let problems = depot.propose().remove(0).problems;
    assert!(!depot.path("hiccup").exists() && problems[0].contains("is no better"), "{problems:?}");
    depot.assert_verifies();
}

#[test]
fn a_lost_race_does_not_repeat_the_search_or_the_exams() {
    let depot = improvable();
    let intrude = |_: &_| {
        _ = depot.application().suppose(&any(), &algal::value!({ "seen": [{ "item": "x" }] })).unwrap()
    };
    let rewrite = Candidate::Rewrite {
        name: "north",
        budget: Budget { cost: None, calls: Some(1) },
        rounds: 1,
        on_round: &intrude,
    };
    depot.application().propose(&any(), rewrite, &Default::default()).unwrap();
    // Twice in the search, and twice in the evaluation.
    assert_eq!((depot.calls("ask").len(), depot.calls("read =TEA").len()), (1, 4));
    depot.application().activate(&any(), None).unwrap();
}

#[test]
fn a_procedures_objection_survives_a_migration_whenever_it_comes_in() {
    for is_late in [false, true] {
        let depot = crate::beliefs::vetting();
        let asking = LOOK
            .replace("calls: 0", "calls: 1")
            .replace("let page", "let yes = approve \"Look?\" using file\nassert yes else \"No.\"\nlet page");
        depot
            .write("vet.algal", &asking)
            .edit(FILE_NAME, "\nprogram = \"look.algal\"", "\nprogram = \"vet.algal\"")
            .start()
            .run();
        let vet = || (depot.approve_all(), depot.run());
        (!is_late).then(vet);
        let same = "record Facts { seen: [json], banned: [json] }
            program same(facts: json) -> Facts { budget { max_agent_calls: 0 } return { seen: facts.seen, banned: facts.banned } }";
        depot.write("same.algal", same).edit(
            FILE_NAME,
            "[memory.relations]",
            "[memory]\nversion = 2\nmigration = \"same.algal\"\n[memory.relations]",
        );
        depot.mend().adopt();
        vet();
        assert_eq!(depot.statuses()[1], Status::Conflicted);
        depot.application().roll_back(&any()).unwrap();
        depot.run();
        assert_eq!(
            (depot.statuses()[1], depot.calls("send").len(), depot.calls("read bans").len()),
            (Status::Conflicted, 0, 1)
        );
        depot.assert_verifies();
    }
}
