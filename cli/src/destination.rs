//! Where a report goes, and in which form.

use std::path::PathBuf;

use algal::report::document;
use serde::Serialize;

use crate::exit::Result;
use crate::files;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub(crate) struct Destination {
    /// How to write the report
    #[arg(long, default_value = "json")]
    pub(crate) format: Format,
    /// Write it here instead of printing it
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
}

impl Destination {
    /// Delivers the chosen form, but never over one of the `inputs`.
    pub(crate) fn send(
        &self,
        report: &impl Serialize,
        text: impl FnOnce() -> String,
        inputs: &[PathBuf],
    ) -> Result<()> {
        match (&self.out, self.format) {
            (None, Format::Json) => terminal::print_json(&document(report)),
            (None, Format::Text) => terminal::print_text(&text()),
            (Some(path), Format::Json) => {
                Ok(files::write_all(&[(path, terminal::json_line(&document(report)))], inputs)?)
            }
            (Some(path), Format::Text) => {
                Ok(files::write_all(&[(path, terminal::for_people(&text()))], inputs)?)
            }
        }
    }
}
