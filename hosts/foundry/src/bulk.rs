//! The limits of a report, which also bound all that is gathered in memory for one.

use algal::{Error, ErrorCode, Result, Value};

pub(crate) const MAX_BYTES: usize = 1 << 30;
/// A report has a dozen values or more for each run, and so may have more than any other document.
pub(crate) const MAX_VALUES: usize = 1 << 23;
/// As deep as JSON is read.
const MAX_NESTING: u16 = 127;

/// The size of some values together.
#[derive(Clone, Copy, Debug)]
pub struct Bulk {
    subject: &'static str,
    bytes: usize,
    values: usize,
}

impl Bulk {
    /// Nothing yet. An error calls it `subject`.
    pub fn of(subject: &'static str) -> Bulk {
        Bulk { subject, bytes: 0, values: 0 }
    }

    /// # Errors
    ///
    /// `BUDGET_EXHAUSTED` if no report has room for this value too.
    pub fn add(&mut self, value: &Value) -> Result<()> {
        let measures = value.measures();
        self.bytes += measures.size;
        self.values += measures.nodes as usize;
        let limit = match self {
            // A file needs one more, for its line break.
            Bulk { bytes: MAX_BYTES.., .. } => format!("{} GiB", MAX_BYTES >> 30),
            Bulk { values, .. } if *values > MAX_VALUES => format!("{MAX_VALUES} JSON values"),
            _ if measures.nesting > MAX_NESTING => format!("{MAX_NESTING} levels"),
            _ => return Ok(()),
        };
        Err(Error::new(
            ErrorCode::BudgetExhausted,
            format!("{} would pass the limit of {limit}", self.subject),
        ))
    }
}

#[cfg(test)]
mod tests {
    use algal::value;

    use super::*;

    fn refusal(values: &[&Value]) -> Option<String> {
        let mut bulk = Bulk::of("it");
        values.iter().try_for_each(|value| bulk.add(value)).err().map(|error| error.message)
    }

    #[test]
    fn each_limit_is_inclusive_and_named() {
        let part: Value = (1..MAX_VALUES / 1024).map(|_| 0).collect();
        assert_eq!(refusal(&[&part; 1024]), None);
        let more = [&[&part; 1024][..], &[&Value::Null]].concat();
        assert_eq!(refusal(&more).unwrap(), "it would pass the limit of 8388608 JSON values");

        let mebibyte = value!(["a".repeat((1 << 20) - 4)]);
        assert_eq!(refusal(&[&mebibyte; 1023]), None);
        assert_eq!(refusal(&[&mebibyte; 1024]).unwrap(), "it would pass the limit of 1 GiB");

        let nested = |levels| (0..levels).fold(Value::Null, |inner, _| value!([inner]));
        assert_eq!(refusal(&[&nested(127)]), None);
        assert_eq!(refusal(&[&nested(128)]).unwrap(), "it would pass the limit of 127 levels");
    }
}
