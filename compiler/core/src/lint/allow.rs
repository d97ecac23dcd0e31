//! `// algal: allow(CODE, …)`, which silences lints at one place.

use algal_syntax::{SyntaxKind, SyntaxToken};
use text_size::{TextRange, TextSize};

use crate::db::{Db, File};
use crate::diagnostic::words::nearest;
use crate::diagnostic::{ALLOW_MARKER, Code, Diagnostic, Location};
use crate::hir;

/// Drops the lints that comments allow, and adds one for each name in such a comment that is no lint.
pub(super) fn apply(db: &dyn Db, file: File, lints: &mut Vec<Diagnostic>) {
    let text = file.text(db);
    if !text.contains(ALLOW_MARKER) {
        return;
    }
    let tokens = hir::parse(db, file).syntax().descendants_with_tokens().filter_map(|part| part.into_token());
    for comment in tokens.filter(|token| token.kind() == SyntaxKind::LineComment) {
        for name in allowed(comment.text()) {
            if let Some(code) = Code::parse(name).filter(|code| code.can_be_allowed()) {
                let reach = reach(text, &comment);
                lints.retain(|lint| lint.code != code || !reach.contains(lint.location.range.start()));
                continue;
            }
            let offset = TextSize::new((name.as_ptr().addr() - comment.text().as_ptr().addr()) as u32);
            let range = TextRange::at(comment.text_range().start() + offset, TextSize::of(name));
            lints.push(unknown(name, Location { source: file.key(db).clone(), range }));
        }
    }
}

fn allowed(comment: &str) -> impl Iterator<Item = &str> {
    let names = || {
        let request = comment.trim_start_matches('/').trim_start().strip_prefix(ALLOW_MARKER)?;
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
