//! Formatting as small edits, so that the cursor and marks stay where they are.

use algal_compiler::{Edit, TextRange, TextSize};
use similar::{Algorithm, DiffTag};

use crate::Analysis;

impl Analysis {
    /// The edits that format a file. One that does not parse gets none: its errors are shown already.
    ///
    /// # Errors
    ///
    /// The reason, if it parses and still cannot be formatted.
    pub fn format(&self, key: &str) -> Result<Vec<Edit>, String> {
        let text = self.compiler.text(key).unwrap_or_default();
        // An editor keeps its buffer's line ends, so changing them would mark every line as edited on each save.
        let formatted = match algal_fmt::format_file(key, &text) {
            Ok(formatted) => formatted,
            Err(algal_fmt::Error::Syntax) => return Ok(Vec::new()),
            Err(error) => return Err(format!("{key} is left as it is: {error}")),
        };
        let (old, new): (Vec<&str>, Vec<&str>) =
            (text.split_inclusive('\n').collect(), formatted.split_inclusive('\n').collect());
        let mut at = TextSize::default();
        let mut edits = Vec::new();
        for change in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
            let range =
                TextRange::at(at, old[change.old_range()].iter().map(|line| TextSize::of(*line)).sum());
            if change.tag() != DiffTag::Equal {
                edits.push(Edit { range, text: new[change.new_range()].concat() });
            }
            at = range.end();
        }
        Ok(edits)
    }
}
