//! From leaves and finished nodes to a green tree.

use std::ops::Range;

use rowan::{GreenNode, GreenToken, Language, NodeOrToken};

use crate::lexer::Leaf;
use crate::{Algal, SyntaxKind};

/// A finished node. The grammar emits each after its children.
pub(crate) struct Event {
    pub(crate) kind: SyntaxKind,
    pub(crate) leaves: Range<usize>,
}

pub(crate) fn build(text: &str, leaves: &[Leaf], events: &[Event]) -> GreenNode {
    // The elements that have no parent yet, each with the index of its first leaf.
    let mut orphans: Vec<(usize, NodeOrToken<GreenNode, GreenToken>)> = Vec::with_capacity(64);
    // Most tokens repeat the last one of their kind, and can share its allocation.
    let mut latest = [const { None::<GreenToken> }; SyntaxKind::SourceFile as usize];
    let mut taken = 0;
    let mut finish = |orphans: &mut Vec<_>, event: &Event| {
        for (index, leaf) in leaves.iter().enumerate().take(event.leaves.end).skip(taken) {
            let (slot, spelling) = (&mut latest[leaf.kind as usize], &text[leaf.range]);
            slot.take_if(|token| token.text() != spelling);
            let token = slot.get_or_insert_with(|| GreenToken::new(Algal::kind_to_raw(leaf.kind), spelling));
            orphans.push((index, NodeOrToken::Token(token.clone())));
        }
        taken = event.leaves.end;
        let first = orphans.iter().rposition(|(start, _)| *start < event.leaves.start).map_or(0, |at| at + 1);
        GreenNode::new(Algal::kind_to_raw(event.kind), orphans.drain(first..).map(|(_, element)| element))
    };
    for event in events {
        let node = finish(&mut orphans, event);
        orphans.push((event.leaves.start, NodeOrToken::Node(node)));
    }
    finish(&mut orphans, &Event { kind: SyntaxKind::SourceFile, leaves: 0..leaves.len() })
}
