//! The named shapes of text.

use jiff::civil::Date;

use crate::{Digest, names};

const MAX_SLUG_BYTES: usize = 128;
const MAX_URI_BYTES: usize = 2048;

/// A shape that a schema can demand of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A day as `YYYY-MM-DD`, in the years 1 to 9999. Only version 100 has it.
    Date,
    /// `sha256:` and 64 lower-case hex digits.
    Digest,
    /// A lower-case letter, then up to 63 lower-case letters, digits and hyphens.
    Name,
    /// Groups of lower-case letters and digits joined by single hyphens; at most 128 characters.
    Slug,
    /// A scheme, a colon and at least one URI character; at most 2,048 characters.
    Uri,
}

impl Format {
    /// Every format, in alphabetical order.
    pub const ALL: [Format; 5] = [Format::Date, Format::Digest, Format::Name, Format::Slug, Format::Uri];

    /// The format with this name.
    pub fn from_name(name: &str) -> Option<Format> {
        Format::ALL.into_iter().find(|format| format.name() == name)
    }

    /// The name as schemas and source spell it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Date => "date",
            Format::Digest => "digest",
            Format::Name => "name",
            Format::Slug => "slug",
            Format::Uri => "uri",
        }
    }

    /// Whether the whole of `text` has this shape.
    pub fn matches(self, text: &str) -> bool {
        match self {
            // The parser also takes other spellings of a day, and a day with a time.
            Format::Date => text.parse().is_ok_and(|day: Date| day.year() >= 1 && day.to_string() == text),
            Format::Digest => Digest::parse(text).is_some(),
            Format::Name => names::is_id(text),
            Format::Slug => text.len() <= MAX_SLUG_BYTES && text.split('-').all(is_slug_group),
            Format::Uri => text.len() <= MAX_URI_BYTES && is_uri(text),
        }
    }
}

fn is_slug_group(group: &str) -> bool {
    !group.is_empty() && group.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
}

fn is_uri(text: &str) -> bool {
    let made_of = |part: &str, punctuation: &[u8]| {
        part.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
    };
    text.split_once(':').is_some_and(|(scheme, rest)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && made_of(scheme, b"+.-")
            && !rest.is_empty()
            && made_of(rest, b"-._~!$&'()*+,;=:@/?#[]%")
    })
}
