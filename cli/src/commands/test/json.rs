//! The report for programs.

use algal_contract::{Value, value};

use super::coverage::Coverage;
use super::{Case, Tally, Tested};

pub(super) fn report(
    files: &[Tested],
    tally: &Tally,
    diagnostics: Value,
    coverage: Option<&Coverage>,
) -> Value {
    let tests = files.iter().flat_map(|file| file.cases.iter().map(|case| test(&file.path, case)));
    Value::of_present([
        ("ok", Some((tally.failed + tally.broken == 0).into())),
        ("passed", Some(tally.passed.into())),
        ("failed", Some(tally.failed.into())),
        ("filteredOut", Some(tally.filtered_out.into())),
        ("tests", Some(tests.collect())),
        ("diagnostics", Some(diagnostics)),
        ("coverage", coverage.map(Coverage::to_value)),
    ])
}

fn test(path: &str, case: &Case) -> Value {
    let failures: Value = case.complaints.iter().map(|complaint| &complaint.document).collect();
    value!({ "title": &case.title, "source": path, "span": case.span.to_value(), "ok": case.passed(), "failures": failures })
}
