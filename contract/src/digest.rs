//! SHA-256 digests, the addresses of everything.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use sha2::{Digest as _, Sha256};

const PREFIX: &str = "sha256:";
const SPELT_BYTES: usize = PREFIX.len() + 64;

/// A SHA-256 digest. It displays as `sha256:` and 64 lower-case hex digits, and sorts as that text does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of raw bytes, such as a source file. For a value, see [`crate::Value::digest`].
    pub fn of_bytes(bytes: &[u8]) -> Digest {
        Digest(Sha256::digest(bytes).into())
    }

    /// The digest of all the text that `write` gives its argument.
    pub(crate) fn of_pieces(write: impl FnOnce(&mut dyn FnMut(&str))) -> Digest {
        let mut hasher = Sha256::new();
        write(&mut |piece| hasher.update(piece));
        Digest(hasher.finalize().into())
    }

    /// Reads the displayed form.
    pub fn parse(text: &str) -> Option<Digest> {
        Digest::from_hex(text.strip_prefix(PREFIX)?)
    }

    /// Reads 64 lower-case hex digits.
    pub fn from_hex(digits: &str) -> Option<Digest> {
        let mut bytes = [0; 32];
        base16ct::lower::decode(digits, &mut bytes)
            .is_ok_and(|read| read.len() == 32)
            .then_some(Digest(bytes))
    }

    /// The 64 hex digits without the prefix, as in a store's file names.
    pub fn hex(&self) -> String {
        base16ct::lower::encode_string(&self.0)
    }

    /// Spells the displayed form in `buffer`.
    pub(crate) fn spell<'a>(&self, buffer: &'a mut [u8; SPELT_BYTES]) -> &'a str {
        let (prefix, digits) = buffer.split_at_mut(PREFIX.len());
        prefix.copy_from_slice(PREFIX.as_bytes());
        base16ct::lower::encode(&self.0, digits).expect("there is room for 64 digits");
        str::from_utf8(buffer).expect("it is ASCII")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.spell(&mut [0; _]))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.spell(&mut [0; _]))
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Digest, D::Error> {
        deserializer.deserialize_str(Displayed)
    }
}

struct Displayed;

impl Visitor<'_> for Displayed {
    type Value = Digest;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a digest")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Digest, E> {
        Digest::parse(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
