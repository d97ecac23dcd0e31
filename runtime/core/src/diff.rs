//! Saying how two receipts differ.

use std::fmt::Display;

use algal_contract::names::utf16_order;
use algal_contract::receipt::{CellRecord, Effect};
use algal_contract::{Receipt, Text};

/// One line for each difference in manifest, outcome, cells, effects, events, work or failure code.
///
/// Nothing else is compared: receipts that differ only in, say, their arguments give no line.
pub fn diff(a: &Receipt, b: &Receipt) -> Vec<String> {
    let mut lines = Lines::default();
    lines.versus("manifestDigest:", a.manifest_digest, b.manifest_digest);
    lines.versus("outcome:", a.outcome, b.outcome);
    lines.cells(a, b);
    lines.effects(&a.effects, &b.effects);
    lines.differs("events: event logs differ", &a.events, &b.events);
    lines.versus("work.steps:", a.work.steps, b.work.steps);
    lines.versus("work.agentCalls:", a.work.agent_calls, b.work.agent_calls);
    lines.versus("work.units:", a.work.units, b.work.units);
    match (&a.failure, &b.failure) {
        (Some(a), Some(b)) => lines.versus("failure.code:", a.error.code, b.error.code),
        (a, b) => lines.differs("failure presence differs", a.is_some(), b.is_some()),
    }
    lines.0
}

#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn versus<T: PartialEq + Display>(&mut self, label: impl Display, a: T, b: T) {
        self.differs(format_args!("{label} {a} vs {b}"), &a, &b);
    }

    fn differs<T: PartialEq>(&mut self, line: impl Display, a: T, b: T) {
        if a != b {
            self.0.push(line.to_string());
        }
    }

    fn cells(&mut self, a: &Receipt, b: &Receipt) {
        let paths = sorted_paths(a);
        self.versus("cells:", paths.join(","), sorted_paths(b).join(","));
        for path in paths {
            if let (Some(a), Some(b)) = (a.cells.get(path), b.cells.get(path)) {
                self.cell(path, a, b);
            }
        }
    }

    fn cell(&mut self, path: &str, a: &CellRecord, b: &CellRecord) {
        let count = |count: Option<u64>| count.map_or("undefined".to_owned(), |count| count.to_string());
        let via = |record: &CellRecord| record.via.clone().unwrap_or(Text::new_static("local"));
        self.versus(format_args!("cell {path}: status"), a.status, b.status);
        self.differs(format_args!("cell {path}: outputs differ"), &a.outputs, &b.outputs);
        self.versus(format_args!("cell {path}: work"), a.work, b.work);
        self.versus(format_args!("cell {path}: rounds"), count(a.rounds), count(b.rounds));
        self.versus(format_args!("cell {path}: items"), count(a.items), count(b.items));
        self.differs(format_args!("cell {path}: failure differs"), &a.failure, &b.failure);
        self.differs(format_args!("cell {path}: toolCalls differ"), &a.tool_calls, &b.tool_calls);
        self.differs(format_args!("cell {path}: shadowOut differs"), &a.shadow_out, &b.shadow_out);
        self.versus(format_args!("cell {path}: via"), via(a), via(b));
        self.differs(format_args!("cell {path}: slot differs"), &a.slot, &b.slot);
    }

    fn effects(&mut self, a: &[Effect], b: &[Effect]) {
        if a.len() != b.len() {
            return self.versus("effects:", a.len(), b.len());
        }
        for (index, (a, b)) in a.iter().zip(b).enumerate() {
            let results = (a.result.as_ref(), b.result.as_ref());
            self.differs(
                format_args!("effect {index}: requestDigest differs"),
                a.request_digest,
                b.request_digest,
            );
            self.differs(format_args!("effect {index}: output differs"), results.0.ok(), results.1.ok());
            self.differs(format_args!("effect {index}: error differs"), results.0.err(), results.1.err());
            self.versus(format_args!("effect {index}: executor"), &a.executor, &b.executor);
            self.differs(format_args!("effect {index}: usage differs"), &a.usage, &b.usage);
        }
    }
}

fn sorted_paths(receipt: &Receipt) -> Vec<&str> {
    let mut paths: Vec<&str> = receipt.cells.keys().map(Text::as_str).collect();
    paths.sort_by(|a, b| utf16_order(a, b));
    paths
}
