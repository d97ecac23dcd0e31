//! A cell as a value of its column's type.

use algal::contract::json;
use algal::contract::schema::TAG;
use algal::{Error, ErrorCode, Map, Result, Spelling, Value};

use super::{Cell, Wanted, date, number};

const TRUE: [&str; 5] = ["true", "yes", "y", "t", "1"];
const FALSE: [&str; 5] = ["false", "no", "n", "f", "0"];

/// How a column writes what can be written in two ways: `1,234` and `01/02/2024`. Its other cells tell.
pub(super) struct Habits {
    /// For each way, whether some cell can be read only so.
    seen: [bool; 2],
    has_semicolons: bool,
}

impl Habits {
    pub(super) fn new(has_semicolons: bool) -> Habits {
        Habits { seen: [false; 2], has_semicolons }
    }

    pub(super) fn learn(&mut self, text: &str, schema: &Value) {
        match self.readings(text.trim(), schema) {
            [Some(_), None] => self.seen[0] = true,
            [None, Some(_)] => self.seen[1] = true,
            _ => {}
        }
    }

    /// What a word can be in each way. A column of whole numbers rules out a fraction.
    fn readings(&self, word: &str, schema: &Value) -> [Option<Value>; 2] {
        let is_fraction = |value: &Value| value.as_number().is_some_and(|it| it.fract() != 0.0);
        match Spelling::of(schema) {
            Spelling::Number => match number::readings(word) {
                // Only where the comma is the usual decimal mark could `1,000` be a way to write 1.
                [Some(first), Some(_)] if is_whole(schema) && !self.has_semicolons && word.contains(',') => {
                    [Some(first), None]
                }
                [Some(first), Some(second)]
                    if is_whole(schema)
                        && self.has_semicolons
                        && is_fraction(&first) != is_fraction(&second) =>
                {
                    [first, second].map(|it| Some(it).filter(|it| !is_fraction(it)))
                }
                readings => readings,
            },
            Spelling::Date => date::readings(word),
            _ => [None, None],
        }
    }

    /// `None` if the cell gives no value. Bounds and labels are left to the caller.
    pub(super) fn read(
        &self,
        cell: &Cell,
        Wanted { schema, has_default, .. }: &Wanted,
    ) -> Result<Option<Value>> {
        let spelling = Spelling::of(schema);
        let listed = |keyword| schema.get(keyword).and_then(Value::as_list).into_iter().flatten();
        let takes_null = listed("type").any(|ty| ty.as_str() == Some("null"));
        match cell {
            Cell::Absent => Ok(None),
            Cell::Json(Value::Null) if *has_default && !takes_null => Ok(None),
            Cell::Json(Value::Text(text)) if !matches!(spelling, Spelling::Json) => {
                self.parse(text, spelling, schema).map(Some)
            }
            Cell::Json(value) => Ok(Some(value.clone())),
            Cell::Text(text) if !text.trim().is_empty() => self.parse(text, spelling, schema).map(Some),
            Cell::Text(_) if *has_default => Ok(None),
            Cell::Text(_) if takes_null => Ok(Some(Value::Null)),
            Cell::Text(text) if spelling == Spelling::Text && listed("enum").next().is_none() => {
                Ok(Some(text.into()))
            }
            Cell::Text(_) => Err(Error::new(ErrorCode::InputMissing, "the cell is empty")),
        }
    }

    fn parse(&self, text: &str, spelling: Spelling, schema: &Value) -> Result<Value> {
        let word = text.trim();
        let is_among = |words: [&str; 5]| words.iter().any(|it| it.eq_ignore_ascii_case(word));
        let labels =
            schema.get("enum").and_then(Value::as_list).into_iter().flatten().filter_map(Value::as_str);
        match spelling {
            Spelling::Text => Ok(label(text, labels).unwrap_or(text).into()),
            Spelling::Boolean if is_among(TRUE) || is_among(FALSE) => Ok(is_among(TRUE).into()),
            Spelling::Boolean => Err(misfit("true or false", word)),
            Spelling::Number if json::is_rounded(word) => Err(mismatch(format!(
                "a number cannot hold all the digits of {word:.40}; declare it as `text`"
            ))),
            Spelling::Number | Spelling::Date => self.choose(word, spelling, schema),
            Spelling::Image if !word.starts_with(['{', '@']) => Ok(format!("@{word}").into()),
            Spelling::Image if word.starts_with('@') => Ok(word.into()),
            Spelling::Union if let Some(kind) = label(text, Spelling::variants(schema)) => {
                Ok(Map::new().with(TAG, kind).into())
            }
            Spelling::Json if schema.get("type").is_none_or(|ty| ty.canonical().contains("string")) => {
                Ok(json::parse_keeping_digits(word).unwrap_or_else(|_| text.into()))
            }
            Spelling::Image | Spelling::Images | Spelling::Union | Spelling::Json => json::parse_exact(word)
                .map_err(|error| mismatch(format!("expected JSON, found `{word:.60}`: {}", error.message))),
        }
    }

    fn choose(&self, word: &str, spelling: Spelling, schema: &Value) -> Result<Value> {
        let is_plain = |number: &Value| json::parse(word).is_ok_and(|plain| plain == *number);
        match (self.readings(word, schema), self.seen) {
            ([None, None], _) if spelling == Spelling::Date => {
                Err(misfit("a date, such as 2026-01-31", word))
            }
            ([None, None], _) => Err(misfit("a number", word)),
            ([Some(only), None] | [None, Some(only)], _) => Ok(only),
            ([Some(first), Some(second)], _) if first == second => Ok(first),
            ([Some(first), _], [true, false]) => Ok(first),
            ([_, Some(second)], [false, true]) => Ok(second),
            // Where semicolons separate, the comma is usually the decimal mark, and the point may group thousands.
            ([Some(first), _], [false, false])
                if is_plain(&first) && !self.has_semicolons && !is_whole(schema) =>
            {
                Ok(first)
            }
            ([Some(first), Some(second)], _) => {
                let advice = if spelling == Spelling::Date {
                    "as YYYY-MM-DD"
                } else {
                    "with no mark between thousands, in a file with commas"
                };
                Err(mismatch(format!(
                    "`{word}` could be {first} or {second}, and the column does not show which; write it {advice}"
                )))
            }
        }
    }
}

fn is_whole(schema: &Value) -> bool {
    schema.get("type").is_some_and(|ty| ty.canonical().contains("integer"))
}

/// The label that `text` is, whatever its case and the blanks around it, if only one is.
fn label<'a>(text: &str, labels: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let alike: Vec<&str> =
        labels.filter(|it| it.trim().to_lowercase() == text.trim().to_lowercase()).collect();
    if let [only] = alike[..] { Some(only) } else { alike.into_iter().find(|it| *it == text) }
}

fn misfit(wanted: &str, word: &str) -> Error {
    mismatch(format!("expected {wanted}, found `{word:.60}`"))
}

fn mismatch(message: String) -> Error {
    Error::new(ErrorCode::TypeMismatch, message)
}
