//! A receipt's canonical text, piece by piece. Building the whole document would cost as much as a run.

use super::Receipt;
use super::write::{self, Members};
use crate::names::canonical_order;
use crate::value::canonical;
use crate::{Digest, Measures, Value};

const PIECE_BYTES: usize = 16 << 10;

struct Stream<'a> {
    piece: String,
    sink: &'a mut dyn FnMut(&str),
    /// Of the whole document, if they are wanted. Only `size`, `nodes` and `depth` are kept.
    measures: Option<&'a mut Measures>,
}

/// Gives `sink` the text of the receipt with this `digest` member, or with none.
pub(super) fn write(
    receipt: &Receipt,
    digest: Option<Digest>,
    sink: &mut dyn FnMut(&str),
    mut measures: Option<&mut Measures>,
) {
    let frame = write::frame(receipt, digest);
    measures.iter_mut().for_each(|measures| **measures = Measures { size: 0, ..frame.measures() });
    let mut stream = Stream { piece: String::with_capacity(2 * PIECE_BYTES), sink, measures };
    for (index, (key, member)) in frame.as_map().into_iter().flat_map(|frame| frame.iter()).enumerate() {
        stream.piece.push(if index == 0 { '{' } else { ',' });
        stream.key(key);
        match key.as_str() {
            "cells" => {
                let mut cells: Vec<_> = receipt.cells.iter().collect();
                cells.sort_by(|a, b| canonical_order(a.0, b.0));
                stream.container(
                    ['{', '}'],
                    cells.into_iter().map(|(path, cell)| (Some(path.as_str()), cell.members())),
                );
            }
            "effects" => {
                stream.container(['[', ']'], receipt.effects.iter().map(|effect| (None, effect.members())))
            }
            "events" => {
                stream.container(['[', ']'], receipt.events.iter().map(|event| (None, event.members())))
            }
            _ => canonical::write(member, &mut stream.piece),
        }
    }
    stream.piece.push('}');
    stream.flush();
}

impl Stream<'_> {
    fn key(&mut self, key: &str) {
        canonical::write_text(key, &mut self.piece);
        self.piece.push(':');
    }

    fn container<'k, const N: usize>(
        &mut self,
        [open, close]: [char; 2],
        records: impl Iterator<Item = (Option<&'k str>, Members<N>)>,
    ) {
        self.piece.push(open);
        for (index, (key, record)) in records.enumerate() {
            self.piece.extend((index > 0).then_some(','));
            key.into_iter().for_each(|key| self.key(key));
            self.record(&record);
            if let Some(whole) = &mut self.measures {
                count_record(whole, &record);
                // Shared values can stand for more text than would ever fit, so the limit is not left to the end.
                if whole.size > super::MAX_BYTES {
                    break;
                }
            }
            if self.piece.len() >= PIECE_BYTES {
                self.flush();
            }
        }
        self.piece.push(close);
    }

    /// Every record has a member, and none of the format's own keys needs an escape.
    fn record(&mut self, members: &[(&str, Option<Value>)]) {
        let mut before = "{\"";
        for (key, member) in members {
            let Some(member) = member else { continue };
            self.piece.push_str(before);
            self.piece.push_str(key);
            self.piece.push_str("\":");
            canonical::write(member, &mut self.piece);
            before = ",\"";
        }
        self.piece.push('}');
    }

    fn flush(&mut self) {
        self.measures.iter_mut().for_each(|measures| measures.size += self.piece.len());
        (self.sink)(&self.piece);
        self.piece.clear();
    }
}

/// A record lies two levels below the top, and its members three.
fn count_record(whole: &mut Measures, members: &[(&str, Option<Value>)]) {
    whole.nodes = whole.nodes.saturating_add(1);
    for member in members.iter().filter_map(|(_, member)| member.as_ref()) {
        // Any scalar is one node, so text need not be read.
        let is_container = matches!(member, Value::Map(_) | Value::List(_));
        let inner = if is_container { member.measures() } else { Value::Null.measures() };
        whole.nodes = whole.nodes.saturating_add(inner.nodes);
        whole.depth = whole.depth.max(inner.depth.saturating_add(3));
    }
}
