//! A process's events, for people.

use algal::process::ProcessEvent;
use algal_contract::Value;

use crate::terminal::mask_line;

/// With its time and its process.
pub(crate) fn event_line(event: &ProcessEvent) -> String {
    format!(
        "{}  {}  {}\n",
        event.at,
        mask_line(&event.process),
        sentence(&event.kind, &event.details.clone().into())
    )
}

/// One line for a settlement in evidence, or for anything else that says when it was, and what `event`.
pub(crate) fn settlement_line(record: &Value) -> String {
    let text = |key| record.get(key).and_then(Value::as_str);
    format!(
        "{}  {}\n",
        mask_line(text("at").unwrap_or_default()),
        sentence(text("event").unwrap_or("settled"), record)
    )
}

/// A line for each thing that a person has decided, settled or let expire.
pub(super) fn acts(events: &[ProcessEvent]) -> String {
    let acts =
        events.iter().filter(|event| ["approved", "denied", "expired", "settled"].contains(&&*event.kind));
    acts.map(|event| format!("{}  {}\n", event.at, sentence(&event.kind, &event.details.clone().into())))
        .collect()
}

fn sentence(kind: &str, details: &Value) -> String {
    let parts = [
        ("program", " from "),
        ("executor", " "),
        ("outcome", " as "),
        ("deadline", " at "),
        ("by", " by "),
        ("error", ": "),
        ("reason", ": "),
        ("note", ": "),
    ];
    let part = |(key, lead): (&str, &str)| Some(format!("{lead}{}", details.get(key)?.as_str()?));
    let rest: String = parts.into_iter().filter_map(part).collect();
    // Some reasons begin as their event does.
    let rest = rest.strip_prefix(&format!(": {kind}")).unwrap_or(&rest);
    mask_line(&format!("{kind}{rest}"))
}
