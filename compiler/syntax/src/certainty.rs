//! Withdraws the certainty of fixes in a file that is partly guessed at.
//!
//! After an unclosed string, prose is read as code. An edit that is safe in code would rewrite that prose.

use std::sync::Arc;

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Fix, SyntaxError};

/// One mistake can hide the next, so a file may need several.
const MAX_ROUNDS: usize = 8;

/// Leaves the fixes certain only if certain fixes alone make `text` parse.
pub(crate) fn confirm(text: &str, errors: &mut [SyntaxError]) {
    if !errors.is_empty() && !mends_whole(text, errors, MAX_ROUNDS) {
        errors.iter_mut().filter_map(|error| error.fix.as_mut()).for_each(|fix| fix.certain = false);
    }
}

fn mends_whole(text: &str, errors: &[SyntaxError], rounds: usize) -> bool {
    let fixes = errors.iter().map(|error| error.fix.as_ref().filter(|fix| fix.certain));
    let Some(fixes) = fixes.collect::<Option<Vec<_>>>().filter(|_| rounds > 0) else { return false };
    let mended = Arc::from(apply(text, fixes));
    let left = crate::read(&mended).errors;
    left.is_empty() || mends_whole(&mended, &left, rounds - 1)
}

/// Of two fixes that overlap, the earlier waits for the next round.
fn apply(text: &str, mut fixes: Vec<&Fix>) -> String {
    fixes.sort_by_key(|fix| Reverse((fix.range.start(), fix.range.end())));
    let (mut mended, mut untouched) = (text.to_owned(), text.len());
    for fix in fixes {
        let range = Range::<usize>::from(fix.range);
        if range.end <= untouched {
            untouched = range.start;
            mended.replace_range(range, &fix.replacement);
        }
    }
    mended
}
