//! `export` and `replay`: a trial as a file.

use std::path::Path;

use platonik::address::Address;
use platonik::expedition::Expedition;
use platonik::fault::{Code, Result};
use platonik::save::Save;
use platonik::trial::Summary;
use schemars::JsonSchema;
use serde::Serialize;

use crate::reply::{Answer, Report};
use crate::{files, progress};

/// Several times what the largest trial takes.
const MAX_BYTES: usize = 8 << 20;

/// A file that has been written.
#[derive(Serialize, JsonSchema)]
pub(super) struct Exported {
    file: String,
    /// The digest of the expedition, which a replay gives too.
    digest: Address,
    summary: Summary,
}

/// A file whose every outcome and charge has come about again.
#[derive(Serialize, JsonSchema)]
pub(super) struct Replayed {
    file: String,
    /// The digest of the expedition.
    digest: Address,
    /// How many outcomes were made again and compared.
    matched: usize,
    summary: Summary,
}

pub(super) fn export(folder: &Path, trial: &str, output: &Path, force: bool) -> Result<Answer> {
    let save = Save::open(folder)?;
    let expedition = Expedition::of(save.trial(trial)?)?;
    let text = serde_json::to_string(&expedition).map_err(|error| Code::Storage.fault(error.to_string()))?;
    files::write(output, &(text + "\n"), force)?;
    let (file, digest) = (output.display().to_string(), Address::of(&expedition)?);
    Ok(Answer::of(&Exported { file, digest, summary: expedition.summary }, Some(save.revision())))
}

pub(super) fn replay(file: &Path) -> Result<Answer> {
    let expedition = Expedition::parse(&files::read(file, MAX_BYTES, Code::Storage)?)
        .map_err(|it| files::about(file, it))?;
    expedition.replay(progress::of(expedition.outcomes.len(), "")).map_err(|it| files::about(file, it))?;
    let (file, digest, matched) =
        (file.display().to_string(), Address::of(&expedition)?, expedition.outcomes.len());
    Ok(Answer::of(&Replayed { file, digest, matched, summary: expedition.summary }, None))
}

impl Report for Exported {
    fn text(&self) -> String {
        format!("Wrote {} to {}.\n{}\n", self.summary.trial, self.file, self.digest)
    }
}

impl Report for Replayed {
    fn text(&self) -> String {
        let Replayed { file, digest, matched, summary } = self;
        let lacking = match summary.pending {
            0 => String::new(),
            _ => format!(
                "It has only {matched} of its {} cases, so it shows nothing of the rest.\n",
                summary.planned
            ),
        };
        format!(
            "{}Ran {file} again: all {matched} outcomes and their costs match.\n{lacking}{digest}\n",
            summary.text()
        )
    }
}
