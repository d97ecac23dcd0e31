//! Refused source as the reference implementation reports it: `algal.source-error.v1`.

use algal_compiler::{Code, Diagnostic, ImportSite};
use algal_contract::{Digest, ErrorCode, Value, value};

use super::Findings;
use super::excerpt::excerpt;
use super::json;

const MAX_TEXT_BYTES: usize = 512;
const MAX_IMPORTS: usize = 8;

/// The line that ends standard error: the first error in the reference's form, and all under `diagnostics`.
pub(super) fn refusal(findings: &Findings) -> Value {
    let first = findings.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    let message = |first: &Diagnostic| {
        let start = findings.span(&first.location).start;
        format!("{}:{}:{}: {}", first.location.source, start.line, start.column, first.message).into()
    };
    // The reference finds this one during admission, and scripts know it by that code.
    let too_large = first.is_some_and(|first| first.code == Code::ExpansionTooLarge);
    let code = if too_large { ErrorCode::BudgetExhausted } else { ErrorCode::ParseFailed };
    Value::of_present([
        ("error", Some(code.as_str().into())),
        ("message", first.map(message)),
        ("diagnostic", first.map(|first| source_error(findings, first))),
        ("diagnostics", Some(json::diagnostics(findings, &str::to_owned))),
    ])
}

fn source_error(findings: &Findings, Diagnostic { message, location, imports, .. }: &Diagnostic) -> Value {
    let text = findings.text(&location.source);
    let excerpt = text.as_ref().map(|text| excerpt(text, location.range.into()));
    let mut truncated =
        imports.len() > MAX_IMPORTS || excerpt.as_ref().is_some_and(|excerpt| excerpt.truncated);
    let mut clip = |text: &str| -> Value {
        if text.len() <= MAX_TEXT_BYTES {
            return text.into();
        }
        truncated = true;
        format!("{}...", &text[..text.floor_char_boundary(MAX_TEXT_BYTES - "...".len())]).into()
    };
    let import = |ImportSite { location, path }: &ImportSite| value!({ "source": clip(&location.source), "path": clip(path), "span": findings.span(location).to_value() });
    let imports = imports.iter().take(MAX_IMPORTS).map(import).collect();
    Value::of_present([
        ("contract", Some("algal.source-error.v1".into())),
        ("code", Some(ErrorCode::ParseFailed.as_str().into())),
        ("message", Some(clip(message))),
        ("source", Some(clip(&location.source))),
        ("span", Some(findings.span(location).to_value())),
        ("imports", Some(imports)),
        ("sourceDigest", text.map(|text| Digest::of_bytes(text.as_bytes()).into())),
        ("excerptUnavailable", excerpt.is_none().then(|| "source-not-provided".into())),
        ("excerpt", excerpt.map(|excerpt| excerpt.value)),
        ("truncated", truncated.then_some(true.into())),
    ])
}
