//! Joins a finding to the text it speaks of.

use algal_syntax::SyntaxError;
use text_size::{TextRange, TextSize};

use crate::db::{Db, File};
use crate::diagnostic::{ALLOW_MARKER, Change, Diagnostic, Edit, Finding, Fix, Label, Phase};
use crate::hir::{self, Spans};
use crate::origin::Origin;

impl Finding {
    /// Whether this is most likely just a consequence of `error`.
    pub(crate) fn follows_from(&self, error: &SyntaxError, spans: &Spans) -> bool {
        let (own, at) = (spans[self.loc], error.range.start());
        let Some(garbled) = error.garbled.filter(|_| self.phase != Phase::Load) else {
            return own.contains(at);
        };
        // An entry that a list seems to lack may be the one that could not be read.
        let list_is_broken = self.remedies.iter().any(
            |remedy| matches!(remedy.change, Change::AddEntries { list, .. } if spans[list].contains(at)),
        );
        // A near miss of a known name is a mistake whatever stands next to it.
        let is_guess = garbled.start() < own.end()
            && own.end() <= garbled.end()
            && !self.is_near_miss
            && !self.remedies.iter().any(|remedy| remedy.certain);
        own.contains(at) || list_is_broken || is_guess
    }

    pub(crate) fn place(&self, db: &dyn Db, file: File) -> Diagnostic {
        let spans = hir::spans(db, file);
        let label = |(origin, message): &(Origin, String)| Label {
            location: origin.location(db),
            message: message.clone(),
        };
        let fixes = self.remedies.iter().map(|remedy| Fix {
            title: remedy.title.clone(),
            edits: vec![edit(&remedy.change, spans, file.text(db))],
            certain: remedy.certain && !strands_comment(&remedy.change, spans, file.text(db)),
        });
        Diagnostic {
            labels: self.labels.iter().map(label).collect(),
            help: self.help.clone(),
            fixes: fixes.collect(),
            ..Diagnostic::error(self.code, Origin { file, loc: self.loc }.location(db), &self.message)
        }
    }
}

fn edit(change: &Change, spans: &Spans, text: &str) -> Edit {
    match change {
        Change::Replace(loc, new) if spans.shorthand_keys.contains(loc) => {
            Edit { range: spans[*loc], text: format!("{new}: {}", &text[spans[*loc]]) }
        }
        Change::Replace(loc, new) => Edit { range: spans[*loc], text: new.clone() },
        Change::Remove(loc) => Edit { range: with_own_lines(text, spans[*loc]), text: String::new() },
        Change::RemoveEntry(loc) => {
            let rest = text[spans[*loc].end().into()..].trim_start();
            let rest = rest.strip_prefix(',').map_or(&text[spans[*loc].end().into()..], str::trim_start);
            Edit {
                range: TextRange::new(spans[*loc].start(), TextSize::of(text) - TextSize::of(rest)),
                text: String::new(),
            }
        }
        Change::AddEntries { last: Some(last), entries, .. } => {
            let last = spans[*last];
            let separator = format!(",{}", line_break_before(text, last.start()).unwrap_or(" "));
            Edit { range: TextRange::empty(last.end()), text: separator.clone() + &entries.join(&separator) }
        }
        Change::AddEntries { list, last: None, entries } => {
            let list = spans[*list];
            let inside = text[list].strip_suffix('}').unwrap_or(&text[list]);
            let padding = if inside.ends_with(char::is_whitespace) { "" } else { " " };
            let end = list.start() + TextSize::of(inside);
            Edit { range: TextRange::empty(end), text: format!("{padding}{} ", entries.join(", ")) }
        }
    }
}

/// Whether a `///` or `// algal:` comment would be left to speak of the next declaration.
fn strands_comment(change: &Change, spans: &Spans, text: &str) -> bool {
    let Change::Remove(loc) = change else { return false };
    let (before, after) = (&text[..spans[*loc].start().into()], &text[spans[*loc].end().into()..]);
    let above =
        before.lines().rev().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
    above.chain(after.lines().next()).any(|line| line.contains("///") || line.contains(ALLOW_MARKER))
}

fn with_own_lines(text: &str, range: TextRange) -> TextRange {
    const BLANKS: [char; 3] = [' ', '\t', '\r'];
    let before = text[..range.start().into()].trim_end_matches(BLANKS);
    let after = text[range.end().into()..].trim_start_matches(BLANKS);
    let after = after.strip_prefix(';').unwrap_or(after).trim_start_matches(BLANKS);
    let up_to = |rest: &str| TextSize::of(text) - TextSize::of(rest);
    let Some(below) = after.strip_prefix('\n').filter(|_| before.is_empty() || before.ends_with('\n')) else {
        return TextRange::new(range.start(), up_to(after));
    };
    // Two blank lines would be left where it stood between them.
    let gap_above = before.is_empty() || before.ends_with("\n\n") || before.ends_with("\n\r\n");
    let below_gap = below.trim_start_matches(BLANKS).strip_prefix('\n').filter(|_| gap_above);
    TextRange::new(TextSize::of(before), up_to(below_gap.unwrap_or(below)))
}

/// The line end and indentation before `offset`, if nothing else precedes it on its line.
fn line_break_before(text: &str, offset: TextSize) -> Option<&str> {
    let before = &text[..offset.into()];
    let previous = before.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    Some(&before[previous.strip_suffix('\r').unwrap_or(previous).len()..])
}
