//! Each kind of forgery is named, with its place.

use algal_contract::{Digest, Map, Value, value};
use algal_proofs::{Sound, check};

use crate::support::{Case, items, proofs, rekeyed, with};

/// `reach(B) :- reach(A), edge(A, B).` over a ring of two, so that proofs can be of any depth.
struct Ring {
    facts: [Value; 3],
    rule: Value,
    nodes: Vec<Value>,
}

impl Ring {
    fn of_depth(depth: usize) -> Ring {
        let fact = |relation, tuple| value!({ "relation": relation, "tuple": tuple, "sources": [value!(0).digest()] });
        let facts = [fact("edge", value!([0, 1])), fact("edge", value!([1, 0])), fact("reach", value!([0]))];
        let (a, b) = (value!({ "var": "a" }), value!({ "var": "b" }));
        let body =
            value!([{ "relation": "reach", "terms": [&a] }, { "relation": "edge", "terms": [&a, &b] }]);
        let rule = value!({ "id": "step", "head": { "relation": "reach", "terms": [&b] }, "body": body });
        let leaf = |fact: &Value| value!({ "kind": "fact", "fact": fact.digest(), "sources": fact.get("sources").unwrap() });
        let mut nodes: Vec<Value> = facts.iter().map(leaf).collect();
        for step in 0..depth {
            let premises = value!([nodes[step + 2].digest(), nodes[step % 2].digest()]);
            nodes.push(value!({ "kind": "rule", "rule": rule.digest(), "premises": premises }));
        }
        Ring { facts, rule, nodes }
    }

    fn case(&self) -> Case {
        let snapshot = value!({ "contract": "algal.memory.v1", "facts": self.facts.to_vec() });
        let query = value!({ "relation": "reach", "terms": [{ "var": "x" }] });
        let program = value!({ "contract": "algal.query.v1", "rules": [&self.rule], "query": query });
        let row = value!({ "tuple": [(self.nodes.len() - 3) % 2], "proof": self.key(self.nodes.len() - 1) });
        let result = value!({
            "contract": "algal.query-result.v1", "snapshot": snapshot.digest(), "program": program.digest(), "rows": [row],
            "proofs": self.nodes.iter().map(|node| (node.digest().to_string(), node)).collect::<Map>(),
        });
        Case { name: "ring".into(), snapshot, program, result }
    }

    fn key(&self, node: usize) -> Digest {
        self.nodes[node].digest()
    }

    /// The result with one member of one node changed, and every key left as it was.
    fn forged(&self, node: usize, key: &str, member: Value) -> Value {
        let result = self.case().result;
        with(
            &result,
            "proofs",
            proofs(&result).with(self.key(node).to_string(), with(&self.nodes[node], key, member)),
        )
    }
}

#[test]
fn every_recorded_result_is_sound() {
    let cases = Case::all();
    assert_eq!(cases.len(), 27);
    for case in cases {
        let all = Sound { rows: items(&case.result, "rows").len(), proofs: proofs(&case.result).len() };
        assert_eq!(case.check(&case.result), Ok(all), "{}", case.name);
    }
}

#[test]
fn each_forgery_is_named() {
    let (ring, other) = (Ring::of_depth(2), Value::from(value!("other").digest()));
    let case = ring.case();
    let row = |tuple: Value, node| {
        with(&case.result, "rows", value!([{ "tuple": tuple, "proof": ring.key(node) }]))
    };
    let premises = |keys: [usize; 2]| keys.map(|node| ring.key(node)).to_vec().into();
    for (forged, place, cause) in [
        (row(value!([7]), 4), "rows[0]", "its tuple is not what its proof shows, which is reach(0)"),
        (row(value!([0, 1]), 0), "rows[0]", "its proof shows edge(0, 1), which does not match the query"),
        (rekeyed(&ring.forged(0, "sources", value!([&other]))), ".sources", "not the sources"),
        (rekeyed(&ring.forged(0, "fact", other.clone())), ".fact", "no such fact"),
        (rekeyed(&ring.forged(4, "rule", other.clone())), ".rule", "no such rule"),
        (
            rekeyed(&ring.forged(4, "premises", premises([3, 0]))),
            ".premises[1]",
            "it shows edge(0, 1), which is not",
        ),
        (rekeyed(&ring.forged(4, "premises", value!([ring.key(3)]))), ".premises", "needs 2, not 1"),
        (ring.forged(4, "premises", value!([&other, &other])), ".premises[0]", "not among the proofs"),
        (
            ring.forged(3, "premises", premises([4, 0])),
            ".premises[0]",
            "rests on the node that it is a premise of",
        ),
        (ring.forged(4, "premises", premises([2, 0])), &ring.key(4).to_string(), "its key is not its digest"),
        (with(&case.result, "snapshot", &other), "snapshot", "of another snapshot"),
        (with(&case.result, "program", &other), "program", "of another program"),
    ] {
        let flaw = case.check(&forged).unwrap_err();
        assert!(flaw.place.ends_with(place) && flaw.cause.contains(cause), "{flaw}, not {place}: {cause}");
    }
}

#[test]
fn a_missing_row_goes_unnoticed() {
    let case = Ring::of_depth(2).case();
    assert_eq!(case.check(&with(&case.result, "rows", value!([]))), Ok(Sound { rows: 0, proofs: 5 }));
}

#[test]
fn a_deep_proof_needs_no_stack() {
    let Case { snapshot, program, result, .. } = Ring::of_depth(5_000).case();
    let small = std::thread::Builder::new().stack_size(128 << 10);
    let checked = small.spawn(move || check(&snapshot, &program, &result)).unwrap().join().unwrap();
    assert_eq!(checked, Ok(Sound { rows: 1, proofs: 5_003 }));
}
