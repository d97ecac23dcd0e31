//! What accepted text means.

use algal_contract::{Value, json};
use algal_datalog::{read, read_literal, write_literal, write_rule};

fn program(text: &str) -> Value {
    let reading = read(text);
    reading.query.unwrap_or_else(|| panic!("{:#?}", reading.problems)).program
}

fn rules(text: &str) -> Vec<Value> {
    program(text).get("rules").and_then(Value::as_list).unwrap().to_vec()
}

#[test]
fn rules_and_a_query_become_a_program() {
    let expected = r#"{"contract": "algal.query.v1", "query": {"relation": "ready", "terms": []}, "rules": [{
        "id": "r01", "head": {"relation": "ready", "terms": []},
        "body": [{"relation": "depends-on", "terms": [{"var": "my-app"}, {"var": "any-1"}, {"var": "any-2"}]}]}]}"#;
    assert_eq!(program("ready :- depends_on(My_App, _, _). ?- ready()."), json::parse(expected).unwrap());
}

#[test]
fn atoms_are_json_scalars_or_bare_words() {
    let literal = read_literal(r#"p(a_b, "A\n%", -1.50, 1e+2, true, null, "true", not)."#).unwrap();
    assert_eq!(
        literal.get("terms").unwrap().canonical(),
        r#"["a_b","A\n%",-1.5,100,true,null,"true","not"]"#
    );
}

#[test]
fn comments_layout_line_ends_and_a_byte_order_mark_leave_no_trace() {
    let plain = program("p(X) :- q(X), r(X, 1). ?- p(X).");
    assert_eq!(program("\u{feff}% Why.\r\n?- p( X ).\r\np(X):-\r\n\tq(X), % Because.\r\n\tr(X,1.0)."), plain);
}

#[test]
fn rule_ids_sort_in_written_order() {
    let rules = rules(&format!("{}?- p(X).", "p(X) :- q(X).\n".repeat(64)));
    let ids: Vec<_> = rules.iter().map(|rule| rule.get("id").and_then(Value::as_str).unwrap()).collect();
    assert!(ids.len() == 64 && ids.is_sorted_by(|a, b| a < b), "{ids:?}");
}

#[test]
fn a_fresh_variable_is_never_one_that_has_a_name() {
    let terms = read_literal("p(_, Any_1, _2, _)").unwrap().get("terms").unwrap().canonical();
    assert_eq!(terms, r#"[{"var":"any-3"},{"var":"any-1"},{"var":"any-2"},{"var":"any-4"}]"#);
}

#[test]
fn columns_are_the_named_variables_at_their_first_places() {
    let columns = read("?- p(a, ServiceName, _, ServiceName, _Skipped, Team_2).").query.unwrap().columns;
    let columns: Vec<_> = columns.iter().map(|column| (column.field.as_str(), column.position)).collect();
    assert_eq!(columns, [("servicename", 1), ("team_2", 5)]);
}

#[test]
fn a_rule_is_written_as_it_was_read() {
    let rule = r#"at_risk(S, "a\"b") :- depends_on(S, _), down, level(S, -2, null)."#;
    assert_eq!(write_rule(&rules(&format!("{rule} ?- down."))[0]).unwrap(), rule);
    assert_eq!(
        write_literal(&read_literal("p(_1, _1, _, x)").unwrap()).unwrap(),
        r#"p(Any_1, Any_1, _, "x")"#
    );
    assert_eq!(write_rule(&Value::Null), None);
}

#[test]
fn a_literal_alone_is_all_of_its_text() {
    for text in ["", "p(a) q", "p(a), q(b)", "p(a) :- q(a).", "p(Ab, AB)", "p('a')", "not p(a)"] {
        assert!(!read_literal(text).unwrap_err().is_empty(), "{text}");
    }
}
