//! `--fix`: applying the fixes that cannot change what a program means.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal::parallel::{self, fresh};
use algal_compiler::{Compiler, Edit};
use algal_contract::{Error, ErrorCode, Result};
use algal_fmt::LineEnd;
use algal_project::Entry;

use super::{Args, is_foreign};
use crate::files;
use crate::terminal::{self, count, mask_line};

/// One fix can uncover the next. This only stops fixes that undo each other.
const MAX_ROUNDS: usize = 64;

/// The edits of one fix, with the file and the text that they were made for.
struct Mend {
    path: PathBuf,
    text: Arc<str>,
    edits: Vec<Edit>,
}

pub(super) fn run(args: &Args, entries: &[Entry]) -> Result<()> {
    let mut applied = BTreeMap::new();
    let ended = repeat(args, entries.to_vec(), &mut applied);
    for (path, number) in applied {
        terminal::note(mask_line(&format!("fixed {} in {}", count(number, "problem"), path.display())));
    }
    ended
}

/// A file that cannot be written does not keep the others from being fixed. The first such error is returned.
fn repeat(args: &Args, mut pending: Vec<Entry>, applied: &mut BTreeMap<PathBuf, usize>) -> Result<()> {
    let mut refused = BTreeMap::new();
    for _ in 0..MAX_ROUNDS {
        let found = parallel::map(&pending, &fresh, |entry, compiler| mends(args, entry, compiler));
        // An entry finds the fixes of all that it imports, so one that found none is not affected.
        pending = pending
            .into_iter()
            .zip(&found)
            .filter(|(_, own)| !own.is_empty())
            .map(|(entry, _)| entry)
            .collect();
        let mut found: Vec<Mend> = found.into_iter().flatten().collect();
        found.retain(|mend| !refused.contains_key(&mend.path));
        if found.is_empty() {
            break;
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        for mends in found.chunk_by(|a, b| a.path == b.path) {
            let Mend { path, text, .. } = &mends[0];
            let chosen =
                compatible(mends.iter().filter(|mend| mend.text == *text).map(|mend| &mend.edits[..]));
            match rewrite(path, text, &apply(text, chosen.concat())) {
                Ok(()) => *applied.entry(path.clone()).or_default() += chosen.len(),
                Err(error) => _ = refused.insert(path.clone(), error),
            }
        }
    }
    refused.into_values().next().map_or(Ok(()), Err)
}

fn mends(args: &Args, entry: &Entry, compiler: &Compiler) -> Vec<Mend> {
    let diagnostics = args.check(entry, compiler).diagnostics.into_iter();
    let mends = diagnostics.filter_map(|found| {
        let key = &found.location.source;
        let fix = found.fixes.into_iter().find(|fix| fix.certain && !is_foreign(entry, key))?;
        Some(Mend { path: entry.root.path(key), text: compiler.text(key)?, edits: fix.edits })
    });
    mends.collect()
}

/// Leaves out a fix that touches an earlier one, which covers repeats. If it is still needed, it is found again.
fn compatible<'a>(fixes: impl Iterator<Item = &'a [Edit]>) -> Vec<&'a [Edit]> {
    let mut chosen: Vec<&[Edit]> = Vec::new();
    for edits in fixes {
        let touched = |taken: &Edit| edits.iter().any(|edit| edit.range.intersect(taken.range).is_some());
        if !chosen.iter().copied().flatten().any(touched) {
            chosen.push(edits);
        }
    }
    chosen
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    let line_end = LineEnd::of(text);
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    let mut mended = text.to_owned();
    for edit in edits.iter().rev() {
        mended.replace_range(Range::<usize>::from(edit.range), &line_end.apply(&edit.text));
    }
    mended
}

/// Replaces the text `old`, and keeps the byte order mark in front of it.
fn rewrite(path: &Path, old: &str, new: &str) -> Result<()> {
    let saved = fs::read_to_string(path).map_err(files::unwritable(path))?;
    let Some(mark @ ("" | "\u{feff}")) = saved.strip_suffix(old) else {
        return Err(Error::new(
            ErrorCode::IoFailed,
            format!("{}: changed while it was being fixed", path.display()),
        ));
    };
    let replace = |real: PathBuf| files::replace(&real, &format!("{mark}{new}"));
    dunce::canonicalize(path).and_then(replace).map_err(files::unwritable(path))
}

#[cfg(test)]
mod tests {
    use algal_compiler::TextRange;

    use super::*;

    fn edit(start: u32, end: u32, text: &str) -> Edit {
        Edit { range: TextRange::new(start.into(), end.into()), text: text.into() }
    }

    #[test]
    fn a_fix_is_applied_whole_or_waits() {
        let fixes = [
            vec![edit(2, 4, "X")],
            vec![edit(0, 1, "no"), edit(3, 5, "no")],
            vec![edit(6, 6, "!")],
            vec![edit(6, 6, "!")],
        ];
        assert_eq!(apply("abcdef", compatible(fixes.iter().map(Vec::as_slice)).concat()), "abXef!");
    }

    #[test]
    fn new_lines_end_like_the_first_of_the_file() {
        assert_eq!(apply("a\r\nb", vec![edit(4, 4, "\nc\r\nd")]), "a\r\nb\r\nc\r\nd");
        assert_eq!(apply("a\nb", vec![edit(3, 3, "\nc")]), "a\nb\nc");
    }
}
