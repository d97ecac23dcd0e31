//! The tree, as one array: the leaves in order, then each node after its children.
//!
//! A file is parsed anew at every edit and its tree is never changed, so sharing subtrees would buy nothing. One
//! array needs no allocation for each node.

mod handle;

use std::ops::Range;
use std::sync::Arc;

use text_size::{TextRange, TextSize};

pub(crate) use handle::Children;
pub use handle::{SyntaxElement, SyntaxNode, SyntaxToken};

use crate::SyntaxKind;

/// A token as the tree stores it.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) kind: SyntaxKind,
    pub(crate) range: TextRange,
}

/// A finished node. The grammar emits each after its children.
pub(crate) struct Event {
    pub(crate) kind: SyntaxKind,
    pub(crate) leaves: Range<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    text: Arc<str>,
    elements: Vec<Element>,
    /// How many of the elements are leaves.
    leaves: u32,
}

/// Where a link leads nowhere. No element has this index, so looking it up fails.
const NONE: u32 = u32::MAX;

#[derive(Debug, PartialEq, Eq)]
struct Element {
    kind: SyntaxKind,
    range: TextRange,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
}

impl Tree {
    pub(crate) fn build(text: Arc<str>, leaves: &[Leaf], events: &[Event]) -> Tree {
        let element =
            |kind, range| Element { kind, range, parent: NONE, first_child: NONE, next_sibling: NONE };
        let mut elements = Vec::with_capacity(leaves.len() + events.len() + 1);
        elements.extend(leaves.iter().map(|leaf| element(leaf.kind, leaf.range)));
        // The nodes that have no parent yet, each with its leaves.
        let mut orphans: Vec<(u32, Range<usize>)> = Vec::with_capacity(64);
        for event in events.iter().chain([&Event { kind: SyntaxKind::SourceFile, leaves: 0..leaves.len() }]) {
            let own = elements.len() as u32;
            let (mut first_child, mut end) = (NONE, event.leaves.end);
            while end > event.leaves.start {
                let node = orphans.pop_if(|(_, leaves)| leaves.end == end);
                let (child, leaves) = node.unwrap_or((end as u32 - 1, end - 1..end));
                let adopted = &mut elements[child as usize];
                (adopted.parent, adopted.next_sibling) = (own, first_child);
                (first_child, end) = (child, leaves.start);
            }
            let covered = &leaves[event.leaves.clone()];
            let range =
                covered.first().zip(covered.last()).map(|(first, last)| first.range.cover(last.range));
            elements.push(Element { first_child, ..element(event.kind, range.unwrap_or_default()) });
            orphans.push((own, event.leaves.clone()));
        }
        Tree { text, elements, leaves: leaves.len() as u32 }
    }

    fn root(&self) -> u32 {
        self.elements.len() as u32 - 1
    }

    /// The first leaf that ends after `offset`.
    fn leaf_after(&self, offset: TextSize) -> u32 {
        self.elements[..self.leaves as usize].partition_point(|leaf| leaf.range.end() <= offset) as u32
    }
}
