//! `algal memory why`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use algal::memory::{self, Goal};
use algal::report::document;
use algal_contract::{Digest, json};

use super::inputs::Inputs;
use crate::exit::{Exit, Result};
use crate::report::explanation;
use crate::{files, terminal};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// A literal of any relation, which may hold variables [default: the program's query]
    goal: Option<String>,
    /// Call a source by this file's name, if the file has its digest; may be repeated
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// What to write
    #[arg(long, default_value = "text")]
    format: Form,
    /// Write it here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Text,
    Svg,
    Json,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let goal = self.goal.as_deref().map(Goal::parse).transpose()?;
        let why = self.inputs.ask(|snapshot, query| memory::explain(snapshot, query, goal.as_ref()))?;
        why.remark.iter().for_each(terminal::warn);
        let names = self.source_names()?;
        let label = |digest| names.get(&digest).cloned();
        let text = match self.format {
            Form::Text => explanation::text(&why, &label),
            Form::Svg => explanation::outline(&why, &label).to_svg(),
            Form::Json => terminal::json_line(&document(&why)),
        };
        let inputs = [self.source, vec![self.inputs.snapshot, self.inputs.program]].concat();
        match (&self.out, self.format) {
            (Some(path), _) => files::write_all(&[(path, text)], &inputs)?,
            (None, Form::Json) => terminal::print_json_text(&text)?,
            (None, Form::Text | Form::Svg) => terminal::print_source(&text)?,
        }
        Ok(Exit::answer(why.holds()))
    }

    /// `import` cites a file by the digest of its bytes, and `remember` by that of its JSON value.
    fn source_names(&self) -> Result<BTreeMap<Digest, String>> {
        let mut names = BTreeMap::new();
        for path in &self.source {
            let bytes = algal::files::read_bytes(path, files::LARGE, Ok)?;
            let digests =
                json::parse(&bytes).map(|value| value.digest()).into_iter().chain([Digest::of_bytes(&bytes)]);
            names.extend(digests.map(|digest| (digest, path.display().to_string())));
        }
        Ok(names)
    }
}
