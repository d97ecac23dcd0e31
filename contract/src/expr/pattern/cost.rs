//! What a pattern costs, from how it is written, so that no engine's workings reach a receipt.

use regex_syntax::ast::{Ast, Flag, Flags, RepetitionKind, RepetitionRange};

use super::Parsed;
use crate::expr::cost::SEARCH_STEPS;

/// For each byte of an atom as written, in each copy of it.
const WRITTEN_BYTE: usize = 4;
/// For each copy of a class that may have hundreds of ranges.
const LARGE_CLASS: usize = 256;
/// For each class that may have to be closed under case folding, which looks at each of its members.
const FOLDED_CLASS: usize = 1_024;

/// What a pattern adds to the fuel of `matches` and `findAll`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatternCost {
    /// Its parts, with each counted repetition written out. A search has at most so many attempts under way.
    pub size: usize,
    /// The fuel for compiling it, which an evaluation pays once.
    pub compiling: usize,
}

impl PatternCost {
    /// `None` if it cannot be parsed, or is too large.
    pub fn of(pattern: &str) -> Option<PatternCost> {
        Parsed::new(pattern).ok().map(|parsed| parsed.cost)
    }

    /// The fuel for reading this many bytes.
    pub fn searching(self, bytes: usize) -> usize {
        bytes.saturating_mul(self.size) / SEARCH_STEPS
    }

    pub(super) fn of_syntax(text: &str, syntax: &Ast) -> PatternCost {
        let folded = if ignores_case(syntax) { text.matches('[').count() + escapes(text, b"pP") } else { 0 };
        expanded(text, syntax).plus(PatternCost { size: 0, compiling: folded * FOLDED_CLASS })
    }

    fn plus(self, other: PatternCost) -> PatternCost {
        PatternCost {
            size: self.size.saturating_add(other.size),
            compiling: self.compiling.saturating_add(other.compiling),
        }
    }

    fn times(self, copies: usize) -> PatternCost {
        PatternCost {
            size: self.size.saturating_mul(copies),
            compiling: self.compiling.saturating_mul(copies),
        }
    }
}

fn expanded(text: &str, syntax: &Ast) -> PatternCost {
    const JOINT: PatternCost = PatternCost { size: 1, compiling: WRITTEN_BYTE };
    let together = |parts: &[Ast]| {
        parts.iter().fold(PatternCost { size: 0, compiling: 0 }, |sum, part| sum.plus(expanded(text, part)))
    };
    match syntax {
        Ast::Concat(concat) => together(&concat.asts),
        Ast::Alternation(alternation) => together(&alternation.asts).plus(JOINT),
        Ast::Group(group) => expanded(text, &group.ast),
        Ast::Repetition(repetition) => {
            use RepetitionRange::{AtLeast, Bounded, Exactly};
            let copies = match repetition.op.kind {
                RepetitionKind::Range(Exactly(count) | AtLeast(count) | Bounded(_, count)) => count.max(1),
                _ => 1,
            };
            expanded(text, &repetition.ast).times(copies as usize).plus(JOINT)
        }
        atom => {
            let written = text.get(atom.span().start.offset..atom.span().end.offset).unwrap_or_default();
            let compiling = written.len().max(1) * WRITTEN_BYTE + escapes(written, b"wWpP") * LARGE_CLASS;
            PatternCost { size: 1, compiling }
        }
    }
}

/// How often a backslash stands before one of these letters.
fn escapes(text: &str, letters: &[u8]) -> usize {
    text.as_bytes().windows(2).filter(|pair| pair[0] == b'\\' && letters.contains(&pair[1])).count()
}

fn ignores_case(syntax: &Ast) -> bool {
    let turn_it_on = |flags: &Flags| flags.flag_state(Flag::CaseInsensitive) == Some(true);
    match syntax {
        Ast::Flags(set) => turn_it_on(&set.flags),
        Ast::Group(group) => group.flags().is_some_and(turn_it_on) || ignores_case(&group.ast),
        Ast::Repetition(repetition) => ignores_case(&repetition.ast),
        Ast::Concat(concat) => concat.asts.iter().any(ignores_case),
        Ast::Alternation(alternation) => alternation.asts.iter().any(ignores_case),
        _ => false,
    }
}
