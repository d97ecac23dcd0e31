//! Looking through a large JSON file before anything is built from it. A value takes up to a hundred times more room
//! in memory than as text, so a limit on bytes is not enough.

use std::fmt;

use algal::contract::json::{self, MAX_VALUES};
use algal::{Error, ErrorCode, Result, files};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// How much a document may hold that is larger than [`json::parse`] takes.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The most values, leaving out what is inside its parts.
    pub values: usize,
    /// How many containers lie around the parts that are read one at a time, if it has such. Each may hold as much as
    /// an ordinary document.
    pub parts_at: Option<usize>,
}

struct Tally {
    room: Room,
    depth: usize,
    values: usize,
    in_part: usize,
}

impl Room {
    /// The text without its byte order mark, if it is JSON that fits.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED`, with the line and column.
    pub fn admit(self, bytes: &[u8]) -> Result<&[u8]> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut reader = serde_json::Deserializer::from_slice(text);
        let mut tally = Tally { room: self, depth: 0, values: 0, in_part: 0 };
        let refuse = |message| Err(Error::new(ErrorCode::ParseFailed, message));
        match tally.deserialize(&mut reader).and_then(|()| reader.end()) {
            Ok(()) => Ok(text),
            Err(error) if error.is_data() => refuse(error.to_string()),
            // The ordinary reader knows the usual causes.
            Err(_) if text.len() <= MAX_VALUES => json::parse(text).map(|_| text),
            Err(error) => refuse(format!("invalid JSON: {error}")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Tally {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        let (count, most, whole) = match self.room.parts_at {
            Some(depth) if self.depth > depth => (&mut self.in_part, MAX_VALUES, " in one part"),
            _ => {
                self.in_part = 1;
                (&mut self.values, self.room.values, "")
            }
        };
        *count += 1;
        if *count > most {
            return Err(de::Error::custom(format_args!("more than the limit of {most} JSON values{whole}")));
        }
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Tally {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        Short.visit_str(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.depth += 1;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.depth += 1;
        while members.next_key_seed(Short)?.is_some() {
            members.next_value_seed(&mut *self)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

/// A text or a key no longer than a whole receipt. Serde's errors quote one in full, at up to six times its size.
struct Short;

impl<'de> DeserializeSeed<'de> for Short {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_str(self)
    }
}

impl Visitor<'_> for Short {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if text.len() as u64 > files::LARGE {
            return Err(E::custom(format_args!("a text is longer than {} MiB", files::LARGE >> 20)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(values: usize, parts_at: Option<usize>, text: &str) -> Option<String> {
        Room { values, parts_at }.admit(text.as_bytes()).err().map(|error| error.message)
    }

    #[test]
    fn values_are_counted_as_the_writer_of_a_report_counts_them() {
        let text = r#"{"a": [0, -1, 0.5, true, null, "[,"], "b": {"c": {}}}"#;
        let values = json::parse(text).unwrap().measures().nodes as usize;
        assert_eq!(refusal(values, None, text), None);
        assert_eq!(
            refusal(values - 1, None, text).unwrap(),
            "more than the limit of 9 JSON values at line 1 column 49"
        );
    }

    #[test]
    fn each_part_has_the_room_of_a_document() {
        let list = |values: usize| format!("[{}0]", "0,".repeat(values - 2));
        assert_eq!(refusal(3, Some(1), &format!("[[0], {}]", list(MAX_VALUES))), None);
        assert!(refusal(3, Some(1), &format!("[{}]", list(MAX_VALUES + 1))).unwrap().contains("in one part"));
        assert!(refusal(3, Some(1), "[0, 0, 0]").unwrap().contains("limit of 3"));
    }

    #[test]
    fn a_mistake_is_named_as_in_any_file() {
        assert_eq!(refusal(9, None, "\u{feff}[]\r\n"), None);
        assert!(refusal(9, None, "[] // why").unwrap().contains("JSON has no comments"));
    }
}
