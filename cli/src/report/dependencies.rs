//! A project's dependencies, for people.

use algal::report::dependencies::{Bundled, Caller, Dependencies, Occurrence};
use algal_contract::Digest;

use super::columns::{Column, listed, paragraphs, short, table};
use crate::terminal::{count, mask_line};

pub(crate) fn text(report: &Dependencies) -> String {
    paragraphs([
        heading(report),
        calls(report),
        files(report),
        report.bundle.as_ref().map(bundle).unwrap_or_default(),
    ])
}

fn heading(report: &Dependencies) -> String {
    let mut text = format!(
        "{} {}\n{}, {}; at most {}, depth {}\n",
        mask_line(&report.entry),
        report.root_manifest_digest,
        count(report.source_units.len(), "file"),
        count(report.occurrences.iter().filter_map(place).count(), "call site"),
        count(report.analysis.max_agent_calls, "model call"),
        report.analysis.required_depth,
    );
    if let Some(execution) = &report.execution {
        text += &format!("{} run {}\n", execution.outcome, execution.receipt_digest);
    }
    text
}

fn calls(report: &Dependencies) -> String {
    let calls = &report.occurrences;
    let places = calls.iter().map(|call| place(call).unwrap_or_default());
    let mut columns = vec![Column::text("calls", tree(calls)), Column::text("at", places)];
    if let Some(worst) = report.estimate.as_ref().map(|estimate| &estimate.occurrences) {
        columns.extend([
            Column::figures("max runs", worst.iter().map(|it| it.max_invocations)),
            Column::figures("max model calls", worst.iter().map(|it| it.max_work.agent_calls)),
            Column::figures("max steps", worst.iter().map(|it| it.max_work.steps)),
        ]);
    }
    if let Some(shares) = report.execution.as_ref().map(|execution| &execution.occurrences) {
        columns.push(Column::figures("runs", shares.iter().map(|share| share.invocations)));
        let effects: Option<Vec<_>> = shares.iter().map(|share| share.effects).collect();
        columns.extend(effects.map(|effects| Column::figures("model calls", effects)));
        columns.push(Column::figures("work", shares.iter().map(|share| share.work.inclusive)));
    }
    table(&columns)
}

/// A line for each call, drawn below its caller.
fn tree(calls: &[Occurrence]) -> Vec<String> {
    let parent = |call: &Occurrence| call.caller.as_ref().map(|caller| caller.occurrence);
    let mut margins: Vec<String> = Vec::with_capacity(calls.len());
    let mut lines = Vec::with_capacity(calls.len());
    for (index, call) in calls.iter().enumerate() {
        let has_sibling_below = calls[index + 1..].iter().any(|later| parent(later) == parent(call));
        let (margin, (branch, trunk)) = match parent(call) {
            None => ("", ("", "")),
            Some(parent) => {
                (&*margins[parent], if has_sibling_below { ("├─ ", "│  ") } else { ("└─ ", "   ") })
            }
        };
        let name = call.source.as_deref().unwrap_or("(generated)");
        let times = call.caller.as_ref().and_then(Caller::iterations).map(|most| format!(" × {most}"));
        lines.push(format!("{margin}{branch}{name}{}", times.unwrap_or_default()));
        margins.push(format!("{margin}{trunk}"));
    }
    lines
}

fn place(call: &Occurrence) -> Option<String> {
    let Caller { source, span, .. } = call.caller.as_ref()?;
    let start = span.as_ref()?.start;
    Some(format!("{}:{}:{}", source.as_ref()?, start.line, start.column))
}

fn files(report: &Dependencies) -> String {
    let units = &report.source_units;
    let effects =
        units.iter().map(|unit| match unit.manifest_digest.and_then(|digest| report.module(digest)) {
            Some(module) if unit.called_from_entry => listed(&module.effects.transitive),
            _ if unit.manifest_digest.is_none() => "(declarations)".to_owned(),
            _ => "(imported, never called)".to_owned(),
        });
    table(&[
        Column::text("file", units.iter().map(|unit| &unit.source)),
        Column::text("manifest", units.iter().map(|unit| unit.manifest_digest.map_or("-".into(), short))),
        Column::text("effects", effects),
    ])
}

fn bundle(bundle: &Bundled) -> String {
    let spare = |digest: &Digest| format!("It also holds {digest}, which is never called.\n");
    "The bundle holds the whole project.\n".to_owned()
        + &bundle.unreachable.iter().map(spare).collect::<String>()
}
