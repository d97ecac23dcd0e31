//! The names of processes and mailboxes, and the handles of capabilities.

use algal_contract::names::is_id;
use algal_contract::{Digest, Result};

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

/// The class and the digest of a handle, `cap:CLASS:DIGEST`.
pub(crate) fn handle_parts(handle: &str) -> Option<(&str, Digest)> {
    let (class, digest) = handle.strip_prefix("cap:")?.split_once(':')?;
    is_id(class).then_some(class).zip(Digest::parse(digest))
}
