//! Which cell made each attempt of a run. An effect has no path, so the events tell, as far as the log goes.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::receipt::{CellRecord, Effect, EventKind, Status};
use algal_contract::{Digest, Receipt};

#[derive(Default)]
pub(crate) struct Attempts<'a> {
    /// Each with the path of its cell. Those of one cell are in order.
    pub(crate) placed: Vec<(&'a str, &'a Effect)>,
    /// The cells that may have made more, after the log was full.
    pub(crate) doubtful: Vec<&'a str>,
}

impl<'a> Attempts<'a> {
    pub(crate) fn of(receipt: &'a Receipt) -> Attempts<'a> {
        let (mut attempts, mut effects) = (Attempts::default(), receipt.effects.iter().peekable());
        for event in receipt.events.iter().filter(|event| event.kind == EventKind::Effect) {
            let effect = effects.next_if(|effect| Some(effect.request_digest) == event.digest);
            attempts.placed.extend(event.path.as_deref().zip(effect));
        }
        let mut unlogged: BTreeMap<Digest, Vec<&Effect>> = BTreeMap::new();
        effects.for_each(|effect| unlogged.entry(effect.request_digest).or_default().push(effect));
        if !unlogged.is_empty() {
            attempts.place_by_request(receipt, unlogged);
        }
        attempts
    }

    /// A cell that committed names its last request. One that stopped names none.
    fn place_by_request(&mut self, receipt: &'a Receipt, mut unlogged: BTreeMap<Digest, Vec<&'a Effect>>) {
        let endings = receipt.events.iter().filter(|event| event.kind != EventKind::Effect);
        let logged: BTreeSet<&str> = endings.filter_map(|event| event.path.as_deref()).collect();
        let cells = receipt.cells.iter().map(|(path, record)| (path.as_str(), record));
        let late: Vec<_> = cells
            .filter(|(path, record)| record.status != Status::Skipped && !logged.contains(path))
            .collect();
        for &(path, record) in &late {
            let Some(effects) = record.effect_digest.and_then(|digest| unlogged.get_mut(&digest)) else {
                continue;
            };
            // A request holds its cell's id, so only another run of that cell can have made the same one.
            let is_rival = |(other, theirs): &(&str, &CellRecord)| {
                let is_same_cell = *other != path && other.rsplit('/').next() == path.rsplit('/').next();
                is_same_cell && theirs.effect_digest.is_none_or(|digest| Some(digest) == record.effect_digest)
            };
            let own = if late.iter().any(is_rival) {
                let taken =
                    effects.iter().position(|effect| effect.result.as_ref().ok() == record.output("out"));
                taken.map_or(0..0, |at| at..at + 1)
            } else {
                0..effects.len()
            };
            self.placed.extend(effects.drain(own).map(|effect| (path, effect)));
        }
        unlogged.retain(|_, effects| !effects.is_empty());
        let is_doubtful = |record: &CellRecord| {
            record.status != Status::Committed
                || record.tool_calls.is_some()
                || record.effect_digest.is_some_and(|digest| unlogged.contains_key(&digest))
        };
        if !unlogged.is_empty() {
            self.doubtful
                .extend(late.iter().filter(|(_, record)| is_doubtful(record)).map(|(path, _)| *path));
        }
    }
}
