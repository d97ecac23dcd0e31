//! Trying edits out before they are offered.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use algal_analysis::Questions;
use algal_compiler::{Compiler, Diagnostic, Dialect, Settings};
use algal_contract::Text;

use crate::{Analysis, FileEdit};

impl Analysis {
    /// A compiler for the files `keys` and their imports, as they would be after `changes`.
    pub(crate) fn edited(&self, keys: &[Text], changes: &[FileEdit]) -> Compiler {
        let needed = keys.iter().flat_map(|key| self.compiler.imported_keys(key));
        let mut texts: BTreeMap<Text, Arc<str>> =
            needed.filter_map(|key| self.compiler.text(&key).map(|text| (key, text))).collect();
        for FileEdit { source, edits } in changes {
            let Some(text) = texts.get_mut(source) else { continue };
            let mut new = text.to_string();
            edits
                .iter()
                .rev()
                .for_each(|edit| new.replace_range(Range::<usize>::from(edit.range), &edit.text));
            *text = new.into();
        }
        Compiler::new(texts.into_iter().collect::<Vec<_>>())
    }

    /// An error that the files `keys` have in `edited`, and do not have now.
    pub(crate) fn new_error(&self, edited: &Compiler, keys: &[Text]) -> Option<Diagnostic> {
        let mut known = errors(&self.compiler, keys, self.dialect);
        errors(edited, keys, self.dialect).into_iter().find(|error| {
            let is_alike =
                |old: &Diagnostic| old.code == error.code && old.location.source == error.location.source;
            known.iter().position(is_alike).map(|index| known.swap_remove(index)).is_none()
        })
    }
}

/// What keeps the files `keys` from compiling or, as the lints that are denied by default do, from running.
pub(crate) fn errors(compiler: &Compiler, keys: &[Text], dialect: Dialect) -> Vec<Diagnostic> {
    let settings = Settings { dialect, ..Settings::default() };
    let all = keys.iter().flat_map(|key| compiler.check(key, &settings).diagnostics);
    all.filter(Diagnostic::is_error).collect()
}
