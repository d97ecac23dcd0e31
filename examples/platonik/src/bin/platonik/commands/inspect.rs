//! `inspect`: anything that has a name.

use std::path::Path;

use platonik::fault::{Fault, Result};
use platonik::notebook::Note;
use platonik::save::{Named, Save};
use platonik::trial::{Outcome, Summary};
use platonik::world::{RESERVED, RESERVED_NOTICE, SUITES, Suite};
use schemars::JsonSchema;
use serde::Serialize;

use super::note::Page;
use super::organisms::Specimen;
use crate::reply::{Answer, Report};
use crate::text::{joined, row, table};

/// What a name stands for.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Inspection {
    Organism(Specimen),
    Suite { suite: Suite, notice: Option<&'static str> },
    Trial { summary: Summary, outcomes: Vec<Outcome> },
    Note(Page),
}

pub(super) fn inspect(folder: &Path, name: &str) -> Result<Answer> {
    let save = Save::open(folder)?;
    let inspection = match save.names.get(name) {
        Some(&Named::Organism(digest)) => {
            Inspection::Organism(Specimen { digest, organism: save.organism(name)? })
        }
        Some(Named::Trial { .. }) => {
            let trial = save.trial(name)?;
            Inspection::Trial { summary: trial.summary()?, outcomes: trial.outcomes }
        }
        Some(&Named::Note(address)) => {
            let note: Note = save.object(address)?;
            let unchecked_remark = note.remark.map(|remark| save.object(remark)).transpose()?;
            Inspection::Note(Page { note, unchecked_remark })
        }
        None if SUITES.contains(&name) => {
            let notice = (name == RESERVED).then_some(RESERVED_NOTICE);
            Inspection::Suite { suite: Suite::new(name, save.world()?.seed)?, notice }
        }
        Some(Named::World(_)) | None => {
            let named = save.names.iter().filter(|(_, named)| !matches!(named, Named::World(_)));
            let known = named.map(|(name, _)| name.as_str()).chain(SUITES);
            return Err(Fault::unknown("organism, suite, trial or note", name, known));
        }
    };
    Ok(Answer::of(&inspection, Some(save.revision())))
}

impl Report for Inspection {
    fn text(&self) -> String {
        match self {
            Inspection::Organism(specimen) => specimen.text(),
            Inspection::Note(page) => page.text(),
            Inspection::Suite { suite, notice } => {
                let rows = suite.cases.iter().map(|case| {
                    let wound = case.wound.map_or("none".into(), |wound| wound.to_string());
                    row![case.name, wound, case.sweep_limit, case.fuel_limit, joined(&case.values, " ")]
                });
                table("case|wound|most sweeps|most fuel|values", rows)
                    + &notice.map_or(String::new(), |it| format!("\n{it}\n"))
            }
            Inspection::Trial { summary, outcomes } => {
                let rows = (outcomes.iter()).map(|it| {
                    row![
                        it.case,
                        it.organism,
                        it.ending.as_str(),
                        it.sweeps,
                        it.swaps,
                        it.failed_actions,
                        it.fuel
                    ]
                });
                summary.text() + &table("case|organism|ending|sweeps|swaps|failed actions|fuel", rows)
            }
        }
    }
}
