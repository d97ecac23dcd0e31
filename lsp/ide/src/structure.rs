//! Folding and growing a selection, which need the tree alone.

use algal_analysis::Questions;
use algal_compiler::{TextRange, TextSize};
use algal_syntax::SyntaxKind as K;

use crate::Analysis;

/// Lines that can be hidden.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// From the line that stays to the last that is hidden. A closing bracket on a line of its own is not in it.
    pub range: TextRange,
    /// What they hold.
    pub kind: FoldKind,
}

/// The sorts of [`Fold`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// What lies between brackets or triple quotes.
    Code,
    /// One comment, or a run of them.
    Comment,
    /// The imports.
    Imports,
}

impl Analysis {
    /// Every fold of more than one line, in source order.
    pub fn folds(&self, key: &str) -> Vec<Fold> {
        let Some((text, parse)) = self.compiler.text(key).zip(self.compiler.syntax(key)) else {
            return Vec::new();
        };
        let mut folds: Vec<Fold> = Vec::new();
        for part in parse.syntax().descendants_with_tokens() {
            let range = part.text_range();
            let kind = match part.kind() {
                // An import's braces fold with the imports around them.
                K::List if part.parent().is_some_and(|owner| owner.kind() == K::Import) => continue,
                K::List | K::Block | K::Literal | K::InterpolatedExpr => FoldKind::Code,
                K::LineComment | K::BlockComment => FoldKind::Comment,
                K::Import => FoldKind::Imports,
                _ => continue,
            };
            let own = &text[range];
            let inside = own.rsplit_once('\n').filter(|(_, last)| {
                kind == FoldKind::Code && last.trim_matches([' ', '\t', '"', ')', ']', '}']).is_empty()
            });
            let range = TextRange::at(range.start(), TextSize::of(inside.map_or(own, |(inside, _)| inside)));
            let follows = |last: &Fold| {
                let between = &text[last.range.end().min(range.start()).into()..range.start().into()];
                between.trim().is_empty() && between.matches('\n').count() == 1
            };
            match folds.last_mut() {
                Some(last) if last.kind == kind && kind != FoldKind::Code && follows(last) => {
                    last.range = last.range.cover(range)
                }
                _ if kind == FoldKind::Code && !own.contains('\n') => {}
                _ => folds.push(Fold { range, kind }),
            }
        }
        folds.retain(|fold| text[fold.range].contains('\n'));
        folds
    }

    /// Ever larger pieces of syntax around `offset`.
    pub fn selections(&self, key: &str, offset: TextSize) -> Vec<TextRange> {
        let Some(root) = self.compiler.syntax(key).map(|parse| parse.syntax()) else { return Vec::new() };
        let beside = root.token_at_offset(offset.min(root.text_range().end()));
        let Some(token) = beside.max_by_key(|token| (token.kind() == K::Ident, !token.kind().is_trivia()))
        else {
            return Vec::new();
        };
        let own = Some(token.text_range()).filter(|_| token.kind() != K::Whitespace);
        let mut ranges: Vec<TextRange> =
            own.into_iter().chain(token.parent_ancestors().map(|node| node.text_range())).collect();
        ranges.dedup();
        ranges
    }
}
