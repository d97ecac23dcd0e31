//! The investigator and the planner.

use algal_application::{FILE_NAME, Policy};

use crate::depot::{Depot, any};

fn with_planner(calls: u64, result: &str) -> Depot {
    let depot = Depot::new();
    let source = format!(
        "program plan(options: [json]) -> [text] {{ budget {{ max_agent_calls: {calls} }} {result} }}"
    );
    depot.write("plan.algal", &source).write("north.txt", "tea jam");
    depot.edit(FILE_NAME, "[evaluation.cases]", "[policies]\nplanner = \"plan.algal\"\n[evaluation.cases]");
    depot
}

const ASKING: &str = r#"let wanted = generate "Which?" using options as [text]
  return map over it in (filter over it in options using contains(wanted, it.row.item)) using it.id"#;

#[test]
fn a_policy_chooses_among_what_is_offered_and_nothing_else() {
    let depot = with_planner(
        0,
        r#"return map over it in (filter over it in options using it.row.item == "jam") using it.id"#,
    );
    depot.start().run();
    assert_eq!(depot.calls("send"), ["jam"]);

    let depot = with_planner(0, r#"return concat(["north"], map over it in options using it.id)"#);
    depot.start().run();
    assert!(depot.calls("send").is_empty());
    assert_eq!(
        depot.account().troubles[&Policy::Planner],
        r#"it chose "north", which is the `id` of no option"#
    );
}

#[test]
fn a_model_is_not_asked_again_about_what_it_turned_down() {
    let depot = with_planner(1, ASKING);
    depot.write("answer.json", r#"["jam"]"#).start().run();
    depot.write("south.txt", " ").run();
    depot.write("north.txt", "jam tea").run();
    assert_eq!((depot.calls("send"), depot.calls("ask").len()), (vec!["jam".to_owned()], 1));
    depot.write("answer.json", r#"["oil"]"#).write("south.txt", "oil").run();
    assert_eq!((depot.calls("send").len(), depot.account().costs.deliberation.models.calls), (2, 2));
    depot.assert_verifies();
}

#[test]
fn a_model_that_fails_is_asked_again_only_on_request() {
    let depot = with_planner(1, ASKING);
    depot.write("answer.json", "7").start().run();
    assert_eq!((depot.account().troubles.len(), depot.calls("ask").len()), (1, 1));
    depot.write("answer.json", r#"["tea"]"#).application().retry(&any(), "planner").unwrap();
    depot.run();
    assert_eq!((depot.account().troubles.len(), depot.calls("send")), (0, vec!["tea".to_owned()]));
    depot.assert_verifies();
}

#[test]
fn only_so_much_work_is_under_way_and_all_of_it_gets_done() {
    let depot = Depot::new();
    depot.write("north.txt", &Vec::from_iter((0..70).map(|n| format!("i{n}"))).join(" ")).start();
    (0..3).for_each(|_| _ = depot.step());
    assert_eq!(depot.account().work.len(), 64);
    depot.run();
    assert_eq!(depot.calls("send").len(), 70);
}

#[test]
fn what_a_policy_passes_over_hides_no_other_option() {
    let depot = with_planner(
        0,
        r#"return map over it in (filter over it in options using it.row.item == "z") using it.id"#,
    );
    depot
        .write("north.txt", &(Vec::from_iter((0..200).map(|n| format!("i{n}"))).join(" ") + " z"))
        .start()
        .run();
    assert_eq!(depot.calls("send"), ["z"]);
}
