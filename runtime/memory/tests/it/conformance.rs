//! The recorded vectors.

use algal_contract::{Value, json};

#[test]
fn every_vector_gives_its_result_or_its_error() {
    let vectors = include_str!("../../../../spec/conformance/memory.jsonl");
    for line in vectors.lines() {
        let case = json::parse(line).unwrap();
        let [name, snapshot, program] = ["name", "snapshot", "program"].map(|key| case.get(key).unwrap());
        let got = algal_memory::query(snapshot, program);
        let Some(expected) = case.get("error") else {
            assert_eq!(got.map(|it| it.canonical()), Ok(case.get("expect").unwrap().canonical()), "{name}");
            continue;
        };
        let error = got.expect_err(&name.to_string());
        assert_eq!(Some(error.code.as_str()), expected.get("code").and_then(Value::as_str), "{name}");
        if let Some(message) = expected.get("message").and_then(Value::as_str) {
            assert_eq!(error.message, message, "{name}");
        }
    }
    assert_eq!(vectors.lines().count(), 61);
}
