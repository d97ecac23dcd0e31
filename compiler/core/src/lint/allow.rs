//! `// algal: allow(CODE, …)`, which silences lints at one place.

use algal_datalog::tree::Clause;
use algal_syntax::{SyntaxKind, SyntaxToken};
use text_size::{TextRange, TextSize};

use crate::db::{Db, File};
use crate::diagnostic::words::nearest;
use crate::diagnostic::{ALLOW_MARKER, Code, Diagnostic, Location};
use crate::{hir, rules};

/// Drops the lints that comments allow, and adds one for each name in such a comment that is no lint.
pub(super) fn apply(db: &dyn Db, file: File, lints: &mut Vec<Diagnostic>) {
    let text = file.text(db);
    if !text.contains(ALLOW_MARKER) {
        return;
    }
    for (range, reach) in comments(db, file) {
        for name in allowed(&text[range]) {
            if let Some(code) = Code::parse(name).filter(|code| code.can_be_allowed()) {
                lints.retain(|lint| lint.code != code || !reach.contains(lint.location.range.start()));
                continue;
            }
            let offset = TextSize::new((name.as_ptr().addr() - text.as_ptr().addr()) as u32);
            let range = TextRange::at(offset, TextSize::of(name));
            lints.push(unknown(name, Location { source: file.key(db).clone(), range }));
        }
    }
}

/// Each comment that has the marker, with the text that it speaks of.
fn comments(db: &dyn Db, file: File) -> Vec<(TextRange, TextRange)> {
    let text = file.text(db);
    let is_marked = |range: &TextRange| text[*range].contains(ALLOW_MARKER);
    if file.holds_rules(db) {
        let reading = rules::reading(db, file);
        let marked = reading.comments.iter().copied().filter(is_marked);
        return marked.map(|range| (range, reach_in_rules(text, range, &reading.clauses))).collect();
    }
    let tokens = hir::parse(db, file).syntax().descendants_with_tokens().filter_map(|part| part.into_token());
    let marked =
        tokens.filter(|token| token.kind() == SyntaxKind::LineComment && is_marked(&token.text_range()));
    marked.map(|comment| (comment.text_range(), reach(text, &comment))).collect()
}

/// The line that the comment ends or, if it stands alone, the clause that it is in or before.
fn reach_in_rules(text: &str, comment: TextRange, clauses: &[Clause]) -> TextRange {
    let own = line(text, comment.start());
    let next = clauses.iter().map(|clause| clause.range).find(|clause| clause.end() > comment.end());
    next.filter(|_| text[own].trim_start().starts_with('%')).unwrap_or(own)
}

fn allowed(comment: &str) -> impl Iterator<Item = &str> {
    let names = || {
        let request = comment.trim_start_matches(['/', '%']).trim_start().strip_prefix(ALLOW_MARKER)?;
        Some(request.trim_start().strip_prefix("allow(")?.split_once(')')?.0)
    };
    names().into_iter().flat_map(|names| names.split(',')).map(str::trim).filter(|name| !name.is_empty())
}

/// The line that the comment ends or, if it stands alone, the next line of code and what starts there.
fn reach(text: &str, comment: &SyntaxToken) -> TextRange {
    let own = line(text, comment.text_range().start());
    if !text[own].trim_start().starts_with("//") {
        return own;
    }
    let mut following = std::iter::successors(comment.next_token(), SyntaxToken::next_token);
    let Some(next) = following.find(|token| !token.kind().is_trivia()) else { return own };
    let start = next.text_range().start();
    let started = next.parent_ancestors().take_while(|node| {
        node.text_range().start() == start
            && !matches!(node.kind(), SyntaxKind::Program | SyntaxKind::SourceFile)
    });
    started.fold(line(text, start), |reach, node| reach.cover(node.text_range()))
}

fn line(text: &str, at: TextSize) -> TextRange {
    let (before, after) = text.split_at(at.into());
    let (start, rest) =
        (before.rfind('\n').map_or(0, |end| end + 1), after.find('\n').unwrap_or(after.len()));
    TextRange::new(TextSize::new(start as u32), at + TextSize::new(rest as u32))
}

fn unknown(name: &str, location: Location) -> Diagnostic {
    let lints = Code::ALL.iter().filter(|code| code.is_lint()).map(|code| code.as_str());
    let help = match (Code::parse(name), nearest(name, lints)) {
        (Some(_), _) => "that is an error, and only a lint can be allowed".to_owned(),
        (None, Some(near)) => format!("did you mean `{}`?", near.text),
        (None, None) => "`algalc rule` lists the lints".to_owned(),
    };
    Diagnostic {
        help: Some(help),
        ..Diagnostic::error(Code::UnknownLint, location, format!("there is no lint `{name}`"))
    }
}
