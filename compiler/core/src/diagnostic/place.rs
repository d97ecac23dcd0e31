//! Joins a finding to the text it speaks of.

use text_size::{TextRange, TextSize};

use super::{Change, Diagnostic, Edit, Finding, Fix, Label};
use crate::db::{Db, File};
use crate::hir::{self, Origin, Spans};

impl Finding {
    pub(crate) fn place(&self, db: &dyn Db, file: File) -> Diagnostic {
        let spans = hir::spans(db, file);
        let label = |(origin, message): &(Origin, String)| Label {
            location: origin.location(db),
            message: message.clone(),
        };
        let fixes = self.remedies.iter().map(|remedy| Fix {
            title: remedy.title.clone(),
            edits: vec![edit(&remedy.change, spans, file.text(db))],
            certain: remedy.certain,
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
        Change::Replace(loc, new) => Edit { range: spans[*loc], text: new.clone() },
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

/// The line end and indentation before `offset`, if nothing else precedes it on its line.
fn line_break_before(text: &str, offset: TextSize) -> Option<&str> {
    let before = &text[..offset.into()];
    let previous = before.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    Some(&before[previous.strip_suffix('\r').unwrap_or(previous).len()..])
}
