//! The limits of `algal.query.v1`, and of a file.

use text_size::TextRange;

use crate::{Problem, ProblemKind};

/// Bytes in a file, and in its program as canonical JSON.
pub const MAX_BYTES: usize = 65_536;
/// Rules in a program.
pub const MAX_RULES: usize = 64;
/// Literals in a rule's body.
pub const MAX_BODY: usize = 8;
/// Terms in a literal.
pub const MAX_ARITY: usize = 8;
/// Bytes in an atom as canonical JSON.
pub const MAX_ATOM_BYTES: usize = 1_024;
/// Characters in the id of a relation or a variable.
pub const MAX_ID_LENGTH: usize = 64;
/// Problems kept for one file.
pub const MAX_PROBLEMS: usize = 100;

pub(crate) fn oversized(text: &str) -> Option<Problem> {
    (text.len() > MAX_BYTES).then(|| {
        let message = format!("this text has {} bytes; the limit is {MAX_BYTES}", text.len());
        Problem::new(ProblemKind::Limit, TextRange::default(), message)
            .help("move long lists of values into the snapshot, as facts")
    })
}
