//! `note`: a checked claim for the notebook.

use std::path::Path;

use platonik::fault::Result;
use platonik::notebook::{Note, Scope};
use platonik::save::Happening;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changing::change;
use crate::flags::{self, Changing};
use crate::reply::{Answer, Report};
use crate::text::word;

/// A note, and the words that came with it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Page {
    pub(super) note: Note,
    /// The writer's own words. They are no fact.
    pub(super) unchecked_remark: Option<String>,
}

pub(super) fn note(folder: &Path, flags: &Changing<flags::Note>) -> Result<Answer> {
    let flags::Note { claim, trial, case, organism, sweep, remark } = &flags.input;
    change(folder, "note", flags, "", |save, change| {
        let (name, trial) = (change.request_id.clone(), save.trial(trial)?);
        save.check_free(&name)?;
        let index = trial.experiment.select(organism.as_deref(), Some(case))?[0];
        let kept = remark.as_ref().map(|remark| change.keep(remark)).transpose()?;
        let note = Note { remark: kept, ..Note::check(&name, claim, &trial, index, *sweep)? };
        change.record(Happening::Noted, &name, &note, 0)?;
        Ok(Page { note, unchecked_remark: remark.clone() })
    })
}

impl Report for Page {
    fn text(&self) -> String {
        let Note { name, claim, truth, reason, scope, .. } = &self.note;
        let Scope { trial, organism, case, sweep, trace, .. } = scope;
        let moment = sweep.map_or("at the end".into(), |sweep| format!("after sweep {sweep}"));
        let lines = [
            ("Claim", Some(claim.clone())),
            ("Reason", reason.clone()),
            ("About", Some(format!("{organism} on {case} in {trial}, {moment}"))),
            ("Trace", trace.map(|trace| trace.to_string())),
            ("Remark, not checked", self.unchecked_remark.clone()),
        ];
        // Indented, a player's further lines cannot pass for the engine's.
        let line = |(heading, text): (&str, Option<String>)| {
            Some(format!("{heading}: {}\n", text?.replace('\n', "\n  ")))
        };
        format!("Note {name}: {}\n{}", word(truth), lines.into_iter().filter_map(line).collect::<String>())
    }
}
