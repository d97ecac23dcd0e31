//! `algal memory import`.

use std::path::{Path, PathBuf};

use algal_foundry::facts::{self, Imported, Reading};

use crate::commands::succeed;
use crate::exit::{Exit, Result, usage};
use crate::files;
use crate::terminal::{self, count, mask_line};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A CSV or TSV file, whose name is its relation, or RELATION=FILE; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The first row of each file is a fact, not the names of its columns
    #[arg(long)]
    no_header: bool,
    /// Keep this column as text, even where it looks like a number; may be repeated
    #[arg(long, value_name = "COLUMN")]
    text: Vec<String>,
    /// Write the snapshot here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let tables = self.files.iter().map(|given| named(given)).collect::<Result<Vec<_>>>()?;
        let reading = Reading { has_header: !self.no_header, text_columns: self.text };
        let (snapshot, imported) = facts::import(&tables, &reading)?;
        for ((relation, path), Imported { facts, columns, warnings }) in tables.iter().zip(imported) {
            let (facts, columns) = (count(facts, "fact"), columns.join(", "));
            terminal::note(mask_line(&format!("{}: {facts} of {relation}({columns})", path.display())));
            for warning in warnings {
                terminal::warn(mask_line(&format!("{}: {warning}", path.display())));
            }
        }
        let Some(out) = &self.out else { return succeed(&snapshot) };
        let inputs: Vec<PathBuf> = tables.into_iter().map(|(_, path)| path).collect();
        files::write_all(&[(out, terminal::json_line(&snapshot))], &inputs)?;
        Ok(Exit::Success)
    }
}

/// The relation, and the file.
fn named(given: &Path) -> Result<(String, PathBuf)> {
    let (name, path) = match given.to_str().and_then(|text| text.split_once('=')).filter(|_| !given.is_file())
    {
        Some((name, path)) => (name.into(), Path::new(path)),
        None => (given.file_stem().unwrap_or_default().to_string_lossy(), given),
    };
    let relation = facts::relation_named(&name).ok_or_else(|| {
        usage(format_args!(
            "`{name}` cannot name a relation, which is a letter and then up to 63 letters, digits, `_` and `-`; \
             write RELATION={}",
            path.display()
        ))
    })?;
    Ok((relation, path.into()))
}
