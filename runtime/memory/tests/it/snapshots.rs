//! Adding facts, and finding the place of a fault.

use algal_contract::{Value, value};
use algal_memory::{Document, empty, fact, query, remember, snapshot, validate};

fn asking(relation: &str, terms: Value) -> Value {
    value!({ "contract": "algal.query.v1", "rules": [], "query": { "relation": relation, "terms": terms } })
}

#[test]
fn a_fact_is_remembered_once_for_each_source() {
    let (log, ticket, tuple) = (value!("log").digest(), value!("ticket").digest(), value!(["auth"]));
    let once = remember(&empty(), "changed", &tuple, log).unwrap();
    assert_eq!(remember(&once, "changed", &tuple, log).unwrap(), once);
    let both = snapshot(vec![fact("changed", &tuple, log), fact("changed", &tuple, ticket)]);
    assert_eq!(remember(&once, "changed", &tuple, ticket).unwrap(), both);
}

#[test]
fn remembering_refuses_what_a_query_would() {
    let source = value!("log").digest();
    let one = remember(&empty(), "changed", &value!(["auth"]), source).unwrap();
    for (snapshot, tuple, message) in [
        (value!([]), value!([1]), "memory contract"),
        (value!({ "contract": "algal.memory.v1" }), value!([1]), "memory facts"),
        (one.clone(), value!([1, 2]), "inconsistent relation arity"),
        (one.clone(), value!([{ "var": "x" }]), "memory atoms must be JSON primitives"),
        (one.as_map().unwrap().with("note", 1).into(), value!([1]), "unknown key note"),
    ] {
        assert_eq!(remember(&snapshot, "changed", &tuple, source).unwrap_err().message, message);
    }
}

#[test]
fn minus_zero_is_zero() {
    let source = value!("log").digest();
    let facts = snapshot(vec![fact("n", &value!([-0.0]), source), fact("n", &value!([0]), source)]);
    assert_eq!(query(&facts, &asking("n", value!([0]))).unwrap().get("baseFacts"), Some(&value!(1)));
}

#[test]
fn a_snapshot_may_reach_its_byte_limit_but_not_pass_it() {
    let padded = |bytes: usize| {
        let long = |bytes| fact("n", &value!(["x".repeat(bytes)]), value!(0).digest());
        let mut facts = vec![long(900); 257];
        let spare = bytes - snapshot([facts.clone(), vec![long(0)]].concat()).size();
        facts.push(long(spare));
        snapshot(facts)
    };
    let program = asking("n", value!([0]));
    assert_eq!(validate(&padded(262_144), &program), Ok(()));
    assert_eq!(query(&padded(262_145), &program).unwrap_err().message, "memory/query input bytes");
}

#[test]
fn a_fault_has_a_place_and_a_cause() {
    let facts = snapshot(vec![
        fact("n", &value!([1]), value!(0).digest()),
        fact("n", &value!([1, 2]), value!(0).digest()),
    ]);
    let fault = validate(&facts, &asking("other", value!([]))).unwrap_err();
    assert_eq!((fault.document, fault.place.as_str()), (Document::Snapshot, "facts[1]"));
    assert_eq!(fault.detail, "n has arity 2 here, and 1 where it was first used");
    let fault = validate(&facts, &asking("n", value!([1, [2]]))).unwrap_err();
    assert_eq!((fault.document, fault.place.as_str()), (Document::Program, "query.terms[1]"));
}
