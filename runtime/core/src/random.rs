//! The one source of randomness.

use algal_contract::{Digest, Error, ErrorCode, Result};

/// 32 bytes that nobody can guess.
pub fn digest() -> Result<Digest> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorCode::IoFailed, format!("no random bytes: {error}")))?;
    Ok(Digest::of_bytes(&bytes))
}
