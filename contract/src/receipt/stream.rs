//! A receipt's canonical text, piece by piece. Building the whole document first doubled the cost of a run.

use super::{Receipt, write};
use crate::names::canonical_order;
use crate::{Digest, Measures, Value, canonical};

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
                    cells.into_iter().map(|(path, cell)| (Some(path.as_str()), cell.to_value())),
                );
            }
            "effects" => {
                stream.container(['[', ']'], receipt.effects.iter().map(|effect| (None, effect.to_value())))
            }
            "events" => {
                stream.container(['[', ']'], receipt.events.iter().map(|event| (None, event.to_value())))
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

    fn container<'k>(
        &mut self,
        [open, close]: [char; 2],
        parts: impl Iterator<Item = (Option<&'k str>, Value)>,
    ) {
        self.piece.push(open);
        for (index, (key, part)) in parts.enumerate() {
            self.piece.extend((index > 0).then_some(','));
            key.into_iter().for_each(|key| self.key(key));
            canonical::write(&part, &mut self.piece);
            if let Some(whole) = &mut self.measures {
                let members = part.as_map().into_iter().flat_map(|part| part.values());
                // A scalar is one node and no deeper than its record, so it need not be measured.
                let inner = members.map(|member| {
                    if matches!(member, Value::Map(_) | Value::List(_)) {
                        member.measures()
                    } else {
                        Value::Null.measures()
                    }
                });
                let (nodes, depth) = inner.fold((1u32, 0), |(nodes, depth), inner| {
                    (nodes.saturating_add(inner.nodes), inner.depth.max(depth))
                });
                (whole.nodes, whole.depth) =
                    (whole.nodes.saturating_add(nodes), whole.depth.max(depth.saturating_add(3)));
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

    fn flush(&mut self) {
        self.measures.iter_mut().for_each(|measures| measures.size += self.piece.len());
        (self.sink)(&self.piece);
        self.piece.clear();
    }
}
