//! Diagnostics as JSON.

use algal_compiler::{Diagnostic, Edit, Fix, Label, Location};
use algal_contract::{Value, value};

use super::Findings;

/// Every diagnostic. `name` turns a file's key into the `source` that is shown.
pub(crate) fn diagnostics(findings: &Findings, name: &dyn Fn(&str) -> String) -> Value {
    findings.diagnostics.iter().map(|found| diagnostic(findings, found, name)).collect()
}

pub(super) fn diagnostic(
    findings: &Findings,
    diagnostic: &Diagnostic,
    name: &dyn Fn(&str) -> String,
) -> Value {
    let Diagnostic { code, severity, message, location, labels, help, fixes, .. } = diagnostic;
    let span = |location: &Location| findings.span(location).to_value();
    let label = |Label { location, message }: &Label| value!({ "message": message, "source": name(&location.source), "span": span(location) });
    let edit = |edit: &Edit| value!({ "span": span(&Location { range: edit.range, ..location.clone() }), "text": &edit.text });
    let fix = |fix: &Fix| value!({ "title": &fix.title, "certain": fix.certain, "edits": fix.edits.iter().map(edit).collect::<Value>() });
    Value::of_present([
        ("code", Some(code.as_str().into())),
        ("severity", Some(severity.as_str().into())),
        ("message", Some(message.into())),
        ("source", Some(name(&location.source).into())),
        ("span", Some(span(location))),
        ("labels", (!labels.is_empty()).then(|| labels.iter().map(label).collect())),
        ("help", help.as_ref().map(Value::from)),
        ("fixes", (!fixes.is_empty()).then(|| fixes.iter().map(fix).collect())),
    ])
}
