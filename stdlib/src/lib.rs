//! The ALGAL standard library: a constant table of programs, as source text.
//!
//! This crate does not know what the text means; the compiler reads it for imports that start with `std/`.
//! A published program is frozen, because its digest is part of every caller's: a change needs a new name.
//!
//! ```
//! let program = algal_stdlib::find("std:data/top_k.algal").expect("it is in the library");
//! assert_eq!(program.import_path(), "std/data/top_k.algal");
//! assert!(program.text().contains("program top_k("));
//! ```
#![warn(clippy::disallowed_methods)]

/// What an import path starts with when it names a library program.
pub const IMPORT_PREFIX: &str = "std/";
/// What the key of a library program starts with. No key of a project's file holds a colon.
pub const KEY_PREFIX: &str = "std:";

/// One file of the library.
#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    key: &'static str,
    text: &'static str,
}

impl Program {
    /// Its name in diagnostics and source maps: `std:<area>/<name>.algal`.
    pub fn key(&self) -> &'static str {
        self.key
    }

    /// Its place in the library: `<area>/<name>.algal`.
    pub fn path(&self) -> &'static str {
        &self.key[KEY_PREFIX.len()..]
    }

    /// The path that imports it: `std/<area>/<name>.algal`.
    pub fn import_path(&self) -> String {
        format!("{IMPORT_PREFIX}{}", self.path())
    }

    /// Its source, with its doc comment and tests.
    pub fn text(&self) -> &'static str {
        self.text
    }
}

macro_rules! programs {
    ($($path:literal,)*) => {
        &[$(Program { key: concat!("std:", $path), text: include_str!(concat!("../", $path)) },)*]
    };
}

/// Every program, sorted by key.
pub static PROGRAMS: &[Program] = programs![
    "application/amend.algal",
    "application/exact.algal",
    "application/investigate.algal",
    "application/plan.algal",
    "data/chunk.algal",
    "data/count.algal",
    "data/group_by.algal",
    "data/lookup.algal",
    "data/merge_updates.algal",
    "data/stats.algal",
    "data/top_k.algal",
    "data/unique_by.algal",
    "judge/majority_vote.algal",
    "judge/score.algal",
    "judge/yes_no.algal",
    "memory/combine.algal",
    "memory/remember.algal",
    "memory/remember_records.algal",
    "review/approve_each.algal",
    "review/propose.algal",
    "text/chunk_lines.algal",
    "text/first_words.algal",
    "time/now.algal",
    "time/sleep.algal",
    "write/answer_from.algal",
    "write/best_of.algal",
    "write/refine.algal",
    "write/rewrite.algal",
    "write/summarise.algal",
    "write/summarise_parts.algal",
];

/// The program with this key.
pub fn find(key: &str) -> Option<&'static Program> {
    PROGRAMS.iter().find(|program| program.key == key)
}

/// Whether `key` lies in the library and not in a project, whether or not a program has it.
pub fn is_key(key: &str) -> bool {
    key.starts_with(KEY_PREFIX)
}
