//! An envelope, for people.

use algal::report::envelope::{Bound, Envelope, SATURATED, Slot, Spending, Use};

use super::columns::{Column, listed, paragraphs, table};
use crate::terminal::count;

pub(crate) fn text(envelope: &Envelope) -> String {
    paragraphs([heading(envelope), work(envelope), reach(envelope), capabilities(envelope)])
}

fn heading(Envelope { root, counts, closure, .. }: &Envelope) -> String {
    let closure = match closure.closed {
        true => "closed, so nothing else can run".to_owned(),
        false => format!("open, because it can spawn any manifest at {}", listed(&closure.cells)),
    };
    let (modules, cells) = (count(counts.modules, "module"), count(counts.cells, "cell"));
    format!("{} {}\n{modules}, {cells}: {closure}\n", root.key, root.digest)
}

fn work(envelope: &Envelope) -> String {
    let Spending { agent_calls, steps, units, activation_ceiling, .. } = envelope.work;
    let bounds = [agent_calls, steps, units];
    let structural = |bound: Bound| match bound.structural {
        SATURATED if !envelope.closure.closed => "no limit".to_owned(),
        SATURATED => "2^53 or more".to_owned(),
        figure => figure.to_string(),
    };
    let figures = table(&[
        Column::text("", ["model calls", "steps", "work units"]),
        Column::figures("worst case", bounds.map(structural)),
        Column::figures("budget", bounds.map(|it| it.budget)),
        Column::figures("bound", bounds.map(|it| it.bound)),
    ]);
    let mut text = figures + "\nThe worst case for work has every value and expression at its limit.\n";
    if units.structural > units.budget {
        text +=
            &format!("A run that passes the work budget stops at most {activation_ceiling} units past it.\n");
    }
    text
}

fn reach(envelope: &Envelope) -> String {
    let used =
        envelope.functions.iter().chain(&envelope.tools).map(
            |Use { name, effect, cells, .. }| match effect {
                Some(effect) => (format!("tool {name} ({effect})"), listed(cells)),
                None => (format!("function {name}"), listed(cells)),
            },
        );
    let slots = envelope.slots.iter().map(|Slot { name, uses, .. }| {
        (format!("slot {name}"), listed(uses.iter().map(|(mode, path)| format!("{path} ({})", mode.name()))))
    });
    let (names, cells): (Vec<_>, Vec<_>) = used.chain(slots).unzip();
    if names.is_empty() && envelope.closure.closed {
        return "It uses no function, tool or slot.\n".to_owned();
    }
    table(&[Column::text("uses", names), Column::text("in", cells)])
}

fn capabilities(Envelope { capabilities, .. }: &Envelope) -> String {
    table(&[
        Column::text("capability", capabilities.iter().map(|it| &it.class)),
        Column::text("verdict", capabilities.iter().map(|it| it.verdict)),
        Column::text("comes from", capabilities.iter().map(|it| listed(&it.producers))),
        Column::text("used by", capabilities.iter().map(|it| listed(&it.consumers))),
    ])
}
