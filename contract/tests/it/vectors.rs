//! Reads the recorded cases in `spec/conformance/`.

use algal_contract::{Value, json};

/// Every case in one `.jsonl` file, such as `"expr.jsonl"`.
pub(crate) fn read(file: &str) -> Vec<Value> {
    let path = format!("{}/../spec/conformance/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let cases: Vec<Value> = text.lines().map(|line| json::parse(line).expect("a case is JSON")).collect();
    assert!(!cases.is_empty(), "{path} has no cases");
    cases
}

/// A member that every case has.
pub(crate) fn field<'a>(case: &'a Value, key: &str) -> &'a Value {
    case.get(key).unwrap_or_else(|| panic!("a case has no {key:?}"))
}

/// A string member that every case has.
pub(crate) fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    field(case, key).as_str().unwrap_or_else(|| panic!("a case's {key:?} is not a string"))
}

/// Runs every case in a file and reports all that differ. `run` gives what it got and what was expected.
pub(crate) fn compare(file: &str, run: impl Fn(&Value) -> (Value, Value)) {
    let difference = |case: &Value| {
        let (got, expected) = run(case);
        let (name, got, expected) = (text(case, "name"), got.canonical(), expected.canonical());
        (got != expected).then(|| format!("{name}\n       got {got:.400}\n  expected {expected:.400}"))
    };
    let differences: Vec<String> = read(file).iter().filter_map(difference).collect();
    assert!(differences.is_empty(), "{} cases differ:\n{}", differences.len(), differences.join("\n"));
}
