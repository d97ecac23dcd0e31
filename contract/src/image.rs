//! A picture or a PDF as a value. The value names its bytes by digest, so no receipt holds them.

use crate::{Digest, Error, ErrorCode, Result, Value, value};

/// The most bytes that an image may have.
pub const MAX_BYTES: usize = 64 << 20;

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
    /// The image that these bytes are. Their kind is told by how they begin.
    ///
    /// # Errors
    ///
    /// `TYPE_MISMATCH` for any other kind of file, and `BUDGET_EXHAUSTED` past [`MAX_BYTES`].
    pub fn of_bytes(bytes: &[u8]) -> Result<Image> {
        if bytes.len() > MAX_BYTES {
            let message = format!("larger than the limit of {} MiB", MAX_BYTES >> 20);
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        let media_type = media_type(bytes).ok_or_else(|| {
            let found = infer::get(bytes).map(|kind| kind.mime_type()).filter(|it| !MEDIA_TYPES.contains(it));
            let found = found.map(|kind| format!(", but {kind}")).unwrap_or_default();
            Error::new(ErrorCode::TypeMismatch, format!("not a PNG, JPEG, WebP or PDF file{found}"))
        })?;
        Ok(Image { digest: Digest::of_bytes(bytes), media_type })
    }

    /// Whether this JSON Schema is that of the type `image`, or of `image?`.
    pub fn is_schema(schema: &Value) -> bool {
        let fields = schema.get("properties").and_then(Value::as_map).filter(|fields| fields.len() == 2);
        let keyword = |field, keyword| fields?.get(field)?.get(keyword);
        let is_every_kind = |kinds: &crate::List| {
            kinds.len() == MEDIA_TYPES.len()
                && MEDIA_TYPES.iter().all(|kind| kinds.contains(&Value::from(*kind)))
        };
        keyword("image", "format").and_then(Value::as_str) == Some("digest")
            && keyword("media_type", "enum").and_then(Value::as_list).is_some_and(is_every_kind)
    }

    /// Whether it is that of `[image]`.
    pub fn is_list_schema(schema: &Value) -> bool {
        schema.get("items").is_some_and(Image::is_schema)
    }

    /// Each image in a value, at any depth, once.
    pub fn all_in(value: &Value) -> Vec<Image> {
        let (mut images, mut open) = (Vec::new(), vec![value]);
        while let Some(value) = open.pop() {
            match (Image::from_value(value), value) {
                (Some(image), _) => images.push(image),
                (None, Value::List(items)) => open.extend(items.iter()),
                (None, Value::Map(members)) => open.extend(members.values()),
                (None, _) => {}
            }
        }
        images.sort_by_key(|image| image.digest);
        images.dedup();
        images
    }

    /// The usual ending of a file of its kind, such as `png`.
    pub fn extension(self) -> &'static str {
        self.media_type.rsplit('/').next().unwrap_or_default()
    }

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

/// Which of [`MEDIA_TYPES`] these bytes begin as.
pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    // The test for a PDF searches all that it is given, and would take a text that mentions one.
    let start = &bytes[..bytes.len().min(12)];
    let tests = [infer::archive::is_pdf, infer::image::is_jpeg, infer::image::is_png, infer::image::is_webp];
    MEDIA_TYPES.into_iter().zip(tests).find_map(|(kind, test)| test(start).then_some(kind))
}

impl From<Image> for Value {
    fn from(image: Image) -> Value {
        image.to_value()
    }
}

impl serde::Serialize for Image {
    fn serialize<S: serde::Serializer>(&self, output: S) -> std::result::Result<S::Ok, S::Error> {
        self.to_value().serialize(output)
    }
}

impl<'de> serde::Deserialize<'de> for Image {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Image, D::Error> {
        Image::from_value(&Value::deserialize(input)?)
            .ok_or_else(|| serde::de::Error::custom("expected an image"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_how_it_begins() {
        let files: [&[u8]; 4] =
            [b"%PDF-1.7", b"\xff\xd8\xff\xe0", b"\x89PNG\r\n\x1a\n", b"RIFF\0\0\0\0WEBPVP8 "];
        assert_eq!(files.map(|bytes| Image::of_bytes(bytes).unwrap().media_type), MEDIA_TYPES);
        let refusal = |bytes: &[u8]| Image::of_bytes(bytes).unwrap_err().message;
        assert_eq!(refusal(b"GIF89a"), "not a PNG, JPEG, WebP or PDF file, but image/gif");
        assert_eq!(refusal(b"Such a file begins with %PDF."), refusal(b""));
    }

    #[test]
    fn only_the_whole_shape_is_the_type() {
        let schema = |kinds: &[&str]| {
            let kinds: Value = kinds.iter().copied().collect();
            value!({ "properties": { "image": { "format": "digest" }, "media_type": { "enum": kinds } } })
        };
        assert!(Image::is_schema(&schema(&MEDIA_TYPES)) && !Image::is_schema(&schema(&MEDIA_TYPES[1..])));
        assert!(Image::is_list_schema(&value!({ "items": schema(&MEDIA_TYPES) })));
    }
}
