//! An envelope, for people.

use algal_runtime::envelope::{Authority, Bound, SATURATED};

use super::Report;
use crate::report::columns::{Column, listed, paragraphs, table};
use crate::terminal::count;

pub(super) fn report(report: &Report) -> String {
    paragraphs([heading(report), work(report), reach(&report.authority), capabilities(&report.authority)])
}

fn heading(report: &Report) -> String {
    let (root, size) = (report.root(), report.envelope.occurrences()[0].graph.expansion());
    let closure = match report.is_open() {
        true => format!("open, because it can spawn any manifest at {}", listed(&report.authority.spawns)),
        false => "closed, so nothing else can run".to_owned(),
    };
    let (modules, cells) = (count(report.modules().len(), "module"), count(size.cells, "cell"));
    format!("{} {}\n{modules}, {cells}: {closure}\n", root.key(), root.digest())
}

fn work(report: &Report) -> String {
    let envelope = &report.envelope;
    let bounds = [envelope.agent_calls(), envelope.steps(), envelope.units()];
    let structural = |bound: Bound| match bound.structural {
        SATURATED if report.is_open() => "no limit".to_owned(),
        SATURATED => "2^53 or more".to_owned(),
        figure => figure.to_string(),
    };
    let figures = table(&[
        Column::text("", ["model calls", "steps", "work units"]),
        Column::figures("worst case", bounds.map(structural)),
        Column::figures("budget", bounds.map(|bound| bound.budget)),
        Column::figures("bound", bounds.map(Bound::capped)),
    ]);
    let mut text = figures + "\nThe worst case for work has every value and expression at its limit.\n";
    if envelope.units().structural > envelope.units().budget {
        let ceiling = envelope.activation_ceiling();
        text += &format!("A run that passes the work budget stops at most {ceiling} units past it.\n");
    }
    text
}

fn reach(authority: &Authority) -> String {
    let functions =
        authority.functions.iter().map(|(name, cells)| (format!("function {name}"), listed(cells)));
    let tools = (authority.tools.iter())
        .map(|(name, (effect, cells))| (format!("tool {name} ({})", effect.name()), listed(cells)));
    let slots = authority.slots.iter().map(|(name, uses)| {
        (format!("slot {name}"), listed(uses.iter().map(|(mode, path)| format!("{path} ({})", mode.name()))))
    });
    let (names, cells): (Vec<_>, Vec<_>) = functions.chain(tools).chain(slots).unzip();
    if names.is_empty() && authority.spawns.is_empty() {
        return "It uses no function, tool or slot.\n".to_owned();
    }
    table(&[Column::text("uses", names), Column::text("in", cells)])
}

fn capabilities(authority: &Authority) -> String {
    let classes = &authority.capabilities;
    table(&[
        Column::text("capability", classes.keys()),
        Column::text("verdict", classes.keys().map(|class| authority.verdict(class).as_str())),
        Column::text("comes from", classes.values().map(|class| listed(&class.producers))),
        Column::text("used by", classes.values().map(|class| listed(&class.consumers))),
    ])
}
