//! The names of processes and mailboxes.

use algal_contract::Result;
use algal_contract::names::is_id;

use crate::document::malformed;

/// A name becomes part of a file's, so nothing else may get that far.
pub(crate) fn check_name(noun: &str, name: &str) -> Result<()> {
    let message = || {
        format!(
            "{name:?} cannot name a {noun}: use up to 64 of a to z, digits and `-`, starting with a letter"
        )
    };
    is_id(name).then_some(()).ok_or_else(|| malformed(message()))
}
