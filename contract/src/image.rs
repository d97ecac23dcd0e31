//! A picture or a PDF as a value. The value names its bytes by digest, so no receipt holds them.

use crate::{Digest, Value, value};

/// The kinds of file that an image can be.
pub const MEDIA_TYPES: [&str; 4] = ["application/pdf", "image/jpeg", "image/png", "image/webp"];

/// A value of the type `image`: `{"image": DIGEST, "media_type": TYPE}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// The SHA-256 of its bytes.
    pub digest: Digest,
    /// One of [`MEDIA_TYPES`].
    pub media_type: &'static str,
}

impl Image {
    /// The image that a value is, if it has just those two members.
    pub fn from_value(value: &Value) -> Option<Image> {
        let members = value.as_map().filter(|members| members.len() == 2)?;
        let written = members.get("media_type")?.as_str()?;
        Some(Image {
            digest: Digest::parse(members.get("image")?.as_str()?)?,
            media_type: MEDIA_TYPES.into_iter().find(|known| *known == written)?,
        })
    }

    /// As a value.
    pub fn to_value(self) -> Value {
        value!({ "image": self.digest, "media_type": self.media_type })
    }
}
