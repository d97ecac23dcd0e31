//! Queries and explanations through the library.

use algal::memory::{self, Explanation, Goal, Premise, Query, Support};
use algal::{LoadError, Value, value};

const IMPACT: &str =
    "affected(S) :- changed(S).\naffected(S) :- depends(S, T), affected(T).\n?- affected(S).";

fn facts(all: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let fact = |(relation, tuple)| memory::fact(relation, &tuple, value!("notes").digest());
    memory::snapshot(all.into_iter().map(fact).collect())
}

fn explain(snapshot: &Value, rules: &str, goal: &str) -> Explanation {
    memory::explain(snapshot, &Query::parse("rules.dl", rules).unwrap(), Some(&Goal::parse(goal).unwrap()))
        .unwrap()
}

fn gaps(explanation: &Explanation) -> Vec<&str> {
    explanation.gaps.iter().map(|gap| gap.text.as_str()).collect()
}

#[test]
fn a_query_knows_its_columns_and_inputs_in_either_form() {
    let query =
        Query::parse("q.dl", "on(A, B, A, B) :- runs_on(A, B).\n?- on(Web_App, _, Web_App, Host).").unwrap();
    let columns: Vec<_> = query.columns().iter().map(|it| (it.field.as_str(), it.position)).collect();
    assert_eq!(columns, [("web_app", 0), ("host", 3)]);
    let inputs = value!([
        { "relation": "on", "arity": 4, "isDerived": true },
        { "relation": "runs-on", "arity": 2, "isDerived": false },
    ]);
    assert_eq!(algal::to_value(&query.inputs()).unwrap(), inputs);
    assert_eq!(Query::from_value(query.to_value()).unwrap(), query);
}

#[test]
fn a_mistake_in_rules_has_its_place() {
    let Err(LoadError::Source(findings)) = Query::parse("/rules/q.dl", "\u{feff}\np(X) :- q(_).\n?- p(X).")
    else {
        panic!("an unsafe rule was taken");
    };
    assert!(findings.to_string().starts_with("/rules/q.dl:2:3: error[unsafe-variable]"), "{findings}");
}

#[test]
fn a_proof_that_doubles_each_round_is_listed_once() {
    let snapshot = facts((0..25).map(|n| ("next", value!([n, n + 1]))).chain([("at", value!([0]))]));
    let why = explain(&snapshot, "at(B) :- at(A), at(A), next(A, B).\n?- at(N).", "at(25)");
    assert_eq!((why.proofs.len(), &why.rows), (51, &vec![50]));
    let Support::Rule { rule, premises } = &why.proofs[50].support else { panic!("at(25) is no fact") };
    assert_eq!(
        (rule.text.as_str(), &premises[..]),
        ("at(B) :- at(A), at(A), next(A, B).", &[48, 48, 49][..])
    );
}

#[test]
fn missing_premises_are_followed_round_a_cycle_once() {
    let snapshot = facts([("depends", value!(["a", "b"])), ("depends", value!(["b", "a"]))]);
    let why = explain(&snapshot, IMPACT, "affected(a)");
    assert_eq!(gaps(&why), [r#"affected("a")"#, r#"changed("a")"#, r#"affected("b")"#, r#"changed("b")"#]);
    assert_eq!(why.gaps[2].attempts[1].premises, [Premise::Holds(1), Premise::Missing(0)]);
}

#[test]
fn a_premise_that_hangs_on_a_missing_one_stays_open() {
    let why = explain(&facts([("changed", value!(["auth"]))]), IMPACT, "affected(web)");
    assert_eq!(why.gaps[2].text, r#"depends("web", T)"#);
    assert_eq!(why.gaps[0].attempts[1].premises, [Premise::Missing(2), Premise::Open("affected(T)".into())]);
}

#[test]
fn only_rules_whose_head_fits_are_tried() {
    let rules = "p(a, X) :- q(X).\np(b, c) :- r(_).\np(X, Y) :- s(X, Y).\n?- p(_, _).";
    assert_eq!(gaps(&explain(&facts([]), rules, "p(V, V)")), ["p(V, V)", r#"q("a")"#, "s(X, X)"]);
}

#[test]
fn a_wide_search_is_cut_and_says_so() {
    let snapshot = facts((0..1500).map(|n| ("depends", value!([n / 30, n]))));
    let why = explain(&snapshot, IMPACT, "affected(0)");
    assert!(why.gaps[0].is_cut && why.gaps.len() < 250, "{} gaps", why.gaps.len());
}

#[test]
fn a_goal_is_checked_against_the_relations() {
    let remark = explain(&facts([]), IMPACT, "afected(web)").remark.unwrap();
    assert!(remark.ends_with("did you mean `affected`?"), "{remark}");
    let (query, goal) = (Query::parse("q.dl", IMPACT).unwrap(), Goal::parse("depends(a)").unwrap());
    let error = memory::explain(&facts([]), &query, Some(&goal)).unwrap_err();
    assert_eq!(error.message, "`depends` has 2 terms, and the goal gives it 1");
}
