//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeSet;
use std::path::Path;

use algal_compiler::{Code, Diagnostic, Edit, Fix, Label, Location, Span};
use algal_contract::{Value, value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use url::Url;

use algal::Findings;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The whole document, around results with these codes.
pub(super) fn log(codes: BTreeSet<Code>, results: Value) -> Value {
    let rule = |code: Code| {
        value!({
            "id": code.as_str(),
            "shortDescription": plain(code.summary()),
            "help": plain(&format!("Run `algalc rule {code}` for an example and its fix.")),
        })
    };
    let rules: Value = codes.into_iter().map(rule).collect();
    let driver = value!({ "name": "algalc", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = value!({ "tool": { "driver": driver }, "columnKind": "utf16CodeUnits", "results": results });
    value!({ "$schema": SCHEMA, "version": "2.1.0", "runs": vec![run] })
}

pub(super) fn result(findings: &Findings, diagnostic: &Diagnostic) -> Value {
    let Diagnostic { code, severity, message, location, labels, help, fixes, .. } = diagnostic;
    let physical = |at: &Location| value!({ "artifactLocation": artifact(findings, at), "region": region(findings.span(at)) });
    let related = |(id, label): (usize, &Label)| value!({ "id": id, "physicalLocation": physical(&label.location), "message": plain(&label.message) });
    let text = help.as_ref().map_or_else(|| message.clone(), |help| format!("{message}\nHelp: {help}"));
    Value::of_present([
        ("ruleId", Some(code.as_str().into())),
        ("level", Some(severity.as_str().into())),
        ("message", Some(plain(&text))),
        ("locations", Some(vec![value!({ "physicalLocation": physical(location) })].into())),
        ("relatedLocations", (!labels.is_empty()).then(|| labels.iter().enumerate().map(related).collect())),
        (
            "fixes",
            (!fixes.is_empty()).then(|| fixes.iter().map(|each| fix(findings, location, each)).collect()),
        ),
    ])
}

fn fix(findings: &Findings, file: &Location, fix: &Fix) -> Value {
    let replacement = |edit: &Edit| {
        let deleted = findings.span(&Location { range: edit.range, ..file.clone() });
        value!({ "deletedRegion": region(deleted), "insertedContent": { "text": &edit.text } })
    };
    let replacements: Value = fix.edits.iter().map(replacement).collect();
    let change = value!({ "artifactLocation": artifact(findings, file), "replacements": replacements });
    value!({ "description": plain(&fix.title), "artifactChanges": vec![change] })
}

fn artifact(findings: &Findings, location: &Location) -> Value {
    value!({ "uri": uri(&findings.root.path(&location.source)) })
}

/// A path is absolute only if none leads there from the working directory, as to another drive or a share.
fn uri(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_else(|()| {
        let names = path.iter().map(|name| percent_encode(name.as_encoded_bytes(), ESCAPED).to_string());
        names.collect::<Vec<_>>().join("/")
    })
}

fn region(Span { start, end }: Span) -> Value {
    value!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

/// A message. Even in plain text, SARIF reads `{0}` as a placeholder and `[words](target)` as a link.
///
/// It has no escape for a bracket outside a link, where a viewer would show the backslash.
fn plain(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    value!({ "text": text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn only_an_absolute_path_gets_a_scheme() {
        assert_eq!(uri(Path::new("/a b/c#.algal")), "file:///a%20b/c%23.algal");
        assert_eq!(uri(Path::new("../a:b/[c]\\.algal")), "../a%3Ab/%5Bc%5D%5C.algal");
    }
}
