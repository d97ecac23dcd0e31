//! A project's dependencies, for people.

use algal_contract::Digest;

use super::project::Call;
use super::{Bundled, Report, transitive_effects};
use crate::report::columns::{Column, listed, paragraphs, short, table};
use crate::terminal::{count, mask_line};

pub(super) fn report(report: &Report) -> String {
    paragraphs([
        heading(report),
        calls(report),
        files(report),
        report.bundle.as_ref().map(bundle).unwrap_or_default(),
    ])
}

fn heading(report: &Report) -> String {
    let project = report.project;
    let mut text = format!(
        "{} {}\n{}, {}; at most {}, depth {}\n",
        mask_line(project.entry),
        project.digest(),
        count(project.units.len(), "file"),
        count(report.calls.iter().filter(|call| call.site.is_some()).count(), "call site"),
        count(project.bounds.agent_calls, "model call"),
        project.bounds.depth,
    );
    if let Some(execution) = &report.execution {
        text += &format!("{} run {}\n", execution.outcome, execution.receipt_digest);
    }
    text
}

fn calls(report: &Report) -> String {
    let calls = &report.calls;
    let mut columns = vec![Column::text("calls", tree(calls)), Column::text("at", calls.iter().map(place))];
    if report.estimate {
        columns.extend([
            Column::figures("max runs", calls.iter().map(|call| call.at.max_runs)),
            Column::figures("max model calls", calls.iter().map(|call| call.at.worst_in_all().agent_calls)),
            Column::figures("max steps", calls.iter().map(|call| call.at.worst_in_all().steps)),
        ]);
    }
    if let Some(execution) = &report.execution {
        let shares = &execution.shares;
        columns.push(Column::figures("runs", shares.iter().map(|share| share.invocations)));
        if execution.log_is_whole {
            columns.push(Column::figures("model calls", shares.iter().map(|share| share.effects)));
        }
        columns.push(Column::figures("work", shares.iter().map(|share| share.inclusive)));
    }
    table(&columns)
}

/// A line for each call, drawn below its caller.
fn tree(calls: &[Call]) -> Vec<String> {
    let parent = |call: &Call| call.at.caller.as_ref().map(|caller| caller.occurrence);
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
        let times =
            call.at.caller.as_ref().and_then(|caller| caller.iterations).map(|most| format!(" × {most}"));
        lines.push(format!("{margin}{branch}{name}{}", times.unwrap_or_default()));
        margins.push(format!("{margin}{trunk}"));
    }
    lines
}

fn place(call: &Call) -> String {
    let Some(site) = &call.site else { return String::new() };
    format!("{}:{}:{}", site.source, site.cell.span.start.line, site.cell.span.start.column)
}

fn files(report: &Report) -> String {
    let (units, modules) = (&report.project.units, report.project.modules());
    let effects = units.iter().map(|(key, unit)| match modules.get(&unit.manifest_digest) {
        Some(graph) if report.is_called(key) => listed(transitive_effects(graph)),
        _ => "(imported, never called)".to_owned(),
    });
    table(&[
        Column::text("file", units.keys()),
        Column::text("manifest", units.values().map(|unit| short(unit.manifest_digest))),
        Column::text("effects", effects),
    ])
}

fn bundle(bundle: &Bundled) -> String {
    let spare = |digest: &Digest| format!("It also holds {digest}, which is never called.\n");
    "The bundle holds the whole project.\n".to_owned()
        + &bundle.unreachable.iter().map(spare).collect::<String>()
}
